//! Breaking a part of the day into tasks, each at an object.

use std::{collections::HashSet, sync::Arc};

use super::{
    Life,
    furniture::{described, objects, prior},
    plan::activity,
};
use crate::{
    error::Result,
    kernel::dot,
    model::Want,
    town::{
        clock::HOUR,
        map::ObjectId,
        setting::AgentId,
        state::{Chore, Recipe},
        think::{Ask, Single, prompts},
    },
};

/// The cosine from which two activities share their tasks, as in Affordable Generative Agents.
const SAME_ACTIVITY: f32 = 0.97;
const MAX_RECIPES: usize = 200;
const TASK_TOKENS: usize = 40;
const MAX_TASKS: usize = 5;
/// How much the activity counts beside the task itself, in finding an object.
const CONTEXT: f32 = 0.5;
/// Objects that score within this of the best go to the language model.
const CLOSE_CALL: f32 = 0.03;
const FINALISTS: usize = 3;
/// A part that is near, and has no tasks yet.
struct Job {
    agent: AgentId,
    part: usize,
    activity: String,
    /// "home" or a building's name, under which its recipe is kept.
    kind: String,
    objects: Vec<ObjectId>,
    chores: Vec<Chore>,
}

impl Life {
    /// On the hour, all parts of that hour in one batch. A part put in since is done when it begins.
    pub(super) fn break_down_parts(&mut self) -> Result<()> {
        let (setting, now, is_hour) = (self.setting.clone(), self.now(), self.strikes(HOUR));
        let horizon = if is_hour { now + HOUR } else { now + 1 };
        let mut jobs = Vec::new();
        for (agent, own) in self.state.agents.iter().enumerate() {
            if !is_hour && own.task.until.is_some_and(|until| until > now) {
                continue;
            }
            for (index, part) in own.plan.iter().enumerate() {
                if part.chores.is_empty() && part.start < horizon && part.end > now {
                    let is_home = part.place.building == setting.home(agent);
                    let kind = if is_home {
                        prompts::HOME
                    } else {
                        &setting.map.buildings[part.place.building].name
                    };
                    let (activity, objects) =
                        (part.activity.clone(), objects(&setting, agent, part.place));
                    jobs.push(Job {
                        agent,
                        part: index,
                        activity,
                        kind: kind.into(),
                        objects,
                        chores: Vec::new(),
                    });
                }
            }
        }
        while !jobs.is_empty() {
            // Of several with the same activity, the first is written and the rest then reuse it.
            let mut seen = HashSet::new();
            let reuses = self.state.thrift.plan_reuse;
            let mut round: Vec<Job>;
            (round, jobs) = jobs
                .into_iter()
                .partition(|job| !reuses || seen.insert((job.kind.clone(), job.activity.clone())));
            for job in round.iter_mut().filter(|_| reuses) {
                self.reuse(job)?;
            }
            let fresh: Vec<bool> = round.iter().map(|job| job.chores.is_empty()).collect();
            self.write_tasks(&mut round)?;
            self.choose_objects(&mut round)?;
            for (Job { agent, part, activity, kind, chores, .. }, is_fresh) in
                round.into_iter().zip(fresh)
            {
                if is_fresh && reuses {
                    let recipes = self.state.recipes.entry(kind).or_default();
                    recipes.drain(..(recipes.len() + 1).saturating_sub(MAX_RECIPES));
                    recipes.push(Recipe { activity, chores: chores.clone() });
                }
                self.state.agents[agent].plan[part].chores = chores;
            }
        }
        Ok(())
    }

    fn reuse(&mut self, job: &mut Job) -> Result<()> {
        let Some(recipes) = self.state.recipes.get(&job.kind) else { return Ok(()) };
        let mut found = recipes.iter().position(|recipe| recipe.activity == job.activity);
        if found.is_none() {
            let texts: Vec<String> = recipes
                .iter()
                .map(|recipe| &recipe.activity)
                .chain([&job.activity])
                .cloned()
                .collect();
            let vectors = self.embed(&texts)?;
            found = vectors
                .split_last()
                .and_then(|(own, old)| old.iter().position(|old| dot(own, old) >= SAME_ACTIVITY));
        }
        let Some(found) = found else { return Ok(()) };
        let all = &self.setting.map.objects;
        let namesake =
            |old: ObjectId| job.objects.iter().copied().find(|&own| all[own].name == all[old].name);
        let chores = self.state.recipes[&job.kind][found].chores.iter();
        job.chores = chores
            .map(|chore| Chore {
                text: chore.text.clone(),
                object: chore.object.and_then(namesake),
            })
            .collect();
        self.state.tally.reused_plans += 1;
        Ok(())
    }

    fn write_tasks(&mut self, jobs: &mut [Job]) -> Result<()> {
        let mut jobs: Vec<&mut Job> = jobs.iter_mut().filter(|job| job.chores.is_empty()).collect();
        let inquiry = |job: &&mut Job| {
            let (request, stand_in) =
                (format!("{}, at {}", job.activity, job.kind), job.activity.clone());
            let seed = self.roll(job.agent, &job.activity);
            let ask = Ask {
                form: &prompts::TASKS,
                request,
                opening: String::new(),
                want: Want::Words { max_tokens: TASK_TOKENS, stops: &['\n', '.'] },
                temperature: 0.2,
                seed,
                stand_in,
            };
            Single::new(ask)
        };
        let mut inquiries: Vec<_> = jobs.iter().map(inquiry).collect();
        self.consult(&mut inquiries)?;
        for (job, inquiry) in jobs.iter_mut().zip(inquiries) {
            let tasks: Vec<String> =
                inquiry.words().split(';').filter_map(activity).take(MAX_TASKS).collect();
            let tasks = self.decided(
                job.agent,
                "tasks",
                Some(tasks).filter(|tasks| !tasks.is_empty()),
                vec![job.activity.clone()],
            );
            job.chores = tasks.into_iter().map(|text| Chore { text, object: None }).collect();
        }
        Ok(())
    }

    /// By the embedder where that is decisive, and else by the language model among its finalists.
    fn choose_objects(&mut self, jobs: &mut [Job]) -> Result<()> {
        let setting = self.setting.clone();
        let (mut calls, mut inquiries) = (Vec::new(), Vec::new());
        for Job { agent, activity, objects, chores, .. } in
            jobs.iter_mut().filter(|job| !job.objects.is_empty())
        {
            let open: Vec<&mut Chore> =
                chores.iter_mut().filter(|chore| chore.object.is_none()).collect();
            if open.is_empty() || objects.len() == 1 {
                open.into_iter().for_each(|chore| chore.object = objects.first().copied());
                continue;
            }
            let things = objects.iter().map(|&id| described(&setting.map.objects[id]));
            let texts: Vec<String> = things
                .chain([activity.clone()])
                .chain(open.iter().map(|chore| chore.text.clone()))
                .collect();
            let vectors = self.embed(&texts)?;
            let (things, whole) = (&vectors[..objects.len()], &vectors[objects.len()]);
            for (chore, task) in open.into_iter().zip(&vectors[objects.len() + 1..]) {
                let score = |(thing, &id): (&Arc<[f32]>, &ObjectId)| {
                    dot(thing, task) + CONTEXT * dot(thing, whole) + prior(&setting, *agent, id)
                };
                let scores = things.iter().zip(objects.iter()).map(score);
                let mut ranked: Vec<(f32, ObjectId)> =
                    scores.zip(objects.iter().copied()).collect();
                ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
                let close = ranked
                    .iter()
                    .take(FINALISTS)
                    .take_while(|(score, _)| ranked[0].0 - score < CLOSE_CALL);
                let finalists: Vec<ObjectId> = close.map(|(_, id)| *id).collect();
                if finalists.len() < 2 {
                    chore.object = self.decided(*agent, "object", Some(Some(ranked[0].1)), None);
                    continue;
                }
                let names: Vec<&str> =
                    finalists.iter().map(|&id| &*setting.map.objects[id].name).collect();
                let (request, seed) = (
                    format!("{}: {}", chore.text, names.join(", ")),
                    self.roll(*agent, &chore.text),
                );
                let ask = Ask {
                    form: &prompts::OBJECT,
                    request,
                    opening: prompts::AT_THE.into(),
                    want: Want::Choice(names.iter().map(|name| format!(" {name}")).collect()),
                    temperature: 0.0,
                    seed,
                    stand_in: String::new(),
                };
                inquiries.push(Single::new(ask));
                calls.push((*agent, chore, finalists));
            }
        }
        self.consult(&mut inquiries)?;
        for ((agent, chore, finalists), inquiry) in calls.into_iter().zip(inquiries) {
            chore.object =
                finalists.get(self.decided(agent, "object", inquiry.choice(), 0)).copied();
        }
        Ok(())
    }
}
