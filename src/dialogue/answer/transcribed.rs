//! Finds an answer in memories that are lines of a talk, "Name: words", which are too loose to be weighed as facts.

use std::collections::HashSet;

use super::{
    Sources,
    passage::nearest_sentence,
    question::{Question, names_time},
};
use crate::{
    dialogue::decision::Evidence,
    error::Result,
    memory::{Recalled, age},
    model_set::Models,
    store::{Memory, Origin},
    text::{
        english::{is_capitalised, is_grammar, listed, tokens, words},
        rewrite, sentences,
    },
};

/// `townsfolk bench memory` set all of these, on LoCoMo's first two conversations. First how many
/// lines the ranker reads, and how many of its best the answer model does.
const RANKED: usize = 10;
const READ: usize = 3;
/// What recall's score and the answer model's margin add to the ranker's.
const BY_RECALL: f32 = 6.0;
const BY_MARGIN: f32 = 0.6;
/// The ranker's score and the margin below which a line holds no answer.
const RELEVANT: f32 = -3.0;
const HOLDS: f32 = -2.0;

/// The speaker and their words.
pub fn as_line(memory: &Memory) -> Option<(&str, &str)> {
    let (speaker, said) = memory.text.split_once(": ")?;
    let is_name = speaker.split(' ').count() <= 3 && speaker.split(' ').all(is_capitalised);
    (is_name && matches!(memory.origin, Origin::Added | Origin::Seen)).then_some((speaker, said))
}

struct Line {
    found: Recalled,
    speaker: String,
    /// In the third person.
    said: String,
    rank: f32,
}

impl Line {
    fn text(&self) -> String {
        format!("{}: {}", self.speaker, self.said)
    }

    fn merit(&self) -> f32 {
        self.rank + BY_RECALL * self.found.score
    }

    /// The sentence with `words`, as a fact that needs no date beside it.
    fn note(&self, words: &str) -> Memory {
        let sentence = sentences(&self.said).into_iter().find(|own| own.contains(words));
        let text = match sentence.unwrap_or(&self.said) {
            sentence if sentence.contains(&self.speaker) => sentence.into(),
            sentence => format!("{} said: {sentence}", self.speaker),
        };
        Memory { text, origin: Origin::Persona, ..self.found.memory.clone() }
    }
}

impl Sources<'_> {
    /// The answer, if there is one, and the lines that bear on the question.
    pub(super) fn look_up_lines(
        &mut self,
        question: &Question,
        models: &mut Models,
    ) -> Result<(Option<Evidence>, Vec<Recalled>)> {
        let (asked, weights) = (&question.literal, models.loader.config.weights);
        let line = |found: Recalled| {
            let (speaker, said) = as_line(&found.memory)?;
            let (speaker, said) =
                (speaker.to_owned(), rewrite(&tokens(said), speaker, "the listener"));
            Some(Line { found, speaker, said, rank: 0.0 })
        };
        let found = self.memories.search(models, asked, RANKED, weights)?;
        let mut lines = Vec::from_iter(found.into_iter().filter_map(line));
        // What one speaker said of themself is no answer about another.
        let is_asked = |name: &str| words(asked).iter().any(|word| listed(name, word));
        let speakers = self.memories.current().filter_map(|(_, memory)| Some(as_line(memory)?.0));
        if speakers.collect::<HashSet<&str>>().into_iter().any(is_asked) {
            lines.retain(|line| is_asked(&line.speaker));
        }
        if let Some(ranker) = models.ranker()? {
            let texts = Vec::from_iter(lines.iter().map(Line::text));
            let ranks = ranker.rank(asked, &Vec::from_iter(texts.iter().map(String::as_str)))?;
            lines.iter_mut().zip(ranks).for_each(|(line, rank)| line.rank = rank);
        }
        lines.retain(|line| line.rank >= RELEVANT);
        lines.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
        lines.truncate(READ);
        let answer = match lines.first() {
            Some(best) if question.asks_date() => {
                let (said, now) = (best.found.memory.time, self.memories.store.now());
                match age::relative_time(&best.said, said, now) {
                    Some((place, time)) => {
                        let mut note = best.note(&best.said[place.clone()]);
                        note.text = note.text.replacen(&best.said[place], &time, 1);
                        Some((note, time))
                    }
                    None => {
                        let span = read(asked, &lines[..1], models)?.map(|(_, span)| span);
                        let stated = span.filter(|span| names_time(span));
                        let time = stated.unwrap_or_else(|| age::time_of(said, now));
                        Some((best.note(nearest_sentence(question, &best.said)), time))
                    }
                }
            }
            _ => read(asked, &lines, models)?.map(|(line, span)| (line.note(&span), span)),
        };
        let evidence =
            answer.and_then(|(note, gist)| Evidence::with_gist(vec![note], gist, question.wanted));
        Ok((evidence, lines.into_iter().map(|line| line.found).collect()))
    }
}

/// The best answer in `lines`, with its line.
fn read<'a>(
    asked: &str,
    lines: &'a [Line],
    models: &mut Models,
) -> Result<Option<(&'a Line, String)>> {
    let Some(reader) = models.answer_finder()? else { return Ok(None) };
    let mut answers = Vec::new();
    for line in lines {
        let text = line.text();
        let (margin, span) = reader.read(asked, &text)?;
        // A model that finds nothing points at the speaker's name, or at the question's own words.
        let is_new = |word: &String| !is_grammar(word) && !asked.contains(word.as_str());
        let is_answer =
            !span.starts_with(&format!("{}:", line.speaker)) && words(span).iter().any(is_new);
        answers.extend(
            (margin >= HOLDS && is_answer)
                .then(|| (line.merit() + BY_MARGIN * margin, line, span.to_owned())),
        );
    }
    Ok(answers.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, line, span)| (line, span)))
}
