import { type Capability, type Op, OperandKind } from './generated/enums.js';
import { CATEGORIES, ENUMERANTS, INSTRUCTIONS } from './generated/tables.js';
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
  /** The current name, then its aliases. */
  readonly names: readonly string[];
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

function parseRow(row: string): GrammarEntry {
  const [value, names, operandList, capabilities, extensions, version = '', lastVersion] = row.split('|');
  const list = (field: string | undefined): string[] => (field ? field.split(',') : []);
  const versionOf = (minor: string): Version => Version.V1_0 + (Number(minor) << 8);
  const rules = list(operandList).map(parseRule);
  const operands = rules.filter(({ kind }) => kind !== OperandKind.IdResultType && kind !== OperandKind.IdResult);
  return {
    value: Number(value),
    names: list(names),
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

/** A generated table with one row a line. A row is found and parsed when it is first asked for. */
export class Table {
  private readonly entries = new Map<number, GrammarEntry>();
  private values: Map<string, number> | null = null;

  constructor(private readonly rows: string) {}

  get(value: number): GrammarEntry | undefined {
    let entry = this.entries.get(value);
    if (entry) return entry;
    const start = this.rows.indexOf(`\n${value}|`) + 1;
    if (start === 0) return undefined;
    entry = parseRow(this.rows.slice(start, this.rows.indexOf('\n', start)));
    this.entries.set(value, entry);
    return entry;
  }

  /** The value of every name and alias. */
  get names(): ReadonlyMap<string, number> {
    if (this.values) return this.values;
    this.values = new Map();
    for (const [, value, names] of this.rows.matchAll(/^(\d+)\|([^|\n]*)/gm)) {
      for (const name of names.split(',')) this.values.set(name, Number(value));
    }
    return this.values;
  }
}

export const instructionTable: Table = new Table(INSTRUCTIONS);
const enumerants: Table[] = [];

/** Core opcodes are small and dense, and an array is faster than the table's map. */
const coreEntries = new Array<GrammarEntry | undefined>(512).fill(undefined);

export function instructionEntry(opcode: Op): GrammarEntry | undefined {
  if (opcode >= coreEntries.length) return instructionTable.get(opcode);
  coreEntries[opcode] ??= instructionTable.get(opcode);
  return coreEntries[opcode];
}

export function enumerantTable(kind: OperandKind): Table {
  enumerants[kind] ??= new Table(ENUMERANTS[kind]);
  return enumerants[kind];
}

/** For a mask, `value` is one bit. */
export function enumerantEntry(kind: OperandKind, value: number): GrammarEntry | undefined {
  return enumerantTable(kind).get(value);
}

export function opcodeName(opcode: Op): string {
  return instructionEntry(opcode)?.names[0] ?? `opcode ${opcode}`;
}

export function enumerantName(kind: OperandKind, value: number): string {
  return enumerantEntry(kind, value)?.names[0] ?? `${value}`;
}
