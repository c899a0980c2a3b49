import { describe, expect, test } from 'vitest';
import { removeDeadBranches } from '../../src/spirv/optimize/passes/dead-branches.ts';
import { removeDeadCode } from '../../src/spirv/optimize/passes/dead-code.ts';
import { flattenSelections } from '../../src/spirv/optimize/passes/flatten.ts';
import { inlineCalls } from '../../src/spirv/optimize/passes/inline.ts';
import { mergeBlocks } from '../../src/spirv/optimize/passes/merge-blocks.ts';
import { promoteVariables } from '../../src/spirv/optimize/passes/promote.ts';
import { splitAggregates } from '../../src/spirv/optimize/passes/split.ts';
import { unrollLoops } from '../../src/spirv/optimize/passes/unroll.ts';
import { simplifyAlgebra } from '../../src/spirv/optimize/rules/algebra.ts';
import { simplifyComposites } from '../../src/spirv/optimize/rules/composites.ts';
import { foldConstants } from '../../src/spirv/optimize/rules/constants.ts';
import { numberValues } from '../../src/spirv/optimize/rules/numbering.ts';
import { removePhis } from '../../src/spirv/optimize/rules/phis.ts';
import { applyRules } from '../../src/spirv/optimize/rules/rule.ts';
import { afterPass } from '../support/passes.js';

const rule = (maker) => (unit, routine) => applyRules(unit, routine, [maker]);
const SAME = null;

/** Each row is a name, the code before, the code after, and the other parts of the module. */
function cases(name, pass, rows) {
  describe(name, () =>
    test.each(rows)('%s', (_, before, after, parts) => {
      expect(afterPass(pass, before, parts)).toBe(after ?? afterPass(() => {}, before, parts));
    }),
  );
}

const diamond = (condition, whenTrue, whenFalse, after) =>
  `OpSelectionMerge %end None OpBranchConditional ${condition} %yes %no %yes = OpLabel ${whenTrue} OpBranch %end
  %no = OpLabel ${whenFalse} OpBranch %end %end = OpLabel ${after}`;

const loop = (control, count) => `OpBranch %top %top = OpLabel %i = OpPhi %u32 %u0 %start %next %step
  %more = OpULessThan %bool %i ${count} OpLoopMerge %end %step ${control} OpBranchConditional %more %step %end
  %step = OpLabel OpStore %first %x %next = OpIAdd %u32 %i %u1 OpBranch %top %end = OpLabel`;

const LOCAL = { locals: '%v = OpVariable %toLocal Function' };
const PAIR = {
  globals: '%pair = OpTypeArray %f32 %u2 %toPair = OpTypePointer Function %pair',
  locals: '%v = OpVariable %toPair Function',
};

// biome-ignore format: a table
cases('folding', rule(foldConstants), [
  ['results build on each other', '%a = OpIMul %u32 %u3 %u4 %b = OpConvertUToF %f32 %a OpStore %first %b', 'OpStore %first %f32_12'],
  ['a float is rounded to its type', '%a = OpFAdd %f32 %big %f1 OpStore %first %a', 'OpStore %first %big', { globals: '%big = OpConstant %f32 16777216' }],
  ['a division by zero stays', '%a = OpUDiv %u32 %u1 %u0', SAME],
  ['a shift by the width stays', '%a = OpShiftLeftLogical %u32 %u1 %wide', SAME, { globals: '%wide = OpConstant %u32 32' }],
  ['a conversion out of range stays', '%a = OpConvertFToU %u32 %low', SAME, { globals: '%low = OpConstant %f32 -2' }],
  ['a specialisation constant is not known', '%a = OpIAdd %u32 %k %u1', SAME, { globals: '%k = OpSpecConstant %u32 1' }],
  ['floats stay under another rounding mode', '%a = OpFDiv %f32 %f1 %f2', SAME, { needs: 'RoundingModeRTZ', modes: ['LocalSize 1 1 1', 'RoundingModeRTZ 32'] }],
]);

// biome-ignore format: a table
cases('algebra', rule(simplifyAlgebra), [
  ['a float times one', '%a = OpFMul %f32 %f1 %x OpStore %first %a', 'OpStore %first %x'],
  ['a float plus zero may lose a sign', '%a = OpFAdd %f32 %x %f0', SAME, { globals: '%f0 = OpConstant %f32 0' }],
  ['integer constants combine', '%a = OpIAdd %u32 %n %u1 %b = OpIAdd %u32 %u2 %a', '%a = OpIAdd %u32 %n %u1 %b = OpIAdd %u32 %n %u3'],
  ['float constants do not', '%a = OpFAdd %f32 %x %f1 %b = OpFAdd %f32 %a %f1', SAME],
  ['a change of sign is kept', '%a = OpIAdd %i32 %n %u0', '%a = OpBitcast %i32 %n'],
  ['a precise operation stays', '%a = OpFMul %f32 %x %f1', SAME, { decorations: 'OpDecorate %a NoContraction' }],
]);

// biome-ignore format: a table
cases('composites', rule(simplifyComposites), [
  ['a part comes from where it was put', '%a = OpCompositeInsert %vec3 %x %v3 1 %b = OpVectorShuffle %vec2 %a %a 2 1 %d = OpCompositeExtract %f32 %b 1 OpStore %first %d',
    '%a = OpCompositeConstruct %vec3 %f32_0 %x %f32_0 %b = OpCompositeConstruct %vec2 %f32_0 %x OpStore %first %x'],
  ['a copy that is not uniform stays', '%a = OpCopyObject %u32 %n', SAME, { needs: 'ShaderNonUniform', decorations: 'OpDecorate %a NonUniform' }],
]);

// biome-ignore format: a table
cases('numbering', rule(numberValues), [
  ['a value is used again', '%a = OpFMul %f32 %x %x %b = OpFMul %f32 %x %x OpStore %first %b', '%a = OpFMul %f32 %x %x OpStore %first %a'],
  ['not from another arm', diamond('%c', '%a = OpFMul %f32 %x %x', '%b = OpFMul %f32 %x %x', ''), SAME],
  ['a buffer may have changed', '%a = OpLoad %f32 %first', SAME],
  ['a subgroup operation depends on its place', '%a = OpGroupNonUniformElect %bool %u3 %b = OpGroupNonUniformElect %bool %u3', SAME, { needs: 'GroupNonUniform' }],
]);

// biome-ignore format: a table
cases('phis', rule(removePhis), [
  ['one with one value goes', diamond('%c', '', '', '%a = OpPhi %f32 %x %yes %x %no OpStore %first %a'),
    'OpSelectionMerge %1 None OpBranchConditional %c %2 %3 %2 = OpLabel OpBranch %1 %3 = OpLabel OpBranch %1 %1 = OpLabel OpStore %first %x'],
]);

// biome-ignore format: a table
cases('promotion', promoteVariables, [
  ['stores meet in a phi', diamond('%c', 'OpStore %v %x', 'OpStore %v %f1', '%a = OpLoad %f32 %v OpStore %first %a'),
    'OpSelectionMerge %1 None OpBranchConditional %c %2 %3 %2 = OpLabel OpBranch %1 %3 = OpLabel OpBranch %1 %1 = OpLabel %4 = OpPhi %f32 %x %2 %f1 %3 OpStore %first %4', LOCAL],
  ['a volatile access stays', 'OpStore %v %x Volatile %a = OpLoad %f32 %v', SAME, LOCAL],
]);

// biome-ignore format: a table
cases('splitting', splitAggregates, [
  ['each element gets a variable', '%p = OpAccessChain %toLocal %v %u1 OpStore %p %x %a = OpLoad %pair %v',
    'OpStore %1 %x %2 = OpLoad %f32 %3 %4 = OpLoad %f32 %1 %a = OpCompositeConstruct %pair %2 %4', PAIR],
  ['not with an unknown index', '%p = OpAccessChain %toLocal %v %n OpStore %p %x', SAME, PAIR],
]);

// biome-ignore format: a table
cases('dead code', removeDeadCode, [
  ['values and stores that nothing reads go', '%a = OpFMul %f32 %x %x OpStore %v %a %b = OpSelect %f32 %c %x %f1 OpStore %first %b', '%b = OpSelect %f32 %c %x %f1 OpStore %first %b', LOCAL],
  ['a volatile load stays', '%a = OpLoad %f32 %first Volatile %b = OpSelect %f32 %c %x %f1 OpStore %first %b',
    '%a = OpLoad %f32 %first Volatile %b = OpSelect %f32 %c %x %f1 OpStore %first %b'],
]);

// biome-ignore format: a table
cases('dead branches', removeDeadBranches, [
  ['only the arm that is taken stays', diamond('%false', 'OpStore %first %f1', 'OpStore %first %f2', ''), 'OpBranch %1 %1 = OpLabel OpStore %first %f2 OpBranch %2 %2 = OpLabel'],
]);

// biome-ignore format: a table
cases('flattening', flattenSelections, [
  ['a choice of values is a select', diamond('%c', '', '', '%a = OpPhi %f32 %f1 %no %x %yes'), 'OpBranch %1 %1 = OpLabel %a = OpSelect %f32 %c %x %f1'],
]);

// biome-ignore format: a table
cases('merging', mergeBlocks, [
  ['a run of blocks is one', 'OpBranch %a %a = OpLabel OpBranch %b %b = OpLabel OpStore %first %x', 'OpStore %first %x'],
]);

// biome-ignore format: a table
cases('unrolling', unrollLoops, [
  ['a loop of one round', loop('Unroll', '%u1'),
    'OpBranch %1 %1 = OpLabel %more = OpULessThan %bool %u0 %u1 OpBranch %2 %2 = OpLabel OpStore %first %x %next = OpIAdd %u32 %u0 %u1 OpBranch %3 %3 = OpLabel %i = OpCopyObject %u32 %next %more_0 = OpULessThan %bool %i %u1 OpBranch %4 %4 = OpLabel'],
  ['not unless it asks', loop('None', '%u1'), SAME],
  ['not with an unknown count', loop('Unroll', '%n'), SAME],
]);

const callee = (control) => ({
  globals: '%unary = OpTypeFunction %f32 %f32',
  after: `%square = OpFunction %f32 ${control} %unary %p = OpFunctionParameter %f32 %in = OpLabel %r = OpFMul %f32 %p %p OpReturnValue %r OpFunctionEnd`,
});

// biome-ignore format: a table
cases('inlining', (unit) => inlineCalls(unit, () => {}), [
  ['a call becomes the body', '%a = OpFunctionCall %f32 %square %x', 'OpBranch %1 %1 = OpLabel %r = OpFMul %f32 %x %x OpBranch %2 %2 = OpLabel %a = OpCopyObject %f32 %r', callee('None')],
  ['not against a hint', '%a = OpFunctionCall %f32 %square %x', SAME, callee('DontInline')],
]);
