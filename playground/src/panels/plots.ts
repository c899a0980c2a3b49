// A result as a table, as a heat map and as a picture.
import type { Picture } from '../../../src/job/buffers/values.js';
import { element, placeholder, table } from '../dom.js';
import type { Result } from '../work/results.js';

type Colour = readonly number[];

// biome-ignore format: a table
const RAMPS: Record<'rising' | 'signed', readonly Colour[]> = {
  rising: [[24, 22, 74], [72, 62, 178], [176, 92, 186], [246, 142, 84], [253, 232, 160]],
  signed: [[44, 40, 146], [116, 122, 228], [244, 242, 240], [244, 152, 74], [166, 58, 14]],
};
const NOT_FINITE: Colour = [0, 200, 120];
/** A plot is no higher than this, and a cell no wider, in CSS pixels. */
const MOST_HEIGHT = 360;
const MOST_CELL = 48;

const brief = (value: number): string => `${Number.isInteger(value) ? value : Number(value.toPrecision(4))}`;
const counted = (count: number): string => count.toLocaleString('en');

const cutShort = (shown: number, { count }: Result): HTMLElement | false =>
  shown < count && element('p', 'hint', `Showing ${counted(shown)} of ${counted(count)} values.`);

export function tableOf(result: Result): HTMLElement {
  const { headings, rows, name } = result;
  const values = table(
    'values',
    ['', ...headings],
    rows.map(({ label, cells }) => [label, ...cells]),
  );
  const scroller = element(
    'div',
    { className: 'scroller', tabIndex: 0, role: 'region', ariaLabel: `Values of ${name}` },
    values,
  );
  return element(
    'div',
    {},
    scroller,
    cutShort(
      rows.reduce((sum, { cells }) => sum + cells.length, 0),
      result,
    ),
  );
}

function canvasOf({ width, height, pixels }: Picture, ariaLabel: string): HTMLCanvasElement {
  const canvas = element('canvas', { width, height, role: 'img', ariaLabel });
  canvas.getContext('2d')?.putImageData(new ImageData(pixels, width), 0, 0);
  canvas.style.maxWidth = `${Math.max(MOST_CELL, width * Math.min(MOST_CELL, MOST_HEIGHT / height))}px`;
  canvas.style.maxHeight = `${MOST_HEIGHT}px`;
  return canvas;
}

function shade(ramp: readonly Colour[], fraction: number): Colour {
  const at = fraction * (ramp.length - 1);
  const low = Math.min(Math.floor(at), ramp.length - 2);
  return ramp[low].map((channel, i) => channel + (ramp[low + 1][i] - channel) * (at - low));
}

/** Values of both signs are centred on zero. */
export function heatMapOf(result: Result): HTMLElement {
  const { numbers, columns: width, range, name } = result;
  const isSigned = range[0] < 0 && range[1] > 0;
  const reach = Math.max(-range[0], range[1]);
  const [least, most] = isSigned ? [-reach, reach] : range;
  const ramp = isSigned ? RAMPS.signed : RAMPS.rising;
  const palette = Array.from({ length: 256 }, (_, i) => [...shade(ramp, i / 255), 255]);
  const odd = [...NOT_FINITE, 255];
  const height = Math.ceil(numbers.length / width);
  const pixels = new Uint8ClampedArray(4 * width * height);
  numbers.forEach((value, i) => {
    pixels.set(
      Number.isFinite(value) ? palette[Math.round(255 * ((value - least) / (most - least))) || 0] : odd,
      4 * i,
    );
  });
  const canvas = canvasOf(
    { width, height, pixels },
    `Heat map of ${name}, from ${brief(range[0])} to ${brief(range[1])}`,
  );
  const reading = element('span', 'reading');
  canvas.onpointermove = ({ offsetX, offsetY }) => {
    const [row, column] = [(offsetY / canvas.clientHeight) * height, (offsetX / canvas.clientWidth) * width].map(
      Math.floor,
    );
    const value = numbers[row * width + column];
    reading.textContent = value === undefined ? '' : `[${row}, ${column}] = ${brief(value)}`;
  };
  canvas.onpointerleave = () => reading.replaceChildren();
  const scale = element('span', 'scale');
  scale.style.background = `linear-gradient(to right, ${ramp.map((colour) => `rgb(${colour})`)})`;
  const swatch = element('span', 'swatch');
  swatch.style.background = `rgb(${NOT_FINITE})`;
  const oddKey = !numbers.every(Number.isFinite) && element('span', 'keyed', swatch, 'NaN or infinite');
  const legend = element('figcaption', {}, brief(least), scale, brief(most), oddKey, reading);
  return element('figure', 'plot', canvas, legend, cutShort(numbers.length, result));
}

export function pictureOf({ picture, name }: Result): HTMLElement {
  if (!picture)
    return placeholder(
      'A picture needs a size of height by width, such as zeros:64x64, with one, three or four values a pixel.',
    );
  return element('figure', 'plot picture', canvasOf(picture, `Picture of ${name}`));
}
