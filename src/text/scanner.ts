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
const BAR = 0x7c;
const SLASH = 0x2f;
const CURLY_QUOTE = 0x201c;

function classOf(code: number): Char {
  if (code < 128) return CLASSES[code];
  if (code === CURLY_QUOTE) return Char.Quote;
  return /[\s\u200b]/.test(String.fromCharCode(code)) ? Char.Blank : Char.Word;
}

/** The borders and rules of a table, the marks of a quotation and the quotes of inline code. */
const NOISE = /[|`>:~-]+(?=\s|$)|[|`]+/y;
const FENCE = /```|~~~/y;

/** Cuts a listing into words. Line breaks mean nothing but the end of a comment. */
export class Scanner {
  token = Token.End;
  /** The text of a `Word`. */
  word = '';
  start = 0;
  end = 0;
  /** Where the token before this one ended. */
  previousEnd = 0;

  constructor(
    readonly text: string,
    /** Given where a comment starts, says where it ends. */
    private readonly commentEnd: (start: number) => number,
  ) {}

  next(): void {
    this.previousEnd = this.end;
    const { text } = this;
    let at = this.skipBlanks(this.end);
    this.start = at;
    this.word = '';
    if (at === text.length || this.isFence(at)) {
      this.token = Token.End;
    } else if (classOf(text.charCodeAt(at)) === Char.Quote) {
      this.token = Token.Quote;
      at++;
    } else {
      for (at++; at < text.length; at++) {
        const code = text.charCodeAt(at);
        const kind = classOf(code);
        if (kind !== Char.Word && (kind !== Char.Markup || code === BACKTICK)) break;
      }
      this.token = Token.Word;
      // A cell's border may touch the cell's last word.
      this.word = text.slice(this.start, text.charCodeAt(at - 1) === BAR ? at - 1 : at);
    }
    this.end = at;
  }

  /** Goes on with the first token at or after `position`. */
  resume(position: number): void {
    this.end = position;
    this.next();
  }

  /** Where the first token at or after `position` starts. */
  skipBlanks(position: number): number {
    const { text } = this;
    let at = position;
    while (at < text.length) {
      const code = text.charCodeAt(at);
      const kind = classOf(code);
      if (kind === Char.Blank) at++;
      else if (kind === Char.Semicolon || (code === SLASH && text.charCodeAt(at + 1) === SLASH))
        at = this.commentEnd(at);
      else if (kind === Char.Markup && !this.isFence(at) && matchesAt(NOISE, text, at)) at = NOISE.lastIndex;
      else break;
    }
    return at;
  }

  isFence(at: number): boolean {
    return classOf(this.text.charCodeAt(at)) === Char.Markup && matchesAt(FENCE, this.text, at);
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
