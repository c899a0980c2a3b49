// A typed array is given to a kernel as its bytes. One whose numbers the buffer cannot hold is surely a mistake.

import { type NumberFormat, NumberKind } from '../base/numeric/formats.js';
import { classOf } from '../base/option-table.js';
import { listed } from '../base/words.js';
import type { Storage } from './buffer.js';

const isFloat = ({ kind }: NumberFormat): boolean => kind === NumberKind.Float;

const hasWidth =
  (bits: number) =>
  (formats: readonly NumberFormat[]): boolean =>
    formats.some(({ width }) => width === bits);

const hasIntegers = (formats: readonly NumberFormat[]): boolean => !formats.every(isFloat);

/** Kernels often keep floats in a buffer of integers. Unsigned arrays have no row: they stand for bits. */
const FITS: Readonly<Record<string, (formats: readonly NumberFormat[]) => boolean>> = {
  Float16Array: (formats) => hasIntegers(formats) || hasWidth(16)(formats),
  Float32Array: (formats) => !formats.some(isFloat) || hasWidth(32)(formats),
  Float64Array: hasWidth(64),
  Int16Array: hasIntegers,
  Int32Array: hasIntegers,
  BigInt64Array: (formats) => hasIntegers(formats) && hasWidth(64)(formats),
};

/** Says what is wrong with an array's type, as the rest of a sentence. */
export function faultOfElements(storage: Storage, formats: readonly NumberFormat[]): string | undefined {
  if (!ArrayBuffer.isView(storage) || formats.length === 0) return undefined;
  const name = classOf(storage);
  if (FITS[name]?.(formats) ?? true) return undefined;
  const held = listed([...new Set(formats.map((format) => format.name))]);
  return (
    `holds ${held}, but was given ${name.startsWith('I') ? 'an' : 'a'} ${name}; ` +
    'convert the values, or give the bytes as a Uint8Array'
  );
}
