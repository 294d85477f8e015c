//! One turn, from the player's line to the NPC's reply: understand, decide, prompt, speak and check, commit.

use std::time::Instant;

use super::{
    Mind, Reply, cues,
    outlet::{Outlet, Piece},
    plan::Plan,
    prompts::{AT_A_LOSS, GUESSING},
    screen::Finding,
    speech::{Cast, Speech, cut},
    talk::Exchange,
    translate::{self, Direction},
};
use crate::{
    Blocklist, Result, Sampling,
    model::{Generation, LanguageModel, Models},
    text::{Language, checked, is_finished, sentences},
};

const MAX_LINE_CHARS: usize = 2000;
/// Anything shorter, such as "Aye, friend", may well be said twice.
const ECHO_LETTERS: usize = 16;
/// Times that a reply is drawn before a written line is used.
const ATTEMPTS: usize = 3;
/// Times that an invented word is drawn anew before the sentence is broken off.
const RETRACTIONS: usize = 8;
const BROKEN_OFF: &str = "… no, it escapes me.";
/// Openings that lead to a stage direction or a blank, and would only cost time.
const BAD_OPENINGS: [&str; 9] = ["\"", "*", " *", "**", "(", " (", "[", "\n", "\n\n"];

/// Tells a turn from all others in the process.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct TurnId(pub u64);

/// A turn that has been asked for.
pub struct Asked {
    pub id: TurnId,
    /// With no line, the NPC speaks first.
    pub line: Option<String>,
    pub began: Instant,
    /// The game has refused the proposal that the line led to.
    pub is_forbidden: bool,
}

impl Asked {
    pub(super) fn checked_line(&self) -> Result<Option<String>> {
        self.line.as_ref().map(|line| checked("the line", line, MAX_LINE_CHARS)).transpose()
    }
}

pub struct LiveTurn {
    /// `None` once there is nothing more to draw.
    pub generation: Option<Generation>,
    pub is_over: bool,
    plan: Plan,
    exchange: Exchange,
    outlet: Outlet,
    answers_player: bool,
    speaks_english: bool,
    cast: Cast,
    sampling: Sampling,
    attempt: usize,
    retractions: usize,
    /// The last attempt as the model wrote it, stage directions and all.
    generated: String,
    /// The NPC's last reply, as [`letters`].
    previous: String,
    began: Instant,
}

/// What two replies must share to count as the same.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl LiveTurn {
    pub fn begin(mind: &mut Mind, models: &mut Models, asked: Asked) -> Result<Self> {
        let line = asked.checked_line()?;
        mind.catch_up(models)?;
        let bargain = mind.till.bargain.clone();
        mind.till.is_forbidden = asked.is_forbidden;
        Self::open(mind, models, line, &asked).inspect_err(|_| mind.till.bargain = bargain)
    }

    /// The stages up to the first token. [`Self::advance`] speaks and checks, and [`Self::finish`] saves the reply.
    fn open(
        mind: &mut Mind,
        models: &mut Models,
        line: Option<String>,
        asked: &Asked,
    ) -> Result<Self> {
        let line = line.map(|line| mind.understand(&line, models)).transpose()?;
        let mut plan = match &line {
            Some(line) => {
                mind.decide(line, models).and_then(|decided| mind.plan(decided, line, models))?
            }
            None => mind.plan_unasked(models)?,
        };
        let mut exchange = Exchange { turn: asked.id, ..plan.exchange(line.as_ref()) };
        let sampling = seeded(models.loader.config.sampling, mind.turns);
        let prompt = mind.prompt(&mut exchange, models)?;
        mind.brief(&mut plan.screen, &exchange);
        if plan.suppressed.starts_with(GUESSING) && models.language()?.remote().is_some() {
            (plan.screen.holds, plan.screen.forbidden) = (true, GUESSING);
        }
        let generation = start(mind, models.language()?, prompt, sampling, &plan)?;
        mind.commit(line.as_ref(), &plan)?;
        (plan.reply.prompt_tokens, plan.reply.reused_tokens) =
            (generation.prompt_tokens, generation.reused_tokens);
        plan.reply.held = (plan.screen.holds
            || plan.language != Language::En
            || !mind.persona.blocked.is_empty())
            && !plan.reply.scripted;
        let others: Vec<&str> = mind.player.names().into_iter().chain(mind.company()).collect();
        Ok(Self {
            generation: (!plan.reply.scripted).then_some(generation),
            is_over: false,
            plan,
            exchange,
            outlet: Outlet::default(),
            speaks_english: mind.talk.language == Language::En,
            answers_player: asked.line.is_some(),
            cast: Cast::new(&mind.persona.name, &others),
            sampling,
            attempt: 1,
            retractions: 0,
            generated: String::new(),
            previous: letters(mind.talk.last_reply()),
            began: asked.began,
        })
    }

    /// What has been decided, before any word of the reply.
    pub fn decided(&self) -> &Reply {
        &self.plan.reply
    }

    pub fn answers_player(&self) -> bool {
        self.answers_player
    }

    /// After a step of the model: what can now be shown.
    pub fn advance(&mut self, mind: &Mind, models: &mut Models) -> Result<Vec<Piece>> {
        self.compose(mind, models)?;
        let (reply, was_silent) = (&mut self.plan.reply, self.outlet.released() == 0);
        let pieces = match self.plan.language {
            Language::En => {
                self.outlet.release(reply, self.is_over, &mind.persona.blocked, models)?
            }
            _ if !self.is_over => Vec::new(),
            language => {
                Outlet::default().release(reply, true, &mind.persona.blocked, models)?;
                let translated =
                    translate::whole(models.language()?, &reply.text, Direction::Into(language))?;
                self.exchange.reply = std::mem::replace(&mut reply.text, translated);
                self.outlet.release(reply, true, &Blocklist::default(), models)?
            }
        };
        if was_silent {
            reply.first_word = self.began.elapsed();
        }
        self.is_over |= reply.blocked.is_some();
        Ok(pieces)
    }

    /// Extends the reply by as much of the model's text as has passed its checks.
    fn compose(&mut self, mind: &Mind, models: &mut Models) -> Result<()> {
        let Some(generation) = &self.generation else {
            self.recite();
            return Ok(());
        };
        if generation.drawn().is_empty() && generation.ending.is_none() {
            return Ok(());
        }
        // The prompt ended with the opening quote and the lead.
        let model = models.language()?;
        self.generated =
            format!("\"{}{}", self.exchange.lead, model.vocabulary.decode(generation.drawn())?);
        let speech = self.without_echo(cut(
            &self.generated,
            &self.cast,
            generation.ending,
            model.vocabulary.is_script(),
        ));
        let (text, is_over) =
            match self.plan.screen.check(&speech.text, speech.over, &self.exchange.lead, models)? {
                Finding::Sound(text, is_over) => (text, is_over),
                Finding::Word(word) => return self.retract(&word, models.language()?),
                Finding::Sentence => return self.draw_again(mind, models.language()?),
            };
        // A lead alone is half a sentence.
        let is_bare_lead =
            is_over && !is_finished(text) && letters(text) == letters(&self.exchange.lead);
        if is_bare_lead && self.plan.line.is_some() && self.plan.reply.text.is_empty() {
            self.plan.reply.fell_back = true;
            self.recite();
            return Ok(());
        }
        // Words that could still turn out to be the last reply again are held back.
        let said = letters(text);
        let is_stale = self.plan.reply.text.is_empty()
            && (self.previous.starts_with(&said)
                || (self.previous.len() > ECHO_LETTERS && said.starts_with(&self.previous)));
        if is_stale && (is_over || said.len() > self.previous.len()) {
            return self.draw_again(mind, models.language()?);
        }
        self.is_over = is_over;
        let ending = if is_over { self.plan.ending_for(text) } else { String::new() };
        if !is_stale {
            self.show(&format!("{text}{ending}"));
        }
        Ok(())
    }

    /// A small model that has once said a sentence tacks it on to every later reply.
    fn without_echo(&self, speech: Speech) -> Speech {
        let is_echo = |sentence: &&str| {
            Some(letters(sentence))
                .is_some_and(|said| said.len() > ECHO_LETTERS && self.previous.contains(&said))
        };
        match sentences(&speech.text).into_iter().skip(1).find(is_echo) {
            Some(echo) => Speech {
                text: speech.text.rsplit_once(echo).map_or("", |(kept, _)| kept.trim_end()).into(),
                over: true,
            },
            None => speech,
        }
    }

    fn show(&mut self, whole: &str) {
        let text = &mut self.plan.reply.text;
        text.push_str(whole.strip_prefix(text.as_str()).unwrap_or_default());
    }

    /// Ends the turn with a written line.
    fn recite(&mut self) {
        let stock = AT_A_LOSS[usize::from(letters(AT_A_LOSS[0]) == self.previous)];
        let (mut line, cues) = self.plan.line.take().unwrap_or((stock.into(), Vec::new()));
        line += &self.plan.ending_for(&line);
        if letters(&line) == self.previous && !self.exchange.line.is_empty() && self.speaks_english
        {
            line = format!("As I said: {line}");
        }
        (self.is_over, self.plan.reply.scripted, self.plan.reply.cues) = (true, true, cues);
        self.generated.clear();
        self.show(&line)
    }

    /// Has the model choose again from where it began an invented word, which was not shown.
    fn retract(&mut self, word: &str, model: &LanguageModel) -> Result<()> {
        self.retractions += 1;
        let Some(generation) = self.generation.as_mut().filter(|_| self.retractions <= RETRACTIONS)
        else {
            self.is_over = true;
            match self.plan.reply.text.as_str() {
                "" => self.recite(),
                shown => self.show(&format!("{shown}{BROKEN_OFF}")),
            }
            return Ok(());
        };
        let start = model.vocabulary.decode(generation.drawn())?.rfind(word).unwrap_or(0);
        let mut kept = generation.drawn().len();
        while kept > 0 && model.vocabulary.decode(&generation.drawn()[..kept])?.len() > start {
            kept -= 1;
        }
        self.plan.reply.reply_tokens += generation.drawn().len() - kept;
        generation.rewind(kept);
        Ok(())
    }

    /// Starts over, with another lead or else another first token.
    fn draw_again(&mut self, mind: &Mind, model: &mut LanguageModel) -> Result<()> {
        let Some(spent) = self.generation.take() else { return Ok(()) };
        self.plan.reply.reply_tokens += spent.drawn().len();
        if self.attempt == ATTEMPTS {
            self.plan.reply.fell_back = true;
            self.recite();
            return Ok(());
        }
        self.sampling = seeded(self.sampling, self.attempt as u64);
        self.exchange.lead = self.plan.lead(self.attempt);
        self.attempt += 1;
        self.plan.screen.start_over();
        let prompt = mind.talk.tokens(Some(&self.exchange), model)?;
        // A longer lead must not push the reply out of the context.
        let max_tokens =
            self.sampling.max_tokens.min(model.limits.context.saturating_sub(prompt.len())).max(1);
        let mut generation =
            start(mind, model, prompt, Sampling { max_tokens, ..self.sampling }, &self.plan)?;
        if self.plan.leads.len() < 2 {
            generation
                .banned_openings
                .extend(spent.banned_openings.iter().chain(spent.drawn().first()));
        }
        self.generation = Some(generation);
        Ok(())
    }

    /// Saves what was shown, all of the reply or a part.
    pub fn finish(self, mind: &mut Mind, models: &mut Models) -> Result<Reply> {
        let Self { plan: Plan { mut reply, is_spent, .. }, mut exchange, generation, .. } = self;
        reply.interrupted = !self.is_over;
        reply.text.truncate(self.outlet.released());
        if exchange.reply.is_empty() {
            exchange.reply = reply.text.clone();
        }
        let drawn = generation.map_or(0, |generation| generation.drawn().len());
        reply.reply_tokens += drawn;
        if reply.cues.is_empty() {
            reply.cues = cues::chosen(&mind.persona.cues, &self.generated, &reply);
        }
        reply.total = self.began.elapsed();
        mind.conclude(exchange, &reply, is_spent, models)?;
        mind.make_headroom(reply.prompt_tokens + drawn, models)?;
        if models.language()?.remote().is_some() {
            // They were counted in bytes. The endpoint's own counts go to the cost log.
            (reply.prompt_tokens, reply.reused_tokens, reply.reply_tokens) = (0, 0, 0);
        }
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
    plan: &Plan,
) -> Result<Generation> {
    let mut generation = model.start(mind.slot, prompt, sampling)?;
    model.keep_prefix(&mut generation, &mind.talk.character_tokens(model)?);
    let single = |texts: Vec<String>| -> Result<Vec<u32>> {
        let encoded: Vec<Vec<u32>> =
            texts.iter().map(|text| model.vocabulary.encode(text)).collect::<Result<_>>()?;
        Ok(encoded.into_iter().filter(|tokens| tokens.len() == 1).flatten().collect())
    };
    generation.banned_openings = single(BAD_OPENINGS.map(String::from).into())?;
    generation.banned_openings.extend(model.vocabulary.control_tokens());
    generation.banned = single(
        plan.suppressed
            .split_whitespace()
            .flat_map(|word| {
                [format!(" {word}")]
                    .into_iter()
                    .chain(word.starts_with(char::is_uppercase).then(|| word.into()))
            })
            .collect(),
    )?;
    Ok(generation)
}
