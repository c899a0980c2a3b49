import { type Attribute, type Declaration, DeclKind, type TranslationUnit, type Word } from './ast.js';
import { parseAttribute, parseAttributes } from './attributes.js';
import { parseName } from './expressions.js';
import type { Parser } from './parser.js';
import { named, parseBraces, parseValueDeclaration } from './statements.js';
import { Token } from './tokens.js';

function parseTyped(parser: Parser, kind: DeclKind, what: string): Declaration {
  const attributes = parseAttributes(parser);
  const declaration = named(parser, kind, what);
  declaration.attributes = attributes;
  parser.expect(Token.Colon, `and the type of '${declaration.name}'`);
  declaration.type = parseName(parser, 'a type');
  return declaration;
}

function parseFunction(parser: Parser): Declaration {
  const { scopes } = parser;
  const declaration = named(parser, DeclKind.Function, 'the function');
  parser.expect(Token.LeftParen, 'before the parameters');
  declaration.parts = parser.list(Token.RightParen, 'after the parameters', () =>
    parseTyped(parser, DeclKind.Parameter, 'a parameter'),
  );
  if (parser.accept(Token.Arrow)) {
    declaration.resultAttributes = parseAttributes(parser);
    declaration.type = parseName(parser, 'a type');
  }
  const attributes = parseAttributes(parser);
  scopes.enter();
  for (const parameter of declaration.parts) scopes.declare(parameter);
  declaration.body = parseBraces(parser, attributes);
  scopes.leave();
  return declaration;
}

function parseStruct(parser: Parser): Declaration {
  const declaration = named(parser, DeclKind.Struct, 'the struct');
  parser.expect(Token.LeftBrace, 'before the members');
  declaration.parts = parser.list(Token.RightBrace, "or ',' after the member", () =>
    parseTyped(parser, DeclKind.Member, 'a member'),
  );
  return declaration;
}

function parseAlias(parser: Parser): Declaration {
  const declaration = named(parser, DeclKind.Alias, 'the alias');
  parser.expect(Token.Assign, 'and a type');
  declaration.type = parseName(parser, 'a type');
  return declaration;
}

function parseUnadorned(parser: Parser): Declaration {
  if (parser.accept(Token.Fn)) return parseFunction(parser);
  if (parser.accept(Token.Struct)) return parseStruct(parser);
  const { token } = parser;
  if (token === Token.Let) parser.fail("'let' is only for functions: use 'const'");
  if (token === Token.Enable || token === Token.Requires || token === Token.Diagnostic)
    parser.fail('directives must come before all declarations');
  const isValue =
    token === Token.Var || token === Token.Const || token === Token.Override || token === Token.ConstAssert;
  const declaration = isValue
    ? parseValueDeclaration(parser)
    : parser.accept(Token.Alias)
      ? parseAlias(parser)
      : parser.expected('a declaration');
  parser.expect(Token.Semicolon, 'after the declaration');
  return declaration;
}

function parseGlobal(parser: Parser): Declaration {
  parser.scopes.uses = [];
  const attributes = parseAttributes(parser);
  const declaration = parseUnadorned(parser);
  declaration.attributes = attributes;
  declaration.uses = parser.scopes.uses;
  return declaration;
}

export function parseUnit(parser: Parser): TranslationUnit {
  const unit = {
    enabled: [] as Word[],
    required: [] as Word[],
    filters: [] as Attribute[],
    declarations: [] as Declaration[],
  };
  const parseDirective = (): void => {
    if (parser.is(Token.Diagnostic)) {
      unit.filters.push(parseAttribute(parser));
      parser.expect(Token.Semicolon, 'after the directive');
      return;
    }
    const words = parser.is(Token.Enable) ? unit.enabled : unit.required;
    parser.advance();
    if (parser.is(Token.Semicolon)) parser.expected('the name of an extension');
    for (const word of parser.list(Token.Semicolon, 'after the directive', () =>
      parser.word('the name of an extension'),
    ))
      words.push(word);
  };
  while (parser.is(Token.Enable) || parser.is(Token.Requires) || parser.is(Token.Diagnostic))
    parser.recovering(parseDirective);
  while (!parser.is(Token.End)) {
    const declaration = parser.accept(Token.Semicolon) ? null : parser.recovering(parseGlobal);
    if (declaration) unit.declarations.push(declaration);
  }
  return unit;
}
