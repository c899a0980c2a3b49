// The builtin variables, limits and barriers of a compute shader.
import { fromNumbers, uint } from '../../semantics/constants.js';
import { construct } from '../../semantics/operations.js';
import { MemoryScope, Operation } from '../../semantics/tree.js';
import { I32, U32, VOID, vectorOf } from '../../semantics/types.js';
import { BuiltIn, MemorySemantics, Op, Scope } from '../../spirv/generated/enums.js';
import { LARGEST_WORKGROUP } from '../check/workgroup.js';
import { type Family, Meaning } from '../records.js';
import { constant, constants, fn, input } from './define.js';

export const ALL_MEMORY =
  MemorySemantics.UniformMemory |
  MemorySemantics.WorkgroupMemory |
  MemorySemantics.AtomicCounterMemory |
  MemorySemantics.ImageMemory;

export function memoryBarrier(scope: Scope | null, memory: MemorySemantics): Operation {
  return new Operation(VOID, Op.MemoryBarrier, [new MemoryScope(scope), uint(memory | MemorySemantics.AcquireRelease)]);
}

export function controlBarrier(scope: Scope, memory: MemorySemantics): Operation {
  return new Operation(VOID, Op.ControlBarrier, [
    uint(scope),
    uint(scope),
    uint(memory | MemorySemantics.AcquireRelease),
  ]);
}

export function computeStage(): Family {
  const uvec3 = vectorOf(U32, 3);
  const ivec3 = vectorOf(I32, 3);
  return {
    title: 'Core language',
    extensions: {},
    names: {
      gl_NumWorkGroups: input('gl_NumWorkGroups', uvec3, BuiltIn.NumWorkgroups),
      gl_WorkGroupID: input('gl_WorkGroupID', uvec3, BuiltIn.WorkgroupId),
      gl_LocalInvocationID: input('gl_LocalInvocationID', uvec3, BuiltIn.LocalInvocationId),
      gl_GlobalInvocationID: input('gl_GlobalInvocationID', uvec3, BuiltIn.GlobalInvocationId),
      gl_LocalInvocationIndex: input('gl_LocalInvocationIndex', U32, BuiltIn.LocalInvocationIndex),
      gl_WorkGroupSize: {
        meaning: Meaning.Value,
        gate: null,
        create: (context, span) =>
          context.workgroup.isDeclared
            ? construct(uvec3, context.workgroup.size())
            : context.error(span, "gl_WorkGroupSize can only be used after 'layout(local_size_x = ...) in;'"),
      },
      // The least that GLSL lets an implementation have, as other offline compilers also say.
      gl_MaxComputeWorkGroupCount: constant(fromNumbers(ivec3, [65535, 65535, 65535])),
      gl_MaxComputeWorkGroupSize: constant(fromNumbers(ivec3, LARGEST_WORKGROUP)),
      ...constants(
        'gl_MaxCompute*',
        {
          UniformComponents: 1024,
          TextureImageUnits: 16,
          ImageUniforms: 8,
          AtomicCounters: 8,
          AtomicCounterBuffers: 1,
        },
        null,
      ),

      barrier: fn('void ()', () => controlBarrier(Scope.Workgroup, MemorySemantics.WorkgroupMemory)),
      memoryBarrier: fn('void ()', () => memoryBarrier(null, ALL_MEMORY)),
      memoryBarrierBuffer: fn('void ()', () => memoryBarrier(null, MemorySemantics.UniformMemory)),
      memoryBarrierShared: fn('void ()', () => memoryBarrier(null, MemorySemantics.WorkgroupMemory)),
      memoryBarrierImage: fn('void ()', () => memoryBarrier(null, MemorySemantics.ImageMemory)),
      groupMemoryBarrier: fn('void ()', () => memoryBarrier(Scope.Workgroup, ALL_MEMORY)),
    },
  };
}
