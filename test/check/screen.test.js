// The screen may only ever save time. So a checked run must find just what the race detector finds by itself.
import { expect, test } from 'vitest';
import { Stage } from '../../src/engine/check/stage.ts';
import { variantOf } from '../../src/engine/kernel.ts';
import { Runtime } from '../../src/engine/runtime/runtime.ts';
import { createBuffer, run } from '../../src/index.ts';
import { nativeRefusal, onEachTarget } from '../support/backends.js';
import { moduleOf } from '../support/kernels.js';
import { Random } from '../support/random-expressions.js';
import { ARITHMETIC, shader } from '../support/shaders.js';

const runtime = new Runtime();
const ROUNDS = Number(process.env.SCREEN_ROUNDS ?? 80);

/** Few enough accesses that about half of the kernels have no race. */
function randomKernel(random) {
  const type = random.pick(['uint', 'uint', 'uint16_t', 'uint8_t', 'uint64_t']);
  const size = random.pick([4, 16, 24, 32]);
  const indices = ['me', 'me', 'me', 'me ^ 1', 'me ^ 4', 'me / 4', 'gl_SubgroupID', '0'];
  const [memory, base] = random.pick([
    ['s', '0'],
    ['s', '0'],
    ['g', 'gl_WorkGroupID.x * 32'],
    ['g', '0'],
  ]);
  const usual = random.pick(indices);
  const statement = () => {
    const index = random.below(3) ? usual : random.pick(indices);
    const place = `${memory}[${base} + (${index})]`;
    const who = random.pick(['', '', '', 'if (me == 1) ', 'if (me < 4) ', 'if (me % 4 == 0) ']);
    const value = `${type}(${random.pick(['1', '1', '2', index, 'me'])})`;
    const atomic = type === 'uint' ? `${who}atomicAdd(${place}, 1);` : 'barrier();';
    const write = `${who}${place} = ${value};`;
    const read = `${who}sum += uint(${place});`;
    const loop = `for (uint i = 0; i < 2 + o[999]; i++) { ${read} barrier(); ${write} ${random.pick(['', 'barrier();'])} }`;
    return random.pick([
      write,
      write,
      write,
      read,
      read,
      atomic,
      loop,
      'barrier();',
      'subgroupBarrier();',
      `${who}subgroupBarrier();`,
    ]);
  };
  const body = Array.from({ length: 2 + random.below(3) }, statement).join('\n');
  return shader(
    `uint me = gl_LocalInvocationIndex, sum = 0;\ns[me] = ${type}(0); barrier();\n${body}\no[gl_GlobalInvocationID.x] = sum + uint(g[64]);`,
    {
      extensions: `${ARITHMETIC} KHR_shader_subgroup_basic`,
      globals: `layout(local_size_x = ${size}) in; shared ${type} s[32]; layout(binding = 1) buffer G { ${type} g[]; };`,
    },
  );
}

async function verdictFrom(stage, spirv) {
  const variant = variantOf({ check: true, subgroupSize: 8 });
  const program = runtime.cache.get(spirv, { ...variant, check: { ...variant.check, stage } });
  const bindings = { '0.0': new Uint32Array(1000), 0.1: new Uint8Array(1024) };
  const { findings, backend } = await runtime.dispatch(program, { groups: [2, 1, 1], bindings });
  return { isScreened: backend === 'native', result: { findings, bindings: findings.length === 0 && bindings } };
}

test('random kernels get the same findings with the screen and without', async () => {
  let [screened, racy] = [0, 0];
  for (let seed = 0; seed < ROUNDS; seed++) {
    const source = randomKernel(new Random(seed));
    const spirv = moduleOf(source, { debug: true });
    const [fast, exact] = [await verdictFrom(Stage.Screen, spirv), await verdictFrom(Stage.Races, spirv)];
    expect(fast.result, source).toEqual(exact.result);
    screened += Number(fast.isScreened);
    racy += Number(exact.result.findings.length > 0);
  }
  expect(racy).toBeGreaterThan(ROUNDS / 5);
  if (!nativeRefusal && !process.env.SPVKIT_BACKEND) expect(screened).toBeGreaterThan(0.8 * (ROUNDS - racy));
});

const SHIFT = moduleOf(
  shader('uint i = gl_GlobalInvocationID.x; o[i] = source[i + o.length() % 2] + 1;', {
    globals: 'layout(local_size_x = 64) in; layout(binding = 1) readonly buffer Source { uint source[]; };',
  }),
);

test.each([
  [64_000, []],
  [64_001, ['race']],
])('two bindings of one buffer of %d words are seen to share it, on any number of threads', async (words, kinds) => {
  for (const threads of [1, 2]) {
    const data = createBuffer(4 * words);
    const { findings } = await run(SHIFT, {
      groups: [1000, 1, 1],
      bindings: { o: data, source: data },
      check: true,
      threads,
    });
    expect(findings.map(({ kind }) => kind)).toEqual(kinds);
    // Each rung of the ladder starts from the same bytes.
    expect(new Set(data.read(new Uint32Array(64_000)))).toEqual(new Set([1]));
    data.destroy();
  }
});

onEachTarget((backend) => {
  test('idle lanes with wild indices look at no records', async () => {
    const source = shader('uint i = gl_LocalInvocationIndex * 0x0ff00001u; if (i == 0) o[i] += 1;', {
      globals: 'layout(local_size_x = 32) in;',
    });
    const o = new Uint32Array(2);
    expect(
      (await run(moduleOf(source), { groups: [1, 1, 1], bindings: { o }, check: true, backend })).findings,
    ).toEqual([]);
    expect(o[0]).toBe(1);
  });
});

test('a run that is repeated prints once', async () => {
  const source = shader('debugPrintfEXT("once"); o[0] = o[9] & o[1];', { extensions: 'EXT_debug_printf' });
  const options = { groups: [1, 1, 1], bindings: { o: new Uint32Array(2) }, check: true };
  expect(await run(moduleOf(source), options)).toMatchObject({
    printed: ['once'],
    findings: [{ severity: 'warning' }],
  });
});
