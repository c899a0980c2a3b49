// Kernels for the checker's verdicts. Each has two workgroups of 64, and `n` = 100 numbers in `x` and in `y`.
const job = () => ({
  groups: [2, 1, 1],
  subgroupSize: 32,
  bindings: {
    '0.0': Float32Array.from({ length: 100 }, (_, i) => Math.sin(i * i)),
    0.1: new Float32Array(100),
  },
});

const glsl = (body) => `#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
shared float s[64];
shared uint count;
float sign3(float v) { if (v > 0) return 1; if (v < 0) return -1; }
float relu(float v) { if (v < 0) return 0; return v * v; }
void split(float v, out float low, out float high) { low = v; if (v > 0.5) high = v; }
void main() {
  uint me = gl_LocalInvocationIndex, group = gl_WorkGroupID.x, i = gl_GlobalInvocationID.x, n = x.length();
  float own = i < n ? x[i] : 0;
  ${body.replaceAll('; ', ';\n')}
}`;

const wgsl = (body) => `@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
var<workgroup> s: array<f32, 64>;
@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) me: u32, @builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  let n = arrayLength(&x);
  let own = select(0, x[i], i < n);
  ${body.replaceAll('; ', ';\n')}
}`;

function kernel(name, body, more) {
  const isWgsl = name.endsWith('in WGSL');
  return { name, source: (isWgsl ? wgsl : glsl)(body), fileName: isWgsl ? 'k.wgsl' : 'k.comp', job, ...more };
}

/** An optimiser may give an unset variable whatever value suits it, and then the module no longer has the fault. */
const LOST = { isLostByOptimising: true };

// biome-ignore format: a table
export const FAULTY = [
  ['an accumulator that starts unset', 'uninitialised', 'float sum; for (uint k = i; k < n; k += 7) sum += x[k]; if (i < n) y[i] = sum;'],
  ['a texel that is only partly filled', 'uninitialised', 'vec4 t; for (uint k = 0; k < 4; k++) if (i + k < n) t[k] = x[i + k]; if (i < n) y[i] = dot(t, vec4(1));'],
  ['a value from the round before', 'uninitialised', 'for (uint k = 0; k < n / 50; k++) { float v; if (k == 0) v = own; if (i < n) y[i] += v; }', LOST],
  ['an array from the round before', 'uninitialised', 'for (uint k = 0; k < n / 50; k++) { float v[70]; for (uint j = k; j < 70; j++) v[j] = own; if (i < n) y[i] += v[me]; }', LOST],
  ['a missing return', 'uninitialised', 'if (i < n) y[i] = sign3(own);'],
  ['an unset out parameter', 'uninitialised', 'float low, high; split(own, low, high); if (i < n) y[i] = low + high;', LOST],
  ['padding that is multiplied by zero', 'uninitialised', 'if (i < n) s[me] = own; barrier(); if (i < n) y[i] = s[63 - me] * float(group * 64 + 63 - me < n);'],
  ['a shared counter that starts unset', 'uninitialised', 'atomicAdd(count, 1); barrier(); if (me == 0) y[group] = count;'],
  ['padding that chooses a stored value', 'uninitialised', 'if (i < n) s[me] = own; barrier(); float v = s[63 - me]; if (i < n) y[i] = v == 0 ? 0 : 1 / own;'],
  ['padding that skips a term', 'uninitialised', 'if (i < n) s[me] = own; barrier(); float sum = 0; for (uint k = 0; k < n - 36; k++) { if (s[k] < 0) continue; sum += exp(own); } if (i < n) y[i] = sum;'],
  ['a return before a barrier', 'divergence', 'if (i >= n) return; s[me] = own; barrier(); y[i] = s[0];'],
  ['a tile that is refilled too soon', 'race', 'float sum = 0; for (uint k = 0; k < n; k += 50) { s[me] = own + k; barrier(); sum += s[63 - me]; } if (i < n) y[i] = sum;'],
  ['a reduction that counts on lockstep', 'race', 's[me] = own; barrier(); for (uint d = 32; d > 0; d /= 2) if (me < d) s[me] += s[me + d]; if (me == 0) y[group] = s[0];'],
  ['a swap whose idle partner keeps what it read', 'race', 's[me] = own; barrier(); float other = s[me ^ 1]; if (me % 2 == 0) s[me ^ 1] = other + 1, s[me] = other; else if (i < n) y[i] = other;'],
  ['a read that one workgroup keeps and another drops', 'race', 'if (i == 0) y[1] = y[0]; if (i == 64) y[2] = mix(y[0], 0, n > 0); barrier(); if (i == 65) y[0] = 1;'],
  ['padding that a true bound lets through', 'uninitialised', 'if (i < n) s[me] = own; barrier(); if (s[63 - me] > 0 && i + 1 < n) y[i] = 1;'],
  ['a shuffle past the subgroup', 'undefined', 'float v = own + subgroupShuffleDown(own, 1); if (i < n) y[i] = v;'],
  ['a mask of 32 bits', 'undefined', 'if (i < n) y[i] = (1u << (me % 33)) - 1;'],
  ['a negative float as an index', 'undefined', 'if (i < n) y[i] = x[uint(own * 9) % n];'],
  ['the exponent of an infinity', 'undefined', 'int e; frexp(1 / own, e); if (i < n) y[i] = e;'],
  ['a guard that is off by one', 'bounds', 'if (i <= n) y[i] = own;'],
  ['a scan with one barrier a round in WGSL', 'race', 's[me] = own; for (var d = 1u; d < 64; d *= 2) { workgroupBarrier(); if me >= d { s[me] += s[me - d]; } } if i < n { y[i] = s[me]; }'],
  ['the wrong kind of barrier in WGSL', 'race', 'if i < n { y[i] = own; } workgroupBarrier(); if me == 0 { y[i] += y[i + 1]; }'],
  ['a neighbour before the first in WGSL', 'bounds', 's[me] = own; workgroupBarrier(); if i < n { y[i] = own - s[me - 1]; }'],
  ['a clamped store in WGSL', 'bounds', 'y[i] = own;'],
].map(([name, kind, body, more]) => kernel(name, body, { kind, ...more }));

// biome-ignore format: a table
export const SOUND = [
  ['padding that is never stored', 'if (i < n) s[me] = own; barrier(); float v = exp(s[me]); if (i < n) y[i] = v;'],
  ['a guarded reciprocal of padding', 'if (i < n) s[me] = own; barrier(); float v = s[me] == 0 ? 0 : 1 / s[me]; if (i < n) y[i] = v;'],
  ['early returns on padding', 'if (i < n) s[me] = own; barrier(); float v = relu(s[me]); if (i < n) y[i] = v;'],
  ['a running maximum of padding', 'if (i < n) s[me] = own; barrier(); float top = 0, at = 0; for (uint k = 0; k < n; k++) if (s[me] * x[k] > top) { top = s[me] * x[k]; at = k; } if (i < n) y[i] = at;'],
  ['a switch on padding', 'if (i < n) s[me] = own; barrier(); float v; switch (int(s[me] * 2)) { case 0: v = exp(own); break; case 1: v = sin(own); break; default: v = 2; } if (i < n) y[i] = v;'],
  ['a test of padding before the bound', 'if (i < n) s[me] = own; barrier(); if (s[me] > 0 && i + 1 < n) y[i] = 1;'],
  ['a way out that tests padding first', 'if (i < n) s[me] = own; barrier(); if (s[me] < 0 || i + 1 >= n) return; y[i] = 1;'],
  ['a test of padding after the bound', 'if (i < n) s[me] = own; barrier(); if (i < n && s[me] > 0) y[i] = 1;'],
  ['a stray read that is discarded', 'float next = x[i + 1]; if (i < n) y[i] = mix(0, next, i + 1 < n);'],
  ['a word that is packed byte by byte', 'uint w; for (int k = 0; k < n / 25; k++) w = bitfieldInsert(w, me, 8 * k, 8); if (i < n) y[i] = w;'],
  ['a word that is shifted full', 'uint w; for (uint k = 0; k < n / 25; k++) w = w << 8 | me; if (i < n) y[i] = w;'],
  ['a vector whose last part is unset', 'vec4 t; t.xyz = vec3(own); t = t * t + 1; if (i < n) y[i] = t.x + t.z;'],
  ['a value that is kept from round to round', 'float last; for (uint k = 0; k < n / 25; k++) { if (k > 0 && i < n) y[i] += last; last = own * k; }'],
  ['a variable that is set in each round', 'for (uint k = 0; k < n / 25; k++) { float v; if (k % 2 == 0) v = own; else v = exp(own); if (i < n) y[i] += v; }'],
  ['an unset out parameter that is ignored', 'float low, high; split(own, low, high); if (i < n) y[i] = own > 0.5 ? high : low;'],
  ['a scan by shuffles', 'float v = own; for (uint d = 1; d < gl_SubgroupSize; d *= 2) { float up = subgroupShuffleUp(v, d); if (gl_SubgroupInvocationID >= d) v += up; } if (i < n) y[i] = v;'],
  ['a long shift that is not chosen', 'uint c = me % 33, all = (1u << c) - 1; if (i < n) y[i] = c == 32 ? ~0u : all;'],
  ['a flag that all set', 'if (me == 0) count = 0; barrier(); if (own > 0) count = 1; barrier(); if (me == 0) y[group] = count;'],
  ['a sort whose idle partners read too', 's[me] = own; for (uint k = 2; k <= 64; k *= 2) for (uint j = k / 2; j > 0; j /= 2) { barrier(); uint to = me ^ j; float a = s[me], b = s[to]; if (to > me && a > b == ((me & k) == 0)) s[me] = b, s[to] = a; } barrier(); if (i < n) y[i] = s[me];'],
  ['the exponent of a finite number', 'int e; float m = frexp(own, e); if (i < n) y[i] = m + e;'],
  ['a scan with two barriers a round in WGSL', 'var v = own; for (var d = 1u; d < 64; d *= 2) { s[me] = v; workgroupBarrier(); v += select(0, s[me - d], me >= d); workgroupBarrier(); } if i < n { y[i] = v; }'],
  ['shared memory that starts as zeros in WGSL', 'if i < n { s[me] = own; } workgroupBarrier(); if i < n { y[i] = s[63 - me]; }'],
  ['a branch on a clamped read in WGSL', 'var v = x[i]; if v < 0 { v = exp(v); } if i < n { y[i] = v; }'],
  ['a test of a clamped read before the bound in WGSL', 'if x[i] > 0 && i < n { y[i] = own; }'],
].map(([name, body]) => kernel(name, body));
