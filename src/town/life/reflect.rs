//! When an agent reflects, and what its insights change.

use super::Life;
use crate::{
    error::Result,
    memory::reflection::{ENOUGH, MAX_TOKENS},
    model::Want,
    town::{
        event::Event,
        think::{Ask, Single, prompts},
    },
};

/// An agent sees so much that, before midnight, it takes this sum of new memories' ratings.
const ENOUGH_BY_DAY: u32 = 150;

impl Life {
    pub(super) fn reflect(&mut self, is_midnight: bool) -> Result<()> {
        let (setting, mut themes) = (self.setting.clone(), Vec::new());
        for agent in self.agents() {
            let own = &mut self.state.agents[agent];
            let (weight, first) = own.unreflected;
            if weight < if is_midnight { ENOUGH } else { ENOUGH_BY_DAY } {
                continue;
            }
            own.unreflected = (0, own.remembered);
            let known = Vec::from_iter(own.ties.keys().copied().chain([agent]));
            let subject = |text: &str| {
                known.iter().copied().find(|&other| text.starts_with(&setting.people[other].name))
            };
            self.catch_up(agent)?;
            let index = &self.streams[agent].index;
            let recent = index.experiences(|memory| {
                memory.id.0 >= first.into() && subject(&memory.text).is_some()
            });
            themes.extend(
                index
                    .themes(&recent, |_| true)
                    .into_iter()
                    .map(|theme| (agent, subject(&theme.subject), theme)),
            );
        }
        let mut inquiries = Vec::from_iter(themes.iter().map(|(.., theme)| {
            Single::new(Ask {
                form: &prompts::REFLECT,
                request: theme.facts(),
                opening: theme.opening(),
                want: Want::Words { max_tokens: MAX_TOKENS, stops: &['.', '\n', ',', ';'] },
                temperature: 0.0,
                seed: 0,
                stand_in: prompts::ANY_INSIGHT.into(),
            })
        }));
        self.consult(&mut inquiries)?;
        for ((agent, subject, theme), inquiry) in themes.into_iter().zip(inquiries) {
            let insight = theme.insight(&format!("{}.", inquiry.words().trim_end()));
            let Some(memory) = self.decided(agent, "insight", insight.map(Some), None) else {
                continue;
            };
            let (text, evidence) = (
                memory.text.clone(),
                theme.evidence.into_iter().map(|memory| memory.text).collect(),
            );
            self.take_in(agent, memory);
            self.log(Event::Insight { agent, text: text.clone(), evidence });
            if let Some(subject) = subject
                && let Some(tie) = self.state.agents[agent]
                    .ties
                    .get_mut(&subject)
                    .filter(|tie| tie.summary.is_empty())
            {
                tie.summary = text;
                self.log_tie(agent, subject);
            }
        }
        Ok(())
    }
}
