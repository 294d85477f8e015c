//! `townsfolk serve`.

use std::{net::IpAddr, path::PathBuf};

use clap::Args;
use serde_json::json;

use super::{
    options::{Manner, Roles},
    output::print,
};
use crate::{
    Engine, Result,
    config::data_dir,
    server::{Cast, Door, Server},
};

#[derive(Args)]
pub struct Serve {
    /// Bundled personas, TOML files, character cards or folders of them [default: all the bundled]
    personas: Vec<PathBuf>,
    /// The save that all of them share [default: served.db in your data folder]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// The address to listen on. Any but loopback needs a token
    #[arg(long, value_name = "IP", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,
    /// The port; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 7878)]
    port: u16,
    /// What clients must send as `Authorization: Bearer`. The variable keeps it out of process lists
    #[arg(long, env = "TOWNSFOLK_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Let pages from this origin call, such as http://localhost:5173; give it once for each
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// Announce the address as a JSON line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    roles: Roles,
}

fn address(given: &str) -> std::result::Result<IpAddr, std::net::AddrParseError> {
    if given.eq_ignore_ascii_case("localhost") { "127.0.0.1" } else { given }.parse()
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let door = Door::new(self.host, self.token, &self.allow_origin)?;
        let save = self.save.unwrap_or_else(|| data_dir().join("saves").join("served.db"));
        let engine = Engine::start(self.manner.apply(self.roles.config()))?;
        let server = Server::bind(
            (self.host, self.port).into(),
            door,
            Cast::new(&engine, &self.personas, save)?,
        )?;
        engine.preload().wait()?;
        let url = server.url();
        if self.json {
            print(json!({ "event": "ready", "url": url }))?;
        } else {
            print(format!(
                "The workbench is at {url}, and the routes are in {url}/openapi.json. Ctrl-C stops; every turn is saved."
            ))?;
        }
        server.run()
    }
}
