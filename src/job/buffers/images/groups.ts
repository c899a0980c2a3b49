import type { EntryPointInfo } from '../../../spirv/reflect/reflection.js';
import { type SeenImage, sizesOf } from './seen.js';

/** The workgroups that give each texel an invocation. Layers take the axis after the image's own. */
export function groupsCovering(
  { type, view }: SeenImage,
  { workgroupSize = [] }: EntryPointInfo,
): [number, number, number] {
  const { width, height, depth, layers } = sizesOf(view);
  const counts = type.dimension === '1d' ? [width, layers, 1] : [width, height, depth * layers];
  const [x, y, z] = counts.map((count, axis) => Math.ceil(count / (workgroupSize[axis] || 1)));
  return [x, y, z];
}
