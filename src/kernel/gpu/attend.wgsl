// Causal attention for every sequence of a batch at once. A workgroup takes one head of one row.
//
// STORES puts the row's keys and values into the cache, and ATTENDS reads it. They can be one
// dispatch only where no row needs another's keys.

@group(0) @binding(0) var<storage, read> qkv: array<f32>;
// For each row its position and where its sequence's list of cells begins; then those lists.
@group(0) @binding(1) var<storage, read> batch: array<u32>;
@group(0) @binding(2) var<storage, read> turns: array<f32>;
@group(0) @binding(3) var<storage, read> query_gain: array<f32>;
@group(0) @binding(4) var<storage, read> key_gain: array<f32>;
// A cell holds a position's keys and then its values, as 16-bit floats.
@group(0) @binding(5) var<storage, read_write> cache: array<vec4u>;
@group(0) @binding(6) var<storage, read_write> output: array<vec4f>;

// Vectors of the cache in a head.
const LANES = SIZE / 8u;
const CELL = 2u * SHARED * LANES;
const SLICES = THREADS / LANES;
const LOWEST = -1e30;

var<workgroup> query: array<vec4f, SIZE / 4u>;
var<workgroup> scores: array<f32, THREADS>;
var<workgroup> cells: array<u32, THREADS>;
var<workgroup> tops: array<f32, 16>;
var<workgroup> mixes: array<vec4f, 2u * THREADS>;

fn gained(head: u32, at: u32, is_key: bool) -> f32 {
    if NORMED {
        return qkv[head + at] * select(query_gain[at], key_gain[at], is_key);
    }
    return qkv[head + at];
}

fn turned(head: u32, at: u32, position: u32, is_key: bool) -> f32 {
    let half = TURNED / 2u;
    let own = gained(head, at, is_key);
    if TURNED < SIZE && at >= TURNED {
        return own;
    }
    let angle = position * TURNED + at % half;
    let other = gained(head, (at + half) % TURNED, is_key);
    return own * turns[angle] + select(other, -other, at < half) * turns[angle + half];
}

// Four values of a query or a key, after its norm and its rotation.
fn prepared(head: u32, at: u32, position: u32, is_key: bool) -> vec4f {
    var scale = 1.0;
    if NORMED {
        var squares = 0.0;
        for (var each = 0u; each < SIZE; each++) {
            squares += qkv[head + each] * qkv[head + each];
        }
        scale = inverseSqrt(squares / f32(SIZE) + EPSILON);
    }
    return scale * vec4f(
        turned(head, at, position, is_key),
        turned(head, at + 1u, position, is_key),
        turned(head, at + 2u, position, is_key),
        turned(head, at + 3u, position, is_key),
    );
}

fn plain(at: u32) -> vec4f {
    return vec4f(qkv[at], qkv[at + 1u], qkv[at + 2u], qkv[at + 3u]);
}

fn narrowed(values: vec4f) -> vec2u {
    let bounded = clamp(values, vec4f(-65504.0), vec4f(65504.0));
    return vec2u(pack2x16float(bounded.xy), pack2x16float(bounded.zw));
}

fn widened(words: vec2u) -> vec4f {
    return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = group.y * (QUERIES + 2u * SHARED) * SIZE;
    let position = batch[2u * group.y];
    let list = batch[2u * group.y + 1u];
    let key_head = select(group.x, group.x / (QUERIES / SHARED), ATTENDS);
    let lane = thread % LANES;
    let slice = thread / LANES;

    // Heads that share these keys all write the same bytes.
    if STORES && slice < 2u {
        let at = batch[list + position] * CELL + (slice * SHARED + key_head) * LANES + lane;
        let head = row + (QUERIES + slice * SHARED + key_head) * SIZE;
        if slice == 0u {
            cache[at] = vec4u(narrowed(prepared(head, 8u * lane, position, true)), narrowed(prepared(head, 8u * lane + 4u, position, true)));
        } else {
            cache[at] = vec4u(narrowed(plain(head + 8u * lane)), narrowed(plain(head + 8u * lane + 4u)));
        }
    }
    if !ATTENDS {
        return;
    }
    // The last threads, so that the first can store meanwhile.
    let own = THREADS - 1u - thread;
    if own < SIZE / 4u {
        query[own] = prepared(row + group.x * SIZE, 4u * own, position, false) * inverseSqrt(f32(SIZE));
    }
    storageBarrier();
    workgroupBarrier();

    var top = LOWEST;
    var total = 0.0;
    var low = vec4f();
    var high = vec4f();
    for (var start = position - min(position, WINDOW - 1u); start <= position; start += THREADS) {
        let cell = batch[list + min(start + thread, position)] * CELL + key_head * LANES;
        var score = LOWEST;
        if start + thread <= position {
            var products = vec4f();
            for (var each = 0u; each < LANES; each++) {
                let key = cache[cell + each];
                products += widened(key.xy) * query[2u * each] + widened(key.zw) * query[2u * each + 1u];
            }
            score = products.x + products.y + products.z + products.w;
            if CAP > 0.0 {
                score = CAP * tanh(clamp(score / max(CAP, 1e-6), -15.0, 15.0));
            }
        }
        scores[thread] = score;
        cells[thread] = cell + SHARED * LANES;
        workgroupBarrier();
        if thread < 16u {
            var best = top;
            for (var next = 0u; next < THREADS; next += 16u) {
                best = max(best, scores[next + thread]);
            }
            tops[thread] = best;
        }
        workgroupBarrier();
        let earlier = top;
        for (var each = 0u; each < 16u; each++) {
            top = max(top, tops[each]);
        }
        let kept = exp(earlier - top);
        total *= kept;
        low *= kept;
        high *= kept;
        for (var next = 0u; next < THREADS; next += SLICES) {
            if THREADS % LANES == 0u || next + slice < THREADS {
                let share = exp(scores[next + slice] - top);
                let value = cache[cells[next + slice] + lane];
                total += share;
                low += share * widened(value.xy);
                high += share * widened(value.zw);
            }
        }
        workgroupBarrier();
    }

    scores[thread] = total;
    mixes[2u * thread] = low;
    mixes[2u * thread + 1u] = high;
    workgroupBarrier();
    if thread < SIZE / 4u {
        var mixed = vec4f();
        var shares = 0.0;
        for (var each = 0u; each < SLICES; each++) {
            mixed += mixes[2u * LANES * each + thread];
            shares += scores[LANES * each];
        }
        output[(group.y * QUERIES + group.x) * (SIZE / 4u) + thread] = mixed / shares;
    }
}
