// Removes the arms of an `if` that do nothing, and the `if` itself where it only chooses values.
import { Op, SelectionControl } from '../../generated/enums.js';
import { Version } from '../../target.js';
import { analyseFlow, incoming, mergeOf } from '../ir/flow.js';
import type { Block, Node, Routine } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';

function canSelect(unit: Unit, { type: id, isPinned }: Node): boolean {
  const type = unit.types.get(id);
  const isVector = type.opcode === Op.TypeVector && unit.module.version >= Version.V1_4;
  return !isPinned && (type.isScalar || isVector);
}

function flatten(unit: Unit, header: Block): void {
  const { terminator, successors } = header;
  const merge = mergeOf(unit, header);
  const isEmpty = (arm: Block): boolean =>
    arm !== merge &&
    arm.parent === header &&
    arm.body.length + arm.phis.length === 0 &&
    !arm.merge &&
    arm.predecessors.length === 1 &&
    arm.terminator.opcode === Op.Branch &&
    arm.successors[0] === merge;
  const [whenTrue, whenFalse] = successors.map((arm) => (arm === merge ? header : arm));
  const isKept = (header.merge as Node).operands[1] & SelectionControl.DontFlatten;
  const onlyChooses = merge.predecessors.length === 2 && successors.every((arm) => arm === merge || isEmpty(arm));
  if (onlyChooses && merge.phis.every((phi) => !isKept && canSelect(unit, phi))) {
    for (const phi of merge.phis) {
      const choices = [incoming(phi, whenTrue.label), incoming(phi, whenFalse.label)];
      unit.rewrite(phi, Op.Select, [terminator.operands[0], ...choices]);
      phi.place = terminator.place;
    }
    merge.body = merge.phis.concat(merge.body);
    merge.phis = [];
    header.merge = null;
    unit.rewrite(terminator, Op.Branch, [merge.label]);
    return;
  }
  const empty = successors.includes(merge) || merge.isLoop ? undefined : successors.find(isEmpty);
  if (!empty) return;
  terminator.operands[1 + successors.indexOf(empty)] = merge.label;
  unit.forward(empty.label, header.label);
}

export function flattenSelections(unit: Unit, routine: Routine): void {
  const { changes } = unit;
  for (const block of routine.blocks) {
    const isIf = block.merge?.opcode === Op.SelectionMerge && block.terminator.opcode === Op.BranchConditional;
    if (isIf && block.isReachable && block.successors.length === 2) flatten(unit, block);
  }
  if (unit.changes !== changes) analyseFlow(unit, routine);
}
