import { Limit } from '../../../base/limits.js';
import type { Lexicon } from './lexicon.js';
import { Token, TokenKind } from './tokens.js';

const enum Char {
  Tab = 9,
  LineFeed = 10,
  Return = 13,
  Space = 32,
  Quote = 34,
  Star = 42,
  Plus = 43,
  Minus = 45,
  Dot = 46,
  Slash = 47,
  Zero = 48,
  Nine = 57,
  Backslash = 92,
  Underscore = 95,
  A = 97,
  E = 101,
  X = 120,
  Z = 122,
  ToLower = 32,
}

const isDigit = (code: number): boolean => code >= Char.Zero && code <= Char.Nine;
const isLetter = (code: number): boolean =>
  ((code | Char.ToLower) >= Char.A && (code | Char.ToLower) <= Char.Z) || code === Char.Underscore;
const isLineBreak = (code: number): boolean => code === Char.LineFeed || code === Char.Return;

function wordEnd(text: string, start: number, end: number): number {
  let at = start;
  for (; at < end; at++) {
    const code = text.charCodeAt(at);
    if (!isLetter(code) && !isDigit(code)) break;
  }
  return at;
}

/** Takes in everything that could belong to a number, so that a bad suffix is one error and not two tokens. */
function numberEnd(text: string, start: number, end: number): number {
  let at = wordEnd(text, start, end);
  if (at > start + 1 && (text.charCodeAt(start + 1) | Char.ToLower) === Char.X) return at;
  // After a suffix or an exponent, a point starts a swizzle.
  if (at < end && text.charCodeAt(at) === Char.Dot && !/\D/.test(text.slice(start, at)))
    at = wordEnd(text, at + 1, end);
  if (at === end || (text.charCodeAt(at - 1) | Char.ToLower) !== Char.E) return at;
  const sign = text.charCodeAt(at);
  return sign === Char.Plus || sign === Char.Minus ? wordEnd(text, at + 1, end) : at;
}

/** The index after the closing quote, or -1 if the line has none. */
function stringEnd(text: string, start: number, end: number): number {
  for (let at = start + 1; at < end && !isLineBreak(text.charCodeAt(at)); at++) {
    if (text.charCodeAt(at) === Char.Quote) return at + 1;
    if (text.charCodeAt(at) === Char.Backslash) at++;
  }
  return -1;
}

function lineEnd(text: string, start: number, end: number): number {
  let at = start;
  while (at < end && !isLineBreak(text.charCodeAt(at))) at++;
  return at;
}

function commentEnd(text: string, start: number, end: number): number {
  const closing = text.indexOf('*/', start + 2);
  return closing < 0 ? end : closing + 2;
}

function blankEnd(text: string, start: number, end: number): number {
  let at = start;
  while (at < end) {
    const code = text.charCodeAt(at);
    if (code === Char.Space || (code >= Char.Tab && code <= Char.Return)) at++;
    else if (code !== Char.Slash || at + 1 === end) break;
    else if (text.charCodeAt(at + 1) === Char.Slash) at = lineEnd(text, at, end);
    else if (text.charCodeAt(at + 1) === Char.Star) at = commentEnd(text, at, end);
    else break;
  }
  return at;
}

/** Scans part of a text whose continued lines are already joined. It stops just past the limit on tokens. */
export function scan(text: string, start: number, end: number, lexicon: Lexicon): Token[] {
  const tokens: Token[] = [];
  const { punctuators, spellings } = lexicon;
  for (let previous = start, at = blankEnd(text, start, end); at < end; at = blankEnd(text, previous, end)) {
    if (tokens.length > Limit.SourceTokens) break;
    const code = text.charCodeAt(at);
    const followsSpace = at > previous;
    if (isLetter(code)) {
      previous = wordEnd(text, at + 1, end);
      const word = lexicon.wordOf(text.slice(at, previous));
      const kind = word <= TokenKind.False - TokenKind.If ? TokenKind.If + word : TokenKind.Identifier;
      tokens.push(new Token(kind, spellings[word], word, at, previous, followsSpace));
      continue;
    }
    let kind: TokenKind;
    if (isDigit(code) || (code === Char.Dot && at + 1 < end && isDigit(text.charCodeAt(at + 1)))) {
      kind = TokenKind.Number;
      previous = numberEnd(text, at, end);
    } else if (code === Char.Quote) {
      previous = stringEnd(text, at, end);
      kind = previous < 0 ? TokenKind.Invalid : TokenKind.String;
      if (previous < 0) previous = lineEnd(text, at, end);
    } else {
      // Every start of a punctuator is one too, so the longest is found a character at a time.
      kind = punctuators.get(text[at]) ?? TokenKind.Invalid;
      previous = at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);
      while (kind >= TokenKind.Bang && previous < end) {
        const longer = punctuators.get(text.slice(at, previous + 1));
        if (longer === undefined) break;
        kind = longer;
        previous++;
      }
    }
    tokens.push(new Token(kind, text.slice(at, previous), -1, at, previous, followsSpace));
  }
  return tokens;
}
