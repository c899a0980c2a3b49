// The kernels of examples/, each with inputs that suit it.
import { kindOf } from './recognise.js';
import { BLANK, haveSameText, type Session } from './session.js';

export interface Example {
  readonly title: string;
  readonly hasBug: boolean;
  /** Their names, by which an edited example is still known. */
  readonly buffers: readonly string[];
  readonly session: Session;
}

const SOURCES = import.meta.glob<string>('../../../examples/**/*.{comp,wgsl}', {
  query: '?raw',
  import: 'default',
  eager: true,
});

/** `buffers` are those of set 0, in order. */
function example(
  title: string,
  file: string,
  groups: string,
  buffers: Record<string, string>,
  more: Partial<Session> = {},
): Example {
  const source = SOURCES[`../../../examples/${file}`].replaceAll('\r\n', '\n');
  const bindings = Object.fromEntries(Object.values(buffers).map((contents, i) => [`binding 0.${i}`, contents]));
  const inputs = { groups, ...bindings, ...more.inputs };
  const session: Session = { ...BLANK, ...kindOf(file, source), source, tab: 'run', view: 'heat', ...more };
  return {
    title,
    hasBug: file.startsWith('bugs/'),
    buffers: Object.keys(buffers),
    session: { ...session, inputs, example: title },
  };
}

// biome-ignore format: a table
export const GALLERY: readonly Example[] = [
  example('Float8 matrix product', 'float8-matmul.comp', '4, 2',
    { a: 'random:32x64', b: 'random:64x64', c: 'zeros:32x64' },
    { inputs: { 'push n': '64', 'push k': '64', 'push scale': '1' } }),
  example('Cooperative vector perceptron', 'mlp.comp', '1',
    { parameters: 'random:808', samples: 'random:64x16', scores: 'zeros:64x8' },
    { inputs: { 'push sampleCount': '64' }, view: 'table' }),
  example('Replicated composites', 'leaky-relu.comp', '1', { values: 'random:16x16' }),
  example('Tensor into a descriptor heap', 'max-pool.comp', '4, 2', { source: 'random:1x32x64' },
    { inputs: { 'binding heap[0]': 'zeros:16x32', 'push slot': '0' } }),
  example('Softmax with subgroups', 'softmax.comp', '24', { values: 'random:24x48' },
    { inputs: { 'push columns': '48' } }),
  example('Subgroup matrices in WGSL', 'subgroup-matmul.wgsl', '4, 2',
    { a: 'random:32x48', b: 'random:48x64', c: 'zeros:32x64', shape: '32, 64, 48' }),
  example('Histogram with atomics', 'histogram.wgsl', '16', { words: 'random:4096', totals: 'zeros:16x16' },
    { view: 'table' }),
  example('Julia set', 'julia.wgsl', '80, 45', { view: '-0.8, 0.156, 640, 360', pixels: 'zeros:360x640' },
    { view: 'picture', check: false }),
  example('Edges of a picture', 'edges.wgsl', '', { photo: 'pattern:240x360', smoothly: 'linear', inked: 'zeros' },
    { view: 'picture', check: false }),
  example('A sum that is sometimes right', 'bugs/race.comp', '4', { values: 'ones:256', sums: 'zeros:4' },
    { view: 'table' }),
  example('The last one adds up', 'bugs/handoff.comp', '8', { parts: 'range:8', Tally: 'zeros' }, { view: 'table' }),
  example('One step too far', 'bugs/overrun.wgsl', '2', { samples: 'range:100', steps: 'zeros:100' },
    { view: 'table' }),
  example('A swap that can hang', 'bugs/barrier.comp', '2', { values: 'range:100' }, { view: 'table' }),
  example('Softplus in half precision', 'bugs/overflow.comp', '1', { values: 'range:64' },
    { view: 'table', checkNumbers: true }),
  example('Attention behind a mask', 'bugs/mask.comp', '1', { scores: 'random:8x8', totals: 'zeros:8' },
    { view: 'table', checkNumbers: true }),
  example('GELU of a large value', 'bugs/gelu.comp', '1', { values: 'range:64' },
    { view: 'table', checkNumbers: true }),
  example('A tile for each invocation', 'bugs/tile.comp', '1', { source: 'range:64x16', target: 'zeros:32x16' }),
  example('Waiting for the total', 'bugs/wait.comp', '256', { Tally: 'zeros', shares: 'ones:16384' },
    { view: 'table', checkSeconds: 1 }),
  example('A sum that starts anywhere', 'bugs/unset.comp', '1', { rows: 'range:16x8', sums: 'zeros:16' },
    { view: 'table' }),
  example('A partner that has left', 'bugs/shuffle.comp', '1', { values: 'range:33' }, { view: 'table' }),
  example('A mask of all 32 bits', 'bugs/shift.comp', '1', { counts: 'range:33' }, { view: 'table' }),
];

/** What a blank page offers to begin with. */
export const STARTERS = {
  glsl: `#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { float values[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < values.length()) values[i] *= 2.0;
}
`,
  wgsl: `@group(0) @binding(0) var<storage, read_write> values: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x < arrayLength(&values) { values[id.x] *= 2.0; }
}
`,
};

/** Whether it holds anything that the page could not give again. */
export const isOwn = (session: Session): boolean =>
  session.source.trim() !== '' && !GALLERY.some((example) => haveSameText(example.session, session));
