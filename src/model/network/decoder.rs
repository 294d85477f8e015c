//! The one causal decoder.

use super::{Backend, Layout, Network, Shape, Slot, Span, backend::Attention, rotary::Rotary};
use crate::{error::Result, kernel::KvCache};

pub struct Decoder<B: Backend> {
    backend: B,
    shape: Shape,
    layout: Layout,
    /// One that turns nothing, for layers that see no positions, and the model's own.
    rotary: [Rotary; 2],
    state: State<B::Rows>,
}

/// Buffers with a row for each token of the batch.
#[derive(Default)]
pub struct State<Rows> {
    /// The residual stream: `width`.
    pub stream: Rows,
    /// `width`.
    pub normed: Rows,
    /// `heads.qkv_width()`.
    pub qkv: Rows,
    /// `heads.out_width()`.
    pub attended: Rows,
    /// `inner`, or twice that when gated.
    pub raised: Rows,
    /// `inner`.
    pub activated: Rows,
    /// `width`, and at the end `vocabulary`.
    pub update: Rows,
}

impl<B: Backend> Decoder<B> {
    pub fn new(backend: B, shape: Shape, layout: Layout, positions: usize) -> Self {
        let rotary = [&[0.0][..], &shape.frequencies].map(|turns| Rotary::new(turns, positions));
        Self { backend, shape, layout, rotary, state: State::default() }
    }
}

impl<B: Backend> Network for Decoder<B> {
    fn forward(&mut self, tokens: &[u32], spans: &[Span], out: &mut Vec<f32>) -> Result<()> {
        let Self { backend, shape, layout, rotary, state } = self;
        let State { stream, normed, qkv, attended, raised, activated, update } = state;
        out.clear();
        backend.look_up(layout.embedding, tokens, stream)?;
        for (index, layer) in layout.layers.iter().enumerate() {
            backend.normalise(layer.attention_norm, stream, normed)?;
            backend.project(layer.qkv, normed, qkv)?;
            let rotary = &rotary[usize::from(shape.is_rotary[index])];
            let attention =
                Attention { layer: index, rotary: Some(rotary), head_norms: layer.head_norms };
            backend.attend(attention, spans, qkv, attended)?;
            if index + 1 == shape.layers {
                // With the last keys and values stored, only rows that give logits matter.
                if spans.iter().all(|span| span.wanted == 0) {
                    return Ok(());
                }
                backend.keep_wanted(spans, stream)?;
                backend.keep_wanted(spans, attended)?;
            }
            backend.project(layer.attention_out, attended, update)?;
            if shape.parallel {
                backend.normalise(layer.mlp_norm, stream, normed)?;
                backend.add(stream, update)?;
            } else {
                backend.add(stream, update)?;
                backend.normalise(layer.mlp_norm, stream, normed)?;
            }
            backend.project(layer.up, normed, raised)?;
            backend.activate(shape.activation, raised, activated)?;
            backend.project(layer.down, activated, update)?;
            backend.add(stream, update)?;
        }
        backend.normalise(layout.final_norm, stream, normed)?;
        backend.project(layout.head, normed, update)?;
        backend.read(update, out)
    }

    fn release(&mut self, slot: Slot) {
        self.backend.release(slot);
    }

    fn cache(&mut self, slot: Slot) -> Option<&mut KvCache> {
        self.backend.cache(slot)
    }
}
