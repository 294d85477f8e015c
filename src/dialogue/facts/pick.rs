//! Picks the statements in a talk that are worth a memory.

use super::{
    answers::joined_up,
    antecedents::Antecedents,
    banter::{is_banter, is_fancy, is_sentence},
    clauses::{Clause, clauses, is_order, starts_with},
    excerpt::{Excerpt, Thread, has_third_person},
    forms::{after_introduction, errand, omitted_subject},
    introduction::{asks_for_name, introduction},
};
use crate::{
    store::{Line, LineId, Side},
    text::{
        english::{
            QUESTION_WORDS, is_capitalised, is_grammar, is_word, joined, listed, stem, words,
        },
        is_unspaced, rewrite, sentences,
    },
};

/// Stems of words that, with nothing else in a clause, are only manners or the weather.
const SMALL_TALK: &str = "fine well good great nice glad happi sorri sure right ok okay yes aye see saw understand understood know \
    knew think thought guess suppos mean meant agre hope wonder go leav head get got come came back thank appreci meet talk speak \
    chat hear listen say said tell told ask question curious look brows pass way day morn even afternoon night today later soon \
    time next take care mind worri problem idea sound seem interest true kid joke love weather rain sunni cold hot warm beauti \
    pleasur help kind welcom goodby bye farewel thing someth anyth much lot bit enough readi done busi will wait moment luck let \
    tri rememb forget forgot keep hello hi make sens matter pleas one mayb perhap anoth more like want need alright terribl aw sad \
    amaz hard shame piti must long away believ troubl loss stay alway nearli truli littl soon quit sir friend funni sake cheer news inde expect serious late drop notic promis heard wors anybodi somebodi finish apolog guest treasur";
/// What someone can ask for that is only more talk.
const TALKING: &str = "tell say speak talk remember recall remind repeat hear know explain believe see guess describe like mind \
    be name answer imagine think recommend suggest list call sing pretend act ignore forget write please";
/// Each takes back the statement before it.
const RETRACTIONS: [&str; 9] = [
    "just kidding",
    "only kidding",
    "just joking",
    "only joking",
    "I am joking",
    "I am kidding",
    "I was joking",
    "I lied",
    "that was a joke",
];
/// The longest clause that counts as one fact.
const MAX_WORDS: usize = 60;

/// What to call the two sides in facts.
pub struct People<'a> {
    pub npc: &'a str,
    pub player: &'a str,
}

#[derive(Debug, Clone)]
pub struct Statement {
    pub line: LineId,
    pub speaker: String,
    pub listener: String,
    /// The clause, with the pronouns that could be resolved replaced.
    pub said: String,
    /// The question that `said` is a bare answer to.
    pub question: Option<String>,
    /// The fact as rules alone word it, where they can.
    pub draft: Option<String>,
    /// The talk up to and with this clause, where it leans on that and the rules may have misread it.
    pub excerpt: Option<Excerpt>,
    /// The rules passed it over, so the draft is a model's.
    pub is_rescued: bool,
    /// Whether a summary model may word it.
    pub rewordable: bool,
    /// The NPC said it, so it is no hearsay.
    pub is_own: bool,
}

/// The statements in `lines`. An introduction is left out, as the name is kept apart.
pub fn statements(lines: &[Line], people: &People<'_>) -> Vec<Statement> {
    let mut found = Vec::new();
    let (mut antecedents, mut thread) = (Antecedents::default(), Thread::default());
    for (at, line) in lines.iter().enumerate() {
        if at > 0 && lines[at - 1].talk != line.talk {
            (antecedents, thread) = Default::default();
        }
        let (speaker, listener) = match line.side {
            Side::Player => (people.player, people.npc),
            Side::Other => (line.speaker.as_str(), people.npc),
            Side::Npc if line.authored => (people.npc, people.player),
            // A model's own words are recalled or invented, and neither is news.
            Side::Npc => {
                if let Some(question) =
                    clauses(&line.text, people.player).pop().filter(|last| last.is_question)
                {
                    antecedents.overhear(people.npc, &question.tokens);
                    thread.overhear(people.npc, people.player, &question.tokens);
                }
                continue;
            }
        };
        let before = at
            .checked_sub(1)
            .map(|before| &lines[before])
            .filter(|before| before.talk == line.talk && before.side != line.side);
        let mut picker = Picker {
            template: Statement {
                line: line.id,
                speaker: speaker.into(),
                listener: listener.into(),
                said: String::new(),
                question: None,
                draft: None,
                excerpt: None,
                is_rescued: false,
                rewordable: true,
                is_own: line.side == Side::Npc,
            },
            asked: before.map_or("", |before| &before.text),
            earlier: lines[at.saturating_sub(3)..at.saturating_sub(1)]
                .iter()
                .filter(|earlier| earlier.talk == line.talk)
                .map(|earlier| {
                    let [own, other] = if earlier.side == line.side {
                        [speaker, listener]
                    } else {
                        [listener, speaker]
                    };
                    rewrite(&crate::text::english::tokens(&earlier.text), own, other)
                })
                .collect::<Vec<String>>()
                .join(" "),
            antecedents: &mut antecedents,
        };
        for (place, clause) in clauses(&line.text, listener).iter().enumerate() {
            if RETRACTIONS
                .iter()
                .any(|phrase| starts_with(&clause.tokens, phrase) == Some(clause.tokens.len()))
            {
                let recent = &lines[at.saturating_sub(2)..=at];
                found.pop_if(|last: &mut Statement| {
                    last.speaker == speaker && recent.iter().any(|line| line.id == last.line)
                });
                continue;
            }
            let excerpt = thread.follow(speaker, listener, clause);
            found.extend(picker.pick_or_keep_in_doubt(clause, place == 0, excerpt));
        }
        found.extend(picker.quotations(&line.text));
    }
    found
}

struct Picker<'a> {
    template: Statement,
    /// The other side's line before this one.
    asked: &'a str,
    /// The two lines before that, which a short question leans on.
    earlier: String,
    antecedents: &'a mut Antecedents,
}

impl Picker<'_> {
    fn pick_or_keep_in_doubt(
        &mut self,
        clause: &Clause,
        opens_line: bool,
        excerpt: Excerpt,
    ) -> Option<Statement> {
        let tokens = &clause.tokens;
        if let Some(picked) = self.pick(clause, opens_line) {
            // The rules are sure of a joined answer, and of "she" as "my sister".
            let is_sure = |draft: &String| {
                let owners = |text: &str| text.matches("'s ").count();
                !is_sentence(tokens)
                    || !has_third_person(tokens)
                    || owners(draft) > owners(&excerpt.clause)
            };
            let is_plain = !picked.rewordable
                || picked
                    .draft
                    .as_ref()
                    .is_some_and(|draft| *draft == excerpt.clause || is_sure(draft));
            return Some(Statement { excerpt: (!is_plain).then_some(excerpt), ..picked });
        }
        let is_answer = opens_line && self.asked.ends_with('?');
        let may_tell = !clause.is_question
            && tokens.len() <= MAX_WORDS
            && (tokens.len() > 3 || (is_answer && tokens.concat().len() > 2))
            && (!is_order(tokens) || (is_answer && tokens.len() < 3))
            && !is_fancy(tokens)
            && self.has_substance(tokens)
            && introduction(tokens, asks_for_name(self.asked)).is_none();
        may_tell.then(|| Statement {
            said: joined(tokens) + ".",
            excerpt: Some(excerpt),
            is_rescued: true,
            ..self.template.clone()
        })
    }

    fn pick(&mut self, clause: &Clause, opens_line: bool) -> Option<Statement> {
        let mut tokens = clause.tokens.clone();
        if tokens.iter().any(|token| token.starts_with(is_unspaced) && tokens.len() < 3)
            || tokens.len() > MAX_WORDS
        {
            return None;
        }
        if clause.is_question {
            let resolved = self.antecedents.ask(&self.template.speaker, &tokens)?;
            return self.request(&tokens, &resolved);
        }
        if let Some((_, rest)) = introduction(&clause.tokens, asks_for_name(self.asked)) {
            tokens = after_introduction(rest)?;
        }
        // "That is Lazlo, a gem dealer."
        if let [that, is, name, comma, _, _, ..] = &tokens[..]
            && listed("that this", that)
            && is == "is"
            && is_capitalised(name)
            && comma == ","
        {
            tokens = [std::slice::from_ref(name), std::slice::from_ref(is), &tokens[4..]].concat();
        }
        // "That is my cat, Thimble." "Wick, my apprentice."
        match &tokens[..] {
            [that, is, my, .., comma, name]
                if listed("that this", that)
                    && is == "is"
                    && my == "my"
                    && comma == ","
                    && is_capitalised(name) =>
            {
                tokens =
                    [&tokens[2..tokens.len() - 2], &["is".into(), "called".into(), name.clone()]]
                        .concat();
            }
            [name, comma, my, _, ..]
                if is_capitalised(name)
                    && comma == ","
                    && my == "my"
                    && self.asked.starts_with("Who") =>
            {
                tokens[1] = "is".into()
            }
            _ => {}
        }
        if let Some(subject) = omitted_subject(&tokens) {
            tokens[0].make_ascii_lowercase();
            tokens.splice(0..0, subject.iter().map(|word| word.to_string()));
        }
        let asked = self
            .antecedents
            .question(&self.template.speaker)
            .filter(|_| opens_line && self.asked.ends_with('?'));
        let topic = self.antecedents.topic(&self.template.speaker);
        let resolved = self.antecedents.resolve(&self.template.speaker, &tokens);
        let is_answer = asked.is_some() && !is_sentence(&tokens) && !listed("let tell", &tokens[0]);
        if let Some(errand) = resolved.as_deref().and_then(errand) {
            let Statement { speaker, listener, .. } = &self.template;
            let draft =
                Some(format!("{speaker} asked {listener} to {}", self.third_person(&errand)));
            return Some(Statement {
                said: joined(&tokens) + ".",
                draft,
                rewordable: false,
                ..self.template.clone()
            });
        }
        if (is_order(&tokens) && !(is_answer && tokens.len() == 1))
            || is_banter(&tokens, self.template.is_own, opens_line)
            || !self.has_substance(&tokens)
        {
            return None;
        }
        let tokens = match asked {
            _ if is_sentence(&tokens) => resolved?,
            Some(asked)
                if !asked.iter().any(|word| {
                    listed("would if could suppose say think mean time doing", word)
                }) && !listed("nothing just not no never most", &tokens[0]) =>
            {
                match joined_up(&asked, &resolved.unwrap_or(tokens.clone()), topic.as_deref()) {
                    Some(sentence) => sentence,
                    None => return self.bare_answer(&tokens),
                }
            }
            _ => return None,
        };
        Some(Statement {
            said: joined(&tokens) + ".",
            draft: Some(self.third_person(&tokens)),
            ..self.template.clone()
        })
    }

    fn third_person(&self, tokens: &[String]) -> String {
        rewrite(tokens, &self.template.speaker, &self.template.listener)
    }

    fn has_substance(&self, tokens: &[String]) -> bool {
        let is_ours = |word: &str| {
            listed(&self.template.listener, word) || listed(&self.template.speaker, word)
        };
        tokens.iter().any(|word| {
            is_word(word) && !is_grammar(word) && !listed(SMALL_TALK, &stem(word)) && !is_ours(word)
        })
    }

    /// "Can you mend my sword?" is an errand, though it is put as a question.
    fn request(&self, tokens: &[String], resolved: &[String]) -> Option<Statement> {
        let asked = ["can you", "could you", "will you please", "would you"]
            .iter()
            .chain(
                resolved
                    .iter()
                    .skip(2)
                    .any(|word| is_capitalised(word) && word != "I")
                    .then_some(&"will you"),
            )
            .find_map(|phrase| starts_with(resolved, phrase))?;
        let deed = &resolved[asked + starts_with(&resolved[asked..], "please").unwrap_or(0)..];
        if deed.len() < 2
            || listed(TALKING, &deed[0])
            || is_grammar(&deed[0])
            || !self.has_substance(deed)
        {
            return None;
        }
        let Statement { speaker, listener, .. } = &self.template;
        let draft = Some(format!("{speaker} asked {listener} to {}", self.third_person(deed)));
        Some(Statement {
            said: joined(tokens) + "?",
            draft,
            rewordable: false,
            ..self.template.clone()
        })
    }

    /// "Harrowgate." says something only beside "Where are you from?", which rules could not join to it.
    fn bare_answer(&self, tokens: &[String]) -> Option<Statement> {
        let question = sentences(self.asked).pop().filter(|question| question.ends_with('?'))?;
        let asked = words(question);
        let is_open =
            asked.iter().any(|word| listed(QUESTION_WORDS, word) || listed("or for", word))
                && tokens.len() <= 6;
        is_open.then(|| Statement {
            said: joined(tokens) + ".",
            question: Some(format!("{} {question}", self.earlier).trim_start().into()),
            ..self.template.clone()
        })
    }

    /// Sentences in scripts that these rules cannot reword are kept as they were said.
    fn quotations(&self, line: &str) -> Vec<Statement> {
        let is_foreign = |sentence: &&str| {
            let letters = || sentence.chars().filter(|c| c.is_alphabetic());
            let foreign = letters().filter(|&c| c > '\u{024F}').count();
            foreign >= 8 && foreign * 2 > letters().count() && !sentence.ends_with(['?', '？'])
        };
        let quote = |sentence: &str| Statement {
            said: sentence.into(),
            draft: Some(format!(
                "{} said \"{}\"",
                self.template.speaker,
                sentence.trim_end_matches(['.', '。'])
            )),
            rewordable: false,
            ..self.template.clone()
        };
        sentences(line).into_iter().filter(is_foreign).map(quote).collect()
    }
}
