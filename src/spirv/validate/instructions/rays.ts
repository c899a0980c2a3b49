// Ray tracing, ray queries and hit objects.
import { isConstant, isVariable } from '../../definitions.js';
import { Capability, Op, RayFlags, StorageClass } from '../../generated/enums.js';
import { Kind } from '../../types.js';
import {
  advisory,
  array,
  BOOL,
  either,
  FLOAT32,
  INT32,
  MAT4X3,
  ofOpcode,
  onlyIn,
  type Shape,
  scalar,
  signature,
  UINT32,
  unsigned,
  VEC2,
  VEC3,
  vector,
} from '../shapes.js';
import { Stage } from '../stages.js';
import type { Rule, RuleTable, Validator } from '../validator.js';

type Operand = Shape | ((v: Validator, i: number) => void);

/** Like `signature`, where an operand may also have a check of its own. */
function takes(result: Shape | null, ...operands: Operand[]): Rule {
  return (v) => {
    if (result) v.wantResult(result);
    for (const [i, operand] of operands.slice(0, v.operands.length).entries()) {
      if (typeof operand === 'function') operand(v, i);
      else v.want(i, operand);
    }
  };
}

function object(text: string, ...opcodes: Op[]): Operand {
  return (v, i) => {
    const { opcode } = v.definition(i);
    const isDeclared = isVariable(opcode) || opcode === Op.FunctionParameter || opcode === Op.AccessChain;
    if (!isDeclared || !opcodes.includes(v.type(i).element.opcode))
      v.reject(i, `must be a variable or a parameter that holds ${text}`);
  };
}

function variableIn(...storages: StorageClass[]): Operand {
  return (v, i) => {
    if (!isVariable(v.definition(i).opcode)) v.reject(i, 'must be a variable');
    v.wantStorage(i, storages);
  };
}

const EXCLUSIVE_FLAGS = [
  RayFlags.OpaqueKHR | RayFlags.NoOpaqueKHR | RayFlags.CullOpaqueKHR | RayFlags.CullNoOpaqueKHR,
  RayFlags.SkipTrianglesKHR | RayFlags.CullBackFacingTrianglesKHR | RayFlags.CullFrontFacingTrianglesKHR,
  RayFlags.SkipTrianglesKHR | RayFlags.SkipAABBsKHR,
];

function flags(v: Validator, i: number): void {
  v.want(i, INT32);
  const bits = v.integer(i) ?? 0;
  if (bits & RayFlags.ForceOpacityMicromap2StateKHR)
    v.need(Capability.RayTracingOpacityMicromapKHR, 'the flag ForceOpacityMicromap2StateKHR');
  if (EXCLUSIVE_FLAGS.some((set) => bits & set & ((bits & set) - 1)))
    v.advise(() => v.reject(i, 'has flags that contradict each other'));
}

function intersection(v: Validator, i: number): void {
  v.want(i, INT32);
  if (!isConstant(v.definition(i).opcode)) v.reject(i, 'must be a constant');
}

function checkHintAndBits(v: Validator, hint: number): void {
  if (v.operands.length === hint + 1) v.fail('a hint needs its number of bits');
}

// biome-ignore format: a table
export function rayRules(): RuleTable {
  const scene = ofOpcode('an acceleration structure', Op.TypeAccelerationStructureKHR);
  const query = object('a ray query', Op.TypeRayQueryKHR);
  const hit = object('a hit object', Op.TypeHitObjectNV, Op.TypeHitObjectEXT);
  const payload = variableIn(StorageClass.RayPayloadKHR, StorageClass.IncomingRayPayloadKHR);
  const attributes = variableIn(StorageClass.HitObjectAttributeNV, StorageClass.HitObjectAttributeEXT);
  const ray = [VEC3, FLOAT32, VEC3, FLOAT32];
  const trace = [scene, flags, INT32, INT32, INT32, INT32, ...ray];
  const traceHit = [scene, INT32, UINT32, UINT32, UINT32, UINT32, ...ray];
  const record = [hit, scene, INT32, INT32, INT32, UINT32, UINT32];
  const fromQuery = (result: Shape): Rule => takes(result, query, intersection);
  const fromHit = (result: Shape): Rule => takes(result, hit);
  const onHitObjects: RuleTable = [
    [takes(null, hit, ...traceHit, payload, INT32, INT32), Op.HitObjectTraceRayNV, Op.HitObjectTraceRayEXT,
      Op.HitObjectTraceReorderExecuteEXT],
    [takes(null, hit, ...traceHit, FLOAT32, payload, INT32, INT32), Op.HitObjectTraceRayMotionNV,
      Op.HitObjectTraceRayMotionEXT, Op.HitObjectTraceMotionReorderExecuteEXT],
    [takes(null, ...record, UINT32, ...ray, attributes), Op.HitObjectRecordHitNV],
    [advisory(takes(null, ...record, UINT32, ...ray, FLOAT32, attributes)), Op.HitObjectRecordHitMotionNV],
    [takes(null, ...record, ...ray, attributes), Op.HitObjectRecordHitWithIndexNV],
    [advisory(takes(null, ...record, ...ray, FLOAT32, attributes)), Op.HitObjectRecordHitWithIndexMotionNV],
    [takes(null, hit, UINT32, ...ray), Op.HitObjectRecordMissNV],
    [advisory(takes(null, hit, UINT32, ...ray, FLOAT32)), Op.HitObjectRecordMissMotionNV],
    [takes(null, hit, INT32, UINT32, ...ray, FLOAT32), Op.HitObjectRecordMissEXT, Op.HitObjectRecordMissMotionEXT],
    [takes(null, hit, query, INT32, attributes, UINT32), Op.HitObjectRecordFromQueryEXT],
    [takes(null, hit, INT32, INT32), Op.HitObjectRecordEmptyNV, Op.HitObjectRecordEmptyEXT,
      Op.HitObjectSetShaderBindingTableRecordIndexEXT, Op.ReorderThreadWithHitObjectNV,
      Op.ReorderThreadWithHitObjectEXT],
    [takes(null, hit, payload, INT32, INT32), Op.HitObjectExecuteShaderNV, Op.HitObjectExecuteShaderEXT,
      Op.HitObjectReorderExecuteShaderEXT],
    [takes(null, hit, attributes), Op.HitObjectGetAttributesNV, Op.HitObjectGetAttributesEXT],
    [fromHit(BOOL), Op.HitObjectIsEmptyNV, Op.HitObjectIsHitNV, Op.HitObjectIsMissNV, Op.HitObjectIsEmptyEXT,
      Op.HitObjectIsHitEXT, Op.HitObjectIsMissEXT, Op.HitObjectIsSphereHitNV, Op.HitObjectIsLSSHitNV],
    [fromHit(INT32), Op.HitObjectGetHitKindNV, Op.HitObjectGetPrimitiveIndexNV, Op.HitObjectGetGeometryIndexNV,
      Op.HitObjectGetInstanceIdNV, Op.HitObjectGetInstanceCustomIndexNV, Op.HitObjectGetShaderBindingTableRecordIndexNV,
      Op.HitObjectGetClusterIdNV, Op.HitObjectGetHitKindEXT, Op.HitObjectGetPrimitiveIndexEXT,
      Op.HitObjectGetGeometryIndexEXT, Op.HitObjectGetInstanceIdEXT, Op.HitObjectGetInstanceCustomIndexEXT,
      Op.HitObjectGetShaderBindingTableRecordIndexEXT, Op.HitObjectGetRayFlagsEXT],
    [fromHit(FLOAT32),
      Op.HitObjectGetCurrentTimeNV, Op.HitObjectGetRayTMaxNV, Op.HitObjectGetRayTMinNV, Op.HitObjectGetSphereRadiusNV,
      Op.HitObjectGetCurrentTimeEXT, Op.HitObjectGetRayTMaxEXT, Op.HitObjectGetRayTMinEXT],
    [fromHit(VEC3), Op.HitObjectGetObjectRayOriginNV, Op.HitObjectGetObjectRayDirectionNV,
      Op.HitObjectGetWorldRayOriginNV, Op.HitObjectGetWorldRayDirectionNV, Op.HitObjectGetObjectRayOriginEXT,
      Op.HitObjectGetObjectRayDirectionEXT, Op.HitObjectGetWorldRayOriginEXT, Op.HitObjectGetWorldRayDirectionEXT,
      Op.HitObjectGetSpherePositionNV],
    [fromHit(MAT4X3), Op.HitObjectGetObjectToWorldNV, Op.HitObjectGetWorldToObjectNV, Op.HitObjectGetObjectToWorldEXT,
      Op.HitObjectGetWorldToObjectEXT],
    [fromHit(vector(2, Kind.Int, 32)), Op.HitObjectGetShaderRecordBufferHandleNV,
      Op.HitObjectGetShaderRecordBufferHandleEXT],
    [fromHit(array(3, VEC3)), Op.HitObjectGetIntersectionTriangleVertexPositionsEXT],
    [fromHit(array(2, VEC3)), Op.HitObjectGetLSSPositionsNV],
    [fromHit(array(2, FLOAT32)), Op.HitObjectGetLSSRadiiNV],
  ];
  return [
    [takes(null, ...trace, payload), Op.TraceRayKHR],
    [advisory(takes(null, ...trace, FLOAT32, payload)), Op.TraceRayMotionNV],
    [advisory(takes(null, ...trace, INT32)), Op.TraceNV],
    [advisory(takes(null, ...trace, FLOAT32, INT32)), Op.TraceMotionNV],
    [takes(null, UINT32, variableIn(StorageClass.CallableDataKHR, StorageClass.IncomingCallableDataKHR)),
      Op.ExecuteCallableKHR],
    [advisory(signature(VEC3, scene, INT32, INT32, INT32, vector(2, Kind.Int, 32))),
      Op.FetchMicroTriangleVertexPositionNV],
    [advisory(signature(VEC2, scene, INT32, INT32, INT32, vector(2, Kind.Int, 32))),
      Op.FetchMicroTriangleVertexBarycentricNV],
    [signature(BOOL, FLOAT32, UINT32), Op.ReportIntersectionKHR],
    [signature(scene, unsigned(either(scalar(Kind.Int, 64), vector(2, Kind.Int, 32)))),
      Op.ConvertUToAccelerationStructureKHR],
    [onlyIn(Stage.Tracing), Op.TraceRayKHR, ...onHitObjects.flatMap(([, ...opcodes]) => opcodes)],
    [onlyIn(Stage.Tracing | Stage.Callable), Op.ExecuteCallableKHR],
    [onlyIn(Stage.Intersection), Op.ReportIntersectionKHR],
    [onlyIn(Stage.AnyHit), Op.IgnoreIntersectionKHR, Op.TerminateRayKHR],

    [takes(null, query, scene, flags, INT32, ...ray), Op.RayQueryInitializeKHR],
    [takes(null, query, FLOAT32), Op.RayQueryTerminateKHR, Op.RayQueryConfirmIntersectionKHR,
      Op.RayQueryGenerateIntersectionKHR],
    [fromQuery(BOOL), Op.RayQueryProceedKHR, Op.RayQueryGetIntersectionFrontFaceKHR,
      Op.RayQueryGetIntersectionCandidateAABBOpaqueKHR, Op.RayQueryIsSphereHitNV, Op.RayQueryIsLSSHitNV],
    [fromQuery(INT32), Op.RayQueryGetIntersectionTypeKHR, Op.RayQueryGetRayFlagsKHR,
      Op.RayQueryGetIntersectionInstanceCustomIndexKHR, Op.RayQueryGetIntersectionInstanceIdKHR,
      Op.RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR, Op.RayQueryGetIntersectionGeometryIndexKHR,
      Op.RayQueryGetIntersectionPrimitiveIndexKHR, Op.RayQueryGetIntersectionClusterIdNV],
    [fromQuery(FLOAT32), Op.RayQueryGetRayTMinKHR, Op.RayQueryGetIntersectionTKHR,
      Op.RayQueryGetIntersectionSphereRadiusNV, Op.RayQueryGetIntersectionLSSHitValueNV],
    [fromQuery(VEC2), Op.RayQueryGetIntersectionBarycentricsKHR],
    [fromQuery(VEC3), Op.RayQueryGetIntersectionObjectRayDirectionKHR, Op.RayQueryGetIntersectionObjectRayOriginKHR,
      Op.RayQueryGetWorldRayDirectionKHR, Op.RayQueryGetWorldRayOriginKHR, Op.RayQueryGetIntersectionSpherePositionNV],
    [fromQuery(MAT4X3), Op.RayQueryGetIntersectionObjectToWorldKHR, Op.RayQueryGetIntersectionWorldToObjectKHR],
    [fromQuery(array(3, VEC3)), Op.RayQueryGetIntersectionTriangleVertexPositionsKHR],
    [fromQuery(array(2, VEC3)), Op.RayQueryGetIntersectionLSSPositionsNV],
    [fromQuery(array(2, FLOAT32)), Op.RayQueryGetIntersectionLSSRadiiNV],

    ...onHitObjects,
    [signature(null, INT32, INT32), Op.ReorderThreadWithHintNV, Op.ReorderThreadWithHintEXT],
    [(v) => checkHintAndBits(v, 1), Op.ReorderThreadWithHitObjectNV, Op.ReorderThreadWithHitObjectEXT],
    [(v) => checkHintAndBits(v, 2), Op.HitObjectReorderExecuteShaderEXT],
    [(v) => checkHintAndBits(v, 12), Op.HitObjectTraceReorderExecuteEXT],
    [(v) => checkHintAndBits(v, 13), Op.HitObjectTraceMotionReorderExecuteEXT],
    [(v) => v.demand('reordering', Stage.RayGeneration), Op.ReorderThreadWithHintNV, Op.ReorderThreadWithHintEXT,
      Op.ReorderThreadWithHitObjectNV, Op.ReorderThreadWithHitObjectEXT, Op.HitObjectReorderExecuteShaderEXT,
      Op.HitObjectTraceReorderExecuteEXT, Op.HitObjectTraceMotionReorderExecuteEXT],
  ];
}
