//! Insights about the people whom an agent has seen most of, each citing its evidence.

use std::collections::BTreeMap;

use super::Life;
use crate::{
    Origin, Result,
    model::Want,
    store::Recollection,
    town::{
        event::Event,
        names::clipped,
        setting::AgentId,
        think::{Ask, Single, prompts},
    },
};

/// The sum of new memories' ratings at which an agent reflects, and the lesser one at midnight.
const ENOUGH: u32 = 150;
const ENOUGH_FOR_A_DAY: u32 = 40;
const SUBJECTS: usize = 2;
const EVIDENCE: usize = 3;
const INSIGHT_TOKENS: usize = 18;
const RATING: u8 = 6;

impl Life {
    pub(super) fn reflect(&mut self, is_midnight: bool) -> Result<()> {
        let setting = self.setting.clone();
        let (mut themes, mut inquiries) = (Vec::new(), Vec::new());
        for agent in self.agents() {
            let own = &mut self.state.agents[agent];
            let (weight, first) = own.unreflected;
            if weight < if is_midnight { ENOUGH_FOR_A_DAY } else { ENOUGH } {
                continue;
            }
            own.unreflected = (0, own.remembered);
            for subject in self.subjects(agent, first) {
                let person = &setting.people[subject];
                let is_evidence = |memory: &Recollection| {
                    memory.number >= first
                        && memory.origin != Origin::Insight
                        && memory.text.starts_with(&person.name)
                };
                let evidence = self.recall(
                    agent,
                    &format!("What is {} like?", person.name),
                    EVIDENCE,
                    is_evidence,
                )?;
                if evidence.len() < 2 {
                    continue;
                }
                let facts: Vec<String> = evidence
                    .iter()
                    .map(|memory| clipped(&memory.text, 200).replace(&person.name, &person.called))
                    .collect();
                inquiries.push(Single::new(Ask {
                    form: &prompts::REFLECT,
                    request: facts.join(" "),
                    opening: format!("So {}", person.called),
                    want: Want::Words { max_tokens: INSIGHT_TOKENS, stops: &['.', '\n', ',', ';'] },
                    temperature: 0.0,
                    seed: 0,
                    stand_in: prompts::ANY_INSIGHT.into(),
                }));
                themes.push((agent, subject, evidence));
            }
        }
        self.consult(&mut inquiries)?;
        for ((agent, subject, evidence), inquiry) in themes.into_iter().zip(inquiries) {
            let words = clipped(inquiry.words(), 160);
            let joint = if words.starts_with('\'') { "" } else { " " };
            let insight = words
                .contains(' ')
                .then(|| Some(format!("{}{joint}{words}.", setting.people[subject].name)));
            let Some(text) = self.decided(agent, "insight", insight, None) else { continue };
            let (numbers, evidence) =
                evidence.into_iter().map(|memory| (memory.number, memory.text)).unzip();
            self.take_in(
                agent,
                Recollection {
                    evidence: numbers,
                    ..self.recollection(text.clone(), RATING, Origin::Insight)
                },
            );
            self.log(Event::Insight { agent, text: text.clone(), evidence });
            if let Some(tie) =
                self.state.agents[agent].ties.get_mut(&subject).filter(|tie| tie.summary.is_empty())
            {
                tie.summary = text;
                self.log_tie(agent, subject);
            }
        }
        Ok(())
    }

    /// Of the agent and those it knows, whom its memories from number `first` on are most about.
    fn subjects(&self, agent: AgentId, first: u32) -> Vec<AgentId> {
        let known: Vec<AgentId> =
            self.state.agents[agent].ties.keys().copied().chain([agent]).collect();
        let mut weights: BTreeMap<AgentId, u32> = BTreeMap::new();
        for memory in self.streams[agent].iter().rev().take_while(|memory| memory.number >= first) {
            if let Some(&subject) = known
                .iter()
                .find(|&&other| memory.text.starts_with(&self.setting.people[other].name))
            {
                *weights.entry(subject).or_default() += u32::from(memory.rating);
            }
        }
        let mut subjects: Vec<AgentId> = weights.keys().copied().collect();
        subjects.sort_by_key(|subject| std::cmp::Reverse(weights[subject]));
        subjects.truncate(SUBJECTS);
        subjects
    }
}
