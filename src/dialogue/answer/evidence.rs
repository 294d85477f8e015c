//! Whether one memory answers a question, or shows its premise to be false.

use super::question::Question;
use crate::{
    error::Result,
    memory::{KeyTerms, canonical, is_reversed},
    model_set::Models,
    text::english::{has_rival, is_capitalised, is_fellow, is_grammar, listed, number, words},
    understand::Wanted,
};

/// `townsfolk bench memory` set all of these. First the cosine from which two words count as
/// one, and the higher one for a thing that someone owns.
const AKIN: f32 = 0.45;
const SAME_THING: f32 = 0.62;
/// Below this for every subject, the ranker has gone by a name alone.
const FAINT: f32 = 0.38;
/// The reader's margin that is enough where a memory has all of the question's subjects, most, or some.
const MARGINS: [(f32, f32); 3] = [(0.99, -13.0), (0.49, -7.5), (0.0, 0.0)];
/// What each reason for doubt adds to that.
const DOUBT: f32 = 3.5;
/// The margin assumed without a reader.
const UNREAD: f32 = -5.0;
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

    let is_foremost = is_foremost && nearness.iter().any(|near| *near >= FAINT);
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
    let is_asked_of = |name: &str| asked.iter().any(|word| listed(name, word));
    let is_of_the_other = (0..2).any(|at| {
        is_asked_of(people[at])
            && !is_asked_of(people[1 - at])
            && !mentions(people[at])
            && mentions(people[1 - at])
    });
    // "What scares you?" is not answered by what scares your daughter.
    let is_of_kin = matches!(&held[..], [name, mark, kin, ..] if is_asked_of(name) && mark == "'s" && is_fellow(kin) && question.owned.is_empty() && !asked_stems.contains(&canonical(kin)))
        && match question.wanted {
            // "Have you any children?" is about her, and "Do you keep bees?" is not.
            Wanted::YesOrNo => {
                stems(&question.subjects).iter().all(|stem| held_stems.contains(stem))
            }
            Wanted::Person | Wanted::Name | Wanted::Anything => false,
            _ => true,
        };
    let lacks_owned = lacking.iter().any(|word| question.owned.contains(word));
    let is_elsewhere = !has_owners
        || is_of_kin
        || (is_of_another && lacks_owned)
        || (is_of_the_other && !question.points_back && question.wanted != Wanted::Place);
    let is_relevant = !is_elsewhere && !lacking.iter().any(|word| is_exact(word));
    let overlap = Overlap { memory, held: &held, fresh, lacks_owned, lacking, share, is_foremost };

    if is_relevant && let Some(answer) = overlap.answer(question, people, models)? {
        return Ok(answer);
    }
    if is_of_kin && has_owners && share >= 0.99 {
        return Ok(Bearing::Touches);
    }
    let shares_a_word = stems(&question.subjects).iter().any(|stem| held_stems.contains(stem));
    if has_owners && shares_a_word && overlap.is_contradiction(question, models)? {
        return Ok(Bearing::Contradicts);
    }
    Ok(if is_relevant && (is_foremost || (share >= 0.49 && (!lacks_owned || share > 0.5))) {
        Bearing::Touches
    } else {
        Bearing::None
    })
}

fn is_exact(word: &str) -> bool {
    is_capitalised(word) || number(word).is_some()
}

/// What a memory and a question have in common.
struct Overlap<'a> {
    memory: &'a str,
    held: &'a [String],
    /// The memory's words that the question lacks.
    fresh: Vec<&'a String>,
    /// The question's subjects that the memory lacks, and the share that it has.
    lacking: Vec<&'a String>,
    share: f32,
    lacks_owned: bool,
    is_foremost: bool,
}

impl Overlap<'_> {
    fn answer(
        &self,
        question: &Question,
        people: [&str; 2],
        models: &mut Models,
    ) -> Result<Option<Bearing>> {
        let Self { memory, fresh, share, .. } = self;
        let (margin, span) = models
            .answer_finder()?
            .map_or(Ok((UNREAD, "")), |reader| reader.read(&question.text, memory))?;
        let is_open = !matches!(question.wanted, Wanted::YesOrNo | Wanted::Anything);
        let answer: Vec<&String> = fresh
            .iter()
            .copied()
            .filter(|word| !is_open || span.is_empty() || span.contains(word.as_str()))
            .collect();
        let lacks_definite = self.lacking.iter().any(|word| question.definite.contains(word));
        let needed = MARGINS
            .iter()
            .find(|(least, _)| share >= least)
            .map_or(f32::MAX, |(_, margin)| *margin);
        // A reader that finds nothing points at the whole sentence.
        let is_whole = span.len() + 2 >= memory.len() && !matches!(question.wanted, Wanted::Reason);
        let doubts = u8::from(self.lacks_owned)
            + 2 * u8::from(lacks_definite)
            + 3 * u8::from(is_whole && is_open);
        let is_convincing = match is_open {
            false if question.wanted == Wanted::Anything && self.is_foremost => true,
            false if *share >= 0.99 || self.lacks_owned => !self.lacks_owned,
            _ => {
                margin >= needed + DOUBT * f32::from(doubts) && (*share >= 0.49 || self.is_foremost)
            }
        };
        // A name is no breed, colour or size.
        let is_mere_name = !span.is_empty()
            && question.subjects.len() > 1
            && ["called", "named"].iter().any(|verb| memory.contains(&format!("{verb} {span}")));
        let fits = match question.wanted {
            Wanted::Person if people.contains(&span) => true,
            Wanted::Person
                if margin < 0.0
                    && !answer.iter().any(|word| is_capitalised(word))
                    && span.split(' ').count() > 2 =>
            {
                false
            }
            Wanted::Thing if is_mere_name => false,
            _ => question.fits(&answer, self.held),
        };
        Ok((is_convincing && fits).then(|| {
            Bearing::Answers(
                margin + 10.0 * share,
                answer.iter().map(|word| canonical(word)).collect(),
            )
        }))
    }

    /// Whether the question takes for granted another name, number or fact than the memory holds.
    fn is_contradiction(&self, question: &Question, models: &mut Models) -> Result<bool> {
        if self.share < 0.49 || self.lacking.is_empty() || self.lacks_owned {
            return Ok(false);
        }
        let differs = |is: fn(&str) -> bool| {
            self.lacking.iter().any(|word| is(word))
                && self.fresh.iter().any(|word| is(word) && **word != self.held[0])
        };
        let is_owner = |word: &&String| question.text.contains(&format!("{word}'s"));
        let presumes = matches!(question.wanted, Wanted::YesOrNo | Wanted::Reason | Wanted::Time);
        if ((differs(|word| is_capitalised(word) && !is_fellow(word))
            || differs(|word| number(word).is_some()))
            && !self.lacking.iter().any(is_owner))
            || (presumes && self.lacking.iter().all(|word| has_rival(word, self.held)))
        {
            return Ok(true);
        }
        let entailment = if presumes { models.entailment()? } else { None };
        entailment.map_or(Ok(false), |entailment| {
            Ok(entailment.compare(self.memory, &question.text)?.conflicts >= CONFLICTS)
        })
    }
}

/// Whether a statement says otherwise than a memory of the same thing. Both are in the third person.
pub fn denies(claim: &str, memory: &str) -> bool {
    let (said, known) = (KeyTerms::of(claim), KeyTerms::of(memory));
    let frame = |text: &str| {
        [" is called ", " is named ", " name is "].iter().any(|frame| text.contains(frame))
    };

    let differs_at_end = match (said.terms.split_last(), known.terms.get(..said.terms.len())) {
        (Some((last, thing)), Some([same @ .., own]))
            if thing == same && last != own && thing.len() > 1 =>
        {
            (frame(claim) && frame(memory) && memory.contains("'s "))
                || (!known.past
                    && memory.contains(" is ")
                    && has_rival(last, std::slice::from_ref(own)))
        }
        _ => false,
    };
    differs_at_end || is_reversed(&known, &said)
}

/// "Rowan's horse" is not answered by a memory of "Brenna's horse".
fn is_anothers(question: &Question, memory: &str, owner: &str, people: &[&str; 2]) -> bool {
    let is_owned_by = |name: &str| {
        question.owned.iter().any(|thing| memory.contains(&format!("{name}'s {thing}")))
    };
    !is_owned_by(owner) && people.iter().any(|name| is_owned_by(name))
}
