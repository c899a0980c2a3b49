// Turns the log of a dispatch into the text of its `debugPrintfEXT` calls.
import { Limit } from '../../base/limits.js';
import { type NumberFormat, NumberKind, type Scalar } from '../../numeric/formats.js';
import { toNumber, wrap } from '../../numeric/scalar.js';
import type { PrintSite } from '../lower/plan.js';
import { theHeap } from './heap.js';

const SPECIFIER = /%%|%([-+ #0]*)(\d{0,3})(?:\.(\d{0,2}))?l?(?:v[2-4])?l?([diouxXaAeEfFgG])l?/g;

const exponential = (size: number, digits: number): string =>
  size.toExponential(digits).replace(/(?<=e[+-])\d$/, '0$&');
const fixed = (size: number, digits: number): string =>
  size < 1e21 ? size.toFixed(digits) : BigInt(size) + (0).toFixed(digits).slice(1);

function hexadecimal(size: number): string {
  const exponent = size === 0 ? 0 : Math.floor(Math.log2(size));
  return `0x${(size / 2 ** exponent).toString(16)}p${exponent < 0 ? '' : '+'}${exponent}`;
}

function magnitudeText(size: number, conversion: string, precision = 6): string {
  if (!Number.isFinite(size)) return Number.isNaN(size) ? 'nan' : 'inf';
  if (conversion !== 'g')
    return conversion === 'a' ? hexadecimal(size) : (conversion === 'e' ? exponential : fixed)(size, precision);
  const digits = Math.max(precision, 1) - 1;
  const exponent = Number(size.toExponential(digits).split('e')[1]);
  const text =
    exponent < -4 || exponent > digits ? exponential(size, digits) : fixed(size, Math.min(digits - exponent, 100));
  return text.replace(/(\.\d*?)0*(e|$)/, (_, kept: string, rest: string) => (kept === '.' ? '' : kept) + rest);
}

/** As C's `printf` writes it. */
function convert(
  format: NumberFormat,
  value: Scalar,
  flags: string,
  width: number,
  precision: number | undefined,
  letter: string,
): string {
  const conversion = letter.toLowerCase();
  const number = toNumber(format, value);
  const isInteger = 'dioux'.includes(conversion) && Number.isFinite(number);
  const exact = format.kind === NumberKind.Float ? Math.trunc(number) : value;
  const integer = isInteger
    ? ('di'.includes(conversion) ? BigInt.asIntN : BigInt.asUintN)(Math.max(format.width, 32), BigInt(exact))
    : 0n;
  const isNegative = isInteger ? integer < 0 : number < 0 || Object.is(number, -0);
  const digits = isInteger
    ? (isNegative ? -integer : integer).toString({ o: 8, x: 16 }[conversion] ?? 10).padStart(precision ?? 0, '0')
    : magnitudeText(Math.abs(number), conversion, precision);
  const sign = isNegative ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
  const prefix = sign + (flags.includes('#') ? ({ o: '0', x: '0x' }[conversion] ?? '') : '');
  const text = flags.includes('-')
    ? (prefix + digits).padEnd(width)
    : (prefix + digits.padStart(flags.includes('0') ? width - prefix.length : 0, '0')).padStart(width);
  return letter === conversion ? text : text.toUpperCase();
}

function formatCall({ format: text, args }: PrintSite, words: Uint32Array): string {
  let at = 0;
  let next = 0;
  const take = (format: NumberFormat): Scalar =>
    wrap(format, format.width === 64 ? BigInt(words[at++]) | (BigInt(words[at++]) << 32n) : words[at++]);
  return text.replace(
    SPECIFIER,
    (whole, flags: string, width: string, precision: string | undefined, letter: string | undefined) => {
      if (!letter || next === args.length) return letter ? whole : '%';
      const { format, count } = args[next++];
      const one = (): string =>
        convert(
          format,
          take(format),
          flags,
          Number(width),
          precision === undefined ? undefined : Number(precision),
          letter,
        );
      return Array.from({ length: count }, one).join(', ');
    },
  );
}

/** In the order of workgroups, then of invocations, then of time, whichever threads ran them. */
export function printedText(log: number, sites: readonly PrintSite[]): string[] {
  if (sites.length === 0) return [];
  const words = theHeap().words(log, Limit.PrintedBytes / 4);
  const records: Uint32Array[] = [];
  for (let at = 1; words[at] > 0; at += words[at]) records.push(words.subarray(at, at + words[at]));
  const [x, y, z, site, invocation] = [1, 2, 3, 4, 5];
  records.sort((a, b) => a[z] - b[z] || a[y] - b[y] || a[x] - b[x] || a[invocation] - b[invocation]);
  const printed = records.map((record) => formatCall(sites[record[site]], record.subarray(invocation + 1)));
  if (words[0] + 4 > Limit.PrintedBytes) printed.push(`(more was printed than fits in ${Limit.PrintedBytes} bytes)`);
  return printed;
}
