import { Limit } from '../../../base/limits.js';
import type { Scalar } from '../../../base/numeric/formats.js';
import type { Span } from '../../../base/source.js';
import { endsBlock } from '../../../spirv/functions.js';
import { LoopControl, SelectionControl } from '../../../spirv/generated/enums.js';
import { POISON } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { type Case, type FunctionDefinition, type Statement, StatementKind } from '../../semantics/program.js';
import { type Constant, type Expression, Kind } from '../../semantics/tree.js';
import { ERROR, isIntegerScalar, type Type, VOID } from '../../semantics/types.js';
import { type Attribute, loopControl, selectionControl } from '../check/attributes.js';
import type { Context } from '../check/context.js';
import { coerce, requireArithmetic } from '../check/conversions.js';
import { checkCondition } from '../check/operators.js';
import { Meaning } from '../check/records.js';
import { quoted } from '../check/type-names.js';
import { declareVariable } from '../check/variables.js';
import { TokenKind } from '../preprocess/tokens.js';
import { parseDeclaration, parseInitializer } from './declarations.js';
import { parseExpression, parseValue } from './expressions.js';
import type { Parser } from './parser.js';
import { atQualifier, parseAttributes, parseQualifiers } from './qualifiers.js';
import { atType, parseType } from './types.js';

const NO_STATEMENTS: readonly Statement[] = [];
const NO_LOOP_CONTROL = [LoopControl.None];

function atDeclaration(parser: Parser): boolean {
  if (atType(parser) || atQualifier(parser) || parser.at(TokenKind.Precision)) return true;
  // Two names in a row can only be a declaration, even if the first is no known type.
  return parser.at(TokenKind.Identifier) && parser.peek() === TokenKind.Identifier;
}

/** `discard` and its like. Null if the token is no such word. */
function parseWordStatement(parser: Parser): Expression | null {
  const { context, token } = parser;
  const entry = parser.at(TokenKind.Identifier) && !context.scopes.find(token.word) ? context.predeclared(token) : null;
  if (entry?.meaning !== Meaning.Statement) return null;
  const name = parser.takeName();
  context.dialect.require(entry.gate, name, `'${name.text}'`);
  return context.requireStage(entry.stages, name, `'${name.text}'`) ? entry.lower(context) : POISON;
}

/** A declaration, an expression or nothing, with its semicolon. */
function parseSimple(parser: Parser, statements: Statement[]): void {
  const at = parser.start;
  if (parser.accept(TokenKind.Semicolon) || (atDeclaration(parser) && parseDeclaration(parser, statements))) return;
  const value = parseWordStatement(parser) ?? parseExpression(parser);
  const last = value.kind === Kind.Sequence ? value.steps[value.steps.length - 1] : value;
  const terminates = last.kind === Kind.Operation && last.type === VOID && endsBlock(last.opcode);
  if (terminates) parser.context.strayTerminators.delete(last);
  statements.push({ kind: terminates ? StatementKind.Terminate : StatementKind.Evaluate, at, value });
  parser.expect(TokenKind.Semicolon);
}

/** From `{` to `}`, in the current scope. */
function parseBraced(parser: Parser, statements: Statement[]): void {
  parser.expect(TokenKind.LeftBrace);
  while (!parser.accept(TokenKind.RightBrace)) {
    if (parser.at(TokenKind.End)) parser.fail("'}'");
    parser.recovering(parseStatement, statements);
  }
}

function nest(parser: Parser): void {
  if (++parser.statementDepth > Limit.StatementNesting) {
    parser.context.reporter.fatal(parser.span(), `statements are nested more than ${Limit.StatementNesting} deep`);
  }
  const { scopes, options } = parser.context;
  scopes.enter();
  options.observer?.open(scopes.depth, parser.start);
}

function unnest(parser: Parser): void {
  parser.statementDepth--;
  parser.context.scopes.leave();
}

/** A statement whose braces open no scope of their own. */
function parseBody(parser: Parser, statements: Statement[]): Statement[] {
  if (parser.at(TokenKind.LeftBrace)) parseBraced(parser, statements);
  else parseStatement(parser, statements);
  return statements;
}

function parseScoped(parser: Parser, statements: Statement[] = []): Statement[] {
  nest(parser);
  parseBody(parser, statements);
  unnest(parser);
  return statements;
}

function parseTest(parser: Parser): Expression {
  const start = parser.pendingType?.start ?? parser.start;
  return checkCondition(parser.context, parseValue(parser), parser.spanFrom(start));
}

function parseParenthesisedTest(parser: Parser): Expression {
  parser.expect(TokenKind.LeftParen);
  const condition = parseTest(parser);
  parser.expect(TokenKind.RightParen);
  return condition;
}

function parseIf(parser: Parser, at: number, control: SelectionControl): Statement {
  const condition = parseParenthesisedTest(parser);
  const whenTrue = parseScoped(parser);
  const whenFalse = parser.accept(TokenKind.Else) ? parseScoped(parser) : NO_STATEMENTS;
  return { kind: StatementKind.If, at, condition, whenTrue, whenFalse, control };
}

/** A loop's condition may declare a variable. It then becomes the start of `body`, and there is no condition. */
function parseLoopCondition(parser: Parser, body: Statement[]): Expression | null {
  if (!atType(parser) && !atQualifier(parser)) return parseTest(parser);
  const { context, start: at } = parser;
  const qualifiers = parseQualifiers(parser);
  const type = parseType(parser);
  if (parser.at(TokenKind.LeftParen)) {
    parser.pendingType = { type, start: at };
    return parseTest(parser);
  }
  const name = parser.takeName();
  parser.expect(TokenKind.Assign);
  declareVariable(context, qualifiers, type, name, parseInitializer(parser, type), body);
  const condition = checkCondition(context, context.scopes.find(name.word)?.value ?? POISON, name);
  const whenFalse: Statement[] = [{ kind: StatementKind.Break, at, value: null }];
  body.push({
    kind: StatementKind.If,
    at,
    condition,
    whenTrue: NO_STATEMENTS,
    whenFalse,
    control: SelectionControl.None,
  });
  return null;
}

/** `for` or `while`, after its keyword. The initialiser of a `for` goes to `statements` ahead of the loop. */
function parseLoop(
  parser: Parser,
  isFor: boolean,
  at: number,
  control: readonly number[],
  statements: Statement[],
): void {
  const body: Statement[] = [];
  const continuing: Statement[] = [];
  nest(parser);
  parser.expect(TokenKind.LeftParen);
  parser.openParentheses = 1;
  if (isFor) parseSimple(parser, statements);
  const condition = isFor && parser.at(TokenKind.Semicolon) ? null : parseLoopCondition(parser, body);
  if (isFor) parser.expect(TokenKind.Semicolon);
  if (isFor && !parser.at(TokenKind.RightParen))
    continuing.push({ kind: StatementKind.Evaluate, at: parser.start, value: parseExpression(parser) });
  parser.expect(TokenKind.RightParen);
  parser.openParentheses = 0;
  parser.loopDepth++;
  parseBody(parser, body);
  parser.loopDepth--;
  unnest(parser);
  statements.push({ kind: StatementKind.Loop, at, condition, testsLast: false, body, continuing, control });
}

function parseDo(parser: Parser, at: number, control: readonly number[]): Statement {
  parser.loopDepth++;
  const body = parseScoped(parser);
  parser.loopDepth--;
  parser.expect(TokenKind.While);
  const condition = parseParenthesisedTest(parser);
  parser.expect(TokenKind.Semicolon);
  return { kind: StatementKind.Loop, at, condition, testsLast: true, body, continuing: NO_STATEMENTS, control };
}

/** The cases of a switch, as far as they have been read. */
class Cases {
  readonly all: Case[] = [];
  /** By value, with null for `default`. */
  readonly labels = new Map<Scalar | null, Span>();
  /** The label that no statement has followed yet. */
  openLabel: Span | null = null;

  constructor(readonly selectorType: Type) {}
}

function parseCaseValue(parser: Parser, selectorType: Type): Constant {
  const { context, start } = parser;
  const value = parseValue(parser);
  if (value.type === ERROR || selectorType === ERROR) return POISON;
  if (value.kind === Kind.Constant && isIntegerScalar(value.type)) return convert(value, selectorType) as Constant;
  context.error(
    parser.spanFrom(start),
    `a case must be a constant integer${value.kind === Kind.Spec ? ', and not a specialisation constant' : ''}`,
  );
  return POISON;
}

function parseCaseItem(parser: Parser, cases: Cases): void {
  const { context, kind, start } = parser;
  if (kind !== TokenKind.Case && kind !== TokenKind.Default) {
    if (cases.all.length === 0) context.error(parser.span(), 'a statement in a switch must come after a label');
    if (cases.all.length === 0) cases.all.push({ values: [], isDefault: false, body: [] });
    cases.openLabel = null;
    parseStatement(parser, cases.all[cases.all.length - 1].body);
    return;
  }
  parser.advance();
  const value = kind === TokenKind.Case ? parseCaseValue(parser, cases.selectorType) : null;
  const span = parser.spanFrom(start);
  if (!cases.openLabel) cases.all.push({ values: [], isDefault: false, body: [] });
  cases.openLabel = span;
  const current = cases.all[cases.all.length - 1];
  if (value) current.values.push(value);
  else current.isDefault = true;
  const label = value ? value.bits : null;
  const earlier = cases.labels.get(label);
  if (earlier && value !== POISON)
    context.error(span, 'the switch already has this label', [{ message: 'the earlier one is here', span: earlier }]);
  if (value !== POISON) cases.labels.set(label, span);
  if (cases.labels.size > Limit.SwitchCases)
    context.reporter.fatal(span, `a switch can have at most ${Limit.SwitchCases} cases`);
  parser.expect(TokenKind.Colon);
}

function reportLastLabel({ dialect, reporter }: Context, label: Span): void {
  const message = 'the last label of a switch needs a statement after it';
  // These versions leave the rule out.
  if ([310, 440, 450].includes(dialect.version)) reporter.warning(label, message);
  else reporter.error(label, message);
}

function parseSwitch(parser: Parser, at: number, control: SelectionControl): Statement {
  const { context } = parser;
  parser.expect(TokenKind.LeftParen);
  const { start } = parser;
  let selector = parseValue(parser);
  const span = parser.spanFrom(start);
  if (!isIntegerScalar(selector.type) && selector.type !== ERROR)
    selector = context.error(span, `a switch needs an integer, not ${quoted(selector.type)}`);
  requireArithmetic(context, selector.type, span, 'a switch on');
  parser.expect(TokenKind.RightParen);
  parser.expect(TokenKind.LeftBrace);
  const cases = new Cases(selector.type);
  nest(parser);
  parser.switchDepth++;
  while (!parser.at(TokenKind.RightBrace)) {
    if (parser.at(TokenKind.End)) parser.fail("'}'");
    parser.recovering(parseCaseItem, cases);
  }
  if (cases.openLabel) reportLastLabel(context, cases.openLabel);
  parser.switchDepth--;
  unnest(parser);
  parser.advance();
  // A later case can see these variables without having passed their declarations.
  for (const { body } of cases.all)
    for (const statement of body) if (statement.kind === StatementKind.Declare) statement.variable.needsMemory = true;
  return { kind: StatementKind.Switch, at, selector, cases: cases.all, control };
}

function parseReturn(parser: Parser, keyword: Span): Statement {
  const { context, start } = parser;
  const { result, name } = context.currentFunction;
  let value: Expression | null = null;
  context.hasReturned = true;
  if (!parser.at(TokenKind.Semicolon)) {
    value = parseValue(parser);
    if (result !== VOID) value = coerce(context, value, result, parser.spanFrom(start), `the result of '${name}'`);
    else if (value.type !== ERROR)
      context.error(parser.spanFrom(start), `'${name}' is 'void', so it cannot return a value`);
  } else if (result !== VOID && result !== ERROR) {
    context.error(keyword, `'${name}' must return ${quoted(result)}`);
  }
  parser.expect(TokenKind.Semicolon);
  return { kind: StatementKind.Return, at: keyword.start, value };
}

function parseJump(parser: Parser, isBreak: boolean, keyword: Span): Statement {
  if (parser.loopDepth + (isBreak ? parser.switchDepth : 0) === 0) {
    parser.context.error(
      keyword,
      isBreak ? "'break' must be inside a loop or a switch" : "'continue' must be inside a loop",
    );
  }
  parser.expect(TokenKind.Semicolon);
  return { kind: isBreak ? StatementKind.Break : StatementKind.Continue, at: keyword.start, value: null };
}

const ATTRIBUTE_GATE = ['GL_EXT_control_flow_attributes', 'GL_QCOM_multiple_wait_queues'];

function parseControlFlow(parser: Parser, attributes: readonly Attribute[], statements: Statement[]): void {
  const { context, kind, start: at } = parser;
  const keyword = parser.span();
  const hasAttributes = attributes.length > 0;
  if (hasAttributes) context.dialect.require(ATTRIBUTE_GATE, attributes[0].name, 'an attribute');
  const isLoop = kind === TokenKind.For || kind === TokenKind.While || kind === TokenKind.Do;
  const isSelection = kind === TokenKind.If || kind === TokenKind.Switch;
  if (!isLoop && !isSelection && (hasAttributes || kind < TokenKind.Break))
    parser.fail(hasAttributes ? 'a loop or a selection' : 'a statement');
  parser.advance();
  context.branchDepth++;
  if (isLoop) {
    const control = hasAttributes ? loopControl(context, attributes) : NO_LOOP_CONTROL;
    if (kind === TokenKind.Do) statements.push(parseDo(parser, at, control));
    else parseLoop(parser, kind === TokenKind.For, at, control, statements);
  } else if (isSelection) {
    statements.push((kind === TokenKind.If ? parseIf : parseSwitch)(parser, at, selectionControl(context, attributes)));
  } else {
    statements.push(
      kind === TokenKind.Return ? parseReturn(parser, keyword) : parseJump(parser, kind === TokenKind.Break, keyword),
    );
  }
  context.branchDepth--;
}

function parseStatement(parser: Parser, statements: Statement[]): void {
  const attributes = parseAttributes(parser);
  parser.context.options.observer?.statement(parser.context.scopes.depth, parser.start);
  if (attributes.length > 0 || (parser.kind >= TokenKind.If && parser.kind <= TokenKind.Return))
    parseControlFlow(parser, attributes, statements);
  else if (parser.at(TokenKind.LeftBrace)) parseScoped(parser, statements);
  else parseSimple(parser, statements);
}

/** The scope of the parameters is open, and is closed here. */
export function parseFunctionBody(parser: Parser, definition: FunctionDefinition): void {
  const { context } = parser;
  const { errorCount } = context.reporter;
  const prototypeEnd = { start: parser.previousEnd - 1, end: parser.previousEnd };
  context.currentFunction = definition;
  context.hasReturned = false;
  definition.body = [];
  parseBraced(parser, definition.body);
  context.scopes.leave();
  context.currentFunction = context.startUp;
  for (const span of context.strayTerminators.values())
    context.error(span, 'this call ends the invocation, so it must be a statement of its own');
  context.strayTerminators.clear();
  const mustReturn =
    definition.result !== VOID && definition.result !== ERROR && context.reporter.errorCount === errorCount;
  if (mustReturn && !context.hasReturned)
    context.error(prototypeEnd, `'${definition.name}' ends without ever returning its ${quoted(definition.result)}`);
}
