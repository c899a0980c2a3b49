// An image or a sampler as people type it: `photo.png:rgba16float:levels=all:repeat`.
import { check } from '../../../base/checks.js';
import { didYouMean } from '../../../base/words.js';
import { type TexelFormat, texelFormats } from '../../images/formats.js';
import { type ImageViewOptions, namedFormat } from '../../images/images.js';
import { ADDRESS_MODES, FILTERS, readSampler, type SamplerResource } from '../../images/samplers.js';
import { parseList } from '../literals.js';

export const GENERATORS = ['zeros', 'ones', 'range', 'random', 'pattern'] as const;

export interface ImageRequest {
  /** A file, a list or the name of a generator. */
  readonly origin: string;
  readonly generator: (typeof GENERATORS)[number] | undefined;
  format?: TexelFormat;
  /** As NumPy has it, with the width after the height. */
  shape?: readonly number[];
  levels?: number | 'all';
  readonly view: ImageViewOptions;
  readonly sampler: SamplerResource;
}

const SETTING = /^[\w-]+(=[^/\\]*)?$/;
const SHAPE = /^\d+(x\d+)*$/;
const VIEW_KEYS = ['baseLevel', 'levelCount', 'baseLayer', 'layerCount', 'aspect', 'swizzle'];
const IMAGE_KEYS = ['format', 'size', 'levels', ...VIEW_KEYS];

/** The key of a setting whose value speaks for itself. */
function keyOfWord(word: string): string | undefined {
  if (SHAPE.test(word)) return 'size';
  if (texelFormats().has(word)) return 'format';
  if (FILTERS.some((filter) => filter === word)) return 'filter';
  return ADDRESS_MODES.some((mode) => mode === word) ? 'addressMode' : undefined;
}

function pairOf(setting: string): [key: string, text: string] {
  const [word, text] = setting.split('=');
  if (text !== undefined) return [word, text];
  const key = keyOfWord(word);
  const words = [...texelFormats().keys(), ...FILTERS, ...ADDRESS_MODES];
  const longer = words.find((known) => known === `${word}unorm`);
  const hint = longer ? `; did you mean '${longer}'?` : didYouMean(word, words);
  check(key !== undefined, `'${word}' is no size, format, filter or address mode${hint}`);
  return [key, word];
}

function settingOf(key: string, text: string): unknown {
  const list = key === 'swizzle' ? undefined : parseList(text);
  return list?.length === 1 ? list[0] : (list ?? text);
}

function apply(request: ImageRequest, [key, text]: readonly [string, string]): void {
  if (key === 'format') request.format = namedFormat(text);
  else if (key === 'size') {
    request.shape = text.split('x').map(Number);
    check(SHAPE.test(text) && !request.shape.includes(0), `the size must be positive, such as 480x640, not '${text}'`);
  } else if (key === 'levels') {
    check(/^(all|[1-9]\d*)$/.test(text), `'levels' must be a positive whole number or all, not '${text}'`);
    request.levels = text === 'all' ? text : Number(text);
  } else {
    const hint = IMAGE_KEYS.includes(key) ? '' : didYouMean(key, IMAGE_KEYS);
    check(!hint, `'${key}' is no setting of an image${hint}`);
    Object.assign(VIEW_KEYS.includes(key) ? request.view : request.sampler, { [key]: settingOf(key, text) });
  }
}

/** A path may have colons of its own, as may the name of an array in an archive. */
function split(source: string): [origin: string, settings: string[]] {
  const parts = source.trim().split(':');
  const isSetting = (i: number): boolean =>
    SETTING.test(parts[i]) && (!/\.npz$/i.test(parts[i - 1]) || parts[i].includes('=') || !!keyOfWord(parts[i]));
  let end = parts.length;
  while (end > 1 && isSetting(end - 1)) end--;
  return [parts.slice(0, end).join(':'), parts.slice(end)];
}

/** Whether it is a generator that leaves its size to another image. */
export function needsModel(source: string): boolean {
  const [origin, settings] = split(source);
  return GENERATORS.some((name) => name === origin) && !settings.some((word) => SHAPE.test(word.replace('size=', '')));
}

/** Whether it can only be meant for an image. */
export function isImageSource(source: string): boolean {
  const [origin, settings] = split(source);
  return origin === 'pattern' || /\.png$/i.test(origin) || settings.some((word) => texelFormats().has(word));
}

export function parseImageSource(source: string): ImageRequest {
  const [origin, settings] = split(source);
  const request = { origin, generator: GENERATORS.find((name) => name === origin), view: {}, sampler: {} };
  for (const setting of settings) apply(request, pairOf(setting));
  readSampler(request.sampler);
  return request;
}

export function parseSampler(source: string): SamplerResource {
  const pairs = source.trim().split(':').map(pairOf);
  const sampler = Object.fromEntries(pairs.map(([key, text]) => [key, settingOf(key, text)]));
  readSampler(sampler);
  return sampler;
}
