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

const RESERVED = `NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become cast
  catch class co_await co_return co_yield coherent column_major common compile compile_fragment concept const_cast
  consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit
  export extends extern external fallthrough filter final finally friend from fxgroup get goto groupshared highp impl
  implements import inline instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut
  mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of
  operator package packoffset partition pass patch pixelfragment precise precision premerge priv protected pub public
  readonly ref regardless register reinterpret_cast require resource restrict self set shared sizeof smooth snorm
  static static_assert static_cast std subroutine super target template this thread_local throw trait try type typedef
  typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where with
  writeonly yield`;

export function spellingOf(token: Token): string {
  return token === Token.TemplateStart ? '<' : token === Token.TemplateEnd ? '>' : SPELLINGS[token - Token.LeftParen];
}

/** Punctuation, keywords and reserved words. */
export function fixedTokens(): Map<string, Token> {
  return new Map([
    ...SPELLINGS.map((text, i) => [text, Token.LeftParen + i] as const),
    ...RESERVED.split(/\s+/).map((word) => [word, Token.Reserved] as const),
  ]);
}
