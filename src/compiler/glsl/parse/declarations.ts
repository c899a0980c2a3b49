import { POISON, zeroOf } from '../../semantics/constants.js';
import type { Statement } from '../../semantics/program.js';
import { ERROR, hasComponents, Trait, type Type, TypeKind, VOID } from '../../semantics/types.js';
import { type Attribute, applyFunctionAttributes } from '../check/attributes.js';
import { setBlockDefaults } from '../check/blocks.js';
import { fromParts } from '../check/constructors.js';
import type { Operand } from '../check/context.js';
import { declareFunction, type ParameterDeclaration } from '../check/functions.js';
import { applyLayouts } from '../check/layouts.js';
import { declarePrecision } from '../check/precision.js';
import { checkSite, NO_QUALIFIERS, type Qualifiers, Site, Storage } from '../check/qualifiers.js';
import { requalify } from '../check/redeclarations.js';
import type { Name } from '../check/scopes.js';
import { quoted } from '../check/type-names.js';
import { declareVariable } from '../check/variables.js';
import { requireVersion } from '../check/versions.js';
import { TokenKind } from '../preprocess/tokens.js';
import { parseBlock } from './blocks.js';
import { parseOperand } from './expressions.js';
import type { Parser } from './parser.js';
import { parseAttributes, parseQualifiers } from './qualifiers.js';
import { parseFunctionBody } from './statements.js';
import { atType, parseArraySuffix, parseType } from './types.js';

export function parseInitializer(parser: Parser, type: Type): Operand {
  if (!parser.at(TokenKind.LeftBrace)) return parseOperand(parser);
  const { context, start } = parser;
  const hasParts = (type.kind >= TypeKind.Vector && type.kind <= TypeKind.Struct) || hasComponents(type);
  const parts: Operand[] = [];
  if (parser.peek() !== TokenKind.RightBrace)
    context.dialect.require(['GL_ARB_shading_language_420pack'], parser.span(), 'an initialiser list');
  parser.advance();
  parser.openBraces++;
  parser.nestExpression();
  while (!parser.at(TokenKind.RightBrace)) {
    const isExtra = !hasParts || (type.kind === TypeKind.Struct && parts.length >= type.length);
    parts.push(parseInitializer(parser, isExtra ? ERROR : type.part(parts.length)));
    if (!parser.accept(TokenKind.Comma) && !parser.at(TokenKind.RightBrace)) parser.fail("',' or '}'");
  }
  parser.expressionDepth--;
  parser.openBraces--;
  parser.advance();
  const span = parser.spanFrom(start);
  const isNull = parts.length === 0 && !(type.traits & (Trait.Unsized | Trait.Opaque));
  if (isNull) context.dialect.require(['GL_EXT_null_initializer'], span, "'{}'");
  let value: Operand['value'] = POISON;
  if (type !== ERROR && isNull) value = zeroOf(type);
  else if (hasParts && parts.length > 0) value = fromParts(context, type, parts, span);
  else if (type !== ERROR)
    context.error(span, `${quoted(type)} cannot be initialised with ${parts.length > 0 ? 'a list' : "'{}'"}`);
  return { value, start, end: span.end };
}

function parseVariables(
  parser: Parser,
  qualifiers: Qualifiers,
  base: Type,
  first: Name,
  statements: Statement[],
): void {
  for (let name = first; ; name = parser.takeName()) {
    try {
      const type = parseArraySuffix(parser, base);
      const initializer = parser.accept(TokenKind.Assign) ? parseInitializer(parser, type) : null;
      declareVariable(parser.context, qualifiers, type, name, initializer, statements);
    } catch (failure) {
      parser.context.poison(name);
      throw failure;
    }
    if (!parser.accept(TokenKind.Comma)) break;
  }
  parser.expect(TokenKind.Semicolon);
}

function parseParameters(parser: Parser): ParameterDeclaration[] {
  const parameters: ParameterDeclaration[] = [];
  parser.advance();
  if (parser.accept(TokenKind.RightParen)) return parameters;
  do {
    const { start } = parser;
    if (parser.at(TokenKind.Dot)) {
      parser.context.error(parser.span(), "GLSL has no functions with '...'");
      while (parser.accept(TokenKind.Dot));
      break;
    }
    const qualifiers = parseQualifiers(parser);
    const base = parseType(parser);
    const name = parser.at(TokenKind.Identifier) ? parser.takeName() : null;
    parameters.push({ qualifiers, type: parseArraySuffix(parser, base), name, start, end: parser.previousEnd });
    if (parser.accept(TokenKind.Assign))
      parser.context.error(parseOperand(parser), 'a parameter cannot have a default value');
  } while (parser.accept(TokenKind.Comma));
  if (!parser.accept(TokenKind.RightParen)) parser.fail("',' or ')'");
  return parameters.length === 1 && parameters[0].type === VOID && !parameters[0].name ? [] : parameters;
}

function parseFunction(
  parser: Parser,
  qualifiers: Qualifiers,
  result: Type,
  name: Name,
  leading: readonly Attribute[],
): void {
  const { context } = parser;
  let parameters: ParameterDeclaration[];
  try {
    parameters = parseParameters(parser);
  } catch (failure) {
    context.poison(name);
    throw failure;
  }
  const attributes = leading.concat(parseAttributes(parser));
  const hasBody = parser.at(TokenKind.LeftBrace) && context.scopes.depth === 0;
  if (!hasBody && !parser.at(TokenKind.Semicolon))
    parser.fail(context.scopes.depth === 0 ? "'{' or ';'" : "';', since a function cannot be defined inside another");
  const definition = declareFunction(context, { qualifiers, result, name, parameters }, hasBody);
  applyFunctionAttributes(context, definition, attributes);
  if (hasBody) parseFunctionBody(parser, definition);
  else parser.advance();
}

/** `layout(...) in;` and its like. */
function applyStandalone(parser: Parser, qualifiers: Qualifiers): void {
  const { context } = parser;
  const { storage } = qualifiers;
  const span = qualifiers.words[0] ?? qualifiers.layout[0] ?? parser.span();
  const site = storage === Storage.In ? Site.StageInput : storage === Storage.Out ? Site.StageOutput : Site.Shader;
  if (context.scopes.depth > 0) {
    context.error(span, 'these qualifiers declare nothing');
  } else if (storage === Storage.Uniform || storage === Storage.Buffer || storage === Storage.Shared) {
    setBlockDefaults(context, qualifiers);
  } else {
    checkSite(context, qualifiers, site);
    applyLayouts(context, qualifiers, site);
    if (site === Site.StageInput) context.workgroup.declare(qualifiers);
    context.registry.storages[storage]?.afterLayout?.(context, span, qualifiers);
  }
}

/** `precise a, b;` and its like. */
function parseRequalification(parser: Parser, qualifiers: Qualifiers): void {
  do requalify(parser.context, qualifiers, parser.takeName());
  while (parser.accept(TokenKind.Comma));
  parser.expect(TokenKind.Semicolon);
}

function parsePrecision(parser: Parser): void {
  parser.advance();
  const { text } = parser.token;
  if (!['highp', 'mediump', 'lowp'].includes(text)) parser.fail("'highp', 'mediump' or 'lowp'");
  parser.advance();
  const { start } = parser;
  declarePrecision(parser.context, text, parseType(parser), parser.spanFrom(start));
  parser.expect(TokenKind.Semicolon);
}

/** Handles the declarations that have no type after their qualifiers, and says whether this is one. */
function parseUntyped(parser: Parser, qualifiers: Qualifiers): boolean {
  if (parser.at(TokenKind.Semicolon)) {
    applyStandalone(parser, qualifiers);
    parser.advance();
    return true;
  }
  if (!parser.at(TokenKind.Identifier)) return false;
  const next = parser.peek();
  if (next === TokenKind.LeftBrace || (next === TokenKind.Semicolon && qualifiers.layoutItem('buffer_reference')))
    parseBlock(parser, qualifiers);
  else if ((next === TokenKind.Semicolon || next === TokenKind.Comma) && !atType(parser))
    parseRequalification(parser, qualifiers);
  else return false;
  return true;
}

/**
 * Parses a declaration, with what initialises its locals going to `statements`. Returns false if a local one turns out
 * to be an expression that starts with a constructor, whose type is then pending.
 */
export function parseDeclaration(parser: Parser, statements: Statement[]): boolean {
  const { context, start } = parser;
  if (parser.at(TokenKind.Precision)) {
    parsePrecision(parser);
    return true;
  }
  const attributes = parseAttributes(parser);
  const qualifiers = parseQualifiers(parser);
  if (qualifiers !== NO_QUALIFIERS && parseUntyped(parser, qualifiers)) return true;
  const type = parseType(parser);
  if (parser.at(TokenKind.LeftParen) && qualifiers === NO_QUALIFIERS && context.scopes.depth > 0) {
    parser.pendingType = { type, start };
    return false;
  }
  if (parser.accept(TokenKind.Semicolon)) {
    const idle = qualifiers.layout.find(({ rule }) => !(rule.sites & ~(Site.StageInput | Site.StageOutput)));
    if (idle) context.error(idle, `'${idle.text}' does not apply to a type`);
    return true;
  }
  const name = parser.takeName();
  if (parser.at(TokenKind.LeftParen)) parseFunction(parser, qualifiers, type, name, attributes);
  else if (attributes.length > 0) parser.fail("'(', since only a function can have attributes");
  else parseVariables(parser, qualifiers, type, name, statements);
  return true;
}

function parseGlobal(parser: Parser, statements: Statement[]): void {
  if (parser.at(TokenKind.Semicolon)) {
    requireVersion(parser.context, { desktop: 460, es: 0, gate: [] }, parser.span(), "a ';' that ends no declaration");
    parser.advance();
  } else {
    parseDeclaration(parser, statements);
  }
}

export function parseShader(parser: Parser): void {
  while (!parser.at(TokenKind.End)) parser.recovering(parseGlobal, parser.context.startUpStatements);
}
