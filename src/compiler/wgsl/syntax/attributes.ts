import { counted, didYouMean } from '../../../base/words.js';
import { type Attribute, NO_ATTRIBUTES, type Word } from './ast.js';
import { parseExpression } from './expressions.js';
import type { Parser } from './parser.js';
import { Token } from './tokens.js';

/** The least and the most arguments of each attribute. */
// biome-ignore format: a table
const COUNTS: Readonly<Record<string, readonly [number, number]>> = {
  align: [1, 1], binding: [1, 1], blend_src: [1, 1], builtin: [1, 2], compute: [0, 0], diagnostic: [2, 2],
  fragment: [0, 0], group: [1, 1], id: [1, 1], interpolate: [1, 2], invariant: [0, 0], location: [1, 1],
  must_use: [0, 0], size: [1, 1], subgroup_size: [1, 1], vertex: [0, 0], workgroup_size: [1, 3],
};

/** The name of a diagnostic rule may have two parts. */
function parseWord(parser: Parser): Word {
  const first = parser.word('a name');
  if (!parser.accept(Token.Dot)) return first;
  const second = parser.word('a name');
  return { text: `${first.text}.${second.text}`, start: first.start, end: second.end };
}

/** From the name on. A `diagnostic` directive has this form too. */
export function parseAttribute(parser: Parser): Attribute {
  const { start, text: name } = parser;
  if (!Object.hasOwn(COUNTS, name)) {
    if (!parser.is(Token.Name)) parser.expected('the name of an attribute');
    parser.fail(`there is no attribute '@${name}'${didYouMean(name, Object.keys(COUNTS))}`);
  }
  parser.advance();
  const [least, most] = COUNTS[name];
  const takesWords = name === 'builtin' || name === 'interpolate' || name === 'diagnostic';
  if (most === 0 && parser.is(Token.LeftParen)) parser.fail(`'@${name}' takes no arguments`);
  if (most > 0) parser.expect(Token.LeftParen, `after '@${name}'`);
  const words = takesWords ? parser.list(Token.RightParen, 'after the arguments', parseWord) : [];
  const operands = most > 0 && !takesWords ? parser.list(Token.RightParen, 'after the arguments', parseExpression) : [];
  const attribute = { name, start, end: parser.end, arguments: operands, words };
  const count = words.length + operands.length;
  if (count < least || count > most)
    parser.fail(`'@${name}' takes ${least < most ? `${least} to ` : ''}${counted(most, 'argument')}`, attribute);
  return attribute;
}

export function parseAttributes(parser: Parser): readonly Attribute[] {
  if (!parser.is(Token.At)) return NO_ATTRIBUTES;
  const attributes: Attribute[] = [];
  while (parser.accept(Token.At)) attributes.push(parseAttribute(parser));
  return attributes;
}
