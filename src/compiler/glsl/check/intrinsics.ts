// Functions that `spirv_instruction` turns into one instruction of the shader's choice.

import { Op } from '../../../spirv/generated/enums.js';
import { scalarWords } from '../../../spirv/literals.js';
import { POISON } from '../../semantics/constants.js';
import { type FunctionDefinition, keepInMemory } from '../../semantics/program.js';
import { Address, type Expression, InstructionSet, Kind, type Needs, Operation, Word } from '../../semantics/tree.js';
import { isPlace, read } from './access.js';
import type { Context, Operand } from './context.js';
import { convertValue } from './conversions.js';

export interface Instruction {
  readonly id: number;
  /** The extended instruction set, or null for a core instruction. */
  readonly set: string | null;
  readonly needs: Needs;
}

export const enum OperandForm {
  Value,
  /** `spirv_by_reference` */
  Pointer,
  /** `spirv_literal` */
  Literal,
}

export interface Intrinsic {
  readonly instruction: Instruction;
  readonly forms: readonly OperandForm[];
}

export function callIntrinsic(
  context: Context,
  definition: FunctionDefinition,
  { instruction, forms }: Intrinsic,
  args: readonly Operand[],
): Expression {
  const operands = args.flatMap((arg, i): Expression[] => {
    const { type } = definition.parameters[i].variable;
    if (forms[i] === OperandForm.Pointer) {
      if (!isPlace(arg.value) || arg.value.kind === Kind.Swizzle || arg.value.type !== type) {
        return [context.error(arg, "a 'spirv_by_reference' argument must be a variable of the parameter's type")];
      }
      keepInMemory(arg.value);
      return [new Address(arg.value)];
    }
    if (read(context, arg.value, arg) === POISON) return [POISON];
    const value = convertValue(context, arg.value, type);
    if (forms[i] === OperandForm.Value) return [value];
    if (value.kind !== Kind.Constant || value.type !== type.scalar)
      return [context.error(arg, "a 'spirv_literal' argument must be a scalar constant")];
    return scalarWords(value.bits).map((word) => new Word(word));
  });
  if (operands.includes(POISON)) return POISON;
  const { id, set, needs } = instruction;
  if (set === null) return new Operation(definition.result, id, operands).needing(needs);
  return new Operation(definition.result, Op.ExtInst, [new InstructionSet(set), new Word(id), ...operands]).needing(
    needs,
  );
}
