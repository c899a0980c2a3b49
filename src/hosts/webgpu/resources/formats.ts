// What WebGPU lets each texture format do. How its texels are stored is in `job/images/formats.ts`.
import { type FormatName, type TexelFormat, texelFormat } from '../../../job/images/formats.js';
import type { Device } from '../core/device.js';
import { fail } from '../core/errors.js';
import { type Feature, needsFeature } from '../core/features.js';
import { choice } from '../core/idl.js';

export type Format = FormatName & GPUTextureFormat;

/** Always, never, or with a feature. */
type Support = boolean | Feature;

const [Y, N] = [true, false];
const [T1, T2, F32] = ['texture-formats-tier1', 'texture-formats-tier2', 'float32-filterable'] as const;
const [RG11, BGRA] = ['rg11b10ufloat-renderable', 'bgra8unorm-storage'] as const;

const ABILITIES = ['exist', 'filter', 'render', 'multisample', 'write-only', 'read-only', 'read-write'] as const;
export type Ability = (typeof ABILITIES)[number];

// biome-ignore format: a table, with a column for each of the abilities
const ROWS: readonly (readonly [names: string, ...Support[]])[] = [
  ['r8unorm r16float',                            Y,  Y,   Y,    Y,    T1,   T1, T2],
  ['r8snorm rg8snorm',                            Y,  Y,   T1,   T1,   T1,   T1, N],
  ['r8uint r8sint r16uint r16sint',               Y,  N,   Y,    Y,    T1,   T1, T2],
  ['rg8unorm rg16float rgb10a2unorm',             Y,  Y,   Y,    Y,    T1,   T1, N],
  ['rg8uint rg8sint rg16uint rg16sint',           Y,  N,   Y,    Y,    T1,   T1, N],
  ['rgba8unorm rgba16float',                      Y,  Y,   Y,    Y,    Y,    Y,  T2],
  ['rgba8unorm-srgb bgra8unorm-srgb',             Y,  Y,   Y,    Y,    N,    N,  N],
  ['rgba8snorm',                                  Y,  Y,   T1,   T1,   Y,    Y,  N],
  ['rgba8uint rgba8sint rgba16uint rgba16sint',   Y,  N,   Y,    Y,    Y,    Y,  T2],
  ['bgra8unorm',                                  Y,  Y,   Y,    Y,    BGRA, N,  N],
  ['r16unorm rg16unorm rgba16unorm',              T1, N,   Y,    Y,    Y,    Y,  N],
  ['r16snorm rg16snorm rgba16snorm',              T1, N,   Y,    Y,    Y,    Y,  N],
  ['r32uint r32sint',                             Y,  N,   Y,    N,    Y,    Y,  Y],
  ['r32float',                                    Y,  F32, Y,    Y,    Y,    Y,  Y],
  ['rg32uint rg32sint',                           Y,  N,   Y,    N,    Y,    Y,  N],
  ['rg32float',                                   Y,  F32, Y,    N,    Y,    Y,  N],
  ['rgba32uint rgba32sint',                       Y,  N,   Y,    N,    Y,    Y,  T2],
  ['rgba32float',                                 Y,  F32, Y,    N,    Y,    Y,  T2],
  ['rgb10a2uint',                                 Y,  N,   Y,    Y,    T1,   T1, N],
  ['rg11b10ufloat',                               Y,  Y,   RG11, RG11, T1,   T1, N],
  ['rgb9e5ufloat',                                Y,  Y,   N,    N,    N,    N,  N],
  ['stencil8 depth16unorm depth32float',          Y,  N,   Y,    Y,    N,    N,  N],
  ['depth24plus depth24plus-stencil8',            Y,  N,   Y,    Y,    N,    N,  N],
  ['depth32float-stencil8', 'depth32float-stencil8',  N,   Y,    Y,    N,    N,  N],
];

const SUPPORT = new Map(ROWS.flatMap(([names, ...cells]) => names.split(' ').map((name) => [name as Format, cells])));
const FORMATS = [...SUPPORT.keys()];

const PURPOSES: Record<Ability, string> = {
  exist: 'a texture',
  filter: 'filtering',
  render: 'the usage RENDER_ATTACHMENT',
  multisample: 'multisampling',
  'write-only': 'write-only storage',
  'read-only': 'read-only storage',
  'read-write': 'read-write storage',
};

/** Says why a device cannot use the format in this way, if it cannot. */
function lackOf({ features }: Device, format: Format, ability: Ability): string | undefined {
  const support = SUPPORT.get(format)?.[ABILITIES.indexOf(ability)];
  if (!support) return `the format '${format}' does not allow ${PURPOSES[ability]}`;
  if (support === true || features.has(support)) return undefined;
  return needsFeature(`${PURPOSES[ability]} with the format '${format}'`, support);
}

export function checkAbility(device: Device, format: Format, ability: Ability): void {
  const lack = lackOf(device, format, ability);
  if (lack) fail(lack);
}

/** A format that the device lacks is a `TypeError`, just as one that the browser has never heard of. */
export function readFormat(device: Device, value: unknown): Format {
  if (/^(bc\d|etc2|eac|astc)/.test(`${value}`))
    throw new TypeError(`compressed formats such as '${value}' are not supported`);
  const format = choice(value, FORMATS, 'format');
  const lack = lackOf(device, format, 'exist');
  if (lack) throw new TypeError(lack);
  return format;
}

export const isColor = (format: Format): boolean => texelFormat(format).aspects[0] === 'color';

export const differOnlyInSrgb = (a: Format, b: Format): boolean => a.replace('-srgb', '') === b.replace('-srgb', '');

export const readAspect = (value: unknown = 'all'): GPUTextureAspect =>
  choice(value, ['all', 'depth-only', 'stencil-only'], 'aspect');

/** The format of one aspect alone, or undefined if the format lacks that aspect. */
export function formatOfAspect(format: Format, aspect: GPUTextureAspect): Format | undefined {
  if (aspect === 'all') return format;
  if (aspect === 'stencil-only') return format.endsWith('stencil8') ? 'stencil8' : undefined;
  return format.startsWith('depth') ? (format.replace('-stencil8', '') as Format) : undefined;
}

/** The sample types of the layouts that can hold the format. With both depth and stencil, there are none. */
export function sampleTypesOf(format: Format): GPUTextureSampleType[] {
  const { aspects, kind }: TexelFormat = texelFormat(format);
  if (aspects.length > 1) return [];
  if (aspects[0] === 'depth') return ['depth', 'unfilterable-float'];
  return kind === 'float' ? ['float', 'unfilterable-float'] : [kind];
}
