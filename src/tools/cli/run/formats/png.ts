import { inflateSync } from 'node:zlib';
import { PNG } from 'pngjs';
import { check } from '../../../../base/checks.js';
import { SpvkitError } from '../../../../base/error.js';
import { Limit } from '../../../../base/limits.js';
import type { Pixels } from '../../../../job/buffers/images/seen.js';

const SIGNATURE = '\x89PNG\r\n\x1a\n';
/** The signature, and the chunk that has the size. */
const HEADER_BYTES = 33;
const LAST_CHUNK = '\0\0\0\0IEND\xaeB`\x82';

const isPng = (file: Uint8Array): boolean => Buffer.from(file.subarray(0, 8)).toString('latin1') === SIGNATURE;

/** By the header's type of colour. */
const CHANNELS = [1, 0, 3, 1, 2, 0, 4];

/** pngjs takes whatever is in memory for the rows that a file lacks. */
function hasAllRows(file: Buffer, width: number, height: number): boolean {
  const packed: Buffer[] = [];
  for (let at = SIGNATURE.length, end = 0; at < file.length; at = end + 4) {
    end = at + 8 + file.readUInt32BE(at);
    if (file.toString('latin1', at + 4, at + 8) === 'IDAT') packed.push(file.subarray(at + 8, end));
  }
  const rowBytes = 1 + Math.ceil((width * file[24] * CHANNELS[file[25]]) / 8);
  return inflateSync(Buffer.concat(packed), { maxOutputLength: Limit.BufferBytes }).length >= height * rowBytes;
}

/** Any PNG gives four channels of 8 or 16 bits, as they are stored, whatever it says of its gamma. */
export function readPng(file: Uint8Array, path: string): Pixels {
  check(isPng(file) && file.length >= HEADER_BYTES, `'${path}' is not a PNG file`);
  const buffer = Buffer.from(file.buffer, file.byteOffset, file.length);
  const [width, height, isDeep] = [buffer.readUInt32BE(16), buffer.readUInt32BE(20), buffer[24] === 16];
  check(
    width * height * (isDeep ? 8 : 4) <= Limit.BufferBytes,
    `'${path}' is ${width} by ${height} pixels, but an image can have ${Limit.BufferBytes} bytes`,
  );
  // Some programs add to the end of a file, which pngjs refuses.
  const end = buffer.indexOf(LAST_CHUNK, 0, 'latin1');
  check(end > 0, `'${path}' is cut short`);
  const whole = buffer.subarray(0, end + LAST_CHUNK.length);
  try {
    check(hasAllRows(whole, width, height), 'it has too few rows');
    const { data } = PNG.sync.read(whole, { skipRescale: isDeep });
    return { width, height, values: isDeep ? new Uint16Array(data) : new Uint8Array(data) };
  } catch (cause) {
    throw new SpvkitError(`'${path}' is a damaged PNG file`, { cause });
  }
}

export function formatPng({ width, height, values }: Pixels): Uint8Array {
  const data = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
  return PNG.sync.write({ width, height, data } as PNG, { bitDepth: values instanceof Uint16Array ? 16 : 8 });
}
