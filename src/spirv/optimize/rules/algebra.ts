// Identities that hold for every operand. So for floats there are few: x + 0 is not x when x is -0.
import { toNumber, wrap } from '../../../base/numeric/scalar.js';
import { Op } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import { Kind, type Type } from '../../types.js';
import type { Node } from '../ir/node.js';
import { isFixed } from '../ir/pool.js';
import type { Unit } from '../ir/unit.js';
import { foldScalar, hasFloatModes } from './constants.js';
import type { RuleMaker } from './rule.js';

const ALL_ONES = -1;

interface Laws {
  /** A right operand that gives the left one. */
  readonly neutral?: number;
  /** A right operand that gives itself. */
  readonly absorbing?: number;
  /** What two equal operands give. */
  readonly twice?: 'same' | 'zero';
  readonly commutes?: boolean;
  readonly associates?: boolean;
}

// biome-ignore format: a table
const LAWS: ReadonlyMap<Op, Laws> = new Map<Op, Laws>([
  [Op.IAdd, { neutral: 0, commutes: true, associates: true }],
  [Op.ISub, { neutral: 0, twice: 'zero' }],
  [Op.IMul, { neutral: 1, absorbing: 0, commutes: true, associates: true }],
  [Op.UDiv, { neutral: 1 }],
  [Op.SDiv, { neutral: 1 }],
  [Op.ShiftLeftLogical, { neutral: 0 }],
  [Op.ShiftRightLogical, { neutral: 0 }],
  [Op.ShiftRightArithmetic, { neutral: 0 }],
  [Op.BitwiseAnd, { neutral: ALL_ONES, absorbing: 0, twice: 'same', commutes: true, associates: true }],
  [Op.BitwiseOr, { neutral: 0, absorbing: ALL_ONES, twice: 'same', commutes: true, associates: true }],
  [Op.BitwiseXor, { neutral: 0, twice: 'zero', commutes: true, associates: true }],
  [Op.LogicalAnd, { neutral: 1, absorbing: 0, twice: 'same', commutes: true }],
  [Op.LogicalOr, { neutral: 0, absorbing: 1, twice: 'same', commutes: true }],
  [Op.FAdd, { neutral: -0, commutes: true }],
  [Op.FSub, { neutral: 0 }],
  [Op.FMul, { neutral: 1, commutes: true }],
  [Op.FDiv, { neutral: 1 }],
  [Op.VectorTimesScalar, { neutral: 1 }],
]);

/** Whether every component of a constant is `wanted`. */
function isAll(unit: Unit, id: Id, wanted: number | undefined): boolean {
  const values = wanted === undefined ? undefined : unit.pool.numbersOf(id);
  const { kind, format } = unit.types.of(id).scalar;
  if (!values || !format || wanted === undefined) return false;
  return values.every((value) =>
    kind === Kind.Float ? Object.is(toNumber(format, value), wanted) : value === wrap(format, wanted),
  );
}

/** (x + 1) + 2 is x + 3. */
function combineConstants(unit: Unit, node: Node, type: Type): void {
  const { opcode, operands } = node;
  const inner = unit.node(operands[0]);
  const { format } = type.scalar;
  if (inner.opcode !== opcode || inner.isPinned || !format) return;
  const [first, second] = [unit.pool.numbersOf(inner.operands[1]), unit.pool.numbersOf(operands[1])];
  if (!first || !second) return;
  const values = first.map((x, i) => foldScalar(opcode, format, format, x, second[i]) ?? x);
  unit.rewrite(node, opcode, [inner.operands[0], unit.pool.numbers(type, values)]);
}

function applyLaws(unit: Unit, node: Node, type: Type, laws: Laws): Id {
  if (laws.commutes && isFixed(unit.node(node.operands[0])) && !isFixed(unit.node(node.operands[1])))
    node.operands.reverse();
  const [x, y] = node.operands;
  if (x === y && laws.twice) return laws.twice === 'same' ? x : unit.pool.zero(type);
  if (!isFixed(unit.node(y))) return 0;
  if (laws.associates) combineConstants(unit, node, type);
  const [left, right] = node.operands;
  return isAll(unit, right, laws.neutral) ? left : isAll(unit, right, laws.absorbing) ? right : 0;
}

function select(unit: Unit, node: Node): Id {
  const [condition, whenTrue, whenFalse] = node.operands;
  if (whenTrue === whenFalse || isAll(unit, condition, 1)) return whenTrue;
  if (isAll(unit, condition, 0)) return whenFalse;
  if (unit.node(condition).type !== node.type) return 0;
  if (whenFalse === condition || isAll(unit, whenFalse, 0)) unit.rewrite(node, Op.LogicalAnd, [condition, whenTrue]);
  else if (whenTrue === condition || isAll(unit, whenTrue, 1)) unit.rewrite(node, Op.LogicalOr, [condition, whenFalse]);
  return 0;
}

function simplify(unit: Unit, node: Node, type: Type): Id {
  const { opcode, operands } = node;
  const inner = unit.node(operands[0]);
  const undone = inner.opcode === opcode && !inner.isPinned ? inner.operands[0] : 0;
  switch (opcode) {
    case Op.Select:
      return select(unit, node);
    case Op.SNegate:
    case Op.FNegate:
    case Op.Not:
    case Op.LogicalNot:
      return undone;
    case Op.Bitcast:
      return inner.type === node.type ? inner.result : undone;
    case Op.UMod:
      return isAll(unit, operands[1], 1) ? unit.pool.zero(type) : 0;
  }
  const laws = LAWS.get(opcode);
  return laws ? applyLaws(unit, node, type, laws) : 0;
}

export const simplifyAlgebra: RuleMaker = ({ unit }) => {
  const skipped = hasFloatModes(unit) ? Kind.Float : Kind.None;
  return (node) => {
    if (node.opcode < Op.Bitcast || node.opcode > Op.Not) return 0;
    const type = unit.types.get(node.type);
    if (type.kind & skipped || type.isPointer || !unit.pool.canHold(type)) return 0;
    const same = simplify(unit, node, type);
    if (same === 0 || unit.node(same).type === node.type) return same;
    // An integer operand may differ from the result in its sign.
    if (!type.isCooperativeMatrix && !unit.types.of(same).isPointer) unit.rewrite(node, Op.Bitcast, [same]);
    return 0;
  };
};
