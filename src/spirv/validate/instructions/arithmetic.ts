// Arithmetic, bits, comparisons and logic.

import { Capability, Op } from '../../generated/enums.js';
import { range } from '../../rule-table.js';
import { Version } from '../../target.js';
import { Kind, type Type } from '../../types.js';
import { checkMatrixArithmetic } from '../ml/cooperative-matrix.js';
import {
  AS_WIDE,
  BOOL,
  BOOLS,
  COMPONENT,
  countsAgree,
  FLOAT,
  FLOATS,
  INT,
  INTS,
  LIKE_FIRST,
  likeResult,
  MATRIX,
  orMatrix,
  SAME,
  type Shape,
  shape,
  signature,
  unsigned,
  vector,
} from '../shapes.js';
import type { Rule, RuleTable, Validator } from '../validator.js';
import { isComposite } from './composites.js';

const FLOAT_VECTOR = vector(0, Kind.Float);

/** Arithmetic that cooperative matrices also have. */
function componentWise(result: Shape, operand: Shape): Rule {
  const onVectors = signature(result, operand, operand);
  return (v) =>
    v.result.isCooperativeMatrix && result.test(v.result.scalar, v) ? checkMatrixArithmetic(v) : onVectors(v);
}

function wantProduct(v: Validator, isRight: boolean): void {
  if (!isRight)
    v.fail(`a ${v.name(v.type(0).id)} times a ${v.name(v.type(1).id)} does not make a ${v.name(v.result.id)}`);
}

function checkVectorTimesMatrix(v: Validator): void {
  const [result, row, matrix] = [v.wantResult(FLOAT_VECTOR), v.want(0, FLOAT_VECTOR), v.want(1, MATRIX)];
  wantProduct(
    v,
    row.scalar === result.scalar &&
      matrix.scalar === result.scalar &&
      countsAgree(row.count, matrix.element.count) &&
      countsAgree(matrix.count, result.count),
  );
}

function checkMatrixTimesVector(v: Validator): void {
  const [matrix, column] = [v.want(0, MATRIX), v.want(1, FLOAT_VECTOR)];
  wantProduct(
    v,
    matrix.element === v.result && column.scalar === matrix.scalar && countsAgree(column.count, matrix.count),
  );
}

function checkMatrixTimesMatrix(v: Validator): void {
  const [result, left, right] = [v.wantResult(MATRIX), v.want(0, MATRIX), v.want(1, MATRIX)];
  wantProduct(
    v,
    left.element === result.element &&
      right.scalar === result.scalar &&
      right.count === result.count &&
      left.count === right.element.count,
  );
}

function checkOuterProduct(v: Validator): void {
  const [result, row] = [v.wantResult(MATRIX), v.want(1, FLOAT_VECTOR)];
  wantProduct(v, v.type(0) === result.element && row.scalar === result.scalar && countsAgree(row.count, result.count));
}

function checkDot(v: Validator): void {
  v.wantResultType(v.want(0, FLOAT_VECTOR).scalar);
  v.wantType(1, v.type(0));
}

/** The result is a struct of two members, and both operands have their type. */
function extended(member: Shape): Rule {
  const pair = shape(
    `a struct of two members of one type, ${member.text}`,
    ({ opcode, members }, v) =>
      opcode === Op.TypeStruct && members.length === 2 && members[0] === members[1] && member.test(members[0], v),
  );
  return (v) => {
    const [type] = v.wantResult(pair).members;
    v.wantType(0, type);
    v.wantType(1, type);
  };
}

function checkVulkanBitWidth(v: Validator): void {
  if (v.isVulkan && v.type(0).width !== 32 && !v.options.allowVulkan32BitBitwise)
    v.reject(0, 'must have 32-bit components, unless the device has the feature maintenance9');
}

function checkComparableIntegers(v: Validator): void {
  if (v.type(0).width !== v.type(1).width) v.reject(1, 'must be as wide as the other operand');
}

function isSelectable(v: Validator, type: Type): boolean {
  if (type.isScalar || type.isVector || type.isPointer) return true;
  if (type.opcode === Op.TypeImage || type.opcode === Op.TypeSampler || type.opcode === Op.TypeSampledImage)
    return v.has(Capability.BindlessTextureNV);
  return (
    v.version >= Version.V1_4 && isComposite(type) && !type.isCooperativeMatrix && type.opcode !== Op.TypeRuntimeArray
  );
}

function checkSelect(v: Validator): void {
  const { result } = v;
  if (!isSelectable(v, result))
    v.fail(
      `a ${v.name(result.id)} cannot be selected` +
        (isComposite(result) && v.version < Version.V1_4 ? ' before SPIR-V 1.4' : ''),
      result.id,
    );
  const condition = v.want(0, BOOLS);
  const isWhole = condition.isScalar && (v.version >= Version.V1_4 || !result.isVector);
  if (!isWhole && !(result.isVector && countsAgree(condition.count, result.count)))
    v.reject(0, 'must have as many components as the result');
  v.want(1, SAME);
  v.want(2, SAME);
}

// biome-ignore format: a table
export const arithmeticRules = (): RuleTable => [
  [componentWise(FLOATS, SAME), Op.FNegate, Op.FAdd, Op.FSub, Op.FMul, Op.FDiv],
  [signature(FLOATS, SAME, SAME, SAME), Op.FRem, Op.FMod, Op.FmaKHR, Op.ArithmeticFenceEXT],
  [componentWise(INTS, AS_WIDE), Op.SNegate, Op.IAdd, Op.ISub, Op.IMul, Op.SDiv],
  [signature(INTS, AS_WIDE, AS_WIDE), Op.SRem, Op.SMod, Op.Not, Op.BitwiseOr, Op.BitwiseXor, Op.BitwiseAnd],
  [componentWise(unsigned(INTS), SAME), Op.UDiv],
  [signature(unsigned(INTS), SAME, SAME), Op.UMod],
  [signature(FLOAT_VECTOR, SAME, COMPONENT), Op.VectorTimesScalar],
  [signature(orMatrix(MATRIX, Kind.Number), SAME, COMPONENT), Op.MatrixTimesScalar],
  [checkVectorTimesMatrix, Op.VectorTimesMatrix],
  [checkMatrixTimesVector, Op.MatrixTimesVector],
  [checkMatrixTimesMatrix, Op.MatrixTimesMatrix],
  [checkOuterProduct, Op.OuterProduct],
  [signature(FLOAT), Op.Dot],
  [checkDot, Op.Dot],
  [extended(unsigned(INTS)), Op.IAddCarry, Op.ISubBorrow, Op.UMulExtended],
  [extended(INTS), Op.SMulExtended],

  [signature(INTS, AS_WIDE, likeResult(INTS)), Op.ShiftRightLogical, Op.ShiftRightArithmetic, Op.ShiftLeftLogical],
  [signature(INTS, SAME, SAME, INT, INT), Op.BitFieldInsert],
  [signature(INTS, SAME, INT, INT), Op.BitFieldSExtract, Op.BitFieldUExtract, Op.BitReverse],
  [signature(INTS, likeResult(INTS)), Op.BitCount],
  [checkVulkanBitWidth, Op.BitFieldInsert, Op.BitFieldSExtract, Op.BitFieldUExtract, Op.BitReverse, Op.BitCount],

  [signature(BOOL, vector(0, Kind.Bool)), Op.Any, Op.All],
  [signature(BOOLS, likeResult(FLOATS)), Op.IsNan, Op.IsInf, Op.IsFinite, Op.IsNormal, Op.SignBitSet],
  [signature(BOOLS, SAME, SAME), Op.LogicalEqual, Op.LogicalNotEqual, Op.LogicalOr, Op.LogicalAnd, Op.LogicalNot],
  [signature(BOOLS, likeResult(INTS), likeResult(INTS)), ...range(Op.IEqual, Op.SLessThanEqual)],
  [checkComparableIntegers, ...range(Op.IEqual, Op.SLessThanEqual)],
  [signature(BOOLS, likeResult(FLOATS), LIKE_FIRST), ...range(Op.FOrdEqual, Op.FUnordGreaterThanEqual),
    Op.LessOrGreater, Op.Ordered, Op.Unordered],
  [checkSelect, Op.Select],
];
