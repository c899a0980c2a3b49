// A job for each example kernel, with buffers of just the right size and counts that are no multiple of a workgroup.
const floats = (length) => Float32Array.from({ length }, (_, i) => Math.sin(i));
const inOrder = (...resources) => Object.fromEntries(resources.map((resource, i) => [`0.${i}`, resource]));

export const JOBS = {
  'float8-matmul.comp': () => ({
    groups: [3, 2, 1],
    bindings: inOrder(new Uint8Array(32 * 64), new Uint8Array(64 * 48), new Uint8Array(32 * 48)),
    push: { n: 48, k: 64, scale: 1 },
  }),
  'histogram.wgsl': () => ({ groups: [2, 1, 1], bindings: inOrder(floats(300), new Uint32Array(256)) }),
  'leaky-relu.comp': () => ({ groups: [2, 1, 1], bindings: inOrder(floats(70 * 16)), spec: { 0: 16 } }),
  'max-pool.comp': () => ({
    groups: [2, 2, 3],
    bindings: { source: { data: floats(3 * 19 * 21), shape: [3, 19, 21] } },
    resourceHeap: [floats(3 * 10 * 11)],
    push: { slot: 0 },
  }),
  'mlp.comp': () => ({
    groups: [2, 1, 1],
    bindings: inOrder(new Uint16Array(808), new Uint16Array(70 * 16), new Uint16Array(70 * 8)),
    push: { sampleCount: 70 },
  }),
  'softmax.comp': () => ({ groups: [3, 1, 1], bindings: inOrder(floats(3 * 301)), push: { columns: 301 } }),
  'subgroup-matmul.wgsl': () => ({
    groups: [2, 3, 1],
    bindings: inOrder(new Uint16Array(48 * 80), new Uint16Array(80 * 32), floats(48 * 32), Uint32Array.of(48, 32, 80)),
  }),
  'sum.comp': () => ({ groups: [2, 1, 1], bindings: inOrder(floats(100), floats(2)) }),
};
