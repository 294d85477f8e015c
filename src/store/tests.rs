use std::fs;

use super::{open::MIGRATIONS, *};

fn owner(npc: &str, player: &str) -> Owner {
    Owner { npc: npc.into(), player: player.into() }
}

fn add(store: &Store, owner: &Owner, text: &str, sharing: Sharing) -> Result<MemoryId> {
    store.add_memory(
        owner,
        &Memory { sharing, ..Memory::unsaved(text, 5, Origin::Added) },
        Some(("first", &[1.0, 2.0])),
    )
}

fn texts(store: &Store, owner: &Owner) -> Vec<String> {
    store.memories(owner, "").unwrap().into_iter().map(|(memory, _)| memory.text).collect()
}

#[test]
fn memories_are_private_unless_shared() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&folder.path().join("a.db")).unwrap();
    for (text, sharing) in [
        ("'); DROP TABLE memories; --", Sharing::Private),
        ("players", Sharing::Players),
        ("everyone", Sharing::Everyone),
    ] {
        add(&store, &owner("Brenna", "Rowan"), text, sharing).unwrap();
    }
    assert_eq!(texts(&store, &owner("Brenna", "Rowan")).len(), 3);
    assert_eq!(texts(&store, &owner("Brenna", "Kel")), ["players", "everyone"]);
    assert_eq!(texts(&store, &owner("Pell", "Rowan")), ["everyone"]);
}

#[test]
fn a_vector_is_given_only_to_the_embedder_that_made_it() {
    let folder = tempfile::tempdir().unwrap();
    let (store, owner) =
        (Store::open(&folder.path().join("a.db")).unwrap(), owner("Brenna", "Rowan"));
    add(&store, &owner, "x", Sharing::Private).unwrap();
    assert_eq!(store.memories(&owner, "first").unwrap()[0].1, Some(vec![1.0, 2.0]));
    assert_eq!(store.memories(&owner, "second").unwrap()[0].1, None);
}

#[test]
fn editing_a_persona_keeps_what_was_learnt_and_what_was_forgotten() {
    let folder = tempfile::tempdir().unwrap();
    let (store, owner) =
        (Store::open(&folder.path().join("a.db")).unwrap(), owner("Brenna", "Rowan"));
    store
        .set_authored(
            &owner,
            [("kept", 3), ("cut", 5), ("forgotten", 5), ("kept", 3)].map(shared).into_iter(),
        )
        .unwrap();
    add(&store, &owner, "learnt", Sharing::Private).unwrap();
    store.forget(&store.memories(&owner, "").unwrap()[2].0).unwrap();
    store
        .set_authored(&owner, [("kept", 9), ("forgotten", 5), ("new", 5)].map(shared).into_iter())
        .unwrap();
    assert_eq!(texts(&store, &owner), ["kept", "learnt", "new"]);
    assert_eq!(store.memories(&owner, "").unwrap()[0].0.rating, 9);
}

#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (store, owner) =
        (Store::open(&folder.path().join("a.db")).unwrap(), owner("Brenna", "Rowan"));
    add(&store, &owner, "before", Sharing::Private).unwrap();
    store.connection.borrow().pragma_update(None, "max_page_count", 1).unwrap();
    let error = store.atomically(|| {
        ["small", &"large".repeat(9000)]
            .iter()
            .try_for_each(|text| add(&store, &owner, text, Sharing::Private).map(drop))
    });
    assert!(error.unwrap_err().to_string().contains("a.db: the disk is full"));
    assert_eq!(texts(&store, &owner), ["before"]);
}

#[test]
fn other_files_and_newer_saves_are_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("notes"), "Dear diary, ".repeat(100)).unwrap();
    fs::write(path("short"), "hello").unwrap();
    fs::write(path("byte"), "x").unwrap();
    Connection::open(path("foreign")).unwrap().execute_batch("CREATE TABLE scores (n)").unwrap();
    Store::open(&path("newer"))
        .unwrap()
        .connection
        .borrow()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    let not_ours = "is not a Townsfolk save";
    for (name, expected) in [
        ("notes", not_ours),
        ("short", not_ours),
        ("byte", not_ours),
        ("foreign", not_ours),
        ("newer", "update Townsfolk"),
    ] {
        let before = fs::read(path(name)).unwrap();
        let message = Store::open(&path(name)).err().unwrap().to_string();
        assert!(message.contains(expected) && message.contains(name), "{message}");
        assert_eq!(fs::read(path(name)).unwrap(), before, "{name}");
    }
}

#[test]
fn a_save_of_each_version_opens_whole() {
    let saves = [
        (include_str!("../../tests/saves/version_1.sql"), 86_400),
        (include_str!("../../tests/saves/version_2.sql"), 1_714_987_800),
    ];
    assert_eq!(saves.len(), MIGRATIONS.len());
    for (dump, clock) in saves {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("old.db");
        Connection::open(&path).unwrap().execute_batch(dump).unwrap();
        let (store, owner) = (Store::open(&path).unwrap(), owner("Odo", "player"));
        let memories: Vec<_> = store
            .memories(&owner, "")
            .unwrap()
            .into_iter()
            .map(|(memory, _)| (memory.text, memory.label, memory.origin))
            .collect();
        let expected = [
            ("I taught Brenna.", None, Origin::Persona),
            ("The well is dry.", Some(Label::Text("well".into())), Origin::Added),
            ("The well is not dry.", None, Origin::Added),
            ("The visitor's name is Rowan.", None, Origin::Talk),
            ("Rowan bought the oar from Odo for 5 gold.", None, Origin::Deal),
        ];
        assert_eq!(store.memories(&owner, "").unwrap()[1].0.replaced_by, Some(MemoryId(3)));
        assert_eq!(
            (store.purse(&owner, "gold").unwrap(), store.goods(&owner).unwrap()),
            (95, vec![("oar".into(), 1)])
        );
        assert_eq!(
            (store.stock(&owner).unwrap()["oar"], store.ledger(&owner).unwrap()[0].total),
            (Some(2), 5)
        );
        assert_eq!(
            (
                store.state(&owner).unwrap()["night"].clone(),
                store.standing(&owner).unwrap().affinity
            ),
            (Value::Flag(true), 1)
        );
        assert_eq!(seconds(store.now()), clock);
        assert_eq!(
            memories,
            expected.map(|(text, label, origin)| (text.to_owned(), label, origin))
        );
        assert_eq!(store.known_as(&owner).unwrap().as_deref(), Some("Rowan"));
        assert_eq!(store.unwritten_lines(&owner).unwrap()[0].text, "I keep bees.");
    }
}

fn shared((text, rating): (&str, u8)) -> (&str, u8, Sharing) {
    (text, rating, Sharing::Players)
}
