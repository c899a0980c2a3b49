import { Capability, Op, PackedVectorFormat } from '../../../spirv/generated/enums.js';
import { operation } from '../../semantics/operations.js';
import { type Expression, Kind, Word } from '../../semantics/tree.js';
import { isSigned, type Type, TypeKind } from '../../semantics/types.js';
import { fn } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Family, Predeclared } from '../check/records.js';

const GATE = ['GL_EXT_integer_dot_product'];

function inputCapability({ kind, length, format }: Type): Capability {
  if (kind === TypeKind.Scalar) return Capability.DotProductInput4x8BitPacked;
  return length === 4 && format.width === 8 ? Capability.DotProductInput4x8Bit : Capability.DotProductInputAll;
}

function lower({ type, args: [a, b, ...accumulator] }: BuiltinCall): Expression {
  const signs = Number(isSigned(a.type)) + Number(isSigned(b.type));
  const opcode = (
    accumulator.length > 0 ? [Op.UDotAccSat, Op.SUDotAccSat, Op.SDotAccSat] : [Op.UDot, Op.SUDot, Op.SDot]
  )[signs];
  // With mixed signs, the signed vector comes first.
  const vectors = signs === 1 && isSigned(b.type) ? [b, a] : [a, b];
  const packing = a.type.kind === TypeKind.Scalar ? [new Word(PackedVectorFormat.PackedVectorFormat4x8Bit)] : [];
  const result = operation(opcode, type, [...vectors, ...accumulator, ...packing]);
  return result.kind === Kind.Operation ? result.needing({ capabilities: [inputCapability(a.type)] }) : result;
}

/** Every pairing of signs at each width. The result is unsigned only if both operands are. */
function dotProduct(widths: readonly number[], shape: string, accumulates: boolean): Predeclared {
  const signatures = widths.flatMap((width) =>
    ['uuu', 'iii', 'iiu', 'iui'].map(([sum, a, b]) => {
      const result = `${sum}${Math.max(width, 32)}`;
      return `${result} (${a}${width}${shape}, ${b}${width}${shape}${accumulates ? `, ${result}` : ''})`;
    }),
  );
  return fn(signatures.join('; '), lower, GATE);
}

export function integerDotProduct(): Family {
  return {
    title: 'Other',
    extensions: {
      [GATE[0]]: { summary: 'dot products of integer vectors and of packed bytes, with saturating accumulation' },
    },
    names: {
      pattern: /^dot\w*EXT$/,
      create: () => ({
        dotEXT: dotProduct([8, 16, 32, 64], '[V]', false),
        dotAccSatEXT: dotProduct([8, 16, 32, 64], '[V]', true),
        dotPacked4x8EXT: dotProduct([32], '', false),
        dotPacked4x8AccSatEXT: dotProduct([32], '', true),
      }),
    },
  };
}
