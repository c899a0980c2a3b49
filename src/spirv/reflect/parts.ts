// Walks a reflected type over the bytes of a buffer.
import type { TypeInfo } from './reflection.js';

export interface Placed {
  /** A member's name, or an index in brackets. */
  readonly name: string;
  readonly offset: number;
  readonly type: TypeInfo;
  readonly matrixStride?: number;
  readonly rowMajor?: boolean;
}

/** How many members, elements, columns or components it has. A runtime array has those that end by `end`. */
export function partCount({ type, offset }: Placed, end = 0): number {
  const { members, count, stride, element } = type;
  if (members || count !== null) return members?.length ?? count ?? 0;
  return stride && element ? Math.max(0, Math.floor((end - offset - element.size) / stride) + 1) : 0;
}

export function partOfType(whole: Placed, index: number): Placed {
  const { type, offset, matrixStride, rowMajor } = whole;
  const member = type.members?.[index];
  if (member) return { ...member, name: member.name || `${index}`, offset: offset + (member.offset ?? 0) };
  const { format = '', element = { name: format, format, size: type.size / (type.count ?? 1) } } = type;
  const scalarBytes = element.size / (element.count ?? 1);
  const isMatrixStep = matrixStride !== undefined && (type.element === undefined) === rowMajor;
  const step = type.stride ?? (isMatrixStep ? matrixStride : rowMajor ? scalarBytes : element.size);
  return { name: `[${index}]`, offset: offset + index * step, type: element, matrixStride, rowMajor };
}

export function partsOfType(whole: Placed, end?: number): Placed[] {
  const parts: Placed[] = [];
  for (let i = 0, count = partCount(whole, end); i < count; i++) parts.push(partOfType(whole, i));
  return parts;
}
