import type { GrammarEntry } from '../grammar.js';

export const enum Token {
  End,
  Word,
  /** Only the opening quote, since the dialects differ on where a string ends. */
  Quote,
}

const enum Char {
  Word,
  Blank,
  Quote,
  Semicolon,
  /** Markdown's marks, which may be noise or may belong to a word. */
  Markup,
}

function classTable(): Uint8Array {
  const table = new Uint8Array(128).fill(Char.Blank, 0, 33);
  table['"'.charCodeAt(0)] = Char.Quote;
  table[';'.charCodeAt(0)] = Char.Semicolon;
  for (const mark of '|`>-:~') table[mark.charCodeAt(0)] = Char.Markup;
  return table;
}

const CLASSES = /* @__PURE__ */ classTable();
const BACKTICK = 0x60;
const SPACE = 0x20;
const BAR = 0x7c;
const SLASH = 0x2f;
const UNKNOWN_CODE = 0x7f;
const SLOTS = 2048;

const NOT_ASCII = /[^\0-\x7f]/g;

/**
 * One byte for each UTF-16 unit, since bytes are read faster than a string. Past ASCII, it is a stand-in of the same
 * class.
 */
function bytesOf(text: string): Uint8Array {
  const standIn = (unit: string): string => (unit === '“' ? '"' : /[\s\u200b]/.test(unit) ? ' ' : '\x7f');
  const bytes = new TextEncoder().encode(text);
  return bytes.length === text.length ? bytes : new TextEncoder().encode(text.replace(NOT_ASCII, standIn));
}

/** The borders and rules of a table, the marks of a quotation and the quotes of inline code. */
const NOISE = /[|`>:~-]+(?=\s|$)|[|`]+/y;
const FENCE = /```|~~~/y;

/** A word that may occur many times, with what it has been found to mean. */
export class Word {
  id = 0;
  isDefined = false;
  entry: GrammarEntry | undefined = undefined;

  constructor(
    readonly text: string,
    /** Where it first occurs. */
    readonly start: number,
  ) {}
}

/** Cuts a listing into words. Line breaks mean nothing but the end of a comment. */
export class Scanner {
  token = Token.End;
  /** The text of a `Word`. */
  word = '';
  /** Most occurrences of `word` share this. */
  record = new Word('', 0);
  /** The code of the first character of `word`, or 0. */
  first = 0;
  start = 0;
  end = 0;
  /** Where the token before this one ended. */
  previousEnd = 0;
  private readonly bytes: Uint8Array;
  private readonly noWord = this.record;
  /** Words by their hash. One that is found here need not be cut out of the text, nor looked up again. */
  private readonly recent: Word[] = new Array(SLOTS).fill(this.noWord);

  constructor(
    readonly text: string,
    /** Given where a comment starts, says where it ends. */
    private readonly commentEnd: (start: number) => number,
  ) {
    this.bytes = bytesOf(text);
  }

  next(): void {
    const { bytes } = this;
    const { length } = bytes;
    let at = this.end;
    this.previousEnd = at;
    while (at < length && bytes[at] <= SPACE) at++;
    if (at === length || bytes[at] === SLASH || CLASSES[bytes[at]] !== Char.Word) {
      at = this.skipBlanks(at);
      const isOver = at === length || this.isFence(at);
      if (isOver || CLASSES[bytes[at]] === Char.Quote) {
        this.setToken(isOver ? Token.End : Token.Quote, this.noWord, at, isOver ? at : at + 1);
        return;
      }
    }
    const start = at;
    let hash = bytes[at];
    let isPlain = hash !== UNKNOWN_CODE;
    for (at++; at < length; at++) {
      const code = bytes[at];
      const kind = CLASSES[code];
      if (kind !== Char.Word && (kind !== Char.Markup || code === BACKTICK)) break;
      if (code === UNKNOWN_CODE) isPlain = false;
      hash = (Math.imul(hash, 31) + code) | 0;
    }
    // A cell's border may touch the cell's last word.
    const end = bytes[at - 1] === BAR ? at - 1 : at;
    this.setToken(Token.Word, this.wordAt(start, end, isPlain && end === at ? hash & (SLOTS - 1) : -1), start, at);
  }

  private setToken(token: Token, record: Word, start: number, end: number): void {
    this.token = token;
    this.record = record;
    this.word = record.text;
    this.first = token === Token.Word ? this.bytes[start] : 0;
    this.start = start;
    this.end = end;
  }

  /** `slot` is where the word is remembered, or -1. */
  private wordAt(start: number, end: number, slot: number): Word {
    const { bytes, recent } = this;
    const known = slot < 0 ? this.noWord : recent[slot];
    let at = start;
    if (known.text.length === end - start)
      for (let other = known.start; at < end && bytes[at] === bytes[other]; other++) at++;
    if (at === end && slot >= 0) return known;
    const word = new Word(this.text.slice(start, end), start);
    if (slot >= 0) recent[slot] = word;
    return word;
  }

  /** Goes on with the first token at or after `position`. */
  resume(position: number): void {
    this.end = position;
    this.next();
  }

  /** Where the first token at or after `position` starts. */
  skipBlanks(position: number): number {
    const { text, bytes } = this;
    let at = position;
    while (at < text.length) {
      const code = bytes[at];
      const kind = CLASSES[code];
      if (kind === Char.Blank) at++;
      else if (kind === Char.Semicolon || (code === SLASH && text.charCodeAt(at + 1) === SLASH))
        at = this.commentEnd(at);
      else if (kind === Char.Markup && !this.isFence(at) && matchesAt(NOISE, text, at)) at = NOISE.lastIndex;
      else break;
    }
    return at;
  }

  /** The first character of the token after this one, or 0 at the end. */
  peek(): number {
    const { bytes } = this;
    let at = this.end;
    while (at < bytes.length && bytes[at] <= SPACE) at++;
    if (at < bytes.length && (bytes[at] === SLASH || CLASSES[bytes[at]] !== Char.Word)) at = this.skipBlanks(at);
    return at < bytes.length ? bytes[at] : 0;
  }

  isFence(at: number): boolean {
    return CLASSES[this.bytes[at]] === Char.Markup && matchesAt(FENCE, this.text, at);
  }
}

/** `pattern` must be sticky. Its `lastIndex` is then the end of the match. */
export function matchesAt(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}

/** The value of a word that is only decimal digits, with no leading zero, and fits 32 bits. Otherwise -1. */
export function plainNumber(word: string, from = 0): number {
  if (word.length === from || word.length > from + 10 || (word.length > from + 1 && word[from] === '0')) return -1;
  let value = 0;
  for (let i = from; i < word.length; i++) {
    const digit = word.charCodeAt(i) - 0x30;
    if (digit < 0 || digit > 9) return -1;
    value = value * 10 + digit;
  }
  return value <= 0xffffffff ? value : -1;
}
