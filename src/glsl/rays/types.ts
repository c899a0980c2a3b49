import { accelerationStructure, hitObject, rayQuery } from '../../semantics/handles.js';
import { typeAlias } from '../builtins/define.js';
import type { Family } from '../records.js';

export const RAY_QUERY = ['GL_EXT_ray_query'];
export const REORDER_NV = ['GL_NV_shader_invocation_reorder'];
export const REORDER_EXT = ['GL_EXT_shader_invocation_reorder'];

export function rayTypes(): Family {
  return {
    title: 'Ray tracing',
    extensions: {
      [RAY_QUERY[0]]: { summary: '`rayQueryEXT` and its functions, in every stage' },
      [REORDER_EXT[0]]: { summary: '`hitObjectEXT` and `reorderThreadEXT`' },
      [REORDER_NV[0]]: { summary: '`hitObjectNV` and `reorderThreadNV`' },
    },
    names: {
      pattern: /^(?:accelerationStructure|rayQuery|hitObject)(?:EXT|NV)$/,
      create: () => ({
        accelerationStructureEXT: typeAlias(accelerationStructure(), [
          'GL_EXT_ray_tracing',
          ...RAY_QUERY,
          'GL_NV_displacement_micromap',
        ]),
        accelerationStructureNV: typeAlias(accelerationStructure(), ['GL_NV_ray_tracing']),
        rayQueryEXT: typeAlias(rayQuery(), RAY_QUERY),
        hitObjectEXT: typeAlias(hitObject(false), REORDER_EXT),
        hitObjectNV: typeAlias(hitObject(true), REORDER_NV),
      }),
    },
  };
}
