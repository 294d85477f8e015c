// A norm that no product has taken in. A workgroup takes a row.

@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read> gain: array<f32>;
@group(0) @binding(2) var<storage, read> bias: array<f32>;
@group(0) @binding(3) var<storage, read_write> output: array<f32>;

const THREADS = 64u;

var<workgroup> partial: array<f32, THREADS>;

fn mean_over_threads(own: f32, thread: u32) -> f32 {
    workgroupBarrier();
    partial[thread] = own;
    workgroupBarrier();
    var sum = 0.0;
    for (var other = 0u; other < THREADS; other++) {
        sum += partial[other];
    }
    return sum / f32(WIDTH);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = group.x * WIDTH;
    var mean = 0.0;
    if CENTRED {
        for (var column = thread; column < WIDTH; column += THREADS) {
            mean += input[row + column];
        }
        mean = mean_over_threads(mean, thread);
    }
    var squares = 0.0;
    for (var column = thread; column < WIDTH; column += THREADS) {
        let value = input[row + column] - mean;
        squares += value * value;
    }
    let scale = inverseSqrt(mean_over_threads(squares, thread) + EPSILON);
    for (var column = thread; column < WIDTH; column += THREADS) {
        var value = (input[row + column] - mean) * scale * gain[column];
        if BIASED {
            value += bias[column];
        }
        output[row + column] = value;
    }
}
