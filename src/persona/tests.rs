use super::*;

#[test]
fn bundled_personas_load_by_trade_and_by_name() {
    for (short, _) in BUNDLED {
        let persona = Persona::load(short).unwrap();
        assert!(persona.memories.len() >= 10 && persona.greeting.is_some(), "{short}");
        assert_eq!(Persona::load(persona.name.to_uppercase()).unwrap().id, persona.id);
    }
    assert!(
        Persona::load("blaksmith").unwrap_err().to_string().contains("Did you mean blacksmith?")
    );
}

#[test]
fn only_the_name_is_required() {
    let persona = Persona::from_toml("name = 'Odo'\nmemories = [{ text = 'I am old.' }]").unwrap();
    assert_eq!((persona.name(), persona.greeting(), persona.memories[0].rating), ("Odo", None, 5));
}

#[test]
fn each_fault_names_its_line_and_its_cure() {
    let cases = [
        ("greeting = 'Hi'", "persona:1: missing key `name`; add"),
        ("name = 'A'\ngreting = 'Hi'", "persona:2: unknown key `greting`"),
        ("name = 'A'\nGreeting = 'Hi'", "did you mean `greeting`?"),
        ("\nname = ' '", "persona:2: the name is blank"),
        ("name = 'A'\n[voice]\nimprovise = true", "goes above [voice]"),
        ("name = \"A\ngreeting = 'Hi'", "close the quotation marks"),
        ("name = “A”", "straight quotes"),
        ("name =\u{A0}'A'", "no-break space"),
        ("```toml\nname = 'A'", "remove the ```"),
        (
            "name = 'A'\nmemories = [\n{ text = 'x', rating = 11 }]",
            "persona:3: the rating is 11; it must be from 1 to 10",
        ),
        ("name = 'A'\nmemories = [{ text = 'x', rating = 'high' }]", "expected a whole number"),
        ("name = 'A'\nmemories = ['x']", "expected a memory such as"),
        (
            "name = 'A'\n[shop]\nitems = [{ name = 'axe', price = -1 }]",
            "persona:3: the price is -1",
        ),
        ("name = 'A'\n[shop]\nitems = [{ name = 'axe', price = 5, floor = 6 }]", "the floor is 6"),
        (
            "name = 'A'\n[shop]\nitems = [{ name = 'axe', price = 1 },\n{ name = 'Axe', price = 2 }]",
            "persona:4: Axe is in the shop twice",
        ),
        (
            "name = 'A'\n[shop]\nitems = [{ name = 'axe', price = 5, pays = 6 }]",
            "persona:3: `pays` is 6",
        ),
        (
            "name = 'A'\n[shop]\nitems = [{ name = 'axe', price = 5, stok = 6 }]",
            "did you mean `stock`?",
        ),
        (
            "name = 'A'\n[shop.lines]\nofered = 'x'",
            "persona:3: unknown outcome `ofered`; did you mean `offered`?",
        ),
        ("name = 'A'\n[shop.lines]\nsold_out = '{total}'", "persona:3: unknown slot `total`"),
        ("name = 'A'\n[shop.lines]\nsold = '*bow* Hi'", "persona:3: *bow* is no declared cue"),
        (
            "name = 'A'\nmemories = [{ text = 'x', when = 'night' }]",
            "persona:2: `night` is not in [state]",
        ),
        (
            "name = 'A'\nstate = { n = 1 }\n[[actions]]\nname = 'a'\nexamples = ['Go']\nwhen = 'n'",
            "persona:6: `n` starts as 1",
        ),
        (
            "name = 'A'\n[[actions]]\nname = 'a'\nexamples = []",
            "persona:4: the number of examples is 0",
        ),
        (
            "name = 'A'\n[[actions]]\nname = 'a'\nexamples = ['Go to {x}']",
            "persona:4: {x} is no argument",
        ),
    ];
    for (text, expected) in cases {
        let message = Persona::from_toml(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let error =
        Persona::from_toml(&format!("name = 'A'\nmemories = {}", "[".repeat(100_000))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Persona);
}
