import type { Constant } from '../../semantics/tree.js';

// biome-ignore format: a table
export const enum TokenKind {
  End, Invalid, Number, String, Identifier,
  // Only the words that shape the syntax are kinds. Types and qualifiers are names that mean something.
  If, Else, For, While, Do, Switch, Case, Default, Break, Continue, Return, Struct, Layout, Precision, True, False,
  LeftParen, RightParen, LeftBracket, RightBracket, LeftBrace, RightBrace, Dot, Comma, Colon, Semicolon, Question,
  Bang, Tilde, Increment, Decrement, Hash, Paste,
  Or, Xor, And, Bar, Caret, Ampersand, Equal, NotEqual, Less, Greater, LessEqual, GreaterEqual,
  ShiftLeft, ShiftRight, Plus, Minus, Star, Slash, Percent,
  Assign, BarAssign, CaretAssign, AmpersandAssign, ShiftLeftAssign, ShiftRightAssign,
  PlusAssign, MinusAssign, StarAssign, SlashAssign, PercentAssign,
}

/** In the order of their kinds, from `If`. */
export const KEYWORDS =
  'if else for while do switch case default break continue return struct layout precision true false';
/** In the order of their kinds, from `LeftParen`. */
export const PUNCTUATORS =
  '( ) [ ] { } . , : ; ? ! ~ ++ -- # ## || ^^ && ' +
  '| ^ & == != < > <= >= << >> + - * / % = |= ^= &= <<= >>= += -= *= /= %=';

export function spellingOf(kind: TokenKind): string {
  return `${KEYWORDS} ${PUNCTUATORS}`.split(' ')[kind - TokenKind.If];
}

const PRECEDENCES = [1, 2, 3, 4, 5, 6, 7, 7, 8, 8, 8, 8, 9, 9, 10, 10, 11, 11, 11];
export const ADDITIVE_PRECEDENCE = 10;

/** How tightly a binary operator binds, or 0 for any other token. */
export function precedenceOf(kind: TokenKind): number {
  return kind >= TokenKind.Or && kind <= TokenKind.Percent ? PRECEDENCES[kind - TokenKind.Or] : 0;
}

/** A scanned file's tokens serve every compile that reads it, so their offsets are relative to the file. */
export class Token {
  /** Marks a macro's name that was met inside its own expansion, and so may never be expanded. */
  isPainted = false;
  /** A number's value, once it has been worked out. */
  literal: Constant | null = null;

  constructor(
    readonly kind: TokenKind,
    readonly text: string,
    /** The number of an identifier or keyword in the lexicon, or -1. */
    readonly word: number,
    readonly start: number,
    readonly end: number,
    readonly followsSpace: boolean,
  ) {}

  moved(shift: number): Token {
    const token = new Token(this.kind, this.text, this.word, this.start + shift, this.end + shift, this.followsSpace);
    token.isPainted = this.isPainted;
    token.literal = this.literal;
    return token;
  }
}

export const END = new Token(TokenKind.End, '', -1, 0, 0, false);

export function textOf(tokens: readonly Token[]): string {
  return tokens.map((token, i) => (i > 0 && token.followsSpace ? ` ${token.text}` : token.text)).join('');
}
