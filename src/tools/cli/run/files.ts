// A buffer's first contents, from a file whose ending gives its form.
import { check } from '../../../base/checks.js';
import { Limit } from '../../../base/limits.js';
import { F32 } from '../../../base/numeric/formats.js';
import { contentsByValue } from '../../../job/buffers/by-value.js';
import { Contents, rowOf } from '../../../job/buffers/contents.js';
import type { TargetBuffer } from '../../../job/buffers/sources.js';
import { decodeText, readBytes } from '../../node/files.js';
import { parseJson } from './formats/json.js';
import { readNpy } from './formats/npy.js';
import { readNpz } from './formats/npz.js';
import { type Delimiter, parseTable } from './formats/table.js';

export const DELIMITERS: ReadonlyMap<string, Delimiter> = new Map([
  ['csv', ','],
  ['tsv', '\t'],
  ['txt', ' '],
]);

export const endingOf = (path: string): string => /\.(\w+)$/.exec(path)?.[1].toLowerCase() ?? '';

/** The files of which parts have been asked for. */
const wholes = new Map<string, Uint8Array>();

/** `memory.bin[64:128]` is a range of raw bytes. The ranges of one file are in the same memory, and so can overlap. */
function partOfFile([, path, first, last]: RegExpExecArray): Uint8Array {
  const whole = wholes.get(path) ?? readBytes(path);
  wholes.set(path, whole);
  const [start, end] = [Number(first), last ? Number(last) : whole.length];
  check(
    start <= end && end <= whole.length,
    `'${path}' has ${whole.length} bytes, and so no part from ${start} to ${end}`,
  );
  check(start % 4 === 0, `a part of a file must start at a multiple of 4 bytes, not at ${start}`);
  return whole.subarray(start, end);
}

function decode(source: string, target: TargetBuffer): Contents {
  const { type } = target;
  const part = /^(.+)\[(\d*):(\d*)\]$/s.exec(source);
  if (part) return new Contents(type ?? rowOf(F32), partOfFile(part));
  const [, path = source, arrayName] = /^(.*\.npz):(.+)$/is.exec(source) ?? [];
  const [bytes, ending] = [readBytes(path), endingOf(path)];
  if (ending === 'npy') return readNpy(bytes, path, type);
  if (ending === 'npz') return readNpz(bytes, path, arrayName, target);
  const delimiter = DELIMITERS.get(ending);
  if (!delimiter && ending !== 'json') return new Contents(type ?? rowOf(F32), bytes);
  check(
    bytes.length <= Limit.DataTextBytes,
    `'${path}' has ${bytes.length} bytes, but data as text can have ${Limit.DataTextBytes}: save it as .npy`,
  );
  const text = decodeText(path, bytes);
  return contentsByValue(type, delimiter ? parseTable(text, path, delimiter) : parseJson(text, path, type));
}

export function readContents(source: string, target: TargetBuffer): Contents {
  const contents = decode(source, target);
  const { size } = contents.root.type;
  check(contents.bytes.length >= size, `has ${contents.bytes.length} bytes, but its type needs ${size}`);
  return contents;
}
