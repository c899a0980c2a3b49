// Probes for what orders accesses, and for what all invocations of a scope must do together.

import { MemorySemantics, Op, Scope } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import type { Value } from '../../ir/nodes.js';
import { guardOf } from '../../lower/access.js';
import type { Lowering } from '../../lower/lowering.js';
import type { Data, Pointer } from '../../lower/pointer.js';
import { type Arrivals, lowestLane } from '../run/arrivals.js';
import { Memory, ScopeLevel } from '../run/barrier-order.js';
import { byLane, type Checker } from '../run/checker.js';
import type { Semantics } from '../run/releases.js';
import { AccessKind } from '../run/sites.js';
import type { Atomicity } from './access-event.js';
import { probeAccess } from './accesses.js';
import type { Probes } from './probes.js';

function levelOf(scope: Scope): ScopeLevel {
  if (scope === Scope.Invocation) return ScopeLevel.Invocation;
  return scope === Scope.Subgroup
    ? ScopeLevel.Subgroup
    : scope === Scope.Workgroup
      ? ScopeLevel.Workgroup
      : ScopeLevel.Device;
}

function semanticsOf(l: Lowering, scope: Id, id: Id): Semantics {
  const bits = l.integer(id);
  const isBoth = MemorySemantics.AcquireRelease | MemorySemantics.SequentiallyConsistent;
  const memories =
    (bits & MemorySemantics.WorkgroupMemory ? 1 << Memory.Shared : 0) |
    // Tensors count as images.
    (bits & (MemorySemantics.UniformMemory | MemorySemantics.ImageMemory) ? 1 << Memory.Buffer : 0);
  return {
    scope: levelOf(l.integer(scope)),
    releases: bits & (MemorySemantics.Release | isBoth) ? memories : 0,
    acquires: bits & (MemorySemantics.Acquire | isBoth) ? memories : 0,
  };
}

const EXECUTION = 1 << Memory.Execution;

function describeAbsence(
  run: Checker,
  { invocations }: Arrivals,
  scope: ScopeLevel,
  size: number,
  what: string,
): string {
  const came = new Set(invocations);
  let absent = scope === ScopeLevel.Subgroup ? invocations[0] & -run.checks.workgroup.subgroupSize : 0;
  while (came.has(absent)) absent++;
  const team = scope === ScopeLevel.Subgroup ? 'subgroup' : 'workgroup';
  return `only ${came.size} of the ${size} invocations in a ${team} reach this ${what}; ${run.agent(absent).name} does not`;
}

/** All arrive before any goes on, so the first to go on sees who came. All must, if it has a name for the finding. */
function probeArrivals(
  p: Probes,
  scope: ScopeLevel,
  what: string | null,
  onArrival?: (run: Checker, arrivals: Arrivals) => void,
): void {
  const { b, workgroup } = p.l;
  const { invocations, subgroupSize } = workgroup;
  const spot = p.spot();
  const index = p.barriers++;
  p.always((run, first, mask) => run.arrivals[index].arrive(first, mask));
  b.sync(scope === ScopeLevel.Subgroup ? b.grid.subgroup : b.grid.padded);
  p.always((run, first, mask) => {
    const arrivals = run.arrivals[index];
    if (arrivals.count === 0) return;
    const size =
      scope === ScopeLevel.Subgroup ? Math.min(subgroupSize, invocations - (first & -subgroupSize)) : invocations;
    if (what && arrivals.count < size)
      run.report('divergence', spot, first + lowestLane(mask), () => describeAbsence(run, arrivals, scope, size, what));
    onArrival?.(run, arrivals);
    arrivals.end();
  });
}

function release({ order }: Checker, invocation: number, { scope, releases }: Semantics, execution?: ScopeLevel): void {
  order.fence(invocation, scope, releases);
  if (execution) order.fence(invocation, execution, EXECUTION);
}

/** `fence` is null for the second half of a split barrier, since the first has released. */
function passBarrier(
  run: Checker,
  arrivals: Arrivals,
  scope: ScopeLevel,
  semantics: Semantics,
  fence: Semantics | null,
): void {
  const { order, releases } = run;
  const isEveryone = scope === ScopeLevel.Workgroup && arrivals.count === order.workgroup.invocations;
  order.tick();
  if (fence && isEveryone) {
    order.publishAll(fence.scope, fence.releases);
    order.publishAll(scope, EXECUTION);
  } else if (fence) for (const invocation of arrivals.invocations) release(run, invocation, fence, scope);
  if (order.hasPendingFences) for (const invocation of arrivals.invocations) order.publish(invocation, scope);
  if (isEveryone) order.hasPendingFences = false;
  if (!releases.hasObservedRelease) return;
  releases.joinAtBarrier(arrivals.invocations);
  for (const invocation of arrivals.invocations) releases.acquireFence(invocation, semantics);
}

function probeRelease(p: Probes, semantics: Semantics, execution?: ScopeLevel): void {
  const each = byLane((run, invocation) => {
    run.releases.acquireFence(invocation, semantics);
    release(run, invocation, semantics, execution);
  });
  p.always((run, first, mask) => {
    run.order.tick();
    each(run, first, mask);
  });
}

export function probeBarrier(p: Probes, { opcode, operands: [execution, memory, bits] }: Node): void {
  const scope = Math.min(levelOf(p.l.integer(execution)), ScopeLevel.Workgroup);
  const semantics = semanticsOf(p.l, memory, bits);
  const fence = opcode === Op.ControlBarrier ? semantics : null;
  if (opcode === Op.ControlBarrierArriveEXT) probeRelease(p, semantics, scope);
  // A subgroup's barrier is only for its active invocations.
  else
    probeArrivals(p, scope, scope === ScopeLevel.Workgroup ? 'barrier' : null, (run, arrivals) =>
      passBarrier(run, arrivals, scope, semantics, fence),
    );
}

export function probeFence(p: Probes, { operands: [scope, bits] }: Node): void {
  probeRelease(p, semanticsOf(p.l, scope, bits));
}

export function probeCooperation(p: Probes, { type, ids, operands }: Node): void {
  const { l } = p;
  const types = [l.unit.types.get(type), ...ids.map((at) => l.typeOf(operands[at]))];
  const matrix = types.find(({ isCooperativeMatrix }) => isCooperativeMatrix);
  if (matrix)
    probeArrivals(
      p,
      l.typeParts.matrix(matrix).isWorkgroup ? ScopeLevel.Workgroup : ScopeLevel.Subgroup,
      'cooperative operation',
    );
}

export const ACCUMULATION: Atomicity = {
  semantics: { scope: ScopeLevel.Device, releases: 0, acquires: 0 },
  reads: true,
  needsValue: true,
};

/** An exchange that fails its comparison only reads, with semantics of its own. */
export function probeAtomic(p: Probes, { opcode, type, operands }: Node, result: Data | undefined): void {
  const { l } = p;
  const { b } = l;
  const pointer: Pointer = l.pointer(operands[0]);
  const bytes = l.typeParts.layouts.size(opcode === Op.AtomicStore ? l.typeOf(operands[3]) : l.unit.types.get(type));
  const reads = opcode !== Op.AtomicStore;
  const probe = (kind: AccessKind, bits: Id, condition?: Value): void => {
    const atomicity = {
      semantics: semanticsOf(l, operands[1], bits),
      reads,
      needsValue: reads && opcode !== Op.AtomicExchange,
    };
    probeAccess(p, { pointer, guard: guardOf(l, pointer, bytes), bytes, kind, condition, atomicity });
  };
  if (opcode !== Op.AtomicCompareExchange) {
    probe(opcode === Op.AtomicLoad ? AccessKind.AtomicRead : AccessKind.AtomicWrite, operands[2]);
    return;
  }
  const isExchanged = b.eq(result as Value, l.value(operands[5]));
  probe(AccessKind.AtomicWrite, operands[2], isExchanged);
  probe(AccessKind.AtomicRead, operands[3], b.not(isExchanged));
}
