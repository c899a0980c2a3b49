// Probes for what orders accesses, and for what all invocations of a scope must do together.

import { MemorySemantics, Op, Scope } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import type { Value } from '../../ir/nodes.js';
import { guardOf } from '../../lower/access.js';
import type { Lowering } from '../../lower/lowering.js';
import type { Data, Pointer } from '../../lower/pointer.js';
import { byLane, type Checker } from '../run/checker.js';
import { lowestLane, type Meeting } from '../run/meeting.js';
import { Memory, Reach } from '../run/order.js';
import type { Semantics } from '../run/releases.js';
import { Act } from '../run/sites.js';
import { type Atomicity, probeAccess } from './accesses.js';
import type { Probes } from './probes.js';

function reachOf(scope: Scope): Reach {
  if (scope === Scope.Invocation) return Reach.Invocation;
  return scope === Scope.Subgroup ? Reach.Subgroup : scope === Scope.Workgroup ? Reach.Workgroup : Reach.Device;
}

function semanticsOf(l: Lowering, scope: Id, id: Id): Semantics {
  const bits = l.integer(id);
  const isBoth = MemorySemantics.AcquireRelease | MemorySemantics.SequentiallyConsistent;
  const memories =
    (bits & MemorySemantics.WorkgroupMemory ? 1 << Memory.Shared : 0) |
    // Tensors count as images.
    (bits & (MemorySemantics.UniformMemory | MemorySemantics.ImageMemory) ? 1 << Memory.Buffer : 0);
  return {
    scope: reachOf(l.integer(scope)),
    releases: bits & (MemorySemantics.Release | isBoth) ? memories : 0,
    acquires: bits & (MemorySemantics.Acquire | isBoth) ? memories : 0,
  };
}

const EXECUTION = 1 << Memory.Execution;

function describeAbsence(run: Checker, { invocations }: Meeting, scope: Reach, size: number, what: string): string {
  const came = new Set(invocations);
  let absent = scope === Reach.Subgroup ? invocations[0] & -run.checks.workgroup.subgroupSize : 0;
  while (came.has(absent)) absent++;
  const team = scope === Reach.Subgroup ? 'subgroup' : 'workgroup';
  return `only ${came.size} of the ${size} invocations in a ${team} reach this ${what}; ${run.actor(absent).name} does not`;
}

/** All arrive before any goes on, so the first to go on sees who came. All must, if it has a name for the finding. */
function probeMeeting(
  p: Probes,
  scope: Reach,
  what: string | null,
  met?: (run: Checker, meeting: Meeting) => void,
): void {
  const { b, workgroup } = p.l;
  const { invocations, subgroupSize } = workgroup;
  const spot = p.spot();
  const index = p.meetings++;
  p.always((run, first, mask) => run.meetings[index].arrive(first, mask));
  b.sync(scope === Reach.Subgroup ? b.grid.span : b.grid.padded);
  p.always((run, first, mask) => {
    const meeting = run.meetings[index];
    if (meeting.count === 0) return;
    const size = scope === Reach.Subgroup ? Math.min(subgroupSize, invocations - (first & -subgroupSize)) : invocations;
    if (what && meeting.count < size)
      run.report('divergence', spot, first + lowestLane(mask), () => describeAbsence(run, meeting, scope, size, what));
    met?.(run, meeting);
    meeting.end();
  });
}

function release({ order }: Checker, invocation: number, { scope, releases }: Semantics, execution?: Reach): void {
  order.fence(invocation, scope, releases);
  if (execution) order.fence(invocation, execution, EXECUTION);
}

/** `fence` is null for the second half of a split barrier, since the first has released. */
function passBarrier(
  run: Checker,
  meeting: Meeting,
  scope: Reach,
  semantics: Semantics,
  fence: Semantics | null,
): void {
  const { order, releases } = run;
  const isEveryone = scope === Reach.Workgroup && meeting.count === order.workgroup.invocations;
  order.tick();
  if (fence && isEveryone) {
    order.settle(fence.scope, fence.releases);
    order.settle(scope, EXECUTION);
  } else if (fence) for (const invocation of meeting.invocations) release(run, invocation, fence, scope);
  if (order.hasLooseFences) for (const invocation of meeting.invocations) order.publish(invocation, scope);
  if (isEveryone) order.hasLooseFences = false;
  if (!releases.knowsAnything) return;
  releases.meet(meeting.invocations);
  for (const invocation of meeting.invocations) releases.acquireFence(invocation, semantics);
}

function probeRelease(p: Probes, semantics: Semantics, execution?: Reach): void {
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
  const scope = Math.min(reachOf(p.l.integer(execution)), Reach.Workgroup);
  const semantics = semanticsOf(p.l, memory, bits);
  const fence = opcode === Op.ControlBarrier ? semantics : null;
  if (opcode === Op.ControlBarrierArriveEXT) probeRelease(p, semantics, scope);
  // A subgroup's barrier is only for its active invocations.
  else
    probeMeeting(p, scope, scope === Reach.Workgroup ? 'barrier' : null, (run, meeting) =>
      passBarrier(run, meeting, scope, semantics, fence),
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
    probeMeeting(p, l.anatomy.matrix(matrix).isWorkgroup ? Reach.Workgroup : Reach.Subgroup, 'cooperative operation');
}

export const ACCUMULATION: Atomicity = {
  semantics: { scope: Reach.Device, releases: 0, acquires: 0 },
  reads: true,
  needsValue: true,
};

/** An exchange that fails its comparison only reads, with semantics of its own. */
export function probeAtomic(p: Probes, { opcode, type, operands }: Node, result: Data | undefined): void {
  const { l } = p;
  const { b } = l;
  const pointer: Pointer = l.pointer(operands[0]);
  const bytes = l.anatomy.layouts.size(opcode === Op.AtomicStore ? l.typeOf(operands[3]) : l.unit.types.get(type));
  const reads = opcode !== Op.AtomicStore;
  const probe = (act: Act, bits: Id, condition?: Value): void => {
    const atomicity = {
      semantics: semanticsOf(l, operands[1], bits),
      reads,
      needsValue: reads && opcode !== Op.AtomicExchange,
    };
    probeAccess(p, { pointer, guard: guardOf(l, pointer, bytes), bytes, act, condition, atomicity });
  };
  if (opcode !== Op.AtomicCompareExchange) {
    probe(opcode === Op.AtomicLoad ? Act.AtomicRead : Act.AtomicWrite, operands[2]);
    return;
  }
  const isExchanged = b.eq(result as Value, l.value(operands[5]));
  probe(Act.AtomicWrite, operands[2], isExchanged);
  probe(Act.AtomicRead, operands[3], b.not(isExchanged));
}
