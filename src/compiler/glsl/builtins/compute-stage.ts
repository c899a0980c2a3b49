// The built-in variables of workgroups, and the barriers.

import type { Span } from '../../../base/source.js';
import { BuiltIn, MemorySemantics, Op, Scope } from '../../../spirv/generated/enums.js';
import { POISON, uint } from '../../semantics/constants.js';
import { construct } from '../../semantics/operations.js';
import { type Expression, MemoryScope, Operation } from '../../semantics/tree.js';
import { U32, VOID, vectorOf } from '../../semantics/types.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Context } from '../check/context.js';
import { type Family, Meaning } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { fn, input, onlyIn } from './define.js';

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

function barrier({ context, span }: BuiltinCall): Expression {
  if (context.stage.bit !== Stages.TessControl) return controlBarrier(Scope.Workgroup, MemorySemantics.WorkgroupMemory);
  context.requireTopLevel(span, "'barrier' in a tessellation-control shader");
  if (context.features.vulkanMemoryModel) return controlBarrier(Scope.Workgroup, MemorySemantics.OutputMemory);
  return new Operation(VOID, Op.ControlBarrier, [Scope.Workgroup, Scope.Invocation, MemorySemantics.Relaxed].map(uint));
}

function workgroupSize(context: Context, span: Span): Expression {
  if (!context.requireStage(Stages.Workgroup, span, "'gl_WorkGroupSize'")) return POISON;
  if (context.workgroup.isDeclared) return construct(vectorOf(U32, 3), context.workgroup.size());
  return context.error(span, "gl_WorkGroupSize can only be used after 'layout(local_size_x = ...) in;'");
}

export function computeStage(): Family {
  const uvec3 = vectorOf(U32, 3);
  const inWorkgroup = { stages: Stages.Workgroup };
  return {
    title: 'Core language',
    extensions: {},
    names: {
      gl_NumWorkGroups: input('gl_NumWorkGroups', uvec3, BuiltIn.NumWorkgroups, inWorkgroup),
      gl_WorkGroupID: input('gl_WorkGroupID', uvec3, BuiltIn.WorkgroupId, inWorkgroup),
      gl_LocalInvocationID: input('gl_LocalInvocationID', uvec3, BuiltIn.LocalInvocationId, inWorkgroup),
      gl_GlobalInvocationID: input('gl_GlobalInvocationID', uvec3, BuiltIn.GlobalInvocationId, inWorkgroup),
      gl_LocalInvocationIndex: input('gl_LocalInvocationIndex', U32, BuiltIn.LocalInvocationIndex, inWorkgroup),
      gl_WorkGroupSize: { meaning: Meaning.Value, gate: null, create: workgroupSize },

      barrier: fn('void ()', onlyIn(Stages.Workgroup | Stages.TessControl, barrier)),
      memoryBarrier: fn('void ()', () => memoryBarrier(null, ALL_MEMORY), [
        'GL_ARB_shader_image_load_store',
        'GL_ARB_compute_shader',
      ]),
      memoryBarrierBuffer: fn('void ()', () => memoryBarrier(null, MemorySemantics.UniformMemory)),
      memoryBarrierShared: fn(
        'void ()',
        onlyIn(Stages.Workgroup, () => memoryBarrier(null, MemorySemantics.WorkgroupMemory)),
      ),
      memoryBarrierImage: fn('void ()', () => memoryBarrier(null, MemorySemantics.ImageMemory)),
      groupMemoryBarrier: fn(
        'void ()',
        onlyIn(Stages.Workgroup, () => memoryBarrier(Scope.Workgroup, ALL_MEMORY)),
      ),
    },
  };
}
