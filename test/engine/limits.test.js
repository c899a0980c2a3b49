import { expect, test } from 'vitest';
import { createKernel, run, SpvkitError } from '../../src/index.ts';
import { moduleOf } from '../support/kernels.js';
import { assembled, listing } from '../support/modules.js';
import { MATRICES, shader } from '../support/shaders.js';

const SIZE = 20;
const times = (count, text) => Array.from({ length: count }, (_, i) => text(i));

/** The body changes the variable `%x`, which starts as 0, by the word `%given`. `%k7` is the constant 7. */
async function finalValues(count, body, after = '') {
  const text = listing({
    modes: [`LocalSize ${SIZE} 1 1`],
    decorations: `OpDecorate %index BuiltIn LocalInvocationIndex OpDecorate %words ArrayStride 4 OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0 OpDecorate %out DescriptorSet 0 OpDecorate %out Binding 0`,
    globals: `%toInput = OpTypePointer Input %u32 %index = OpVariable %toInput Input %toLocal = OpTypePointer Function %u32
      %words = OpTypeRuntimeArray %u32 %block = OpTypeStruct %words %toBlock = OpTypePointer StorageBuffer %block
      %toWord = OpTypePointer StorageBuffer %u32 %out = OpVariable %toBlock StorageBuffer %step = OpTypeFunction %u32 %u32
      ${times(count + 1, (i) => `%k${i} = OpConstant %u32 ${i}`).join('\n')}`,
    body: `%x = OpVariable %toLocal Function %id = OpLoad %u32 %index %own = OpAccessChain %toWord %out %u0 %id
      %given = OpLoad %u32 %own OpStore %x %u0\n${body}\n%last = OpLoad %u32 %x OpStore %own %last`,
    after,
  });
  const given = times(SIZE, (i) => Math.floor((i * count) / (SIZE - 2)));
  const out = Uint32Array.from(given);
  await run(assembled(text), { groups: [1, 1, 1], bindings: { '0.0': out } });
  return [given, [...out]];
}

const add = (name, amount) =>
  `%old${name} = OpLoad %u32 %x %new${name} = OpIAdd %u32 %old${name} ${amount} OpStore %x %new${name}`;
const isBelow = (i) => `%c${i} = OpULessThan %bool %k${i} %given`;
const openIf = (i) =>
  `${isBelow(i)} OpSelectionMerge %m${i} None OpBranchConditional %c${i} %t${i} %m${i} %t${i} = OpLabel ${add(i, '%u1')} OpStore %own %new${i}`;
const closeIf = (i) => `OpBranch %m${i} %m${i} = OpLabel`;
const nest = (count, open, close) => [...times(count, open), ...times(count, close).reverse()].join('\n');
const cases = (
  count,
  end,
) => `OpSelectionMerge %m None OpSwitch %given %m ${times(count, (i) => `${i} %t${i}`).join(' ')}
  ${times(count, (i) => `%t${i} = OpLabel ${end(i)}`).join('\n')} %m = OpLabel`;

/** Each has a body, and what `%x` becomes for a value of `%given`. */
const SHAPES = {
  'nested branches': [(n) => nest(n, openIf, closeIf), Math.min],
  'nested loops': [
    (n) =>
      nest(
        n,
        (i) => `OpBranch %h${i} %h${i} = OpLabel %seen${i} = OpLoad %u32 %x %c${i} = OpULessThan %bool %seen${i} %given
          OpLoopMerge %m${i} %n${i} None OpBranchConditional %c${i} %t${i} %m${i} %t${i} = OpLabel ${add(i, '%u1')}`,
        (i) => `OpBranch %n${i} %n${i} = OpLabel OpBranch %h${i} %m${i} = OpLabel`,
      ),
    (given) => given,
  ],
  'branches in a row': [(n) => times(n, (i) => `${openIf(i)} ${closeIf(i)}`).join('\n'), Math.min],
  'barriers in a row': [
    (n) => times(n, (i) => `${openIf(i)} ${closeIf(i)} OpControlBarrier %u2 %u2 %u0`).join('\n'),
    Math.min,
  ],
  'early returns': [
    (n) =>
      times(
        n,
        (
          i,
        ) => `%c${i} = OpIEqual %bool %k${i} %given OpSelectionMerge %m${i} None OpBranchConditional %c${i} %t${i} %m${i}
      %t${i} = OpLabel OpStore %own %k${i + 1} OpReturn %m${i} = OpLabel`,
      ).join('\n'),
    (given, n) => (given < n ? given + 1 : 0),
  ],
  cases: [(n) => cases(n, (i) => `OpStore %x %k${i + 1} OpBranch %m`), (given, n) => (given < n ? given + 1 : 0)],
  'cases that fall through': [
    (n) => cases(n, (i) => `${add(i, '%u1')} OpBranch ${i + 1 < n ? `%t${i + 1}` : '%m'}`),
    (given, n) => Math.max(n - given, 0),
  ],
  'nested calls': [
    () => '%result = OpFunctionCall %u32 %g0 %given OpStore %x %result',
    (given, n) => given + n,
    (n) =>
      times(
        n,
        (i) => `%g${i} = OpFunction %u32 DontInline %step %p${i} = OpFunctionParameter %u32 %l${i} = OpLabel
      %r${i} = ${i + 1 < n ? `OpFunctionCall %u32 %g${i + 1}` : 'OpCopyObject %u32'} %p${i}
      %s${i} = OpIAdd %u32 %r${i} %u1 OpReturnValue %s${i} OpFunctionEnd`,
      ).join('\n'),
  ],
};

function attempt(name, count) {
  const [body, , functions] = SHAPES[name];
  return finalValues(count, body(count), functions?.(count));
}

test.each([
  ['nested branches', 1000],
  ['nested loops', 300],
  ['nested calls', 128],
  ['branches in a row', 2000],
  ['barriers in a row', 1000],
  ['early returns', 2000],
  ['cases', 4000],
  ['cases that fall through', 1000],
])('%s: %i', async (name, count) => {
  const [given, found] = await attempt(name, count);
  expect(found).toEqual(given.map((value) => SHAPES[name][1](value, count)));
});

test.each([
  ['nested loops', 1000, 'nests more than 1500 regions'],
  ['nested calls', 1000, 'calls that nest more than 128 deep'],
  ['cases that fall through', 4000, 'nests more than 1500 regions'],
])('%s: %i are refused', async (name, count, message) => {
  const error = await attempt(name, count).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SpvkitError);
  expect(error.message).toContain(message);
});

test('a vast constant is refused by its size, and is not written out', async () => {
  const source = shader(
    `coopmat<float, gl_ScopeSubgroup, 1000000, 1000000, gl_MatrixUseAccumulator> ones =
      coopmat<float, gl_ScopeSubgroup, 1000000, 1000000, gl_MatrixUseAccumulator>(1);
    coopMatStore(ones, o, 0, 16, gl_CooperativeMatrixLayoutRowMajor);`,
    { extensions: MATRICES },
  );
  await expect(createKernel(moduleOf(source))).rejects.toThrow("a workgroup's variables and matrices need more than");
});

test('calls that double at each level are refused by their count', async () => {
  const doubling = times(40, (i) => `uint f${i + 1}(uint x) { return f${i}(f${i}(x)) + 1u; }`).join('\n');
  const spirv = moduleOf(shader('o[0] = f40(o[1]);', { globals: `uint f0(uint x) { return x * x; }\n${doubling}` }));
  await expect(createKernel(spirv)).rejects.toThrow('the kernel has more than 1000000 operations');
});
