// Draws one value of a trace.
import { rangeOf } from '../../../src/job/buffers/values.js';
import { element } from '../dom.js';
import { brief, cssOf, heatMap, scaleOf } from '../panels/heat.js';
import {
  type Grid,
  gridOf,
  isScalar,
  partsOf,
  type Scalar,
  scalarText,
  type Typed,
  textOf,
} from '../state/traced-values.js';

/** A grid that is any larger is drawn without its numbers. */
const MOST_CELLS = 256;
const MOST_COLUMNS = 8;
const MOST_INLINE_CHARACTERS = 72;
const MOST_PARTS = 32;
const MOST_HEIGHT = 144;

const numbersOf = (cells: readonly (Scalar | undefined)[]): Float64Array =>
  Float64Array.from(cells, (cell) => Number(cell ?? Number.NaN));

const textView = (text: string): HTMLElement =>
  element(
    'code',
    'value',
    ...text.split(/\b(undefined)\b/).map((part, i) => (i % 2 ? element('i', 'undefined', part) : part)),
  );

/** Gives each node the colour of its number, unless they are all the same. */
export function colour(nodes: readonly HTMLElement[], cells: readonly (Scalar | undefined)[]): void {
  const numbers = numbersOf(cells);
  const range = rangeOf(numbers);
  const { colourOf } = scaleOf(range);
  for (const [i, { style, classList }] of nodes.entries()) {
    if (cells[i] === null) classList.add('unset');
    if (cells[i] === null || cells[i] === undefined || (range[0] === range[1] && numbers[i] === range[0])) continue;
    const [red, green, blue] = colourOf(numbers[i]);
    style.background = cssOf([red, green, blue]);
    style.color = 0.3 * red + 0.59 * green + 0.11 * blue > 128 ? 'black' : 'white';
  }
}

export const cellText = (type: string, cell: Scalar): string =>
  cell === null
    ? 'undef'
    : typeof cell === 'number' && scalarText(type, cell).length > 7
      ? brief(cell)
      : scalarText(type, cell);

/** As many columns as fit, in a power of two. */
export function wrapping(nodes: readonly HTMLElement[], widest: number): HTMLElement {
  const size = widest <= 6 ? 'narrow' : widest <= 14 ? 'medium' : 'wide';
  return element('div', `cells wrapping ${size}`, ...nodes);
}

function gridView(name: string, type: string, { cells, columns }: Grid): HTMLElement {
  if (cells.length > MOST_CELLS || (columns ?? 0) > MOST_COLUMNS) {
    const numbers = numbersOf(cells);
    const isUndefined = (i: number): boolean => cells[i] === null;
    const width = columns ?? 2 ** Math.ceil(Math.log2(4 * cells.length) / 2);
    return heatMap({ name, numbers, columns: width, range: rangeOf(numbers), isUndefined, mostHeight: MOST_HEIGHT });
  }
  const texts = cells.map((cell) => cellText(type, cell));
  const nodes = cells.map((cell, i) => {
    const label = `[${columns ? `${Math.floor(i / columns)}, ${i % columns}` : i}] = ${scalarText(type, cell)}`;
    const properties = { className: 'cell', role: 'listitem', title: label, ariaLabel: label };
    return element('span', properties, !columns && element('small', {}, `${i}`), texts[i]);
  });
  colour(nodes, cells);
  const widest = Math.max(...texts.map(({ length }) => length));
  const grid = columns ? element('div', 'cells', ...nodes) : wrapping(nodes, widest);
  if (columns) grid.style.gridTemplateColumns = `repeat(${columns}, minmax(max-content, 72px))`;
  return Object.assign(grid, { role: 'list', ariaLabel: name });
}

export function valueView(name: string, typed: Typed): HTMLElement {
  const grid = gridOf(typed);
  if (grid) return element('div', 'block', gridView(name, typed.type, grid));
  if (isScalar(typed.value)) return textView(textOf(typed));
  const parts = partsOf(typed);
  const text = parts.some(([, part]) => gridOf(part)) ? undefined : textOf(typed);
  if (text && text.length <= MOST_INLINE_CHARACTERS) return textView(text);
  const rows = parts
    .slice(0, MOST_PARTS)
    .map(([key, part]) => element('div', 'named', element('code', 'name', key), valueView(name + key, part)));
  const more = parts.length > MOST_PARTS && element('p', 'hint', `and ${parts.length - MOST_PARTS} more`);
  return element('div', 'block parts', ...rows, more);
}
