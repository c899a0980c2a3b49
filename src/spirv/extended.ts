import { EXTENDED_SETS } from './generated/sets.js';
import { type GrammarEntry, grammarTable } from './grammar.js';
import { NameTable, type Table } from './rows.js';

/** What an `OpExtInstImport` brings in. */
export interface ExtendedSet {
  /** The name without its version, for a set whose versions share one grammar. */
  readonly family: string;
  readonly instructions: Table<GrammarEntry>;
  /** Empty unless the compiler needs them. `instructionNames` has those of every set. */
  readonly compilerNames: NameTable;
  /** Such a set may have instructions and operands that we do not know. All its operands are ids. */
  readonly isNonSemantic: boolean;
}

const NON_SEMANTIC = 'NonSemantic.';
const known = new Map<string, ExtendedSet>();

function setOf(family: string, [grammar, names = '']: readonly [string, string?]): ExtendedSet {
  const isNonSemantic = family.startsWith(NON_SEMANTIC);
  return { family, instructions: grammarTable(grammar), compilerNames: new NameTable(names), isNonSemantic };
}

export function extendedSet(name: string): ExtendedSet | undefined {
  const family = Object.keys(EXTENDED_SETS).find((key) => (key.endsWith('.') ? name.startsWith(key) : name === key));
  if (!family) return name.startsWith(NON_SEMANTIC) ? setOf(name, ['']) : undefined;
  if (!known.has(family)) known.set(family, setOf(family, EXTENDED_SETS[family]));
  return known.get(family);
}
