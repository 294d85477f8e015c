//! Reads a question of fact out of a line.

use crate::text::{
    english::{
        AUXILIARIES, MODALS, QUESTION_WORDS, is_capitalised, is_grammar, is_word, listed,
        listed_in, number, stem, tokens,
    },
    rewrite, sentences,
};

/// Ways to lead up to a question.
const PREAMBLES: &str = "what do you know about|what do you know of|what can you tell me about|what have you heard about|do you happen to know|do you know|would you know|\
    do you still remember|do you remember|do you recall|can you remember|can you recall|can you tell me|could you tell me|will you tell me|can you remind me|have you heard of|have you heard about|have you heard|\
    i would like to know|i want to know|i need to know|i wonder|i was wondering|any idea|tell me|remind me|remember|please|and|so|but|well|hey|oh|then|also|again|about|of|if|whether|that";
/// Stems that make a question one of manners, taste or feeling.
const OF_OPINION: &str = "think feel opinion suppos reckon believ recommend suggest advic mind joke stori sing help news rumour rumor gossip \
    yourself busi tire happi ok okay alright fine sure readi matter say said understand hear listen kid serious real";
/// Stems that shape a question and are not its subject.
const FRAMING: &str = "name call much mani old long far often kind sort type exact anyth anyon anybodi someth someon thing one els around ever happen go get got \
    peopl know place time reason way like pleas today day now tell best";
const TIMES: &str = "dawn dusk noon midday midnight morning evening night tonight sunrise sunset sundown daybreak today tomorrow yesterday ago last next every daily \
    week month year day hour spring summer autumn fall winter midwinter midsummer harvest when before after during while since until once first soon";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wanted {
    Name,
    Person,
    Number,
    Time,
    Place,
    Reason,
    /// Any word that the question lacks.
    Thing,
    YesOrNo,
    /// Whatever is known: "Tell me about the mine."
    Anything,
}

#[derive(Debug)]
pub struct Question {
    /// With names for "I" and "you".
    pub text: String,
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

fn wanted(words: &[String]) -> Option<Wanted> {
    let word = |at: usize| words.get(at).map_or("", String::as_str);
    let has = |list: &str| words.iter().any(|word| listed(list, word));
    let at = (0..2).find(|&at| listed(QUESTION_WORDS, word(at)))?;
    Some(match word(at).to_lowercase().as_str() {
        "how" if listed("much many old big tall far", word(at + 1)) => Wanted::Number,
        "how" if listed("long often", word(at + 1)) => Wanted::Time,
        "what" | "which"
            if has("name names")
                || listed("called named", word(words.len() - 1))
                || has("call") =>
        {
            Wanted::Name
        }
        "what" | "which" if has("cost price age number") => Wanted::Number,
        "what" | "which" if listed("time day year month hour", word(at + 1)) => Wanted::Time,
        "who" | "whom" | "whose" => Wanted::Person,
        "when" => Wanted::Time,
        "where" => Wanted::Place,
        "why" => Wanted::Reason,
        _ => Wanted::Thing,
    })
}

/// The sentence from its question on, and whether a preamble led up to it.
fn core(sentence: &str, npc: &str) -> (Vec<String>, bool) {
    let mut all = tokens(sentence);
    let opens = |at: usize| {
        all.get(at).is_some_and(|word| {
            listed_in(&[QUESTION_WORDS, AUXILIARIES, MODALS, "tell remind"], word)
        })
    };
    if let Some(comma) = (1..all.len())
        .find(|&at| all[at] == "," && !opens(0) && opens(at + 1) && all.len() > at + 3)
    {
        all.drain(..=comma);
    }
    if let [.., comma, name, _] = &all[..]
        && comma == ","
        && (listed(npc, name) || listed("friend sir madam please again then", name))
    {
        all.truncate(all.len() - 3);
    }
    // "Your father was a smith, was he not?"
    let tag = all.iter().rposition(|token| token == ",").filter(|&comma| {
        comma > 2
            && all.len() - comma <= 5
            && sentence.ends_with('?')
            && (listed(AUXILIARIES, &all[comma + 1]) || listed("right yes no eh", &all[comma + 1]))
    });
    all.truncate(tag.unwrap_or(all.len()));
    all.retain(|token| is_word(token));
    let mut is_led = tag.is_some();
    let length = |all: &[String], phrase: &str| super::super::facts::starts_with(all, phrase);
    while let Some((phrase, len)) =
        PREAMBLES.split('|').find_map(|phrase| Some((phrase, length(&all, phrase)?)))
    {
        is_led |= len > 1 || phrase == "remember";
        all.drain(..len);
    }
    (all, is_led)
}

impl Question {
    /// The last sentence of `line` that asks something.
    pub fn find(line: &str, npc: &str, player: &str) -> Option<Self> {
        sentences(line).into_iter().rev().find_map(|sentence| Self::read(sentence, npc, player))
    }

    fn read(sentence: &str, npc: &str, player: &str) -> Option<Self> {
        let (mut words, is_led) = core(sentence, npc);
        if let [place, _, asker, find, ..] = &words[..]
            && listed("where", place)
            && listed("I one we", asker)
            && listed("find get", find)
        {
            words.splice(1..4, ["is".into()]);
        } else if let [place, can, asker, _, ..] = &words[..]
            && listed("where how when", place)
            && listed("can may should", can)
            && listed("I one we", asker)
        {
            words[2] = "people".into();
        }
        let has = |list: &str| words.iter().any(|word| listed(list, word));
        let (first, second) = (words.first()?, words.get(1).map_or("", String::as_str));
        let is_marked = sentence.contains(['?', '？']);
        let wanted = match wanted(&words) {
            // "When I was young, I sailed." "What a day!"
            Some(_)
                if !is_marked
                    && !is_led
                    && (sentence.ends_with('!') || listed("I we you he she they a an", second)) =>
            {
                return None;
            }
            Some(wanted) => wanted,
            None if listed(AUXILIARIES, first)
                && (is_marked
                    || (is_grammar(second) && second != "not" && !listed("a an some", second))) =>
            {
                Wanted::YesOrNo
            }
            None if is_led && has("name") => Wanted::Name,
            None if is_led && crate::text::verb_place(&words).is_some() && is_marked => {
                Wanted::YesOrNo
            }
            None if is_led => Wanted::Anything,
            None => return None,
        };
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
        let is_opinion = (has("mean") && has("you"))
            || words.iter().any(|word| listed(OF_OPINION, &stem(word)))
            || (has("would should shall could might")
                && !matches!(wanted, Wanted::Number | Wanted::Place))
            || (is_about_npc && has("want doing like love enjoy") && wanted == Wanted::YesOrNo)
            || (first.eq_ignore_ascii_case("how")
                && listed("is are was has have about goes", second)
                && !has("made done"));
        if is_opinion
            || (subjects.is_empty()
                && !(points_back && matches!(wanted, Wanted::Name | Wanted::Number)))
        {
            return None;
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
            text: if wanted == Wanted::Anything {
                format!("What about {text}?")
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
