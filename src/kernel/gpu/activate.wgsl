// An activation that no product has taken in.

@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < WIDTH {
        let at = id.y * WIDTH * select(1u, 2u, GATED) + id.x;
        var value = activated(input[at]);
        if GATED {
            value *= input[at + WIDTH];
        }
        output[id.y * WIDTH + id.x] = value;
    }
}
