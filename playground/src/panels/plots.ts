// A result as a table, as a heat map and as a picture. In each, `pick` gets the index of the value that the user chooses.
import { element, placeholder, table } from '../dom.js';
import type { Result } from '../work/results.js';
import { canvasOf, heatMap, pixelAt } from './heat.js';
import { makePickable } from './picking.js';

type Pick = (index: number) => void;

const counted = (count: number): string => count.toLocaleString('en');

const cutShort = (shown: number, { count }: Result): HTMLElement | false =>
  shown < count && element('p', 'hint', `Showing ${counted(shown)} of ${counted(count)} values.`);

export function tableOf(result: Result, pick: Pick): HTMLElement {
  const { headings, rows, name, rowLength } = result;
  const values = table(
    'values',
    ['', ...headings],
    rows.map(({ label, cells }) => [label, ...cells]),
  );
  Object.assign(values, { role: 'grid', ariaLabel: `Values of ${name}. Enter steps through the writer of one` });
  const cells = [...values.querySelectorAll<HTMLElement>('td + td')];
  const width = headings.length;
  makePickable(values, cells, 0, (i) => pick(Math.floor(i / width) * rowLength + (i % width)));
  return element('div', {}, element('div', 'scroller', values), cutShort(cells.length, result));
}

export function heatMapOf(result: Result, pick: Pick): HTMLElement {
  const figure = heatMap(result, pick);
  figure.append(cutShort(result.numbers.length, result) || '');
  return figure;
}

export function pictureOf({ picture, name, count }: Result, pick: Pick): HTMLElement {
  if (!picture)
    return placeholder(
      'A picture needs a size of height by width, such as zeros:64x64, with one, three or four values a pixel.',
    );
  const canvas = canvasOf(picture, `Picture of ${name}`);
  canvas.onclick = (event) => pick((pixelAt(canvas, event) * count) / (picture.width * picture.height));
  return element('figure', 'plot picture', canvas);
}
