// A buffer or an image after the dispatch, as a file.
import { check } from '../../../base/checks.js';
import type { Given } from '../../../job/buffers/buffers.js';
import type { Contents } from '../../../job/buffers/contents.js';
import { bitsFor, pixelsOf } from '../../../job/buffers/images/seen.js';
import { pictureOf } from '../../../job/buffers/values.js';
import { DELIMITERS, endingOf } from './files.js';
import { formatJson } from './formats/json.js';
import { formatNpy } from './formats/npy.js';
import { formatNpz } from './formats/npz.js';
import { formatPng } from './formats/png.js';
import { formatTable } from './formats/table.js';

function asPng(contents: Contents, title: string): Uint8Array {
  const picture = pictureOf(contents);
  check(
    picture !== undefined,
    `${title} has the shape ${contents.shape.join('x')}, but a picture needs HEIGHTxWIDTH, ` +
      'with 3 or 4 values for each colour pixel',
  );
  const { width, height, pixels } = picture;
  return formatPng({ width, height, values: new Uint8Array(pixels.buffer) });
}

/** The file's ending gives its form. One that has no meaning here gets the bytes. */
export function fileFor(path: string, given: Given): string | Uint8Array {
  const { title, givenName, image } = given;
  const ending = endingOf(path);
  if (image && ending === 'png') return formatPng(pixelsOf(image, image.bytes, bitsFor(image.view.format)));
  const { contents } = given;
  if (ending === 'npy') return formatNpy(contents);
  if (ending === 'npz') return formatNpz(contents, givenName);
  if (ending === 'png') return asPng(contents, title);
  if (ending === 'json') return formatJson(contents);
  const delimiter = DELIMITERS.get(ending);
  return delimiter ? formatTable(contents, delimiter) : (image ?? contents).bytes;
}
