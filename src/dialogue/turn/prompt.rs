//! The third stage of a turn: from a decision to what the model is told, how its reply begins, and
//! what that is checked for.

use super::{check::Rules, understand::Understood};
use crate::{
    dialogue::{
        decision::{Decided, Decision, Evidence, Needed},
        knowledge::{Knowledge, is_name_fact},
        prompts,
        reply::Reply,
        talk::{Exchange, Talk, TurnId},
    },
    error::Result,
    memory::{canonical, without_source},
    store::Memory,
    text::{
        Language,
        english::{NEGATIONS, capitalised, listed, number, tokens, words},
    },
    trade::{Audit, Checkout, Names, Stance, Wording},
    understand::{Role, Wanted},
};

/// How a decision is to be put into words. No later stage changes it.
#[derive(Default)]
pub struct Plan {
    /// The memories to put beside the line.
    pub notes: Vec<Memory>,
    /// What the NPC is to do, in a sentence.
    pub direction: String,
    /// Words to begin with: the first, and others for further attempts.
    pub prefixes: Vec<String>,
    /// Words that are never drawn.
    pub suppressed: String,
    /// What is said if no attempt passes, with its cues.
    pub line: Option<(String, Vec<String>)>,
    /// That line is said at once, and the model is not asked.
    pub is_scripted: bool,
    /// A sentence to follow the model's words, unless they hold what is needed.
    pub ending: Option<(String, Option<Needed>)>,
    pub rules: Rules,
    /// What the reply is translated into, once it has passed its checks.
    pub language: Language,
}

/// The plan for turn number `turn`. Without a `line`, the NPC speaks first.
pub fn plan(
    decided: Decided,
    line: Option<&Understood>,
    knowledge: &Knowledge,
    talk: &Talk,
    checkout: &Checkout,
    turn: usize,
) -> Result<Plan> {
    let Knowledge { persona, player, seen, .. } = knowledge;
    let (names, shop) = (Names { npc: &persona.name, player: player.name() }, &checkout.shop);
    let (npc, player) = (persona.name.as_str(), player.subject());
    let (audit, language) = (Audit::of_small_talk(shop), talk.language);
    let holds = line
        .is_some_and(|line| checkout.bargain.offer.is_some() || audit.is_in_play(&line.meaning));
    let plain = Plan {
        rules: Rules { holds, audit: Some(audit), ..Rules::default() },
        language,
        ..Plan::default()
    };
    let recited = |memory: &Memory| prompts::recited(&memory.text, npc, player);
    let mut plan = match decided.decision {
        Decision::Deflect(_) => return Ok(plain.reciting(persona.blocked.deflection().into())),
        Decision::Trade(ruling) => {
            Plan::voicing(Wording::of_trade(&ruling, shop, &names, turn, language), Language::En)
        }
        Decision::Action(at, action) => Plan::voicing(
            Wording::of_action(&action, &persona.actions[at], shop, &names, turn),
            language,
        ),
        Decision::Recite(line) => plain.reciting(line),
        Decision::StayInWorld => {
            Plan { prefixes: vec![prompts::PUZZLED.into()], ..plain.of_sentences(1) }
        }
        Decision::Introduce => Plan { prefixes: vec![prompts::introduction(npc)], ..plain },
        Decision::Answer(evidence) => plain.answering(evidence, npc, player),
        // Asked for news, a small model makes up better news.
        Decision::Tell(memory) => {
            Plan { notes: vec![memory.clone()], ..plain.reciting(recited(&memory)) }
        }
        Decision::Remind(notes) => {
            Plan { notes, suppressed: format!("which{}", prompts::DOUBTING), ..plain }
        }
        // The fact itself is the correction, since a small model would rather agree.
        Decision::Correct(memory) => Plan {
            notes: vec![memory.clone()],
            ..plain.reciting(prompts::correction(&recited(&memory), turn))
        },
        Decision::Admit { related: None, .. } if language != Language::En => {
            Plan { language: Language::En, ..plain.reciting(language.line("unknown").into()) }
        }
        Decision::Admit { is_about_npc, related } => {
            // The judgment may be wrong, and the memory is true either way.
            let ending =
                related.map(|memory| (prompts::all_i_know(&recited(&memory), &memory.text), None));
            Plan { ending, ..plain.admitting(is_about_npc, turn) }
        }
        Decision::Improvise => Plan { direction: prompts::improvising(npc), ..plain },
        // Told of someone new, the model makes up what has become of them.
        Decision::Talk(notes)
            if notes.is_empty() && !persona.improvises && line.is_some_and(tells_of_someone) =>
        {
            Plan {
                direction: prompts::news(npc),
                suppressed: prompts::THIRD_PARTIES.into(),
                ..plain
            }
        }
        Decision::Talk(notes) => Plan { notes, ..plain },
        Decision::Greet => return plain.of_sentences(2).greeting(knowledge, &talk.about_player),
        Decision::Remark(seen) => {
            return Ok(Plan {
                direction: prompts::remark(npc, &prompts::fact(&seen, npc)),
                ..plain.of_sentences(2)
            });
        }
        Decision::Rejoin(other, notes) => {
            let (direction, rules) = (
                prompts::rejoinder(npc, &capitalised(&other)),
                Rules { holds: true, ..plain.rules },
            );
            return Ok(Plan { notes, direction, rules, ..plain }.of_sentences(2));
        }
    };
    let keyed =
        Vec::from_iter(decided.keyed.into_iter().filter(|memory| !plan.notes.contains(memory)));
    plan.notes.extend(keyed);
    let seen = seen.clone().filter(|seen| plan.notes.iter().all(|note| note.text != seen.text));
    plan.notes.splice(0..0, seen);
    if !persona.is_machine() {
        plan.suppressed += prompts::MACHINE_WORDS;
    }
    Ok(plan)
}

fn tells_of_someone(line: &Understood) -> bool {
    line.tells() && line.meaning.words().any(|word| word.role == Role::Person)
}

impl Plan {
    fn of_sentences(self, limit: usize) -> Self {
        Self { rules: Rules { limit: Some(limit), ..self.rules }, ..self }
    }

    fn reciting(self, line: String) -> Self {
        Self { line: Some((line, Vec::new())), is_scripted: true, ..self }
    }

    fn voicing(
        Wording { direction, prefixes, line, cues, audit }: Wording,
        language: Language,
    ) -> Self {
        // After a refusal, a second sentence is where the model gives way.
        let limit = if matches!(audit.stance(), Stance::Refuses | Stance::Holds) { 1 } else { 2 };
        let (suppressed, is_scripted, line) =
            (audit.suppressed().into(), prefixes.is_empty(), Some((line, cues)));
        let rules =
            Rules { audit: Some(audit), holds: true, limit: Some(limit), ..Rules::default() };
        Self {
            direction,
            prefixes,
            suppressed,
            line,
            is_scripted,
            rules,
            language,
            ..Self::default()
        }
    }

    fn admitting(self, is_about_npc: bool, turn: usize) -> Self {
        let mut prefixes = Vec::from(
            if is_about_npc { prompts::UNSURE } else { prompts::IGNORANT }.map(String::from),
        );
        prefixes.rotate_left(turn % 2);
        let (line, rules) =
            (Some((format!("{}.", prefixes[0]), Vec::new())), Rules { admits: true, ..self.rules });
        Self { prefixes, line, rules, suppressed: prompts::GUESSING.into(), ..self }.of_sentences(1)
    }

    fn answering(
        self,
        Evidence { memory, answer, wanted, others }: Evidence,
        npc: &str,
        player: &str,
    ) -> Self {
        // The model mixes up "me" and "you", so the one that cannot be meant is not drawn.
        let (fact, is_open) =
            (prompts::fact(&memory, npc).to_lowercase(), wanted != Wanted::YesOrNo);
        let mut suppressed =
            String::from(match [npc, player].map(|name| fact.contains(&name.to_lowercase())) {
                [false, true] if is_open => "me my My mine I",
                [false, true] => "me my My mine",
                [true, false] => "your Your yours",
                _ => "",
            });
        if is_open && !tokens(&fact).iter().any(|word| listed(NEGATIONS, word)) {
            suppressed += prompts::DOUBTING;
        }
        // With these the model goes on to embroider.
        suppressed
            .extend([" who", " which", " that"].into_iter().filter(|word| !fact.contains(word)));
        let (holds, evidence) =
            (self.rules.holds || !is_open, (!is_open).then(|| without_source(&memory.text)));
        let recited = prompts::recited(&memory.text, npc, player);
        Self {
            ending: Some((recited.clone(), Some(answer))),
            line: Some((recited, Vec::new())),
            notes: others.into_iter().chain([memory]).collect(),
            rules: Rules { holds, evidence, keeps_to_notes: true, ..self.rules },
            suppressed,
            ..self
        }
    }

    fn greeting(self, knowledge: &Knowledge, about_player: &[Memory]) -> Result<Self> {
        let Knowledge { persona, memories, player, .. } = knowledge;
        let (prefix, line) = (
            knowledge.greeting_prefix()?,
            persona.greeting.clone().map(|greeting| (greeting, Vec::new())),
        );
        if prefix.is_empty() && memories.store.talks(&memories.owner)? == 0 {
            return Ok(Self {
                direction: prompts::meeting(&persona.name),
                is_scripted: line.is_some(),
                line,
                ..self
            });
        }
        Ok(Self {
            direction: prompts::greeting(&persona.name, player.subject(), &knowledge.attitude()?),
            notes: about_player
                .iter()
                .filter(|memory| !is_name_fact(memory))
                .take(1)
                .cloned()
                .collect(),
            prefixes: Vec::from_iter((!prefix.is_empty()).then(|| prefix.into())),
            line,
            ..self
        })
    }

    pub fn prefix(&self, attempt: usize) -> String {
        self.prefixes.get(attempt % self.prefixes.len().max(1)).cloned().unwrap_or_default()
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

    /// What the model sees of this turn.
    pub fn exchange(&self, turn: TurnId, line: Option<&Understood>, reply: &Reply) -> Exchange {
        let is_foreign = line.is_some_and(|line| line.language != self.language);
        let is_steered = !self.prefixes.is_empty() && !reply.has_verdict() && line.is_some();
        Exchange {
            turn,
            notes: self.notes.clone(),
            line: line
                .filter(|_| reply.blocked.is_none())
                .map_or_else(String::new, |line| line.english.clone()),
            prefix: self.prefix(0),
            direction: self.direction.clone(),
            is_passing: reply.blocked.is_some() || is_foreign || is_steered,
            ..Exchange::default()
        }
    }
}
