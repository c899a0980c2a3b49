// Questions that rules in more than one folder ask of a module.
import { Decoration, Op, type OperandKind } from '../generated/enums.js';
import { enumerantEntry, isId } from '../grammar.js';
import type { Type } from '../types.js';
import type { Validator } from './validator.js';

/** The type that the current instruction declares. */
export const declared = (v: Validator): Type => v.types.get(v.instruction.result);

export const isBlock = (v: Validator, { id }: Type): boolean =>
  v.decorations.has(id, Decoration.Block) || v.decorations.has(id, Decoration.BufferBlock);

/** The type of the function that operand `i` must name. */
export function functionType(v: Validator, i: number): Type {
  const { opcode, operands } = v.definition(i);
  return opcode === Op.Function ? v.types.get(operands[1]) : v.reject(i, 'is not a function');
}

export const takesIds = (kind: OperandKind, value: number): boolean =>
  enumerantEntry(kind, value)?.operands.some((operand) => isId(operand.kind)) ?? false;
