import { Limit } from '../../../base/limits.js';
import { POISON } from '../../semantics/constants.js';
import type { Known } from '../../semantics/tree.js';
import { ERROR, Trait, type Type } from '../../semantics/types.js';
import { arrayOf, checkSize } from '../check/arrays.js';
import { declareStruct, type MemberDeclaration } from '../check/blocks.js';
import { undeclared } from '../check/names.js';
import { checkImageName } from '../check/opaque.js';
import { NO_QUALIFIERS } from '../check/qualifiers.js';
import { Meaning, type TypeArgument } from '../check/records.js';
import { ADDITIVE_PRECEDENCE, TokenKind } from '../preprocess/tokens.js';
import { parseInlineBuffer } from './blocks.js';
import { parseBinary, parseOperand } from './expressions.js';
import type { Parser } from './parser.js';
import { parseQualifiers } from './qualifiers.js';
import type { TypeSyntax } from './syntax.js';

const NO_LENGTHS: readonly never[] = [];

export function atType(parser: Parser): boolean {
  if (parser.kind !== TokenKind.Identifier) return parser.kind === TokenKind.Struct;
  const { context, token } = parser;
  const binding = context.scopes.find(token.word);
  if (binding) return binding.type !== null;
  const meaning = context.predeclared(token)?.meaning;
  return meaning !== undefined && meaning <= Meaning.TypeSyntax;
}

/** Any `[...]`, outermost first, with null for an empty pair. */
export function parseLengths(parser: Parser): readonly (Known | null)[] {
  if (!parser.at(TokenKind.LeftBracket)) return NO_LENGTHS;
  const lengths: (Known | null)[] = [];
  while (parser.accept(TokenKind.LeftBracket)) {
    const length = parser.at(TokenKind.RightBracket) ? null : parseOperand(parser);
    lengths.push(length && checkSize(parser.context, length.value, length, 'the length of an array'));
    parser.expect(TokenKind.RightBracket);
  }
  return lengths;
}

/** Makes an array of the type if `[...]` follows. */
export function parseArraySuffix(parser: Parser, element: Type): Type {
  if (!parser.at(TokenKind.LeftBracket)) return element;
  const { start } = parser;
  const { errorCount } = parser.context.reporter;
  const lengths = parseLengths(parser);
  return parser.context.reporter.errorCount > errorCount
    ? ERROR
    : arrayOf(parser.context, element, lengths, parser.spanFrom(start));
}

/** From `{` to `}`. */
export function parseMembers(parser: Parser): MemberDeclaration[] {
  const members: MemberDeclaration[] = [];
  parser.expect(TokenKind.LeftBrace);
  if (++parser.openBraces > Limit.TypeNesting)
    parser.context.reporter.fatal(parser.span(), `types are nested more than ${Limit.TypeNesting} deep`);
  do {
    const qualifiers = parseQualifiers(parser);
    if (parser.at(TokenKind.Struct))
      parser.context.error(parser.span(), 'a struct cannot be defined inside a struct or a block');
    const isInline = parser.at(TokenKind.LeftBrace) && qualifiers !== NO_QUALIFIERS;
    const base = isInline ? parseInlineBuffer(parser, qualifiers) : parseType(parser);
    do {
      const name = parser.takeName('the name of a member');
      members.push({ qualifiers: isInline ? NO_QUALIFIERS : qualifiers, type: parseArraySuffix(parser, base), name });
    } while (parser.accept(TokenKind.Comma));
    parser.expect(TokenKind.Semicolon);
  } while (!parser.at(TokenKind.RightBrace));
  parser.openBraces--;
  parser.advance();
  return members;
}

function parseStruct(parser: Parser): Type {
  const span = parser.span();
  parser.advance();
  const name = parser.at(TokenKind.Identifier) ? parser.takeName() : null;
  try {
    return declareStruct(parser.context, name, parseMembers(parser), name ?? span);
  } catch (failure) {
    if (name) parser.context.poison(name);
    throw failure;
  }
}

function parseTypeArgument(parser: Parser): TypeArgument {
  const { start } = parser;
  if (atType(parser)) {
    const type = parseType(parser);
    if (!parser.at(TokenKind.LeftParen)) return { type, value: null, start, end: parser.previousEnd };
    parser.pendingType = { type, start };
  }
  const value = parseBinary(parser, ADDITIVE_PRECEDENCE);
  return { type: value.type, value, start, end: parser.previousEnd };
}

function parseTypeArguments(parser: Parser): TypeArgument[] {
  const args: TypeArgument[] = [];
  parser.expect(TokenKind.Less);
  parser.nestExpression();
  do args.push(parseTypeArgument(parser));
  while (parser.accept(TokenKind.Comma));
  parser.expressionDepth--;
  if (!parser.accept(TokenKind.Greater)) parser.fail("',' or '>'");
  return args;
}

function parseNamedType(parser: Parser): Type {
  const { context } = parser;
  const name = parser.takeName('a type');
  const binding = context.scopes.find(name.word);
  if (binding?.type) return binding.type;
  const entry = binding ? null : context.predeclared(name);
  if (entry?.meaning !== Meaning.Type && entry?.meaning !== Meaning.Template && entry?.meaning !== Meaning.TypeSyntax) {
    if (!binding) undeclared(context, name, 'type');
    else if (binding.value !== POISON) context.error(name, `'${name.text}' is not a type`);
    if (parser.at(TokenKind.Less)) parseTypeArguments(parser);
    return ERROR;
  }
  if (entry.gate) context.dialect.require(entry.gate, name, `the type '${name.text}'`);
  if (entry.meaning === Meaning.TypeSyntax) return (entry as TypeSyntax).parse(parser, name);
  if (entry.meaning === Meaning.Type) {
    if (entry.type.id < 0) checkImageName(context, entry.type, name);
    return entry.type;
  }
  const args = parseTypeArguments(parser);
  return args.some(({ type }) => type.traits & Trait.Error)
    ? ERROR
    : entry.instantiate(context, args, parser.spanFrom(name.start));
}

export function parseType(parser: Parser): Type {
  return parseArraySuffix(parser, parser.at(TokenKind.Struct) ? parseStruct(parser) : parseNamedType(parser));
}
