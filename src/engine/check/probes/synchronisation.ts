// Probes for what orders accesses, and for what all invocations of a scope must do together.
import type { Node } from '../../../optimize/ir/node.js';
import { MemorySemantics, Op, Scope } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import type { Value } from '../../ir/nodes.js';
import { guardOf } from '../../lower/access.js';
import type { Lowering } from '../../lower/lowering.js';
import type { Data, Pointer } from '../../lower/pointer.js';
import type { Checker } from '../run/checker.js';
import { Memory, Reach } from '../run/order.js';
import type { Semantics } from '../run/releases.js';
import { Act } from '../run/shadow.js';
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

function release({ order }: Checker, invocation: number, { scope, releases }: Semantics): void {
  const time = order.tick();
  if (releases & (1 << Memory.Shared)) order.fence(invocation, scope, Memory.Shared, time);
  if (releases & (1 << Memory.Buffer)) order.fence(invocation, scope, Memory.Buffer, time);
}

/** All arrive before any goes on, so the first to go on sees who came. */
function probeMeeting(
  p: Probes,
  scope: Reach,
  what: string,
  mustAllCome: boolean,
  met?: (run: Checker, waiting: readonly number[]) => void,
): void {
  const { b, workgroup } = p.l;
  const { invocations, subgroupSize } = workgroup;
  const spot = p.spot();
  const meeting = p.meetings++;
  p.always((run, invocation) => run.waiting[meeting].push(invocation));
  b.sync(scope === Reach.Subgroup ? b.grid.span : b.grid.padded);
  p.always((run, invocation) => {
    const waiting = run.waiting[meeting];
    if (waiting.length === 0) return;
    const first = scope === Reach.Subgroup ? invocation & -subgroupSize : 0;
    const size = scope === Reach.Subgroup ? Math.min(subgroupSize, invocations - first) : invocations;
    if (mustAllCome && waiting.length < size)
      run.report('divergence', spot, invocation, (who) => {
        const came = new Set(waiting);
        let absent = first;
        while (came.has(absent)) absent++;
        const team = scope === Reach.Subgroup ? 'subgroup' : 'workgroup';
        return `only ${came.size} of the ${size} invocations in a ${team} reach this ${what}: ${who} does, but ${run.actor(absent).name} does not`;
      });
    met?.(run, waiting);
    waiting.length = 0;
  });
}

/** A split barrier is an arrival and a wait, and a plain one is both. */
export function probeBarrier(p: Probes, { opcode, operands: [execution, memory, bits] }: Node): void {
  const scope = Math.min(reachOf(p.l.integer(execution)), Reach.Workgroup);
  const semantics = semanticsOf(p.l, memory, bits);
  if (opcode !== Op.ControlBarrierWaitEXT)
    p.always((run, invocation) => {
      release(run, invocation, semantics);
      run.order.fence(invocation, scope, Memory.Execution, run.order.now);
    });
  if (opcode === Op.ControlBarrierArriveEXT) return;
  // A subgroup's barrier is for its active invocations.
  probeMeeting(p, scope, 'barrier', scope === Reach.Workgroup, ({ order, releases }, waiting) => {
    for (const invocation of waiting) order.publish(invocation, scope);
    releases.meet(waiting, scope);
    for (const invocation of waiting) releases.acquireFence(invocation, semantics);
  });
}

export function probeFence(p: Probes, { operands: [scope, bits] }: Node): void {
  const semantics = semanticsOf(p.l, scope, bits);
  p.always((run, invocation) => {
    run.releases.acquireFence(invocation, semantics);
    release(run, invocation, semantics);
  });
}

export function probeCooperation(p: Probes, { type, ids, operands }: Node): void {
  const { l } = p;
  const types = [l.unit.types.get(type), ...ids.map((at) => l.typeOf(operands[at]))];
  const matrix = types.find(({ isCooperativeMatrix }) => isCooperativeMatrix);
  if (matrix)
    probeMeeting(
      p,
      l.anatomy.matrix(matrix).isWorkgroup ? Reach.Workgroup : Reach.Subgroup,
      'cooperative operation',
      true,
    );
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
