// The screen for races: code in the kernel that proves the usual run free of them, and otherwise raises a suspicion.
// It never reports. What it cannot judge, such as a release and an acquire, it leaves to the race detector.
import { Op } from '../../../../spirv/generated/enums.js';
import type { Node } from '../../../../spirv/optimize/ir/node.js';
import type { Location } from '../../../ir/builder.js';
import { Code } from '../../../ir/codes.js';
import { Repr, type Value } from '../../../ir/nodes.js';
import type { Lowering } from '../../../lower/lowering.js';
import { Space } from '../../../lower/pointer.js';
import { ballotOf } from '../../../lower/subgroups.js';
import { Memory, ScopeLevel } from '../../races/model.js';
import type { AccessEvent } from '../access-event.js';
import type { Probes } from '../probes.js';
import { scopeOrderedBy } from '../race-facts.js';
import { levelOf } from '../semantics.js';
import { screenBuffer } from './buffers.js';
import { phasesOf } from './phases.js';
import { SharedScreen } from './shared.js';

const sharedScreens = (): { screen?: SharedScreen } => ({});

/** Each invocation has a word that sums up the meetings that it has come to. */
const histories = ({ b, plan }: Lowering): { start: number; meetings: number } => ({
  start: plan.zeroedInFrame(4 * b.grid.padded + 4),
  meetings: 0,
});

export function startScreen(p: Probes): void {
  if (p.l.memo(phasesOf).usesShared) p.l.memo(sharedScreens).screen = new SharedScreen(p);
}

/** By space: the bytes of its first atomic. Those of another width could race with it. */
const atomicWidths = (): Map<Space, number> => new Map();

export function screenAccess(p: Probes, event: AccessEvent): void {
  const { space } = event.pointer.extent;
  const widths = p.l.memo(atomicWidths);
  if (event.atomicity && !widths.has(space)) widths.set(space, event.bytes);
  if (event.atomicity && widths.get(space) !== event.bytes) p.suspectRace(p.l.b.bool(true));
  if (space === Space.Shared) p.l.memo(sharedScreens).screen?.access(event);
  else screenBuffer(p, event);
}

/** If some stay away, then either the first invocation does, or one that comes has a neighbour that does not. */
function requireWorkgroup(p: Probes): void {
  const { l } = p;
  const { b, workgroup } = l;
  const state = l.memo(histories);
  const of = (invocation: Value): Location => p.ofRecords(b.inFrame(b.add(b.mul(invocation, 4), state.start)));
  const history = b.add(b.mul(b.load(Repr.I32, of(b.invocation)), 0x9e37_79b1), ++state.meetings);
  b.store(of(b.invocation), history);
  b.sync(b.grid.padded);
  const next = b.add(b.invocation, 1);
  const [own, first, neighbour] = [b.invocation, b.i32(0), next].map((who) => b.load(Repr.I32, of(who)));
  p.suspectRace(b.or(b.ne(own, first), b.and(b.ltU(next, workgroup.invocations), b.ne(own, neighbour))));
  b.sync(b.grid.padded);
}

function isWholeSubgroup(l: Lowering): Value {
  const { b, workgroup } = l;
  const count = ballotOf(l, b.bool(true))
    .map((word) => (word.is(0) ? word : b.unary(Code.Popcount, word)))
    .reduce(b.add);
  return b.eq(count, b.minU(b.sub(workgroup.invocations, b.subgroupStart), b.grid.subgroup));
}

/** All invocations of the scope must be here. */
export function screenMeeting(p: Probes, scope: ScopeLevel): void {
  if (scope === ScopeLevel.Workgroup) requireWorkgroup(p);
  else p.suspectRace(p.l.b.not(isWholeSubgroup(p.l)));
}

export function screenBarrier(p: Probes, barrier: Node): void {
  const { l } = p;
  const { screen } = l.memo(sharedScreens);
  const isOfWorkgroup = levelOf(l, barrier.operands[0]) >= ScopeLevel.Workgroup;
  if (isOfWorkgroup && barrier.opcode !== Op.ControlBarrierArriveEXT) requireWorkgroup(p);
  const ordered = scopeOrderedBy(l, barrier, Memory.Shared);
  if (ordered === ScopeLevel.Workgroup) screen?.passWorkgroupBarrier();
  else if (ordered === ScopeLevel.Subgroup) screen?.passSubgroupBarrier(isWholeSubgroup(l));
}
