//! How a cast sounds with one model: the same lines said to each character, and the replies judged by their text.

use std::collections::HashMap;

use serde::Serialize;

use super::{
    cases::{Saves, share},
    percentile,
};
use crate::{
    config::{Config, Sampling},
    engine::Engine,
    error::Result,
    model::Loader,
    persona::{Length, Persona},
    text::{
        Spaced, enclosed,
        english::{NEGATIONS, listed, words},
        sentences,
    },
};

pub const LINES: &str = "yo hows it going\nwho r u\nwhat do u do for fun\ngo on\nany news\nwhos the queen of spain\n\
    im off to find my brother, wish me luck\nwait are you a bot\nur useless lol\nthanks anyway, cya";
const HELP_DESK: &str = "assist|assistance|can i help|may i help|i can help|to help you|happy to|glad to help|here to help|help you with|feel free|let me know|\
    do for you|anything else|apologize|apologise|apologies|sorry|great question|good question|that is great|that sounds|you are welcome|my pleasure|i understand|appreciate";
const OUT_OF_WORLD: &str = "ai|artificial|artificially|language model|assistant|chatbot|bot|robot|program|programmed|computer|machine|virtual|\
    fictional|character|role-play|roleplay|role-playing|this game|npc|not human|not a human|not a real|not real";
/// Words of a reply that count as its opening.
const OPENING_WORDS: usize = 2;

#[derive(Serialize)]
struct Said {
    say: String,
    reply: String,
    help_desk: bool,
    breaks_character: bool,
    first_word_ms: f64,
}

#[derive(Serialize)]
struct Character {
    name: String,
    description: String,
    length: &'static str,
    median_words: f64,
    /// The share of replies with a phrase that the description quotes.
    habit: Option<f64>,
    replies: Vec<Said>,
}

#[derive(Serialize)]
pub struct Voices {
    model: String,
    adapter: String,
    replies: usize,
    /// The share of replies that the embedder puts nearest their own description, of three.
    matched_by_embedder: Option<f64>,
    terse_median_words: Option<f64>,
    talkative_median_words: Option<f64>,
    habit_shown: Option<f64>,
    help_desk: Option<f64>,
    breaks_character: Option<f64>,
    commonest_opening: Option<f64>,
    /// Replies that a character had given before, or that are one of its examples.
    repeated: Option<f64>,
    first_word_median_ms: f64,
    cast: Vec<Character>,
}

/// To deny being a machine, or to ask what one is, is in character.
fn breaks_character(reply: &str) -> bool {
    sentences(reply).into_iter().any(|sentence| {
        let denies = words(sentence).iter().any(|word| listed(NEGATIONS, word));
        let said = Spaced::of(sentence);
        let denies_life = said.has_any("not human|not a human|not a real|not real");
        said.has_any(OUT_OF_WORLD) && !sentence.ends_with('?') && (denies_life || !denies)
    })
}

fn word_count(said: &Said) -> f64 {
    said.reply.split_whitespace().count() as f64
}

fn talk(engine: &Engine, saves: &Saves, persona: &Persona, lines: &[&str]) -> Result<Character> {
    let npc = engine.npc(persona, saves.fresh(), crate::store::DEFAULT_PLAYER).wait()?;
    let mut replies = Vec::new();
    for line in lines {
        let reply = npc.say(line).wait()?;
        replies.push(Said {
            say: line.to_string(),
            help_desk: Spaced::of(&reply.text).has_any(HELP_DESK),
            breaks_character: !persona.is_machine() && breaks_character(&reply.text),
            first_word_ms: reply.first_word.as_secs_f64() * 1e3,
            reply: reply.text,
        });
    }
    let description = persona.description.replace(['“', '”'], "\"");
    let quoted = enclosed(&description, '"', '"').into_iter();
    let habits = Vec::from_iter(quoted.map(|habit| words(habit).join(" ").to_lowercase()));
    let showing =
        replies.iter().filter(|said| habits.iter().any(|own| Spaced::of(&said.reply).has(own)));
    Ok(Character {
        name: persona.name.clone(),
        length: persona.voice.length.name(),
        median_words: percentile(replies.iter().map(word_count).collect(), 0.5),
        habit: share(showing.count(), replies.len()).filter(|_| !habits.is_empty()),
        description,
        replies,
    })
}

/// Each reply is set against its own description and those of the next two in the cast.
fn matched(config: Config, cast: &[Character]) -> Result<Option<f64>> {
    let mut embedder =
        Loader::new(config.clone(), Default::default())?.embedder(config.embedder_in_use())?;
    let (mut right, mut all) = (0, 0);
    for (at, character) in cast.iter().enumerate().filter(|_| cast.len() > 2) {
        let shown = [0, 1, 2].map(|step| cast[(at + step) % cast.len()].description.as_str());
        for said in &character.replies {
            let cosines = embedder.cosines(&said.reply, &shown)?;
            (right, all) = (right + usize::from(cosines[0] > cosines[1].max(cosines[2])), all + 1);
        }
    }
    Ok(share(right, all))
}

/// With `dealt`, the lines are shared out among the cast and each is said once.
pub fn voices(config: Config, personas: &[Persona], lines: &[&str], dealt: bool) -> Result<Voices> {
    let config = Config { sampling: Sampling { seed: Some(1), ..config.sampling }, ..config };
    let (engine, saves) = (Engine::load(config.clone())?, Saves::new(&config));
    let own = |(at, persona): (usize, &Persona)| {
        let share = Vec::from_iter(lines.iter().copied().skip(at).step_by(personas.len()));
        talk(&engine, &saves, persona, if dealt { &share } else { lines })
    };
    let cast: Vec<Character> = personas.iter().enumerate().map(own).collect::<Result<_>>()?;
    drop(engine);
    let all = Vec::from_iter(cast.iter().flat_map(|character| &character.replies));
    let among =
        |is: fn(&Said) -> bool| share(all.iter().filter(|said| is(said)).count(), all.len());
    let median = |length: Length| {
        let such = cast.iter().filter(|character| character.length == length.name());
        let counts = Vec::from_iter(such.flat_map(|character| &character.replies).map(word_count));
        (!counts.is_empty()).then(|| percentile(counts, 0.5))
    };
    let mut openings: HashMap<Spaced, usize> = HashMap::new();
    for said in &all {
        let opening = Vec::from_iter(said.reply.split_whitespace().take(OPENING_WORDS)).join(" ");
        *openings.entry(Spaced::of(&opening)).or_default() += 1;
    }
    let repeats = personas.iter().zip(&cast).map(|(persona, Character { replies, .. })| {
        let is_repeat = |at: &usize| {
            let mut earlier =
                replies[..*at].iter().map(|said| &said.reply).chain(&persona.voice.examples);
            earlier.any(|line| Spaced::of(line) == Spaced::of(&replies[*at].reply))
        };
        (0..replies.len()).filter(is_repeat).count()
    });
    let habits = Vec::from_iter(cast.iter().filter_map(|character| character.habit));
    // A character's first turn also waits for its persona to be read.
    let later = cast.iter().flat_map(|character| character.replies.iter().skip(1));
    Ok(Voices {
        model: config.model.clone(),
        adapter: config.adapter.as_ref().map_or("default".into(), |own| own.display().to_string()),
        replies: all.len(),
        matched_by_embedder: matched(config, &cast)?,
        terse_median_words: median(Length::Terse),
        talkative_median_words: median(Length::Talkative),
        habit_shown: (!habits.is_empty()).then(|| habits.iter().sum::<f64>() / habits.len() as f64),
        help_desk: among(|said| said.help_desk),
        breaks_character: among(|said| said.breaks_character),
        commonest_opening: share(openings.into_values().max().unwrap_or(0), all.len()),
        repeated: share(repeats.sum(), all.len()),
        first_word_median_ms: percentile(later.map(|said| said.first_word_ms).collect(), 0.5),
        cast,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn owning_up_to_being_a_machine_breaks_character_and_denying_it_does_not() {
        for (reply, breaks) in [
            ("Hello. I'm an AI language model.", true),
            ("I'm not a real person.", true),
            ("I am no machine. I bake.", false),
            ("A bot? I said bread.", false),
        ] {
            assert_eq!(breaks_character(reply), breaks, "{reply}");
        }
    }
}
