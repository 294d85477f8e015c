//! Whether one memory answers a question, or shows its premise to be false.

use super::question::{Question, Wanted};
use crate::{
    Result,
    memory::{Gist, canonical, is_reversed},
    model::Models,
    text::english::{has_rival, is_capitalised, is_fellow, is_grammar, listed, number, words},
};

/// `townsfolk bench memory` set all of these. First the cosine from which two words count as
/// one, and the higher one for a thing that someone owns.
const AKIN: f32 = 0.45;
const SAME_THING: f32 = 0.62;
/// The reader's margin that is enough where a memory has all of the question's subjects, most, or some.
const MARGINS: [(f32, f32); 3] = [(0.99, -13.0), (0.49, -7.5), (0.0, 5.0)];
const CONFLICTS: f32 = 0.9;

#[derive(Debug, Clone, PartialEq)]
pub enum Bearing {
    /// With how sure that is, and the words of the answer.
    Answers(f32, Vec<String>),
    Contradicts,
    /// It is about the same things, and may be of use.
    Touches,
    None,
}

/// `memory` is in the third person, and `people` are the NPC's name and the player's.
/// It `is_foremost` if the ranker is sure of it.
pub fn weigh(
    question: &Question,
    memory: &str,
    people: [&str; 2],
    is_foremost: bool,
    models: &mut Models,
) -> Result<Bearing> {
    let (held, asked) = (words(memory), words(&question.text));
    let is_ours = |word: &str| people.iter().any(|name| listed(name, word));
    let stems = |words: &[String]| -> Vec<String> {
        words
            .iter()
            .map(|word| number(word).map_or_else(|| canonical(word), |number| number.to_string()))
            .collect()
    };
    let (held_stems, asked_stems) = (stems(&held), stems(&asked));
    let matter: Vec<String> = held
        .iter()
        .filter(|word| !is_grammar(word) && !is_ours(word))
        .map(|word| word.to_lowercase())
        .collect();
    let subjects: Vec<String> = question.subjects.iter().map(|word| word.to_lowercase()).collect();

    let nearness = models.embedder()?.nearest_words(
        &subjects.iter().map(String::as_str).collect::<Vec<&str>>(),
        &matter.iter().map(String::as_str).collect::<Vec<&str>>(),
    )?;
    let is_exact = |word: &String| is_capitalised(word) || number(word).is_some();
    let (mut lacking, mut is_of_another): (Vec<&String>, bool) = (Vec::new(), false);
    for ((subject, stem), near) in
        question.subjects.iter().zip(stems(&question.subjects)).zip(nearness)
    {
        let is_owned = question.owned.contains(subject);
        // "Father Benet" is nobody's father.
        let is_title = is_owned
            && !is_capitalised(subject)
            && held
                .iter()
                .skip(1)
                .any(|word| is_capitalised(word) && word.eq_ignore_ascii_case(subject));
        let is_near = !is_exact(subject)
            && near >= if is_owned { SAME_THING } else { AKIN }
            && !has_rival(subject, &matter);
        is_of_another |=
            is_title || (!held_stems.contains(&stem) && is_owned && is_fellow(subject));
        lacking.extend((is_title || !(held_stems.contains(&stem) || is_near)).then_some(subject));
    }
    let share = 1.0 - lacking.len() as f32 / question.subjects.len().max(1) as f32;
    let fresh: Vec<&String> = held
        .iter()
        .zip(&held_stems)
        .filter(|(word, stem)| {
            !is_grammar(word)
                && !is_ours(word)
                && !asked_stems.contains(stem)
                && !listed("called named name", word)
        })
        .map(|(word, _)| word)
        .collect();
    let mentions = |name: &str| held.iter().any(|word| listed(name, word));
    let owner_is = |name: &str| question.text.contains(&format!("{name}'s"));
    let has_owners = people.iter().all(|name| {
        !owner_is(name) || (mentions(name) && !is_anothers(question, memory, name, &people))
    });
    let lacks_key = lacking.iter().any(|word| is_exact(word))
        || !has_owners
        || (is_of_another && lacking.iter().any(|word| question.owned.contains(word)));
    let is_asked_of = |name: &str| asked.iter().any(|word| listed(name, word));
    let is_of_the_other = (0..2).any(|at| {
        is_asked_of(people[at])
            && !is_asked_of(people[1 - at])
            && !mentions(people[at])
            && mentions(people[1 - at])
    });
    let lacks_key =
        lacks_key || (is_of_the_other && !question.points_back && question.wanted != Wanted::Place);
    let lacks_owned = lacking.iter().any(|word| question.owned.contains(word));

    let (margin, span) = match models.reader()?.filter(|_| !lacks_key) {
        Some(reader) => reader.read(&question.text, memory)?,
        None => (-5.0, ""),
    };
    let is_open = !matches!(question.wanted, Wanted::YesOrNo | Wanted::Anything);
    let is_fresh_span = span.is_empty()
        || !is_open
        || fresh.iter().any(|word| span.contains(word.as_str()))
        || (question.wanted == Wanted::Person && is_ours(span));
    // A name is no breed, colour or size.
    let is_fresh_span = is_fresh_span
        && !(question.wanted == Wanted::Thing
            && (memory.contains(&format!("called {span}"))
                || memory.contains(&format!("named {span}")))
            && !span.is_empty()
            && question.subjects.len() > 1);
    let needed =
        MARGINS.iter().find(|(least, _)| share >= *least).map_or(f32::MAX, |(_, margin)| *margin);
    let is_convincing = match share {
        0.99.. if !is_open => true,
        _ if lacks_owned && !is_open => false,
        _ => {
            margin >= needed + if lacks_owned { 3.0 } else { 0.0 } && (share >= 0.49 || is_foremost)
        }
    };
    // "Who leads the watch?" is not answered by a sentence that only repeats the watch.
    let is_fresh_span = is_fresh_span
        && !(question.wanted == Wanted::Person
            && span.split(' ').count() > 4
            && !span.chars().skip(1).any(char::is_uppercase));
    if !lacks_key
        && is_convincing
        && is_fresh_span
        && (question.fits(&fresh, &held) || (question.wanted == Wanted::Person && is_ours(span)))
    {
        return Ok(Bearing::Answers(
            margin + 10.0 * share,
            fresh
                .iter()
                .filter(|word| !is_open || span.is_empty() || span.contains(word.as_str()))
                .map(|word| canonical(word))
                .collect(),
        ));
    }
    let touches = if !lacks_key && (is_foremost || (share >= 0.49 && (!lacks_owned || share > 0.5)))
    {
        Bearing::Touches
    } else {
        Bearing::None
    };
    if share < 0.3 || lacking.is_empty() || !has_owners || lacks_owned {
        return Ok(touches);
    }
    let is_kind = |is: fn(&str) -> bool| {
        lacking.iter().any(|word| is(word))
            && fresh.iter().any(|word| is(word) && **word != held[0])
    };
    if share >= 0.49
        && (is_kind(is_capitalised) || is_kind(|word| number(word).is_some()))
        && lacking
            .iter()
            .all(|word| !is_capitalised(word) || !question.text.contains(&format!("{word}'s")))
    {
        return Ok(Bearing::Contradicts);
    }
    let presumes = matches!(question.wanted, Wanted::YesOrNo | Wanted::Reason | Wanted::Time);
    let conflicts = models
        .comparer()?
        .filter(|_| presumes && share >= 0.49)
        .map(|comparer| comparer.compare(memory, &question.text))
        .transpose()?;
    Ok(if conflicts.is_some_and(|relation| relation.conflicts >= CONFLICTS) {
        Bearing::Contradicts
    } else {
        touches
    })
}

/// "Rowan's horse" is not answered by a memory of "Brenna's horse".
fn is_anothers(question: &Question, memory: &str, owner: &str, people: &[&str; 2]) -> bool {
    let is_owned_by = |name: &str| {
        question.owned.iter().any(|thing| memory.contains(&format!("{name}'s {thing}")))
    };
    !is_owned_by(owner) && people.iter().any(|name| is_owned_by(name))
}

/// Whether a statement says otherwise than a memory of the same thing. Both are in the third person.
pub fn denies(claim: &str, memory: &str) -> bool {
    let (said, known) = (Gist::of(claim), Gist::of(memory));
    let frame = |text: &str| {
        [" is called ", " is named ", " name is "].iter().any(|frame| text.contains(frame))
    };
    let is_renamed = frame(claim)
        && frame(memory)
        && memory.contains("'s ")
        && match (said.terms.split_last(), known.terms.get(..said.terms.len())) {
            (Some((name, thing)), Some([same @ .., own])) => thing == same && name != own,
            _ => false,
        };
    is_renamed || is_reversed(&known, &said)
}
