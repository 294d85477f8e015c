//! Rows of input times a packed matrix, shared out among the threads.

use super::{
    Cores, Format, Isa, Matrix, Pool, activations::Scratch, disjoint::Disjoint,
    float_product::FloatProduct, integer_product::IntegerProduct, share::Share, simd::LANES,
};

/// Several tasks a thread even out a core that is shared with the game.
const TASKS_PER_THREAD: usize = 8;

/// `out[row] = matrix · input[row]`, for row-major `input` and `out`.
pub fn matmul(
    cores: &Cores,
    matrix: Matrix<'_>,
    input: &[f32],
    scratch: &mut Scratch,
    out: &mut [f32],
) {
    product(cores.isa, Some(&cores.pool), matrix, input, scratch, out);
}

/// The same, and with no `pool` on this thread alone, as within one of a pool's tasks.
pub(super) fn product(
    isa: Isa,
    pool: Option<&Pool>,
    matrix: Matrix<'_>,
    input: &[f32],
    scratch: &mut Scratch,
    out: &mut [f32],
) {
    let inputs = input.len() / matrix.columns;
    assert_eq!(out.len(), inputs * matrix.rows);
    if inputs == 0 {
        return;
    }
    let tile = isa.tile();
    let (tallest, width) = match matrix.format {
        Format::F16 => (tile.rows_for(1), 1),
        _ => (tile.rows, tile.panels_for(inputs)),
    };
    // Tiles of one height, since a low one spends most of its time fetching weights.
    let height = inputs.div_ceil(inputs.div_ceil(tallest));
    let blocks = scratch.quantise(isa, pool, matrix, input, height);
    let (panels, out) = (matrix.rows.div_ceil(LANES), Disjoint::new(out));
    let tasks = pool.map_or(1, |pool| pool.threads() * TASKS_PER_THREAD);
    let each = panels.div_ceil(tasks).next_multiple_of(width);
    let multiply = |task: usize| {
        let panels = task * each..panels.min((task + 1) * each);
        let share = Share { matrix, panels, inputs, height, out: &out };
        match matrix.format {
            Format::Q4 => isa.run(IntegerProduct::<4, 0> { share, blocks }),
            Format::Q4Shifted => isa.run(IntegerProduct::<4, 1> { share, blocks }),
            Format::Q8 => isa.run(IntegerProduct::<8, 0> { share, blocks }),
            Format::F16 => isa.run(FloatProduct { share, input }),
        }
    };
    match pool {
        Some(pool) => pool.run(panels.div_ceil(each), multiply),
        None => multiply(0),
    }
}
