// A module branches round the second test of `a && b`. Where that test can do no harm, a kernel always makes it, and
// joins the two with a logical operation. That is less code than a branch at which lanes may part.
//
// The checker needs it too. `value > best && i < count` is false past the end, whatever the value is, and the shadow of
// the logical operation knows when one side decides.
import { Op } from '../spirv/generated/enums.js';
import { isChain, loadsFixedMemory } from '../spirv/optimize/ir/effects.js';
import { incoming, mergeOf } from '../spirv/optimize/ir/flow.js';
import type { Block, Node } from '../spirv/optimize/ir/node.js';
import { isFixed } from '../spirv/optimize/ir/pool.js';
import type { Unit } from '../spirv/optimize/ir/unit.js';
import { flattenSelections } from '../spirv/optimize/passes/flatten.js';

// biome-ignore format: a table
const NEVER_UNDEFINED: readonly Op[] = [
  Op.IAdd, Op.ISub, Op.IMul, Op.BitwiseAnd, Op.BitwiseOr, Op.BitwiseXor, Op.Bitcast, Op.CompositeExtract, Op.ArrayLength,
];

/** Whether it can be the cause of no finding. */
function isHarmless(unit: Unit, node: Node): boolean {
  const { opcode, operands } = node;
  const isPlainPlace = (place: Node): boolean =>
    isChain(place)
      ? place.operands.slice(1).every((index) => isFixed(unit.node(index))) &&
        isPlainPlace(unit.node(place.operands[0]))
      : place.opcode === Op.Variable;
  if (isChain(node)) return isPlainPlace(node);
  if (opcode === Op.Load) return loadsFixedMemory(unit, node) && isPlainPlace(unit.node(operands[0]));
  return NEVER_UNDEFINED.includes(opcode) || (opcode >= Op.LogicalEqual && opcode <= Op.FUnordGreaterThanEqual);
}

function joinTests(unit: Unit, header: Block): void {
  const { terminator, successors } = header;
  if (header.merge?.opcode !== Op.SelectionMerge || terminator.opcode !== Op.BranchConditional) return;
  const merge = mergeOf(unit, header);
  const arm = successors.find((block) => block !== merge);
  if (!arm || !successors.includes(merge) || merge.phis.length !== 1 || merge.predecessors.length !== 2) return;
  const [phi] = merge.phis;
  const [condition, whenTrue] = terminator.operands;
  const isNegated = unit.node(condition).opcode === Op.LogicalNot;
  const first = isNegated ? unit.node(condition).operands[0] : condition;
  const isAnd = (whenTrue === arm.label) !== isNegated;
  const skipped = incoming(phi, header.label);
  const isShortCircuit =
    skipped === first || unit.node(skipped).opcode === (isAnd ? Op.ConstantFalse : Op.ConstantTrue);
  const isAlone = arm.phis.length === 0 && merge.predecessors.includes(arm) && arm.successors.length === 1;
  if (!isShortCircuit || !isAlone || !arm.body.every((node) => isHarmless(unit, node))) return;
  const both = unit.value(
    isAnd ? Op.LogicalAnd : Op.LogicalOr,
    phi.type,
    [first, incoming(phi, arm.label)],
    terminator.place,
  );
  header.body.push(...arm.body.splice(0), both);
  phi.operands[0] = phi.operands[2] = both.result;
}

/** For a unit that has been optimised. */
export function joinShortCircuits(unit: Unit): void {
  for (const routine of unit.routines) {
    for (const block of routine.blocks) if (block.isReachable) joinTests(unit, block);
    flattenSelections(unit, routine);
  }
}
