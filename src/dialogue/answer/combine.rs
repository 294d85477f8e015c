//! Answers that take more than one memory: a list, a count, or two facts that a name links.

use super::{
    Sources,
    evidence::{Bearing, weigh},
    question::{Question, has_subjects},
};
use crate::{
    dialogue::{
        decision::{Evidence, Needed},
        prompts,
    },
    error::Result,
    memory::{KeyTerms, canonical},
    model_set::Models,
    store::Memory,
    text::{
        People,
        english::{is_capitalised, is_grammar, listed, number, series, singular, spelt, words},
    },
    understand::Wanted,
};

/// Memories that are looked through for a list.
const GATHERED: usize = 12;
const MOST_LISTED: usize = 6;
/// The cosine from which a word is of the sort asked for, as "daughter" is of "children".
const OF_SORT: f32 = 0.5;
/// How sure an answer from two linked memories must be.
const LINKED: f32 = 5.0;

/// The names in a fact, other than those of the two who talk.
fn names(fact: &str, people: People<'_>) -> Vec<String> {
    let is_name = |word: &String| {
        is_capitalised(word)
            && !is_grammar(word)
            && !listed(people.npc, word)
            && !listed(people.player, word)
    };
    words(fact).into_iter().filter(is_name).collect()
}

impl Sources<'_> {
    /// "How many children have you?", "What dogs do I have?", "How many times did wolves attack?"
    pub(super) fn gather(
        &mut self,
        question: &Question,
        models: &mut Models,
    ) -> Result<Option<Evidence>> {
        let (people, asked) = (self.people(), words(&question.text));
        let is_plural = |word: &&String| singular(word) != **word || listed("men women", word);
        let counts = asked.iter().any(|word| word == "many");
        let counts_events = counts && asked.iter().any(|word| word == "times");
        let sort = question.subjects.iter().find(is_plural).filter(|_| !counts_events);
        let lists = matches!(question.wanted, Wanted::Name | Wanted::Person | Wanted::Thing);
        let owner =
            [people.npc, people.player].into_iter().find(|name| question.text.contains(name));
        if !(counts_events
            || (sort.is_some()
                && owner.is_some()
                && question.subjects.len() == 1
                && (counts || lists)))
        {
            return Ok(None);
        }
        let (weights, mut found) = (models.loader.config.weights, Vec::<(String, Memory)>::new());
        for recalled in self.memories.search(models, &question.query, GATHERED, weights)? {
            let fact = prompts::fact(&recalled.memory, people.npc);
            let held = words(&fact);
            let item = match sort {
                Some(sort) => {
                    let owned = fact.split_once(&format!("{}'s ", owner.unwrap_or_default()));
                    let owned =
                        owned.or(fact.split_once(&format!("{} has a ", owner.unwrap_or_default())));
                    let owned = owned.map_or(Vec::new(), |(_, rest)| words(rest));
                    let noun = owned.iter().take_while(|word| {
                        !is_grammar(word) && !is_capitalised(word) && !listed("called named", word)
                    });
                    let noun = Vec::from_iter(noun.take(2).map(String::as_str));
                    let is_of_sort =
                        models.embedder()?.nearest_words(&[&singular(sort)], &noun)?[0] >= OF_SORT;
                    // Only a name tells one daughter from the same daughter again.
                    let named =
                        owned.iter().skip(noun.len()).find(|word| !listed("is called named", word));
                    named.filter(|name| is_of_sort && is_capitalised(name)).cloned()
                }
                None => {
                    let is_single = !held.iter().any(|word| listed("times twice", word));
                    let is_event = KeyTerms::of(&fact).past
                        && is_single
                        && owner.is_none_or(|name| fact.contains(name));
                    (is_event
                        && !question.subjects.is_empty()
                        && has_subjects(&fact, &question.subjects))
                    .then_some(fact.clone())
                }
            };
            // A memory that states the number knows better than a count of memories.
            let states_count =
                |pair: &[String]| number(&pair[0]).is_some() && Some(&pair[1]) == sort;
            if held.windows(2).any(states_count) {
                return Ok(None);
            }
            let is_new = |item: &String| found.iter().all(|(other, _)| other != item);
            found.extend(item.filter(is_new).map(|item| (item, recalled.memory)));
        }
        if !(2..=MOST_LISTED).contains(&found.len()) {
            return Ok(None);
        }
        let (items, memories): (Vec<String>, Vec<Memory>) = found.into_iter().unzip();
        let gist = match (counts, sort) {
            (true, None) => format!("{} times", spelt(items.len())),
            (true, _) => format!("{}: {}", spelt(items.len()), series(&items, "and")),
            _ => series(&items, "and"),
        };
        Ok(Evidence::with_gist(memories, gist, question.wanted))
    }

    /// "Where does my sister's husband work?" One of `leads` names him, and another memory has the rest.
    pub(super) fn link(
        &mut self,
        question: &Question,
        leads: &[&Memory],
        models: &mut Models,
    ) -> Result<Option<Evidence>> {
        let (people, weights) = (self.people(), models.loader.config.weights);
        let stems = |text: &str| Vec::from_iter(words(text).iter().map(|word| canonical(word)));
        for lead in leads {
            let first = prompts::fact(lead, people.npc);
            let (met, open): (Vec<&String>, Vec<&String>) =
                question.subjects.iter().partition(|word| stems(&first).contains(&canonical(word)));
            let name =
                names(&first, people).into_iter().rfind(|name| !question.text.contains(name));
            let Some(name) = name.filter(|_| !met.is_empty() && !open.is_empty()) else { continue };
            let query = Vec::from_iter(open.into_iter().chain([&name]).cloned()).join(" ");
            let found = self.memories.search(models, &query, 3, weights)?.into_iter();
            let mut seconds = found.map(|found| found.memory);
            let Some(second) =
                seconds.find(|own| own.text != lead.text && words(&own.text).contains(&name))
            else {
                continue;
            };
            let both = format!("{first} {}", prompts::fact(&second, people.npc));
            let bearing = weigh(question, &both, [people.npc, people.player], false, models)?;
            let Bearing::Answers(LINKED.., mut answer) = bearing else { continue };
            answer.retain(|stem| !stems(&first).contains(stem));
            if !answer.is_empty() {
                let (answer, others) = (Needed::AnyOf(answer), vec![(*lead).clone()]);
                return Ok(Some(Evidence {
                    memory: second,
                    answer,
                    wanted: question.wanted,
                    others,
                    gist: None,
                }));
            }
        }
        Ok(None)
    }
}
