// A block's bytes, drawn in rows of 16, and listed.
import { type Placed, partsOfType } from '../../../src/spirv/reflect/parts.js';
import type { TypeInfo } from '../../../src/spirv/reflect/reflection.js';
import { element, table } from '../dom.js';

const ROW_BYTES = 16;
/** A longer run of rows that look alike is drawn as its first row and a break. */
const MOST_ALIKE = 4;
const MOST_PIECES = 64;
const COLOURS = 6;

interface Piece {
  readonly name: string;
  readonly offset: number;
  readonly size: number;
  /** Which row of the list it belongs to. */
  readonly index: number;
}

/** The members, with those of inner structs and of an array's first struct in place of their owners. */
function membersOf(whole: Placed, path: string, found: Placed[] = []): Placed[] {
  const { type } = whole;
  if (found.length >= MOST_PIECES) return found;
  if (type.members)
    for (const part of partsOfType(whole)) membersOf(part, path ? `${path}.${part.name}` : part.name, found);
  else if (type.count === null && type.element?.members)
    membersOf({ ...whole, type: type.element }, `${path}[0]`, found);
  else found.push({ ...whole, name: path });
  return found;
}

/** The elements of an array are drawn apart if it has no end, or if there is padding between them. */
function piecesOf(member: Placed, index: number): Piece[] {
  const { name, offset, type } = member;
  const { count, element: part } = type;
  const stride = type.stride ?? (member.rowMajor ? undefined : member.matrixStride);
  if (!part || !stride || (count !== null && (stride === part.size || (count ?? 0) > MOST_ALIKE)))
    return [{ name, offset, size: type.size, index }];
  const length = count ?? Math.max(1, Math.floor((ROW_BYTES - (offset % ROW_BYTES)) / stride));
  const nameOf = (i: number): string => (part.size < 4 ? `${i}` : `${name}[${i}]`);
  return Array.from({ length }, (_, i) => ({ name: nameOf(i), offset: offset + i * stride, size: part.size, index }));
}

function drawing(pieces: readonly Piece[], goesOn: boolean): HTMLElement {
  const rows = new Map<number, HTMLElement[]>();
  for (const { name, offset, size, index } of pieces) {
    const [first, last] = [offset, offset + Math.max(size, 1) - 1].map((byte) => Math.floor(byte / ROW_BYTES));
    for (let row = first; row <= last; row = row < last && last - first >= MOST_ALIKE ? last : row + 1) {
      const from = Math.max(offset - row * ROW_BYTES, 0);
      const to = Math.min(offset + size - row * ROW_BYTES, ROW_BYTES);
      const cell = element('span', { className: `piece tint-${index % COLOURS}`, title: name }, name);
      cell.style.gridColumn = `${from + 1} / ${Math.max(to, from + 1) + 1}`;
      rows.set(row, [...(rows.get(row) ?? []), cell]);
    }
  }
  const more = (): HTMLElement => element('div', 'more', '⋮');
  const lines = [...rows]
    .sort(([a], [b]) => a - b)
    .flatMap(([row, cells]) => [
      row > 0 && !rows.has(row - 1) && more(),
      element('span', 'offset', `${row * ROW_BYTES}`),
      element('div', 'bytes', ...cells),
    ]);
  return element('div', { className: 'layout', ariaHidden: 'true' }, ...lines, goesOn && more());
}

export function layoutOf(type: TypeInfo, name: string): HTMLElement[] {
  const members = membersOf({ name, offset: 0, type }, type.members ? '' : name);
  const last = type.members?.at(-1)?.type ?? type;
  const rows = members.map(({ name, offset, type: own, matrixStride }, i) => [
    element('span', 'keyed', element('span', `swatch tint-${i % COLOURS}`), name),
    own.name,
    `${offset}`,
    own.count === null ? 'any' : `${own.size}`,
    `${own.stride ?? matrixStride ?? ''}`,
  ]);
  return [
    drawing(members.flatMap(piecesOf), last.count === null || members.length >= MOST_PIECES),
    table('facts members', ['Member', 'Type', 'Offset', 'Size', 'Stride'], rows),
  ];
}
