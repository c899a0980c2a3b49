// Scalars as they lie in a buffer, lowest byte first.
import { type NumberFormat, NumberKind, type Scalar } from './formats.js';
import { wrap } from './scalar.js';

/** A boolean takes a word. */
export const bytesOfFormat = ({ kind, width }: NumberFormat): number =>
  kind === NumberKind.Bool ? 4 : Math.ceil(width / 8);

export function loadScalar(view: DataView, offset: number, format: NumberFormat): Scalar {
  const bytes = bytesOfFormat(format);
  if (bytes === 8) return wrap(format, view.getBigUint64(offset, true));
  const bits =
    bytes === 4 ? view.getUint32(offset, true) : bytes === 2 ? view.getUint16(offset, true) : view.getUint8(offset);
  return format.kind === NumberKind.Bool ? Number(bits !== 0) : wrap(format, bits);
}

export function storeScalar(view: DataView, offset: number, format: NumberFormat, value: Scalar): void {
  const bytes = bytesOfFormat(format);
  if (typeof value === 'bigint') view.setBigUint64(offset, value, true);
  else if (bytes === 4) view.setUint32(offset, value, true);
  else if (bytes === 2) view.setUint16(offset, value, true);
  else view.setUint8(offset, value);
}
