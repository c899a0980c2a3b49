// NumPy's archives: a zip file with a .npy file for each array.
// The build of fflate for Node would load worker threads at every start.
import { type UnzipFileFilter, unzipSync, zipSync } from 'fflate/browser';
import { check } from '../../../../base/checks.js';
import { SpvkitError } from '../../../../base/error.js';
import { Limit } from '../../../../base/limits.js';
import { listed } from '../../../../base/words.js';
import type { Contents } from '../../../../job/buffers/contents.js';
import type { TargetBuffer } from '../../../../job/buffers/sources.js';
import { formatNpy, readNpy } from './npy.js';

const ENDING = '.npy';
/** The earliest that a zip file can hold. It is fixed so that equal results give equal files. */
const TIME_STAMP = new Date(1980, 0, 1);

function unzip(file: Uint8Array, path: string, filter: UnzipFileFilter): Uint8Array[] {
  try {
    return Object.values(unzipSync(file, { filter }));
  } catch (failure) {
    throw new SpvkitError(`'${path}' is not a whole NumPy archive: ${(failure as Error).message}`);
  }
}

/** Without an `arrayName`, it takes the only array, or the one that is named as the buffer is. */
export function readNpz(file: Uint8Array, path: string, arrayName: string | undefined, target: TargetBuffer): Contents {
  const sizes = new Map<string, number>();
  unzip(file, path, ({ name, originalSize }) => {
    if (name.endsWith(ENDING)) sizes.set(name.slice(0, -ENDING.length), originalSize);
    return false;
  });
  const names = [...sizes.keys()];
  check(names.length > 0, `'${path}' has no arrays`);
  const chosen = arrayName ?? (names.length === 1 ? names[0] : target.givenName);
  const size = sizes.get(chosen);
  check(size !== undefined, `'${path}' has no array '${chosen}': choose ${listed(names)}, as in '${path}:${names[0]}'`);
  check(size <= Limit.BufferBytes, `'${path}:${chosen}' has ${size} bytes, but an array can have ${Limit.BufferBytes}`);
  const [array] = unzip(file, path, ({ name }) => name === chosen + ENDING);
  return readNpy(array, `${path}:${chosen}`, target.type);
}

/** As `numpy.savez` writes it, without compression. */
export function formatNpz(contents: Contents, arrayName: string): Uint8Array {
  return zipSync({ [arrayName + ENDING]: formatNpy(contents) }, { level: 0, mtime: TIME_STAMP });
}
