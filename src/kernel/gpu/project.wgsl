// A product with packed weights, as `kernel/layout.rs` lays them out. It can also do the RMS norm
// before it, and the gate or the sum after it.
//
// A workgroup takes one panel of sixteen rows (two if gated) and TOKENS inputs. Sixteen threads
// share a block, with four rows and eight columns each, so that neighbours read neighbouring bytes.

@group(0) @binding(0) var<storage, read> weights: array<vec4u>;
@group(0) @binding(1) var<storage, read> input: array<vec4f>;
@group(0) @binding(2) var<storage, read> gain: array<vec4f>;
@group(0) @binding(3) var<storage, read> bias: array<f32>;
@group(0) @binding(4) var<storage, read_write> output: array<f32>;

const Q4 = 0u;
const Q4_SHIFTED = 1u;
const Q8 = 2u;
const F16 = 3u;

const BLOCKS = COLUMNS / 32u;
const BLOCKS_AT_ONCE = THREADS / 16u;
const STEPS = (BLOCKS + BLOCKS_AT_ONCE - 1u) / BLOCKS_AT_ONCE;
const PANELS = select(1u, 2u, GATED);
const PRODUCTS = TOKENS * PANELS;
// The inputs' squares follow the products, four tokens to an entry.
const SUMS = PRODUCTS + select(0u, (TOKENS + 3u) / 4u, NORMED);

var<workgroup> partial: array<vec4f, SUMS * THREADS>;

// Four rows by eight columns, a column to a vector.
struct Tile { low: mat4x4f, high: mat4x4f }

fn four_rows(at: u32, quarter: u32) -> vec4f {
    let words = weights[at + quarter / 2u];
    let own = select(words.xy, words.zw, quarter % 2u == 1u);
    return vec4f(unpack2x16float(own.x), unpack2x16float(own.y));
}

// Each level is put into the mantissa of a 16-bit float, as integers convert slowly on GPUs.
fn unpacked(words: vec4u, mask: u32, exponent: u32, scale: vec4f, offset: vec4f) -> mat4x4f {
    let even = (words & vec4u(mask)) | vec4u(exponent);
    let odd = ((words >> vec4u(8u)) & vec4u(mask)) | vec4u(exponent);
    let a = transpose(mat4x2f(unpack2x16float(even.x), unpack2x16float(even.y), unpack2x16float(even.z), unpack2x16float(even.w)));
    let b = transpose(mat4x2f(unpack2x16float(odd.x), unpack2x16float(odd.y), unpack2x16float(odd.z), unpack2x16float(odd.w)));
    return mat4x4f(fma(a[0], scale, offset), fma(b[0], scale, offset), fma(a[1], scale, offset), fma(b[1], scale, offset));
}

fn four_columns(at: u32, quarter: u32) -> mat4x4f {
    return mat4x4f(four_rows(at, quarter), four_rows(at + 2u, quarter), four_rows(at + 4u, quarter), four_rows(at + 6u, quarter));
}

fn tile(block: u32, quarter: u32, part: u32) -> Tile {
    let at = block * BLOCK_VECTORS;
    if FORMAT == F16 {
        return Tile(four_columns(at + 16u * part, quarter), four_columns(at + 16u * part + 8u, quarter));
    }
    let scale = four_rows(at, quarter);
    if FORMAT == Q8 {
        let first = at + 2u + 8u * part + quarter;
        let offset = -(1024.0 + 128.0) * scale;
        return Tile(
            unpacked(weights[first], 0x00ff00ffu, 0x64006400u, scale, offset),
            unpacked(weights[first + 4u], 0x00ff00ffu, 0x64006400u, scale, offset),
        );
    }
    var centre = vec4f();
    if FORMAT == Q4_SHIFTED {
        centre = four_rows(at + 2u, quarter);
    }
    let words = weights[at + BLOCK_VECTORS - 16u + 4u * part + quarter];
    return Tile(
        unpacked(words, 0x000f000fu, 0x64006400u, scale, centre - (1024.0 + 8.0) * scale),
        unpacked(words, 0x00f000f0u, 0x54005400u, scale, centre - (64.0 + 8.0) * scale),
    );
}

fn multiply_add(columns: mat4x4f, values: vec4f, sum: vec4f) -> vec4f {
    return fma(columns[3], values.wwww, fma(columns[2], values.zzzz, fma(columns[1], values.yyyy, fma(columns[0], values.xxxx, sum))));
}

fn total(sum: u32, row: u32) -> f32 {
    var whole = 0.0;
    for (var slice = 0u; slice < 16u; slice++) {
        whole += partial[sum * THREADS + 4u * slice + row / 4u][row % 4u];
    }
    return whole;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let quarter = thread % 4u;
    let part = thread / 4u % 4u;
    let first_token = group.x * TOKENS;
    var sums: array<vec4f, SUMS>;
    for (var step = 0u; step < STEPS; step++) {
        let block = step * BLOCKS_AT_ONCE + thread / 16u;
        if BLOCKS % BLOCKS_AT_ONCE == 0u || block < BLOCKS {
            let first = tile(group.y * BLOCKS + block, quarter, part);
            var second = first;
            if GATED {
                second = tile((group.y + WIDTH / 16u) * BLOCKS + block, quarter, part);
            }
            let column = 8u * block + 2u * part;
            for (var token = 0u; token < TOKENS; token++) {
                let at = (first_token + token) * (COLUMNS / 4u) + column;
                var low = input[at];
                var high = input[at + 1u];
                if NORMED {
                    let lane = vec4f(vec4u(0u, 1u, 2u, 3u) == vec4u(token % 4u));
                    sums[PRODUCTS + token / 4u] += lane * (dot(low, low) + dot(high, high));
                    low *= gain[column];
                    high *= gain[column + 1u];
                }
                sums[token] = multiply_add(first.high, high, multiply_add(first.low, low, sums[token]));
                if GATED {
                    sums[TOKENS + token] = multiply_add(second.high, high, multiply_add(second.low, low, sums[TOKENS + token]));
                }
            }
        }
    }

    for (var sum = 0u; sum < SUMS; sum++) {
        partial[sum * THREADS + thread] = sums[sum];
    }
    workgroupBarrier();
    if THREADS > 64u {
        for (var own = thread; own < 64u * SUMS; own += THREADS) {
            let at = own / 64u * THREADS + own % 64u;
            var folded = partial[at];
            for (var next = 64u; next < THREADS; next += 64u) {
                folded += partial[at + next];
            }
            partial[at] = folded;
        }
        workgroupBarrier();
    }

    for (var own = thread; own < 16u * TOKENS; own += THREADS) {
        let token = own / 16u;
        let row = FIRST_ROW + 16u * group.y + own % 16u;
        if row < WIDTH {
            var scale = 1.0;
            if NORMED {
                scale = inverseSqrt(total(PRODUCTS + token / 4u, token % 4u) / f32(COLUMNS) + EPSILON);
            }
            var value = scale * total(token, own % 16u);
            if BIASED {
                value += bias[row];
            }
            if GATED {
                var gated = scale * total(TOKENS + token, own % 16u);
                if BIASED {
                    gated += bias[WIDTH + row];
                }
                value = activated(value) * gated;
            }
            let at = (first_token + token) * WIDTH + row;
            if ADDS {
                value += output[at];
            }
            output[at] = value;
        }
    }
}
