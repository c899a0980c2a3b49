// The kernels of examples/, each with inputs that suit it.
import { kindOf } from './recognise.js';
import { BLANK, type Session } from './session.js';

export interface Example {
  readonly title: string;
  readonly hasBug: boolean;
  readonly session: Session;
}

const SOURCES = import.meta.glob<string>('../../../examples/**/*.{comp,wgsl}', {
  query: '?raw',
  import: 'default',
  eager: true,
});

/** `buffers` are those of set 0, in order. */
function example(title: string, file: string, groups: string, buffers: string[], more: Partial<Session> = {}): Example {
  const source = SOURCES[`../../../examples/${file}`].replaceAll('\r\n', '\n');
  const bindings = Object.fromEntries(buffers.map((contents, i) => [`binding 0.${i}`, contents]));
  const inputs = { groups, ...bindings, ...more.inputs };
  const session: Session = { ...BLANK, ...kindOf(file, source), source, tab: 'run', view: 'heat', ...more, inputs };
  return { title, hasBug: file.startsWith('bugs/'), session };
}

// biome-ignore format: a table
export const GALLERY: readonly Example[] = [
  example('Float8 matrix product', 'float8-matmul.comp', '4, 2', ['random:32x64', 'random:64x64', 'zeros:32x64'],
    { inputs: { 'push n': '64', 'push k': '64', 'push scale': '1' } }),
  example('Perceptron on cooperative vectors', 'mlp.comp', '1', ['random:808', 'random:64x16', 'zeros:64x8'],
    { inputs: { 'push sampleCount': '64' }, view: 'table' }),
  example('Replicated composites', 'leaky-relu.comp', '1', ['random:16x16']),
  example('Tensor into a descriptor heap', 'max-pool.comp', '4, 2', ['random:1x32x64'],
    { inputs: { 'binding heap[0]': 'zeros:16x32', 'push slot': '0' } }),
  example('Softmax with subgroups', 'softmax.comp', '24', ['random:24x48'], { inputs: { 'push columns': '48' } }),
  example('Subgroup matrices in WGSL', 'subgroup-matmul.wgsl', '4, 2',
    ['random:32x48', 'random:48x64', 'zeros:32x64', '32, 64, 48']),
  example('Histogram with atomics', 'histogram.wgsl', '16', ['random:4096', 'zeros:16x16'], { view: 'table' }),
  example('Julia set', 'julia.wgsl', '80, 45', ['-0.8, 0.156, 640, 360', 'zeros:360x640'],
    { view: 'picture', check: false }),
  example('A sum that is sometimes right', 'bugs/race.comp', '4', ['ones:256', 'zeros:4'], { view: 'table' }),
  example('One step too far', 'bugs/overrun.wgsl', '2', ['range:100', 'zeros:100'], { view: 'table' }),
  example('A swap that can hang', 'bugs/barrier.comp', '2', ['range:100'], { view: 'table' }),
  example('Softplus in half precision', 'bugs/overflow.comp', '1', ['range:64'], { view: 'table', checkNumbers: true }),
];
