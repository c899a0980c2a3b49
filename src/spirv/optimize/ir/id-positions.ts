import { Op, OperandKind } from '../../generated/enums.js';
import { instructionEntry, isId } from '../../grammar.js';
import type { Instruction } from '../../module.js';
import type { Operands } from '../../operands.js';

const MOST_SHARED = 64;
const prefixes: (readonly number[])[] = [];
const takesOnlyIds: (boolean | undefined)[] = [];

function first(count: number): readonly number[] {
  const positions = prefixes[count] ?? Array.from({ length: count }, (_, i) => i);
  if (count < MOST_SHARED) prefixes[count] = positions;
  return positions;
}

/** Which of an instruction's operands are ids. The common opcodes are answered without the grammar. */
export function idPositions(instruction: Instruction, reader: Operands): readonly number[] {
  const { opcode, operands } = instruction;
  // biome-ignore format: a table
  switch (opcode) {
    case Op.CompositeExtract: case Op.SelectionMerge: case Op.Name: case Op.MemberName: return first(1);
    case Op.CompositeInsert: case Op.VectorShuffle: case Op.LoopMerge: return first(2);
    case Op.BranchConditional: return first(3);
    case Op.Load: if (operands.length === 1) return first(1); break;
    case Op.Store: if (operands.length === 2) return first(2); break;
  }
  takesOnlyIds[opcode] ??= instructionEntry(opcode)?.operands.every(
    ({ kind }) => isId(kind) || kind === OperandKind.PairIdRefIdRef,
  );
  if (takesOnlyIds[opcode]) return first(operands.length);
  const { count, kinds, starts } = reader.read(instruction);
  const positions: number[] = [];
  for (let i = 0; i < count; i++) if (isId(kinds[i])) positions.push(starts[i]);
  return positions;
}
