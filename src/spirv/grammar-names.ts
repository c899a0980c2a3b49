// What opcodes and enumerants are called. Only listings and messages need it, so a bundle that just compiles has none
// of it.
import type { ExtendedSet } from './extended.js';
import type { Op, OperandKind } from './generated/enums.js';
import { ENUMERANT_NAMES, OPCODE_NAMES, SET_NAMES } from './generated/names.js';
import { NameTable } from './rows.js';

export const opcodeNames: NameTable = /* @__PURE__ */ new NameTable(OPCODE_NAMES);
const enumerants: NameTable[] = [];

export function enumerantNames(kind: OperandKind): NameTable {
  enumerants[kind] ??= new NameTable(ENUMERANT_NAMES[kind]);
  return enumerants[kind];
}

export function opcodeName(opcode: Op): string {
  return opcodeNames.get(opcode)?.[0] ?? `opcode ${opcode}`;
}

export function enumerantName(kind: OperandKind, value: number): string {
  return enumerantNames(kind).get(value)?.[0] ?? `${value}`;
}

const sets: Record<string, NameTable> = {};

export function instructionNames({ family, compilerNames }: ExtendedSet): NameTable {
  if (!Object.hasOwn(SET_NAMES, family)) return compilerNames;
  sets[family] ??= new NameTable(SET_NAMES[family]);
  return sets[family];
}
