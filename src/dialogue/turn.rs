//! One turn: from the player's line to the NPC's reply.

use std::time::{Duration, Instant};

use super::{
    Mind, Models,
    prompts::AT_A_LOSS,
    speech::{Cast, Speech, cut},
    talk::Exchange,
};
use crate::{
    Recalled, Result, Sampling,
    model::{Generation, LanguageModel},
    store::Side,
    text::{checked, sentences},
};

const MAX_LINE_CHARS: usize = 2000;
/// Anything shorter, such as "Aye, friend", may well be said twice.
const ECHO_LETTERS: usize = 16;
/// Times that a reply is drawn before a stock line is used.
const ATTEMPTS: u64 = 3;
/// Openings that lead to a stage direction or a blank, and would only cost time.
const BAD_OPENINGS: [&str; 9] = ["\"", "*", " *", "**", "(", " (", "[", "\n", "\n\n"];

/// What an NPC said, and what it took.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Reply {
    /// The NPC's words: all the streamed text, joined. Empty only if it was interrupted.
    pub text: String,
    /// The memories that the line called up, best first.
    pub recalled: Vec<Recalled>,
    /// Whether it was cancelled before its end.
    pub interrupted: bool,
    /// From the player's line to the first text.
    pub first_word: Duration,
    /// From the player's line to the end of the reply.
    pub total: Duration,
    /// The length of the prompt.
    pub prompt_tokens: usize,
    /// How much of the prompt was computed already.
    pub reused_tokens: usize,
    /// Tokens drawn, shown or not.
    pub reply_tokens: usize,
}

pub struct LiveTurn {
    pub generation: Generation,
    pub is_over: bool,
    exchange: Exchange,
    reply: Reply,
    cast: Cast,
    sampling: Sampling,
    attempt: u64,
    /// The NPC's last reply, as [`letters`].
    previous: String,
    began: Instant,
}

/// What two replies must share to count as the same.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl LiveTurn {
    pub fn begin(mind: &mut Mind, models: &mut Models, line: &str, began: Instant) -> Result<Self> {
        let line = checked("the line", line, MAX_LINE_CHARS)?;
        let recalled = mind.recall(&line, models)?;
        let (exchange, prompt) = mind.prompt(&line, &recalled, models)?;
        let sampling = seeded(models.loader.config.sampling, mind.turns);
        let generation = start(mind, models.language()?, prompt, sampling)?;
        mind.save_line(Side::Player, &line)?;
        mind.player.hear(&line, mind.talk.last_reply());
        mind.turns += 1;
        let (prompt_tokens, reused_tokens) = (generation.prompt_tokens, generation.reused_tokens);
        Ok(Self {
            generation,
            is_over: false,
            exchange,
            reply: Reply { recalled, prompt_tokens, reused_tokens, ..Reply::default() },
            cast: Cast::new(&mind.persona.name, &mind.player.names()),
            sampling,
            attempt: 1,
            previous: letters(mind.talk.last_reply()),
            began,
        })
    }

    /// After a step of the model: the text that can now be shown.
    pub fn advance(&mut self, model: &mut LanguageModel) -> Result<&str> {
        if self.generation.drawn().is_empty() && self.generation.ending.is_none() {
            return Ok("");
        }
        // The prompt ended with the opening quote and the lead.
        let generated = format!(
            "\"{}{}",
            self.exchange.lead,
            model.vocabulary.decode(self.generation.drawn())?
        );
        let mut speech =
            cut(&generated, &self.cast, self.generation.ending, model.vocabulary.is_script());
        // A small model that has once said a sentence tacks it on to every later reply.
        let is_echo = |sentence: &&str| {
            Some(letters(sentence))
                .is_some_and(|said| said.len() > ECHO_LETTERS && self.previous.contains(&said))
        };
        if let Some(echo) = sentences(&speech.text).into_iter().skip(1).find(is_echo) {
            let kept = speech.text.rsplit_once(echo).map_or("", |(kept, _)| kept.trim_end());
            speech = Speech { text: kept.into(), over: true };
        }
        // Words that could still turn out to be the last reply again are held back.
        let said = letters(&speech.text);
        let is_stale = self.reply.text.is_empty()
            && (self.previous.starts_with(&said)
                || (self.previous.len() > ECHO_LETTERS && said.starts_with(&self.previous)));
        let is_repeat = is_stale && (speech.over || said.len() > self.previous.len());
        if is_repeat && self.attempt < ATTEMPTS {
            self.draw_again(model)?;
            return Ok("");
        }
        self.is_over = speech.over || is_repeat;
        Ok(match (is_repeat, is_stale) {
            (true, _) => self.show(AT_A_LOSS[usize::from(letters(AT_A_LOSS[0]) == self.previous)]),
            (false, true) => "",
            (false, false) => self.show(&speech.text),
        })
    }

    fn show(&mut self, whole: &str) -> &str {
        let shown = self.reply.text.len();
        if shown == 0 {
            self.reply.first_word = self.began.elapsed();
        }
        self.reply.text.push_str(whole.get(shown..).unwrap_or_default());
        &self.reply.text[shown..]
    }

    /// Starts over, with another first token.
    fn draw_again(&mut self, model: &mut LanguageModel) -> Result<()> {
        self.reply.reply_tokens += self.generation.drawn().len();
        self.sampling = seeded(self.sampling, self.attempt);
        self.attempt += 1;
        self.generation = model.restart(&self.generation, self.sampling)?;
        Ok(())
    }

    /// Saves what was shown, all of the reply or a part.
    pub fn finish(self, mind: &mut Mind, models: &mut Models) -> Result<Reply> {
        let Self { mut reply, exchange, generation, .. } = self;
        reply.interrupted = !self.is_over;
        reply.reply_tokens += generation.drawn().len();
        reply.total = self.began.elapsed();
        mind.talk.exchanges.push(Exchange { reply: reply.text.clone(), ..exchange });
        if !reply.text.is_empty() {
            mind.save_line(Side::Npc, &reply.text)?;
        }
        mind.make_headroom(generation.prompt_tokens + generation.drawn().len(), models)?;
        Ok(reply)
    }
}

fn seeded(sampling: Sampling, step: u64) -> Sampling {
    let next =
        |seed: u64| seed.wrapping_add(step).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    Sampling { seed: Some(sampling.seed.map_or_else(rand::random, next)), ..sampling }
}

fn start(
    mind: &Mind,
    model: &mut LanguageModel,
    prompt: Vec<u32>,
    sampling: Sampling,
) -> Result<Generation> {
    let mut generation = model.start(mind.slot, prompt, sampling)?;
    model.keep_prefix(&mut generation, &mind.talk.character_tokens(model)?);
    generation.banned_openings.extend(model.vocabulary.control_tokens());
    for opening in BAD_OPENINGS {
        if let [token] = model.vocabulary.encode(opening)?[..] {
            generation.banned_openings.push(token);
        }
    }
    Ok(generation)
}
