// NumPy's array files.
import { check } from '../../base/checks.js';
import { productOf } from '../../buffers/contents.js';
import { formatNamed, type NumberFormat, U8 } from '../../numeric/formats.js';
import { bytesOfFormat } from '../../numeric/memory.js';

/** Packed, with the last dimension innermost. */
export interface NumberArray {
  readonly format: NumberFormat;
  readonly shape: readonly number[];
  readonly bytes: Uint8Array;
}

const MAGIC = '\x93NUMPY';
const HEADER_ALIGNMENT = 64;

/** Whether NumPy has this format. */
export const hasDtype = ({ name }: NumberFormat): boolean => /^[fiu]\d+$/.test(name);

/** Booleans, and the opaque items that stand for the ML floats, are read as their bits. */
export function parseNpy(file: Uint8Array, path: string): NumberArray {
  const buffer = Buffer.from(file.buffer, file.byteOffset, file.length);
  check(buffer.length >= 12 && buffer.toString('latin1', 0, 6) === MAGIC, `'${path}' is not a NumPy array file`);
  const lengthBytes = buffer[6] === 1 ? 2 : 4;
  const start = 8 + lengthBytes + buffer.readUIntLE(8, lengthBytes);
  const header = buffer.toString('latin1', 8 + lengthBytes, start);
  const [, dtype = '', kind, size] = /['"]descr['"]:\s*['"]([<|=]([fiubV])(\d+)|[^'"]*)['"]/.exec(header) ?? [];
  const format = kind === 'b' ? U8 : formatNamed(`${kind === 'V' || dtype === '<f1' ? 'u' : kind}${8 * Number(size)}`);
  check(format !== undefined, `'${path}' must hold little-endian integers or floats${dtype && `, not '${dtype}'`}`);
  const sizes = /['"]shape['"]:\s*\(([\d\s,]*)\)/.exec(header)?.[1];
  check(sizes !== undefined, `the header of '${path}' has no shape`);
  const shape = sizes.match(/\d+/g)?.map(Number) ?? [];
  const isByColumns = /['"]fortran_order['"]:\s*True/.test(header) && shape.filter((length) => length > 1).length > 1;
  check(!isByColumns, `'${path}' is in Fortran order; save numpy.ascontiguousarray() of it`);
  const expected = productOf(shape) * bytesOfFormat(format);
  check(
    file.length - start === expected,
    `'${path}' has ${Math.max(file.length - start, 0)} bytes of data, but its header promises ${expected}`,
  );
  return { format, shape, bytes: file.subarray(start) };
}

export function formatNpy({ format, shape, bytes }: NumberArray): Uint8Array {
  const size = bytesOfFormat(format);
  const sizes = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  const fields = `{'descr': '${size === 1 ? '|' : '<'}${format.name[0]}${size}', 'fortran_order': False, 'shape': (${sizes}), }`;
  const length = Math.ceil((fields.length + 11) / HEADER_ALIGNMENT) * HEADER_ALIGNMENT - 10;
  const header = `${MAGIC}\x01\x00${String.fromCharCode(length & 0xff, length >> 8)}${fields.padEnd(length - 1)}\n`;
  return Buffer.concat([Buffer.from(header, 'latin1'), bytes]);
}
