import { Op } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import { analyseFlow, mergeOf } from '../ir/flow.js';
import type { Block, Routine } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';
import { takenBranch } from '../rules/rule.js';

/** Whether `target` is only reached by running on into it, so that no branch to it needs the construct of `header`. */
const isOnlyFallenInto = (target: Block, header: Block): boolean =>
  target.predecessors.every(
    (from) => from === header || (from.parent === header && !from.merge && from.terminator.opcode === Op.Branch),
  );

function foldSelection(unit: Unit, header: Block, label: Id): void {
  const { terminator, successors } = header;
  const merge = mergeOf(unit, header);
  const isInside = ({ parent }: Block): boolean => parent === header;
  const isLoopEntry = (block: Block): boolean => block.isLoop && block.predecessors.length === 2;
  if (
    label !== merge.label &&
    !successors.every((next) => !isInside(next) || isLoopEntry(next) || isOnlyFallenInto(next, header))
  )
    return;
  if (label === merge.label || isOnlyFallenInto(merge, header)) {
    header.merge = null;
    unit.rewrite(terminator, Op.Branch, [label]);
  } else if (terminator.opcode === Op.Switch && terminator.operands.length > 2)
    unit.rewrite(terminator, Op.Switch, [terminator.operands[0], label]);
}

/** Removes the branches that constant conditions never take, and the blocks that only they led to. */
export function removeDeadBranches(unit: Unit, routine: Routine): void {
  const { changes } = unit;
  for (const block of routine.blocks) {
    const { terminator, successors, merge, index } = block;
    const hasOneWay = terminator.opcode !== Op.Branch && successors.length === 1;
    const label = hasOneWay ? successors[0].label : takenBranch(unit, terminator);
    if (label === undefined || !block.isReachable) continue;
    if (merge?.opcode === Op.SelectionMerge) foldSelection(unit, block, label);
    // A loop must keep its back edge, even one that is never taken.
    else if (successors.every((next) => next.index > index || next.label === label))
      unit.rewrite(terminator, Op.Branch, [label]);
  }
  if (unit.changes !== changes) analyseFlow(unit, routine);
}
