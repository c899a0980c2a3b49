import { FALSE, POISON, TRUE } from '../../semantics/constants.js';
import { type Expression, isKnown, once, sequence } from '../../semantics/tree.js';
import { I32, I64, isBasic, type Type, TypeKind } from '../../semantics/types.js';
import { read } from '../check/access.js';
import { call, failCall, nonUniform } from '../check/calls.js';
import { constructorCall } from '../check/constructors.js';
import type { Operand } from '../check/context.js';
import { numberLiteral, stringLiteral } from '../check/literals.js';
import { undeclared, valueNamed } from '../check/names.js';
import { assignment, binary, checkCondition, step, ternary, unary } from '../check/operators.js';
import { Meaning } from '../check/records.js';
import type { Binding, Name } from '../check/scopes.js';
import { INDEXING_64, index, lengthOf, member } from '../check/selection.js';
import { typeName } from '../check/type-names.js';
import { precedenceOf, TokenKind } from '../preprocess/tokens.js';
import type { Parser } from './parser.js';
import { atType, parseType } from './types.js';

/** A longer run of operators is cut into steps, so that no walk of the tree has to go deep. */
const LONGEST_CHAIN = 32;
const NONE: readonly never[] = [];

/** Checks what has just been parsed, from `start` on, as a value that is read. */
const readFrom = (parser: Parser, start: number, expression: Expression): Expression =>
  isKnown(expression) ? expression : read(parser.context, expression, parser.spanFrom(start));

const startOf = (parser: Parser): number => parser.pendingType?.start ?? parser.start;

function parseArguments(parser: Parser, areRead: boolean): Operand[] {
  const args: Operand[] = [];
  parser.expect(TokenKind.LeftParen);
  if (parser.token.text === 'void' && parser.peek() === TokenKind.RightParen) parser.advance();
  if (parser.accept(TokenKind.RightParen)) return args;
  do {
    const { start } = parser;
    const value = parseAssignment(parser);
    args.push({ value: areRead ? readFrom(parser, start, value) : value, start, end: parser.previousEnd });
  } while (parser.accept(TokenKind.Comma));
  if (!parser.accept(TokenKind.RightParen)) parser.fail("',' or ')'");
  return args;
}

function parseConstructor(parser: Parser, type: Type, start: number): Expression {
  const args = parseArguments(parser, true);
  return constructorCall(parser.context, type, args, parser.spanFrom(start));
}

function parseNonUniform(parser: Parser): Expression {
  parser.expect(TokenKind.LeftParen);
  const { value } = parseOperand(parser);
  parser.expect(TokenKind.RightParen);
  return value === POISON ? POISON : nonUniform(value);
}

function parseCall(parser: Parser, name: Name, binding: Binding | null): Expression {
  const { context } = parser;
  const entry = context.predeclared(name);
  if (!binding && entry && name.text === 'nonuniformEXT') {
    context.dialect.require(entry.gate, name, `'${name.text}'`);
    return parseNonUniform(parser);
  }
  const builtins = entry?.meaning === Meaning.Function && !binding?.value ? entry.builtins : NONE;
  const isCallable = binding?.functions || builtins.length > 0;
  if (!isCallable && !binding) undeclared(context, name, 'function');
  const { sideEffects } = context;
  const args = parseArguments(parser, false);
  if (!isCallable && binding && binding.value !== POISON)
    failCall(context, parser.spanFrom(name.start), `'${name.text}' is not a function`);
  if (!isCallable) return POISON;
  return call(
    context,
    name,
    binding?.functions ?? NONE,
    builtins,
    args,
    parser.spanFrom(name.start),
    context.sideEffects > sideEffects,
  );
}

function parseNamed(parser: Parser): Expression {
  const { context, start } = parser;
  const binding = context.scopes.find(parser.token.word);
  if (binding?.value && parser.peek() !== TokenKind.LeftParen) {
    parser.advance();
    return binding.value;
  }
  if (atType(parser)) return parseConstructor(parser, parseType(parser), start);
  const name = parser.takeName();
  return parser.at(TokenKind.LeftParen) ? parseCall(parser, name, binding) : valueNamed(context, name, binding);
}

/** The operand of a cast, after `(type)`. */
function parseCast(parser: Parser, type: Type, start: number): Expression {
  const { context } = parser;
  const span = parser.spanFrom(start);
  context.dialect.require(
    ['GL_NV_explicit_typecast'],
    span,
    `a cast, as opposed to the constructor '${typeName(type)}(...)',`,
  );
  const operandStart = parser.start;
  parser.nestExpression();
  const value = readFrom(parser, operandStart, parseUnary(parser));
  parser.expressionDepth--;
  if (!isBasic(type) && type.kind !== TypeKind.Reference && type.kind !== TypeKind.Error)
    return context.error(span, 'a cast can only give a scalar, a vector, a matrix or a buffer reference');
  return constructorCall(context, type, [{ value, start: operandStart, end: parser.previousEnd }], span);
}

function parseParenthesised(parser: Parser): Expression {
  const { start } = parser;
  parser.advance();
  if (parser.at(TokenKind.Identifier) && atType(parser)) {
    const typeStart = parser.start;
    const type = parseType(parser);
    if (parser.accept(TokenKind.RightParen)) return parseCast(parser, type, start);
    parser.pendingType = { type, start: typeStart };
  }
  const value = parseExpression(parser);
  parser.expect(TokenKind.RightParen);
  return value;
}

function parsePrimary(parser: Parser): Expression {
  const { token, kind, pendingType } = parser;
  if (pendingType) {
    parser.pendingType = null;
    return parseConstructor(parser, pendingType.type, pendingType.start);
  }
  let value: Expression;
  switch (kind) {
    case TokenKind.Identifier:
      return parseNamed(parser);
    case TokenKind.LeftParen:
      return parseParenthesised(parser);
    case TokenKind.Number:
      value = numberLiteral(parser.context, token, parser.span());
      break;
    case TokenKind.String:
      value = stringLiteral(parser.context, token, parser.span());
      break;
    case TokenKind.True:
    case TokenKind.False:
      value = kind === TokenKind.True ? TRUE : FALSE;
      break;
    default:
      return parser.fail('an expression');
  }
  parser.advance();
  return value;
}

function parseSelection(parser: Parser, base: Expression, start: number): Expression {
  const name = parser.takeName('the name of a member');
  const isWide = name.text === 'length64';
  if ((name.text !== 'length' && !isWide) || !parser.accept(TokenKind.LeftParen))
    return member(parser.context, base, name);
  parser.expect(TokenKind.RightParen);
  if (isWide) parser.context.dialect.require(INDEXING_64, name, "'length64'");
  return lengthOf(parser.context, base, isWide ? I64 : I32, parser.spanFrom(start));
}

function parsePostfix(parser: Parser): Expression {
  const { context, expressionDepth } = parser;
  const start = startOf(parser);
  let value = parsePrimary(parser);
  for (; ; parser.nestExpression()) {
    const { kind } = parser;
    if (kind === TokenKind.Dot) {
      parser.advance();
      value = parseSelection(parser, value, start);
    } else if (kind === TokenKind.LeftBracket) {
      const baseSpan = parser.spanFrom(start);
      parser.advance();
      const indexStart = parser.start;
      value = index(context, value, parseValue(parser), baseSpan, parser.spanFrom(indexStart));
      parser.expect(TokenKind.RightBracket);
    } else if (kind === TokenKind.Increment || kind === TokenKind.Decrement) {
      parser.advance();
      value = step(context, kind, value, parser.spanFrom(start), true);
    } else {
      parser.expressionDepth = expressionDepth;
      return value;
    }
  }
}

function parseUnary(parser: Parser): Expression {
  const { kind, start, context } = parser;
  const isPrefix =
    (kind >= TokenKind.Bang && kind <= TokenKind.Decrement) || kind === TokenKind.Minus || kind === TokenKind.Plus;
  if (!isPrefix || parser.pendingType) return parsePostfix(parser);
  parser.advance();
  parser.nestExpression();
  const operandStart = parser.start;
  const operand = parseUnary(parser);
  parser.expressionDepth--;
  if (kind === TokenKind.Increment || kind === TokenKind.Decrement)
    return step(context, kind, operand, parser.spanFrom(start), false);
  return unary(context, kind, readFrom(parser, operandStart, operand), parser.spanFrom(start));
}

/** The operators that bind at least as tightly as `lowest`. */
export function parseBinary(parser: Parser, lowest: number): Expression {
  const start = startOf(parser);
  let left = parseUnary(parser);
  let precedence = precedenceOf(parser.kind);
  if (precedence < lowest) return left;
  left = readFrom(parser, start, left);
  let steps: Expression[] | null = null;
  parser.nestExpression();
  for (let count = 1; precedence >= lowest; precedence = precedenceOf(parser.kind), count++) {
    const { kind } = parser;
    const span = parser.span();
    parser.advance();
    left = binary(
      parser.context,
      kind,
      left,
      readFrom(parser, parser.start, parseBinary(parser, precedence + 1)),
      span,
    );
    if (count % LONGEST_CHAIN === 0 && !isKnown(left)) {
      left = once(left);
      steps ??= [];
      steps.push(left);
    }
  }
  parser.expressionDepth--;
  return steps && left !== POISON ? sequence([...steps, left]) : left;
}

function parseTernary(parser: Parser, start: number, test: Expression): Expression {
  const condition = checkCondition(parser.context, readFrom(parser, start, test), parser.spanFrom(start));
  const span = parser.span();
  parser.advance();
  const whenTrue = parseValue(parser);
  parser.expect(TokenKind.Colon);
  return ternary(parser.context, condition, whenTrue, parseOperand(parser).value, span);
}

function parseAssignment(parser: Parser): Expression {
  const start = startOf(parser);
  parser.nestExpression();
  let value = parseBinary(parser, 1);
  const { kind } = parser;
  if (kind === TokenKind.Question) {
    value = parseTernary(parser, start, value);
  } else if (kind >= TokenKind.Assign) {
    const targetSpan = parser.spanFrom(start);
    const span = parser.span();
    parser.advance();
    value = assignment(
      parser.context,
      kind,
      value,
      readFrom(parser, parser.start, parseAssignment(parser)),
      targetSpan,
      span,
    );
  }
  parser.expressionDepth--;
  return value;
}

/** An expression with commas, which may be a place. */
export function parseExpression(parser: Parser): Expression {
  const first = parseAssignment(parser);
  if (!parser.at(TokenKind.Comma)) return first;
  const steps = [first];
  while (parser.accept(TokenKind.Comma)) steps.push(parseOperand(parser).value);
  return steps.includes(POISON) ? POISON : sequence(steps);
}

/** An expression with commas, whose value is used. */
export function parseValue(parser: Parser): Expression {
  return readFrom(parser, startOf(parser), parseExpression(parser));
}

/** An expression without commas, whose value is used. */
export function parseOperand(parser: Parser): Operand {
  const { start } = parser;
  return { value: readFrom(parser, start, parseAssignment(parser)), start, end: parser.previousEnd };
}
