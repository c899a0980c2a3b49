import { Op, RayFlags } from '../../../spirv/generated/enums.js';
import { int, uint } from '../../semantics/constants.js';
import { type Expression, Operation } from '../../semantics/tree.js';
import { F32, type Type, vectorOf } from '../../semantics/types.js';
import { constant, constants, fn, type Names } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import { type Family, type Gate, Meaning, type Predeclared } from '../check/records.js';
import {
  CLUSTERS,
  checkRayFlags,
  OPACITY,
  OPACITY_NEEDS,
  POSITION_FETCH,
  RAY,
  rayOperands,
  rayOperation,
  SPHERES,
  toLastArgument,
} from './define.js';
import { RAY_QUERY } from './types.js';

const CULLING = ['GL_EXT_ray_flags_primitive_culling'];
const DISPLACEMENT = ['GL_NV_displacement_micromap'];

const onQuery = (result: string, opcode: Op, parameters = ''): Predeclared =>
  fn(`${result} (rayQuery${parameters})`, (call) => rayOperation(call.type, opcode, rayOperands(call)), RAY_QUERY);

/** The second argument chooses between the committed intersection and the candidate. */
function ofIntersection(call: BuiltinCall, type: Type, opcode: Op): Expression {
  return rayOperation(type, opcode, [rayOperands(call)[0], int(call.constant(1) ?? 0)]);
}

const property = (result: string, opcode: Op, gate: Gate = RAY_QUERY): Predeclared =>
  fn(`${result} (rayQuery, literal bool)`, (call) => ofIntersection(call, call.type, opcode), gate);

const arrayProperty = (element: Type, length: number, opcode: Op, gate: Gate): Predeclared =>
  fn(
    'void (rayQuery, literal bool, out array)',
    (call) => toLastArgument(call, element, length, (type) => ofIntersection(call, type, opcode)),
    gate,
  );

/** Flags are values and not enumerants, so the grammar cannot tell what one asks of a device. */
const forceTwoStates = (): Predeclared => ({
  meaning: Meaning.Value,
  gate: OPACITY,
  create(context) {
    context.features.needs.push(OPACITY_NEEDS);
    return uint(RayFlags.ForceOpacityMicromap2StateKHR);
  },
});

function initialise(call: BuiltinCall): Expression {
  checkRayFlags(call, 2);
  return rayOperation(call.type, Op.RayQueryInitializeKHR, rayOperands(call));
}

function rayConstants(): Names {
  const flags = {
    None: RayFlags.NoneKHR,
    Opaque: RayFlags.OpaqueKHR,
    NoOpaque: RayFlags.NoOpaqueKHR,
    TerminateOnFirstHit: RayFlags.TerminateOnFirstHitKHR,
    SkipClosestHitShader: RayFlags.SkipClosestHitShaderKHR,
    CullBackFacingTriangles: RayFlags.CullBackFacingTrianglesKHR,
    CullFrontFacingTriangles: RayFlags.CullFrontFacingTrianglesKHR,
    CullOpaque: RayFlags.CullOpaqueKHR,
    CullNoOpaque: RayFlags.CullNoOpaqueKHR,
  };
  return {
    ...constants('gl_RayFlags*EXT', flags, null, true),
    ...constants('gl_RayFlags*NV', { ...flags, SkipBuiltinPrimitives: RayFlags.SkipTrianglesKHR }, null, true),
    ...constants(
      'gl_RayFlags*EXT',
      { SkipTriangles: RayFlags.SkipTrianglesKHR, SkipAABB: RayFlags.SkipAABBsKHR },
      CULLING,
      true,
    ),
    gl_RayFlagsForceOpacityMicromap2StateEXT: forceTwoStates(),
    ...constants('gl_RayQueryCandidateIntersection*EXT', { '': 0, Triangle: 0, AABB: 1 }, null, true),
    ...constants('gl_RayQueryCommittedIntersection*EXT', { '': 1, None: 0, Triangle: 1, Generated: 2 }, null, true),
    gl_ClusterIDNoneNV: constant(int(-1)),
  };
}

function create(): Names {
  const point = vectorOf(F32, 3);
  const microVertex = (result: string, opcode: Op): Predeclared =>
    fn(
      `${result} (accelerationStructure, i32, i32, i32, i32[2])`,
      ({ type, args }) => new Operation(type, opcode, args),
      DISPLACEMENT,
    );
  // biome-ignore format: a table
  return {
    ...rayConstants(),
    rayQueryInitializeEXT: fn(`void (rayQuery, accelerationStructure, u32, u32, ${RAY})`, initialise, RAY_QUERY),
    rayQueryProceedEXT: onQuery('bool', Op.RayQueryProceedKHR),
    rayQueryTerminateEXT: onQuery('void', Op.RayQueryTerminateKHR),
    rayQueryGenerateIntersectionEXT: onQuery('void', Op.RayQueryGenerateIntersectionKHR, ', f32'),
    rayQueryConfirmIntersectionEXT: onQuery('void', Op.RayQueryConfirmIntersectionKHR),
    rayQueryGetRayTMinEXT: onQuery('f32', Op.RayQueryGetRayTMinKHR),
    rayQueryGetRayFlagsEXT: onQuery('u32', Op.RayQueryGetRayFlagsKHR),
    rayQueryGetWorldRayOriginEXT: onQuery('f32[3]', Op.RayQueryGetWorldRayOriginKHR),
    rayQueryGetWorldRayDirectionEXT: onQuery('f32[3]', Op.RayQueryGetWorldRayDirectionKHR),
    rayQueryGetIntersectionCandidateAABBOpaqueEXT: onQuery('bool', Op.RayQueryGetIntersectionCandidateAABBOpaqueKHR),
    rayQueryGetIntersectionTypeEXT: property('u32', Op.RayQueryGetIntersectionTypeKHR),
    rayQueryGetIntersectionTEXT: property('f32', Op.RayQueryGetIntersectionTKHR),
    rayQueryGetIntersectionInstanceCustomIndexEXT: property('i32', Op.RayQueryGetIntersectionInstanceCustomIndexKHR),
    rayQueryGetIntersectionInstanceIdEXT: property('i32', Op.RayQueryGetIntersectionInstanceIdKHR),
    rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT:
      property('u32', Op.RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR),
    rayQueryGetIntersectionGeometryIndexEXT: property('i32', Op.RayQueryGetIntersectionGeometryIndexKHR),
    rayQueryGetIntersectionPrimitiveIndexEXT: property('i32', Op.RayQueryGetIntersectionPrimitiveIndexKHR),
    rayQueryGetIntersectionBarycentricsEXT: property('f32[2]', Op.RayQueryGetIntersectionBarycentricsKHR),
    rayQueryGetIntersectionFrontFaceEXT: property('bool', Op.RayQueryGetIntersectionFrontFaceKHR),
    rayQueryGetIntersectionObjectRayOriginEXT: property('f32[3]', Op.RayQueryGetIntersectionObjectRayOriginKHR),
    rayQueryGetIntersectionObjectRayDirectionEXT: property('f32[3]', Op.RayQueryGetIntersectionObjectRayDirectionKHR),
    rayQueryGetIntersectionObjectToWorldEXT: property('f32[4x3]', Op.RayQueryGetIntersectionObjectToWorldKHR),
    rayQueryGetIntersectionWorldToObjectEXT: property('f32[4x3]', Op.RayQueryGetIntersectionWorldToObjectKHR),
    rayQueryGetIntersectionTriangleVertexPositionsEXT:
      arrayProperty(point, 3, Op.RayQueryGetIntersectionTriangleVertexPositionsKHR, POSITION_FETCH),
    rayQueryGetIntersectionClusterIdNV: property('i32', Op.RayQueryGetIntersectionClusterIdNV, CLUSTERS),
    rayQueryGetIntersectionSpherePositionNV: property('f32[3]', Op.RayQueryGetIntersectionSpherePositionNV, SPHERES),
    rayQueryGetIntersectionSphereRadiusNV: property('f32', Op.RayQueryGetIntersectionSphereRadiusNV, SPHERES),
    rayQueryGetIntersectionLSSHitValueNV: property('f32', Op.RayQueryGetIntersectionLSSHitValueNV, SPHERES),
    rayQueryGetIntersectionLSSPositionsNV: arrayProperty(point, 2, Op.RayQueryGetIntersectionLSSPositionsNV, SPHERES),
    rayQueryGetIntersectionLSSRadiiNV: arrayProperty(F32, 2, Op.RayQueryGetIntersectionLSSRadiiNV, SPHERES),
    rayQueryIsSphereHitNV: property('bool', Op.RayQueryIsSphereHitNV, SPHERES),
    rayQueryIsLSSHitNV: property('bool', Op.RayQueryIsLSSHitNV, SPHERES),
    fetchMicroTriangleVertexPositionNV: microVertex('f32[3]', Op.FetchMicroTriangleVertexPositionNV),
    fetchMicroTriangleVertexBarycentricNV: microVertex('f32[2]', Op.FetchMicroTriangleVertexBarycentricNV),
  };
}

export function rayQueries(): Family {
  return {
    title: 'Ray tracing',
    extensions: {
      [POSITION_FETCH[0]]: { summary: 'the vertices of the triangle that a ray hit' },
      [CULLING[0]]: { summary: 'ray flags that skip triangles or boxes' },
      [OPACITY[0]]: { summary: 'a ray flag for opacity micromaps' },
      [CLUSTERS[0]]: { summary: 'the cluster that a ray hit', isUsedFrom14: true },
      [SPHERES[0]]: { summary: 'hits on spheres and swept spheres', isUsedFrom14: true },
      [DISPLACEMENT[0]]: { summary: 'the vertices of displaced micro-triangles' },
    },
    names: { pattern: /^(?:rayQuery[A-DF-Z]|gl_Ray(?:Flags|Query)|gl_ClusterIDNone|fetchMicroTriangle)/, create },
  };
}
