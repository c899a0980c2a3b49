import type { Span } from '../../../base/source.js';
import { Op } from '../../../spirv/generated/enums.js';
import { accelerationStructure, hitObject, rayQuery } from '../../semantics/handles.js';
import { type Expression, Operation } from '../../semantics/tree.js';
import type { Type } from '../../semantics/types.js';
import { TypeKind, U32, U64, vectorOf } from '../../semantics/types.js';
import { typeAlias } from '../builtins/define.js';
import type { Context, Operand } from '../check/context.js';
import type { Family } from '../check/records.js';

export const RAY_QUERY = ['GL_EXT_ray_query'];
export const REORDER_NV = ['GL_NV_shader_invocation_reorder'];
export const REORDER_EXT = ['GL_EXT_shader_invocation_reorder'];

/** The constructor that takes a device address. */
function structureAt(context: Context, type: Type, args: readonly Operand[], span: Span): Expression {
  const [{ value }] = args;
  if (args.length > 1 || (value.type !== U64 && value.type !== vectorOf(U32, 2)))
    return context.error(span, "an acceleration structure is made from one 'uint64_t' or 'uvec2'");
  return new Operation(type, Op.ConvertUToAccelerationStructureKHR, [value]);
}

export function rayTypes(): Family {
  return {
    title: 'Ray tracing',
    extensions: {
      [RAY_QUERY[0]]: { summary: '`rayQueryEXT` and its functions, in every stage' },
      [REORDER_EXT[0]]: { summary: '`hitObjectEXT` and `reorderThreadEXT`', isUsedFrom14: true },
      [REORDER_NV[0]]: { summary: '`hitObjectNV` and `reorderThreadNV`', isUsedFrom14: true },
    },
    types: { [TypeKind.AccelerationStructure]: { construct: structureAt } },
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
