import { POISON, zeroOf } from '../../semantics/constants.js';
import type { Statement } from '../../semantics/program.js';
import { Kind } from '../../semantics/tree.js';
import { Access, ERROR, Trait, type Type, TypeKind, VOID } from '../../semantics/types.js';
import { applyFunctionAttributes } from '../check/attributes.js';
import { declareBlock, declareReference, setBlockDefaults } from '../check/blocks.js';
import { fromParts } from '../check/constructors.js';
import type { Operand } from '../check/context.js';
import { declareFunction, type ParameterDeclaration } from '../check/functions.js';
import { undeclared } from '../check/names.js';
import { checkSite, NO_QUALIFIERS, type Qualifiers, Site, Storage } from '../check/qualifiers.js';
import type { Name } from '../check/scopes.js';
import { quoted } from '../check/type-names.js';
import { declareVariable } from '../check/variables.js';
import { TokenKind } from '../preprocess/tokens.js';
import { parseOperand } from './expressions.js';
import type { Parser } from './parser.js';
import { parseAttributes, parseQualifiers } from './qualifiers.js';
import { parseFunctionBody } from './statements.js';
import { atType, parseArraySuffix, parseLengths, parseMembers, parseType } from './types.js';

export function parseInitializer(parser: Parser, type: Type): Operand {
  if (!parser.at(TokenKind.LeftBrace)) return parseOperand(parser);
  const { context, start } = parser;
  const hasParts =
    (type.kind >= TypeKind.Vector && type.kind <= TypeKind.Struct) || type.kind === TypeKind.CooperativeVector;
  const parts: Operand[] = [];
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
    const qualifiers = parseQualifiers(parser);
    const base = parseType(parser);
    const name = parser.at(TokenKind.Identifier) ? parser.takeName() : null;
    parameters.push({ qualifiers, type: parseArraySuffix(parser, base), name, start, end: parser.previousEnd });
  } while (parser.accept(TokenKind.Comma));
  if (!parser.accept(TokenKind.RightParen)) parser.fail("',' or ')'");
  return parameters.length === 1 && parameters[0].type === VOID && !parameters[0].name ? [] : parameters;
}

function parseFunction(parser: Parser, qualifiers: Qualifiers, result: Type, name: Name): void {
  const { context } = parser;
  let parameters: ParameterDeclaration[];
  try {
    parameters = parseParameters(parser);
  } catch (failure) {
    context.poison(name);
    throw failure;
  }
  applyFunctionAttributes(context, parseAttributes(parser));
  const hasBody = parser.at(TokenKind.LeftBrace) && context.scopes.depth === 0;
  if (!hasBody && !parser.at(TokenKind.Semicolon))
    parser.fail(context.scopes.depth === 0 ? "'{' or ';'" : "';', since a function cannot be defined inside another");
  const definition = declareFunction(context, { qualifiers, result, name, parameters }, hasBody);
  if (hasBody) parseFunctionBody(parser, definition);
  else parser.advance();
}

function whyNoBlock(depth: number, storage: Storage): string | null {
  if (depth > 0) return 'a block must be declared outside functions';
  if (storage === Storage.Shared) return 'blocks in shared memory (GL_EXT_shared_memory_block) are not supported yet';
  return storage === Storage.Uniform || storage === Storage.Buffer
    ? null
    : "a block in a compute shader must be 'uniform' or 'buffer'";
}

function parseBlock(parser: Parser, qualifiers: Qualifiers): void {
  const { context } = parser;
  const name = parser.takeName();
  const reference = qualifiers.layoutItem('buffer_reference') ? declareReference(context, qualifiers, name) : null;
  if (reference && parser.accept(TokenKind.Semicolon)) return;
  const members = parseMembers(parser);
  const instance = parser.at(TokenKind.Identifier) ? { name: parser.takeName(), lengths: parseLengths(parser) } : null;
  const reason = whyNoBlock(context.scopes.depth, qualifiers.storage);
  if (reason) {
    context.error(name, reason);
    for (const each of instance ? [instance] : members) context.poison(each.name);
  } else {
    declareBlock(context, qualifiers, name, members, instance, reference);
  }
  parser.expect(TokenKind.Semicolon);
}

/** `layout(...) in;` and its like. */
function applyStandalone(parser: Parser, qualifiers: Qualifiers): void {
  const { context } = parser;
  const span = qualifiers.words[0] ?? qualifiers.layout[0] ?? parser.span();
  if (context.scopes.depth > 0) context.error(span, 'these qualifiers declare nothing');
  else if (qualifiers.storage === Storage.Uniform || qualifiers.storage === Storage.Buffer)
    setBlockDefaults(context, qualifiers);
  else if (qualifiers.storage !== Storage.In)
    context.error(span, "qualifiers on their own must be for 'in', 'uniform' or 'buffer'");
  else checkSite(context, qualifiers, Site.StageInput);
  if (qualifiers.storage === Storage.In) context.workgroup.declare(qualifiers);
}

/** `precise a, b;` */
function parseRequalification(parser: Parser): void {
  const { context } = parser;
  do {
    const name = parser.takeName();
    const binding = context.scopes.find(name.word);
    if (binding?.value?.kind === Kind.Reference) binding.value.variable.access |= Access.Precise;
    else if (!binding) undeclared(context, name, 'name');
  } while (parser.accept(TokenKind.Comma));
  parser.expect(TokenKind.Semicolon);
}

function parsePrecision(parser: Parser): void {
  parser.advance();
  if (!['highp', 'mediump', 'lowp'].includes(parser.token.text)) parser.fail("'highp', 'mediump' or 'lowp'");
  parser.advance();
  parseType(parser);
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
  else if (
    qualifiers.access === Access.Precise &&
    (next === TokenKind.Semicolon || next === TokenKind.Comma) &&
    !atType(parser)
  )
    parseRequalification(parser);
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
  const qualifiers = parseQualifiers(parser);
  if (qualifiers !== NO_QUALIFIERS && parseUntyped(parser, qualifiers)) return true;
  const type = parseType(parser);
  if (parser.at(TokenKind.LeftParen) && qualifiers === NO_QUALIFIERS && context.scopes.depth > 0) {
    parser.pendingType = { type, start };
    return false;
  }
  if (parser.accept(TokenKind.Semicolon)) return true;
  const name = parser.takeName();
  if (parser.at(TokenKind.LeftParen)) parseFunction(parser, qualifiers, type, name);
  else parseVariables(parser, qualifiers, type, name, statements);
  return true;
}

function parseGlobal(parser: Parser, statements: Statement[]): void {
  if (!parser.accept(TokenKind.Semicolon)) parseDeclaration(parser, statements);
}

export function parseShader(parser: Parser): void {
  while (!parser.at(TokenKind.End)) parser.recovering(parseGlobal, parser.context.startUpStatements);
}
