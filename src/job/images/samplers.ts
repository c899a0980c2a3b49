// What a caller says of a sampler. The names are WebGPU's, and Vulkan's further choices are named in the same way.
import { check } from '../../base/checks.js';
import { BOOLEAN, checkAgainst, type Kind, type OptionTable, oneOf } from '../../base/option-table.js';

export const FILTERS = ['nearest', 'linear'] as const;
/** These lists are in the order of Vulkan's enumerations. */
export const ADDRESS_MODES = [
  'repeat',
  'mirror-repeat',
  'clamp-to-edge',
  'clamp-to-border',
  'mirror-clamp-to-edge',
] as const;
export const COMPARISONS = [
  'never',
  'less',
  'equal',
  'less-equal',
  'greater',
  'not-equal',
  'greater-equal',
  'always',
] as const;
export const REDUCTIONS = ['weighted-average', 'min', 'max'] as const;
export const BORDER_COLORS = {
  'transparent-black': [0, 0, 0, 0],
  'opaque-black': [0, 0, 0, 1],
  'opaque-white': [1, 1, 1, 1],
} as const;

export type Filter = (typeof FILTERS)[number];
export type AddressMode = (typeof ADDRESS_MODES)[number];
export type Comparison = (typeof COMPARISONS)[number];
export type Reduction = (typeof REDUCTIONS)[number];

export interface SamplerResource {
  /** For the three filters that are not given. By default `linear`. An image of integers is never filtered. */
  filter?: Filter;
  magFilter?: Filter;
  minFilter?: Filter;
  mipmapFilter?: Filter;
  /** For the three axes that are not given. By default `clamp-to-edge`. */
  addressMode?: AddressMode;
  addressModeU?: AddressMode;
  addressModeV?: AddressMode;
  addressModeW?: AddressMode;
  /** A name, or red, green, blue and alpha. By default `transparent-black`. */
  borderColor?: keyof typeof BORDER_COLORS | readonly number[];
  lodBias?: number;
  /** By default 0 and 1000. */
  lodMinClamp?: number;
  lodMaxClamp?: number;
  /** How the reference must compare with a texel, in the instructions that have one. By default `less-equal`. */
  compare?: Comparison;
  reduction?: Reduction;
  /** Coordinates count texels, and only the first level is read. */
  unnormalizedCoordinates?: boolean;
}

/** A sampler with all its defaults. */
export interface Sampler {
  readonly magFilter: Filter;
  readonly minFilter: Filter;
  readonly mipmapFilter: Filter;
  readonly addressModes: readonly AddressMode[];
  readonly borderColor: readonly number[];
  readonly lodBias: number;
  readonly lodMinClamp: number;
  readonly lodMaxClamp: number;
  readonly compare: Comparison;
  readonly reduction: Reduction;
  readonly unnormalizedCoordinates: boolean;
}

const NUMBER: Kind = { wanted: 'a number', accepts: (value) => typeof value === 'number' && !Number.isNaN(value) };

function samplerOptions(): OptionTable<SamplerResource> {
  const [filter, addressMode, named] = [FILTERS, ADDRESS_MODES, Object.keys(BORDER_COLORS)].map(oneOf);
  return {
    filter,
    magFilter: filter,
    minFilter: filter,
    mipmapFilter: filter,
    addressMode,
    addressModeU: addressMode,
    addressModeV: addressMode,
    addressModeW: addressMode,
    borderColor: {
      wanted: `four numbers, ${named.wanted}`,
      accepts: (value) =>
        named.accepts(value) || (Array.isArray(value) && value.length === 4 && value.every(NUMBER.accepts)),
    },
    lodBias: NUMBER,
    lodMinClamp: NUMBER,
    lodMaxClamp: NUMBER,
    compare: oneOf(COMPARISONS),
    reduction: oneOf(REDUCTIONS),
    unnormalizedCoordinates: BOOLEAN,
  };
}

let options: OptionTable<SamplerResource> | undefined;

export function readSampler(given: SamplerResource = {}): Sampler {
  options ??= samplerOptions();
  checkAgainst(options, given, 'sampler option');
  const { filter = 'linear', addressMode = 'clamp-to-edge', borderColor = 'transparent-black' } = given;
  const { lodMinClamp = 0, lodMaxClamp = 1000 } = given;
  check(lodMinClamp <= lodMaxClamp, `'lodMinClamp' is ${lodMinClamp}, which is above 'lodMaxClamp', ${lodMaxClamp}`);
  return {
    magFilter: given.magFilter ?? filter,
    minFilter: given.minFilter ?? filter,
    mipmapFilter: given.mipmapFilter ?? filter,
    addressModes: [given.addressModeU, given.addressModeV, given.addressModeW].map((mode) => mode ?? addressMode),
    borderColor: typeof borderColor === 'string' ? BORDER_COLORS[borderColor] : [...borderColor],
    lodBias: given.lodBias ?? 0,
    lodMinClamp,
    lodMaxClamp,
    compare: given.compare ?? 'less-equal',
    reduction: given.reduction ?? 'weighted-average',
    unnormalizedCoordinates: given.unnormalizedCoordinates ?? false,
  };
}
