import {
  type Assign,
  type Attribute,
  Behavior,
  type Block,
  type Clause,
  Declaration,
  DeclKind,
  type Expr,
  ExprKind,
  type If,
  type Loop,
  NO_ATTRIBUTES,
  type Stmt,
  StmtKind,
  type Switch,
} from './ast.js';
import { parseAttributes } from './attributes.js';
import { parseExpression, parseName, parsePrimary, parseTemplates, parseUnary } from './expressions.js';
import type { Parser } from './parser.js';
import { LoopScope } from './scopes.js';
import { spellingOf, Token } from './tokens.js';

export function named(parser: Parser, kind: DeclKind, what: string): Declaration {
  const { text, start, end } = parser.word(`the name of ${what}`);
  return new Declaration(kind, text, start, end);
}

/** A `var`, `let`, `const`, `override` or `const_assert`, without its semicolon. */
export function parseValueDeclaration(parser: Parser): Declaration {
  const { token, start } = parser;
  parser.advance();
  if (token === Token.ConstAssert) {
    const assertion = new Declaration(DeclKind.Assertion, '', start, parser.end);
    assertion.initializer = parseExpression(parser);
    return assertion;
  }
  const kind =
    token === Token.Var
      ? DeclKind.Var
      : token === Token.Let
        ? DeclKind.Let
        : token === Token.Const
          ? DeclKind.Const
          : DeclKind.Override;
  const templates = kind === DeclKind.Var ? parseTemplates(parser) : null;
  const declaration = named(parser, kind, `the '${spellingOf(token)}'`);
  declaration.templates = templates;
  if (parser.accept(Token.Colon)) declaration.type = parseName(parser, 'a type');
  if (parser.accept(Token.Assign)) declaration.initializer = parseExpression(parser);
  else if (kind === DeclKind.Let || kind === DeclKind.Const)
    parser.expected(`'=' and the value of '${declaration.name}'`);
  return declaration;
}

function parseAssignment(parser: Parser): Assign {
  const isPlace =
    parser.is(Token.Name) ||
    parser.is(Token.LeftParen) ||
    parser.is(Token.Star) ||
    parser.is(Token.And) ||
    parser.is(Token.Reserved);
  const target = isPlace ? parseUnary(parser) : parser.accept(Token.Underscore) ? null : parser.expected('a statement');
  const { token: operator, start } = parser;
  const isStep = operator === Token.Increment || operator === Token.Decrement;
  const isCompound = operator >= Token.PlusAssign && operator <= Token.XorAssign;
  if (operator !== Token.Assign && !(target && (isStep || isCompound))) parser.expected("'=' for an assignment");
  parser.advance();
  const { end } = parser;
  return { kind: StmtKind.Assign, start, end, target, operator, value: isStep ? null : parseExpression(parser) };
}

/** An assignment or a call. */
function parseUpdate(parser: Parser): Stmt {
  const { nextToken } = parser;
  if (!parser.is(Token.Name) || (nextToken !== Token.LeftParen && nextToken !== Token.TemplateStart))
    return parseAssignment(parser);
  const call = parsePrimary(parser);
  return call.kind === ExprKind.Call
    ? { kind: StmtKind.Call, start: call.start, end: call.end, call }
    : parser.expected("'(' for a call");
}

function parseSimple(parser: Parser): Stmt {
  const { token, start } = parser;
  if (token !== Token.Var && token !== Token.Let && token !== Token.Const && token !== Token.ConstAssert)
    return parseUpdate(parser);
  const declaration = parseValueDeclaration(parser);
  if (declaration.kind !== DeclKind.Assertion) parser.scopes.declare(declaration);
  return { kind: StmtKind.Declare, start, end: parser.end, declaration };
}

const isBreakIf = (parser: Parser): boolean => parser.is(Token.Break) && parser.nextToken === Token.If;

/** The braces and what is in them, in the current scope. `ending` reads what may come last. */
export function parseBraces(parser: Parser, attributes: readonly Attribute[], ending?: () => void): Block {
  const { start } = parser;
  parser.expect(Token.LeftBrace, 'to start a block');
  parser.enterStatement();
  const statements: Stmt[] = [];
  const isOver = (): boolean =>
    parser.is(Token.RightBrace) ||
    parser.is(Token.End) ||
    (ending !== undefined && (parser.is(Token.Continuing) || isBreakIf(parser)));
  while (!isOver()) {
    const statement = parser.accept(Token.Semicolon) ? null : parser.recovering(parseStatement);
    if (statement) statements.push(statement);
  }
  ending?.();
  parser.expect(Token.RightBrace, 'to end the block');
  parser.statementDepth--;
  return { kind: StmtKind.Block, start, end: parser.end, attributes, statements, behavior: Behavior.None };
}

function parseBlock(parser: Parser, attributes = parseAttributes(parser), ending?: () => void): Block {
  parser.scopes.enter();
  const block = parseBraces(parser, attributes, ending);
  parser.scopes.leave();
  return block;
}

function parseIf(parser: Parser, attributes: readonly Attribute[]): If {
  const { start, end } = parser.span;
  parser.advance();
  const condition = parseExpression(parser);
  const whenTrue = parseBlock(parser);
  let whenFalse: If['whenFalse'] = null;
  if (parser.accept(Token.Else)) {
    parser.enterStatement();
    whenFalse = parser.is(Token.If) ? parseIf(parser, NO_ATTRIBUTES) : parseBlock(parser);
    parser.statementDepth--;
  }
  return {
    kind: StmtKind.If,
    start,
    end,
    attributes,
    behavior: Behavior.None,
    written: new Set(),
    condition,
    whenTrue,
    whenFalse,
  };
}

function parseClause(parser: Parser): Clause {
  const { start, end } = parser.span;
  const selectors: (Expr | null)[] = [];
  if (parser.accept(Token.Default)) selectors.push(null);
  else {
    if (!parser.accept(Token.Case)) parser.expected("'case', 'default' or '}'");
    do selectors.push(parser.accept(Token.Default) ? null : parseExpression(parser));
    while (
      parser.accept(Token.Comma) &&
      !parser.is(Token.Colon) &&
      !parser.is(Token.LeftBrace) &&
      !parser.is(Token.At)
    );
  }
  parser.accept(Token.Colon);
  return { start, end, selectors, body: parseBlock(parser) };
}

function parseSwitch(parser: Parser, attributes: readonly Attribute[]): Switch {
  const { start, end } = parser.span;
  parser.advance();
  const selector = parseExpression(parser);
  const bodyAttributes = parseAttributes(parser);
  parser.expect(Token.LeftBrace, 'before the cases');
  const clauses: Clause[] = [];
  while (!parser.accept(Token.RightBrace)) clauses.push(parseClause(parser));
  return {
    kind: StmtKind.Switch,
    start,
    end,
    attributes,
    behavior: Behavior.None,
    written: new Set(),
    selector,
    bodyAttributes,
    clauses,
  };
}

type LoopParts = Pick<Loop, 'initializer' | 'condition' | 'body' | 'continuing' | 'breakIf'>;

function parsePlainLoop(parser: Parser, scope: LoopScope): LoopParts {
  let continuing: Block | null = null;
  let breakIf: Expr | null = null;
  const parseBreakIf = (): void => {
    if (!parser.accept(Token.Break)) return;
    parser.advance();
    breakIf = parseExpression(parser);
    parser.expect(Token.Semicolon, "after 'break if'");
  };
  const body = parseBraces(parser, parseAttributes(parser), () => {
    if (isBreakIf(parser)) parser.fail("'break if' must be the last statement of a continuing block");
    scope.isInContinuing = true;
    if (parser.accept(Token.Continuing)) continuing = parseBlock(parser, parseAttributes(parser), parseBreakIf);
  });
  return { initializer: null, condition: null, body, continuing, breakIf };
}

function parseFor(parser: Parser): LoopParts {
  parser.expect(Token.LeftParen, "after 'for'");
  const initializer = parser.is(Token.Semicolon) ? null : parseSimple(parser);
  parser.expect(Token.Semicolon, 'after the initialiser');
  const condition = parser.is(Token.Semicolon) ? null : parseExpression(parser);
  parser.expect(Token.Semicolon, 'after the condition');
  const update = parser.is(Token.RightParen) ? null : parseUpdate(parser);
  parser.expect(Token.RightParen, "to end the header of 'for'");
  const continuing: Block | null = update && {
    kind: StmtKind.Block,
    start: update.start,
    end: update.end,
    attributes: NO_ATTRIBUTES,
    statements: [update],
    behavior: Behavior.None,
  };
  return { initializer, condition, body: parseBlock(parser), continuing, breakIf: null };
}

function parseLoop(parser: Parser, attributes: readonly Attribute[]): Loop {
  const { token, scopes } = parser;
  const { start, end } = parser.span;
  const outer = scopes.loop;
  scopes.loop = new LoopScope();
  scopes.enter(scopes.loop);
  parser.advance();
  const { initializer, condition, body, continuing, breakIf }: LoopParts =
    token === Token.Loop
      ? parsePlainLoop(parser, scopes.loop)
      : token === Token.For
        ? parseFor(parser)
        : {
            initializer: null,
            condition: parseExpression(parser),
            body: parseBlock(parser),
            continuing: null,
            breakIf: null,
          };
  scopes.leave();
  scopes.loop = outer;
  return {
    kind: StmtKind.Loop,
    start,
    end,
    attributes,
    behavior: Behavior.None,
    written: new Set(),
    initializer,
    condition,
    body,
    continuing,
    breakIf,
  };
}

function parseJump(parser: Parser): Stmt {
  const { token, span, scopes } = parser;
  if (isBreakIf(parser)) parser.fail("'break if' must be the last statement of a continuing block");
  if (token === Token.Continue && scopes.loop) scopes.loop.firstContinue ??= span;
  parser.advance();
  const kind =
    token === Token.Break
      ? StmtKind.Break
      : token === Token.Continue
        ? StmtKind.Continue
        : token === Token.Return
          ? StmtKind.Return
          : StmtKind.Discard;
  const value =
    token === Token.Return && !parser.is(Token.Semicolon) && !parser.is(Token.RightBrace)
      ? parseExpression(parser)
      : null;
  return { kind, start: span.start, end: span.end, value };
}

function parseStatement(parser: Parser): Stmt {
  const attributes = parseAttributes(parser);
  const { token } = parser;
  switch (token) {
    case Token.LeftBrace:
      return parseBlock(parser, attributes);
    case Token.If:
      return parseIf(parser, attributes);
    case Token.Switch:
      return parseSwitch(parser, attributes);
    case Token.Loop:
    case Token.For:
    case Token.While:
      return parseLoop(parser, attributes);
  }
  if (attributes.length > 0) parser.fail('this statement takes no attributes', attributes[0]);
  const isJump = token === Token.Break || token === Token.Continue || token === Token.Return || token === Token.Discard;
  const statement = isJump ? parseJump(parser) : parseSimple(parser);
  parser.expect(Token.Semicolon, 'after the statement');
  return statement;
}
