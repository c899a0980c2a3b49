// Rules that both Make and Ninja read. Where no spelling suits both, it is Make's: Ninja then sees the names of files
// that do not exist and builds again, where Make would stop, or drop the rule in silence.
import { resolve, sep } from 'node:path';
import { check } from '../../base/checks.js';

/** Make finds these before it expands a rule, so they must come out of a function. */
const hidden = (text: string): string => `$(strip ${text})`;

/** Backslashes are literal, except in a run that ends at a character which is escaped. */
const escaping = (path: string, special: RegExp): string =>
  path.replace(new RegExp(`(\\\\*)(${special.source})`, 'g'), '$1$1\\$2');

function escaped(path: string, separator: string): string {
  check(!/[\r\n]/.test(path), `a depfile cannot name ${JSON.stringify(path)}, which has a line break`);
  // Windows takes either slash, and Make takes only this one.
  const portable = separator === '\\' ? path.replaceAll('\\', '/') : path;
  check(!portable.endsWith('\\'), `a depfile cannot name '${path}', which ends in a backslash`);
  // A drive's colon needs no escape. Neither do brackets, which Make takes as they are if they match no other file.
  return (
    escaping(portable.replaceAll('$', '$$$$'), /[ \t#;*?]|(?<!^[A-Za-z]):|:(?![\\/])/)
      .replaceAll('\\;', hidden)
      .replaceAll('\t', '$(subst x,,x\tx)')
      // `a&:` would be a group of targets.
      .replace(/&$/, '[&]')
      .replace(/^(?=(define|undefine|export|override|private)$)/, './')
  );
}

/** A path as the target of a rule, where `%` would make a pattern, and `=` an assignment. */
export function escapeForMake(path: string, separator: string = sep): string {
  return escaping(escaped(path, separator), /%/).replaceAll('=', hidden);
}

function prerequisite(path: string, index: number): string {
  // Make would take `~` for a home folder, even after `./`.
  const text = escaping(escaped(path.startsWith('~') ? resolve(path) : path, sep), /\|/);
  // Make looks for an assignment in the first word, and at the start of the second.
  return index === 0 || /^.?=/.test(path) ? text.replaceAll('=', hidden) : text;
}

/** `target` is already escaped. */
export function makeRule(target: string, prerequisites: Iterable<string>): string {
  return `${[`${target}:`, ...Array.from(prerequisites, prerequisite)].join(' ')}\n`;
}
