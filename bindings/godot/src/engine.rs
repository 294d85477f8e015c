//! The node that owns the models.

use godot::{classes::notify::NodeNotification, prelude::*};
use townsfolk::ffi::TownsfolkEventKind as Kind;

use crate::{
    handle::{Handle, Result},
    json::{to_json, to_variant},
    paths,
};

/// One set of models for any number of NPCs. They load in the background once it is in the tree.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct TownsfolkEngine {
    /// A bundle's folder in the project. Once the game is exported it is beside the executable, or
    /// in `Contents/Resources` on macOS.
    #[export]
    #[init(val = "models".into())]
    bundle: GString,
    /// Further settings, such as `{"threads": 2, "cache_dir": "user://cache"}`.
    #[export]
    settings: VarDictionary,
    engine: Option<Result<Handle>>,
    loading: Option<Result<Handle>>,
    base: Base<Node>,
}

#[godot_api]
impl TownsfolkEngine {
    /// Loading has come further.
    #[signal]
    fn progressed(task: GString, done: i64, total: i64);

    /// The models have loaded.
    #[signal]
    fn loaded();

    /// They did not.
    #[signal]
    fn failed(message: GString);
}

#[godot_api]
impl INode for TownsfolkEngine {
    // Unlike `_ready` and `_process`, notifications still come when a script extends the node.
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::READY => {
                self.loading = Some(self.started().and_then(Handle::load));
                self.base_mut().set_process_internal(true);
            }
            NodeNotification::INTERNAL_PROCESS => self.poll(),
            _ => {}
        }
    }
}

impl TownsfolkEngine {
    /// It starts on first use, so NPCs may come before it in the tree.
    pub fn started(&mut self) -> Result<&Handle> {
        let start = || {
            let mut settings = to_json(&self.settings.to_variant())?;
            paths::resolve(&mut settings);
            if !self.bundle.is_empty() {
                settings["bundle"] = paths::beside_game(&self.bundle.to_string()).into();
            }
            Handle::start(&settings)
        };
        self.engine.get_or_insert_with(start).as_ref().map_err(String::clone)
    }

    fn poll(&mut self) {
        let Some(loading) = &self.loading else { return };
        let (signal, arguments) =
            match loading.as_ref().map_err(String::clone).and_then(Handle::poll) {
                Ok(Some((Kind::Progress, _, step))) => (
                    "progressed",
                    ["task", "done", "total"].map(|key| to_variant(&step[key])).into(),
                ),
                Ok(Some((Kind::Done, ..))) => ("loaded", vec![]),
                Ok(_) => return,
                Err(message) => {
                    godot_error!("Townsfolk: {message}");
                    ("failed", vec![message.to_variant()])
                }
            };
        self.loading.take_if(|_| signal != "progressed");
        self.base_mut().emit_signal(signal, &arguments);
    }
}
