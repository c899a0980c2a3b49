// Numbers and lists as people type them.
import { check } from '../../base/checks.js';

/** A value before it has a format. Only a whole number that a double cannot hold is a `bigint`. */
export type Literal = number | bigint | boolean;

const WORDS = new Map<string, Literal>([
  ['true', true],
  ['false', false],
]);

/** Undefined for anything but a number, `inf`, `nan`, `true` or `false`. Capitals change nothing. */
export function parseScalar(typed = ''): Literal | undefined {
  // Typeset text has a minus sign of its own.
  const text = typed.replace('\u2212', '-');
  const number = /^[-+.\d]/.test(text) ? Number(text) : Number.NaN;
  if (!Number.isNaN(number))
    return Number.isSafeInteger(number) || !/^([-+]?\d+|0x[\da-f]+)$/i.test(text) ? number : BigInt(text);
  if (/^[-+]?nan$/i.test(text)) return Number.NaN;
  if (/^[-+]?inf(inity)?$/i.test(text)) return text[0] === '-' ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  return WORDS.get(text.toLowerCase());
}

/** `1,2,3`, `1 2 3` or `[1, 2, 3]`. Undefined for what is no list, and an error for one that has two readings. */
export function parseList(text: string): Literal[] | undefined {
  const items = text.replace(/[[\]]/g, ' ').trim().replace(/[,;]$/, '').trim();
  const values = items.split(/[,;]/).flatMap((part) => part.trim().split(/\s+/).map(parseScalar));
  if (values.includes(undefined)) return undefined;
  check(
    !(/\d,\d/.test(text) && /;|\d[ \t]+[-+.\d]/.test(text)),
    'may have decimal commas: write 1.5 for 1,5, and put the same separator between all values',
  );
  return values as Literal[];
}

/** One to three counts of workgroups, such as `64`, `8,8`, `8 8` or `8x8`. */
export function parseGroups(text: string): [number, number, number] | undefined {
  if (!/^\d+(( *[,x] *| +)\d+){0,2}$/.test(text)) return undefined;
  const [x, y = 1, z = 1] = text.split(/\D+/).map(Number);
  return [x, y, z];
}
