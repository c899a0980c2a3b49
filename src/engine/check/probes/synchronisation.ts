// Probes for what orders accesses, and for what all invocations of a scope must do together.

import { Op } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import type { Value } from '../../ir/nodes.js';
import { guardOf } from '../../lower/access.js';
import type { Data, Pointer } from '../../lower/pointer.js';
import { barrierOf } from '../races/barriers.js';
import { relaxed, ScopeLevel } from '../races/model.js';
import { type Arrivals, addInvocations, lowestLane } from '../run/arrivals.js';
import type { Checker } from '../run/checker.js';
import { AccessKind } from '../run/sites.js';
import type { Atomicity } from './access-event.js';
import { probeAccess } from './accesses.js';
import type { Probes } from './probes.js';
import { screenMeeting } from './screen/index.js';
import { cooperationOf, levelOf, semanticsOf } from './semantics.js';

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

export function probeBarrier(p: Probes, { opcode, operands: [execution, memory, bits] }: Node): void {
  const scope = Math.min(levelOf(p.l, execution), ScopeLevel.Workgroup);
  const barrier = barrierOf(scope, semanticsOf(p.l, memory, bits), opcode !== Op.ControlBarrier);
  if (opcode === Op.ControlBarrierArriveEXT)
    p.always((run, first, mask) => run.races.order.barriers.arrive(addInvocations([], first, mask), barrier));
  // A subgroup's barrier is only for its active invocations.
  else
    probeArrivals(p, scope, scope === ScopeLevel.Workgroup ? 'barrier' : null, (run, { invocations }) =>
      run.races.order.barriers.pass(invocations, barrier),
    );
}

export function probeFence(p: Probes, { operands: [scope, bits] }: Node): void {
  const semantics = semanticsOf(p.l, scope, bits);
  p.always((run, first, mask) => run.races.order.barriers.fence(addInvocations([], first, mask), semantics));
}

/** Any invocation may have loaded any element of a matrix, so none may go on to a fence before all have been loaded. */
export function finishCooperation({ l }: Probes): void {
  const { b } = l;
  const scope = cooperationOf(l)?.scope;
  if (scope) b.sync(scope === ScopeLevel.Subgroup ? b.grid.subgroup : b.grid.padded);
}

export function probeCooperation(p: Probes, { type, ids, operands }: Node): void {
  const { l } = p;
  const types = [l.unit.types.get(type), ...ids.map((at) => l.typeOf(operands[at]))];
  const matrix = types.find(({ isCooperativeMatrix }) => isCooperativeMatrix);
  if (!matrix) return;
  const scope = l.typeParts.matrix(matrix).isWorkgroup ? ScopeLevel.Workgroup : ScopeLevel.Subgroup;
  if (p.detectsRaces) probeArrivals(p, scope, 'cooperative operation');
  else if (p.screensRaces) screenMeeting(p, scope);
}

export const ACCUMULATION: Atomicity = { semantics: relaxed(ScopeLevel.Device), reads: true };

/** An exchange that fails its comparison only reads, with semantics of its own. */
export function probeAtomic(p: Probes, { opcode, type, operands }: Node, result: Data | undefined): void {
  const { l } = p;
  const { b } = l;
  const pointer: Pointer = l.pointer(operands[0]);
  const bytes = l.typeParts.layouts.size(opcode === Op.AtomicStore ? l.typeOf(operands[3]) : l.unit.types.get(type));
  const reads = opcode !== Op.AtomicStore;
  const probe = (kind: AccessKind, bits: Id, condition?: Value): void => {
    const atomicity = { semantics: semanticsOf(l, operands[1], bits), reads };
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
