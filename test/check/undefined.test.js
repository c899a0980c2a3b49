import { describe, expect, test } from 'vitest';
import { assemble, run } from '../../src/index.ts';
import { onEachTarget } from '../support/backends.js';
import { findingsOf } from '../support/checking.js';
import { moduleOf } from '../support/kernels.js';
import { Random } from '../support/random-expressions.js';
import { shader } from '../support/shaders.js';

const SUBGROUPS = 'shuffle shuffle_relative ballot vote quad'.replace(/\S+/g, 'KHR_shader_subgroup_$&');
const OPTIONS = { extensions: `${SUBGROUPS} NV_cooperative_vector EXT_debug_printf`, subgroupSize: 32 };
/** `ZERO` is one that no optimiser can see. */
const GLOBALS = `#define ZERO o[999]
#define MATRIX(use) coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUse##use>
shared uint s[64]; shared uint8_t bytes[64]; shared float16_t halves[64]; shared uint64_t wide[64];
uint global;
struct Pair { uint a; float b[2]; };
void setIf(bool is, out uint x) { if (is) x = 1; }
uint oneIf(bool is) { if (is) return 1; }`;

const check = (body, options) => findingsOf(body, { ...OPTIONS, globals: GLOBALS, words: 1024, ...options });
const verdictOf = (findings) => findings.map(({ severity, kind }) => `${severity}: ${kind}`);

describe('where an undefined value begins', () => {
  test.each([
    ['uint x; if (ME > 0) x = 1; o[ME] = x;', "'x' has no initialiser"],
    ['o[ME] = global;', "'global' has no initialiser"],
    ['Pair p; p.a = 1; p.b[0] = 2; o[ME] = uint(p.b[1]);', "'p' has no initialiser"],
    [
      'uint a[100]; for (uint i = 0; i < 63; i++) a[i + ZERO] = i; o[ME] = a[ME];',
      "a part of 'a' that nothing has set",
    ],
    ['for (uint i = 0; i < 2 + ZERO; i++) { uint x; setIf(i == 0, x); o[ME] += x; }', "'out' parameter"],
    ['o[ME] = oneIf(ME > 0);', 'without a value'],
    ['if (ME < 60) s[ME] = 1; barrier(); o[ME] = s[ME];', "a part of 's' that no invocation has set"],
    ['atomicAdd(s[0], 1); barrier(); o[ME] = s[0];', "a part of 's'"],
    ['o[ME] = atomicAdd(s[0], 1);', "a part of 's'"],
    ['o[ME] = 7 / ME;', 'divides by zero'],
    ['o[ME] = uint(7ul % uint64_t(ME));', 'divides by zero'],
    ['o[ME] = uint(int(0x80000000u + ZERO) / (int(ME) * 2 - 1));', 'the least integer by -1'],
    ['o[ME] = uint((int(ME) - 1) % 3);', 'a negative operand'],
    ['o[ME] = floatBitsToUint(mod(1.0, float(ME)));', 'divides by zero'],
    ['o[ME] = 1u << (ME / 63 * 32);', 'shifts by the width'],
    ['o[ME] = uint(uint16_t(5) >> uint16_t(ME % 17));', 'shifts by the width'],
    ['o[ME] = bitfieldExtract(ZERO, int(ME % 26), 8);', 'bit field'],
    ['o[ME] = bitfieldInsert(ZERO, 1u, 0, int(ME) - 1);', 'bit field'],
    ['o[ME] = uint(float(ME) - 1.0);', 'converts a float'],
    ['o[ME] = uint(int8_t(float(ME) * 2.0 + 2.0));', 'converts a float'],
    ['o[ME] = floatBitsToUint(pow(float(ME) - 1.5, 2.0 + ZERO));', 'a negative number'],
    ['o[ME] = clamp(5u, ME, 62u);', 'a minimum that is above'],
    ['o[ME] = floatBitsToUint(smoothstep(float(ME), 63.0, 1.0));', 'first edge'],
    ['int e; o[ME] = floatBitsToUint(frexp(1.0 / float(ME), e));', 'an infinity or a NaN'],
    ['o[ME] = subgroupShuffleUp(ME, 1);', 'inactive or does not exist'],
    ['if (ME != 3) o[ME] = subgroupQuadSwapHorizontal(ME);', 'inactive or does not exist'],
    ['o[ME] = subgroupBallotFindLSB(subgroupBallot(ME < 32));', 'empty ballot'],
  ])('%s', async (body, note) => {
    const [finding, ...others] = await check(body);
    expect(finding).toMatchObject({ severity: 'error', message: expect.stringContaining("is stored in 'o[") });
    expect(finding.notes.map(({ message }) => message).join()).toContain(note);
    expect(others).toEqual([]);
  });

  test.each([
    'uint x; if (ME > 0) x = 1; if (ME > 0) o[ME] = x;',
    'uint a[100]; for (uint i = 0; i < 64; i++) a[i + ZERO] = i; o[ME] = a[ME];',
    'if (ME == 0) atomicExchange(s[0], 1); barrier(); atomicAdd(s[0], 1); barrier(); o[ME] = s[0];',
    'o[ME] = 1u << (ME % 32); o[ME] += bitfieldExtract(ZERO, int(ME % 25), 8) + uint(-0.5 + ZERO);',
    'o[ME] = uint(int8_t(float(ME) * 2.0 + 1.9)) + uint(int(ME) % 3);',
  ])('not in %s', async (body) => {
    expect(await check(body)).toEqual([]);
  });

  test('an initialiser sets shared memory', async () => {
    const options = { extensions: 'EXT_null_initializer', globals: 'shared uint s[64] = {};' };
    expect(await findingsOf('o[ME] = s[ME] / (ME + 1) + (ME > 0 ? 0 : (7 / ME) & o[255]);', options)).toEqual([]);
  });

  test.each(['%any', '%part'])(
    "the optimiser does not take a module's OpUndef for what suits it, as %s",
    async (id) => {
      const { spirv } = assemble(`OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" %out
      OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %Out Block
      OpMemberDecorate %Out 0 Offset 0
      OpDecorate %out DescriptorSet 0
      OpDecorate %out Binding 0
      %void = OpTypeVoid
      %fn = OpTypeFunction %void
      %bool = OpTypeBool
      %uint = OpTypeInt 32 0
      %zero = OpConstant %uint 0
      %any = OpUndef %uint
      %uvec2 = OpTypeVector %uint 2
      %pair = OpConstantComposite %uvec2 %zero %any
      %Out = OpTypeStruct %uint
      %pOut = OpTypePointer StorageBuffer %Out
      %pUint = OpTypePointer StorageBuffer %uint
      %out = OpVariable %pOut StorageBuffer
      %main = OpFunction %void None %fn
      %start = OpLabel
      %place = OpAccessChain %pUint %out %zero
      %old = OpLoad %uint %place
      %part = OpCompositeExtract %uint %pair 1
      %isSet = OpINotEqual %bool %old %zero
      OpSelectionMerge %end None
      OpBranchConditional %isSet %then %end
      %then = OpLabel
      OpBranch %end
      %end = OpLabel
      %value = OpPhi %uint %old %then ${id} %start
      OpStore %place %value
      OpReturn
      OpFunctionEnd`);
      const verdicts = [];
      for (const word of [0, 1]) {
        const { findings } = await run(spirv, {
          groups: [1, 1, 1],
          bindings: { '0.0': Uint32Array.of(word) },
          check: true,
        });
        verdicts.push(verdictOf(findings));
      }
      expect(verdicts).toEqual([['error: uninitialised'], []]);
    },
  );
});

describe('where it matters', () => {
  test.each([
    ['o[bad & 1] = 1;', "'o' is indexed with an undefined value"],
    ['uint a[2] = {5, ME}; o[ME] = a[bad & 1];', "'a' is indexed with an undefined value"],
    ['for (uint i = 0; i < (bad & 3); i++) o[ME]++;', 'decides a branch'],
    ['switch (bad) { case 1: o[ME] = 1; break; default: barrier(); }', 'decides a branch'],
    ['atomicMax(o[0], bad);', 'given to an atomic'],
    ['debugPrintfEXT("%u", bad);', 'printed'],
  ])('%s', async (body, message) => {
    const [finding] = await check(`uint bad = 7 / ZERO;\n${body}`);
    expect(finding).toMatchObject({ kind: 'undefined', message: expect.stringContaining(message) });
  });
});

test.each(['7 / ZERO', 'o[2000 + ZERO]'])('silencing one use of %s leaves the next', async (value) => {
  const uses = (last) =>
    `uint bad = ${value};\nif (ME == 0) o[0] = bad; // spvkit-ignore\nif (ME == 1) o[1] = bad;${last}\n`;
  const findings = await check(uses(''));
  expect(findings).toMatchObject([{ severity: 'error' }]);
  expect(JSON.stringify(findings)).toContain("stored in 'o[1]'");
  expect(await check(uses(' // spvkit-ignore'))).toEqual([]);
});

onEachTarget((backend) => {
  // Only invocation 5 has an undefined `bad`. Each row is a computation, and the elements that it spoils.
  test.each([
    ['o[ME] = ME == 5 ? 0 : bad;', []],
    ['o[ME] = bad * ZERO + (bad & ZERO);', []],
    ['o[ME] = floatBitsToUint(float(bad) * float(ZERO));', [5]],
    ['o[ME] = ((bad << 16 | ME) + 1) & 0xffff;', []],
    ['o[ME] = ((bad & 0xff) + (ME << 8)) >> 8;', []],
    ['o[ME] = ((bad & 0xff) + 1 + (ME << 8)) >> 8;', [5]],
    ['o[ME] = uint(unpackHalf2x16(packHalf2x16(vec2(bad, 1))).y);', []],
    ['o[ME] = unpack8(pack32(u8vec4(1, bad, 2, 3))).z + unpack32(pack64(uvec2(bad, 1))).y;', []],
    ['o[ME] = uint((bad | 1) != 0) + uint(ME != 5 && bad > 1);', []],
    ['uint sum = 0; for (uint i = 0; i < 3 + ZERO; i++) sum = sum * 3 + (i == 1 ? bad : 0); o[ME] = sum;', [5]],
    ['uint a[80]; for (uint i = 0; i < 80; i++) a[i] = i == 9 + ZERO ? bad : 0; o[ME] = a[ME + 3] + a[ZERO];', []],
    ['uint a[80]; for (uint i = 0; i < 80; i++) a[i] = i == 9 + ZERO ? bad : 0; o[ME] = a[ME + 4];', [5]],
    ['s[ME] = bad; barrier(); o[ME] = s[63 - ME];', [58]],
    ['s[ME] = bad; barrier(); s[ME] = 1; barrier(); o[ME] = s[63 - ME];', []],
    ['bytes[ME] = uint8_t(bad); barrier(); o[ME] = bytes[ME ^ 1];', [4]],
    ['halves[ME] = float16_t(bad); barrier(); o[ME] = floatBitsToUint(halves[ME ^ 2]);', [7]],
    ['wide[ME] = uint64_t(bad) << 32; barrier(); o[ME] = uint(wide[ME]) + uint(wide[ME ^ 3] >> 32);', [6]],
    ['o[ME] = subgroupShuffleXor(bad, 16);', [21]],
    ['o[ME] = subgroupExclusiveAdd(bad) * uint(ME < 8);', [6, 7]],
    ['o[ME] = subgroupBallot(bad > 0).x >> (ME & 31) & uint(ME < 32);', [5]],
    [
      'coopvecNV<float, 70> v = coopvecNV<float, 70>(1); v[3] = bad; v = v + v; o[ME] = floatBitsToUint(v[ME % 2 + 2]);',
      [5],
    ],
    [
      `MATRIX(A) a; MATRIX(B) b = MATRIX(B)(1.0);
       s[ME] = bad; barrier(); coopMatLoad(a, s, 0, 0, gl_CooperativeMatrixLayoutColumnMajor);
       MATRIX(Accumulator) c = coopMatMulAdd(a, b, MATRIX(Accumulator)(0.0));
       if (gl_SubgroupID == 0) coopMatStore(c, o, 0, 16, gl_CooperativeMatrixLayoutRowMajor);`,
      Array.from({ length: 16 }, (_, i) => 80 + i),
    ],
  ])('%s', async (body, spoilt) => {
    const findings = await check(`uint bad = 7 / (ME ^ 5);\n${body}`, { backend });
    expect(findings.map(({ count, message }) => [count, /'o\[(\d+)\]'/.exec(message)[1]])).toEqual(
      spoilt.length > 0 ? [[spoilt.length, `${spoilt[0]}`]] : [],
    );
  });
});

test('an integer that passes is the same whatever its undefined parts are', async () => {
  const random = new Random(7);
  const constant = () => `${random.pick([0, 1, 3, 8, 0xff, 0xff00, 0xffff0000, 0xfffffffe, random.word()]) >>> 0}u`;
  const expression = (name, depth) => {
    if (depth === 0) return random.pick([name, name, constant(), 'known']);
    const [x, y] = [expression(name, depth - 1), expression(name, random.below(depth))];
    const count = random.pick([4, 8, 16, 24, 31]);
    return random.pick([
      ...['&', '|', '^', '+', '-', '*'].map((operator) => `(${x} ${operator} ${y})`),
      ...[`(${x} & ${constant()})`, `(${x} & ${constant()})`, `(${x} << ${count})`, `(${x} >> ${count})`],
      ...[`uint(int(${x}) >> ${count})`, `uint(${x} == ${y})`, `mix(${x}, ${y}, ${x} < 9u)`],
    ]);
  };
  let passed = 0;
  for (let round = 0; round < 8; round++) {
    const lines = Array.from(
      { length: 30 },
      (_, i) => `uint u${i}; if (o[32] > 0) u${i} = o[33]; o[${i}] = ${expression(`u${i}`, 3)};`,
    );
    const source = shader(`uint known = o[34];\n${lines.join('\n')}`);
    const spirv = moduleOf(source, { debug: true });
    const results = async (isSet, value, check) => {
      const o = new Uint32Array(35);
      o.set([isSet, value, 0x0f00_ff30], 32);
      const { findings } = await run(spirv, { groups: [1, 1, 1], bindings: { o }, check });
      return { o, blamed: findings.map(({ message }) => Number(/o\[(\d+)/.exec(message)[1])) };
    };
    const { o, blamed } = await results(0, 0, true);
    const clean = lines.flatMap((line, i) => (blamed.includes(i) || line.split(`u${i}`).length < 4 ? [] : i));
    passed += clean.length;
    for (const value of [0, ~0, 1, 2 ** 31, random.word(), random.word(), random.word()]) {
      const other = (await results(1, value, false)).o;
      for (const i of clean) expect(other[i], lines[i]).toBe(o[i]);
    }
  }
  expect(passed).toBeGreaterThan(15);
});

describe('a read whose value is thrown away is a warning', () => {
  test.each([
    ['uint v = o[ME + 1000]; o[ME] = ME < 24 ? v : 0;', ['warning: bounds']],
    ['uint v = o[ME + 1000]; o[ME] = ME < 25 ? v : 0;', ['error: bounds']],
    [
      'uint v = o[ME + 1000];\nuint w = o[ME + 1001];\no[ME] = v + (ME < 20 ? w : 0);',
      ['error: bounds', 'warning: bounds'],
    ],
    ['uvec2 p = uvec2(ME, ZERO); uint v = p[ME % 3]; o[ME] = ME % 3 < 2 ? v : 0;', ['warning: bounds']],
    [
      's[ME] = 1; barrier(); uint v = s[ME % 63 + 1];\nif (ME == 40) s[ME] = 2;\no[ME] = ME == 39 ? 0 : v;',
      ['warning: race'],
    ],
    [
      's[ME] = 1; barrier(); uint v = s[ME % 63 + 1];\nif (ME == 40) s[ME] = 2;\no[ME] = ME == 38 ? 0 : v;',
      ['error: race'],
    ],
    [
      's[ME] = 1; barrier(); if (ME == 2) s[ME] = 2;\nuint v = s[ME ^ 32];\no[ME] = ME == 34 ? 0 : v;',
      ['warning: race'],
    ],
    [
      's[ME] = 1; barrier(); uint v = s[ME == 0 ? 63 : ME];\nuint w = s[ME == 1 ? 63 : ME];\nif (ME == 63) s[ME] = 2;\no[ME] = (ME == 0 ? 0 : v) + w;',
      ['error: race'],
    ],
  ])('%s', async (body, verdict) => {
    expect([...new Set(verdictOf(await check(body)))]).toEqual(verdict);
  });
});

describe("WGSL's clamp", () => {
  const runWgsl = async (body, options) => {
    const source = `@group(0) @binding(0) var<storage, read_write> a: array<u32>;
      @compute @workgroup_size(1) fn main() { ${body} }`;
    const a = Uint32Array.of(1, 2, 3, 4);
    const { findings } = await run(moduleOf(source, { language: 'wgsl' }), {
      groups: [1, 1, 1],
      bindings: { a },
      ...options,
    });
    return { verdict: verdictOf(findings), values: [...a] };
  };

  test.each([
    ['a[100] = 7;', ['error: bounds']],
    ['a[0] = a[a[3]];', ['error: bounds']],
    ['a[0] = select(a[a[3]], 9, a[0] == 1);', ['warning: bounds']],
    ['var t = array(5u, 6u); for (var i = 0; i < 3; i++) { a[i] = t[i]; }', ['error: bounds']],
    ['let v = vec2(5u, a[0]); a[0] = v[a[1]];', ['error: bounds']],
    ['var t = array(5u, 6u); a[0] = t[min(a[3], 1u)] + a[min(9u, arrayLength(&a) - 1u)];', []],
  ])('is kept, and %s is seen', async (body, verdict) => {
    const { values } = await runWgsl(body);
    expect(await runWgsl(body, { check: true })).toEqual({ verdict, values });
  });

  test('is what a robust kernel counts on', async () => {
    expect(await runWgsl('a[100] = 7;', { check: true, robust: true })).toEqual({ verdict: [], values: [1, 2, 3, 7] });
  });
});
