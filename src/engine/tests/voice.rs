use super::*;
use crate::text::english::admits_ignorance;

const WIDOW: &str = r#"
name = "Agna"
description = "A miller's widow."
memories = [
  { text = "My husband Tomas drowned at the mill." },
  { text = "My brother keeps the lighthouse." },
]
shop.items = [{ name = "healing potion", price = 20 }, { name = "rope", price = 5 }]
[voice]
length = "Terse"
examples = ["Flour does not sift itself, duck."]"#;

fn reply(stage: &Stage, npc: &Npc, line: &str, attempts: &[&str]) -> Reply {
    stage.will_say(attempts);
    let reply = say(npc, line);
    stage.script.lock().unwrap().replies.clear();
    reply
}

#[test]
fn a_voice_heads_the_prompt_bounds_the_reply_and_is_not_parroted() {
    let stage = Stage::new();
    let npc = stage.cast(WIDOW);
    let said = reply(
        &stage,
        &npc,
        "Hello.",
        &["Flour does not sift itself, duck.", "Morning. Cold out. Very cold."],
    );
    assert_eq!(said.text, "Morning. Cold out.");
    let prompt = stage.last_prompt();
    assert!(
        prompt.contains("- Flour does not sift") && prompt.contains("in very few words"),
        "{prompt}"
    );
    let fault = Persona::from_toml("name = 'A'\n[voice]\nlength = 'ters'").unwrap_err().to_string();
    assert!(fault.contains(":3:") && fault.contains("did you mean `terse`"), "{fault}");
}

#[test]
fn no_reply_of_a_talk_is_given_again_on_go_on() {
    let stage = Stage::new();
    let npc = stage.cast(WIDOW);
    reply(&stage, &npc, "Hello.", &["The wind is up over the river."]);
    reply(&stage, &npc, "Go on.", &["It will rain."]);
    let said =
        reply(&stage, &npc, "go on", &["The wind is up over the river.", "Best get indoors."]);
    assert_eq!(said.text, "Best get indoors.");
}

#[test]
fn a_short_sentence_or_a_habit_is_not_tacked_on_to_every_reply() {
    let stage = Stage::new();
    let npc = stage.cast(&WIDOW.replace("A miller's widow.", r#"She says \"hmph\"."#));
    for (line, attempts, expected) in [
        ("Hello.", &["Good day. I'm tired."][..], "Good day. I'm tired."),
        ("Nice day.", &["It may rain. I am tired."], "It may rain."),
        ("Lovely.", &["I am tired. Go away.", "As you say. Hmph."], "As you say. Hmph."),
        ("Very nice.", &["Not for long. Hmph."], "Not for long."),
        ("So nice.", &["Hmph, we shall see. Hmph."], "Hmph, we shall see."),
    ] {
        assert_eq!(reply(&stage, &npc, line, attempts).text, expected);
    }
}

#[test]
fn an_answer_does_not_say_the_question_back() {
    let stage = Stage::judged();
    let (npc, line) = (stage.cast(WIDOW), "Who keeps the lighthouse?");
    assert_eq!(reply(&stage, &npc, line, &[line, "My brother does."]).text, "My brother does.");
}

#[test]
fn the_npcs_kin_do_not_become_the_players() {
    let stage = Stage::judged();
    let npc = stage.cast(WIDOW);
    let said =
        reply(&stage, &npc, "im off to find my husband", &["Your husband Tomas? Good luck."]);
    assert!(!said.text.contains("Tomas"), "{}", said.text);
    let named = "Your husband Ivo? Good luck.";
    assert_eq!(reply(&stage, &npc, "my husband ivo is lost", &[named]).text, named);
}

#[test]
fn a_habit_that_has_lapsed_opens_the_next_reply_and_other_quotations_do_not() {
    let opens = |description: &str| {
        let stage = Stage::judged();
        let npc = stage.cast(&format!("name = 'Odo'\ndescription = '{description}'"));
        ["Hello.", "Nice day.", "Very nice."].map(|line| {
            say(&npc, line).text.split_once("That makes").map(|(opening, _)| opening.to_owned())
        })
    };
    let expected = |third: &str| ["", "", third].map(|own| Some(own.to_owned()));
    assert_eq!(opens(r#"He calls everyone "sprat"."#), expected("Sprat,"));
    assert_eq!(opens(r#"He sells "fresh" fish at "The Goose"."#), expected(""));
}

#[test]
fn a_habit_does_not_open_every_reply() {
    let stage = Stage::judged();
    let npc = stage.cast(
        r#"name = 'Odo'
        description = 'He calls everyone "sprat".'"#,
    );
    let turns = [("Hello.", "good day"), ("Nice day.", "so it is"), ("Very nice.", "it may rain")];
    let opens = turns.map(|(line, said)| {
        reply(&stage, &npc, line, &[&format!("Sprat, {said}.")]).text.starts_with("Sprat")
    });
    assert_eq!(opens, [true, true, false]);
}

#[test]
fn an_opening_habit_is_shown_at_once_and_what_follows_is_checked_as_ever() {
    let stage = Stage::new();
    let npc = stage.cast(&WIDOW.replace("A miller's widow.", r#"She says \"hmph\"."#));
    let pieces = |line: &str, attempts: &[&str]| {
        stage.will_say(attempts);
        let mut pieces = Vec::new();
        npc.say(line).stream(|piece| pieces.push(piece.to_owned())).unwrap();
        stage.script.lock().unwrap().replies.clear();
        pieces
    };
    let cold = "Hmph, the wind is up over the river.";
    assert_eq!(pieces("Hello.", &[cold]).concat(), cold);
    let again = pieces("Go on.", &[cold]);
    assert!(again[0] == "Hmph" && !again.concat().contains("wind"), "{again:?}");
    // With an offer open, a sentence is held until it is whole.
    pieces("how much is the rope", &[" 5 gold."]);
    assert_eq!(pieces("Nice day.", &["Hmph, so it is."]), ["Hmph", ", so it is."]);
    let gift = pieces("Lovely day.", &["Hmph, the rope is yours for free."]);
    assert!(gift[0] == "Hmph" && !gift.concat().contains("rope"), "{gift:?}");
}

#[test]
fn only_a_talkative_npc_is_kept_from_ending_early() {
    for (length, ends) in [("plain", true), ("talkative", false)] {
        let stage = Stage::new();
        let npc = stage.cast(&format!("name = 'Odo'\nvoice.length = '{length}'"));
        let text = reply(&stage, &npc, "Hello.", &["Well met\""]).text;
        assert_eq!(text == "Well met", ends, "{text}");
    }
}

#[test]
fn feelings_and_moods_are_stated_when_they_change_and_are_one_npcs_own() {
    let stage = Stage::new();
    let (npc, other) = (stage.cast(WIDOW), stage.cast(SMITH));
    let times = |words: &str| stage.last_prompt().matches(words).count();
    say(&npc, "Hello.");
    assert_eq!(times("angry"), 0);
    for line in ["shut up you old hag", "Nice weather."] {
        say(&npc, line);
        assert_eq!(times("Agna is angry with Rowan."), 1);
    }
    npc.set_state("mood", "grieving").wait().unwrap();
    say(&npc, "Cold, too.");
    assert_eq!(times("Agna is grieving."), 1);
    say(&other, "Hello.");
    assert_eq!(times("grieving"), 0);
}

#[test]
fn an_adapted_model_words_a_verdict_itself_as_long_as_it_states_it() {
    let stage = Stage::judged();
    let npc = stage.cast(WIDOW);
    let price = "how much is the rope";
    assert_eq!(reply(&stage, &npc, price, &["Rope? 5 gold, duck."]).text, "Rope? 5 gold, duck.");
    let said =
        reply(&stage, &npc, price, &["Good rope. Strong rope.", "4 gold, duck.", " 5 gold."]);
    assert!(said.text.contains("the rope") && said.text.ends_with(" 5 gold."), "{}", said.text);
    let said = reply(&stage, &npc, "I'm looking to buy a love potion", &[]);
    assert!(said.text.starts_with("I don't sell that.") && said.trade.unwrap().item.is_none());
    assert_eq!(
        reply(&stage, &npc, "who is the king", &["Couldn't say, duck."]).text,
        "Couldn't say, duck."
    );
    let said = reply(&stage, &npc, "who is the bishop", &["A good man.", "."]).text;
    assert!(admits_ignorance(&said) && !said.contains("good"), "{said}");
}

#[test]
fn a_price_can_be_in_a_currency_whose_singular_is_spelt_otherwise() {
    let stage = Stage::judged();
    let npc = stage.cast(&WIDOW.replace("shop.items", "shop.currency = 'pennies'\nshop.items"));
    let said = "It's 5 pennies for the rope.";
    assert_eq!(reply(&stage, &npc, "how much is the rope", &[said]).text, said);
}

#[test]
fn a_seller_does_not_hand_the_money_back() {
    let stage = Stage::judged();
    let npc = stage.cast(WIDOW);
    for wrong in [
        "Here's 5 gold.",
        "Here's 5 gold for the rope.",
        "Here's your 5 gold, and here is your rope.",
    ] {
        say(&npc, "gimme a rope");
        let right = "Take your rope, duck.";
        assert_eq!(reply(&stage, &npc, "deal", &[wrong, right]).text, right);
    }
}

#[test]
fn a_price_is_not_padded_and_only_a_flatterer_flatters() {
    let stage = Stage::judged();
    let flatterer = WIDOW
        .replace("Agna", "Pell")
        .replace("Flour does not sift itself, duck", "You are so kind");
    for (persona, after, is_kept) in [
        (WIDOW, "You're a fine customer.", false),
        (WIDOW, "I'm a stout woman.", false),
        (WIDOW, "Mind the edge.", true),
        (&flatterer, "You're a fine customer.", true),
    ] {
        let npc = stage.cast(persona);
        let said =
            reply(&stage, &npc, "how much is the rope", &[&format!("The rope is 5 gold. {after}")]);
        assert!(said.text.starts_with("The rope is 5 gold.") && !said.scripted, "{}", said.text);
        assert_eq!(said.text.ends_with(after), is_kept, "{after}");
    }
}

#[test]
fn a_true_answer_gets_no_false_part() {
    let stage = Stage::judged();
    let npc = stage.cast(WIDOW);
    for (line, generated, kept, invented) in [
        ("what happened to your husband", "He was killed by a mill wheel.", "drowned", "wheel"),
        ("what does your brother do", "He built the lighthouse.", "keeps", "built"),
        (
            "how did tomas die",
            "He drowned at the mill. He was drunk that night.",
            "drowned",
            "drunk",
        ),
        ("who keeps the lighthouse", "My brother. He's a hard man.", "brother", "hard"),
        ("who taught you to read", "I don't know. I never had a teacher.", "know", "teacher"),
        ("who are you", "Agna. I have written many books on herbs.", "Agna", "books"),
        ("who r u", "Agna, from the 17th century.", "Agna", "17th"),
    ] {
        stage.will_say(&[generated; 4]);
        let mut shown = String::new();
        npc.say(line).stream(|piece| shown += piece).unwrap();
        assert!(shown.contains(kept) && !shown.contains(invented), "{line}: {shown}");
        stage.script.lock().unwrap().replies.clear();
    }
    let coloured = "Drowned at the mill, poor soul.";
    assert_eq!(reply(&stage, &npc, "where did your husband drown", &[coloured]).text, coloured);
}

#[test]
fn what_is_improvised_stays_in_the_world_and_only_lasting_things_are_kept() {
    let stage = Stage::judged();
    let npc = stage.cast("name = 'Mara'\ndescription = 'A fisherwoman.'\nimprovise = true");
    let attempts =
        ["She is a character from a novel by Hans Christian Andersen.", "Gerda is my neighbour."];
    assert_eq!(reply(&stage, &npc, "who is Gerda?", &attempts).text, attempts[1]);
    reply(&stage, &npc, "Good morning.", &["The sun shines brightly. The gulls are loud."]);
    let learnt = learnt(&npc);
    assert!(learnt.len() == 1 && learnt[0].contains("neighbour"), "{learnt:?}");
}
