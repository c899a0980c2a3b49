// The colours of heat maps, and the heat map that is drawn on a canvas.
import type { Picture } from '../../../src/job/buffers/values.js';
import { element } from '../dom.js';

type Colour = readonly number[];
type Range = readonly [least: number, most: number];

export interface Heat {
  readonly name: string;
  /** In rows of `columns`. */
  readonly numbers: Float64Array;
  readonly columns: number;
  readonly range: Range;
  readonly isUndefined?: (index: number) => boolean;
  readonly mostHeight?: number;
}

// biome-ignore format: a table
const RAMPS: Record<'rising' | 'signed', readonly Colour[]> = {
  rising: [[24, 22, 74], [72, 62, 178], [176, 92, 186], [246, 142, 84], [253, 232, 160]],
  signed: [[44, 40, 146], [116, 122, 228], [244, 242, 240], [244, 152, 74], [166, 58, 14]],
};
const NOT_FINITE: Colour = [0, 200, 120, 255];
const UNDEFINED: Colour = [128, 128, 128, 255];
/** A plot is no higher than this, and a cell no wider, in CSS pixels. */
const MOST_HEIGHT = 360;
const MOST_CELL = 48;

export const brief = (value: number): string => `${Number.isInteger(value) ? value : Number(value.toPrecision(4))}`;
export const cssOf = ([red, green, blue]: Colour): string => `rgb(${red} ${green} ${blue})`;

export function canvasOf(
  { width, height, pixels }: Picture,
  ariaLabel: string,
  mostHeight = MOST_HEIGHT,
): HTMLCanvasElement {
  const canvas = element('canvas', { width, height, role: 'img', ariaLabel });
  canvas.getContext('2d')?.putImageData(new ImageData(pixels, width), 0, 0);
  canvas.style.maxWidth = `${Math.max(MOST_CELL, width * Math.min(MOST_CELL, mostHeight / height))}px`;
  canvas.style.maxHeight = `${mostHeight}px`;
  return canvas;
}

/** The index of the pixel under the pointer. */
export function pixelAt(canvas: HTMLCanvasElement, { offsetX, offsetY }: MouseEvent): number {
  const { width, height, clientWidth, clientHeight } = canvas;
  const within = (fraction: number, size: number): number =>
    Math.min(Math.max(Math.floor(fraction * size), 0), size - 1);
  return within(offsetY / clientHeight, height) * width + within(offsetX / clientWidth, width);
}

function shade(ramp: readonly Colour[], fraction: number): Colour {
  const at = fraction * (ramp.length - 1);
  const low = Math.min(Math.floor(at), ramp.length - 2);
  return ramp[low].map((channel, i) => channel + (ramp[low + 1][i] - channel) * (at - low));
}

/** Values of both signs are centred on zero. */
export function scaleOf(range: Range): { ends: Range; ramp: readonly Colour[]; colourOf(value: number): Colour } {
  const isSigned = range[0] < 0 && range[1] > 0;
  const reach = Math.max(-range[0], range[1]);
  const [least, most] = isSigned ? [-reach, reach] : range;
  const ramp = isSigned ? RAMPS.signed : RAMPS.rising;
  const palette = Array.from({ length: 256 }, (_, i) => [...shade(ramp, i / 255), 255]);
  const colourOf = (value: number): Colour =>
    Number.isFinite(value) ? palette[Math.round(255 * ((value - least) / (most - least))) || 0] : NOT_FINITE;
  return { ends: [least, most], ramp, colourOf };
}

function keyOf(colour: Colour, meaning: string): HTMLElement {
  const swatch = element('span', 'swatch');
  swatch.style.background = cssOf(colour);
  return element('span', 'keyed', swatch, meaning);
}

/** `pick` gets the index of a value that is clicked. */
export function heatMap(heat: Heat, pick?: (index: number) => void): HTMLElement {
  const { numbers, columns: width, range, name, isUndefined } = heat;
  const { ends, ramp, colourOf } = scaleOf(range);
  const height = Math.ceil(numbers.length / width);
  const pixels = new Uint8ClampedArray(4 * width * height);
  numbers.forEach((value, i) => {
    pixels.set(isUndefined?.(i) ? UNDEFINED : colourOf(value), 4 * i);
  });
  const label = `Heat map of ${name}, from ${brief(range[0])} to ${brief(range[1])}`;
  const canvas = canvasOf({ width, height, pixels }, label, heat.mostHeight);
  const reading = element('span', 'reading');
  canvas.onpointermove = canvas.onpointerdown = (event) => {
    const i = pixelAt(canvas, event);
    const text = i < numbers.length && (isUndefined?.(i) ? 'undefined' : brief(numbers[i]));
    reading.textContent = text ? `[${Math.floor(i / width)}, ${i % width}] = ${text}` : '';
  };
  // A finger leaves as soon as it lifts.
  canvas.onpointerleave = ({ pointerType }) => pointerType === 'touch' || reading.replaceChildren();
  if (pick) canvas.onclick = (event) => pixelAt(canvas, event) < numbers.length && pick(pixelAt(canvas, event));
  const scale = element('span', 'scale');
  scale.style.background = `linear-gradient(to right, ${ramp.map(cssOf)})`;
  const keys = [
    numbers.some((value, i) => !Number.isFinite(value) && !isUndefined?.(i)) && keyOf(NOT_FINITE, 'NaN or infinite'),
    isUndefined && numbers.some((_, i) => isUndefined(i)) && keyOf(UNDEFINED, 'undefined'),
  ];
  return element(
    'figure',
    'plot',
    canvas,
    element('figcaption', {}, brief(ends[0]), scale, brief(ends[1]), ...keys, reading),
  );
}
