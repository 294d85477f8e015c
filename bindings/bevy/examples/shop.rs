//! A headless shop. The first run buys a sword, and the next asks the smith about it.
//!
//! `cargo run --release --example shop -- BUNDLE SAVE`

use std::{collections::VecDeque, time::Duration};

use bevy_app::{ScheduleRunnerPlugin, prelude::*};
use bevy_ecs::prelude::*;
use bevy_townsfolk::{
    Answer, Character, Failure, Npc, NpcEvent, TownsfolkPlugin,
    townsfolk::{self, Config, Deal, Event, Persona, Verdict, WriteBack},
};

/// What the player has yet to say.
#[derive(Component)]
struct Lines(VecDeque<&'static str>);

fn main() -> townsfolk::Result<AppExit> {
    let [_, bundle, save] = &std::env::args().collect::<Vec<_>>()[..] else {
        eprintln!("usage: shop BUNDLE SAVE");
        return Ok(AppExit::error());
    };
    let mut app = App::new();
    app.add_plugins(ScheduleRunnerPlugin::run_loop(Duration::from_secs(1) / 60))
        .add_plugins(TownsfolkPlugin::new(Config::bundled(bundle)?)?)
        .add_systems(Update, (enter, listen, speak, give_up).chain())
        .add_observer(choose_lines)
        .add_observer(|_: On<Answer<WriteBack>>, mut exit: MessageWriter<AppExit>| {
            exit.write(AppExit::Success);
        });
    app.world_mut().spawn(Character::new(Persona::load("blacksmith")?, save, "Rowan"));
    Ok(app.run())
}

fn enter(mut npcs: Query<&mut Npc, Added<Npc>>) {
    for mut smith in &mut npcs {
        smith.request(|npc| npc.ask_before_deals(true));
        smith.request(|npc| npc.ledger());
    }
}

fn choose_lines(
    ledger: On<Answer<Vec<Deal>>>,
    mut smith: Single<&mut Npc>,
    mut commands: Commands,
) {
    let lines = if ledger.value.is_empty() {
        smith.request(|npc| npc.set_purse(75));
        vec!["I want an axe.", "Then I want to buy a sword.", "Deal."]
    } else {
        vec!["What did I buy from you?"]
    };
    commands.entity(ledger.entity).insert(Lines(lines.into()));
}

fn speak(mut npcs: Query<(Entity, &mut Npc, &mut Lines)>, mut commands: Commands) {
    for (entity, mut smith, mut lines) in npcs.iter_mut().filter(|(_, npc, _)| !npc.is_speaking()) {
        if let Some(line) = lines.0.pop_front() {
            println!("Rowan: {line}");
            smith.say(line);
        } else {
            smith.request(|npc| npc.end_talk());
            commands.entity(entity).remove::<Lines>();
        }
    }
}

fn listen(mut events: MessageReader<NpcEvent>, smith: Single<&Npc>) {
    for NpcEvent { event, .. } in events.read() {
        match event {
            // This game keeps axes for a later chapter.
            Event::Proposal(trade) => smith.decide(trade.item.as_deref() != Some("axe")),
            Event::Trade(trade) if trade.outcome == Verdict::Done => {
                let item = trade.item.as_deref().unwrap_or_default();
                println!("[bought: {item}; purse: {}]", trade.purse);
            }
            Event::Sentence(sentence) => println!("Brenna: {sentence}"),
            Event::Done(reply) => {
                reply.recalled.first().inspect(|best| println!("[recalled: {}]", best.memory.text));
            }
            _ => {}
        }
    }
}

fn give_up(mut failures: MessageReader<Failure>, mut exit: MessageWriter<AppExit>) {
    for failure in failures.read() {
        eprintln!("{}", failure.error);
        exit.write(AppExit::error());
    }
}
