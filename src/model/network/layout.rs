//! Where each decoder family keeps its weights.

use super::{
    Shape,
    backend::{Linear, Norm},
    shape::{Family, Scales},
};
use crate::{
    kernel::NormKind,
    model::weights::{Order, Part, Plan, WeightId},
};

#[derive(Clone)]
pub struct Layer {
    pub attention_norm: Norm,
    pub qkv: Linear,
    pub head_norms: Option<[Norm; 2]>,
    pub attention_out: Linear,
    pub mlp_norm: Norm,
    pub up: Linear,
    pub down: Linear,
    /// Norms of what attention and the MLP add to the stream.
    pub update_norms: Option<[Norm; 2]>,
}

#[derive(Clone)]
pub struct Layout {
    pub embedding: WeightId,
    pub layers: Vec<Layer>,
    pub final_norm: Norm,
    pub head: Linear,
}

struct Names {
    embedding: &'static str,
    layers: &'static str,
    norms: [&'static str; 2],
    update_norms: [&'static str; 2],
    qkv: &'static [&'static str],
    head_norms: [&'static str; 2],
    attention_out: &'static str,
    up: &'static [&'static str],
    down: &'static str,
    final_norm: &'static str,
    head: &'static str,
}

const HUB: Names = Names {
    embedding: "model.embed_tokens.weight",
    layers: "model.layers",
    norms: ["input_layernorm", "post_attention_layernorm"],
    update_norms: ["post_attention_layernorm", "post_feedforward_layernorm"],
    qkv: &["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    head_norms: ["self_attn.q_norm", "self_attn.k_norm"],
    attention_out: "self_attn.o_proj",
    up: &["mlp.gate_proj", "mlp.up_proj"],
    down: "mlp.down_proj",
    final_norm: "model.norm",
    head: "lm_head.weight",
};

const NEOX: Names = Names {
    embedding: "gpt_neox.embed_in.weight",
    layers: "gpt_neox.layers",
    qkv: &["attention.query_key_value"],
    attention_out: "attention.dense",
    up: &["mlp.dense_h_to_4h"],
    down: "mlp.dense_4h_to_h",
    final_norm: "gpt_neox.final_layer_norm",
    head: "embed_out.weight",
    ..HUB
};

const GGUF: Names = Names {
    embedding: "token_embd.weight",
    layers: "blk",
    norms: ["attn_norm", "ffn_norm"],
    update_norms: ["post_attention_norm", "post_ffw_norm"],
    qkv: &["attn_q", "attn_k", "attn_v"],
    head_norms: ["attn_q_norm", "attn_k_norm"],
    attention_out: "attn_output",
    up: &["ffn_gate", "ffn_up"],
    down: "ffn_down",
    final_norm: "output_norm",
    head: "output.weight",
};

impl Layout {
    pub fn plan(plan: &mut Plan, shape: &Shape, gguf: bool) -> Self {
        let Shape { family, vocabulary, width, inner, heads, epsilon, .. } = *shape;
        let names = match (family, gguf) {
            (Family::NeoX, _) => NEOX,
            (Family::Phi3, true) => Names { qkv: &["attn_qkv"], up: &["ffn_up"], ..GGUF },
            (_, true) => GGUF,
            (Family::Phi3, false) => {
                Names { qkv: &["self_attn.qkv_proj"], up: &["mlp.gate_up_proj"], ..HUB }
            }
            (Family::Gemma2 | Family::Gemma3, false) => {
                Names { norms: ["input_layernorm", "pre_feedforward_layernorm"], ..HUB }
            }
            (_, false) => HUB,
        };
        let kind = if family == Family::NeoX { NormKind::Layer } else { NormKind::Rms };
        let norm = |plan: &mut Plan, module: &str, width: usize| {
            let norm = Norm::plan(plan, module, width, kind, epsilon);
            // GGUF's converter has added this already.
            if family.is_gemma() && !gguf {
                plan.offset(norm.gain, 1.0);
            }
            norm
        };
        let raised_rows = if shape.activation.is_gated() { 2 * inner } else { inner };
        let paired = |heads: usize| {
            if gguf && family == Family::Llama {
                Order::RotaryPairs { heads }
            } else {
                Order::Plain
            }
        };
        let layer = |index: usize| {
            let name = |module: &str| format!("{}.{index}.{module}", names.layers);
            let qkv = match names.qkv {
                [query, key, value] => vec![
                    Part::new(name(query), heads.out_width()).ordered(paired(heads.queries)),
                    Part::new(name(key), heads.shared * heads.size).ordered(paired(heads.shared)),
                    Part::new(name(value), heads.shared * heads.size),
                ],
                fused if family == Family::Phi3 => {
                    vec![Part::new(name(fused[0]), heads.qkv_width())]
                }
                fused => vec![
                    Part::new(name(fused[0]), heads.qkv_width())
                        .ordered(Order::ByHead { heads: heads.queries }),
                ],
            };
            let up: Vec<Part> = names
                .up
                .iter()
                .map(|module| Part::new(name(module), raised_rows / names.up.len()))
                .collect();
            let out_bias = shape.attention_bias && family != Family::Qwen2;
            Layer {
                update_norms: family
                    .is_gemma()
                    .then(|| names.update_norms.map(|module| norm(plan, &name(module), width))),
                attention_norm: norm(plan, &name(names.norms[0]), width),
                qkv: Linear::plan(plan, &qkv, width, shape.attention_bias),
                head_norms: matches!(family, Family::Qwen3 | Family::Gemma3)
                    .then(|| names.head_norms.map(|module| norm(plan, &name(module), heads.size))),
                attention_out: Linear::plan(
                    plan,
                    &[Part::new(name(names.attention_out), width)],
                    heads.out_width(),
                    out_bias,
                ),
                mlp_norm: norm(plan, &name(names.norms[1]), width),
                up: Linear::plan(plan, &up, width, shape.mlp_bias),
                down: Linear::plan(
                    plan,
                    &[Part::new(name(names.down), width)],
                    inner,
                    shape.mlp_bias,
                ),
            }
        };
        let layers: Vec<Layer> = (0..shape.layers).map(layer).collect();
        let final_norm = norm(plan, names.final_norm, width);
        let embedding = plan.table(names.embedding, vocabulary, width);
        let head = if shape.tied { embedding } else { plan.table(names.head, vocabulary, width) };
        let Scales { queries, updates, logits, embedding: raised } = shape.scales;
        for layer in &layers {
            // A norm of the queries would undo a scale that came before it.
            let normed = layer.head_norms.map(|[norm, _]| Linear { weight: norm.gain, bias: None });
            for (linear, scale) in [
                (normed.unwrap_or(layer.qkv), queries),
                (layer.attention_out, updates),
                (layer.down, updates),
            ] {
                linear.bias.iter().chain([&linear.weight]).for_each(|id| plan.scale(*id, 0, scale));
            }
        }
        plan.scale(embedding, 0, raised);
        plan.scale(final_norm.gain, 0, if shape.tied { logits / raised } else { logits });
        Self { embedding, layers, final_norm, head: Linear { weight: head, bias: None } }
    }
}
