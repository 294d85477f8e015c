//! The third stage of a turn: from a decision to what the model is told, how its reply begins, and
//! what that is checked for.

use super::{
    Answer, Blocked, Mind, Reply,
    decide::{Decided, Decision},
    grounding::{Evidence, Needed},
    listen::Understood,
    prompts,
    screen::Screen,
    talk::Exchange,
};
use crate::{
    Config, Memory, Result,
    memory::{canonical, without_source},
    model::Models,
    text::{
        Language,
        english::{NEGATIONS, listed, number, tokens, words},
    },
    trade::{Audit, Names, Stance, Wording},
    understand::{Act, Role, Wanted},
};

/// The most memories that keys call up in a turn.
const KEYED: usize = 2;

#[derive(Default)]
pub struct Plan {
    /// The events and recalled memories so far.
    pub reply: Reply,
    /// The memories to put beside the line.
    pub notes: Vec<Memory>,
    /// What the NPC is to do, in a sentence.
    pub direction: String,
    /// Words to begin with: the first, and others for further attempts.
    pub leads: Vec<String>,
    /// Words that are never drawn.
    pub suppressed: String,
    /// What is said if no attempt passes, or at once if `reply.scripted`.
    pub line: Option<(String, Vec<String>)>,
    /// A sentence to follow the model's words, unless they hold what is needed.
    pub ending: Option<(String, Option<Needed>)>,
    pub screen: Screen,
    /// The line is all business, and leaves no fact to write back.
    pub is_spent: bool,
    /// What the reply is translated into, once it has passed its checks.
    pub language: Language,
}

impl Plan {
    pub fn lead(&self, attempt: usize) -> String {
        self.leads.get(attempt % self.leads.len().max(1)).cloned().unwrap_or_default()
    }

    /// What to add to `said`, with a space before it.
    pub fn ending_for(&self, said: &str) -> String {
        let has = |needed: &Needed| match needed {
            Needed::AnyOf(stems) => {
                stems.is_empty()
                    || words(said)
                        .iter()
                        .any(|word| number(word).is_some() || stems.contains(&canonical(word)))
            }
            Needed::Phrase(phrase) => said.to_lowercase().contains(&phrase.to_lowercase()),
        };
        let ending = self
            .ending
            .as_ref()
            .filter(|(ending, needed)| ending != said && !needed.as_ref().is_some_and(has));
        ending.map_or(String::new(), |(ending, _)| format!(" {ending}"))
    }

    pub fn exchange(&self, line: Option<&Understood>) -> Exchange {
        let is_foreign = line.is_some_and(|line| line.language != self.language);
        Exchange {
            notes: self.notes.clone(),
            line: line
                .filter(|_| self.reply.blocked.is_none())
                .map_or_else(String::new, |line| line.english.clone()),
            lead: self.lead(0),
            direction: self.direction.clone(),
            is_passing: self.reply.blocked.is_some()
                || is_foreign
                || (!self.leads.is_empty()
                    && self.reply.trade.is_none()
                    && self.reply.action.is_none()
                    && line.is_some()),
            ..Exchange::default()
        }
    }

    /// Has `line` said as it is.
    fn recite(&mut self, line: String) {
        (self.line, self.reply.scripted) = (Some((line, Vec::new())), true);
    }

    fn voice(&mut self, Wording { direction, leads, line, cues, audit }: Wording) {
        // After a refusal, a second sentence is where the model gives way.
        let limit = if matches!(audit.stance(), Stance::Refuses | Stance::Holds) { 1 } else { 2 };
        (self.suppressed, self.reply.scripted) = (audit.suppressed().into(), leads.is_empty());
        (self.screen.audit, self.screen.holds, self.screen.limit) =
            (Some(audit), true, Some(limit));
        (self.direction, self.leads, self.line) = (direction, leads, Some((line, cues)));
    }

    fn answer(
        &mut self,
        Evidence { memory, answer, wanted, others }: Evidence,
        npc: &str,
        player: &str,
    ) {
        // The model mixes up "me" and "you", so the one that cannot be meant is not drawn.
        let (fact, is_open) =
            (prompts::fact(&memory, npc).to_lowercase(), wanted != Wanted::YesOrNo);
        self.suppressed = match [npc, player].map(|name| fact.contains(&name.to_lowercase())) {
            [false, true] if is_open => "me my My mine I",
            [false, true] => "me my My mine",
            [true, false] => "your Your yours",
            _ => "",
        }
        .into();
        if is_open && !tokens(&fact).iter().any(|word| listed(NEGATIONS, word)) {
            self.suppressed += prompts::DOUBTING;
        }
        // With these the model goes on to embroider.
        self.suppressed
            .extend([" who", " which", " that"].into_iter().filter(|word| !fact.contains(word)));
        if !is_open {
            (self.screen.holds, self.screen.evidence) = (true, Some(without_source(&memory.text)));
        }
        let recited = prompts::recited(&memory.text, npc, player);
        (self.ending, self.line) =
            (Some((recited.clone(), Some(answer))), Some((recited, Vec::new())));
        (self.screen.keeps_to_notes, self.notes) =
            (true, others.into_iter().chain([memory]).collect());
    }
}

impl Mind {
    /// Usually there is nothing to do, as it was done while the player typed.
    pub(super) fn catch_up(&mut self, models: &mut Models) -> Result<()> {
        self.keep_secrets()?;
        self.memories.refresh(models)?;
        self.ensure_head(models)
    }

    pub(super) fn small_talk_audit(&self) -> Audit {
        Audit::of_small_talk(&self.till.shop)
    }

    pub(super) fn plan(
        &mut self,
        Decided { decision, recalled }: Decided,
        line: &Understood,
        models: &mut Models,
    ) -> Result<Plan> {
        let (npc, player, turn) =
            (self.persona.name.as_str(), self.player.subject(), self.turns as usize);
        let names = Names { npc, player: self.player.name() };
        let answer = match decision {
            Decision::Recite(_)
            | Decision::Answer(_)
            | Decision::Tell(_)
            | Decision::Remind(_)
            | Decision::Correct(_) => Some(Answer::Known),
            Decision::Admit { .. } | Decision::Improvise => Some(Answer::Unknown),
            _ => None,
        };
        let reply =
            Reply { recalled, answer, reading: Some(line.reading.clone()), ..Reply::default() };
        let (mut plan, audit) =
            (Plan { reply, language: line.language, ..Plan::default() }, self.small_talk_audit());
        plan.screen.holds = self.till.bargain.offer.is_some() || audit.is_in_play(&line.meaning);
        plan.screen.audit = Some(audit);
        let is_business = matches!(decision, Decision::Trade(_) | Decision::Action(..));
        let tells = line.meaning.has(|act| matches!(act, Act::Tell(_) | Act::Name | Act::Insult));
        plan.is_spent = is_business && !tells;
        match decision {
            Decision::Deflect(rule) => {
                plan.reply.blocked = Some(Blocked { rule, by_player: true });
                plan.recite(self.persona.blocked.deflection().into());
                return Ok(plan);
            }
            Decision::Trade(ruling) => {
                plan.voice(Wording::of_trade(
                    &ruling,
                    &self.till.shop,
                    &names,
                    turn,
                    line.language,
                ));
                (plan.reply.trade, plan.language) = (Some(ruling.trade), Language::En);
            }
            Decision::Action(at, action) => {
                plan.voice(Wording::of_action(
                    &action,
                    &self.persona.actions[at],
                    &self.till.shop,
                    &names,
                    turn,
                ));
                plan.reply.action = Some(action);
            }
            Decision::Recite(line) => plan.recite(line),
            Decision::StayInWorld => {
                (plan.leads, plan.screen.limit) = (vec![prompts::PUZZLED.into()], Some(1))
            }
            Decision::Introduce => plan.leads = vec![prompts::introduction(npc)],
            Decision::Answer(evidence) => plan.answer(evidence, npc, player),
            // Asked for news, a small model makes up better news.
            Decision::Tell(memory) => {
                plan.recite(prompts::recited(&memory.text, npc, player));
                plan.notes = vec![memory];
            }
            Decision::Remind(notes) => {
                (plan.notes, plan.suppressed) = (notes, format!("which{}", prompts::DOUBTING))
            }
            // The fact itself is the correction, since a small model would rather agree.
            Decision::Correct(memory) => {
                plan.recite(prompts::correction(
                    &prompts::recited(&memory.text, npc, player),
                    turn,
                ));
                plan.notes = vec![memory];
            }
            Decision::Admit { related: None, .. } if line.language != Language::En => {
                plan.recite(line.language.line("unknown").into());
                plan.language = Language::En;
            }
            Decision::Admit { is_about_npc, related } => {
                plan.leads = if is_about_npc { prompts::UNSURE } else { prompts::IGNORANT }
                    .map(String::from)
                    .into();
                plan.leads.rotate_left(turn % 2);
                (plan.suppressed, plan.screen.limit) = (prompts::GUESSING.into(), Some(1));
                plan.line = Some((format!("{}.", plan.leads[0]), Vec::new()));
                // The judgment may be wrong, and the memory is true either way.
                let all_i_know = |memory: Memory| {
                    prompts::all_i_know(&prompts::recited(&memory.text, npc, player), &memory.text)
                };
                plan.ending = related.map(|memory| (all_i_know(memory), None));
            }
            Decision::Improvise => plan.direction = prompts::improvising(npc),
            Decision::Talk(notes) => {
                // Told of someone new, the model makes up what has become of them.
                let names_someone = line.meaning.words().any(|word| word.role == Role::Person);
                if !self.persona.improvises && notes.is_empty() && tells && names_someone {
                    (plan.direction, plan.suppressed) =
                        (prompts::news(npc), prompts::THIRD_PARTIES.into());
                }
                plan.notes = notes;
            }
        }
        if !is_business {
            self.add_keyed(&line.english, &mut plan, models)?;
        }
        let is_noted = |seen: &&Memory| plan.notes.iter().any(|note| note.text == seen.text);
        let seen = self.seen.iter().find(|seen| !is_noted(seen)).cloned();
        plan.notes.splice(0..0, seen);
        if !self.persona.is_machine() {
            plan.suppressed += prompts::MACHINE_WORDS;
        }
        Ok(plan)
    }

    /// A memory with keys is called up by any of them, however unlike the line it is.
    fn add_keyed(&mut self, line: &str, plan: &mut Plan, models: &mut Models) -> Result<()> {
        let Config { recall, weights, .. } = models.loader.config;
        let top = self.memories.keyed(line).len().min(recall).min(KEYED);
        if top == 0 {
            return Ok(());
        }
        for found in self.memories.search(models, line, top, weights)? {
            if !plan.notes.contains(&found.memory) {
                plan.notes.push(found.memory.clone());
            }
            if !plan.reply.recalled.iter().any(|other| other.memory.id == found.memory.id) {
                plan.reply.recalled.insert(0, found);
            }
        }
        Ok(())
    }

    /// With no line to answer, the NPC speaks first.
    pub(super) fn plan_unasked(&mut self, models: &mut Models) -> Result<Plan> {
        let plan = self.plan_rejoinder(models)?.map_or_else(|| self.plan_opening(), Ok)?;
        Ok(Plan { language: self.talk.language, ..plan })
    }

    /// A remark on what was just seen, or else a greeting.
    fn plan_opening(&self) -> Result<Plan> {
        let (npc, player, mut plan) = (&self.persona.name, self.player.subject(), Plan::default());
        let (lead, is_known) =
            (self.greeting_lead()?, self.memories.store.talks(&self.memories.owner)? > 0);
        plan.screen.limit = Some(2);
        plan.screen.audit = Some(self.small_talk_audit());
        plan.line = self
            .persona
            .greeting
            .clone()
            .map(|greeting| (greeting, Vec::new()))
            .filter(|_| self.seen.is_none());
        match &self.seen {
            Some(seen) => plan.direction = prompts::remark(npc, &prompts::fact(seen, npc)),
            None if is_known || !lead.is_empty() => {
                plan.direction = prompts::greeting(npc, player, &self.attitude()?);
                plan.notes = self
                    .talk
                    .about_player
                    .iter()
                    .filter(|memory| !super::acquaintance::is_name_fact(memory))
                    .take(1)
                    .cloned()
                    .collect();
                plan.leads.extend((!lead.is_empty()).then(|| lead.into()));
            }
            None => {
                (plan.direction, plan.reply.scripted) = (prompts::meeting(npc), plan.line.is_some())
            }
        }
        Ok(plan)
    }

    /// Tells the screen which names and numbers the reply may use.
    pub(super) fn brief(&self, screen: &mut Screen, exchange: &Exchange) {
        let mut prompt = if screen.keeps_to_notes {
            let notes = exchange.notes.iter().map(|note| note.text.as_str());
            notes
                .chain(
                    [&exchange.line, &self.persona.name, &self.persona.description]
                        .map(String::as_str),
                )
                .collect::<Vec<&str>>()
                .join(" ")
        } else {
            self.talk.text(exchange)
        };
        prompt.extend(
            self.till
                .shop
                .items
                .iter()
                .flat_map(|item| item.names())
                .chain(self.player.names())
                .flat_map(|name| [" ", name]),
        );
        let is_free = self.persona.improvises
            && exchange.lead.is_empty()
            && screen
                .audit
                .as_ref()
                .is_none_or(|audit| audit.stance() == crate::trade::Stance::Chats);
        screen.company = self.company().map(String::from).collect();
        screen.learn(
            (!is_free).then_some(&prompt),
            &self.talk.facts(exchange),
            &self.persona.name,
            self.player.subject(),
        );
    }
}
