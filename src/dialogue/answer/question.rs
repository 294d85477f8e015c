//! A question of fact, as recall and the cross-encoders need it.

use crate::{
    memory::{NamedDate, canonical},
    text::{
        english::{
            AUXILIARIES, MODALS, is_capitalised, is_grammar, listed, listed_in, number, past, stem,
            words,
        },
        rewrite,
    },
    understand::{Act, Clause, Reading, Wanted, Word},
};

/// A request for an opinion that is less sure than this may be one for a fact, which must be checked.
const SURELY_SOCIAL: f32 = 0.55;
/// Stems that shape a question and are not its subject.
const FRAMING: &str = "name call much mani old long far often kind sort type exact anyth anyon anybodi someth someon thing one els around ever happen go get got \
    peopl know place time reason way like pleas today day now tell best rememb";
const TIMES: &str = "dawn dusk noon midday midnight morning evening night tonight sunrise sunset sundown daybreak today tomorrow yesterday ago last next every daily \
    week month year day hour spring summer autumn fall winter midwinter midsummer harvest when before after during while since until once first soon";

#[derive(Debug)]
pub struct Question {
    /// With names for "I" and "you".
    pub text: String,
    /// The whole line, for reading a passage with.
    pub literal: String,
    /// As the NPC would put it to itself, which is how a persona's memories are written.
    pub query: String,
    pub wanted: Wanted,
    /// The words that an answering memory must be about.
    pub subjects: Vec<String>,
    /// Those of them that are someone's: the "horse" of "my horse".
    pub owned: Vec<String>,
    /// Those that are one particular thing: the "saddle" of "the saddle".
    pub definite: Vec<String>,
    pub is_about_npc: bool,
    pub is_about_player: bool,
    /// It leans on "she" or "it".
    pub points_back: bool,
}

/// Whether `text` has each of a question's `subjects`, a verb among them perhaps in the past tense.
pub fn has_subjects<'a>(text: &str, subjects: impl IntoIterator<Item = &'a String>) -> bool {
    let held = Vec::from_iter(words(text).iter().map(|word| canonical(word)));
    let is_held = |form: &str| held.contains(&canonical(form));
    subjects.into_iter().all(|word| is_held(word) || is_held(&past(word)))
}

impl Question {
    /// The last clause that asks for a fact.
    pub fn find(reading: &Reading, npc: &str, player: &str) -> Option<Self> {
        let wanted = |clause: &Clause| match clause.act {
            Act::Ask(wanted) => Some(wanted),
            _ if clause.seeks_seller() => Some(Wanted::Place),
            Act::Price | Act::Stock => Some(Wanted::Number),
            Act::Recall => Some(Wanted::Anything),
            Act::Social if clause.sureness < SURELY_SOCIAL => Some(Wanted::Thing),
            _ => None,
        };
        let asking = reading.clauses.iter().rev().filter_map(|clause| {
            // "Remember the ring?" asks about one thing, and "Remember me?" does not.
            Self::of(clause, wanted(clause)?, npc, player)
                .filter(|question| clause.act != Act::Recall || !question.definite.is_empty())
        });
        // "Where is the inn? Do you know?"
        let question = asking.reduce(|last, earlier| {
            if last.subjects.is_empty() && !last.points_back { earlier } else { last }
        })?;
        let is_personal = question.is_about_npc || question.is_about_player;
        Some(Self {
            literal: if is_personal { question.text.clone() } else { reading.text() },
            ..question
        })
    }

    /// A second question of the same line, with a subject of its own.
    pub fn beside(&self, reading: &Reading, npc: &str, player: &str) -> Option<Self> {
        let asking = reading.clauses.iter().rev().filter_map(|clause| match clause.act {
            Act::Ask(wanted) => Self::of(clause, wanted, npc, player),
            _ => None,
        });
        let mut others = asking.filter(|other| other.text != self.text && !other.points_back);
        let other = others.find(|other| !other.subjects.is_empty())?;
        Some(Self { literal: other.text.clone(), ..other })
    }

    pub fn of(clause: &Clause, wanted: Wanted, npc: &str, player: &str) -> Option<Self> {
        let words = words(&Word::joined(&clause.core()));
        let has = |list: &str| words.iter().any(|word| listed(list, word));
        let first = words.first()?;
        let is_subject = |word: &&String| {
            !is_grammar(word)
                && !listed(FRAMING, &stem(word))
                && !listed(npc, word)
                && !listed(player, word)
        };
        let mut subjects: Vec<String> = words.iter().filter(is_subject).cloned().collect();
        subjects.retain(|word| !(word == "living" && has("for") || word == "charge" && has("in")));
        let is_about_npc = has("you your yours");
        let points_back = has("he she it they him her them his their");
        if subjects.is_empty() && wanted != Wanted::Anything {
            subjects.extend(
                words
                    .iter()
                    .filter(|word| listed("old", word) || (listed("name", word) && has("my")))
                    .cloned(),
            );
        }
        if has("living") && has("for") {
            subjects.push("work".into());
        }
        let asks_origin = subjects.is_empty() && wanted == Wanted::Place && has("from");
        if asks_origin {
            subjects.push("from".into());
        }
        let owners = (0..words.len()).filter(|&at| listed("my your 's", &words[at]));
        let owned = owners
            .filter_map(|at| {
                words[at + 1..].iter().take_while(|word| !is_grammar(word)).find(|word| {
                    subjects.contains(word)
                        && !listed("favourite favorite first old new last little", word)
                })
            })
            .cloned()
            .collect();
        let definite = words
            .windows(2)
            .filter(|pair| listed("the that this", &pair[0]) && subjects.contains(&pair[1]))
            .map(|pair| pair[1].clone())
            .collect();
        let swap = |word: &String| match word.to_lowercase().as_str() {
            "i" | "me" => player.to_owned(),
            "my" => format!("{player}'s"),
            "you" => "I".into(),
            "your" => "my".into(),
            _ => word.clone(),
        };
        let text = named(&words, npc, player);
        Some(Self {
            literal: String::new(),
            text: if wanted == Wanted::Anything {
                if listed("what how", first) { text + "?" } else { format!("What about {text}?") }
            } else if wanted == Wanted::YesOrNo
                || (is_grammar(first) && !listed("my your the", first))
            {
                text + "?"
            } else {
                format!("What is {text}?")
            },
            query: words.iter().map(swap).collect::<Vec<String>>().join(" ").replace(" 's", "'s")
                + "?",
            is_about_player: has("I me my"),
            wanted,
            subjects,
            owned,
            definite,
            is_about_npc,
            points_back,
        })
    }

    /// A point in time is wanted, and not how long or how often.
    pub fn asks_date(&self) -> bool {
        let asked = words(&self.text);
        let names_unit = |pair: &[String]| {
            listed("what which", &pair[0]) && listed_in(&[TIMES, "date time"], &pair[1])
        };
        self.wanted == Wanted::Time
            && (asked.iter().any(|word| listed("when ago", word))
                || asked.windows(2).any(names_unit))
    }

    /// Whether `fresh`, the words of a memory that the question lacks, can be what it asks for.
    pub fn fits(&self, fresh: &[&String], memory: &[String]) -> bool {
        let says = |list: &str| memory.iter().any(|word| listed(list, word));
        // The name must be that of the thing asked about, and not of whoever else is there.
        let is_thing = |at: usize| {
            memory
                .get(at)
                .is_some_and(|word| self.subjects.iter().any(|subject| stem(subject) == stem(word)))
        };
        let is_named_at = |at: usize| {
            let word = |back: usize| at.checked_sub(back).map_or("", |at| memory[at].as_str());
            listed("called named", word(if word(1) == "the" { 2 } else { 1 }))
                || says("name names call calls")
                || (at > 0 && is_thing(at - 1))
                || (1..=4).any(|ahead| {
                    is_thing(at + ahead)
                        && memory[at + 1..at + ahead]
                            .iter()
                            .all(|word| listed("is the a 's", word) || is_capitalised(word))
                        && (ahead < 3 || memory[at + 1] != "'s")
                })
                || (listed("is was", word(1)) && at + 2 >= memory.len())
        };
        let has_name = (0..memory.len()).any(|at| {
            is_capitalised(&memory[at]) && fresh.contains(&&memory[at]) && is_named_at(at)
        });
        let has_number = fresh.iter().any(|word| {
            number(word.split('-').next().unwrap_or_default()).is_some()
                || listed("dozen hundred thousand free half twice twins", word)
        });
        match self.wanted {
            Wanted::Name => has_name,
            Wanted::Number if self.text.starts_with("How old") => {
                has_number && says("old age aged years turned")
            }
            Wanted::Number if self.text.starts_with("How tall") => has_number && !says("old"),
            Wanted::Number => has_number || says("quarter nothing none"),
            Wanted::Time => {
                has_number
                    || says(TIMES)
                    || fresh.iter().any(|word| is_capitalised(word) || word.ends_with("day"))
            }
            Wanted::Person => !fresh.is_empty() && !says("someone somebody"),
            Wanted::Place | Wanted::Reason | Wanted::Thing => !fresh.is_empty(),
            Wanted::YesOrNo | Wanted::Anything => true,
        }
    }
}

/// In a question the verb stands before "I" or "you", and must agree with the name there.
fn named(words: &[String], npc: &str, player: &str) -> String {
    let inverted = (1..words.len()).find(|&at| {
        listed("I you", &words[at]) && listed_in(&[AUXILIARIES, MODALS], &words[at - 1])
    });
    let mut words = words.to_vec();
    if let Some(at) = inverted {
        words[at - 1] = crate::text::english::third_person(&words[at - 1]);
        words[at] = if words[at] == "I" { player } else { npc }.into();
    }
    let text = rewrite(&words, player, npc);
    if listed("the a an", &words[0]) { text } else { crate::text::english::capitalised(&text) }
}

/// Whether some words hold a date, a season or a time of day.
pub fn names_time(text: &str) -> bool {
    let is_time = |word: &String| {
        number(word).is_some()
            || listed("spring summer autumn winter dawn dusk noon midnight", word)
    };
    words(text).iter().any(is_time) || NamedDate::find(text).is_some()
}
