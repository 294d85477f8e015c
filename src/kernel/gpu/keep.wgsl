// Moves the wanted rows to the front. A thread moves one column, in order, so none is overwritten too soon.

// How many rows are wanted, then their numbers.
@group(0) @binding(0) var<storage, read> wanted: array<u32>;
@group(0) @binding(1) var<storage, read_write> rows: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < WIDTH {
        for (var row = 0u; row < wanted[0]; row++) {
            rows[row * WIDTH + id.x] = rows[wanted[1u + row] * WIDTH + id.x];
        }
    }
}
