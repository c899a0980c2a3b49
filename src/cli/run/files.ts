// A buffer's first contents, from a file.
import { check } from '../../base/checks.js';
import { Contents, productOf, rowOf } from '../../buffers/contents.js';
import type { Target } from '../../buffers/sources.js';
import { readBytes } from '../../node/files.js';
import { F32, F64, NumberKind } from '../../numeric/formats.js';
import { bytesOfFormat, loadScalar } from '../../numeric/memory.js';
import { convertScalar } from '../../numeric/scalar.js';
import type { TypeInfo } from '../../reflect/reflection.js';
import { hasDtype, type NumberArray, parseNpy } from './npy.js';

export const isNpy = (path: string): boolean => /\.npy$/i.test(path);

function fromArray({ format, shape, bytes }: NumberArray, type: TypeInfo = rowOf(format)): Contents {
  const wanted = Contents.formatOf(type);
  const isBits =
    format.kind === NumberKind.Unsigned &&
    (format.width === 8 || (format.width === wanted?.width && !hasDtype(wanted)));
  if (isBits && format !== wanted) return new Contents(type, bytes, shape);
  // NumPy lacks the ML floats, so they come as wider ones.
  const isConverted = wanted ? !hasDtype(wanted) && format.kind === NumberKind.Float : format === F64;
  check(
    format === wanted || isConverted,
    `holds ${wanted?.name ?? 'several formats, which take an array of u8 or f64'}, but the file has ${format.name}`,
  );
  const contents = Contents.ofScalars(type, productOf(shape), shape);
  if (format === wanted && contents.bytes.length === bytes.length) return new Contents(type, bytes, shape);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return contents.fill((part, i) => convertScalar(format, part, loadScalar(view, i * bytesOfFormat(format), format)));
}

export function readContents(path: string, { type }: Target): Contents {
  const bytes = readBytes(path);
  const contents = isNpy(path) ? fromArray(parseNpy(bytes, path), type) : new Contents(type ?? rowOf(F32), bytes);
  const { size } = contents.root.type;
  check(contents.bytes.length >= size, `has ${contents.bytes.length} bytes, but its type needs ${size}`);
  return contents;
}
