use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::cast_slice;
use candle_core::{
    Device, Tensor,
    quantized::{GgmlDType, QTensor, ggml_file::qtensor_from_ggml},
};
use rand::{Rng, SeedableRng, rngs::StdRng};

use super::*;

const FORMATS: [Format; 4] = [Format::Q4, Format::Q4Shifted, Format::Q8, Format::F16];

fn noise(count: usize, seed: u64) -> Vec<f32> {
    let mut random = StdRng::seed_from_u64(seed);
    (0..count).map(|_| (0..4).map(|_| random.random::<f32>() - 0.5).sum()).collect()
}

fn cores(isa: Isa, threads: usize) -> Cores {
    Cores { pool: Pool::new(threads).unwrap(), isa }
}

fn unpacked(matrix: Matrix<'_>) -> Vec<f32> {
    let mut weights = vec![0.0; matrix.rows * matrix.columns];
    weights.chunks_mut(matrix.columns).enumerate().for_each(|(row, out)| matrix.read_row(row, out));
    weights
}

fn tensor(values: &[f32], columns: usize) -> Tensor {
    Tensor::from_slice(values, (values.len() / columns, columns), &Device::Cpu).unwrap()
}

fn flat(tensor: Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

fn relative_error(found: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(found.len(), expected.len());
    let differences: Vec<f32> = found.iter().zip(expected).map(|(a, b)| a - b).collect();
    (dot(&differences, &differences) / dot(expected, expected)).sqrt()
}

fn product(cores: &Cores, matrix: Matrix<'_>, input: &[f32]) -> Vec<f32> {
    let mut out = vec![0.0; input.len() / matrix.columns * matrix.rows];
    matmul(cores, matrix, input, &mut Scratch::default(), &mut out);
    out
}

#[test]
fn products_match_candle_and_no_row_depends_on_its_batch() {
    for (isa, format) in
        Isa::detected().into_iter().flat_map(|isa| FORMATS.map(|format| (isa, format)))
    {
        for (rows, columns) in [(16, 32), (37, 96), (80, 576), (1100, 288)] {
            let (one, three) = (cores(isa, 1), cores(isa, 3));
            let packed = pack(&one, format, &noise(rows * columns, 1), columns);
            let matrix = Matrix::new(format, rows, columns, cast_slice(&packed));
            let input = noise(15 * columns, 2);
            let together = product(&three, matrix, &input);
            let expected = flat(
                tensor(&input, columns)
                    .matmul(&tensor(&unpacked(matrix), columns).t().unwrap())
                    .unwrap(),
            );
            let allowed = if format == Format::F16 { 1e-5 } else { 0.01 };
            assert!(
                relative_error(&together, &expected) < allowed,
                "{} {format:?} {rows}x{columns}",
                isa.name()
            );
            for batch in [1, 2, 3, 5] {
                let apart: Vec<f32> = input
                    .chunks(batch * columns)
                    .flat_map(|rows| product(&one, matrix, rows))
                    .collect();
                assert_eq!(apart, together, "{} {format:?} in batches of {batch}", isa.name());
            }
        }
    }
}

#[test]
fn the_largest_weights_times_the_largest_inputs_do_not_saturate() {
    for (isa, format) in
        Isa::detected().into_iter().flat_map(|isa| FORMATS.map(|format| (isa, format)))
    {
        for sign in [1.0, -1.0] {
            let weights: Vec<f32> =
                (0..LANES * BLOCK).map(|at| if at % BLOCK == 0 { -1.001 } else { 1.0 }).collect();
            let packed = pack(&cores(isa, 1), format, &weights, BLOCK);
            let matrix = Matrix::new(format, LANES, BLOCK, cast_slice(&packed));
            let expected: f32 = unpacked(matrix)[..BLOCK].iter().sum::<f32>() * sign;
            assert!(
                relative_error(
                    &product(&cores(isa, 1), matrix, &[sign; BLOCK]),
                    &[expected; LANES]
                ) < 0.01,
                "{} {format:?}",
                isa.name()
            );
        }
    }
}

#[test]
fn quantising_beats_ggml_and_keeps_what_ggml_quantised() {
    let (cores, columns) = (cores(Isa::best(), 1), 256);
    let weights = noise(32 * columns, 3);
    let through = |format, weights: &[f32]| {
        unpacked(Matrix::new(
            format,
            32,
            columns,
            cast_slice(&pack(&cores, format, weights, columns)),
        ))
    };
    for (format, kind) in [
        (Format::Q4, GgmlDType::Q4_0),
        (Format::Q8, GgmlDType::Q8_0),
        (Format::Q4Shifted, GgmlDType::Q4K),
    ] {
        let theirs = flat(
            QTensor::quantize(&tensor(&weights, columns), kind)
                .unwrap()
                .dequantize(&Device::Cpu)
                .unwrap(),
        );
        assert!(relative_error(&through(format, &theirs), &theirs) < 1e-3, "{kind:?}");
        if format != Format::Q4Shifted {
            assert!(
                relative_error(&through(format, &weights), &weights)
                    < relative_error(&theirs, &weights),
                "{kind:?}"
            );
        }
    }
    assert!(through(Format::Q4, &vec![0.0; 32 * columns]).iter().all(|&weight| weight == 0.0));
}

#[test]
fn weights_reach_a_gpu_unchanged() {
    for (format, kind) in
        FORMATS.into_iter().zip([GgmlDType::Q4_0, GgmlDType::Q4_1, GgmlDType::Q8_0, GgmlDType::F16])
    {
        let packed = pack(&cores(Isa::best(), 1), format, &noise(20 * 64, 4), 64);
        let matrix = Matrix::new(format, 20, 64, cast_slice(&packed));
        let exported =
            qtensor_from_ggml(kind, cast_slice(&matrix.to_ggml()), vec![20, 64], &Device::Cpu)
                .unwrap();
        assert!(
            relative_error(&flat(exported.dequantize(&Device::Cpu).unwrap()), &unpacked(matrix))
                < 1e-3,
            "{format:?}"
        );
    }
}

#[test]
fn attention_matches_candle_and_does_not_depend_on_chunking() {
    let (heads, positions) = (Heads { queries: 6, shared: 2, size: 96 }, 300);
    let qkv = noise(positions * heads.qkv_width(), 5);
    let all = tensor(&qkv, heads.qkv_width());
    let part =
        |index: usize| all.narrow(1, index * heads.size, heads.size).unwrap().contiguous().unwrap();
    let mask: Vec<f32> = (0..positions * positions)
        .map(|at| if at % positions > at / positions { -1e9 } else { 0.0 })
        .collect();
    let head = |query: usize| {
        let scores = part(query).matmul(&part(6 + query / 3).t().unwrap()).unwrap()
            / (heads.size as f64).sqrt();
        candle_nn::ops::softmax_last_dim(&(scores + tensor(&mask, positions)).unwrap())
            .unwrap()
            .matmul(&part(8 + query / 3))
            .unwrap()
    };
    let expected = flat(Tensor::cat(&(0..6).map(head).collect::<Vec<_>>(), 1).unwrap());

    for (isa, is_narrow) in Isa::detected().into_iter().flat_map(|isa| [(isa, false), (isa, true)])
    {
        let run = |threads: usize, chunk: usize| {
            let (cores, mut cache) =
                (cores(isa, threads), KvCache::new(2, heads, positions, is_narrow).unwrap());
            // What an earlier sequence left in the cache must not show through.
            cache.write(&cores, 1, 0, &noise(qkv.len(), threads as u64));
            let mut out = vec![0.0; expected.len()];
            for (index, (rows, out)) in qkv
                .chunks(chunk * heads.qkv_width())
                .zip(out.chunks_mut(chunk * heads.out_width()))
                .enumerate()
            {
                cache.write(&cores, 1, index * chunk, rows);
                attend(
                    &cores,
                    heads,
                    (&cache, 1),
                    rows,
                    |row| 0..index * chunk + row + 1,
                    None,
                    out,
                );
            }
            out
        };
        let whole = run(2, positions);
        assert!(
            relative_error(&whole, &expected) < if is_narrow { 2e-2 } else { 1e-3 },
            "{}",
            isa.name()
        );
        assert!(whole == run(1, 1) && whole == run(3, 7), "{}", isa.name());
    }
}

#[test]
fn a_saved_cache_attends_the_same_in_a_cache_of_another_size() {
    let (cores, heads) = (cores(Isa::best(), 1), Heads { queries: 2, shared: 2, size: 32 });
    let qkv = noise(21 * heads.qkv_width(), 6);
    for is_narrow in [false, true] {
        let [mut first, mut second] =
            [40, 100].map(|positions| KvCache::new(2, heads, positions, is_narrow).unwrap());
        first.write(&cores, 1, 0, &qkv);
        let mut saved = Vec::new();
        first.save(21, &mut saved).unwrap();
        assert_eq!(saved.len() as u64, first.saved_bytes(21));
        second.load(21, &mut &saved[..]).unwrap();
        let [first, second] = [first, second].map(|cache| {
            let mut out = vec![0.0; 21 * heads.out_width()];
            attend(&cores, heads, (&cache, 1), &qkv, |row| 0..row + 1, None, &mut out);
            out
        });
        assert!(first == second && first.iter().all(|value| value.is_finite()));
        assert!(largest(&first) > 0.1);
    }
}

#[test]
fn activations_match_candle() {
    let input: Vec<f32> = (0..400).map(|at| (at as f32 - 200.0).powi(3) / 4e4).collect();
    let whole = tensor(&input, 400);
    let cases = [
        (Activation::Gelu, whole.gelu_erf()),
        (Activation::GeluTanh, whole.gelu()),
        (Activation::GatedSilu, candle_nn::ops::swiglu(&whole)),
    ];
    for (kind, expected) in cases {
        let expected = flat(expected.unwrap());
        for isa in Isa::detected() {
            let mut out = vec![0.0; expected.len()];
            activate(&cores(isa, 1), kind, &input, expected.len(), &mut out);
            assert!(
                out.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-5 * (1.0 + b.abs())),
                "{kind:?}"
            );
        }
    }
}

#[test]
fn the_pool_runs_each_task_once_and_outlives_a_panic() {
    let pool = Pool::new(4).unwrap();
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(
            || pool.run(8, |task| assert_ne!(task, 5))
        ))
        .is_err()
    );
    for tasks in (0..500).map(|round| round % 23) {
        let runs: Vec<AtomicUsize> = (0..tasks).map(|_| AtomicUsize::new(0)).collect();
        pool.run(tasks, |task| _ = runs[task].fetch_add(1, Relaxed));
        assert!(runs.iter().all(|count| count.load(Relaxed) == 1));
    }
}
