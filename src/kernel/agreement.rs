//! Every instruction set against the portable code. It needs no other module, so it is also
//! the test to run under an emulator.

use super::*;

/// Neither fills its last panel or band.
const ROWS: usize = 149;
const COLUMNS: usize = 352;

fn outputs(isa: Isa) -> Vec<f32> {
    let cores = Cores { pool: Pool::new(2).unwrap(), isa };
    let wave = |count: usize, step: f32| -> Vec<f32> {
        (0..count).map(|at| (at as f32 * step).sin()).collect()
    };
    let mut all = Vec::new();
    for format in [Format::Q4, Format::Q4Shifted, Format::Q8, Format::F16] {
        let packed = pack(&cores, format, &wave(ROWS * COLUMNS, 0.7), COLUMNS);
        for inputs in (1..=13).chain([25]) {
            let (matrix, mut out) = (
                Matrix::new(format, ROWS, COLUMNS, bytemuck::cast_slice(&packed)),
                vec![0.0; inputs * ROWS],
            );
            matmul(&cores, matrix, &wave(inputs * COLUMNS, 1.3), &mut Scratch::default(), &mut out);
            all.extend(out);
        }
    }
    let heads = Heads { queries: 3, shared: 1, size: 96 };
    let qkv = wave(70 * heads.qkv_width(), 0.3);
    let (mut attended, mut activated) = (vec![0.0; 70 * heads.out_width()], vec![0.0; 70 * 144]);
    for is_narrow in [true, false] {
        let mut cache = KvCache::new(1, heads, 70, is_narrow).unwrap();
        cache.write(&cores, 0, 0, &qkv);
        attend(&cores, heads, (&cache, 0), &qkv, |row| 0..row + 1, None, &mut attended);
        all.extend(&attended);
    }
    activate(&cores, Activation::GatedSilu, &attended, 144, &mut activated);
    normalise(&cores, NormKind::Layer, 1e-2, &[1.5; 144], &mut activated);
    [all, activated].concat()
}

#[test]
fn every_instruction_set_agrees_with_the_portable_code() {
    let expected = outputs(Isa::Portable);
    for isa in Isa::detected() {
        assert!(
            outputs(isa).iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4),
            "{}",
            isa.name()
        );
        println!("{} agrees", isa.name());
    }
    if std::env::var_os("TOWNSFOLK_KERNEL").is_none() {
        assert_eq!(Isa::best().name(), Isa::detected()[0].name());
    }
}
