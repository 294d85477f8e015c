//! A model with made-up weights, and how a back end's results and speed on it are measured.

use std::{
    rc::Rc,
    time::{Duration, Instant},
};

use bytemuck::{cast_slice, cast_slice_mut};
use rand::{Rng, SeedableRng, rngs::StdRng};
use serde_json::json;

use super::Blueprint;
use crate::{
    error::{Error, Result},
    kernel::{BLOCK, Cores, Format, LANES, pack},
    model::{
        language::CHUNK,
        network::{Layout, Network, Shape, Slot, Span},
        weights::{Packed, Plan, Use},
    },
};

/// Tokens in the context while decoding is timed.
const DEPTH: usize = 2 * CHUNK;
const DECODED: usize = 64;
/// Timing stops after this, so that a slow back end is soon over with.
const ENOUGH: Duration = Duration::from_millis(400);

/// A width, a number of layers and a vocabulary.
type Size = [usize; 3];
/// The default model's.
pub const FULL: Size = [2048, 24, 49_152];
/// A twelfth of that, which still outgrows a CPU's caches as a real model does.
pub const SMALL: Size = [2048, 2, 4096];

pub fn random_model(
    cores: &Cores,
    [width, layers, vocabulary]: Size,
    format: Format,
) -> Result<(Blueprint, Rc<Packed>)> {
    let config = json!({
        "model_type": "llama",
        "hidden_size": width,
        "intermediate_size": 4 * width,
        "num_attention_heads": width / 64,
        "num_hidden_layers": layers,
        "vocab_size": vocabulary,
        "tie_word_embeddings": true,
    });
    let (shape, mut plan) = (Shape::decoder("the trial model", &config)?, Plan::default());
    let layout = Layout::plan(&mut plan, &shape, false);
    plan.choose_formats(|_| format);

    // Drawing from a few packed blocks is far quicker than packing every weight.
    const KINDS: usize = 256;
    let mut random = StdRng::seed_from_u64(0);
    let floats: Vec<f32> =
        (0..LANES * BLOCK * KINDS).map(|_| random.random_range(-0.03..0.03)).collect();
    let packed = Packed::filled(plan, |weight, bytes| {
        if weight.role == Use::Vector {
            return cast_slice_mut::<u8, f32>(bytes).fill_with(|| random.random_range(0.5..1.5));
        }
        let blocks = pack(cores, weight.format, &floats, BLOCK);
        let blocks: Vec<&[u8]> = cast_slice(&blocks).chunks(2 * blocks.len() / KINDS).collect();
        for block in bytes.chunks_exact_mut(blocks[0].len()) {
            block.copy_from_slice(blocks[random.random_range(0..KINDS)]);
        }
    });
    let packed = packed.map_err(|cause| Error::model(format!("no memory for a trial: {cause}")))?;
    Ok((
        Blueprint {
            shape,
            layout,
            positions: DEPTH + DECODED,
            has_four_bits: format == Format::Q4,
        },
        Rc::new(packed),
    ))
}

fn feed(network: &mut dyn Network, span: Span, tokens: usize, out: &mut Vec<f32>) -> Result<()> {
    let positions = span.start..span.start + span.len;
    let ids: Vec<u32> = positions.map(|at| ((at * 7919 + 100) % tokens.min(4096)) as u32).collect();
    network.forward(&ids, &[span], out)
}

/// The root-mean-square difference over the spread of `expected`. Logits are compared about
/// their means, as a shift changes no probability.
pub fn distance(found: &[f32], expected: &[f32]) -> f32 {
    if found.len() != expected.len() {
        return f32::INFINITY;
    }
    let spread = |values: &[f32]| {
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        values.iter().map(|value| (value - mean).powi(2)).sum::<f32>().sqrt()
    };
    spread(&found.iter().zip(expected).map(|(a, b)| a - b).collect::<Vec<_>>()) / spread(expected)
}

/// The worst [`distance`] of `gpu` from `cpu` over a prompt, a draft and a plain step. These use
/// every size of tile, so they also have all shaders compiled before a player waits.
pub fn disagreement(gpu: &mut dyn Network, cpu: &mut dyn Network, tokens: usize) -> Result<f32> {
    let (slot, mut expected, mut found) = (Slot(0), Vec::new(), Vec::new());
    feed(cpu, Span { slot, start: 0, len: 15, wanted: 11 }, tokens, &mut expected)?;
    let mut worst = 0.0;
    for (start, len, wanted) in [(0, 9, 5), (9, 1, 1), (10, 4, 4), (13, 2, 1)] {
        feed(gpu, Span { slot, start, len, wanted }, tokens, &mut found)?;
        let expected = &expected[(start + len - wanted - 4) * tokens..][..wanted * tokens];
        let distance = distance(&found, expected);
        worst = if distance.is_nan() { f32::INFINITY } else { distance.max(worst) };
    }
    gpu.release(slot);
    cpu.release(slot);
    Ok(worst)
}

/// Tokens a second in prefill and in decode, each from the median step.
pub fn speeds(network: &mut dyn Network, tokens: usize) -> Result<[f64; 2]> {
    let (slot, mut out) = (Slot(0), Vec::new());
    let mut rate = |len: usize, starts: &mut dyn Iterator<Item = usize>| {
        let (began, mut times) = (Instant::now(), Vec::new());
        for start in starts {
            let step = Instant::now();
            feed(network, Span { slot, start, len, wanted: 1 }, tokens, &mut out)?;
            times.push(step.elapsed());
            if times.len() >= DEPTH / CHUNK && began.elapsed() > ENOUGH {
                break;
            }
        }
        times.sort();
        Ok::<f64, Error>(len as f64 / times[(times.len() - 1) / 2].as_secs_f64())
    };
    Ok([
        rate(CHUNK, &mut (0..DEPTH).step_by(CHUNK).cycle().take(16))?,
        rate(1, &mut (DEPTH..DEPTH + DECODED))?,
    ])
}
