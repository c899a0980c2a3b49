// A buffer after the dispatch, as typed values for a terminal or for JSON.
import { printable } from '../../../base/format.js';
import { loadScalar } from '../../../base/numeric/memory.js';
import { type Contents, formatOfLeaf, isLeaf } from '../../../job/buffers/contents.js';
import { textOf } from '../../../job/buffers/values.js';
import { type Placed, partCount, partOfType, partsOfType } from '../../../spirv/reflect/parts.js';

const MOST_ROWS = 16;
const MOST_COLUMNS = 8;

const leafText = ({ view }: Contents, { type, offset }: Placed, isExact = false): string =>
  textOf(formatOfLeaf(type), loadScalar(view, offset, formatOfLeaf(type)), isExact);

function inline(contents: Contents, placed: Placed, most: number): string {
  if (isLeaf(placed.type)) return leafText(contents, placed);
  const count = partCount(placed, contents.bytes.length);
  const parts = Array.from({ length: placed.type.members ? count : Math.min(count, most) }, (_, i) =>
    partOfType(placed, i),
  );
  if (placed.type.members)
    return `{ ${parts.map((part) => `${part.name}: ${inline(contents, part, most)}`).join(', ')} }`;
  return `[${[...parts.map((part) => inline(contents, part, most)), ...(count > most ? ['...'] : [])].join(', ')}]`;
}

function grid(contents: Contents, placed: Placed, count: number, columns: number, isWhole: boolean): string[] {
  const rows = Math.ceil(count / columns);
  const shown: string[][] = Array.from({ length: isWhole ? rows : Math.min(rows, MOST_ROWS) }, () => []);
  contents.forEachScalar((value, format, i) => {
    if (isWhole || i % columns < MOST_COLUMNS) shown[Math.floor(i / columns)]?.push(textOf(format, value));
  }, placed);
  const width = shown.flat().reduce((widest, text) => Math.max(widest, text.length), 0);
  const labelWidth = `${(shown.length - 1) * columns}`.length;
  const isCut = !isWhole && columns > MOST_COLUMNS;
  const lines = shown.map((row, i) => {
    const label = `${i * columns}`.padStart(labelWidth);
    return `  ${label} | ${row.map((text) => text.padStart(width)).join(' ')}${isCut ? ' ...' : ''}`;
  });
  return rows > shown.length ? [...lines, `  ... and ${count - shown.length * columns} more`] : lines;
}

function memberLines(contents: Contents, placed: Placed, name: string, isWhole: boolean): string[] {
  const { type } = placed;
  const most = isWhole ? Number.POSITIVE_INFINITY : MOST_ROWS;
  const count = partCount(placed, contents.bytes.length);
  if (!type.element || type.format) return [`${name}: ${type.name} = ${inline(contents, placed, most)}`];
  const isAll = (contents.root.type.members?.length ?? 1) === 1 && contents.format && contents.shape.length > 1;
  if (isAll)
    return [
      `${name}: ${contents.shape.join('x')} of ${contents.format?.name}`,
      ...grid(contents, placed, contents.count, contents.shape.at(-1) as number, isWhole),
    ];
  const heading = `${name}: ${count} of ${type.element.name}`;
  if (isLeaf(type.element)) return [heading, ...grid(contents, placed, count, MOST_COLUMNS, isWhole)];
  const lines = Array.from(
    { length: Math.min(count, most) },
    (_, i) => `  ${i} | ${inline(contents, partOfType(placed, i), most)}`,
  );
  return [heading, ...lines, ...(count > most ? [`  ... and ${count - most} more`] : [])];
}

/** Unless it is to be whole, only the first rows and columns. */
export function showContents(contents: Contents, name: string, isWhole: boolean): string {
  const { root } = contents;
  const lines = root.type.members
    ? partsOfType(root).flatMap((member) =>
        memberLines(
          contents,
          member,
          name === root.type.name || name === member.name ? member.name : `${name}.${member.name}`,
          isWhole,
        ),
      )
    : memberLines(contents, root, name, isWhole);
  return lines.map((line) => `${printable(line)}\n`).join('');
}

/** A number that JSON cannot hold is a string. */
export function jsonOf(contents: Contents, placed: Placed = contents.root): unknown {
  if (isLeaf(placed.type)) {
    const text = leafText(contents, placed, true);
    return `${Number(text)}` === text && Number.isFinite(Number(text)) ? Number(text) : text;
  }
  const parts = partsOfType(placed, contents.bytes.length);
  return placed.type.members
    ? Object.fromEntries(parts.map((part) => [part.name, jsonOf(contents, part)]))
    : parts.map((part) => jsonOf(contents, part));
}
