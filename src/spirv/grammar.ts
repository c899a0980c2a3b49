import { type Capability, type Op, OperandKind } from './generated/enums.js';
import { CATEGORIES, ENUMERANTS, INSTRUCTIONS } from './generated/tables.js';
import { Table } from './rows.js';
import { Version } from './target.js';

export const enum Quantity {
  One,
  Optional,
  Any,
}

export interface OperandRule {
  readonly kind: OperandKind;
  readonly quantity: Quantity;
}

/** What the grammar says of an instruction or an enumerant. */
export interface GrammarEntry {
  readonly value: number;
  readonly hasType: boolean;
  readonly hasResult: boolean;
  /** Those after the result type and the result. */
  readonly operands: readonly OperandRule[];
  readonly takesEnumerants: boolean;
  /** Any one enables the entry. For a capability, these are the ones that it implies. */
  readonly capabilities: readonly Capability[];
  /** Any one provides the entry before `version`. */
  readonly extensions: readonly string[];
  readonly version: Version;
  readonly lastVersion: Version;
}

export const isMask = (kind: OperandKind): boolean => CATEGORIES[kind] === 'B';
export const isId = (kind: OperandKind): boolean => kind >= OperandKind.IdResultType && kind <= OperandKind.IdRef;
export const isEnum = (kind: OperandKind): boolean => CATEGORIES[kind] === 'V' || isMask(kind);

function parseRule(text: string): OperandRule {
  const quantity = text.endsWith('?') ? Quantity.Optional : text.endsWith('*') ? Quantity.Any : Quantity.One;
  return { kind: Number.parseInt(text, 10), quantity };
}

function parseRow(fields: string[]): GrammarEntry {
  const [value, operandList, capabilities, extensions, version = '', lastVersion] = fields;
  const list = (field: string | undefined): string[] => (field ? field.split(',') : []);
  const versionOf = (minor: string): Version => Version.V1_0 + (Number(minor) << 8);
  const rules = list(operandList).map(parseRule);
  const operands = rules.filter(({ kind }) => kind !== OperandKind.IdResultType && kind !== OperandKind.IdResult);
  return {
    value: Number(value),
    hasType: rules[0]?.kind === OperandKind.IdResultType,
    hasResult: operands.length < rules.length,
    operands,
    takesEnumerants: operands.some(({ kind }) => isEnum(kind)),
    capabilities: list(capabilities).map(Number),
    extensions: list(extensions).map((name) => `SPV_${name}`),
    version: version === '-' ? Version.Never : versionOf(version),
    lastVersion: lastVersion ? versionOf(lastVersion) : Version.Never,
  };
}

export const grammarTable = (rows: string): Table<GrammarEntry> => new Table(rows, parseRow);

const instructionTable = grammarTable(INSTRUCTIONS);
const enumerants: Table<GrammarEntry>[] = [];

/** Core opcodes are small and dense, and an array is faster than the table's map. */
const coreEntries = new Array<GrammarEntry | undefined>(512).fill(undefined);

export function instructionEntry(opcode: Op): GrammarEntry | undefined {
  if (opcode >= coreEntries.length) return instructionTable.get(opcode);
  coreEntries[opcode] ??= instructionTable.get(opcode);
  return coreEntries[opcode];
}

/** For a mask, `value` is one bit. */
export function enumerantEntry(kind: OperandKind, value: number): GrammarEntry | undefined {
  enumerants[kind] ??= grammarTable(ENUMERANTS[kind]);
  return enumerants[kind].get(value);
}
