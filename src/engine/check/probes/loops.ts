// Probes that follow a kernel's loops, so that one which runs out of time can say where.
import { Decoration, MemoryAccess, Op } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';

import { mergeOf } from '../../../spirv/optimize/ir/flow.js';
import type { Block, Node } from '../../../spirv/optimize/ir/node.js';
import type { Lowering } from '../../lower/lowering.js';
import { Space } from '../../lower/pointer.js';
import type { LoopWatcher } from '../../lower/watcher.js';
import { lowestLane } from '../run/arrivals.js';
import type { Loop } from '../run/progress.js';
import { rootName } from './access-paths.js';
import type { Probes } from './probes.js';

/** The instructions of a loop, and the conditions of its branches. */
class LoopBody {
  private readonly nodes = new Map<Id, Node>();
  readonly conditions: Id[] = [];

  constructor({ unit }: Lowering, header: Block) {
    const end = mergeOf(unit, header).index;
    const blocks = new Set([header]);
    for (const { phis, body, successors, terminator } of blocks) {
      for (const node of [...phis, ...body]) this.nodes.set(node.result, node);
      if (successors.length > 1) this.conditions.push(terminator.operands[0]);
      for (const next of successors) if (next.index > header.index && next.index < end) blocks.add(next);
    }
  }

  /** The instructions in the loop from which these ids are computed. */
  slice(ids: readonly Id[]): Node[] {
    const reached = new Set(ids);
    for (const id of reached) {
      const node = this.nodes.get(id);
      for (const at of node?.ids ?? []) reached.add((node as Node).operands[at]);
    }
    return [...reached].flatMap((id) => this.nodes.get(id) ?? []);
  }
}

/** An atomic that adds something, as one that takes a ticket does, makes its own progress. */
function isCounting(l: Lowering, { opcode, operands }: Node): boolean {
  if (opcode === Op.AtomicIIncrement || opcode === Op.AtomicIDecrement) return true;
  if (opcode !== Op.AtomicIAdd && opcode !== Op.AtomicISub) return false;
  return l.unit.definitions.integer(operands[3]) !== 0;
}

/** Whether a load is of memory that its author expects other invocations to change. */
function expectsChanges(l: Lowering, { operands: [id, access = 0] }: Node): boolean {
  const { space, variable } = l.pointer(id).extent;
  if (space !== Space.Buffer) return space === Space.Shared;
  const block = variable && l.unit.find(l.unit.types.get(variable.type).element.innermost.id);
  const decorations = [...(variable?.notes ?? []), ...(block?.notes ?? [])].map(({ opcode, operands }) =>
    opcode === Op.Decorate ? operands[1] : opcode === Op.MemberDecorate ? operands[2] : undefined,
  );
  return (
    (access & (MemoryAccess.Volatile | MemoryAccess.MakePointerVisible)) !== 0 ||
    decorations.includes(Decoration.Coherent) ||
    decorations.includes(Decoration.Volatile)
  );
}

/** The name of the memory that a loop polls: an atomic, or a load from one fixed place, on which its branches depend. */
function polledBy(l: Lowering, header: Block): string | undefined {
  const body = new LoopBody(l, header);
  const isFixed = (pointer: Id): boolean => body.slice([pointer]).every(({ opcode }) => opcode !== Op.Phi);
  const isPoll = (node: Node): boolean =>
    node.opcode === Op.Load
      ? expectsChanges(l, node) && isFixed(node.operands[0])
      : node.opcode >= Op.AtomicLoad && node.opcode <= Op.AtomicXor && !isCounting(l, node);
  const poll = body.slice(body.conditions).find(isPoll);
  return poll && rootName(l, l.pointer(poll.operands[0]));
}

/** The loops around the instruction being lowered, the innermost last. */
const openLoops = (): Loop[] => [];

export function watchLoop(p: Probes, header: Block): LoopWatcher {
  const { l } = p;
  const always = l.b.bool(true);
  const open = l.memo(openLoops);
  l.visit(header.merge);
  const loop: Loop = { spot: p.spot(), outer: open.at(-1), polled: undefined };
  open.push(loop);
  p.note(always, [], (run) => run.progress.enter(loop));
  return {
    round: () => p.note(always, [], (run, first, mask) => run.progress.goRound(loop, first + lowestLane(mask))),
    end() {
      open.pop();
      loop.polled = polledBy(l, header);
    },
  };
}
