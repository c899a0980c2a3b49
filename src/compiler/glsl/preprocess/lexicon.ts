// Interning. Each distinct identifier gets a small number, its word, when it is first scanned. Macros, scopes and
// predeclared names are then arrays indexed by word, so no later step hashes a string.

import { Outline } from './outline.js';
import { KEYWORDS, PUNCTUATORS, TokenKind } from './tokens.js';

const MOST_CHARACTERS = 8_000_000;
const MOST_WORDS = 30_000;
/** What an entry costs beside its text, in characters. */
const FILE_OVERHEAD = 500;

/**
 * The words and the files that have been scanned. It outlives a compile, so that variants of one shader share the
 * work on their includes. It holds only what follows from the text, so no compile can tell who filled it.
 */
export class Lexicon {
  /** Keywords come first, in the order of their kinds. */
  readonly spellings = KEYWORDS.split(' ');
  readonly punctuators = new Map(
    PUNCTUATORS.split(' ').map((text, i): [string, TokenKind] => [text, TokenKind.LeftParen + i]),
  );
  /** Those that start with `GL_`. */
  readonly reservedWords: number[] = [];
  private readonly words = new Map(this.spellings.map((text, word) => [text, word]));
  private readonly outlines = new Map<string, Outline>();
  private characters = 0;

  get isFull(): boolean {
    return this.characters > MOST_CHARACTERS || this.spellings.length > MOST_WORDS;
  }

  wordOf(text: string): number {
    let word = this.words.get(text);
    if (word === undefined) {
      word = this.spellings.push(text) - 1;
      this.words.set(text, word);
      if (text.startsWith('GL_')) this.reservedWords.push(word);
    }
    return word;
  }

  outlineOf(text: string): Outline {
    let outline = this.outlines.get(text);
    if (!outline) {
      outline = new Outline(text, this);
      this.outlines.set(text, outline);
      this.characters += text.length + FILE_OVERHEAD;
    }
    return outline;
  }
}

let shared: Lexicon | null = null;

/** Lends the shared lexicon. One that has grown past its bounds is dropped afterwards, to start afresh. */
export function withLexicon<Result>(use: (lexicon: Lexicon) => Result): Result {
  shared ??= new Lexicon();
  try {
    return use(shared);
  } finally {
    if (shared?.isFull) shared = null;
  }
}

/** What each word means in one compile. */
export class WordMap<Value> {
  private readonly values: (Value | null)[];

  constructor(lexicon: Lexicon) {
    this.values = new Array(lexicon.spellings.length).fill(null);
  }

  get(word: number): Value | null {
    return word < this.values.length ? this.values[word] : null;
  }

  set(word: number, value: Value | null): void {
    while (this.values.length <= word) this.values.push(null);
    this.values[word] = value;
  }
}
