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
class Table {
  private readonly entries = new Map<number, GrammarEntry>();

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
}

const instructions = new Table(INSTRUCTIONS);
const enumerants: Table[] = [];

export function instructionEntry(opcode: Op): GrammarEntry | undefined {
  return instructions.get(opcode);
}

/** For a mask, `value` is one bit. */
export function enumerantEntry(kind: OperandKind, value: number): GrammarEntry | undefined {
  enumerants[kind] ??= new Table(ENUMERANTS[kind]);
  return enumerants[kind].get(value);
}
