import { check } from '../../../base/checks.js';
import { readText } from '../../node/files.js';

// A backslash escapes only a blank or a quote, so that Windows paths need no care.
const PIECE = String.raw`\\([ \t"'])|"((?:\\"|[^"])*)"|'([^']*)'`;

function wordsIn(path: string): string[] {
  const piece = new RegExp(PIECE, 'g');
  // `\s` takes in a byte-order mark.
  const words = readText(path).match(new RegExp(`(?:${PIECE}|\\S)+`, 'g')) ?? [];
  return words.map((word) => {
    check(!/["']/.test(word.replace(piece, '')), `a quote in the response file '${path}' is never closed`);
    return word.replace(piece, (_, escaped, double, single) => escaped ?? double?.replaceAll('\\"', '"') ?? single);
  });
}

/** Puts the words in the file in place of each `@file`. `open` are the files that lead to these words. */
export function expandResponseFiles(words: readonly string[], open: readonly string[] = []): string[] {
  return words.flatMap((word) => {
    if (!/^@./.test(word)) return word;
    const path = word.slice(1);
    check(!open.includes(path), `the response file '${path}' names itself`);
    return expandResponseFiles(wordsIn(path), [...open, path]);
  });
}
