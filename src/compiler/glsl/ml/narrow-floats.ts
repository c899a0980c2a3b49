// bfloat16, float8 and the microscaling types. Their conversions are in `check/`, as rules about `Trait.MlFloat`.

import { Capability, Decoration, Op } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { POISON, uint } from '../../semantics/constants.js';
import { conversionOpcode, convert } from '../../semantics/convert.js';
import { operation } from '../../semantics/operations.js';
import { type Expression, Operation } from '../../semantics/tree.js';
import {
  BF16,
  E2M1,
  E2M3,
  E3M2,
  E4M3,
  E5M2,
  F32,
  MXINT8,
  reshaped,
  type Type,
  TypeKind,
  UE8M0,
} from '../../semantics/types.js';
import { anyOf, bitcast, fn, type Names, scalarAndVectors } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Family } from '../check/records.js';
import { quoted } from '../check/type-names.js';
import { checkMatrixConversion, useConversion } from './cooperative-matrix.js';

const gateOf = (scalar: Type): string[] => [scalar === BF16 ? 'GL_EXT_bfloat16' : `GL_EXT_float_${scalar.name}`];

/** A type that is a whole number of bytes, and its bit casts. `word` is its name in theirs. */
function withBitCasts(scalar: Type, word = `Float${scalar.name}`): Names {
  const gate = gateOf(scalar);
  const { name, width } = scalar.format;
  return {
    ...scalarAndVectors(scalar, gate),
    [`${word.toLowerCase()}BitsToIntEXT`]: fn(`i${width}[N] (${name}[N])`, bitcast, gate),
    [`${word.toLowerCase()}BitsToUintEXT`]: fn(`u${width}[N] (${name}[N])`, bitcast, gate),
    [`intBitsTo${word}EXT`]: fn(`${name}[N] (i${width}[N])`, bitcast, gate),
    [`uintBitsTo${word}EXT`]: fn(`${name}[N] (u${width}[N])`, bitcast, gate),
  };
}

/** A type smaller than a byte. `carriers` are the integer types that hold a vector of each length. */
function withPacking(scalar: Type, carriers: Readonly<Record<number, string>>): Names {
  const gate = gateOf(scalar);
  const { name } = scalar;
  const names = scalarAndVectors(scalar, gate);
  names[`bitcastExtractf${name}EXT`] = fn(
    `${name}[N] (u8[N], u32)`,
    ({ type, args }) => new Operation(type, Op.BitcastExtractEXT, args),
    gate,
  );
  for (const [length, carrier] of Object.entries(carriers)) {
    const vectorIn = ({ context }: BuiltinCall): Type => context.types.vector(scalar, uint(Number(length)));
    names[`packFloat${length}xf${name}EXT`] = fn(
      `${carrier} (any)`,
      (call) => {
        const vector = call.as(0, vectorIn(call));
        return vector === POISON ? POISON : operation(Op.Bitcast, call.type, [vector]);
      },
      gate,
    );
    names[`unpackFloat${length}xf${name}EXT`] = fn(
      `auto (${carrier})`,
      (call) => operation(Op.Bitcast, vectorIn(call), call.args),
      gate,
    );
  }
  return names;
}

function bfloat16Dot({ type, args }: BuiltinCall): Expression {
  if (args[0].type.kind === TypeKind.Vector)
    return new Operation(type, Op.Dot, args).needing({ capabilities: [Capability.BFloat16DotProductKHR] });
  return convert(componentwise(Operator.Multiply, convert(args[0], F32), convert(args[1], F32)), type);
}

function saturatedConvert(call: BuiltinCall): Expression {
  const [{ type }, value] = call.args;
  if (type.scalar !== E5M2 && type.scalar !== E4M3)
    return call.fail(0, `only conversions to float8 saturate, and this is ${quoted(type)}`);
  const isMatrix = type.kind === TypeKind.CooperativeMatrix;
  if (isMatrix && !checkMatrixConversion(call.context, value.type, type, call.span)) return POISON;
  // An infinity saturates even within one type, for which there is no instruction.
  const source = value.type.scalar === type.scalar ? convert(value, reshaped(value.type, F32)) : value;
  const conversion = new Operation(type, conversionOpcode(source.type, type), [source]).decorated(
    Decoration.SaturatedToLargestFloat8NormalConversionEXT,
  );
  return call.output(
    0,
    conversion.needing(isMatrix && reshaped(value.type, type.scalar) !== type ? useConversion(call.context) : null),
  );
}

/** Apart from the rest, so that calling `dot` does not make all of those. */
export function bfloat16Products(): Family {
  return {
    title: 'Machine learning',
    extensions: {},
    names: { dot: fn('bf16 (bf16[N], bf16[N])', bfloat16Dot, gateOf(BF16)) },
  };
}

export function mlFloats(): Family {
  const sixBitCarriers = { 4: 'u8[3]', 8: 'u16[3]', 16: 'u32[3]' };
  const saturating = '<T: number bf16 e5m2 e4m3, R: e5m2 e4m3> void (out R[N], T[N]); void (out coopmat, coopmat)';
  return {
    title: 'Machine learning',
    extensions: {
      GL_EXT_bfloat16: { summary: '`bfloat16_t`: conversions, bit casts and `dot`' },
      GL_EXT_float_e5m2: { summary: '`floate5m2_t`: conversions, also saturating, and bit casts' },
      GL_EXT_float_e4m3: { summary: '`floate4m3_t`: the same' },
      GL_EXT_float_e2m1: { summary: '`floate2m1_t`: conversions to wider floats, and packing' },
      GL_EXT_float_e3m2: { summary: '`floate3m2_t`: conversions to wider floats, and packing' },
      GL_EXT_float_e2m3: { summary: '`floate2m3_t`: the same' },
      GL_EXT_float_ue8m0: { summary: '`floatue8m0_t`: conversions to wider floats, and bit casts' },
      GL_EXT_float_mxint8: { summary: '`floatmxint8_t`: the same' },
    },
    names: {
      pattern: anyOf(
        /^(?:bf(?:loat)?16|f(?:loat)?(?:u?e\dm|mxint))/,
        /^(?:u?intBitsTo\w+EXT|(?:un)?packFloat\w+EXT|bitcastExtractf|saturatedConvert)/,
      ),
      create: () => ({
        ...withBitCasts(BF16, 'BFloat16'),
        ...withBitCasts(E5M2),
        ...withBitCasts(E4M3),
        ...withBitCasts(UE8M0),
        ...withBitCasts(MXINT8),
        ...withPacking(E2M1, { 2: 'u8', 4: 'u16', 8: 'u32', 16: 'u32[2]' }),
        ...withPacking(E3M2, sixBitCarriers),
        ...withPacking(E2M3, sixBitCarriers),
        saturatedConvertEXT: fn(saturating, saturatedConvert, [...gateOf(E5M2), ...gateOf(E4M3)]),
      }),
    },
  };
}
