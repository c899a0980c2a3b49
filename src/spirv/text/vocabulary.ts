import { didYouMean } from '../../base/words.js';
import type { OperandKind } from '../generated/enums.js';
import { KIND_NAMES } from '../generated/tables.js';
import { enumerantNames, opcodeNames } from '../grammar-names.js';
import { ENUMERANT_SPELLINGS, OPCODE_SPELLINGS } from './generated/glslang-names.js';

export interface Meaning {
  readonly value: number;
  /** The name that was taken for the word, if that is a guess and the user should be told. */
  readonly guess?: string;
}

const VENDOR = /(KHR|EXT|NVX?|AMDX?|ARM|INTEL|ALTERA|QCOM|GOOGLE|HUAWEI|IMG|MESA|VALVE)$/;

/** The names of one kind of thing: the grammar's, glslang's, and those that older tools gave it. */
class Vocabulary {
  private readonly values: Map<string, number>;
  /** The names that have each stem, which is a name without its vendor, in lower case. */
  private stems: Map<string, string[]> | null = null;

  constructor(
    /** Some tools put this before a name. */
    private readonly prefix: string,
    ...sources: Iterable<readonly [string, number]>[]
  ) {
    this.values = new Map(sources.flatMap((source) => [...source]));
  }

  exact(word: string): number | undefined {
    return this.values.get(word);
  }

  /** An extension that is promoted changes the vendor in its names, and the grammar does not keep every old one. */
  find(word: string): Meaning | undefined {
    const bare = word.startsWith(this.prefix) ? word.slice(this.prefix.length) : word;
    const value = this.values.get(word) ?? this.values.get(bare);
    if (value !== undefined) return { value };
    const names = this.withStemOf(bare);
    const values = new Set(names.map((name) => this.values.get(name) as number));
    return values.size === 1 ? { value: [...values][0], guess: names[0] } : undefined;
  }

  /** The end of a message about a word that has no meaning. */
  hint(word: string, show: (name: string) => string = (name) => name): string {
    const names = this.withStemOf(word);
    if (names.length > 1) return `; it could be ${names.map((name) => `'${show(name)}'`).join(' or ')}`;
    return didYouMean(show(word), [...this.values.keys()].map(show));
  }

  private withStemOf(word: string): string[] {
    const stemOf = (name: string): string => name.replace(VENDOR, '').toLowerCase();
    if (!this.stems) {
      this.stems = new Map();
      for (const name of this.values.keys())
        this.stems.set(stemOf(name), [...(this.stems.get(stemOf(name)) ?? []), name]);
    }
    return this.stems.get(stemOf(word)) ?? [];
  }
}

function spellings(table: Readonly<Record<number, string>> = {}, prefix = ''): [string, number][] {
  const known = Object.entries(table).filter(([, name]) => name !== '' && name !== 'Bad');
  return known.map(([value, name]) => [prefix + name, Number(value)]);
}

let opcodes: Vocabulary | undefined;
const enumerants: Vocabulary[] = [];

/** Its names start with 'Op'. */
export function opcodeVocabulary(): Vocabulary {
  opcodes ??= new Vocabulary('', opcodeNames.values, spellings(OPCODE_SPELLINGS, 'Op'));
  return opcodes;
}

export function enumerantVocabulary(kind: OperandKind): Vocabulary {
  enumerants[kind] ??= new Vocabulary(
    KIND_NAMES[kind],
    enumerantNames(kind).values,
    spellings(ENUMERANT_SPELLINGS[kind]),
  );
  return enumerants[kind];
}
