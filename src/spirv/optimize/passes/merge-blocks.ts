import { Op } from '../../generated/enums.js';
import { analyseFlow, meetingsOf } from '../ir/flow.js';
import type { Routine } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';

/** Joins each block to the one before it, where nothing else leads to it. */
export function mergeBlocks(unit: Unit, routine: Routine): void {
  const { changes } = unit;
  // Code cannot move above the place where invocations meet.
  const meetings = meetingsOf(unit, routine);
  const absorbed = unit.newWalk();
  for (const block of routine.blocks) {
    while (block.isReachable && block.mark !== absorbed && block.terminator.opcode === Op.Branch) {
      const [next] = block.successors;
      const { opcode } = next.terminator;
      const canEndHeader = !next.merge && (opcode === Op.Branch || opcode === Op.BranchConditional);
      if (next.predecessors.length > 1 || meetings.has(next) || (block.isLoop && !canEndHeader)) break;
      for (const phi of next.phis) {
        unit.rewrite(phi, Op.CopyObject, [phi.operands[0]]);
        block.body.push(phi);
      }
      for (const node of next.body) block.body.push(node);
      block.merge ??= next.merge;
      block.terminator = next.terminator;
      block.successors = next.successors;
      next.mark = absorbed;
      unit.forward(next.label, block.label);
    }
  }
  if (unit.changes !== changes) analyseFlow(unit, routine);
}
