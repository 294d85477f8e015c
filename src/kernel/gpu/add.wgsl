// Adds rows to rows.

@group(0) @binding(0) var<storage, read> update: array<f32>;
@group(0) @binding(1) var<storage, read_write> rows: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < WIDTH {
        rows[id.y * WIDTH + id.x] += update[id.y * WIDTH + id.x];
    }
}
