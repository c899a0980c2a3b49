import { Limit } from '../../../base/limits.js';
import type { Span } from '../../../base/source.js';
import type { Expander } from './expander.js';
import { END, precedenceOf, type Token, TokenKind } from './tokens.js';

function apply(operator: TokenKind, x: bigint, y: bigint): bigint | boolean {
  // biome-ignore format: a table
  switch (operator) {
    case TokenKind.Or: return x !== 0n || y !== 0n;
    case TokenKind.And: return x !== 0n && y !== 0n;
    case TokenKind.Bar: return x | y;
    case TokenKind.Caret: return x ^ y;
    case TokenKind.Ampersand: return x & y;
    case TokenKind.Equal: return x === y;
    case TokenKind.NotEqual: return x !== y;
    case TokenKind.Less: return x < y;
    case TokenKind.Greater: return x > y;
    case TokenKind.LessEqual: return x <= y;
    case TokenKind.GreaterEqual: return x >= y;
    case TokenKind.ShiftLeft: return x << (y & 63n);
    case TokenKind.ShiftRight: return x >> (y & 63n);
    case TokenKind.Plus: return x + y;
    case TokenKind.Minus: return x - y;
    case TokenKind.Star: return x * y;
    case TokenKind.Slash: return y === 0n ? 0n : x / y;
    default: return y === 0n ? 0n : x % y;
  }
}

const truth = (value: boolean): bigint => (value ? 1n : 0n);

/** Reads the integer expressions of `#if` and `#line`, in 64 bits. After one error it stays quiet. */
export class ConditionReader {
  token: Token;
  hasFailed = false;
  private depth = 0;

  constructor(
    private readonly input: Expander,
    /** Where to report what is missing at the end of the line. */
    private readonly directive: Span,
    /** GLSL ES does not take an undefined name as 0. */
    private readonly isStrict: boolean,
  ) {
    this.token = input.next();
  }

  /** `matters` is false on the side of `&&` or `||` that is not evaluated. */
  expression(lowest = 1, matters = true): bigint {
    let value = this.unary(matters);
    for (
      let precedence = precedenceOf(this.token.kind);
      precedence >= lowest;
      precedence = precedenceOf(this.token.kind)
    ) {
      const { kind } = this.token;
      const span = this.input.spanOf(this.token);
      if (kind === TokenKind.Xor) this.fail("the preprocessor has no '^^' operator");
      const isSettled = kind === TokenKind.Or ? value !== 0n : kind === TokenKind.And && value === 0n;
      this.advance();
      const right = this.expression(precedence + 1, matters && !isSettled);
      if (matters && right === 0n && (kind === TokenKind.Slash || kind === TokenKind.Percent))
        this.fail('division by zero', span);
      const result = apply(kind, value, right);
      value = typeof result === 'boolean' ? truth(result) : BigInt.asIntN(64, result);
    }
    return value;
  }

  advance(): void {
    this.token = this.input.next();
  }

  expectEnd(): void {
    if (this.token !== END) this.fail(`unexpected '${this.token.text}' after the expression`);
  }

  private fail(message: string, span = this.token === END ? this.directive : this.input.spanOf(this.token)): bigint {
    if (!this.hasFailed) this.input.reporter.error(span, message);
    this.hasFailed = true;
    return 0n;
  }

  private unary(matters: boolean): bigint {
    const { kind, word, text } = this.token;
    if (word >= 0 || kind === TokenKind.Number) {
      const value =
        word < 0 ? this.integer(text) : text === 'defined' ? this.defined() : this.undefinedName(text, matters);
      this.advance();
      return value;
    }
    const isPrefix =
      kind === TokenKind.Plus || kind === TokenKind.Minus || kind === TokenKind.Tilde || kind === TokenKind.Bang;
    if (!isPrefix && kind !== TokenKind.LeftParen) return this.fail('expected an integer expression');
    if (++this.depth > Limit.ExpressionNesting)
      this.input.reporter.fatal(this.directive, `the expression is nested more than ${Limit.ExpressionNesting} deep`);
    this.advance();
    const value = isPrefix ? this.unary(matters) : this.expression(1, matters);
    this.depth--;
    if (isPrefix)
      return kind === TokenKind.Minus
        ? -value
        : kind === TokenKind.Tilde
          ? ~value
          : kind === TokenKind.Bang
            ? truth(value === 0n)
            : value;
    if (this.token.kind !== TokenKind.RightParen) return this.fail("expected ')'");
    this.advance();
    return value;
  }

  private undefinedName(name: string, matters: boolean): bigint {
    return this.isStrict && matters
      ? this.fail(`the macro '${name}' is not defined, which GLSL ES does not allow here`)
      : 0n;
  }

  private integer(text: string): bigint {
    const digits =
      text.length <= Limit.TokenLength && /^(0[xX][\da-fA-F]+|0[0-7]*|[1-9]\d*)[uU]?[lL]?$/.exec(text)?.[1];
    if (!digits) return this.fail(`'${text}' is not an integer`);
    return BigInt.asIntN(64, BigInt(digits.replace(/^0(?=\d)/, '0o')));
  }

  private defined(): bigint {
    const { input } = this;
    this.token = input.nextUnexpanded();
    const isWrapped = this.token.kind === TokenKind.LeftParen;
    if (isWrapped) this.token = input.nextUnexpanded();
    const { word } = this.token;
    if (word < 0) return this.fail("expected the name of a macro after 'defined'");
    if (isWrapped) this.token = input.nextUnexpanded();
    if (isWrapped && this.token.kind !== TokenKind.RightParen) return this.fail("expected ')'");
    return truth(input.macros.get(word) !== null);
  }
}
