import { rules, withBuffer } from '../support/modules.js';

rules('the module', { body: '%sum = OpIAdd %u32 %u1 %u2 %twice = OpIAdd %u32 %sum %sum' }, [
  ['%u1 %u2', '%u1 %twice', 'is used before its definition'],
  ['%u1 %u2', '%u1 %nowhere', 'nothing defines'],
  ['%u1 %u2', '%u1 %u32', '%uint is not a value'],
  ['OpMemoryModel Logical GLSL450', '', 'no OpMemoryModel'],
  ['OpReturn', 'OpReturn %late = OpTypeFloat 32', 'not inside a function'],
  ['OpReturn', '', 'no branch or return'],
  ['OpCapability Shader', 'OpCapability Shader OpCapability Kernel', 'vulkan1.3 does not have the Capability Kernel'],
  ['OpIAdd %u32 %u1 %u2', 'OpGroupNonUniformElect %bool %u3', 'needs the capability GroupNonUniform'],
  ['LocalSize 32 1 1', 'LocalSize 0 1 1', 'at least one invocation'],
  ['OpExecutionMode %main LocalSize 32 1 1', '', 'needs LocalSize'],
  ['LocalSize 32 1 1', 'LocalSize 32 1 1 OpExecutionMode %main OriginUpperLeft', 'does not take OriginUpperLeft'],
  ['OpReturn', 'OpKill', 'which its stage does not have'],
]);

rules(
  'types and constants',
  {
    globals:
      '%four = OpTypeArray %f32 %u4 %n = OpSpecConstant %u32 2 %m = OpSpecConstantOp %u32 IMul %n %u2 %c = OpConstantComposite %uvec2 %u1 %u2',
  },
  [
    ['%four =', '%again = OpTypeFloat 32 %four =', 'already declared'],
    ['%four =', '%half = OpTypeFloat 16 %four =', 'needs the capability Float16'],
    ['%four =', '%long = OpTypeVector %f32 5 %four =', 'LongVectorEXT'],
    ['%f32 %u4', '%f32 %u0', 'must be at least 1'],
    ['%f32 %u4', '%void %u4', 'is void'],
    ['%uvec2 %u1 %u2', '%uvec2 %u1', 'needs 2 constituents, not 1'],
    ['%uvec2 %u1 %u2', '%uvec2 %u1 %f1', 'must have type %uint, not %float'],
    ['%uvec2 %u1 %u2', '%uvec2 %u1 %n', 'is a specialisation constant'],
    ['%u32 IMul %n %u2', '%f32 FMul %f1 %f1', 'needs the capability Kernel'],
    ['IMul %n %u2', 'IMul %n %f1', 'must be of integers'],
  ],
);

rules(
  'values',
  {
    globals: '%mat = OpTypeMatrix %vec3 2 %m = OpConstantNull %mat',
    body: `%a = OpFAdd %vec2 %v2 %v2 %b = OpMatrixTimesVector %vec3 %m %v2 %c = OpCompositeExtract %f32 %m 1 2
    %d = OpVectorShuffle %vec2 %v2 %v3 0 4 %e = OpBitcast %uvec2 %v2 %f = OpExtInst %f32 %glsl Length %v3
    %g = OpSelect %f32 %true %f1 %c %h = OpCompositeConstruct %vec4 %v3 %f1 %i = OpConvertFToU %u32 %f1`,
  },
  [
    ['%v2 %v2', '%v2 %v3', "must be of the result's type"],
    ['%m %v2', '%m %v3', 'does not make a %v3float'],
    ['%m 1 2', '%m 2 2', 'the index 2 is past the end'],
    ['0 4', '0 5', 'past the 5 of the two vectors'],
    ['%uvec2 %v2', '%uvec2 %v3', 'has 96 bits, but the result has 64'],
    ['%f32 %glsl', '%vec3 %glsl', 'the result type must be %float'],
    ['%true %f1', '%u1 %f1', 'must be a boolean'],
    ['%v3 %f1', '%v2 %f1', 'have 3 components, but the result has 4'],
    ['OpConvertFToU %u32', 'OpConvertFToU %i32', 'unsigned'],
  ],
);

rules(
  'memory',
  withBuffer({
    needs: 'VulkanMemoryModel',
    globals: '%toWord = OpTypePointer Workgroup %u32 %word = OpVariable %toWord Workgroup %order = OpConstant %u32 264',
    body: `%x = OpLoad %f32 %first MakePointerVisible|NonPrivatePointer %u2 OpStore %first %x Aligned 4
    %old = OpAtomicIAdd %u32 %word %u2 %u0 %u1 OpControlBarrier %u2 %u2 %order %n = OpArrayLength %u32 %buffer 0`,
  }),
  [
    ['%buffer %u0 %u1', '%buffer %u1 %u1', 'is past the end'],
    ['%toFloat %buffer', '%toArray %buffer', 'the indexes lead to a %float'],
    ['%first %x', '%first %u1', 'must have type %float'],
    ['Aligned 4', 'Aligned 3', 'power of two'],
    ['MakePointerVisible|', 'MakePointerAvailable|', 'only for a write'],
    ['|NonPrivatePointer', '', 'needs NonPrivatePointer'],
    ['%word %u2 %u0', '%word %u1 %u0', 'VulkanMemoryModelDeviceScope'],
    ['%word %u2 %u0', '%first %u2 %u0', 'must point to a %uint'],
    ['%u32 264', '%u32 8', 'must name uniform, workgroup, image or output memory'],
    ['%u32 264', '%u32 262', 'more than one memory order'],
    ['OpControlBarrier %u2', 'OpControlBarrier %u4', 'Workgroup or Subgroup'],
    ['%toWord Workgroup', '%toWord Workgroup %u1', 'OpConstantNull'],
    ['"main" %buffer', '"main"', 'so it must list it'],
    ['OpDecorate %buffer Binding 0', '', 'needs a Binding'],
    ['OpDecorate %array ArrayStride 4', '', 'needs an ArrayStride'],
    ['%buffer Binding 0', '%buffer Binding 0 OpDecorate %buffer Coherent', 'operands in place of Coherent'],
    ['%buffer Binding 0', '%buffer Binding 0 OpDecorate %buffer Binding 1', 'already has Binding'],
  ],
);

rules(
  'control flow',
  {
    body: `OpBranch %loop
    %loop = OpLabel %i = OpPhi %u32 %u0 %start %next %again OpLoopMerge %done %again None OpBranchConditional %true %test %done
    %test = OpLabel OpSelectionMerge %joined None OpSwitch %i %joined 1 %one 2 %two
    %one = OpLabel %only = OpIAdd %u32 %i %i OpBranch %two
    %two = OpLabel OpBranch %joined
    %joined = OpLabel %called = OpFunctionCall %void %helper OpBranch %again
    %again = OpLabel %next = OpIAdd %u32 %i %u1 OpBranch %loop
    %done = OpLabel`,
    after: '%helper = OpFunction %void None %action %inside = OpLabel OpNop OpReturn OpFunctionEnd',
  },
  [
    ['%i %u1', '%only %u1', 'which is not on every path'],
    ['%u0 %start %next %again', '%u0 %start', '2 blocks branch here'],
    ['OpSelectionMerge %joined None', '', 'needs an OpSelectionMerge'],
    ['1 %one 2 %two', '2 %two 1 %one', 'must then be listed right after it'],
    ['%helper OpBranch %again', '%helper OpBranch %loop', 'only the end of its continue construct'],
    ['%done %again None', '%done %again Unroll|DontUnroll', 'contradict'],
    ['OpNop', '%self = OpFunctionCall %void %helper', 'calls itself'],
    ['OpNop', '%other = OpCopyObject %u32 %i', 'belongs to another function'],
    ['%void %helper', '%void %helper %u1', 'takes 0 arguments, not 1'],
    ['1 %one 2 %two', '1 %one 1 %two', 'warning: two cases have the same value'],
  ],
);

rules(
  'subgroups',
  {
    needs: 'GroupNonUniformArithmetic GroupNonUniformClustered GroupNonUniformShuffle',
    body: '%sum = OpGroupNonUniformFAdd %f32 %u3 ClusteredReduce %f1 %u4 %other = OpGroupNonUniformShuffle %f32 %u3 %sum %u1',
  },
  [
    ['%u3 Clustered', '%u2 Clustered', 'must be the scope Subgroup'],
    ['%f1 %u4', '%f1', 'needs a cluster size'],
    ['%f1 %u4', '%f1 %u3', 'warning: must be a power of two'],
    ['%sum %u1', '%sum %f1', 'must be an integer'],
  ],
);
