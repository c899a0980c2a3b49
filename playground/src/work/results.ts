// A buffer after the dispatch, ready to be drawn.

import { toNumber } from '../../../src/base/numeric/scalar.js';
import { type Contents, isLeaf } from '../../../src/job/buffers/contents.js';
import type { LoadedImage } from '../../../src/job/buffers/images/load.js';
import { contentsOf, pixelsOf, shapeOf } from '../../../src/job/buffers/images/seen.js';
import { type Picture, pictureOf, rangeOf, textOf } from '../../../src/job/buffers/values.js';
import { type Placed, partCount, partOfType, partsOfType } from '../../../src/spirv/reflect/parts.js';

export interface Result {
  readonly name: string;
  /** Such as `16 × 16 of f32`. */
  readonly summary: string;
  readonly count: number;
  /** Its place among the run's buffers, and the index of its first value among that buffer's. */
  readonly buffer: number;
  readonly first: number;
  /** How many values a row of the table stands for. */
  readonly rowLength: number;
  /** Of the table's columns. It has the first rows, and of each row the first cells. */
  readonly headings: readonly string[];
  readonly rows: readonly { label: string; cells: string[] }[];
  /** The first values, for the heat map, in rows of `columns`. */
  readonly numbers: Float64Array;
  readonly columns: number;
  readonly range: readonly [least: number, most: number];
  readonly picture: Picture | undefined;
}

const MOST_COLUMNS = 64;
const MOST_CELLS = 4096;
const FLAT_COLUMNS = 8;
/** Browsers refuse a canvas that is much larger. */
const MOST_SIDE = 8192;
const MOST_NUMBERS = 2 ** 22;

function leafNames(placed: Placed, path: string): string[] {
  if (isLeaf(placed.type)) return [path];
  const join = (name: string): string => (path && placed.type.members ? `${path}.${name}` : path + name);
  return partsOfType(placed).flatMap((part) => leafNames(part, join(part.name)));
}

/** The members of a struct, or of the struct that an array holds. */
function memberHeadings(contents: Contents, part: Placed): string[] | undefined {
  const record = part.type.element && partCount(part, contents.bytes.length) > 0 ? partOfType(part, 0) : part;
  return record.type.members && record.type.size <= 8 * MOST_COLUMNS ? leafNames(record, '') : undefined;
}

type Values = Omit<Result, 'buffer' | 'first'>;

function resultOf(name: string, contents: Contents, part: Placed, isWhole: boolean, draw = pictureOf): Values {
  const shape = isWhole ? contents.shape : [];
  const members = memberHeadings(contents, part);
  const rowLength = members?.length ?? (shape.length > 1 ? shape[shape.length - 1] : undefined);
  const width = rowLength || FLAT_COLUMNS;
  const mostRows = MOST_CELLS / Math.min(Math.max(width, FLAT_COLUMNS), MOST_COLUMNS);
  const rows: { label: string; cells: string[] }[] = [];
  const all = new Float64Array(Math.min(contents.count, MOST_NUMBERS));
  let count = 0;
  contents.forEachScalar((value, format, i) => {
    count++;
    if (i < all.length) all[i] = toNumber(format, value);
    const row = Math.floor(i / width);
    if (row >= mostRows || i % width >= MOST_COLUMNS) return;
    rows[row] ??= { label: `${rowLength ? row : i}`, cells: [] };
    rows[row].cells.push(textOf(format, value));
  }, part);
  const square = 2 ** Math.ceil(Math.log2(Math.max(1, Math.min(count, MOST_NUMBERS))) / 2);
  const asRows = shape.length > 2 && width <= 4 ? width * shape[shape.length - 2] : rowLength;
  const columns = asRows && asRows <= MOST_SIDE ? asRows : square;
  const numbers = all.slice(0, Math.min(count, columns * MOST_SIDE));
  const indices = Array.from({ length: Math.min(width, count) }, (_, i) => (rowLength ? `${i}` : `+${i}`));
  const isDrawable = isWhole && count <= 4 * MOST_NUMBERS && shape.every((size) => size <= MOST_SIDE);
  return {
    name,
    summary: isWhole && contents.format ? `${shape.join(' × ')} of ${contents.format.name}` : part.type.name,
    count,
    rowLength: width,
    headings: (members ?? indices).slice(0, MOST_COLUMNS),
    rows,
    numbers,
    columns,
    range: rangeOf(numbers),
    picture: isDrawable ? draw(contents) : undefined,
  };
}

export function imageResult(name: string, buffer: number, image: LoadedImage): Result {
  const contents = contentsOf(image, image.bytes);
  const { width, height, values } = pixelsOf(image, image.bytes, 8);
  return {
    ...resultOf(name, contents, contents.root, true, () => undefined),
    buffer,
    first: 0,
    summary: `${shapeOf(image).join(' × ')} of ${image.view.format.name}`,
    picture:
      Math.max(width, height) <= MOST_SIDE ? { width, height, pixels: new Uint8ClampedArray(values) } : undefined,
  };
}

/** One for each member of a block. */
export function resultsOf(name: string, buffer: number, contents: Contents): Result[] {
  const { root } = contents;
  const parts = root.type.members ? partsOfType(root) : [root];
  if (parts.length === 1) return [{ ...resultOf(name, contents, parts[0], true), buffer, first: 0 }];
  let end = 0;
  return parts.map((part) => {
    const values = resultOf(`${name}.${part.name}`, contents, part, false);
    end += values.count;
    return { ...values, buffer, first: end - values.count };
  });
}
