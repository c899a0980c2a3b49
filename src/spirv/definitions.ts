import {
  BF16,
  E2M1,
  E2M3,
  E3M2,
  E4M3,
  E5M2,
  F16,
  F32,
  F64,
  MXINT8,
  type NumberFormat,
  UE8M0,
} from '../base/numeric/formats.js';
import { type ExtendedSet, extendedSet } from './extended.js';
import { FPEncoding, Op } from './generated/enums.js';
import { readString } from './literals.js';
import type { Id, Instruction, Module } from './module.js';

/**
 * An empty table to index by id. Its size follows the instructions, not the bound that the header claims: ids past
 * it still work, as the keys of a sparse array.
 */
export function idTable<Value>({ bound, instructions }: Module): (Value | undefined)[] {
  return new Array(Math.min(bound, 16 * instructions.length + 1024)).fill(undefined);
}

/** Finds the instruction that defines an id. Where a faulty module has several, that is the first. */
export class Definitions {
  private readonly sets = new Map<Id, ExtendedSet | undefined>();

  constructor(private readonly table: (Instruction | undefined)[] = []) {}

  static of(module: Module): Definitions {
    const definitions = new Definitions(idTable(module));
    for (const instruction of module.instructions) definitions.add(instruction);
    return definitions;
  }

  add(instruction: Instruction): void {
    const { opcode, result, operands } = instruction;
    if (result === 0 || this.table[result] !== undefined) return;
    this.table[result] = instruction;
    if (opcode === Op.ExtInstImport) this.sets.set(result, extendedSet(readString(operands, 0)));
  }

  get(id: Id): Instruction | undefined {
    return this.table[id];
  }

  importedSet(id: Id): ExtendedSet | undefined {
    return this.sets.get(id);
  }

  /** The value, read as unsigned, of an integer constant that no specialisation can change. */
  integer(id: Id): number | undefined {
    const constant = this.table[id];
    if (!constant || this.table[constant.type]?.opcode !== Op.TypeInt) return undefined;
    if (constant.opcode === Op.ConstantNull) return 0;
    const { opcode, operands } = constant;
    return opcode === Op.Constant ? operands[0] + (operands.length > 1 ? operands[1] * 2 ** 32 : 0) : undefined;
  }

  /** The integer or float type that says how to read the literals of a constant or a switch. */
  literalType({ opcode, type, operands }: Instruction): Instruction | undefined {
    const found = this.table[opcode === Op.Switch ? (this.table[operands[0]]?.type ?? 0) : type];
    const isNumber = found?.opcode === Op.TypeInt || (found?.opcode === Op.TypeFloat && opcode !== Op.Switch);
    return isNumber && found.operands[0] > 0 ? found : undefined;
  }
}

export function isSpecConstant(opcode: Op): boolean {
  return (
    (opcode >= Op.SpecConstantTrue && opcode <= Op.SpecConstantOp) ||
    opcode === Op.SpecConstantCompositeReplicateEXT ||
    opcode === Op.SpecConstantStringAMDX ||
    opcode === Op.SpecConstantDataKHR
  );
}

/** Specialisation constants included. */
export function isConstant(opcode: Op): boolean {
  return (
    (opcode >= Op.ConstantTrue && opcode <= Op.ConstantNull) ||
    isSpecConstant(opcode) ||
    opcode === Op.ConstantCompositeReplicateEXT ||
    opcode === Op.ConstantSizeOfEXT ||
    opcode === Op.ConstantStringAMDX ||
    opcode === Op.ConstantDataKHR ||
    opcode === Op.ConstantFunctionPointerINTEL
  );
}

export const isVariable = (opcode: Op): boolean => opcode === Op.Variable || opcode === Op.UntypedVariableKHR;

/** The pointer that an access chain or a copy starts from, or 0 for any other instruction. */
export function basePointerOf({ opcode, operands }: Instruction): Id {
  // biome-ignore format: a table
  switch (opcode) {
    case Op.AccessChain: case Op.InBoundsAccessChain: case Op.PtrAccessChain: case Op.InBoundsPtrAccessChain:
    case Op.RawAccessChainNV: case Op.CopyObject:
      return operands[0] ?? 0;
    case Op.UntypedAccessChainKHR: case Op.UntypedInBoundsAccessChainKHR: case Op.UntypedPtrAccessChainKHR:
    case Op.UntypedInBoundsPtrAccessChainKHR:
      return operands[1] ?? 0;
    default:
      return 0;
  }
}

export const literalWordCount = (type: Instruction): number => Math.ceil(type.operands[0] / 32);

const IEEE_FORMATS: Readonly<Record<number, NumberFormat>> = { 16: F16, 32: F32, 64: F64 };

const ENCODED_FORMATS: Readonly<Record<number, NumberFormat>> = {
  [FPEncoding.BFloat16KHR]: BF16,
  [FPEncoding.Float8E4M3EXT]: E4M3,
  [FPEncoding.Float8E5M2EXT]: E5M2,
  [FPEncoding.Float6E2M3EXT]: E2M3,
  [FPEncoding.Float6E3M2EXT]: E3M2,
  [FPEncoding.Float4E2M1EXT]: E2M1,
  [FPEncoding.Float8UnsignedE8M0EXT]: UE8M0,
  [FPEncoding.MXInt8EXT]: MXINT8,
};

/** The format of an `OpTypeFloat`, unless its width and encoding make none. */
export function floatFormat({ operands }: Instruction): NumberFormat | undefined {
  const format = operands.length > 1 ? ENCODED_FORMATS[operands[1]] : IEEE_FORMATS[operands[0]];
  return format?.width === operands[0] ? format : undefined;
}
