// What each pass makes of a small kernel, as `onIr` prints it. No test pins a whole dump.
import { describe, expect, test } from 'vitest';
import { createKernel } from '../../src/index.ts';
import { onEachTarget } from '../support/backends.js';
import { workspace } from '../support/command.js';
import { moduleOf } from '../support/kernels.js';
import { shader } from '../support/shaders.js';

const PASSES = ['lower', 'divergence', 'unclamp', 'predicate', 'prune', 'split', 'spill', 'legalise'];
const globals = `layout(local_size_x = 64) in;
  layout(binding = 1) buffer In { uint x[]; };
  layout(push_constant) uniform Push { uint n; };
  #define ME gl_LocalInvocationIndex`;

/** The IR after each pass, by its name. The Wasm target always has eight lanes, so a full mask is 255. */
async function stagesOf(body, { backend = 'wasm' } = {}) {
  const stages = {};
  const spirv = moduleOf(shader(body, { globals, extensions: 'KHR_shader_subgroup_arithmetic' }));
  (await createKernel(spirv, { backend, onIr: (pass, text) => (stages[pass] = text) })).dispose();
  return stages;
}

const linesWith = (pattern, text) => text.split('\n').filter((line) => pattern.test(line));
const withoutColdPaths = (text) => text.replace(/^( *)if \S+ cold @\d+\n(\1 .*\n)*/gm, '');

test('the library and the command show the kernel after each pass', async () => {
  expect(Object.keys(await stagesOf('o[ME] = 1;'))).toEqual(PASSES);
  const { run } = workspace({ 'k.comp': shader('\no[0] = 1;') });
  const { stdout, stderr } = run(['run', 'k.comp', '-b', 'o=0', '--dump-ir']);
  expect(stderr.match(/(?<=^== )\w+/gm)).toEqual(PASSES);
  expect(stderr).toMatch(/store .*; line 6/);
  expect(stdout).toMatch(/^o: /);
});

test('a clamped index is still one load, with no gather outside the cold path', async () => {
  const { legalise } = await stagesOf('o[ME] = x[min(ME + n, uint(x.length()) - 1)];');
  expect(linesWith(/load_quads/, withoutColdPaths(legalise))).toHaveLength(1);
  expect(withoutColdPaths(legalise)).not.toMatch(/min_u|gather/);
});

describe('divergence', () => {
  /** The remark on the line that defines the value which is stored. */
  async function shapeOf(body) {
    const { divergence } = await stagesOf(`uint v; ${body} o[ME] = v;`);
    const [, name] = divergence.match(/store \S+, \S+, (\S+)/);
    return divergence.match(new RegExp(`${name} = [^;\\n]*(?:; (.*))?`))[1] ?? 'uniform';
  }

  test.each([
    ['v = n * gl_WorkGroupID.x;', 'uniform'],
    ['v = x[n];', 'uniform'],
    ['v = n + 3 * ME;', '+[0 3 6 9 12 15 18 21]'],
    ['v = n + ME / 4;', '+[0 0 0 0 1 1 1 1]'],
    ['v = ME * ME;', 'varying'],
    ['v = x[ME];', 'varying'],
    ['v = 1; for (uint i = 0; i < n; i++) v *= 3; v ^= n;', 'uniform'],
    ['v = 1; for (uint i = 0; i < ME; i++) v *= 3; v ^= n;', 'varying'],
  ])('finds that after %s v is %s', async (body, shape) => {
    expect(await shapeOf(body)).toBe(shape);
  });
});

describe('predicate', () => {
  const maskOfStore = (text) => text.match(/store \S+, \S+, \S+, (\S+)/)[1];

  test('gives a uniform branch no mask', async () => {
    const { predicate } = await stagesOf('if (n > 3) o[ME] = 1;');
    expect(predicate).toMatch(/^ *if /m);
    expect(predicate).not.toContain('bits');
    expect(maskOfStore(predicate)).toBe('255');
  });

  test("stores under the mask of a divergent branch's condition", async () => {
    const { predicate } = await stagesOf('if (x[ME] > 3) o[ME] = 1;');
    expect(predicate).toContain(`${maskOfStore(predicate)} = bits.i32`);
  });

  test('has all lanes again after the branch', async () => {
    const { predicate } = await stagesOf('if (x[ME] > 3) atomicAdd(x[0], 1); o[ME] = 1;');
    expect(maskOfStore(predicate)).toBe('255');
  });
});

describe('split', () => {
  test.each([0, 1, 3])('puts the stores around %i barriers in loops of their own', async (barriers) => {
    const body = Array.from({ length: barriers + 1 }, (_, i) => `o[ME] = x[ME + ${i}];`).join(' barrier(); ');
    const { prune, split } = await stagesOf(body);
    expect([linesWith(/sync/, prune).length, linesWith(/sync/, split).length]).toEqual([barriers, 0]);
    const loops = split.split('for_each 8 of 64').slice(1);
    expect(loops.filter((loop) => loop.includes('store'))).toHaveLength(barriers + 1);
  });

  test('loops over subgroups where they work together', async () => {
    const { split } = await stagesOf('o[ME] = subgroupAdd(x[ME]);');
    expect(split).toMatch(/for_each 32 of 64[\s\S]*for_each 8 of 32/);
  });
});

describe('spill', () => {
  const loadIn = (text) => text.match(/(%\d+) = load\.i32 .*watched/)[1];

  test('keeps in memory a value that crosses a barrier', async () => {
    const { spill } = await stagesOf('uint v = x[ME]; barrier(); o[ME] = v;');
    const [, slot] = spill.match(new RegExp(`spill ${loadIn(spill)} (.*)`));
    const [, stored] = spill.match(/store \S+, \S+, (\S+),/);
    expect(spill).toContain(`${stored} = reload.i32 ${slot}  ; varying`);
  });

  test('leaves alone a value that does not', async () => {
    const { spill } = await stagesOf('o[ME] = x[ME]; barrier(); o[ME + 64] = 1;');
    expect(spill).not.toContain(`spill ${loadIn(spill)} `);
  });
});

onEachTarget((backend) => {
  const legalised = async (body) => (await stagesOf(body, { backend })).legalise;

  test('legalise makes a contiguous copy one load and one store, each behind one test of a scalar', async () => {
    const text = await legalised('o[n + ME] = x[n + ME];');
    const hot = withoutColdPaths(text);
    expect(linesWith(/watched/, hot)).toEqual([
      expect.stringMatching(/= load\w*\.i32x\d+ /),
      expect.stringMatching(/ store /),
    ]);
    expect(hot).not.toMatch(/gather|scatter|boolx/);
    expect(text.match(/ cold @\d+\n(?! *poll)/g).length).toBeOneOf([1, 2]);
  });

  test('legalise loads from a uniform index once for all lanes', async () => {
    const text = await legalised('o[ME] = x[n];');
    expect(linesWith(/= .*watched/, text)).toEqual([expect.stringMatching(/= (load\w*\.i32 |load_splat)/)]);
  });

  test('legalise divides by a constant without dividing', async () => {
    expect(await legalised('o[ME] = x[ME] / 7;')).not.toMatch(/div\w*\.\w+ \S+, 7|div\w*\.\w+x/);
  });
});
