//! The encoder of BERT and RoBERTa. Texts lie end to end in a batch, so nothing is padded.
//! A text's wanted rows are its first, since that is where a classifier reads.

use super::{
    Backend, Network, Shape, Span,
    backend::{Attention, Linear, Norm},
    decoder::State,
};
use crate::{
    error::Result,
    kernel::NormKind,
    model::weights::{Part, Plan, WeightId},
};

#[derive(Clone)]
struct Layer {
    qkv: Linear,
    attention_out: Linear,
    attention_norm: Norm,
    up: Linear,
    down: Linear,
    mlp_norm: Norm,
}

#[derive(Clone)]
pub struct BertLayout {
    words: WeightId,
    positions: WeightId,
    segments: WeightId,
    pub embedding_norm: Norm,
    layers: Vec<Layer>,
    /// RoBERTa's first rows of positions are unused.
    pub first_position: u32,
    /// The token after which a pair's second text begins, where the two are told apart.
    pub separator: Option<u32>,
}

impl BertLayout {
    /// Each product, by its name in a trained file.
    pub fn products(&self) -> impl Iterator<Item = (String, Linear)> {
        self.layers.iter().enumerate().flat_map(|(at, layer)| {
            let Layer { qkv, attention_out, up, down, .. } = *layer;
            [("qkv", qkv), ("attention_out", attention_out), ("up", up), ("down", down)]
                .map(|(name, linear)| (format!("{at}.{name}"), linear))
        })
    }

    pub fn plan(plan: &mut Plan, shape: &Shape, segments: usize) -> Self {
        let Shape { width, inner, epsilon, .. } = *shape;
        let layer = |index: usize| {
            let name = |module: &str| format!("encoder.layer.{index}.{module}");
            let qkv = ["query", "key", "value"]
                .map(|part| Part::new(name(&format!("attention.self.{part}")), width));
            Layer {
                qkv: Linear::plan(plan, &qkv, width, true),
                attention_out: Linear::plan(
                    plan,
                    &[Part::new(name("attention.output.dense"), width)],
                    width,
                    true,
                ),
                attention_norm: Norm::plan(
                    plan,
                    &name("attention.output.LayerNorm"),
                    width,
                    NormKind::Layer,
                    epsilon,
                ),
                up: Linear::plan(
                    plan,
                    &[Part::new(name("intermediate.dense"), inner)],
                    width,
                    true,
                ),
                down: Linear::plan(plan, &[Part::new(name("output.dense"), width)], inner, true),
                mlp_norm: Norm::plan(
                    plan,
                    &name("output.LayerNorm"),
                    width,
                    NormKind::Layer,
                    epsilon,
                ),
            }
        };
        Self {
            layers: (0..shape.layers).map(layer).collect(),
            first_position: 0,
            separator: None,
            embedding_norm: Norm::plan(
                plan,
                "embeddings.LayerNorm",
                width,
                NormKind::Layer,
                epsilon,
            ),
            positions: plan.table("embeddings.position_embeddings.weight", shape.positions, width),
            segments: plan.table("embeddings.token_type_embeddings.weight", segments, width),
            words: plan.table("embeddings.word_embeddings.weight", shape.vocabulary, width),
        }
    }
}

pub struct Bert<B: Backend> {
    backend: B,
    shape: Shape,
    layout: BertLayout,
    state: State<B::Rows>,
}

impl<B: Backend> Bert<B> {
    pub fn new(backend: B, shape: Shape, layout: BertLayout) -> Self {
        Self { backend, shape, layout, state: State::default() }
    }
}

impl<B: Backend> Network for Bert<B> {
    fn forward(&mut self, tokens: &[u32], spans: &[Span], out: &mut Vec<f32>) -> Result<()> {
        let Self { backend, shape, layout, state } = self;
        let State { stream, normed, qkv, attended, raised, activated, update } = state;
        let (mut ids, mut positions, mut segments) = (tokens.to_vec(), Vec::new(), Vec::new());
        for span in spans {
            let own = &tokens[positions.len()..][..span.len];
            let first_len =
                own.iter().position(|token| Some(*token) == layout.separator).unwrap_or(span.len);
            positions.extend((layout.first_position..).take(span.len));
            segments.extend((0..span.len).map(|at| u32::from(at > first_len)));
            // A back end keeps the last rows, and attention minds only their positions.
            for column in [&mut ids[..positions.len()], &mut positions, &mut segments] {
                let start = column.len() - span.len;
                column[start..].rotate_left(span.wanted);
            }
        }
        backend.begin(spans)?;
        backend.look_up(layout.words, &ids, stream)?;
        for (table, ids) in [(layout.positions, positions), (layout.segments, segments)] {
            backend.look_up(table, &ids, update)?;
            backend.add(stream, update)?;
        }
        backend.normalise(layout.embedding_norm, stream, normed)?;
        for (number, layer) in (1..).zip(&layout.layers) {
            backend.project(layer.qkv, normed, qkv)?;
            backend.attend(
                Attention { layer: 0, rotary: None, head_norms: None, window: None, cap: None },
                spans,
                qkv,
                attended,
            )?;
            if number == layout.layers.len() && spans.iter().any(|span| span.wanted < span.len) {
                backend.keep_wanted(spans, normed)?;
                backend.keep_wanted(spans, attended)?;
            }
            backend.project(layer.attention_out, attended, stream)?;
            backend.add(stream, normed)?;
            backend.normalise(layer.attention_norm, stream, normed)?;
            backend.project(layer.up, normed, raised)?;
            backend.activate(shape.activation, raised, activated)?;
            backend.project(layer.down, activated, stream)?;
            backend.add(stream, normed)?;
            backend.normalise(layer.mlp_norm, stream, normed)?;
        }
        backend.read(normed, out)
    }
}
