// NumPy's array files, as its `numpy.lib.format` describes them.
import { check } from '../../../../base/checks.js';
import {
  BF16,
  E4M3,
  E5M2,
  F32,
  F64,
  formatNamed,
  type NumberFormat,
  NumberKind,
  U8,
} from '../../../../base/numeric/formats.js';
import { bytesOfFormat, loadScalar, storeScalar } from '../../../../base/numeric/memory.js';
import { convertScalar, toNumber } from '../../../../base/numeric/scalar.js';
import { contentsByValue } from '../../../../job/buffers/by-value.js';
import { Contents, productOf, rowOf } from '../../../../job/buffers/contents.js';
import { indexText } from '../../../../job/buffers/values.js';
import type { TypeInfo } from '../../../../spirv/reflect/reflection.js';

/** Little-endian and packed, with the last dimension innermost. */
interface NumberArray {
  /** Without its byte order, as in `f4`. */
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly bytes: Uint8Array;
}

const MAGIC = '\x93NUMPY';
const HEADER_ALIGNMENT = 64;
const DESCRIPTION = /^([<>|=]?)([fiu][1248]|b1|V[12])$/;

/** Whether NumPy has this format. */
const hasDtype = ({ name }: NumberFormat): boolean => /^[fiu]\d+$/.test(name);

/** Turns items whose first index runs fastest into items whose last does. */
function fromFortranOrder(bytes: Uint8Array, shape: readonly number[], itemSize: number): Uint8Array {
  const ordered = new Uint8Array(bytes.length);
  for (let item = 0; item * itemSize < bytes.length; item++) {
    let target = 0;
    let rest = item;
    for (const length of shape) {
      target = target * length + (rest % length);
      rest = Math.floor(rest / length);
    }
    for (let i = 0; i < itemSize; i++) ordered[target * itemSize + i] = bytes[item * itemSize + i];
  }
  return ordered;
}

function parseNpy(file: Uint8Array, path: string): NumberArray {
  const buffer = Buffer.from(file.buffer, file.byteOffset, file.length);
  check(buffer.length >= 12 && buffer.toString('latin1', 0, 6) === MAGIC, `'${path}' is not a NumPy array file`);
  const lengthBytes = buffer[6] === 1 ? 2 : 4;
  const start = 8 + lengthBytes + buffer.readUIntLE(8, lengthBytes);
  const header = buffer.toString('latin1', 8 + lengthBytes, start);
  const description = /['"]descr['"]:\s*['"]([^'"]*)['"]/.exec(header)?.[1];
  const [, byteOrder, dtype] = DESCRIPTION.exec(description ?? '') ?? [];
  const found = description === undefined ? 'records' : `'${description}'`;
  check(dtype !== undefined, `'${path}' must hold booleans, integers or floats of up to 64 bits, not ${found}`);
  const sizes = /['"]shape['"]:\s*\(([\dL\s,]*)\)/.exec(header)?.[1];
  check(sizes !== undefined, `the header of '${path}' has no shape`);
  const shape = sizes.match(/\d+/g)?.map(Number) ?? [];
  const itemSize = Number(dtype[1]);
  const [data, expected] = [buffer.subarray(start), productOf(shape) * itemSize];
  check(data.length === expected, `'${path}' has ${data.length} bytes of data, but its header promises ${expected}`);
  if (byteOrder === '>' && itemSize > 1) data[itemSize === 2 ? 'swap16' : itemSize === 4 ? 'swap32' : 'swap64']();
  const isByColumns = /['"]fortran_order['"]:\s*True/.test(header);
  return { dtype, shape, bytes: isByColumns ? fromFortranOrder(data, shape, itemSize) : file.subarray(start) };
}

/**
 * The package ml_dtypes saves e5m2 as `f1`, and its other floats as opaque items. One of two bytes is bfloat16. One
 * of a byte is e4m3, unless the buffer has another format that would be saved in the same way.
 */
function formatOfDtype(dtype: string, wanted: NumberFormat | undefined): NumberFormat {
  if (dtype === 'b1') return U8;
  if (dtype === 'f1') return E5M2;
  if (dtype === 'V2') return BF16;
  if (dtype === 'V1') return wanted && wanted !== E5M2 && bytesOfFormat(wanted) === 1 ? wanted : E4M3;
  return formatNamed(`${dtype[0]}${8 * Number(dtype[1])}`) as NumberFormat;
}

/** `uint8` is raw bytes, and unsigned integers as wide as a float that NumPy lacks are its bits. */
function holdsBits(dtype: string, wanted: NumberFormat | undefined): boolean {
  return dtype === 'u1' || (dtype === 'u2' && wanted === BF16);
}

/** Memory that no block describes takes the file's format. */
export function readNpy(file: Uint8Array, path: string, declared: TypeInfo | undefined): Contents {
  const { dtype, shape, bytes } = parseNpy(file, path);
  const format = formatOfDtype(dtype, declared && Contents.formatOf(declared));
  const type = declared ?? rowOf(format);
  const wanted = Contents.formatOf(type);
  if (format !== wanted && holdsBits(dtype, wanted)) return new Contents(type, bytes, shape);
  const [count, size] = [productOf(shape), bytesOfFormat(format)];
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (format === wanted) {
    const contents = Contents.ofScalars(type, count, shape);
    if (contents.bytes.length === bytes.length) return new Contents(type, bytes, shape);
    return contents.fill((_, i) => loadScalar(view, i * size, format));
  }
  const at = (i: number): number | bigint => {
    const scalar = loadScalar(view, i * size, format);
    return format.kind === NumberKind.Float ? toNumber(format, scalar) : scalar;
  };
  const placeOf = (i: number): string => `the value at ${indexText(shape, i)} in '${path}'`;
  return contentsByValue(type, { count, shape, at, placeOf });
}

/** A format that NumPy lacks becomes f32, and a mixture f64. */
export function formatNpy(contents: Contents): Uint8Array {
  const { shape, count } = contents;
  const format = contents.format ? (hasDtype(contents.format) ? contents.format : F32) : F64;
  const size = bytesOfFormat(format);
  const view = new DataView(new ArrayBuffer(count * size));
  contents.forEachScalar((value, from, i) => storeScalar(view, i * size, format, convertScalar(from, format, value)));
  const sizes = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  const fields =
    `{'descr': '${size === 1 ? '|' : '<'}${format.name[0]}${size}', 'fortran_order': False, ` +
    `'shape': (${sizes}), }`;
  const length = Math.ceil((fields.length + 11) / HEADER_ALIGNMENT) * HEADER_ALIGNMENT - 10;
  const header = `${MAGIC}\x01\x00${String.fromCharCode(length & 0xff, length >> 8)}${fields.padEnd(length - 1)}\n`;
  return Buffer.concat([Buffer.from(header, 'latin1'), new Uint8Array(view.buffer)]);
}
