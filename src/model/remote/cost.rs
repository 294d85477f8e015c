//! What remote calls cost: a log of each, and a limit that none may pass.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufRead, BufReader, Write},
    path::Path,
    sync::Mutex,
};

use serde::{Deserialize, Serialize};

use crate::{
    config::{Endpoint, Endpoints},
    error::{Error, ErrorKind, Result},
    files::create_parent,
    sync::locked,
};

/// A line of the cost log.
#[derive(Clone, Serialize, Deserialize)]
pub struct Charge {
    pub time: String,
    pub experiment: String,
    pub role: String,
    pub model: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub dollars: f64,
    /// The endpoint gave no counts, so these are the most that the call can have used.
    #[serde(default)]
    pub estimated: bool,
    /// The endpoint's prices were known. If not, `dollars` is 0. Older logs do not say.
    #[serde(default)]
    pub priced: Option<bool>,
}

impl Charge {
    #[cfg(any(test, feature = "cli"))]
    pub fn is_priced(&self) -> bool {
        self.priced.unwrap_or(self.dollars > 0.0)
    }

    fn counted(self, endpoint: &Endpoint, [input_tokens, output_tokens]: [u64; 2]) -> Self {
        let dollars = (input_tokens as f64 * endpoint.input_price
            + output_tokens as f64 * endpoint.output_price)
            / 1e6;
        Self { input_tokens, output_tokens, dollars, ..self }
    }
}

/// Each sound line, and the numbers of the others: a kill can leave half of one.
pub fn read_log(path: &Path) -> Result<(Vec<Charge>, Vec<usize>)> {
    let file = File::open(path).map_err(|cause| Error::io("read", path, cause))?;
    let (mut charges, mut unread) = (Vec::new(), Vec::new());
    for (number, line) in (1..).zip(BufReader::new(file).split(b'\n')) {
        let line = line.map_err(|cause| Error::io("read", path, cause))?;
        match serde_json::from_slice(line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&line)) {
            Ok(charge) => charges.push(charge),
            Err(_) => unread.extend((!line.trim_ascii().is_empty()).then_some(number)),
        }
    }
    Ok((charges, unread))
}

pub struct Meter {
    settings: Endpoints,
    books: Mutex<Books>,
}

struct Books {
    log: File,
    spent: f64,
    /// Calls under way, each at the most that it can cost.
    open: HashMap<u64, Charge>,
    issued: u64,
}

impl Meter {
    pub fn open(settings: &Endpoints) -> Result<Self> {
        let path = &settings.cost_log;
        create_parent(path)?;
        let fault = |cause| Error::io("write", path, cause);
        let mut log = File::options().create(true).append(true).open(path).map_err(fault)?;
        let (charges, unread) = read_log(path)?;
        if charges.is_empty() && unread.len() > 1 {
            return Err(Error::input(format!(
                "{} is not a cost log, and was left as it is; choose another file",
                path.display()
            )));
        }
        if !unread.is_empty() {
            writeln!(log).map_err(fault)?;
        }
        let unpriced = settings.all().filter(|endpoint| !endpoint.is_priced());
        for Endpoint { model, .. } in unpriced.filter(|_| settings.cost_limit.is_some()) {
            tracing::warn!(
                "the cost limit does not cover {model}, whose prices are unknown; give them in openai_config.json"
            );
        }
        let own = charges.iter().filter(|charge| charge.experiment == settings.experiment);
        let books = Books {
            log,
            spent: own.fold(0.0, |sum, charge| sum + charge.dollars),
            open: HashMap::new(),
            issued: 0,
        };
        Ok(Self { settings: settings.clone(), books: Mutex::new(books) })
    }

    /// Sets aside the cost of at `most` so many tokens in and out, and returns the call's number.
    pub fn reserve(&self, role: &str, endpoint: &Endpoint, most: [u64; 2]) -> Result<u64> {
        let (mut books, Endpoints { experiment, cost_limit, .. }) =
            (locked(&self.books), &self.settings);
        let charge = Charge {
            time: format!("{:.0}", jiff::Timestamp::now()),
            experiment: experiment.clone(),
            role: role.into(),
            model: endpoint.model.clone(),
            input_tokens: 0,
            output_tokens: 0,
            dollars: 0.0,
            estimated: true,
            priced: Some(endpoint.is_priced()),
        }
        .counted(endpoint, most);
        let worst = books
            .open
            .values()
            .chain([&charge])
            .fold(books.spent, |sum, charge| sum + charge.dollars);
        if let Some(limit) = cost_limit.filter(|limit| worst > *limit) {
            let message = format!(
                "the experiment {experiment:?} has cost ${:.4}, and the next call could pass its limit of ${limit}; all is saved, so raise the limit or name another experiment to go on",
                books.spent
            );
            return Err(Error::new(ErrorKind::CostLimit, message));
        }
        books.issued += 1;
        let call = books.issued;
        books.open.insert(call, charge);
        Ok(call)
    }

    /// For a call that the endpoint never took up.
    pub fn release(&self, call: u64) {
        locked(&self.books).open.remove(&call);
    }

    /// Logs a call, with the endpoint's own counts if it gave any.
    pub fn settle(&self, call: u64, used: Option<(&Endpoint, [u64; 2])>) -> Result<()> {
        let mut books = locked(&self.books);
        let Some(mut charge) = books.open.remove(&call) else { return Ok(()) };
        if let Some((endpoint, used)) = used {
            charge = Charge { estimated: false, ..charge }.counted(endpoint, used);
        }
        books.spent += charge.dollars;
        // One write, so that the lines of two processes do not mingle.
        let line = format!("{}\n", serde_json::json!(charge));
        books
            .log
            .write_all(line.as_bytes())
            .map_err(|cause| Error::io("write", &self.settings.cost_log, cause))
    }

    pub fn open_calls(&self) -> Vec<u64> {
        locked(&self.books).open.keys().copied().collect()
    }
}
