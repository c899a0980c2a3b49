// An image's first texels, from a file whose ending gives its form.
import { check } from '../../../base/checks.js';
import { F64, U8, U16 } from '../../../base/numeric/formats.js';
import { rowOf } from '../../../job/buffers/contents.js';
import type { ImageFile } from '../../../job/buffers/images/load.js';
import type { TargetBuffer } from '../../../job/buffers/sources.js';
import { numbersOf } from '../../../job/buffers/values.js';
import { readBytes } from '../../node/files.js';
import { DELIMITERS, endingOf, readContents } from './files.js';
import { readPng } from './formats/png.js';

const OTHER_PICTURES = /^(jpe?g|gif|webp|avif|heic|bmp|tiff?|tga|exr|hdr|ktx2?|dds|p[bgp]m)$/;

/** Before a run, so that nobody is given raw texels under the name of a picture. */
export function refuseOtherPictures(path: string): void {
  check(!OTHER_PICTURES.test(endingOf(path)), `'${path}' is in a form that spvkit lacks: use .png, or .npy for floats`);
}

export function readImageFile(path: string, target: TargetBuffer): ImageFile {
  refuseOtherPictures(path);
  const ending = endingOf(path);
  if (ending === 'png') return readPng(readBytes(path), path);
  const isText = DELIMITERS.has(ending) || ending === 'json';
  if (!isText && !/\.np(y|z|z:.+)$/i.test(path)) return readBytes(path);
  const contents = readContents(path, { ...target, type: isText ? rowOf(F64) : undefined });
  const { shape, format } = contents;
  const numbers = numbersOf(contents);
  const values = format === U8 ? new Uint8Array(numbers) : format === U16 ? new Uint16Array(numbers) : numbers;
  return { shape, values, format: isText ? undefined : format };
}
