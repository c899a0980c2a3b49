import { Kind } from '../../semantics/tree.js';
import { ERROR, isIntegerScalar } from '../../semantics/types.js';
import type { Capability } from '../../spirv/generated/enums.js';
import type { Attribute } from '../check/attributes.js';
import type { Instruction } from '../check/intrinsics.js';
import { stringValue } from '../check/literals.js';
import { addLayoutItem, addWord, NO_QUALIFIERS, type QualifierRule, Qualifiers } from '../check/qualifiers.js';
import type { Name } from '../check/scopes.js';
import { TokenKind } from '../preprocess/tokens.js';
import { type Gate, Meaning } from '../records.js';
import { parseOperand } from './expressions.js';
import type { Parser } from './parser.js';

function qualifierAt(parser: Parser): { readonly rule: QualifierRule; readonly gate: Gate } | null {
  const { context, token } = parser;
  if (parser.kind !== TokenKind.Identifier || context.scopes.find(token.word)) return null;
  const entry = context.predeclared(token);
  if (entry?.meaning !== Meaning.Qualifier) return null;
  return token.text === 'nonuniformEXT' && parser.peek() === TokenKind.LeftParen ? null : entry;
}

export const atQualifier = (parser: Parser): boolean =>
  parser.kind === TokenKind.Layout || qualifierAt(parser) !== null;

/** One or more items between commas, up to and with `closing`. */
function parseList<Item>(parser: Parser, opening: TokenKind, closing: TokenKind, parseItem: () => Item): Item[] {
  const items: Item[] = [];
  parser.expect(opening);
  do items.push(parseItem());
  while (parser.accept(TokenKind.Comma));
  parser.expect(closing);
  return items;
}

function parseLayout(parser: Parser, qualifiers: Qualifiers): void {
  parser.advance();
  parseList(parser, TokenKind.LeftParen, TokenKind.RightParen, () => {
    const name = parser.takeName('a layout qualifier');
    addLayoutItem(
      parser.context,
      qualifiers,
      name,
      parser.accept(TokenKind.Assign) ? parseOperand(parser).value : null,
    );
  });
}

function parseString(parser: Parser): string {
  if (!parser.at(TokenKind.String)) parser.fail('a string');
  const text = stringValue(parser.token);
  parser.advance();
  return text;
}

function parseNumberOf(parser: Parser, what: string): number {
  const operand = parseOperand(parser);
  const { value } = operand;
  const number = value.kind === Kind.Constant && isIntegerScalar(value.type) ? Number(value.bits) : -1;
  if ((number < 0 || number > 0x7fff_ffff) && value.type !== ERROR)
    parser.context.error(operand, `expected the number of ${what}`);
  return number;
}

/** What follows `spirv_instruction`. */
function parseInstruction(parser: Parser, keyword: Name): Instruction {
  let id = -1;
  let set: string | null = null;
  let extensions: string[] = [];
  let capabilities: Capability[] = [];
  const parseBracketed = <Item>(parseItem: () => Item): Item[] =>
    parseList(parser, TokenKind.LeftBracket, TokenKind.RightBracket, parseItem);
  parseList(parser, TokenKind.LeftParen, TokenKind.RightParen, () => {
    const key = parser.token.text;
    if (!['id', 'set', 'extensions', 'capabilities'].includes(key))
      parser.fail("'id', 'set', 'extensions' or 'capabilities'");
    parser.advance();
    parser.expect(TokenKind.Assign);
    if (key === 'id') id = Math.max(0, parseNumberOf(parser, 'an instruction'));
    else if (key === 'set') set = parseString(parser);
    else if (key === 'extensions') extensions = parseBracketed(() => parseString(parser));
    else capabilities = parseBracketed(() => parseNumberOf(parser, 'a capability'));
  });
  if (id < 0) parser.context.error(keyword, "'spirv_instruction' needs an 'id'");
  else if (set === null && id > 0xffff) parser.context.error(keyword, 'an opcode can be at most 65535');
  return { id, set, needs: { extensions, capabilities } };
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
    if (name.text === 'spirv_instruction') qualifiers.instruction = parseInstruction(parser, name);
  }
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
