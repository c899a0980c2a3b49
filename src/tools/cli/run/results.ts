// A buffer after the dispatch, as a file.
import { PNG } from 'pngjs';
import { check } from '../../../base/checks.js';
import type { Given } from '../../../job/buffers/buffers.js';
import type { Contents } from '../../../job/buffers/contents.js';
import { pictureOf } from '../../../job/buffers/values.js';
import { DELIMITERS, endingOf } from './files.js';
import { formatJson } from './formats/json.js';
import { formatNpy } from './formats/npy.js';
import { formatNpz } from './formats/npz.js';
import { formatTable } from './formats/table.js';

function asPng(contents: Contents, title: string): Uint8Array {
  const picture = pictureOf(contents);
  check(
    picture !== undefined,
    `${title} has the shape ${contents.shape.join('x')}, but a picture needs HEIGHTxWIDTH, ` +
      'with 3 or 4 values for each colour pixel',
  );
  const { width, height, pixels } = picture;
  return PNG.sync.write({ width, height, data: Buffer.from(pixels.buffer) } as PNG);
}

/** The file's ending gives its form. One that has no meaning here gets the bytes. */
export function fileFor(path: string, { contents, title, givenName }: Given): string | Uint8Array {
  const ending = endingOf(path);
  if (ending === 'npy') return formatNpy(contents);
  if (ending === 'npz') return formatNpz(contents, givenName);
  if (ending === 'png') return asPng(contents, title);
  if (ending === 'json') return formatJson(contents);
  const delimiter = DELIMITERS.get(ending);
  return delimiter ? formatTable(contents, delimiter) : contents.bytes;
}
