// What is known about races before a kernel runs. Each answer errs towards "it may race".
import { Op } from '../../../spirv/generated/enums.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import type { Lowering } from '../../lower/lowering.js';
import { type Pointer, Space } from '../../lower/pointer.js';
import { has, type Memory, ScopeLevel, type Semantics } from '../races/model.js';
import { cooperationOf, hasVulkanModel, levelOf, semanticsOf, sharingOf } from './semantics.js';

/** For each control barrier, the memory barriers that come just before it. */
function findFences({ unit }: Lowering): Map<Node, Node[]> {
  const found = new Map<Node, Node[]>();
  for (const { body } of unit.routines.flatMap(({ blocks }) => blocks)) {
    let fences: Node[] = [];
    for (const node of body) {
      if (node.opcode === Op.ControlBarrier) found.set(node, fences);
      if (node.opcode === Op.MemoryBarrier) fences.push(node);
      else if (fences.length > 0 || node.opcode === Op.ControlBarrier) fences = [];
    }
  }
  return found;
}

/**
 * The widest scope, up to the workgroup, within which a control barrier puts all accesses to a memory before it ahead
 * of all those after it. That holds for the invocations that reach it, and for accesses that `isOrderedByBarriers`.
 * It is `ScopeLevel.Invocation` if the barrier orders none, and for each half of a split barrier.
 */
export function scopeOrderedBy(l: Lowering, barrier: Node, memory: Memory): ScopeLevel {
  if (barrier.opcode !== Op.ControlBarrier) return ScopeLevel.Invocation;
  const [execution, scope, bits] = barrier.operands;
  const own = semanticsOf(l, scope, bits);
  const fences = (l.memo(findFences).get(barrier) ?? []).map(({ operands }) =>
    semanticsOf(l, operands[0], operands[1]),
  );
  const widest = (all: readonly Semantics[], side: 'releases' | 'acquires'): ScopeLevel =>
    Math.max(...all.map((one) => (has(one[side], memory) ? one.scope : ScopeLevel.Invocation)));
  return Math.min(
    ScopeLevel.Workgroup,
    levelOf(l, execution),
    widest([own, ...fences], 'releases'),
    widest(hasVulkanModel(l) ? [own] : [own, ...fences], 'acquires'),
  );
}

/** Whether other invocations can reach the memory. For a buffer, `Entry.CanRace` tells more at the dispatch. */
export const canRace = ({ extent: { space } }: Pointer): boolean => space === Space.Shared || space === Space.Buffer;

/**
 * Whether barriers are enough for a plain access by the instruction being lowered, within a workgroup. If not, it also
 * needs availability or visibility, or is private, and only program order is sure to order it.
 */
export function isOrderedByBarriers(l: Lowering, pointer: Pointer, isWrite: boolean): boolean {
  const { isPrivate, coherence } = sharingOf(l, pointer, isWrite);
  return !isPrivate && coherence >= ScopeLevel.Workgroup;
}

/** The scope of the invocations that may make an access by the instruction being lowered: wider than one for a matrix. */
export const accessorScope = (l: Lowering): ScopeLevel => cooperationOf(l)?.scope ?? ScopeLevel.Invocation;
