// Sorts a dispatch's images and samplers into the states that its kernel is compiled for, and the records that it reads.
import { encodeFloat } from '../../base/numeric/float.js';
import { F32 } from '../../base/numeric/formats.js';
import type { ImageView } from '../../job/images/images.js';
import type { Sampler } from '../../job/images/samplers.js';
import type { Job } from '../../job/job.js';
import type { Bound } from '../../job/resources.js';
import type { Id } from '../../spirv/module.js';
import {
  type BoundStates,
  Descriptor,
  HEAPS,
  type ImageState,
  type SamplerState,
  type States,
} from '../image-states.js';
import type { Reach } from './reach.js';

class StateList<State> implements States<State> {
  readonly all: State[] = [];
  readonly byVariable = new Map<Id, number[]>();
  private readonly indices = new Map<string, number>();

  /** Gives the state's index. States with the same key are the same. */
  add(variable: Id, state: State, key: string): number {
    const index = this.indices.get(key) ?? this.all.push(state) - 1;
    const own = this.byVariable.get(variable) ?? [];
    this.indices.set(key, index);
    if (!own.includes(index)) this.byVariable.set(variable, [...own, index]);
    return index;
  }

  get key(): string {
    return `${[...this.indices.keys()].join(';')} ${[...this.byVariable].join(';')}`;
  }
}

const floatBits = (value: number): number => encodeFloat(F32, value) as number;

export class BoundImages implements BoundStates {
  readonly images = new StateList<ImageState>();
  readonly samplers = new StateList<SamplerState>();
  readonly records = new Map<Bound, number[]>();

  constructor({ slots }: Reach, job: Job) {
    for (const [i, { variable }] of slots.entries()) for (const bound of job.slots[i]) this.add(variable, bound);
    for (const bound of [...job.heap, ...job.samplerHeap]) if (bound) this.add(HEAPS, bound);
  }

  /** Dispatches with the same key can run the same code. */
  get key(): string {
    return `${this.images.key} ${this.samplers.key}`;
  }

  private add(variable: Id, bound: Bound): void {
    const { image, sampler } = bound;
    if (!image && !sampler) return;
    const record = new Array<number>(Descriptor.FirstLevel).fill(0);
    if (image) this.addImage(variable, image, record);
    if (sampler) this.addSampler(variable, sampler, record);
    this.records.set(bound, record);
  }

  private addImage(variable: Id, image: ImageView, record: number[]): void {
    const { format, swizzle, layout, baseLevel, levelCount, baseLayer, layerCount, isSliced } = image;
    const hasLevels = levelCount > 1;
    const key = `${format.name} ${format.kind} ${swizzle} ${hasLevels}`;
    record[Descriptor.ImageState] = this.images.add(variable, { format, swizzle, hasLevels }, key);
    record[Descriptor.Levels] = levelCount;
    record[Descriptor.Samples] = image.samples;
    for (const { extent, offset, rowPitch, slicePitch } of layout.levels.slice(baseLevel, baseLevel + levelCount)) {
      const [width, height, depth] = extent;
      const slices = isSliced ? layerCount : depth * layerCount;
      record.push(width, height, slices, offset + baseLayer * slicePitch, rowPitch, slicePitch);
    }
  }

  private addSampler(variable: Id, sampler: Sampler, record: number[]): void {
    const { borderColor, lodBias, lodMinClamp, lodMaxClamp, ...state } = sampler;
    record[Descriptor.SamplerState] = this.samplers.add(variable, state, Object.values(state).join());
    record[Descriptor.LodBias] = floatBits(lodBias);
    if (!state.unnormalizedCoordinates) {
      record[Descriptor.LeastLod] = floatBits(lodMinClamp);
      record[Descriptor.MostLod] = floatBits(lodMaxClamp);
    }
    for (const [i, value] of borderColor.entries()) {
      record[Descriptor.Border + i] = floatBits(value);
      record[Descriptor.IntegerBorder + i] = value >>> 0;
    }
  }
}

/** Nothing, for the many dispatches that have no use for one. */
export const imagesOf = (reach: Reach, job: Job): BoundImages | undefined =>
  reach.needsStates || job.resources.some(({ image, sampler }) => image ?? sampler)
    ? new BoundImages(reach, job)
    : undefined;
