//! Puts what was last spoken of in place of "she" and "it".

use crate::{
    text::{
        english::{is_capitalised, is_grammar, is_word, listed, singular, tokens},
        rewrite,
    },
    understand::{Act, Role, Word},
};

/// How many clauses back a person, and a thing, can still be meant.
const PERSON_REACH: usize = 4;
const THING_REACH: usize = 2;

struct Referent {
    role: Role,
    /// In the third person.
    text: String,
    clause: usize,
}

#[derive(Default)]
pub struct Referents {
    known: Vec<Referent>,
    clause: usize,
}

/// "It was Wick" names somebody, though it states no fact. "In Karth" does not.
fn is_pointed_at(words: &[Word], at: usize) -> bool {
    let name = &words[at].text;
    is_capitalised(name)
        && !is_grammar(name)
        && !name.starts_with("I'")
        && listed("is was it's that's", &words[at - 1].text)
}

impl Referents {
    /// Notes the people and things of a clause that `speaker` said to `listener`.
    pub fn note(&mut self, words: &[Word], act: Act, [speaker, listener]: [&str; 2]) {
        // A greeting or a "no" does not change the subject.
        if matches!(act, Act::Greet | Act::Kind | Act::Yes | Act::No | Act::Maybe)
            && !(1..words.len()).any(|at| is_pointed_at(words, at))
        {
            return;
        }
        // Whoever is spoken of stays in reach.
        self.resolve(words);
        self.clause += 1;
        let (mut words, mut at) = (words.to_vec(), 0);
        if act == Act::Answer && words.iter().all(|word| is_capitalised(&word.text)) {
            words
                .iter_mut()
                .filter(|word| word.role == Role::None)
                .for_each(|word| word.role = Role::Person);
        }
        for at in 1..words.len() {
            if words[at].role == Role::None && is_pointed_at(&words, at) {
                words[at].role = Role::Person;
            }
        }
        // No mention ends in "a" or "called", and the reader is least sure of a rare word.
        for at in 1..words.len() {
            if listed("a an the my called named", &words[at - 1].text)
                && matches!(words[at - 1].role, Role::Person | Role::Thing)
            {
                words[at].role = words[at - 1].role;
            }
        }
        for span in words.chunk_by(|a, b| a.role == b.role) {
            let before = Word::lowered(&words[..at]);
            at += span.len();
            let (role, mut said) = (span[0].role, tokens(&Word::joined(span)));
            if !matches!(role, Role::Person | Role::Thing | Role::Item)
                || said.iter().all(|word| is_grammar(word))
            {
                continue;
            }
            // After "I have a dog" it is "my dog", and after "I saw a dog" "the dog".
            let is_owned = before.last().is_some_and(|verb| listed("have own got i've", verb))
                && before[0].starts_with('i');
            match said[0].to_lowercase().as_str() {
                "a" | "an" | "some" => said[0] = if is_owned { "my" } else { "the" }.into(),
                _ if is_owned && !is_grammar(&said[0]) => said.insert(0, "my".into()),
                "the" => said[0] = "the".into(),
                _ => {}
            }
            let role = if role == Role::Person { role } else { Role::Thing };
            self.known.push(Referent {
                role,
                text: rewrite(&said, speaker, listener),
                clause: self.clause,
            });
        }
    }

    /// What was spoken of last.
    pub fn topic(&self) -> Option<Vec<String>> {
        self.known
            .last()
            .filter(|last| self.clause - last.clause < PERSON_REACH)
            .map(|last| tokens(&last.text))
    }

    /// The clause's tokens with its pronouns replaced, unless one of them is unclear.
    pub fn resolve(&mut self, words: &[Word]) -> Option<Vec<String>> {
        let (mut resolved, mut named) = (Vec::<Word>::new(), Vec::new());
        for (at, word) in words.iter().enumerate() {
            let lowered = word.text.to_lowercase();
            let (pronoun, ending) = lowered.split_at(lowered.find('\'').unwrap_or(lowered.len()));
            let (roles, is_plural): (&[Role], bool) = match pronoun {
                "he" | "him" | "his" | "she" | "her" => (&[Role::Person], false),
                // A beast is a person to the reader, and may be "it".
                "it" if words
                    .get(at + 1)
                    .is_some_and(|next| listed("called named", &next.text)) =>
                {
                    (&[Role::Person, Role::Thing], false)
                }
                "it" | "its" => (&[Role::Thing], false),
                "they" | "them" | "their" => (&[Role::Person, Role::Thing], true),
                "there" if word.role == Role::Pronoun && at > 0 && at + 1 < words.len() => continue,
                _ if word.role == Role::Pronoun || (pronoun == "mine" && at == 0) => return None,
                _ => (&[], false),
            };
            // Within its own clause a pronoun is clear as it stands.
            if roles.is_empty() || roles.iter().any(|role| named.contains(role)) {
                named.extend(matches!(word.role, Role::Person | Role::Thing).then_some(word.role));
                resolved.push(word.clone());
                continue;
            }
            let clause = self.clause;
            let found =
                self.known.iter_mut().rfind(|known| roles.contains(&known.role)).filter(|known| {
                    let last = known.text.rsplit(' ').next().unwrap_or_default();
                    let reach = if known.role == Role::Person { PERSON_REACH } else { THING_REACH };
                    clause - known.clause < reach
                        && is_plural
                            == (singular(last) != last && !last.starts_with(char::is_uppercase)
                                || known.text.contains(" and "))
                });
            let Some(found) = found else {
                // "I will pay it back by Friday" is a promise, whatever "it" is.
                let is_next = |next: &Word| next.text == "back";
                (pronoun == "it" && words.get(at + 1).is_some_and(is_next)).then_some(())?;
                continue;
            };
            found.clause = clause + 1;
            named.push(found.role);
            let is_matter = |next: &Word| is_word(&next.text) && !is_grammar(&next.text);
            let owns = listed("his its their", pronoun)
                || (pronoun == "her" && words.get(at + 1).is_some_and(is_matter));
            let verb =
                tokens(&format!("it{ending} {}", words.get(at + 1).map_or("x", |next| &next.text)));
            let verb = if ending.is_empty() { "" } else { &verb[1] };
            let text = format!("{}{} {verb}", found.text, if owns { "'s" } else { "" });
            resolved.push(Word { text, ..word.clone() });
        }
        Some(tokens(&Word::joined(&resolved)))
    }
}
