import { EXTENDED_SETS } from './generated/sets.js';
import { Table } from './grammar.js';

/** What an `OpExtInstImport` brings in. */
export interface ExtendedSet {
  /** The name without its version, for a set whose versions share one grammar. */
  readonly family: string;
  readonly instructions: Table;
  /** Such a set may have instructions and operands that we do not know. All its operands are ids. */
  readonly isNonSemantic: boolean;
}

const known = new Map<string, ExtendedSet>();

export function extendedSet(name: string): ExtendedSet | undefined {
  const isNonSemantic = name.startsWith('NonSemantic.');
  const family = Object.keys(EXTENDED_SETS).find((key) => (key.endsWith('.') ? name.startsWith(key) : name === key));
  if (!family) return isNonSemantic ? { family: name, instructions: new Table(''), isNonSemantic } : undefined;
  if (!known.has(family)) known.set(family, { family, instructions: new Table(EXTENDED_SETS[family]), isNonSemantic });
  return known.get(family);
}
