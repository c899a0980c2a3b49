import { convertScalar, wrap } from '../../base/numeric/scalar.js';
import { Op } from '../../spirv/generated/enums.js';
import { componentsOf, filled, fromComponents, zeroOf } from './constants.js';
import { construct, operation, partsOf, select, splat } from './operations.js';
import { Constant, type Expression, Kind } from './tree.js';
import {
  BOOL,
  hasFixedShape,
  I32,
  integerOf,
  isFloat,
  isSigned,
  repeatsOnePart,
  reshaped,
  type Type,
  TypeKind,
  U32,
} from './types.js';

/** The one instruction between two numeric types. Integers of different widths must agree in sign. */
export function conversionOpcode(from: Type, to: Type): Op {
  if (isFloat(from)) return isFloat(to) ? Op.FConvert : isSigned(to) ? Op.ConvertFToS : Op.ConvertFToU;
  if (isFloat(to)) return isSigned(from) ? Op.ConvertSToF : Op.ConvertUToF;
  if (from.format.width === to.format.width) return Op.Bitcast;
  return isSigned(from) ? Op.SConvert : Op.UConvert;
}

/** Specialisation constants have no `Bitcast` or `UConvert`, so sums and masks do their work. */
function convertSpecInteger(value: Expression, to: Type): Expression {
  const { width } = value.type.format;
  if (width === to.format.width) return operation(Op.IAdd, to, [value, filled(to, 0)]);
  const resized = operation(Op.SConvert, to, [value]);
  if (isSigned(value.type) || width > to.format.width) return resized;
  const mask = new Constant(to.scalar, wrap(to.format, 2n ** BigInt(width) - 1n), null);
  return operation(Op.BitwiseAnd, to, [resized, splat(mask, to)]);
}

/** Changes the component type. `to` has the shape of the value. */
export function convert(value: Expression, to: Type): Expression {
  const from = value.type;
  if (from === to) return value;
  if (value.kind === Kind.Constant && hasFixedShape(to)) {
    if (to.kind === TypeKind.Scalar) return new Constant(to, convertScalar(from.format, to.format, value.bits), null);
    return fromComponents(
      to,
      componentsOf(value).map((bits) => convertScalar(from.format, to.format, bits)),
    );
  }
  if (to.kind === TypeKind.Matrix)
    return construct(
      to,
      partsOf(value).map((column) => convert(column, to.element)),
    );
  if (from.scalar === BOOL) return select(value, filled(to, 1), filled(to, 0));
  if (to.scalar === BOOL) return operation(isFloat(from) ? Op.FUnordNotEqual : Op.INotEqual, to, [value, zeroOf(from)]);
  const opcode = conversionOpcode(from, to);
  if (isFloat(from) || isFloat(to)) return operation(opcode, to, [value]);
  if (value.kind === Kind.Spec && !repeatsOnePart(to)) return convertSpecInteger(value, to);
  if (opcode !== Op.UConvert || !isSigned(to)) return operation(opcode, to, [value]);
  // `UConvert` must give an unsigned type. When it narrows, `SConvert` does the same to the bits.
  if (to.format.width < from.format.width) return operation(Op.SConvert, to, [value]);
  return operation(Op.Bitcast, to, [operation(Op.UConvert, reshaped(to, integerOf(to.format.width, false)), [value])]);
}

/** A 32-bit integer, whatever the width of an index or a count. */
export function asInt32(value: Expression): Expression {
  return convert(value, reshaped(value.type, isSigned(value.type) ? I32 : U32));
}
