// Cuts a source into tokens, and on the way discovers which `<` and `>` enclose a template list.

import type { Reporter } from '../../../base/diagnostics.js';
import { Limit } from '../../../base/limits.js';
import { NOWHERE } from '../../../base/source.js';
import { TokenList } from './token-list.js';
import { fixedTokens, Token } from './tokens.js';

const HEXADECIMAL =
  /0[xX](?:(?:[\da-fA-F]*\.[\da-fA-F]+|[\da-fA-F]+\.)(?:[pP][+-]?\d+[fh]?)?|[\da-fA-F]+(?:[pP][+-]?\d+[fh]?|[iu])?)/;
const DECIMAL = /(?:\d*\.\d+|\d+\.)(?:[eE][+-]?\d+)?[fh]?|\d+(?:[eE][+-]?\d+[fh]?|[fhiu])?/;
const NUMBER = new RegExp(`${HEXADECIMAL.source}|${DECIMAL.source}`, 'y');
const FLOAT = /^0[xX].*[.pP]|^(?!0[xX]).*[.eEfh]/;
const UNICODE_NAME = /[_\p{XID_Start}]\p{XID_Continue}*/uy;
const LINE_END = /[\n\v\f\r\u0085\u2028\u2029]|$/g;
const COMMENT_MARK = /\/\*|\*\//g;
const WIDE_BLANKS = '\u0085\u200e\u200f\u2028\u2029';

/** Few sources are denser. */
const CHARACTERS_IN_A_TOKEN = 3;

const enum Char {
  Tab = 9,
  Return = 13,
  Space = 32,
  Star = 42,
  Dot = 46,
  Slash = 47,
  Greater = 62,
  Underscore = 95,
  LastAscii = 127,
}

const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isLetter = (code: number): boolean => ((code | 32) >= 97 && (code | 32) <= 122) || code === Char.Underscore;

interface Tables {
  readonly words: ReadonlyMap<string, Token>;
  /** By its first character, longest first. */
  readonly punctuation: readonly (readonly [string, Token])[][];
}

let tables: Tables | undefined;

function makeTables(): Tables {
  const words = fixedTokens();
  const punctuation: [string, Token][][] = Array.from({ length: Char.LastAscii + 1 }, () => []);
  for (const entry of words) if (!isLetter(entry[0].charCodeAt(0))) punctuation[entry[0].charCodeAt(0)].push(entry);
  for (const list of punctuation) list.sort(([a], [b]) => b.length - a.length);
  return { words, punctuation };
}

class Scanner {
  private readonly tokens: TokenList;
  /** Each `<` that may start a template list: its token, and the depth of brackets around it. */
  private readonly candidates: { token: number; depth: number }[] = [];
  private depth = 0;

  constructor(
    private readonly text: string,
    private readonly base: number,
    private readonly reporter: Reporter,
    private readonly tables: Tables,
  ) {
    this.tokens = new TokenList(Math.ceil(text.length / CHARACTERS_IN_A_TOKEN));
  }

  scan(): TokenList {
    const { text } = this;
    // Not even a comment may hold one.
    if (text.includes('\0')) this.unexpected(text.indexOf('\0'));
    let at = 0;
    while (at < text.length) {
      const code = text.charCodeAt(at);
      if (code === Char.Space || (code >= Char.Tab && code <= Char.Return)) at++;
      else if (isLetter(code)) at = this.name(at);
      else if (code > Char.LastAscii) at = WIDE_BLANKS.includes(text[at]) ? at + 1 : this.name(at);
      else {
        const next = at + 1 < text.length ? text.charCodeAt(at + 1) : 0;
        if (isDigit(code) || (code === Char.Dot && isDigit(next))) at = this.number(at);
        else if (code === Char.Slash && (next === Char.Slash || next === Char.Star))
          at = this.comment(at, next === Char.Star);
        else at = this.punctuation(at, code);
      }
    }
    this.add(Token.End, at, at);
    return this.tokens;
  }

  private add(kind: Token, start: number, end: number, text?: string): number {
    if (this.tokens.length > Limit.SourceTokens)
      this.reporter.fatal(NOWHERE, `the source has more than ${Limit.SourceTokens} tokens`);
    this.tokens.add(kind, start, end, text);
    return end;
  }

  private fail(start: number, end: number, message: string): never {
    return this.reporter.fatal({ start: this.base + start, end: this.base + end }, message);
  }

  private cut(start: number, end: number): string {
    if (end - start > Limit.TokenLength)
      this.fail(start, end, `a name or a number can have at most ${Limit.TokenLength} characters`);
    return this.text.slice(start, end);
  }

  private unexpected(at: number): never {
    const code = this.text.codePointAt(at) as number;
    const shown =
      code > Char.Space && code < Char.LastAscii
        ? `'${this.text[at]}'`
        : `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
    const hint =
      code === 0 || code === 0xfffd
        ? '; is the file saved as UTF-8?'
        : this.text[at] === '#'
          ? '; it has no preprocessor'
          : '';
    return this.fail(at, at + 1, `WGSL has no use for the character ${shown}${hint}`);
  }

  private name(start: number): number {
    const { text } = this;
    let end = start;
    let code = 0;
    for (; end < text.length; end++) {
      code = text.charCodeAt(end);
      if (!isLetter(code) && !isDigit(code)) break;
    }
    if (code > Char.LastAscii) {
      UNICODE_NAME.lastIndex = start;
      end = UNICODE_NAME.test(text) ? UNICODE_NAME.lastIndex : this.unexpected(start);
    }
    const word = this.cut(start, end);
    if (text.charCodeAt(start) === Char.Underscore && word.startsWith('__'))
      this.fail(start, end, 'a name cannot start with two underscores');
    return this.add(this.tables.words.get(word) ?? Token.Name, start, end, word);
  }

  private number(start: number): number {
    const { text } = this;
    let end = start;
    while (end < text.length && isDigit(text.charCodeAt(end))) end++;
    const next = end < text.length ? text.charCodeAt(end) : 0;
    const isPlain = next !== Char.Dot && !isLetter(next);
    if (!isPlain) {
      NUMBER.lastIndex = start;
      NUMBER.test(text);
      end = NUMBER.lastIndex;
    }
    const word = this.cut(start, end);
    if (word[0] === '0' && word.length > 1 && isDigit(word.charCodeAt(1)) && /^0\d+[fhiu]?$/.test(word))
      this.fail(start, end, 'a whole number cannot start with 0');
    return this.add(!isPlain && FLOAT.test(word) ? Token.Float : Token.Integer, start, end, word);
  }

  private comment(start: number, isBlock: boolean): number {
    const { text } = this;
    if (!isBlock) {
      LINE_END.lastIndex = start;
      return (LINE_END.exec(text) as RegExpExecArray).index;
    }
    COMMENT_MARK.lastIndex = start + 2;
    for (let depth = 1; depth > 0; ) {
      const [mark] = COMMENT_MARK.exec(text) ?? this.fail(start, start + 2, 'this comment has no end');
      depth += mark === '/*' ? 1 : -1;
    }
    return COMMENT_MARK.lastIndex;
  }

  private punctuation(start: number, code: number): number {
    const { candidates, tokens } = this;
    if (code === Char.Greater && candidates.length > 0 && candidates[candidates.length - 1].depth === this.depth) {
      tokens.setKind((candidates.pop() as { token: number }).token, Token.TemplateStart);
      return this.add(Token.TemplateEnd, start, start + 1);
    }
    const choices = this.tables.punctuation[code];
    for (let i = 0; i < choices.length; i++) {
      const spelling = choices[i][0];
      if (spelling.length > 1 && !this.text.startsWith(spelling, start)) continue;
      this.trackTemplates(choices[i][1]);
      return this.add(choices[i][1], start, start + spelling.length);
    }
    return this.unexpected(start);
  }

  private trackTemplates(kind: Token): void {
    const { candidates, tokens } = this;
    if (kind === Token.Less) {
      const previous = tokens.length > 0 && tokens.kind(tokens.length - 1);
      if (previous === Token.Name || previous === Token.Var)
        candidates.push({ token: tokens.length, depth: this.depth });
    } else if (kind === Token.LeftParen || kind === Token.LeftBracket) {
      this.depth++;
    } else if (
      kind === Token.RightParen ||
      kind === Token.RightBracket ||
      kind === Token.AndAnd ||
      kind === Token.OrOr
    ) {
      while (candidates.length > 0 && candidates[candidates.length - 1].depth >= this.depth) candidates.pop();
      if (kind < Token.AndAnd && this.depth > 0) this.depth--;
    } else if (kind === Token.Semicolon || kind === Token.LeftBrace || kind === Token.Colon || kind >= Token.Assign) {
      if (candidates.length > 0) candidates.length = 0;
      this.depth = 0;
    }
  }
}

/** `base` is the position of the text's start. The last token is `End`. */
export function scan(text: string, base: number, reporter: Reporter): TokenList {
  tables ??= makeTables();
  return new Scanner(text, base, reporter, tables).scan();
}
