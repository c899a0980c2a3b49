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
  try {
    const { data } = PNG.sync.read(buffer.subarray(0, end + LAST_CHUNK.length), { skipRescale: isDeep });
    return { width, height, values: isDeep ? new Uint16Array(data) : new Uint8Array(data) };
  } catch (cause) {
    throw new SpvkitError(`'${path}' is a damaged PNG file`, { cause });
  }
}

export function formatPng({ width, height, values }: Pixels): Uint8Array {
  const data = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
  return PNG.sync.write({ width, height, data } as PNG, { bitDepth: values instanceof Uint16Array ? 16 : 8 });
}
