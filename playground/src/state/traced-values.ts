// How a value of a trace is laid out: as text, as a grid of numbers, or part by part.
import { F32, F64, formatNamed, NumberKind } from '../../../src/base/numeric/formats.js';
import type { TracedData } from '../../../src/engine/inspect/trace.js';
import { shortestText } from '../../../src/job/buffers/values.js';

export type Scalar = number | bigint | boolean | null;

/** A member of a struct has no type here, and so an empty one. */
export interface Typed {
  readonly type: string;
  readonly value: TracedData;
}

export interface Grid {
  /** Along the rows. */
  readonly cells: readonly Scalar[];
  /** A plain list has none, and fills whatever width there is. */
  readonly columns: number | undefined;
}

const MOST_INLINE = 4;
const MOST_LISTED = 16;

export const isScalar = (value: TracedData): value is Scalar => value === null || typeof value !== 'object';
const isRow = (value: TracedData): value is readonly Scalar[] => Array.isArray(value) && value.every(isScalar);

/** A float has the fewest digits that mean it in the format that the type names. */
export function scalarText(type: string, value: Scalar): string {
  if (value === null) return 'undefined';
  if (type === 'address') return `0x${value.toString(16)}`;
  if (typeof value !== 'number') return `${value}`;
  if (Object.is(value, -0)) return '-0';
  const isSingle = !Number.isSafeInteger(value) && Math.fround(value) === value;
  const format = formatNamed(/([^<>,]*)[^<]*$/.exec(type)?.[1] ?? '') ?? (isSingle ? F32 : F64);
  return format.kind === NumberKind.Float ? shortestText(format, value) : `${value}`;
}

/** Each with its name, such as `[3]` or `.x`. */
export function partsOf({ type, value }: Typed): [name: string, part: Typed][] {
  if (!Array.isArray(value))
    return Object.entries(value as object).map(([name, part]) => [`.${name}`, { type: '', value: part }]);
  const element = /^array<(.*), \d+>$/.exec(type)?.[1] ?? /<(.*)>/.exec(type)?.[1] ?? '';
  return value.map((part, i) => [`[${i}]`, { type: element, value: part }]);
}

export function textOf(typed: Typed): string {
  const { type, value } = typed;
  if (isScalar(value)) return scalarText(type, value);
  if (!Array.isArray(value))
    return `{ ${partsOf(typed)
      .map(([name, part]) => `${name.slice(1)}: ${textOf(part)}`)
      .join(', ')} }`;
  const listed = partsOf({ type, value: value.slice(0, MOST_LISTED) }).map(([, part]) => textOf(part));
  return `[${[...listed, ...(value.length > MOST_LISTED ? ['…'] : [])].join(', ')}]`;
}

/** A matrix, a list of rows, or a list that is longer than a vector. */
export function gridOf({ type, value }: Typed): Grid | undefined {
  if (isRow(value)) return value.length > MOST_INLINE ? { cells: value, columns: undefined } : undefined;
  if (!Array.isArray(value) || !value.every(isRow)) return undefined;
  const rows = /^mat\d/.test(type) ? value[0].map((_, row) => value.map((column) => column[row])) : value;
  return { cells: rows.flat(), columns: rows[0].length };
}

/** Only the axes that are in use are shown. */
export const idText = (id: readonly number[]): string =>
  id.slice(0, Math.max(id.findLastIndex(Boolean), 0) + 1).join(', ');
