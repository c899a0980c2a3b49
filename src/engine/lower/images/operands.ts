import { ImageOperands } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';

/** The optional operands of an instruction on an image. */
export interface Extras {
  readonly mask: number;
  readonly bias?: Id;
  readonly lod?: Id;
  readonly gradientX?: Id;
  readonly gradientY?: Id;
  readonly offset?: Id;
  /** One for each texel of a gather. */
  readonly offsets?: Id;
  readonly sample?: Id;
  readonly leastLod?: Id;
  readonly availableScope?: Id;
  readonly visibleScope?: Id;
}

/** The ids follow the mask in this order. */
const ORDER: readonly (readonly [ImageOperands, keyof Extras])[] = [
  [ImageOperands.Bias, 'bias'],
  [ImageOperands.Lod, 'lod'],
  [ImageOperands.Grad, 'gradientX'],
  [ImageOperands.Grad, 'gradientY'],
  [ImageOperands.ConstOffset, 'offset'],
  [ImageOperands.Offset, 'offset'],
  [ImageOperands.ConstOffsets, 'offsets'],
  [ImageOperands.Sample, 'sample'],
  [ImageOperands.MinLod, 'leastLod'],
  [ImageOperands.MakeTexelAvailable, 'availableScope'],
  [ImageOperands.MakeTexelVisible, 'visibleScope'],
  [ImageOperands.Offsets, 'offsets'],
];

export function readExtras([mask = 0, ...ids]: readonly number[]): Extras {
  const present = ORDER.filter(([bit]) => mask & bit);
  return { mask, ...Object.fromEntries(present.map(([, name], i) => [name, ids[i]])) };
}
