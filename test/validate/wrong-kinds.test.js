// spirv-val lets some operands of the wrong kind pass. They are warnings, but no tool can work with them.
import { expect, test } from 'vitest';
import { assemble, optimize, run, toWgsl, validate } from '../../src/index.ts';

const moduleWith = (instruction) =>
  assemble(`OpCapability Shader
OpCapability SubgroupVoteKHR
OpExtension "SPV_KHR_subgroup_vote"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%test = OpTypeFunction %bool %bool
%pair = OpTypeVector %bool 2
%flags = OpConstantNull %pair
%same = OpFunction %bool None %test
%given = OpFunctionParameter %bool
%top = OpLabel
OpReturnValue %given
OpFunctionEnd
%main = OpFunction %void None %function
%start = OpLabel
%result = ${instruction}
OpReturn
OpFunctionEnd`).spirv;

test.each([
  ['OpSubgroupAllKHR %bool %flags', /OpSubgroupAllKHR: %\w+ must be/],
  ['OpFunctionCall %bool %same %same', /the function %\w+ is not a value/],
])('%s is a warning that the other tools refuse', async (instruction, fault) => {
  const spirv = moduleWith(instruction);
  const message = expect.stringMatching(fault);
  expect(validate(spirv, { targetEnv: 'vulkan1.4' })).toMatchObject([{ severity: 'warning', message }]);
  expect(toWgsl(spirv).diagnostics).toMatchObject([{ severity: 'error', message }]);
  expect(() => optimize(spirv)).toThrow(fault);
  await expect(run(spirv, { groups: [1, 1, 1] })).rejects.toThrow(fault);
});
