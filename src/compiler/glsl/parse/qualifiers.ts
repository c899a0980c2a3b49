import type { Expression } from '../../semantics/tree.js';
import { ERROR } from '../../semantics/types.js';
import type { Attribute } from '../check/attributes.js';
import { addLayoutItem } from '../check/layouts.js';
import {
  addWord,
  checkOrder,
  FIRST_WITH_ANY_ORDER,
  NO_QUALIFIERS,
  type QualifierRule,
  Qualifiers,
} from '../check/qualifiers.js';
import { type Gate, Meaning } from '../check/records.js';
import { type Availability, requireVersion } from '../check/versions.js';
import { TokenKind } from '../preprocess/tokens.js';
import { parseOperand } from './expressions.js';
import type { Parser } from './parser.js';
import type { QualifierSyntax } from './syntax.js';

function qualifierAt(parser: Parser): { readonly rule: QualifierRule; readonly gate: Gate } | null {
  const { context, token } = parser;
  if (parser.kind !== TokenKind.Identifier || context.scopes.find(token.word)) return null;
  const entry = context.predeclared(token);
  if (entry?.meaning !== Meaning.Qualifier) return null;
  // Some are constructors too, and one of an extension that is off may be a name that the shader has not declared.
  return !entry.rule.hasSyntax && parser.peek() === TokenKind.LeftParen ? null : entry;
}

export const atQualifier = (parser: Parser): boolean =>
  parser.kind === TokenKind.Layout || qualifierAt(parser) !== null;

/** One or more items between commas, up to and with `closing`. */
export function parseList<Item>(parser: Parser, opening: TokenKind, closing: TokenKind, parseItem: () => Item): Item[] {
  const items: Item[] = [];
  parser.expect(opening);
  do items.push(parseItem());
  while (parser.accept(TokenKind.Comma));
  parser.expect(closing);
  return items;
}

const LAYOUT_EXPRESSIONS: Availability = { desktop: 440, es: 0, gate: ['GL_ARB_enhanced_layouts'] };

function parseLayoutValue(parser: Parser): Expression {
  const isNamed = parser.at(TokenKind.Identifier);
  const operand = parseOperand(parser);
  if (isNamed && operand.value.type !== ERROR)
    requireVersion(parser.context, LAYOUT_EXPRESSIONS, operand, 'a value other than a number');
  return operand.value;
}

function parseLayout(parser: Parser, qualifiers: Qualifiers): void {
  parser.advance();
  parseList(parser, TokenKind.LeftParen, TokenKind.RightParen, () => {
    const name = parser.takeName('a layout qualifier');
    addLayoutItem(parser.context, qualifiers, name, parser.accept(TokenKind.Assign) ? parseLayoutValue(parser) : null);
  });
}

export function parseQualifiers(parser: Parser): Qualifiers {
  let qualifiers = NO_QUALIFIERS;
  for (let entry = qualifierAt(parser); entry || parser.at(TokenKind.Layout); entry = qualifierAt(parser)) {
    if (qualifiers === NO_QUALIFIERS) qualifiers = new Qualifiers();
    if (!entry) {
      parseLayout(parser, qualifiers);
      continue;
    }
    const name = parser.takeName();
    if (entry.gate) parser.context.dialect.require(entry.gate, name, `'${name.text}'`);
    addWord(parser.context, qualifiers, name, entry.rule);
    if (entry.rule.hasSyntax) (entry.rule as QualifierSyntax).parse(parser, qualifiers, name);
  }
  if (qualifiers.words.length > 1 && parser.context.dialect.version < FIRST_WITH_ANY_ORDER)
    checkOrder(parser.context, qualifiers);
  return qualifiers;
}

const NO_ATTRIBUTES: readonly Attribute[] = [];

/** Any `[[...]]`. */
export function parseAttributes(parser: Parser): readonly Attribute[] {
  let attributes = NO_ATTRIBUTES;
  while (parser.at(TokenKind.LeftBracket) && parser.peek() === TokenKind.LeftBracket) {
    parser.advance();
    const more = parseList(parser, TokenKind.LeftBracket, TokenKind.RightBracket, (): Attribute => {
      const name = parser.takeName('an attribute');
      if (!parser.accept(TokenKind.LeftParen)) return { name, value: null };
      const { value } = parseOperand(parser);
      parser.expect(TokenKind.RightParen);
      return { name, value };
    });
    parser.expect(TokenKind.RightBracket);
    attributes = attributes.length === 0 ? more : attributes.concat(more);
  }
  return attributes;
}
