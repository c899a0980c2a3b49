// Turns the log of a dispatch into the text of its `debugPrintfEXT` calls.
import { Limit } from '../../base/limits.js';
import { type NumberFormat, NumberKind, type Scalar } from '../../base/numeric/formats.js';
import { toNumber, wrap } from '../../base/numeric/scalar.js';
import type { PrintSite } from '../lower/plan.js';
import type { Heap } from './heap.js';

const SPECIFIER = /%%|%([-+ #0]*)(\d{0,3})(?:\.(\d{0,2}))?l?(?:v[2-4])?l?([diouxXaAeEfFgG])l?/g;

/** A finite size is this integer times two to this power. */
function binaryParts(size: number): [integer: bigint, power: number] {
  const [bits] = new BigUint64Array(Float64Array.of(size).buffer);
  const field = Number(bits >> 52n);
  return [BigInt.asUintN(52, bits) | (field > 0 ? 1n << 52n : 0n), Math.max(field, 1) - 1075];
}

/** The integer nearest to `size * base ** power`. C takes a tie to the even one, which `toFixed` does not. */
function roundScaled(size: number, base: bigint, power: number): bigint {
  const [integer, twos] = binaryParts(size);
  const factor = (sign: number): bigint =>
    (base ** BigInt(Math.max(sign * power, 0))) << BigInt(Math.max(sign * twos, 0));
  const [top, bottom] = [integer * factor(1), factor(-1)];
  const whole = top / bottom;
  return whole + BigInt(2n * (top % bottom) + (whole & 1n) > bottom);
}

function withPoint(text: string, digits: number): string {
  const padded = text.padStart(digits + 1, '0');
  return digits === 0 ? padded : `${padded.slice(0, -digits)}.${padded.slice(-digits)}`;
}

const exponentText = (exponent: number, length: number): string =>
  (exponent < 0 ? '-' : '+') + String(Math.abs(exponent)).padStart(length, '0');

const fixed = (size: number, digits: number): string => withPoint(String(roundScaled(size, 10n, digits)), digits);

function exponential(size: number, digits: number): string {
  const exponent = Number(size.toExponential(100).split('e')[1]);
  const text = String(roundScaled(size, 10n, digits - exponent));
  const carry = Number(text.length > digits + 1);
  return `${withPoint(text.slice(0, digits + 1), digits)}e${exponentText(exponent + carry, 2)}`;
}

const withoutTrailingZeros = (text: string): string =>
  text.replace(/(\.\w*?)0*([ep][+-]|$)/, (_, kept: string, rest: string) => (kept === '.' ? '' : kept) + rest);

function hexadecimal(size: number, digits: number | undefined): string {
  if (digits === undefined) return withoutTrailingZeros(hexadecimal(size, 13));
  const exponent = size === 0 ? 0 : binaryParts(size)[1] + 52;
  return `${withPoint(roundScaled(size, 2n, 4 * digits - exponent).toString(16), digits)}p${exponentText(exponent, 1)}`;
}

function magnitudeText(size: number, conversion: string, precision: number | undefined): string {
  if (!Number.isFinite(size)) return Number.isNaN(size) ? 'nan' : 'inf';
  if (conversion === 'a') return hexadecimal(size, precision);
  if (conversion !== 'g') return (conversion === 'e' ? exponential : fixed)(size, precision ?? 6);
  const digits = Math.max(precision ?? 6, 1) - 1;
  const text = exponential(size, digits);
  const exponent = Number(text.split('e')[1]);
  return withoutTrailingZeros(exponent < -4 || exponent > digits ? text : fixed(size, digits - exponent));
}

function integerText(size: bigint, conversion: string, precision = 1): string {
  return (size === 0n ? '' : size.toString({ o: 8, x: 16 }[conversion] ?? 10)).padStart(precision, '0');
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
    ? integerText(isNegative ? -integer : integer, conversion, precision)
    : magnitudeText(Math.abs(number), conversion, precision);
  const signFlag = 'oux'.includes(conversion) ? '' : (['+', ' '].find((flag) => flags.includes(flag)) ?? '');
  const showsBase = flags.includes('#') && isInteger;
  const isHexadecimal =
    conversion === 'a' ? Number.isFinite(number) : conversion === 'x' && showsBase && integer !== 0n;
  const base = isHexadecimal ? '0x' : conversion === 'o' && showsBase && digits[0] !== '0' ? '0' : '';
  const prefix = (isNegative ? '-' : signFlag) + base;
  const padsWithZeros = flags.includes('0') && (isInteger ? precision === undefined : Number.isFinite(number));
  const text = flags.includes('-')
    ? (prefix + digits).padEnd(width)
    : (prefix + digits.padStart(padsWithZeros ? width - prefix.length : 0, '0')).padStart(width);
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
export function printedText(heap: Heap, log: number, sites: readonly PrintSite[]): string[] {
  if (sites.length === 0) return [];
  const words = heap.words.subarray(log / 4, (log + Limit.PrintedBytes) / 4);
  const records: Uint32Array[] = [];
  for (let at = 1; words[at] > 0; at += words[at]) records.push(words.subarray(at, at + words[at]));
  const [x, y, z, site, invocation] = [1, 2, 3, 4, 5];
  records.sort((a, b) => a[z] - b[z] || a[y] - b[y] || a[x] - b[x] || a[invocation] - b[invocation]);
  const printed = records.map((record) => formatCall(sites[record[site]], record.subarray(invocation + 1)));
  if (words[0] + 4 > Limit.PrintedBytes) printed.push(`(more was printed than fits in ${Limit.PrintedBytes} bytes)`);
  return printed;
}
