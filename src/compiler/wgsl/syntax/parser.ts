import type { Reporter } from '../../../base/diagnostics.js';
import { Limit } from '../../../base/limits.js';
import type { Span } from '../../../base/source.js';
import type { Word } from './ast.js';
import { Scopes } from './scopes.js';
import type { TokenList } from './token-list.js';
import { spellingOf, Token } from './tokens.js';

/** Unwinds to the next statement or declaration, after an error has been reported. */
class Skip {}

/** A cursor over the tokens. The grammar's rules are functions that take one. */
export class Parser {
  token: Token;
  readonly scopes: Scopes;
  expressionDepth = 0;
  statementDepth = 0;
  private at = 0;

  constructor(
    private readonly tokens: TokenList,
    private readonly base: number,
    readonly reporter: Reporter,
  ) {
    this.token = tokens.kind(0);
    this.scopes = new Scopes(reporter);
  }

  get start(): number {
    return this.base + this.tokens.start(this.at);
  }

  get span(): Span {
    return { start: this.start, end: this.base + this.tokens.end(this.at) };
  }

  /** Where the token before this one ends. */
  get end(): number {
    return this.base + (this.at > 0 ? this.tokens.end(this.at - 1) : 0);
  }

  get text(): string {
    return this.tokens.text(this.at);
  }

  get nextToken(): Token {
    return this.token === Token.End ? Token.End : this.tokens.kind(this.at + 1);
  }

  /** As a method, this keeps TypeScript from narrowing `token` across calls that move on. */
  is(token: Token): boolean {
    return this.token === token;
  }

  advance(): void {
    if (this.token !== Token.End) this.token = this.tokens.kind(++this.at);
  }

  /** Takes the first character of `--` and leaves a minus sign. */
  splitDecrement(): void {
    this.tokens.dropFirstCharacter(this.at);
    this.token = Token.Minus;
  }

  accept(token: Token): boolean {
    if (this.token !== token) return false;
    this.advance();
    return true;
  }

  expect(token: Token, where: string): void {
    if (!this.accept(token)) this.expected(`'${spellingOf(token)}' ${where}`);
  }

  word(what: string): Word {
    if (this.token === Token.Reserved) this.fail(`'${this.text}' is reserved, so it cannot be a name`);
    if (this.token !== Token.Name) this.expected(what);
    const { start, text } = this;
    this.advance();
    return { text, start, end: this.end };
  }

  /** Items with commas between them and perhaps after the last, up to and including `close`. */
  list<Item>(close: Token, where: string, item: (parser: Parser) => Item): Item[] {
    const items: Item[] = [];
    while (this.token !== close) {
      items.push(item(this));
      if (!this.accept(Token.Comma)) break;
    }
    this.expect(close, where);
    return items;
  }

  expected(what: string): never {
    const found = this.token === Token.End ? 'the end of the file' : `'${this.text || spellingOf(this.token)}'`;
    return this.fail(`expected ${what}, not ${found}`);
  }

  fail(message: string, span: Span = this.span): never {
    this.reporter.error(span, message);
    throw new Skip();
  }

  enterExpression(): void {
    if (++this.expressionDepth > Limit.ExpressionNesting)
      this.reporter.fatal(this.span, `expressions are nested more than ${Limit.ExpressionNesting} deep`);
  }

  enterStatement(): void {
    if (++this.statementDepth > Limit.StatementNesting)
      this.reporter.fatal(this.span, `statements are nested more than ${Limit.StatementNesting} deep`);
  }

  /** Runs a rule for a statement or a declaration. After an error, skips the rest of that and gives null. */
  recovering<Result>(rule: (parser: Parser) => Result): Result | null {
    const { at, statementDepth } = this;
    const { depth } = this.scopes;
    try {
      return rule(this);
    } catch (failure) {
      if (!(failure instanceof Skip)) throw failure;
      this.expressionDepth = 0;
      this.statementDepth = statementDepth;
      while (this.scopes.depth > depth) this.scopes.leave();
      this.skipFrom(at);
      return null;
    }
  }

  private skipFrom(first: number): void {
    const { tokens } = this;
    const nesting = (token: Token): number => (token === Token.LeftBrace ? 1 : token === Token.RightBrace ? -1 : 0);
    let depth = 0;
    for (let i = first; i < this.at; i++) depth += nesting(tokens.kind(i));
    // The semicolons of a `for` header do not end it.
    const endsAtSemicolon = tokens.kind(first) !== Token.For;
    while (this.token !== Token.End && (depth > 0 || this.token !== Token.RightBrace || this.at === first)) {
      const { token } = this;
      depth += nesting(token);
      this.advance();
      if (
        depth <= 0 &&
        ((token === Token.Semicolon && endsAtSemicolon) || (token === Token.RightBrace && !this.is(Token.Else)))
      )
        return;
    }
  }
}
