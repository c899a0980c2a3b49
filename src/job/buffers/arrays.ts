// For typed arrays, what the command does with the buffers that it fills and checks.
import { check } from '../../base/checks.js';
import type { Diagnostic } from '../../base/diagnostics.js';
import { formatNamed, type NumberFormat } from '../../base/numeric/formats.js';
import { checkAgainst, checkKind, classOf, type Kind, type OptionTable, oneOf } from '../../base/option-table.js';
import { bytesOfView } from '../buffer.js';
import { contentsByValue } from './by-value.js';
import { compareContents, DEFAULT_TOLERANCE, TOLERANCE } from './compare.js';
import { Contents, rowOf } from './contents.js';
import { numbersOf } from './values.js';

/** The floats that JavaScript has no array for. */
export type NarrowFloat = 'f16' | 'bf16' | 'e4m3' | 'e5m2';

export interface CompareOptions {
  /** How far floats may differ; relative above 1. By default 1e-5. */
  tolerance?: number;
  /** Says that `got` holds the bits of such floats. */
  format?: NarrowFloat;
}

const NARROW_FLOAT = /* @__PURE__ */ oneOf(['f16', 'bf16', 'e4m3', 'e5m2']);
const COMPARE_OPTIONS: OptionTable<CompareOptions> = { tolerance: TOLERANCE, format: NARROW_FLOAT };

/** Undefined for anything but a typed array. */
export function formatOfArray(array: unknown): NumberFormat | undefined {
  const [, kind, width] = /^(?:Big)?(Int|Uint|Float)(\d+)/.exec(classOf(array)) ?? [];
  return kind ? formatNamed(kind[0].toLowerCase() + width) : undefined;
}

const TYPED_ARRAY: Kind = { wanted: 'a typed array', accepts: (value) => formatOfArray(value) !== undefined };
const NUMBERS: Kind = {
  wanted: 'a list of numbers or a typed array',
  accepts: (value) =>
    TYPED_ARRAY.accepts(value) ||
    (Array.isArray(value) && [...value].every((each) => typeof each === 'number' || typeof each === 'bigint')),
};

function narrowFormat(name: NarrowFloat): NumberFormat {
  checkKind('the format', name, NARROW_FLOAT);
  return formatNamed(name) as NumberFormat;
}

const byValue = (format: NumberFormat, values: ArrayLike<number | bigint>): Contents =>
  contentsByValue(rowOf(format), { count: values.length, at: (i) => values[i] });

function byBits(format: NumberFormat, bits: ArrayBufferView): Contents {
  const wanted = format.width === 8 ? 'a Uint8Array' : 'a Uint16Array or a Uint8Array';
  const accepts = (value: unknown): boolean => ['u8', `u${format.width}`].includes(formatOfArray(value)?.name ?? '');
  checkKind(`the bits of ${format.name}`, bits, { wanted, accepts });
  check((8 * bits.byteLength) % format.width === 0, `${bits.byteLength} bytes are no whole number of ${format.name}`);
  return new Contents(rowOf(format), bytesOfView(bits));
}

/** Rounds each value to nearest even, and gives its bits. */
export function encodeFloats(values: ArrayLike<number>, format: 'f16' | 'bf16'): Uint16Array;
export function encodeFloats(values: ArrayLike<number>, format: 'e4m3' | 'e5m2'): Uint8Array;
export function encodeFloats(values: ArrayLike<number>, format: NarrowFloat): Uint16Array | Uint8Array;
export function encodeFloats(values: ArrayLike<number>, name: NarrowFloat): Uint16Array | Uint8Array {
  checkKind('the values', values, NUMBERS);
  const format = narrowFormat(name);
  const { bytes } = byValue(format, values);
  return format.width === 8 ? bytes : new Uint16Array(bytes.buffer);
}

/** The values of some bits. A `Float32Array` holds each exactly. */
export function decodeFloats(bits: Uint16Array | Uint8Array, format: NarrowFloat): Float32Array {
  return new Float32Array(numbersOf(byBits(narrowFormat(format), bits)));
}

/** Gives an error that shows the first differences, or nothing. The wanted values are first rounded to `got`'s type. */
export function compare(
  got: ArrayBufferView,
  wanted: ArrayLike<number | bigint>,
  options: CompareOptions = {},
): Diagnostic[] {
  checkKind('the result', got, TYPED_ARRAY);
  checkKind('the wanted values', wanted, NUMBERS);
  checkAgainst(COMPARE_OPTIONS, options);
  const { tolerance = DEFAULT_TOLERANCE, format: name } = options;
  const format = name ? narrowFormat(name) : (formatOfArray(got) as NumberFormat);
  const result = name ? byBits(format, got) : new Contents(rowOf(format), bytesOfView(got));
  return compareContents(result, byValue(format, wanted), tolerance, 'the result', 'the wanted list');
}
