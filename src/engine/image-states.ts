// A kernel is compiled anew for the formats and the sampler modes that a dispatch binds, so that its code does not
// switch over them. These are its states. All else about an image or a sampler is in a record that it reads as it runs.
import type { TexelFormat } from '../job/images/formats.js';
import type { Sampler } from '../job/images/samplers.js';
import type { Id } from '../spirv/module.js';

export interface ImageState {
  readonly format: TexelFormat;
  readonly swizzle: string;
  /** Whether there is more than one. */
  readonly hasLevels: boolean;
}

export type SamplerState = Omit<Sampler, 'borderColor' | 'lodBias' | 'lodMinClamp' | 'lodMaxClamp'>;

/** Stands for the variables of the descriptor heaps, which no id can be mistaken for. */
export const HEAPS: Id = 0;

export interface States<State> {
  /** Each is there once. A record has an index into this. */
  readonly all: readonly State[];
  /** The indices of the states that a variable's descriptors have. */
  readonly byVariable: ReadonlyMap<Id, readonly number[]>;
}

export interface BoundStates {
  readonly images: States<ImageState>;
  readonly samplers: States<SamplerState>;
}

/** The words of the record of an image, a sampler, or both. A null descriptor's are all zero. */
export const enum Descriptor {
  ImageState,
  Levels,
  Samples,
  SamplerState,
  LodBias,
  LeastLod,
  MostLod,
  /** Red, green, blue and alpha as floats, and then as integers. */
  Border,
  IntegerBorder = Border + 4,
  /** A `Level` for each level of the view. */
  FirstLevel = IntegerBorder + 4,
}

export const enum Level {
  Width,
  Height,
  /** The depth, or the view's layers. No image has both. */
  Slices,
  /** Of the view's first texel, in bytes, as are the pitches. */
  Offset,
  RowPitch,
  SlicePitch,
  Words,
}

export const MOST_LEVELS = 32;
