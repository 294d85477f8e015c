//! The one causal decoder.

use super::{
    Backend, Layout, Network, Shape, Slot, Span,
    backend::{Attention, Linear, Norm, Product},
    rotary::Rotary,
};
use crate::{
    error::Result,
    kernel::{KvCache, soften},
};

pub struct Decoder<B: Backend> {
    backend: B,
    shape: Shape,
    layout: Layout,
    rotaries: Vec<Rotary>,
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
        let rotaries = shape.rotations.iter().enumerate();
        let rotaries = rotaries.map(|(index, own)| Rotary::new(index, own, positions)).collect();
        Self { backend, shape, layout, rotaries, state: State::default() }
    }
}

/// Runs `product` in one step if the backend can, and else by way of the spare buffers.
fn apply<B: Backend>(
    backend: &mut B,
    product: Product,
    rows: &B::Rows,
    [normed, raised]: [&mut B::Rows; 2],
    out: &mut B::Rows,
) -> Result<()> {
    if backend.project_fused(product, rows, out)? {
        return Ok(());
    }
    product.norm.map(|norm| backend.normalise(norm, rows, normed)).transpose()?;
    let input = if product.norm.is_some() { normed } else { rows };
    if product.activation.is_none() && !product.adds {
        return backend.project(product.linear, input, out);
    }
    backend.project(product.linear, input, raised)?;
    match product.activation {
        Some(kind) => backend.activate(kind, raised, out),
        None => backend.add(out, raised),
    }
}

/// Adds a projection of `rows` to the stream, through `norm` if there is one.
fn add_update<B: Backend>(
    backend: &mut B,
    (linear, norm): (Linear, Option<Norm>),
    rows: &B::Rows,
    [normed, update]: [&mut B::Rows; 2],
    stream: &mut B::Rows,
) -> Result<()> {
    let Some(norm) = norm else {
        let product = Product { adds: true, ..Product::of(linear) };
        return apply(backend, product, rows, [normed, update], stream);
    };
    backend.project(linear, rows, update)?;
    backend.normalise(norm, update, normed)?;
    backend.add(stream, normed)
}

impl<B: Backend> Network for Decoder<B> {
    fn forward(&mut self, tokens: &[u32], spans: &[Span], out: &mut Vec<f32>) -> Result<()> {
        let Self { backend, shape, layout, rotaries, state } = self;
        let State { stream, normed, qkv, attended, raised, activated, update } = state;
        let after =
            |norm: Norm, linear: Linear| Product { norm: Some(norm), ..Product::of(linear) };
        out.clear();
        backend.begin(spans)?;
        backend.look_up(layout.embedding, tokens, stream)?;
        for (index, (layer, own)) in layout.layers.iter().zip(&shape.attention).enumerate() {
            apply(backend, after(layer.attention_norm, layer.qkv), stream, [normed, raised], qkv)?;
            let attention = Attention {
                layer: index,
                rotary: Some(&rotaries[own.rotation]),
                head_norms: layer.head_norms,
                window: own.window,
                cap: shape.score_cap,
            };
            backend.attend(attention, spans, qkv, attended)?;
            if index + 1 == shape.layers {
                // With the last keys and values stored, only rows that give logits matter.
                if spans.iter().all(|span| span.wanted == 0) {
                    return backend.end_unread();
                }
                backend.keep_wanted(spans, stream)?;
                backend.keep_wanted(spans, attended)?;
            }
            let up =
                Product { activation: Some(shape.activation), ..after(layer.mlp_norm, layer.up) };
            let attention_out = (layer.attention_out, layer.update_norms.map(|[norm, _]| norm));
            let down = (layer.down, layer.update_norms.map(|[_, norm]| norm));
            if shape.parallel {
                apply(backend, up, stream, [normed, raised], activated)?;
                add_update(backend, attention_out, attended, [normed, update], stream)?;
            } else {
                add_update(backend, attention_out, attended, [normed, update], stream)?;
                apply(backend, up, stream, [normed, raised], activated)?;
            }
            add_update(backend, down, activated, [normed, update], stream)?;
        }
        apply(backend, after(layout.final_norm, layout.head), stream, [normed, raised], update)?;
        backend.read(update, out)?;
        shape.logit_cap.into_iter().for_each(|cap| soften(out, cap));
        Ok(())
    }

    fn release(&mut self, slot: Slot) {
        self.backend.release(slot);
    }

    fn cache(&mut self, slot: Slot) -> Option<&mut KvCache> {
        self.backend.cache(slot)
    }
}
