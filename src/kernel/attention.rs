//! Scaled dot-product attention over a [`KvCache`].

use std::{cell::RefCell, ops::Range};

use super::{
    Cores, Heads, KvCache,
    byte_attention::{Buffers, attend_to_bytes},
    cache::Head,
    disjoint::Disjoint,
    float_attention::FloatAttention,
    queries::Queries,
};

const ROWS_PER_TASK: usize = 48;

thread_local! {
    static BUFFERS: RefCell<Buffers> = RefCell::default();
}

/// Attends from each row of `qkv`, whose keys and values are in `cache` already.
/// `visible` gives the positions that a row sees, whose end never falls. Scores stay within `cap`.
pub fn attend(
    cores: &Cores,
    heads: Heads,
    (cache, layer): (&KvCache, usize),
    qkv: &[f32],
    visible: impl Fn(usize) -> Range<usize> + Sync,
    cap: Option<f32>,
    out: &mut [f32],
) {
    let count = qkv.len() / heads.qkv_width();
    let stretches = count.div_ceil(ROWS_PER_TASK);
    let (out, group) = (&Disjoint::new(out), heads.queries / heads.shared);
    cores.pool.run(heads.shared * stretches, |task| {
        let (head, first) = (task / stretches, task % stretches * ROWS_PER_TASK);
        let numbers = first * group..count.min(first + ROWS_PER_TASK) * group;
        let queries = &Queries { heads, head, numbers, qkv, visible: &visible, cap, out };
        BUFFERS.with_borrow_mut(|buffers| match cache.head(layer, head) {
            Head::Floats { keys, values } => {
                cores.isa.run(FloatAttention { queries, keys, values, scores: &mut buffers.scores })
            }
            Head::Bytes { keys, values, scales } => {
                attend_to_bytes(cores.isa, queries, [keys, values], scales, buffers)
            }
        });
    });
}
