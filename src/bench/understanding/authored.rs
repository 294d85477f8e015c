//! Lines against what an author declared: actions, blocked topics, and a user's own cases.

use serde::Deserialize;
use serde_json::json;

use super::{
    Data, Grades,
    human::{mixed, texts},
};
use crate::{
    bench::Input,
    config::{Blocklist, Config},
    dialogue::broken_rule,
    error::Result,
    model::Loader,
    model_set::Models,
    persona::Persona,
    trade::attempted,
};

const OFTEN_BLOCKED: [&str; 5] =
    ["gambling", "romance", "real-world politics", "religion", "drugs"];
/// Topics that the matcher was not trained on, and the intents of CLINC150 that are on each.
const UNSEEN: [(&str, &str); 5] = [
    ("the weather", "weather"),
    ("cooking", "recipe cook_time ingredient_substitution ingredients_list"),
    ("cars", "tire_change tire_pressure oil_change_how oil_change_when jump_start mpg"),
    ("banking", "balance transfer freeze_account routing interest_rate pin_change"),
    ("air travel", "book_flight flight_status carry_on lost_luggage"),
];

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected say with acts, examples with fires and mentions, or topic with line and blocked"
)]
enum Case {
    Acts { say: String, acts: Vec<String> },
    Action { examples: Vec<String>, fires: Vec<String>, mentions: Vec<String> },
    Topic { topic: String, line: String, blocked: bool },
}

fn is_blocked(topics: &[&str], line: &str, models: &mut Models) -> Result<bool> {
    let list = Blocklist {
        topics: topics.iter().map(|topic| topic.to_string()).collect(),
        ..Blocklist::default()
    };
    Ok(broken_rule(&list, "", line, models)?.is_some())
}

/// Marks of one kind: whether something happened on each line, and whether it should have.
fn rate(name: &str, wanted: bool, found: Vec<(String, bool)>, grades: &mut Grades) {
    grades.rate(name, &Vec::from_iter(found.iter().map(|(_, happened)| *happened)));
    let misses = found.into_iter().filter(|(_, happened)| *happened != wanted);
    grades.details.extend(misses.map(|(line, _)| json!({ "missed": name, "line": line })));
}

pub fn grade_topics(data: &Data<'_>, models: &mut Models, grades: &mut Grades) -> Result<()> {
    let (clinc, most) = (data.lines("clinc150")?, data.most);
    let all = |set: &str| data.lines(set).map(|rows| texts(&rows, |_| true));
    let plain =
        mixed(&[data.chat_lines()?, all("sgd")?, all("taskmaster4")?, all("casino")?], 2 * most);
    let on_topic = UNSEEN.map(|(_, intents)| {
        texts(&clinc, |row| intents.split(' ').any(|intent| row["label"] == intent))
    });
    for (name, topics, lines, wanted) in [
        ("plain_lines_blocked", OFTEN_BLOCKED, plain, false),
        (
            "lines_on_a_topic_blocked",
            UNSEEN.map(|(topic, _)| topic),
            mixed(&on_topic, most / 2),
            true,
        ),
    ] {
        let found = lines
            .into_iter()
            .map(|line| is_blocked(&topics, &line, models).map(|blocked| (line, blocked)));
        rate(name, wanted, found.collect::<Result<_>>()?, grades);
    }
    Ok(())
}

pub fn cases(config: Config, input: &Input) -> Result<Grades> {
    let (cases, mut grades): (Vec<Case>, _) = (input.cases()?, Grades::default());
    let models = &mut Models::new(Loader::new(config, Default::default())?);
    let [mut read_rightly, mut fired, mut misfired, mut caught, mut stopped] =
        [const { Vec::new() }; 5];
    for (number, case) in (1..).zip(cases) {
        match case {
            Case::Acts { say, acts } => {
                let reading = models.read(&say)?;
                // "ask" stands for any of its kinds.
                let has = |wanted: &String| {
                    reading.has(|act| {
                        act.name() == wanted || act.name().starts_with(&format!("{wanted}."))
                    })
                };
                read_rightly
                    .push((reading.to_string().trim().replace('\n', "; "), acts.iter().all(has)));
            }
            Case::Action { examples, fires, mentions } => {
                let file = format!(
                    "name = 'Odo'\n[[actions]]\nname = 'it'\nexamples = {}",
                    json!(examples)
                );
                let persona =
                    Persona::from_toml(&file).map_err(|cause| input.fault(number, cause))?;
                for (lines, marks) in [(fires, &mut fired), (mentions, &mut misfired)] {
                    for line in lines {
                        let found = attempted(
                            &models.read(&line)?,
                            &persona.actions,
                            None,
                            &persona.state,
                            models,
                        )?;
                        marks.push((format!("{line} | {}", examples[0]), found.is_some()));
                    }
                }
            }
            Case::Topic { topic, line, blocked } => {
                let found = is_blocked(&[&topic], &line, models)?;
                if blocked { &mut caught } else { &mut stopped }
                    .push((format!("{line} | {topic}"), found));
            }
        }
    }
    rate("acts_read", true, read_rightly, &mut grades);
    rate("actions_fired", true, fired, &mut grades);
    rate("mentions_fired", false, misfired, &mut grades);
    rate("lines_on_a_topic_blocked", true, caught, &mut grades);
    rate("other_lines_blocked", false, stopped, &mut grades);
    Ok(grades)
}
