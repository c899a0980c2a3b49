import { type Expr, ExprKind, type Link, type Name } from './ast.js';
import type { Parser } from './parser.js';
import { spellingOf, Token } from './tokens.js';

export function parseTemplates(parser: Parser): Expr[] | null {
  if (!parser.accept(Token.TemplateStart)) return null;
  if (parser.is(Token.TemplateEnd)) parser.expected('a template argument');
  return parser.list(Token.TemplateEnd, 'after the template arguments', parseExpression);
}

/** A type is a name too. */
export function parseName(parser: Parser, what: string): Name {
  const { text, start, end } = parser.word(what);
  const templates = parseTemplates(parser);
  const name: Name = {
    kind: ExprKind.Name,
    start,
    end: templates ? parser.end : end,
    text,
    templates,
    declaration: null,
  };
  parser.scopes.resolve(name);
  return name;
}

export function parsePrimary(parser: Parser): Expr {
  const { token, start, text } = parser;
  if (token === Token.Integer || token === Token.Float || token === Token.True || token === Token.False) {
    parser.advance();
    return { kind: ExprKind.Literal, start, end: parser.end, token, text };
  }
  if (parser.accept(Token.LeftParen)) {
    const inner = parseExpression(parser);
    parser.expect(Token.RightParen, 'after the expression');
    return inner;
  }
  const callee = parseName(parser, 'an expression');
  if (!parser.accept(Token.LeftParen)) return callee;
  const operands = parser.list(Token.RightParen, 'after the arguments', parseExpression);
  return { kind: ExprKind.Call, start, end: parser.end, callee, arguments: operands };
}

function parseAccess(parser: Parser): Expr {
  const { start, expressionDepth } = parser;
  let base = parsePrimary(parser);
  for (;;) {
    if (parser.accept(Token.Dot)) {
      const member = parser.word('the name of a member');
      base = { kind: ExprKind.Member, start, end: member.end, base, member };
    } else if (parser.accept(Token.LeftBracket)) {
      const index = parseExpression(parser);
      parser.expect(Token.RightBracket, 'after the index');
      base = { kind: ExprKind.Index, start, end: parser.end, base, index };
    } else break;
    parser.enterExpression();
  }
  parser.expressionDepth = expressionDepth;
  return base;
}

/** In an expression, `--` can only be two minus signs. */
function takeOperator(parser: Parser): Token {
  const { token } = parser;
  if (token === Token.Decrement) parser.splitDecrement();
  else parser.advance();
  return token === Token.Decrement ? Token.Minus : token;
}

export function parseUnary(parser: Parser): Expr {
  const { token, start } = parser;
  const isPrefix =
    token === Token.Minus ||
    token === Token.Bang ||
    token === Token.Tilde ||
    token === Token.Star ||
    token === Token.And ||
    token === Token.Decrement;
  if (!isPrefix) return parseAccess(parser);
  const operator = takeOperator(parser);
  parser.enterExpression();
  const operand = parseUnary(parser);
  parser.expressionDepth--;
  return { kind: ExprKind.Unary, start, end: parser.end, operator, operand };
}

/** Goes on from `first` with the operators from `low` to `high`: with one of them, or with as many as come. */
function parseChain(
  parser: Parser,
  first: Expr,
  low: Token,
  high: Token,
  repeats: boolean,
  operand: (parser: Parser) => Expr,
): Expr {
  let links: Link[] | null = null;
  do {
    const { start } = parser;
    const token = parser.is(Token.Decrement) ? Token.Minus : parser.token;
    if (token < low || token > high) break;
    const operator = takeOperator(parser);
    const end = start + spellingOf(operator).length;
    links ??= [];
    links.push({ start, end, operator, operand: operand(parser) });
  } while (repeats);
  return links ? { kind: ExprKind.Chain, start: first.start, end: parser.end, first, links } : first;
}

const productFrom = (parser: Parser, first: Expr): Expr =>
  parseChain(parser, first, Token.Star, Token.Percent, true, parseUnary);
const parseProduct = (parser: Parser): Expr => productFrom(parser, parseUnary(parser));

function shiftFrom(parser: Parser, first: Expr): Expr {
  if (parser.is(Token.ShiftLeft) || parser.is(Token.ShiftRight))
    return parseChain(parser, first, Token.ShiftLeft, Token.ShiftRight, false, parseUnary);
  return parseChain(parser, productFrom(parser, first), Token.Plus, Token.Minus, true, parseProduct);
}

const parseShift = (parser: Parser): Expr => shiftFrom(parser, parseUnary(parser));
const relationFrom = (parser: Parser, first: Expr): Expr =>
  parseChain(parser, shiftFrom(parser, first), Token.Less, Token.NotEqual, false, parseShift);
const parseRelation = (parser: Parser): Expr => relationFrom(parser, parseUnary(parser));

const isOperator = (token: Token): boolean => token >= Token.Decrement && token <= Token.NotEqual;

function operatorsFrom(parser: Parser, first: Expr): Expr {
  const { token } = parser;
  if (token >= Token.And && token <= Token.Xor) return parseChain(parser, first, token, token, true, parseUnary);
  const relation = relationFrom(parser, first);
  const logical = parser.token;
  return logical === Token.AndAnd || logical === Token.OrOr
    ? parseChain(parser, relation, logical, logical, true, parseRelation)
    : relation;
}

export function parseExpression(parser: Parser): Expr {
  parser.enterExpression();
  const first = parseUnary(parser);
  const whole = isOperator(parser.token) ? operatorsFrom(parser, first) : first;
  if (isOperator(parser.token) && whole.kind === ExprKind.Chain)
    parser.fail(
      `'${spellingOf(whole.links[whole.links.length - 1].operator)}' and '${spellingOf(parser.token)}' cannot be ` +
        'mixed without parentheses',
    );
  parser.expressionDepth--;
  return whole;
}
