import { RESERVED_WORDS } from '../../../spirv/wgsl-words.js';

export const enum Token {
  End,
  Name,
  Integer,
  Float,
  TemplateStart,
  TemplateEnd,
  // Punctuation, in the order of `SPELLINGS`.
  LeftParen,
  RightParen,
  LeftBracket,
  RightBracket,
  LeftBrace,
  RightBrace,
  Comma,
  Colon,
  Semicolon,
  Dot,
  At,
  Arrow,
  Underscore,
  Bang,
  Tilde,
  Increment,
  Decrement,
  AndAnd,
  OrOr,
  // The binary operators, in the order of `Operator`.
  Plus,
  Minus,
  Star,
  Slash,
  Percent,
  ShiftLeft,
  ShiftRight,
  And,
  Or,
  Xor,
  Less,
  Greater,
  LessEqual,
  GreaterEqual,
  EqualEqual,
  NotEqual,
  Assign,
  // The compound assignments, in the same order.
  PlusAssign,
  XorAssign = PlusAssign + 9,
  Alias,
  Break,
  Case,
  Const,
  ConstAssert,
  Continue,
  Continuing,
  Default,
  Diagnostic,
  Discard,
  Else,
  Enable,
  False,
  Fn,
  For,
  If,
  Let,
  Loop,
  Override,
  Requires,
  Return,
  Struct,
  Switch,
  True,
  Var,
  While,
  Reserved,
}

const SPELLINGS =
  `( ) [ ] { } , : ; . @ -> _ ! ~ ++ -- && || + - * / % << >> & | ^ < > <= >= == != = += -= *= /= %= <<= >>= &= |= ^=
  alias break case const const_assert continue continuing default diagnostic discard else enable false fn for if let
  loop override requires return struct switch true var while`.split(/\s+/);

export function spellingOf(token: Token): string {
  return token === Token.TemplateStart ? '<' : token === Token.TemplateEnd ? '>' : SPELLINGS[token - Token.LeftParen];
}

/** Punctuation, keywords and reserved words. */
export function fixedTokens(): Map<string, Token> {
  return new Map([
    ...SPELLINGS.map((text, i) => [text, Token.LeftParen + i] as const),
    ...RESERVED_WORDS.split(/\s+/).map((word) => [word, Token.Reserved] as const),
  ]);
}
