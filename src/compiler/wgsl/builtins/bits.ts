// Builtins on bits: counts, fields, casts and packing.

import { Capability, GlslStd, Op, PackedVectorFormat } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { filled, fromNumbers, numbersOf, uint } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { math, operation, partsOf, splat } from '../../semantics/operations.js';
import { type Expression, Operation, once, Word } from '../../semantics/tree.js';
import {
  BOOL,
  ERROR,
  F16,
  I32,
  isScalarOrVector,
  isSigned,
  reshaped,
  type Type,
  U32,
  vectorOf,
} from '../../semantics/types.js';
import { unsignedMin } from '../check/access.js';
import type { Builtin, Site } from '../check/builtin.js';
import { concrete, converted } from '../check/conversions.js';
import { finite } from '../check/operators.js';
import { compared, either } from '../check/pipeline-errors.js';
import { checkType } from '../check/type-names.js';
import { ABSTRACT_INT, largestOf, nameOf } from '../check/types.js';
import { BAD, inPhase, isFolded, type Value } from '../check/values.js';
import { type Builtins, fn, type Lowering, noOverload, whenArguments } from './define.js';
import { clamp, dot } from './numeric.js';

function bitcast(site: Site): Value {
  const { context, call, values } = site;
  const { templates } = call.callee;
  if (templates?.length !== 1 || values.length !== 1)
    return noOverload(site, ["one value, and its new type as a template argument: 'bitcast<u32>(x)'"]);
  const to = checkType(context, templates[0]);
  const [given] = values;
  const isUnsigned =
    given.type.scalar === ABSTRACT_INT && to.scalar === U32 && numbersOf(given.constant).every((number) => number >= 0);
  const value = isUnsigned
    ? converted(context, given, reshaped(given.type, U32), call)
    : concrete(context, given, call);
  if (to === ERROR || value === BAD) return BAD;
  const bitsOf = (type: Type): number =>
    isScalarOrVector(type) && type.scalar !== BOOL ? type.length * type.format.width : Number.NaN;
  if (bitsOf(value.type) !== bitsOf(to))
    return context.error(call, `'${nameOf(value.type)}' cannot be cast to '${nameOf(to)}'`);
  return value.type === to
    ? inPhase(once(value.code), value.phase)
    : finite(context, operation(Op.Bitcast, to, [value.code]), value.phase, call);
}

/** Does the work on unsigned components, and gives the result the operand's type. */
const asUnsigned = (work: (x: Expression, type: Type) => Expression): Builtin =>
  fn('iu: T -> T', ([x], type) => convert(work(convert(x, reshaped(type, U32)), reshaped(type, U32)), type));

/** An offset and a count, cut to what lies inside a word. */
function field(offset: Expression, count: Expression): Expression[] {
  const start = once(unsignedMin(offset, uint(32)));
  return [start, unsignedMin(count, componentwise(Operator.Subtract, uint(32), start))];
}

/** `at` is the position of the offset, which the count follows. */
const fieldFault = (at: number): ((site: Site) => string | false) =>
  whenArguments([at, at + 1], 'the offset and the count add up to more than 32', (offset, count) =>
    either(
      compared(offset, Operator.Greater, 32),
      componentwise(Operator.Greater, count, componentwise(Operator.Subtract, uint(32), offset)),
    ),
  );

const BYTE_SHIFTS = [0, 8, 16, 24];

function packBytes(bytes: Expression): Expression {
  const type = vectorOf(U32, 4);
  const placed = componentwise(
    Operator.ShiftLeft,
    componentwise(Operator.And, convert(bytes, type), filled(type, 0xff)),
    fromNumbers(type, BYTE_SHIFTS),
  );
  return partsOf(placed).reduce((word, byte) => componentwise(Operator.Or, word, byte));
}

function unpackBytes(word: Expression, scalar: Type): Expression {
  const [words, bytes] = [vectorOf(U32, 4), vectorOf(scalar, 4)];
  const atTop = componentwise(Operator.ShiftLeft, splat(word, words), fromNumbers(words, BYTE_SHIFTS.toReversed()));
  return componentwise(Operator.ShiftRight, convert(atTop, bytes), filled(words, 24));
}

const packedDot =
  (opcode: Op): Lowering =>
  (words, result, { context }) => {
    if (context.options.version < Version.V1_6 || words.every(isFolded))
      return dot(
        words.map((word) => unpackBytes(word, result)),
        result,
      );
    const needs = { capabilities: [Capability.DotProduct, Capability.DotProductInput4x8BitPacked] };
    return new Operation(result, opcode, [...words, new Word(PackedVectorFormat.PackedVectorFormat4x8Bit)]).needing(
      needs,
    );
  };

const packing = (signature: string, instruction: GlslStd): Builtin =>
  fn(signature, (operands, result) => math(instruction, result, operands));

const halfFault = (site: Site): string | false =>
  whenArguments([0], "'f16' cannot hold a component of this", (pair) =>
    compared(math(GlslStd.FAbs, pair.type, [pair]), Operator.Greater, largestOf(F16)),
  )(site);

export const bitBuiltins = (): Builtins => ({
  bitcast: { call: bitcast, takesTemplates: true },
  countOneBits: fn('iu: T -> T', (operands, type) => operation(Op.BitCount, type, operands)),
  reverseBits: fn('iu: T -> T', (operands, type) => operation(Op.BitReverse, type, operands)),
  countLeadingZeros: asUnsigned((x, type) =>
    componentwise(Operator.Subtract, filled(type, 31), math(GlslStd.FindUMsb, type, [x])),
  ),
  countTrailingZeros: asUnsigned((x, type) => unsignedMin(math(GlslStd.FindILsb, type, [x]), filled(type, 32))),
  firstLeadingBit: fn('iu: T -> T', (operands, type) =>
    math(isSigned(type) ? GlslStd.FindSMsb : GlslStd.FindUMsb, type, operands),
  ),
  firstTrailingBit: fn('iu: T -> T', (operands, type) => math(GlslStd.FindILsb, type, operands)),
  extractBits: fn(
    'iu: T, u32, u32 -> T',
    ([x, offset, count], type) =>
      operation(isSigned(type) ? Op.BitFieldSExtract : Op.BitFieldUExtract, type, [x, ...field(offset, count)]),
    { fault: fieldFault(1) },
  ),
  insertBits: fn(
    'iu: T, T, u32, u32 -> T',
    ([x, bits, offset, count], type) => operation(Op.BitFieldInsert, type, [x, bits, ...field(offset, count)]),
    { fault: fieldFault(2) },
  ),

  dot4U8Packed: fn('u32, u32 -> u32', packedDot(Op.UDot)),
  dot4I8Packed: fn('u32, u32 -> i32', packedDot(Op.SDot)),
  pack4xI8: fn('V4<i32> -> u32', ([bytes]) => packBytes(bytes)),
  pack4xU8: fn('V4<u32> -> u32', ([bytes]) => packBytes(bytes)),
  pack4xI8Clamp: fn('V4<i32> -> u32', ([bytes]) =>
    packBytes(clamp(bytes, filled(bytes.type, -128), filled(bytes.type, 127))),
  ),
  pack4xU8Clamp: fn('V4<u32> -> u32', ([bytes]) => packBytes(unsignedMin(bytes, filled(bytes.type, 255)))),
  unpack4xI8: fn('u32 -> V4<i32>', ([word]) => unpackBytes(word, I32)),
  unpack4xU8: fn('u32 -> V4<u32>', ([word]) => unpackBytes(word, U32)),

  pack4x8snorm: packing('V4<f32> -> u32', GlslStd.PackSnorm4x8),
  pack4x8unorm: packing('V4<f32> -> u32', GlslStd.PackUnorm4x8),
  pack2x16snorm: packing('V2<f32> -> u32', GlslStd.PackSnorm2x16),
  pack2x16unorm: packing('V2<f32> -> u32', GlslStd.PackUnorm2x16),
  pack2x16float: fn('V2<f32> -> u32', (operands, result) => math(GlslStd.PackHalf2x16, result, operands), {
    fault: halfFault,
  }),
  unpack4x8snorm: packing('u32 -> V4<f32>', GlslStd.UnpackSnorm4x8),
  unpack4x8unorm: packing('u32 -> V4<f32>', GlslStd.UnpackUnorm4x8),
  unpack2x16snorm: packing('u32 -> V2<f32>', GlslStd.UnpackSnorm2x16),
  unpack2x16unorm: packing('u32 -> V2<f32>', GlslStd.UnpackUnorm2x16),
  unpack2x16float: packing('u32 -> V2<f32>', GlslStd.UnpackHalf2x16),
});
