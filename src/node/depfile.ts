import { sep } from 'node:path';
import { SpvkitError } from '../base/error.js';

/** A path as Make and Ninja read it in a rule. */
export function escapeForMake(path: string, separator: string = sep): string {
  if (/[\r\n]/.test(path))
    throw new SpvkitError(`a depfile cannot name ${JSON.stringify(path)}, which has a line break`);
  // Windows takes either slash, and Make takes only this one.
  const portable = separator === '\\' ? path.replaceAll('\\', '/') : path;
  // Backslashes are literal, except in a run that ends at a character which can be escaped. A drive's colon needs no escape.
  return portable.replace(/(\\*)([ \t#]|(?<!^[A-Za-z]):|:(?![\\/]))/g, '$1$1\\$2').replaceAll('$', '$$$$');
}

/** `target` is already escaped. */
export function makeRule(target: string, prerequisites: Iterable<string>): string {
  return `${[`${target}:`, ...Array.from(prerequisites, (path) => escapeForMake(path))].join(' ')}\n`;
}
