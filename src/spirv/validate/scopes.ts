// Scopes, memory semantics and memory operands, which many instructions take.
import { isConstant } from '../definitions.js';
import { Capability, MemoryAccess, MemoryModel, MemorySemantics, Op, Scope, StorageClass } from '../generated/enums.js';
import type { Type } from '../types.js';
import { INT32 } from './shapes.js';
import { Stage } from './stages.js';
import type { Validator } from './validator.js';

/** The value of a scope or of semantics, unless specialisation decides it. */
function constantWord(v: Validator, i: number): number | undefined {
  v.want(i, INT32);
  const value = v.integer(i);
  if (value !== undefined || !v.isShader) return value;
  const maySpecialise = v.hasAny(Capability.CooperativeMatrixKHR, Capability.CooperativeMatrixNV);
  return maySpecialise && isConstant(v.definition(i).opcode) ? undefined : v.reject(i, 'must be an OpConstant');
}

export function scopeOf(v: Validator, i: number): Scope | undefined {
  const scope = constantWord(v, i);
  return scope !== undefined && scope > Scope.ShaderCallKHR ? v.reject(i, 'is not a scope') : scope;
}

export function checkExecutionScope(v: Validator, i: number): void {
  const scope = scopeOf(v, i);
  if (scope === undefined || scope === Scope.Subgroup) return;
  const isSubgroupOperation =
    (v.opcode >= Op.GroupNonUniformElect && v.opcode <= Op.GroupNonUniformQuadSwap) ||
    v.opcode === Op.GroupNonUniformRotateKHR;
  if (v.isVulkan && isSubgroupOperation && v.target !== 'vulkan1.0') v.reject(i, 'must be the scope Subgroup');
  if (scope !== Scope.Workgroup && (v.isVulkan || isSubgroupOperation))
    v.reject(i, 'must be the scope Workgroup or Subgroup');
  if (v.isVulkan) v.demand('the execution scope Workgroup', Stage.Grouped | Stage.Control);
}

export function checkMemoryScope(v: Validator, i: number): void {
  const scope = scopeOf(v, i);
  if (scope === Scope.QueueFamily) v.need(Capability.VulkanMemoryModel, 'the scope QueueFamily');
  if (scope === Scope.Device && v.has(Capability.VulkanMemoryModel))
    v.need(Capability.VulkanMemoryModelDeviceScope, "the scope Device in Vulkan's memory model");
  if (!v.isVulkan) return;
  if (scope === Scope.CrossDevice) v.reject(i, 'is the scope CrossDevice, which Vulkan does not have');
  if (
    scope === Scope.Subgroup &&
    v.target === 'vulkan1.0' &&
    !v.hasAny(Capability.SubgroupBallotKHR, Capability.SubgroupVoteKHR, Capability.GroupNonUniform)
  )
    v.reject(i, 'is the scope Subgroup, which needs a capability for subgroups');
  if (scope === Scope.ShaderCallKHR) v.demand('the memory scope ShaderCallKHR', Stage.Ray);
  if (scope === Scope.Workgroup)
    v.demand(
      'the memory scope Workgroup',
      Stage.Grouped | (v.outline.memoryModel === MemoryModel.GLSL450 ? Stage.None : Stage.Control),
    );
}

const ACQUIRES = MemorySemantics.Acquire | MemorySemantics.AcquireRelease;
const RELEASES = MemorySemantics.Release | MemorySemantics.AcquireRelease;
const ORDERS = ACQUIRES | RELEASES | MemorySemantics.SequentiallyConsistent;
const VULKAN_MEMORIES =
  MemorySemantics.UniformMemory |
  MemorySemantics.WorkgroupMemory |
  MemorySemantics.ImageMemory |
  MemorySemantics.OutputMemory;
const OF_VULKAN_MODEL =
  MemorySemantics.OutputMemory | MemorySemantics.MakeAvailable | MemorySemantics.MakeVisible | MemorySemantics.Volatile;

function checkVulkanSemantics(v: Validator, i: number, bits: number, scope: number): void {
  const order = bits & ORDERS;
  if (order && !(bits & VULKAN_MEMORIES))
    v.reject(i, 'has a memory order, so it must name uniform, workgroup, image or output memory');
  if (!order && bits & VULKAN_MEMORIES)
    v.reject(i, 'names a kind of memory, so it must have Acquire, Release or AcquireRelease');
  if (!order && v.opcode === Op.MemoryBarrier) v.reject(i, 'must have Acquire, Release or AcquireRelease');
  if (order && v.integer(scope) === Scope.Invocation) v.reject(i, 'must be relaxed with the scope Invocation');
}

/** Operands `scope` and `i` are a memory scope and its semantics. */
export function checkSemantics(v: Validator, scope: number, i: number): void {
  checkMemoryScope(v, scope);
  const bits = constantWord(v, i);
  if (bits === undefined) return;
  const { opcode } = v;
  const order = bits & ORDERS;
  if (order & (order - 1)) v.reject(i, 'has more than one memory order');
  if (bits & OF_VULKAN_MODEL) v.need(Capability.VulkanMemoryModel, `the semantics ${v.name(v.operands[i])}`);
  if (bits & MemorySemantics.UniformMemory) v.need(Capability.Shader, 'UniformMemory');
  if (bits & MemorySemantics.SequentiallyConsistent && (v.isVulkan || v.outline.memoryModel === MemoryModel.Vulkan))
    v.reject(i, 'has SequentiallyConsistent, which Vulkan does not have');
  if (
    bits & ACQUIRES &&
    (opcode === Op.AtomicStore ||
      opcode === Op.AtomicFlagClear ||
      (v.isVulkan && opcode === Op.ControlBarrierArriveEXT))
  )
    v.reject(i, 'cannot acquire here');
  if (bits & RELEASES && (opcode === Op.AtomicLoad || (v.isVulkan && opcode === Op.ControlBarrierWaitEXT)))
    v.reject(i, 'cannot release here');
  if (bits & MemorySemantics.MakeAvailable && !(bits & RELEASES)) v.reject(i, 'has MakeAvailable, so it must release');
  if (bits & MemorySemantics.MakeVisible && !(bits & ACQUIRES)) v.reject(i, 'has MakeVisible, so it must acquire');
  const isBarrier =
    opcode === Op.ControlBarrier ||
    opcode === Op.MemoryBarrier ||
    opcode === Op.ControlBarrierArriveEXT ||
    opcode === Op.ControlBarrierWaitEXT;
  if (bits & MemorySemantics.Volatile && isBarrier) v.reject(i, 'has Volatile, which is only for atomics');
  if (v.isVulkan) checkVulkanSemantics(v, i, bits, scope);
}

/** Operand `i` is the semantics of a comparison that fails, and the one before it of one that succeeds. */
export function checkUnequalSemantics(v: Validator, scope: number, i: number): void {
  checkSemantics(v, scope, i);
  const [equal, unequal] = [v.integer(i - 1), v.integer(i)];
  if (unequal !== undefined && unequal & RELEASES) v.reject(i, 'cannot release when the comparison fails');
  if (equal === undefined || unequal === undefined) return;
  if ((equal ^ unequal) & MemorySemantics.Volatile)
    v.reject(i, 'must be Volatile just when the semantics for equal values are');
  const isStronger = unequal & ACQUIRES && !(equal & (ACQUIRES | MemorySemantics.SequentiallyConsistent));
  if (isStronger || (v.isVulkan && unequal & ~equal & (VULKAN_MEMORIES | MemorySemantics.MakeVisible)))
    v.reject(i, 'cannot ask for more than the semantics for equal values do');
}

export const enum Access {
  Read = 1,
  Write = 2,
  Both = Read | Write,
}

const SHAREABLE: readonly (StorageClass | undefined)[] = [
  StorageClass.Uniform,
  StorageClass.Workgroup,
  StorageClass.CrossWorkgroup,
  StorageClass.Generic,
  StorageClass.Image,
  StorageClass.StorageBuffer,
  StorageClass.PhysicalStorageBuffer,
];

/** Checks the memory operands that may start at operand `at`, and returns where they end. */
export function checkMemoryOperands(v: Validator, at: number, pointer: Type, access: Access): number {
  const mask = v.operands[at] ?? 0;
  if (mask === 0) return at + 1;
  let next = at + 1;
  if (mask & MemoryAccess.Aligned) {
    const alignment = v.operands[next++];
    if (alignment === 0 || alignment & (alignment - 1))
      v.fail(`the alignment must be a power of two, not ${alignment}`);
  }
  const ways = [
    [MemoryAccess.MakePointerAvailable, Access.Write, 'MakePointerAvailable'],
    [MemoryAccess.MakePointerVisible, Access.Read, 'MakePointerVisible'],
  ] as const;
  for (const [bit, needs, name] of ways) {
    if (!(mask & bit)) continue;
    if (!(access & needs)) v.fail(`${name} is only for a ${needs === Access.Write ? 'write' : 'read'}`);
    if (!(mask & MemoryAccess.NonPrivatePointer)) v.fail(`${name} needs NonPrivatePointer`);
    checkMemoryScope(v, next++);
  }
  if (mask & MemoryAccess.NonPrivatePointer && !SHAREABLE.includes(pointer.storage))
    v.fail(`NonPrivatePointer is not for ${v.storageName(pointer.storage)} memory`);
  return (
    next +
    Number((mask & MemoryAccess.AliasScopeINTELMask) !== 0) +
    Number((mask & MemoryAccess.NoAliasINTELMask) !== 0)
  );
}

/** The memory operands start at operand `at`. */
export function checkPhysicalAlignment(v: Validator, at: number, pointer: Type, data: Type): void {
  if (pointer.storage !== StorageClass.PhysicalStorageBuffer) return;
  if (!((v.operands[at] ?? 0) & MemoryAccess.Aligned))
    v.fail('an access through a PhysicalStorageBuffer pointer needs the operand Aligned');
  const needed = Math.ceil(data.widestScalar / 8);
  if (v.isVulkan && v.operands[at + 1] < needed)
    v.fail(`the alignment must be at least ${needed}, the size of the largest scalar`);
}
