// The activations of `kernel/pointwise.rs`, without their gates.

const SILU = 0u;
const GELU_TANH = 1u;

fn activated(x: f32) -> f32 {
    if ACTIVATION == SILU {
        return x / (1.0 + exp(min(-x, 80.0)));
    }
    if ACTIVATION == GELU_TANH {
        return x / (1.0 + exp(min(-1.5957692 * (x + 0.044715 * x * x * x), 80.0)));
    }
    let z = abs(x) * 0.70710678;
    let t = 1.0 / (1.0 + 0.3275911 * z);
    let series = t * (0.2548296 + t * (-0.28449672 + t * (1.4214138 + t * (-1.4531521 + t * 1.0614054))));
    return 0.5 * (x + abs(x) * (1.0 - series * exp(-z * z)));
}
