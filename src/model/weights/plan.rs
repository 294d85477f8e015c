//! The list of weights that an architecture needs, and where each is in a checkpoint.

use std::{collections::HashMap, fmt, rc::Rc};

use super::Adapter;
use crate::kernel::{BLOCK, Format};

/// A weight's place in its [`Plan`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WeightId(pub usize);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Use {
    /// A gain or a bias, kept as 32-bit floats.
    Vector,
    Matrix,
    /// Token embeddings and the output head, which lose too much at 4 bits.
    Table,
}

/// How a checkpoint orders a tensor's rows, where that is not our order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Order {
    Plain,
    /// GPT-NeoX: each head's query, key and value together.
    ByHead {
        heads: usize,
    },
    /// Llama in GGUF: the two rotary halves of each head in pairs.
    RotaryPairs {
        heads: usize,
    },
}

#[derive(Clone)]
pub struct Part {
    pub name: String,
    pub rows: usize,
    pub order: Order,
    /// A constant of the architecture that is multiplied in, so that no pass needs to.
    pub scale: f64,
    /// Added before that: Gemma stores each gain less one.
    pub offset: f64,
}

/// This text names packed files, so a field that is not in use stays out of it.
impl fmt::Debug for Part {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, rows, order, scale, offset } = self;
        let mut fields = out.debug_struct("Part");
        fields.field("name", name).field("rows", rows).field("order", order).field("scale", scale);
        if *offset != 0.0 {
            fields.field("offset", offset);
        }
        fields.finish()
    }
}

impl Part {
    pub fn new(name: impl Into<String>, rows: usize) -> Self {
        Self { name: name.into(), rows, order: Order::Plain, scale: 1.0, offset: 0.0 }
    }

    pub fn ordered(self, order: Order) -> Self {
        Self { order, ..self }
    }
}

/// One or more of a checkpoint's tensors, stacked so that one product serves them all.
#[derive(Debug, Clone)]
pub struct Weight {
    pub role: Use,
    pub parts: Vec<Part>,
    /// 1 for a vector.
    pub columns: usize,
    pub format: Format,
}

impl Weight {
    pub fn rows(&self) -> usize {
        self.parts.iter().map(|part| part.rows).sum()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub weights: Vec<Weight>,
    pub adapter: Option<Rc<Adapter>>,
}

impl Plan {
    pub fn add(&mut self, role: Use, parts: Vec<Part>, columns: usize) -> WeightId {
        self.weights.push(Weight { role, parts, columns, format: Format::F16 });
        WeightId(self.weights.len() - 1)
    }

    pub fn table(&mut self, name: &str, rows: usize, columns: usize) -> WeightId {
        self.add(Use::Table, vec![Part::new(name, rows)], columns)
    }

    pub fn scale(&mut self, weight: WeightId, part: usize, scale: f64) {
        self.weights[weight.0].parts[part].scale = scale;
    }

    pub fn offset(&mut self, weight: WeightId, offset: f64) {
        self.weights[weight.0].parts.iter_mut().for_each(|part| part.offset = offset);
    }

    pub fn projections(&self) -> impl Iterator<Item = &Weight> {
        self.weights.iter().filter(|weight| weight.role == Use::Matrix)
    }

    /// The rows and columns of each projection's tensor, by its name.
    pub fn matrices(&self) -> HashMap<&str, [usize; 2]> {
        let parts = self.projections().flat_map(|weight| {
            weight.parts.iter().map(|part| (part.name.as_str(), [part.rows, weight.columns]))
        });
        parts.collect()
    }

    /// The multiply-adds of one row by every projection, and their bytes with those of `head`.
    pub fn token_cost(&self, head: WeightId) -> (usize, usize) {
        let read = self.projections().chain([&self.weights[head.0]]);
        (
            self.projections().map(|weight| weight.rows() * weight.columns).sum(),
            read.map(|weight| weight.format.packed_bytes(weight.rows(), weight.columns)).sum(),
        )
    }

    pub fn fits_kernels(&self) -> bool {
        self.weights
            .iter()
            .all(|weight| weight.role == Use::Vector || weight.columns.is_multiple_of(BLOCK))
    }

    /// Gives each weight the widest of the formats that `format_of` gives its parts.
    pub fn choose_formats(&mut self, format_of: impl Fn(&Part) -> Format) {
        for weight in &mut self.weights {
            let floor = if weight.role == Use::Table { Format::Q8 } else { Format::Q4 };
            weight.format = weight.parts.iter().map(&format_of).fold(floor, Format::max);
        }
    }
}
