// Folds an operation only where SPIR-V defines its result, so that no device could have given another.
import { decodeFloat } from '../../../base/numeric/float.js';
import { type NumberFormat, NumberKind, type Scalar } from '../../../base/numeric/formats.js';
import { reinterpret, toNumber, wrap } from '../../../base/numeric/scalar.js';
import { evaluate } from '../../evaluate.js';
import { ExecutionMode, GlslStd, Op } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import { Kind, type Type } from '../../types.js';
import { isMath } from '../ir/effects.js';
import type { Node } from '../ir/node.js';
import { isFixed } from '../ir/pool.js';
import type { Unit } from '../ir/unit.js';
import type { RuleMaker } from './rule.js';

/** Whether the module asks for float arithmetic other than rounding to nearest with subnormals kept. */
export const hasFloatModes = ({ outline }: Unit): boolean =>
  outline.modes.some(
    ({ operands: [, mode] }) => mode === ExecutionMode.RoundingModeRTZ || mode === ExecutionMode.DenormFlushToZero,
  );

const asSigned = (format: NumberFormat, isSigned: boolean): NumberFormat => ({
  ...format,
  kind: isSigned ? NumberKind.Signed : NumberKind.Unsigned,
});

function isDefined(opcode: Op, from: NumberFormat, x: Scalar, y: Scalar): boolean {
  switch (opcode) {
    case Op.UDiv:
    case Op.UMod:
      return Number(y) !== 0;
    // Vulkan leaves a remainder undefined for negative operands.
    case Op.SRem:
    case Op.SMod:
      return wrap(asSigned(from, true), x) >= 0 && wrap(asSigned(from, true), y) > 0;
    case Op.SDiv:
      return ![0, -1].includes(Number(wrap(asSigned(from, true), y)));
    case Op.ShiftLeftLogical:
    case Op.ShiftRightLogical:
    case Op.ShiftRightArithmetic:
      return y >= 0 && y < from.width;
    case Op.FRem:
    case Op.FMod:
      return false;
    default:
      return true;
  }
}

/** One component of a unary or binary instruction. */
export function foldScalar(opcode: Op, to: NumberFormat, from: NumberFormat, x: Scalar, y: Scalar): Scalar | undefined {
  if (!isDefined(opcode, from, x, y)) return undefined;
  if (opcode === Op.ConvertFToS || opcode === Op.ConvertFToU) {
    const exact = asSigned(to, opcode === Op.ConvertFToS);
    const whole = evaluate(opcode, exact, from, x, x) as Scalar;
    return Number(whole) === Math.trunc(decodeFloat(from, x)) ? wrap(to, whole) : undefined;
  }
  const isFromInteger = opcode === Op.ConvertSToF || opcode === Op.ConvertUToF;
  const source = isFromInteger ? asSigned(from, opcode === Op.ConvertSToF) : from;
  const result = evaluate(opcode, to, source, isFromInteger ? wrap(source, x) : x, y);
  if (result === undefined || to.kind !== NumberKind.Float) return result;
  // Devices differ on the bits of a NaN, on overflow, and on how they round to the narrowest formats.
  const value = toNumber(to, result);
  return Number.isFinite(value) && (to.width > 8 || value === toNumber(source, x)) ? result : undefined;
}

function foldMath(number: GlslStd, format: NumberFormat, values: readonly Scalar[]): Scalar | undefined {
  const isSigned = number === GlslStd.SMin || number === GlslStd.SMax || number === GlslStd.SClamp;
  const numbers = values.map((value) => wrap(asSigned(format, isSigned), value));
  const [least, next] = numbers.toSorted((a, b) => Number(a > b) - Number(a < b));
  switch (number) {
    case GlslStd.SMin:
    case GlslStd.UMin:
      return wrap(format, least);
    case GlslStd.SMax:
    case GlslStd.UMax:
      return wrap(format, next);
    case GlslStd.SClamp:
    case GlslStd.UClamp:
      return numbers[1] > numbers[2] ? undefined : wrap(format, next);
    default:
      return undefined;
  }
}

function foldNumbers(unit: Unit, node: Node, type: Type, ids: readonly Id[]): (Scalar | undefined)[] | undefined {
  const { opcode, operands } = node;
  const [to, from] = [type.scalar.format, unit.types.of(ids[0]).scalar.format];
  const values = ids.map((id) => unit.pool.numbersOf(id));
  if (!to || !from || !values.every((value) => value !== undefined)) return undefined;
  const [left, right = left] = values;
  if (opcode === Op.Bitcast) return reinterpret(from, to, left);
  if (opcode === Op.Any || opcode === Op.All)
    return [Number(opcode === Op.Any ? left.some(Boolean) : left.every(Boolean))];
  if (opcode === Op.VectorTimesScalar) return left.map((x) => foldScalar(Op.FMul, to, from, x, right[0]));
  if (opcode === Op.ExtInst)
    return left.map((_, i) =>
      foldMath(
        operands[1],
        to,
        values.map((value) => value[i]),
      ),
    );
  return left.map((x, i) => foldScalar(opcode, to, from, x, right[i]));
}

/** Works out operations on constant scalars and vectors. */
export const foldConstants: RuleMaker = ({ unit }) => {
  const foldsFloats = !hasFloatModes(unit);
  return (node) => {
    const { opcode, operands } = node;
    const isArithmetic = opcode >= Op.ConvertFToU && opcode <= Op.BitCount && operands.length <= 2;
    if (!(isArithmetic || isMath(unit, node)) || !isFixed(unit.node(operands[operands.length - 1]))) return 0;
    const type = unit.types.get(node.type);
    const ids = isArithmetic ? operands : operands.slice(2);
    const hasFloats = ((type.kind | unit.types.of(ids[0]).kind) & Kind.Float) !== 0;
    if (!unit.pool.canHold(type) || type.isCooperativeMatrix || (hasFloats && !(foldsFloats && isArithmetic))) return 0;
    const values = foldNumbers(unit, node, type, ids);
    return values?.every((value) => value !== undefined) ? unit.pool.numbers(type, values) : 0;
  };
};
