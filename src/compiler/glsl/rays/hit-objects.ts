// Hit objects, and the reordering of invocations by them. The EXT extension is the NV one with a few changes.

import { Op } from '../../../spirv/generated/enums.js';
import { hitObject } from '../../semantics/handles.js';
import type { Expression } from '../../semantics/tree.js';
import { F32, type Type, TypeKind, vectorOf } from '../../semantics/types.js';
import { fn, type Names, onlyIn, overloaded } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import { variableAt } from '../check/memories.js';
import type { Family, Gate, Lowering, Predeclared } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { quoted } from '../check/type-names.js';
import { CLUSTERS, checkRayFlags, RAY, rayOperands, rayOperation, SPHERES, toLastArgument } from './define.js';
import { REORDER_EXT, REORDER_NV } from './types.js';

const TRACING = Stages.RayGeneration | Stages.ClosestHit | Stages.Miss;
const TRACE = `accelerationStructure, u32, u32, u32, u32, u32, ${RAY}`;
const HIT = 'accelerationStructure, i32, i32, i32, u32, u32';

/**
 * A name between `hitObject` and the suffix, the result, the parameters after the hit object, and the instruction of
 * each extension that has it. A `payload` or `attributes` is the location of such a variable.
 */
type Row = readonly [name: string, result: string, parameters: string, nv: Op | null, ext: Op | null];

// biome-ignore format: a table
const rows = (): readonly Row[] => [
  ['TraceRay', 'void', `${TRACE}, payload`, Op.HitObjectTraceRayNV, Op.HitObjectTraceRayEXT],
  ['TraceRayMotion', 'void', `${TRACE}, f32, payload`, Op.HitObjectTraceRayMotionNV, Op.HitObjectTraceRayMotionEXT],
  ['RecordHit', 'void', `${HIT}, u32, ${RAY}, attributes`, Op.HitObjectRecordHitNV, null],
  ['RecordHitMotion', 'void', `${HIT}, u32, ${RAY}, f32, attributes`, Op.HitObjectRecordHitMotionNV, null],
  ['RecordHitWithIndex', 'void', `${HIT}, ${RAY}, attributes`, Op.HitObjectRecordHitWithIndexNV, null],
  ['RecordHitWithIndexMotion', 'void', `${HIT}, ${RAY}, f32, attributes`, Op.HitObjectRecordHitWithIndexMotionNV, null],
  ['RecordMiss', 'void', `u32, ${RAY}`, Op.HitObjectRecordMissNV, null],
  ['RecordMissMotion', 'void', `u32, ${RAY}, f32`, Op.HitObjectRecordMissMotionNV, null],
  ['RecordMiss', 'void', `u32, u32, ${RAY}`, null, Op.HitObjectRecordMissEXT],
  ['RecordMissMotion', 'void', `u32, u32, ${RAY}, f32`, null, Op.HitObjectRecordMissMotionEXT],
  ['RecordFromQuery', 'void', 'rayQuery, u32, attributes', null, Op.HitObjectRecordFromQueryEXT],
  ['RecordFromQuery', 'void', 'rayQuery, u32, attributes, u32', null, Op.HitObjectRecordFromQueryEXT],
  ['RecordEmpty', 'void', '', Op.HitObjectRecordEmptyNV, Op.HitObjectRecordEmptyEXT],
  ['ExecuteShader', 'void', 'payload', Op.HitObjectExecuteShaderNV, Op.HitObjectExecuteShaderEXT],
  ['GetAttributes', 'void', 'attributes', Op.HitObjectGetAttributesNV, Op.HitObjectGetAttributesEXT],
  ['SetShaderBindingTableRecordIndex', 'void', 'u32', null, Op.HitObjectSetShaderBindingTableRecordIndexEXT],
  ['IsEmpty', 'bool', '', Op.HitObjectIsEmptyNV, Op.HitObjectIsEmptyEXT],
  ['IsMiss', 'bool', '', Op.HitObjectIsMissNV, Op.HitObjectIsMissEXT],
  ['IsHit', 'bool', '', Op.HitObjectIsHitNV, Op.HitObjectIsHitEXT],
  ['GetRayTMin', 'f32', '', Op.HitObjectGetRayTMinNV, Op.HitObjectGetRayTMinEXT],
  ['GetRayTMax', 'f32', '', Op.HitObjectGetRayTMaxNV, Op.HitObjectGetRayTMaxEXT],
  ['GetRayFlags', 'u32', '', null, Op.HitObjectGetRayFlagsEXT],
  ['GetCurrentTime', 'f32', '', Op.HitObjectGetCurrentTimeNV, Op.HitObjectGetCurrentTimeEXT],
  ['GetWorldRayOrigin', 'f32[3]', '', Op.HitObjectGetWorldRayOriginNV, Op.HitObjectGetWorldRayOriginEXT],
  ['GetWorldRayDirection', 'f32[3]', '', Op.HitObjectGetWorldRayDirectionNV, Op.HitObjectGetWorldRayDirectionEXT],
  ['GetObjectRayOrigin', 'f32[3]', '', Op.HitObjectGetObjectRayOriginNV, Op.HitObjectGetObjectRayOriginEXT],
  ['GetObjectRayDirection', 'f32[3]', '', Op.HitObjectGetObjectRayDirectionNV, Op.HitObjectGetObjectRayDirectionEXT],
  ['GetObjectToWorld', 'f32[4x3]', '', Op.HitObjectGetObjectToWorldNV, Op.HitObjectGetObjectToWorldEXT],
  ['GetWorldToObject', 'f32[4x3]', '', Op.HitObjectGetWorldToObjectNV, Op.HitObjectGetWorldToObjectEXT],
  ['GetInstanceCustomIndex', 'i32', '', Op.HitObjectGetInstanceCustomIndexNV, Op.HitObjectGetInstanceCustomIndexEXT],
  ['GetInstanceId', 'i32', '', Op.HitObjectGetInstanceIdNV, Op.HitObjectGetInstanceIdEXT],
  ['GetGeometryIndex', 'i32', '', Op.HitObjectGetGeometryIndexNV, Op.HitObjectGetGeometryIndexEXT],
  ['GetPrimitiveIndex', 'i32', '', Op.HitObjectGetPrimitiveIndexNV, Op.HitObjectGetPrimitiveIndexEXT],
  ['GetHitKind', 'u32', '', Op.HitObjectGetHitKindNV, Op.HitObjectGetHitKindEXT],
  ['GetShaderBindingTableRecordIndex', 'u32', '', Op.HitObjectGetShaderBindingTableRecordIndexNV,
    Op.HitObjectGetShaderBindingTableRecordIndexEXT],
  ['GetShaderRecordBufferHandle', 'u32[2]', '', Op.HitObjectGetShaderRecordBufferHandleNV,
    Op.HitObjectGetShaderRecordBufferHandleEXT],
];

/** A lowering whose hit object, if it has one, must be that of its own extension. */
const ofFlavour = (isNv: boolean, stages: Stages, lower: Lowering): Lowering =>
  onlyIn(stages, (call) => {
    const { type } = call.args[0];
    return type.kind !== TypeKind.HitObject || type === hitObject(isNv)
      ? lower(call)
      : call.fail(0, `this must be ${quoted(hitObject(isNv))}, not ${quoted(type)}`);
  });

function record([name, result, parameters]: Row, opcode: Op, isNv: boolean, gate: Gate): Predeclared {
  const list = ['hitObject', ...(parameters ? parameters.split(', ') : [])];
  const located = list.findIndex((parameter) => parameter === 'payload' || parameter === 'attributes');
  const reorders = name.includes('Reorder');
  const lower = (call: BuiltinCall): Expression => {
    if (name.startsWith('Trace')) checkRayFlags(call, 2);
    const operands = rayOperands(call);
    if (located >= 0)
      operands[located] = variableAt(call, located, list[located] === 'payload' ? 'payload' : 'hit object attribute');
    // The function takes a hint before the payload, and the instruction after it.
    if (reorders && list[located - 1] === 'u32') operands.push(...operands.splice(located - 2, 2));
    return rayOperation(call.type, opcode, operands);
  };
  const signature = `${result} (${list.map((parameter, i) => (i === located ? 'literal i32' : parameter)).join(', ')})`;
  return fn(signature, ofFlavour(isNv, reorders ? Stages.RayGeneration : TRACING, lower), gate);
}

function reorderThread(withObject: Op, withHint: Op, isNv: boolean): Predeclared {
  const lower: Lowering = (call) =>
    rayOperation(call.type, call.args.length === 2 ? withHint : withObject, rayOperands(call));
  return fn(
    'void (u32, u32); void (hitObject); void (hitObject, u32, u32)',
    ofFlavour(isNv, Stages.RayGeneration, lower),
    isNv ? REORDER_NV : REORDER_EXT,
  );
}

function arrayProperty(element: Type, length: number, opcode: Op, isNv: boolean, gate: Gate): Predeclared {
  const lower: Lowering = (call) =>
    toLastArgument(call, element, length, (type) => rayOperation(type, opcode, rayOperands(call).slice(0, 1)));
  return fn('void (hitObject, out array)', ofFlavour(isNv, TRACING, lower), gate);
}

function create(): Names {
  const point = vectorOf(F32, 3);
  const names: Names = {
    reorderThreadNV: reorderThread(Op.ReorderThreadWithHitObjectNV, Op.ReorderThreadWithHintNV, true),
    reorderThreadEXT: reorderThread(Op.ReorderThreadWithHitObjectEXT, Op.ReorderThreadWithHintEXT, false),
    hitObjectGetIntersectionTriangleVertexPositionsEXT: arrayProperty(
      point,
      3,
      Op.HitObjectGetIntersectionTriangleVertexPositionsEXT,
      false,
      REORDER_EXT,
    ),
    hitObjectGetLSSPositionsNV: arrayProperty(point, 2, Op.HitObjectGetLSSPositionsNV, true, SPHERES),
    hitObjectGetLSSRadiiNV: arrayProperty(F32, 2, Op.HitObjectGetLSSRadiiNV, true, SPHERES),
  };
  const add = (row: Row, gate?: Gate): void => {
    const [word, , , nv, ext] = row;
    const isNv = ext === null;
    const name = `hitObject${word}${isNv ? 'NV' : 'EXT'}`;
    const added = record(row, (ext ?? nv) as Op, isNv, gate ?? (isNv ? REORDER_NV : REORDER_EXT));
    names[name] = name in names ? overloaded(names[name], added) : added;
    if (nv !== null && !isNv) add([word, row[1], row[2], nv, null]);
  };
  for (const row of rows()) add(row);
  for (const end of ['payload', 'u32, u32, payload']) {
    add(['ReorderExecute', 'void', end, null, Op.HitObjectReorderExecuteShaderEXT]);
    add(['TraceReorderExecute', 'void', `${TRACE}, ${end}`, null, Op.HitObjectTraceReorderExecuteEXT]);
    add(['TraceMotionReorderExecute', 'void', `${TRACE}, f32, ${end}`, null, Op.HitObjectTraceMotionReorderExecuteEXT]);
  }
  add(['GetClusterId', 'i32', '', Op.HitObjectGetClusterIdNV, null], CLUSTERS);
  add(['GetSpherePosition', 'f32[3]', '', Op.HitObjectGetSpherePositionNV, null], SPHERES);
  add(['GetSphereRadius', 'f32', '', Op.HitObjectGetSphereRadiusNV, null], SPHERES);
  add(['IsSphereHit', 'bool', '', Op.HitObjectIsSphereHitNV, null], SPHERES);
  add(['IsLSSHit', 'bool', '', Op.HitObjectIsLSSHitNV, null], SPHERES);
  return names;
}

export function hitObjects(): Family {
  return {
    title: 'Ray tracing',
    extensions: {},
    names: { pattern: /^(?:hitObject\w+|reorderThread)(?:EXT|NV)$/, create },
  };
}
