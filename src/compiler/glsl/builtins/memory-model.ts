import { MemorySemantics, Op, Scope } from '../../../spirv/generated/enums.js';
import { uint } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { type Expression, MemoryScope, Operation } from '../../semantics/tree.js';
import { Access, U32, VOID } from '../../semantics/types.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Family, Predeclared } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { constants, fn, qualifier } from './define.js';
import { MEMORY_SITES } from './keywords.js';

export const MEMORY_MODEL = ['GL_KHR_memory_scope_semantics'];

/** What an operation is, as far as the orderings that it can have go. */
export const enum Ordering {
  Any,
  Load,
  Store,
  MemoryBarrier,
  ControlBarrier,
  Arrive,
  Wait,
}

const ACQUIRE = MemorySemantics.Acquire;
const RELEASE = MemorySemantics.Release;
const BOTH = MemorySemantics.AcquireRelease;
const AVAILABLE = MemorySemantics.MakeAvailable;
const VISIBLE = MemorySemantics.MakeVisible;
const VOLATILE = MemorySemantics.Volatile;
const STORAGE =
  MemorySemantics.UniformMemory |
  MemorySemantics.WorkgroupMemory |
  MemorySemantics.ImageMemory |
  MemorySemantics.OutputMemory;
const ORDERS = ACQUIRE | RELEASE | BOTH;

function whyNotSemantics(storage: number, semantics: number, ordering: Ordering): string | null {
  const order = semantics & ORDERS;
  if (storage & ~STORAGE) return 'the storage semantics must be made of gl_StorageSemantics constants';
  if (semantics & ~(ORDERS | AVAILABLE | VISIBLE | VOLATILE))
    return 'the semantics must be made of gl_Semantics constants';
  if (order & (order - 1)) return 'only one of acquire, release and acquire-release can be given';
  if (ordering === Ordering.Load && order & ~ACQUIRE) return 'an operation that only reads cannot release';
  if (ordering === Ordering.Store && order & ~RELEASE) return 'an operation that only writes cannot acquire';
  if (ordering === Ordering.Arrive && order & ~RELEASE) return 'arriving at a barrier cannot acquire';
  if (ordering === Ordering.Wait && order & ~ACQUIRE) return 'waiting at a barrier cannot release';
  if (ordering === Ordering.MemoryBarrier && order === 0) return 'a memory barrier must acquire, release or both';
  if (order !== 0 && storage === 0) return 'to acquire or release, the storage semantics must name some memory';
  if (order === 0 && storage !== 0)
    return 'relaxed semantics order no memory, so the storage semantics must be gl_StorageSemanticsNone';
  if (semantics & AVAILABLE && !(order & ~ACQUIRE)) return 'gl_SemanticsMakeAvailable needs a release';
  if (semantics & VISIBLE && !(order & ~RELEASE)) return 'gl_SemanticsMakeVisible needs an acquire';
  return semantics & VOLATILE && ordering >= Ordering.MemoryBarrier ? 'only an atomic can be volatile' : null;
}

/** What is wrong with the semantics of a comparison that fails, given those of one that succeeds. */
export function whyNotUnequal(equal: MemorySemantics, unequal: MemorySemantics): string | null {
  if ((equal ^ unequal) & VOLATILE) return 'either both semantics must be volatile or neither';
  const granted = equal & BOTH ? equal | ACQUIRE : equal;
  return unequal & ~granted & (ACQUIRE | VISIBLE | STORAGE)
    ? 'the semantics for unequal values cannot be stronger than those for equal ones'
    : null;
}

/**
 * Joins the storage semantics at `index` and the semantics after it. The scope is before them, unless they are for
 * unequal values.
 */
export function semanticsOf(call: BuiltinCall, index: number, ordering: Ordering, isUnequal = false): MemorySemantics {
  const [storage, semantics] = [call.constant(index) ?? 0, call.constant(index + 1) ?? 0];
  const isAlone = call.constant(index - 1) === Scope.Invocation && semantics & ORDERS && !isUnequal;
  const reason = isAlone
    ? 'within one invocation, the semantics must be relaxed'
    : whyNotSemantics(storage, semantics, ordering);
  if (reason) call.fail(index + 1, reason);
  if (semantics & (AVAILABLE | VISIBLE | VOLATILE) || storage & MemorySemantics.OutputMemory)
    call.context.dialect.useVulkanMemoryModel(call.span);
  return storage | semantics;
}

export function scopeOperand(call: BuiltinCall, index: number): Expression {
  const scope = call.constant(index);
  if (scope === null || scope < Scope.Device || scope > Scope.ShaderCallKHR)
    return call.fail(index, 'a scope must be one of the gl_Scope constants');
  if (scope === Scope.ShaderCallKHR) call.context.requireStage(Stages.RayTracing, call.spanOf(index), 'this scope');
  if (scope === Scope.QueueFamily) call.context.dialect.useVulkanMemoryModel(call.span);
  return new MemoryScope(scope);
}

export function controlBarrier(
  call: BuiltinCall,
  opcode = Op.ControlBarrier,
  ordering = Ordering.ControlBarrier,
): Operation {
  const execution = call.constant(0);
  if (execution !== Scope.Workgroup && execution !== Scope.Subgroup)
    call.fail(0, 'a barrier can only wait for a workgroup or a subgroup');
  if (execution === Scope.Workgroup)
    call.context.requireStage(Stages.Workgroup | Stages.TessControl, call.spanOf(0), 'waiting for a workgroup');
  return new Operation(VOID, opcode, [
    convert(call.args[0], U32),
    scopeOperand(call, 1),
    uint(semanticsOf(call, 2, ordering)),
  ]);
}

export function memoryModel(): Family {
  const coherence = (access: Access): Predeclared => qualifier({ sites: MEMORY_SITES, access }, MEMORY_MODEL);
  const scopes = {
    Device: Scope.Device,
    Workgroup: Scope.Workgroup,
    Subgroup: Scope.Subgroup,
    Invocation: Scope.Invocation,
    QueueFamily: Scope.QueueFamily,
    ShaderCallEXT: Scope.ShaderCallKHR,
  };
  const storage = {
    None: 0,
    Buffer: MemorySemantics.UniformMemory,
    Shared: MemorySemantics.WorkgroupMemory,
    Image: MemorySemantics.ImageMemory,
    Output: MemorySemantics.OutputMemory,
  };
  return {
    title: 'Memory',
    extensions: {
      [MEMORY_MODEL[0]]: {
        summary:
          'scopes and semantics on atomics and barriers, and scoped coherence; see `#pragma use_vulkan_memory_model`',
      },
      GL_EXT_scalar_block_layout: { summary: '`layout(scalar)`, and `std430` on uniform blocks' },
      GL_EXT_nontemporal_keyword: { summary: 'the `nontemporal` qualifier on buffers' },
    },
    names: {
      devicecoherent: coherence(Access.DeviceCoherent),
      queuefamilycoherent: coherence(Access.QueueFamilyCoherent),
      workgroupcoherent: coherence(Access.WorkgroupCoherent),
      subgroupcoherent: coherence(Access.SubgroupCoherent),
      nonprivate: coherence(Access.NonPrivate),
      nontemporal: qualifier({ sites: MEMORY_SITES, access: Access.Nontemporal }, ['GL_EXT_nontemporal_keyword']),
      ...constants('gl_Scope*', scopes, MEMORY_MODEL),
      ...constants(
        'gl_Semantics*',
        {
          Relaxed: 0,
          Acquire: ACQUIRE,
          Release: RELEASE,
          AcquireRelease: BOTH,
          MakeAvailable: AVAILABLE,
          MakeVisible: VISIBLE,
          Volatile: VOLATILE,
        },
        MEMORY_MODEL,
      ),
      ...constants('gl_StorageSemantics*', storage, MEMORY_MODEL),
      controlBarrier: fn('void (literal i32, literal i32, literal i32, literal i32)', controlBarrier, MEMORY_MODEL),
      memoryBarrier: fn(
        'void (literal i32, literal i32, literal i32)',
        (call) =>
          new Operation(VOID, Op.MemoryBarrier, [
            scopeOperand(call, 0),
            uint(semanticsOf(call, 1, Ordering.MemoryBarrier)),
          ]),
        MEMORY_MODEL,
      ),
    },
  };
}
