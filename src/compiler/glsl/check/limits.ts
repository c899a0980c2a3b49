// The limits that declarations are held to. `pipeline/limits.ts` gives them to a shader as built-in constants.

import type { Context } from './context.js';
import type { LayoutItem } from './qualifiers.js';
export const LARGEST_WORKGROUP = [1024, 1024, 64];
export const MOST_DISTANCES = 8;
export const MOST_GEOMETRY_VERTICES = 256;
export const MOST_MESH_VERTICES = 256;
export const MOST_MESH_PRIMITIVES = { ext: 256, nv: 512 };
export const LARGEST_MESH_WORKGROUP = { ext: [128, 128, 128], nv: [32, 1, 1] };

/** Which of the two extensions a task or mesh shader is written for. */
export const meshKind = ({ dialect }: Context): 'ext' | 'nv' =>
  dialect.allows(['GL_NV_mesh_shader']) && !dialect.allows(['GL_EXT_mesh_shader']) ? 'nv' : 'ext';

export function checkAtMost(context: Context, item: LayoutItem, most: number): void {
  if (item.value > most) context.error(item, `'${item.text}' can be at most ${most}`);
}
