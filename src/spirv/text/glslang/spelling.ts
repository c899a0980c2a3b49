import type { ExtendedSet } from '../../extended.js';
import { FPEncoding, Op, type OperandKind } from '../../generated/enums.js';
import { enumerantName, instructionNames, opcodeName } from '../../grammar-names.js';
import type { Id, Instruction } from '../../module.js';
import { ENUMERANT_SPELLINGS, EXTENDED_SPELLINGS, OPCODE_SPELLINGS } from '../generated/glslang-names.js';

export const spellOpcode = (opcode: Op): string => OPCODE_SPELLINGS[opcode] ?? opcodeName(opcode).slice(2);

/** glslang prints the enumerants of any other kind as numbers. */
export const isSpelled = (kind: OperandKind): boolean => kind in ENUMERANT_SPELLINGS;

export function spellEnumerant(kind: OperandKind, value: number): string {
  return ENUMERANT_SPELLINGS[kind][value] ?? enumerantName(kind, value);
}

export function spellExtended(set: ExtendedSet, number: number): string | undefined {
  const { family } = set;
  if (!Object.hasOwn(EXTENDED_SPELLINGS, family)) return undefined;
  return EXTENDED_SPELLINGS[family][number] ?? instructionNames(set).get(number)?.[0];
}

/** glslang prints the two operands of this instruction as a result type and a result. */
export const FALSE_RESULT: Op = Op.WritePackedPrimitiveIndices4x8NV;

/** The words for an image type's `Sampled` operand, by its value. */
export const SAMPLING: readonly string[] = ['runtime', 'sampled', 'nonsampled'];

/** The words that stand for an image type's `Depth`, `Arrayed` and `MS` when they are not 0. */
export const IMAGE_FLAGS: readonly string[] = ['depth', 'array', 'multi-sampled'];

const ENCODINGS: Readonly<Record<number, string>> = {
  [FPEncoding.BFloat16KHR]: 'bfloat16_t',
  [FPEncoding.Float8E4M3EXT]: 'floate4m3_t',
  [FPEncoding.Float8E5M2EXT]: 'floate5m2_t',
  [FPEncoding.Float6E2M3EXT]: 'floate2m3_t',
  [FPEncoding.Float6E3M2EXT]: 'floate3m2_t',
  [FPEncoding.Float4E2M1EXT]: 'floate2m1_t',
  [FPEncoding.Float8UnsignedE8M0EXT]: 'floatue8m0_t',
  [FPEncoding.MXInt8EXT]: 'floatmxint8_t',
};

function vectorDescriptor(component: string, length: number): string {
  const width = ['8', '16', '64'].find((digits) => component.includes(digits)) ?? '';
  const prefix = component.startsWith('bfloat') ? 'bf' : component.slice(0, 1);
  return `${prefix}${width}vec${[2, 3, 4, 8, 16, 32].includes(length) ? length : ''}`;
}

/** What glslang puts in brackets after the id of a type that has no name. */
export function typeDescriptor(
  { opcode, operands }: Instruction,
  descriptorOf: (id: Id) => string,
): string | undefined {
  const width = operands[0];
  // biome-ignore format: a table
  switch (opcode) {
    case Op.TypeBool: return 'bool';
    case Op.TypeInt: return [8, 16, 64].includes(width) ? `int${width}_t` : 'int';
    case Op.TypeFloat: return ENCODINGS[operands[1]] ?? ([16, 64].includes(width) ? `float${width}_t` : 'float');
    case Op.TypeVector: return vectorDescriptor(descriptorOf(operands[0]), operands[1]);
    case Op.TypeStruct: return 'struct';
    case Op.TypePointer: case Op.TypeUntypedPointerKHR: return 'ptr';
    default: return undefined;
  }
}
