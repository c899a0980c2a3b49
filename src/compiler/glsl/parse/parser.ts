import { Abandoned, type Note } from '../../../base/diagnostics.js';
import { Limit } from '../../../base/limits.js';
import type { Span } from '../../../base/source.js';
import type { Type } from '../../semantics/types.js';
import type { Context } from '../check/context.js';
import type { Name } from '../check/scopes.js';
import type { Expander } from '../preprocess/expander.js';
import { END, spellingOf, type Token, TokenKind } from '../preprocess/tokens.js';

/** Unwinds to the statement or declaration in which a syntax error was reported. */
class SyntaxFailure {}

function describe({ kind, text }: Token): string {
  if (kind === TokenKind.End) return 'the end of the file';
  if (kind !== TokenKind.Invalid) return `'${text.length > 40 ? `${text.slice(0, 37)}...` : text}'`;
  if (text[0] === '"') return 'a string that is never closed';
  if (text === '\\') return 'a backslash that is not the last character of its line';
  const code = text.codePointAt(0) ?? 0;
  if (code === 0 || code === 0xfffd) return 'bytes that are not UTF-8 text';
  return code > 0x20 && code < 0x7f
    ? `'${text}'`
    : `the character U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
}

/**
 * A cursor over the tokens. GLSL cannot be parsed without knowing which names are types, and it declares everything
 * before use, so the functions that parse also check, and build the typed tree with no syntax tree in between.
 */
export class Parser {
  token = END;
  kind = TokenKind.End;
  /** The position of the token. */
  start = 0;
  /** The position after the token before it. */
  previousEnd = 0;
  /** A type that was read as the start of a declaration, and turned out to start a constructor. */
  pendingType: { readonly type: Type; readonly start: number } | null = null;
  expressionDepth = 0;
  statementDepth = 0;
  loopDepth = 0;
  switchDepth = 0;
  /** The braces of member and initialiser lists, and the parentheses of `for`, that recovery has to get out of. */
  openBraces = 0;
  openParentheses = 0;
  /** Whether the last statement was cut short, which makes a syntax error in this one likely to be its echo. */
  private isRecovering = false;
  private end = 0;
  private peeked: Token | null = null;

  constructor(
    private readonly input: Expander,
    readonly context: Context,
  ) {}

  advance(): void {
    const { input, peeked } = this;
    const token = peeked ?? input.next();
    this.peeked = null;
    this.previousEnd = this.end;
    this.token = token;
    this.kind = token.kind;
    // The end of the file has no place of its own, so it is reported on the last token.
    if (token === END) return;
    this.start = token.start + input.shift;
    this.end = token.end + input.shift;
  }

  /** The kind of the token after this one. */
  peek(): TokenKind {
    this.peeked ??= this.input.next();
    return this.peeked.kind;
  }

  at(kind: TokenKind): boolean {
    return this.kind === kind;
  }

  accept(kind: TokenKind): boolean {
    if (this.kind !== kind) return false;
    this.advance();
    return true;
  }

  expect(kind: TokenKind): void {
    if (this.kind === kind) this.advance();
    else if (kind !== TokenKind.Semicolon) this.fail(`'${spellingOf(kind)}'`);
    else
      this.fail("';'", [
        { message: 'the statement could end here', span: { start: this.previousEnd - 1, end: this.previousEnd } },
      ]);
  }

  /** The span of the token. */
  span(): Span {
    return { start: this.start, end: this.end };
  }

  /** From `start` to the end of what has been consumed. */
  spanFrom(start: number): Span {
    return { start, end: this.previousEnd };
  }

  takeName(what = 'a name'): Name {
    if (this.kind !== TokenKind.Identifier) this.fail(what);
    const name = { text: this.token.text, word: this.token.word, start: this.start, end: this.end };
    if (name.text.length > Limit.TokenLength)
      this.context.reporter.fatal(name, `a name can have at most ${Limit.TokenLength} characters`);
    this.advance();
    return name;
  }

  nestExpression(): void {
    if (++this.expressionDepth > Limit.ExpressionNesting) {
      this.context.reporter.fatal(this.span(), `the expression is nested more than ${Limit.ExpressionNesting} deep`);
    }
  }

  fail(expected: string, notes: readonly Note[] = []): never {
    if (!this.isRecovering)
      this.context.error(this.span(), `expected ${expected}, but found ${describe(this.token)}`, notes);
    throw this.kind === TokenKind.End ? new Abandoned() : new SyntaxFailure();
  }

  /** Parses one statement or declaration. After a syntax error in it, skips to its end. */
  recovering<Target>(parse: (parser: Parser, target: Target) => void, target: Target): void {
    const { scopes, branchDepth } = this.context;
    const { statementDepth, loopDepth, switchDepth, start } = this;
    const { depth } = scopes;
    try {
      parse(this, target);
      this.isRecovering = false;
    } catch (failure) {
      if (!(failure instanceof SyntaxFailure)) throw failure;
      scopes.leave(depth);
      this.context.branchDepth = branchDepth;
      Object.assign(this, {
        statementDepth,
        loopDepth,
        switchDepth,
        expressionDepth: 0,
        pendingType: null,
        isRecovering: true,
      });
      if (this.start === start && this.at(TokenKind.RightBrace)) this.advance();
      else this.skipRest();
    }
  }

  private skipRest(): void {
    let { openBraces: braces, openParentheses: parentheses } = this;
    this.openBraces = 0;
    this.openParentheses = 0;
    const endsAtBrace = braces === 0;
    while (!this.at(TokenKind.End)) {
      const { kind, token, context } = this;
      if (kind === TokenKind.RightBrace && braces === 0) return;
      // The skipped text may have declared it.
      if (kind === TokenKind.Identifier && !context.scopes.find(token.word) && !context.predeclared(token)) {
        context.poison({ text: token.text, word: token.word, start: this.start, end: this.end });
      }
      this.advance();
      if (kind === TokenKind.LeftBrace) braces++;
      if (kind === TokenKind.RightBrace) braces--;
      if (kind === TokenKind.LeftBrace || kind === TokenKind.RightBrace) parentheses = 0;
      if (parentheses > 0 && kind === TokenKind.LeftParen) parentheses++;
      if (parentheses > 0 && kind === TokenKind.RightParen) parentheses--;
      if (braces > 0 || parentheses > 0) continue;
      if (kind === TokenKind.Semicolon || (kind === TokenKind.RightBrace && endsAtBrace && !this.at(TokenKind.Else)))
        return;
    }
  }
}
