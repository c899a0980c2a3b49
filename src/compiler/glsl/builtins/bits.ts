// Bit casts, packing and the integer functions.

import { GlslStd, Op } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { filled } from '../../semantics/constants.js';
import { asInt32, convert } from '../../semantics/convert.js';
import { extract, math, operation, select } from '../../semantics/operations.js';
import { type Expression, effects, Operation, once } from '../../semantics/tree.js';
import { I32, integerOf, isSigned, reshaped, U32, U64 } from '../../semantics/types.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import { EXPLICIT_TYPES } from '../check/dialect.js';
import type { Family, Lowering } from '../check/records.js';
import { bitcast, fn, std } from './define.js';
import { pairOf, splitResult } from './mathematics.js';
import { BIT_ENCODING, EARLY_PACKING, PACKING, SHADER_5_OR_ES } from './versions.js';

const withCarry =
  (opcode: Op): Lowering =>
  (call) =>
    splitResult(call, new Operation(pairOf(call, call.type, call.type), opcode, call.args.slice(0, 2)));

const extendedProduct =
  (opcode: Op): Lowering =>
  (call) => {
    const { type } = call.args[0];
    const halves = once(new Operation(pairOf(call, type, type), opcode, call.args.slice(0, 2)));
    return effects(halves, call.output(2, extract(halves, 1)), call.output(3, extract(halves, 0)));
  };

// Vulkan has the bit instructions for 32 bits only, so other widths are put together from those.

/** The bits of an integer as unsigned 32-bit words, lowest first. */
function wordsOf(value: Expression): Expression[] {
  const { type } = value;
  const words = reshaped(type, U32);
  if (type.format.width < 64)
    return [convert(convert(value, reshaped(type, integerOf(type.format.width, false))), words)];
  const whole = once(convert(value, reshaped(type, U64)));
  return [convert(whole, words), convert(componentwise(Operator.ShiftRight, whole, filled(I32, 32)), words)];
}

function bitCount({ args: [value], type }: BuiltinCall): Expression {
  const words = value.type.format.width === 32 ? [value] : wordsOf(value);
  const counts = words.map((word) => operation(Op.BitCount, reshaped(type, I32), [word]));
  return convert(
    counts.reduce((sum, count) => componentwise(Operator.Add, sum, count)),
    type,
  );
}

/** A position in a 64-bit integer, from the positions in its halves, where -1 is none. */
function positionIn(low: Expression, high: Expression, prefersHigh: boolean): Expression {
  const [inLow, inHigh] = [once(low), once(componentwise(Operator.Or, high, filled(I32, 32)))];
  const [first, second] = prefersHigh ? [inHigh, inLow] : [inLow, inHigh];
  return select(componentwise(Operator.Less, first, filled(I32, 0)), second, first);
}

function findLsb({ args: [value], type }: BuiltinCall): Expression {
  const find = (word: Expression): Expression => math(GlslStd.FindILsb, reshaped(type, I32), [word]);
  if (value.type.format.width < 64) return convert(find(asInt32(value)), type);
  const [low, high] = wordsOf(value).map(find);
  return convert(positionIn(low, high, false), type);
}

function findMsb({ args, type }: BuiltinCall): Expression {
  const value = once(args[0]);
  const positions = reshaped(type, I32);
  if (value.type.format.width < 64)
    return convert(math(isSigned(value.type) ? GlslStd.FindSMsb : GlslStd.FindUMsb, positions, [asInt32(value)]), type);
  // For a negative number, the highest zero is wanted.
  const bits = isSigned(value.type)
    ? componentwise(Operator.Xor, value, componentwise(Operator.ShiftRight, value, filled(I32, 63)))
    : value;
  const [low, high] = wordsOf(bits).map((word) => math(GlslStd.FindUMsb, positions, [word]));
  return convert(positionIn(low, high, true), type);
}

/** The offset and the count are as wide as the values. With wider ones, a narrow value is promoted. */
const fieldSignatures = (values: number): string =>
  `<T: i32 u32, S: i16 u16, B: i8 u8> ${Object.entries({ T: 'i32', S: 'i16', B: 'i8' })
    .map(([type, count]) => `${type}[N] (${`${type}[N], `.repeat(values)}${count}, ${count})`)
    .join('; ')}`;

function bitField({ args, type }: BuiltinCall, opcode: Op): Expression {
  const words = args.map(asInt32);
  return convert(operation(opcode, words[0].type, words), type);
}

function reverse({ args: [value], type }: BuiltinCall): Expression {
  const { width } = type.format;
  if (width === 32) return operation(Op.BitReverse, type, [value]);
  const [low, high] = wordsOf(value).map((word) => operation(Op.BitReverse, word.type, [word]));
  if (width < 32) return convert(componentwise(Operator.ShiftRight, low, filled(I32, 32 - width)), type);
  return componentwise(
    Operator.Or,
    componentwise(Operator.ShiftLeft, convert(low, type), filled(I32, 32)),
    convert(high, type),
  );
}

export function bits(): Family {
  const counting =
    '<T: i32 u32, L: i64 u64, S: i16 u16, B: i8 u8> i32[N] (T[N]); i64[N] (L[N]); i16[N] (S[N]); i8[N] (B[N])';
  const doubles = ['GL_ARB_gpu_shader_fp64', `${EXPLICIT_TYPES}_float64`];
  return {
    title: 'Core language',
    extensions: {},
    names: {
      floatBitsToInt: fn('i32[N] (f32[N])', bitcast, BIT_ENCODING),
      floatBitsToUint: fn('u32[N] (f32[N])', bitcast, BIT_ENCODING),
      intBitsToFloat: fn('f32[N] (i32[N])', bitcast, BIT_ENCODING),
      uintBitsToFloat: fn('f32[N] (u32[N])', bitcast, BIT_ENCODING),

      packUnorm2x16: fn('u32 (f32[2])', std(GlslStd.PackUnorm2x16), EARLY_PACKING),
      packSnorm2x16: fn('u32 (f32[2])', std(GlslStd.PackSnorm2x16), PACKING),
      packUnorm4x8: fn('u32 (f32[4])', std(GlslStd.PackUnorm4x8), EARLY_PACKING),
      packSnorm4x8: fn('u32 (f32[4])', std(GlslStd.PackSnorm4x8), EARLY_PACKING),
      packHalf2x16: fn('u32 (f32[2])', std(GlslStd.PackHalf2x16), PACKING),
      packDouble2x32: fn('f64 (u32[2])', std(GlslStd.PackDouble2x32), doubles),
      unpackUnorm2x16: fn('f32[2] (u32)', std(GlslStd.UnpackUnorm2x16), EARLY_PACKING),
      unpackSnorm2x16: fn('f32[2] (u32)', std(GlslStd.UnpackSnorm2x16), PACKING),
      unpackUnorm4x8: fn('f32[4] (u32)', std(GlslStd.UnpackUnorm4x8), EARLY_PACKING),
      unpackSnorm4x8: fn('f32[4] (u32)', std(GlslStd.UnpackSnorm4x8), EARLY_PACKING),
      unpackHalf2x16: fn('f32[2] (u32)', std(GlslStd.UnpackHalf2x16), PACKING),
      unpackDouble2x32: fn('u32[2] (f64)', std(GlslStd.UnpackDouble2x32), doubles),

      uaddCarry: fn('u32[N] (u32[N], u32[N], out u32[N])', withCarry(Op.IAddCarry), SHADER_5_OR_ES),
      usubBorrow: fn('u32[N] (u32[N], u32[N], out u32[N])', withCarry(Op.ISubBorrow), SHADER_5_OR_ES),
      umulExtended: fn(
        'void (u32[N], u32[N], out u32[N], out u32[N])',
        extendedProduct(Op.UMulExtended),
        SHADER_5_OR_ES,
      ),
      imulExtended: fn(
        'void (i32[N], i32[N], out i32[N], out i32[N])',
        extendedProduct(Op.SMulExtended),
        SHADER_5_OR_ES,
      ),
      bitfieldExtract: fn(
        fieldSignatures(1),
        (call) => bitField(call, isSigned(call.type) ? Op.BitFieldSExtract : Op.BitFieldUExtract),
        SHADER_5_OR_ES,
      ),
      bitfieldInsert: fn(fieldSignatures(2), (call) => bitField(call, Op.BitFieldInsert), SHADER_5_OR_ES),
      bitfieldReverse: fn('<T: integer> T[N] (T[N])', reverse, SHADER_5_OR_ES),
      bitCount: fn(counting, bitCount, SHADER_5_OR_ES),
      findLSB: fn(counting, findLsb, SHADER_5_OR_ES),
      findMSB: fn(counting, findMsb, SHADER_5_OR_ES),
    },
  };
}
