// Operators on operands whose component types already agree.
import { NumberKind } from '../../base/numeric/formats.js';
import { Op } from '../../spirv/generated/enums.js';
import { construct, extract, operation, partsOf, splat } from './operations.js';
import { type Expression, isKnown, once, sequence } from './tree.js';
import {
  BOOL,
  isFloat,
  isScalarOrVector,
  matrixOf,
  reshaped,
  Trait,
  type Type,
  TypeKind,
  U32,
  vectorOf,
} from './types.js';

export const enum Operator {
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  ShiftLeft,
  ShiftRight,
  And,
  Or,
  Xor,
  Less,
  Greater,
  LessOrEqual,
  GreaterOrEqual,
  Equal,
  NotEqual,
}

/** By operator and then by `NumberKind`: for booleans, signed integers, unsigned integers and floats. */
// biome-ignore format: a table
const OPCODES: readonly (readonly Op[])[] = [
  [Op.Nop,             Op.IAdd,                 Op.IAdd,              Op.FAdd],
  [Op.Nop,             Op.ISub,                 Op.ISub,              Op.FSub],
  [Op.Nop,             Op.IMul,                 Op.IMul,              Op.FMul],
  [Op.Nop,             Op.SDiv,                 Op.UDiv,              Op.FDiv],
  [Op.Nop,             Op.SMod,                 Op.UMod,              Op.FMod],
  [Op.Nop,             Op.ShiftLeftLogical,     Op.ShiftLeftLogical,  Op.Nop],
  [Op.Nop,             Op.ShiftRightArithmetic, Op.ShiftRightLogical, Op.Nop],
  [Op.LogicalAnd,      Op.BitwiseAnd,           Op.BitwiseAnd,        Op.Nop],
  [Op.LogicalOr,       Op.BitwiseOr,            Op.BitwiseOr,         Op.Nop],
  [Op.LogicalNotEqual, Op.BitwiseXor,           Op.BitwiseXor,        Op.Nop],
  [Op.Nop,             Op.SLessThan,            Op.ULessThan,         Op.FOrdLessThan],
  [Op.Nop,             Op.SGreaterThan,         Op.UGreaterThan,      Op.FOrdGreaterThan],
  [Op.Nop,             Op.SLessThanEqual,       Op.ULessThanEqual,    Op.FOrdLessThanEqual],
  [Op.Nop,             Op.SGreaterThanEqual,    Op.UGreaterThanEqual, Op.FOrdGreaterThanEqual],
  [Op.LogicalEqual,    Op.IEqual,               Op.IEqual,            Op.FOrdEqual],
  [Op.LogicalNotEqual, Op.INotEqual,            Op.INotEqual,         Op.FUnordNotEqual],
];

/** Applies an operator to each component. One operand may be a scalar. */
export function componentwise(operator: Operator, left: Expression, right: Expression): Expression {
  const isLeftScalar = left.type.kind === TypeKind.Scalar;
  const isRightScalar = right.type.kind === TypeKind.Scalar;
  const opcode = OPCODES[operator][left.type.format.kind];
  if (isLeftScalar && isRightScalar)
    return operation(opcode, operator >= Operator.Less ? BOOL : left.type, [left, right]);
  const shape = isLeftScalar ? right.type : left.type;
  if (operator === Operator.Multiply && isLeftScalar !== isRightScalar) {
    const scaled = scale(shape, left, right);
    if (scaled) return scaled;
  }
  if (shape.kind === TypeKind.Matrix) {
    const [x, y] = [once(left), once(right)];
    const column = (value: Expression, i: number): Expression => (value.type === shape ? extract(value, i) : value);
    return construct(
      shape,
      Array.from({ length: shape.length }, (_, i) => componentwise(operator, column(x, i), column(y, i))),
    );
  }
  return operation(opcode, operator >= Operator.Less ? reshaped(shape, BOOL) : shape, [
    splat(left, shape),
    splat(right, shape),
  ]);
}

/** A product with a scalar, where SPIR-V has an instruction for it. That takes the scalar second. */
function scale(type: Type, left: Expression, right: Expression): Expression | null {
  const isMatrix = type.kind === TypeKind.Matrix || type.kind === TypeKind.CooperativeMatrix;
  if (!isMatrix && !isFloat(type)) return null;
  const opcode = isMatrix ? Op.MatrixTimesScalar : Op.VectorTimesScalar;
  if (left.type === type) return operation(opcode, type, [left, right]);
  const scalar = once(left);
  const product = operation(opcode, type, [right, scalar]);
  return isKnown(scalar) ? product : sequence([scalar, product]);
}

/** The linear-algebraic product, or null if the shapes do not meet. */
export function matrixProduct(left: Expression, right: Expression): Expression | null {
  const [x, y] = [left.type, right.type];
  const rowsOfRight = y.kind === TypeKind.Matrix ? y.element.length : y.length;
  if (x.length !== rowsOfRight || (x.traits | y.traits) & Trait.LongVector) return null;
  if (x.kind === TypeKind.Vector) return operation(Op.VectorTimesMatrix, vectorOf(x.scalar, y.length), [left, right]);
  if (y.kind === TypeKind.Vector) return operation(Op.MatrixTimesVector, x.element, [left, right]);
  return operation(Op.MatrixTimesMatrix, matrixOf(x.scalar, y.length, x.element.length), [left, right]);
}

export function negate(value: Expression): Expression {
  const { type } = value;
  if (type.kind === TypeKind.Matrix) return construct(type, partsOf(value).map(negate));
  return operation(type.format.kind === NumberKind.Float ? Op.FNegate : Op.SNegate, type, [value]);
}

/** Joins pairwise, so that the tree stays shallow for a long array. */
function joined(opcode: Op, tests: readonly Expression[]): Expression {
  if (tests.length === 1) return tests[0];
  const half = tests.length >> 1;
  return operation(opcode, BOOL, [joined(opcode, tests.slice(0, half)), joined(opcode, tests.slice(half))]);
}

/** Compares two values of one type as wholes. */
export function compareWhole(
  operator: Operator.Equal | Operator.NotEqual,
  left: Expression,
  right: Expression,
): Expression {
  const { type } = left;
  const isEqual = operator === Operator.Equal;
  if (type.kind === TypeKind.Reference) {
    const [x, y] = [left, right].map((address) => operation(Op.Bitcast, vectorOf(U32, 2), [address]));
    return compareWhole(operator, x, y);
  }
  const join = isEqual ? Op.LogicalAnd : Op.LogicalOr;
  if (isScalarOrVector(type)) {
    const tests = componentwise(operator, left, right);
    if (type.kind === TypeKind.Scalar) return tests;
    return isKnown(tests) && !type.table
      ? joined(join, partsOf(tests))
      : operation(isEqual ? Op.All : Op.Any, BOOL, [tests]);
  }
  const others = partsOf(right);
  return joined(
    join,
    partsOf(left).map((part, i) => compareWhole(operator, part, others[i])),
  );
}
