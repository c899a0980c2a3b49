// The value of an image or a sampler is the number of an entry, which leads to its record. A sampled image has both.
import { texelFormat } from '../../../job/images/formats.js';
import { AXES, type ImageType, imageTypeOf } from '../../../job/images/images.js';
import { readSampler } from '../../../job/images/samplers.js';
import { Decoration } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import {
  Descriptor,
  HEAPS,
  type ImageState,
  Level,
  MOST_LEVELS,
  type SamplerState,
  type States,
} from '../../image-states.js';
import { Repr, type Value } from '../../ir/nodes.js';
import { recordOf } from '../access.js';
import type { Lowering } from '../lowering.js';
import type { Pointer } from '../pointer.js';
import { type Candidate, Choice } from './choice.js';

const isBinding = (variable: Node | undefined): boolean => Boolean(variable?.decoration(Decoration.Binding));

/** A descriptor whose variable is not known may be any that the dispatch has. */
function candidatesOf<State>(states: States<State> | undefined, variable: Node | undefined): Candidate<State>[] {
  if (!states) return [];
  const { all, byVariable } = states;
  const indices = variable ? byVariable.get(isBinding(variable) ? variable.result : HEAPS) : all.keys();
  return Array.from(indices ?? [], (index) => [index, all[index]]);
}

/** The states that an image of this type may have, if it comes from this variable. */
export function imageStatesOf(l: Lowering, type: ImageType, variable: Node | undefined): Candidate<ImageState>[] {
  const { format, kind, isWide, isStorage } = type;
  const plain = { swizzle: 'rgba', hasLevels: false };
  if (format) return [[0, { ...plain, format }]];
  l.plan.needsStates = true;
  const fitting = candidatesOf(l.states?.images, variable).filter(
    ([, { format: own }]) =>
      (own.kind === 'float') === (kind === 'float') && (own.channels[0]?.width === 64) === isWide,
  );
  // Only a null descriptor is left, whose texels are all out of bounds.
  const standIn = texelFormat(isWide ? 'r64uint' : kind === 'float' ? 'rgba32float' : 'rgba32uint');
  if (fitting.length === 0) return [[0, { ...plain, format: standIn }]];
  return isStorage ? fitting.map(([index, state]) => [index, { ...state, ...plain }]) : fitting;
}

class DescriptorRecord {
  /** Where the descriptor was loaded from, if that is known. */
  readonly source: Pointer | undefined;
  protected readonly address: Value;

  constructor(
    protected readonly l: Lowering,
    readonly number: Value,
  ) {
    this.source = l.descriptorSources.get(number);
    this.address = recordOf(l, number);
  }

  word(field: number, repr = Repr.I32): Value {
    const { b } = this.l;
    return b.loadFixed(repr, b.at(b.add(this.address, 4 * field)));
  }
}

/** One level of a view. */
export interface LevelRecord {
  readonly index: Value;
  /** The width, the height and the slices. All are zero for a level that the view lacks. */
  readonly sizes: readonly Value[];
  readonly offset: Value;
  readonly rowPitch: Value;
  readonly slicePitch: Value;
}

export class Image extends DescriptorRecord {
  readonly states: Choice<ImageState>;
  /** Of a texel's place in one layer. */
  readonly axes: number;
  /** Of the numbers that its texels become. */
  readonly repr: Repr;

  constructor(
    l: Lowering,
    number: Value,
    readonly type: ImageType,
  ) {
    super(l, number);
    const candidates = imageStatesOf(l, type, this.source?.extent.variable);
    this.states = new Choice(l.b, candidates, this.word(Descriptor.ImageState));
    this.axes = AXES[type.dimension];
    this.repr = type.kind === 'float' ? Repr.F32 : type.isWide ? Repr.I64 : Repr.I32;
  }

  /** Whether the host has checked that the image fits the type. In a heap it could be anything. */
  get isVetted(): boolean {
    return isBinding(this.source?.extent.variable);
  }

  get hasLayers(): boolean {
    return this.type.isArrayed || this.type.dimension === 'cube';
  }

  zeros(count = 4): Value[] {
    return new Array<Value>(count).fill(this.l.b.bits(this.repr, 0));
  }

  level(index: Value = this.l.b.i32(0)): LevelRecord {
    const { b } = this.l;
    const start = b.add(this.address, b.mul(b.minU(index, MOST_LEVELS), 4 * Level.Words));
    const guard = index.is(0) ? b.bool(true) : b.ltU(index, this.word(Descriptor.Levels));
    const word = (field: Level): Value =>
      b.loadFixed(Repr.I32, { ...b.at(b.add(start, 4 * (Descriptor.FirstLevel + field))), guard });
    return {
      index,
      sizes: [Level.Width, Level.Height, Level.Slices].map(word),
      offset: word(Level.Offset),
      rowPitch: word(Level.RowPitch),
      slicePitch: word(Level.SlicePitch),
    };
  }
}

export class Sampler extends DescriptorRecord {
  readonly states: Choice<SamplerState>;

  constructor(l: Lowering, number: Value) {
    super(l, number);
    l.plan.needsStates = true;
    const candidates = candidatesOf(l.states?.samplers, this.source?.extent.variable);
    if (candidates.length === 0) candidates.push([0, readSampler({ filter: 'nearest' })]);
    this.states = new Choice(l.b, candidates, this.word(Descriptor.SamplerState));
  }
}

/** Of an image or a sampled image. */
export const imageOf = (l: Lowering, id: Id): Image =>
  new Image(l, (l.get(id) as Value[])[0], imageTypeOf(l.typeOf(id)));

export const samplerOf = (l: Lowering, sampledImage: Id): Sampler =>
  new Sampler(l, (l.get(sampledImage) as Value[])[1]);
