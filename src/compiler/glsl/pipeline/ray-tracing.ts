// The six stages of a ray-tracing pipeline. Ray queries and hit objects are in `rays/`.

import type { Span } from '../../../base/source.js';
import { BuiltIn, Capability, Op, StorageClass } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import { POISON } from '../../semantics/constants.js';
import { type Expression, Operation } from '../../semantics/tree.js';
import { Access, BOOL, F32, I32, matrixOf, type Type, U32, VOID, vectorOf } from '../../semantics/types.js';
import { anyOf, constants, fn, type Names, needing, onlyIn, qualifier, statement } from '../builtins/define.js';
import { MEMORY_SITES } from '../builtins/keywords.js';
import type { Context } from '../check/context.js';
import type { LayoutRule } from '../check/layouts.js';
import { type LocationSpace, type Memory, variableAt } from '../check/memories.js';
import { Site, Storage } from '../check/qualifiers.js';
import {
  type Family,
  type Gate,
  Meaning,
  type NameTable,
  type Predeclared,
  type ValueRecord,
} from '../check/records.js';
import { Stages } from '../check/stages.js';
import { builtInVariable, type ForShader } from '../interface/builtin-variables.js';
import { checkRayFlags } from '../rays/define.js';
import { sized } from './vertices.js';

export const RAYS_EXT = ['GL_EXT_ray_tracing'];
export const RAYS_NV = ['GL_NV_ray_tracing'];
const EITHER = [...RAYS_EXT, ...RAYS_NV];
const MOTION = ['GL_NV_ray_tracing_motion_blur'];
const MICROMAPS = ['GL_NV_displacement_micromap'];
const SPHERES = ['GL_NV_linear_swept_spheres'];
const CLUSTERS = ['GL_NV_cluster_acceleration_structure'];

const HIT = Stages.AnyHit | Stages.ClosestHit;
const IN_OBJECT = HIT | Stages.Intersection;
const ON_RAY = IN_OBJECT | Stages.Miss;
const TRACING = Stages.RayGeneration | Stages.ClosestHit | Stages.Miss;

type Row = readonly [name: string, type: ForShader<Type>, builtIn: BuiltIn, stages: Stages];

const variable = ([name, type, builtIn, inputOf]: Row, gate: Gate, capability?: Capability): ValueRecord =>
  builtInVariable(`gl_${name}`, type, builtIn, {
    inputOf,
    gate,
    needs: capability === undefined ? null : needing(capability),
  });

/** Another name for a built-in, or with `change` something made from it. */
const alias = (record: ValueRecord, gate: Gate, change = (value: Expression): Expression => value): ValueRecord => ({
  meaning: Meaning.Value,
  gate,
  create(context, span) {
    const value = context.valueOf(record, span);
    return value === POISON ? POISON : change(value);
  },
});

/** Those that both extensions have. */
function commonVariables(): Names {
  const [uvec3, vec3, transform] = [vectorOf(U32, 3), vectorOf(F32, 3), matrixOf(F32, 4, 3)];
  // biome-ignore format: a table
  const rows: Row[] = [
    ['LaunchID', uvec3, BuiltIn.LaunchIdKHR, Stages.RayTracing],
    ['LaunchSize', uvec3, BuiltIn.LaunchSizeKHR, Stages.RayTracing],
    ['InstanceCustomIndex', I32, BuiltIn.InstanceCustomIndexKHR, IN_OBJECT],
    ['WorldRayOrigin', vec3, BuiltIn.WorldRayOriginKHR, ON_RAY],
    ['WorldRayDirection', vec3, BuiltIn.WorldRayDirectionKHR, ON_RAY],
    ['ObjectRayOrigin', vec3, BuiltIn.ObjectRayOriginKHR, IN_OBJECT],
    ['ObjectRayDirection', vec3, BuiltIn.ObjectRayDirectionKHR, IN_OBJECT],
    ['RayTmin', F32, BuiltIn.RayTminKHR, ON_RAY],
    ['RayTmax', F32, BuiltIn.RayTmaxKHR, ON_RAY],
    ['IncomingRayFlags', U32, BuiltIn.IncomingRayFlagsKHR, ON_RAY],
    ['HitKind', U32, BuiltIn.HitKindKHR, HIT],
    ['ObjectToWorld', transform, BuiltIn.ObjectToWorldKHR, IN_OBJECT],
    ['WorldToObject', transform, BuiltIn.WorldToObjectKHR, IN_OBJECT],
  ];
  const names: Names = {};
  const transposed = (value: Expression): Expression => new Operation(matrixOf(F32, 3, 4), Op.Transpose, [value]);
  for (const [name, ...rest] of rows) {
    const record = variable([`${name}EXT`, ...rest], RAYS_EXT);
    names[`gl_${name}EXT`] = record;
    names[`gl_${name}NV`] = alias(record, RAYS_NV);
    if (rest[0] === transform) names[`gl_${name}3x4EXT`] = alias(record, RAYS_EXT, transposed);
  }
  for (const [name, gate] of [
    ['gl_HitTEXT', RAYS_EXT],
    ['gl_HitTNV', RAYS_NV],
  ] as const) {
    const distance = alias(names.gl_RayTmaxEXT as ValueRecord, gate);
    const create = (context: Context, span: Span): Expression =>
      context.requireStage(HIT, span, `'${name}'`) ? distance.create(context, span) : POISON;
    names[name] = { ...distance, create };
  }
  return names;
}

function otherVariables(): Names {
  const vec3 = vectorOf(F32, 3);
  const [displaced, spheres, swept] = [
    Capability.RayTracingDisplacementMicromapNV,
    Capability.RayTracingSpheresGeometryNV,
    Capability.RayTracingLinearSweptSpheresGeometryNV,
  ];
  // biome-ignore format: a table
  const rows: (readonly [Row, Gate, Capability?])[] = [
    [['InstanceID', I32, BuiltIn.InstanceId, IN_OBJECT], EITHER],
    [['GeometryIndexEXT', I32, BuiltIn.RayGeometryIndexKHR, IN_OBJECT], RAYS_EXT],
    [['CullMaskEXT', U32, BuiltIn.CullMaskKHR, ON_RAY], ['GL_EXT_ray_cull_mask']],
    [['HitTriangleVertexPositionsEXT', sized(vec3, 3), BuiltIn.HitTriangleVertexPositionsKHR, HIT],
      ['GL_EXT_ray_tracing_position_fetch']],
    [['CurrentRayTimeNV', F32, BuiltIn.CurrentRayTimeNV, ON_RAY], MOTION],
    [['HitMicroTriangleVertexPositionsNV', sized(vec3, 3), BuiltIn.HitMicroTriangleVertexPositionsNV, HIT],
      MICROMAPS, displaced],
    [['HitMicroTriangleVertexBarycentricsNV', sized(vectorOf(F32, 2), 3),
      BuiltIn.HitMicroTriangleVertexBarycentricsNV, HIT], MICROMAPS, displaced],
    [['HitKindFrontFacingMicroTriangleNV', U32, BuiltIn.HitKindFrontFacingMicroTriangleNV, Stages.RayTracing],
      MICROMAPS, displaced],
    [['HitKindBackFacingMicroTriangleNV', U32, BuiltIn.HitKindBackFacingMicroTriangleNV, Stages.RayTracing],
      MICROMAPS, displaced],
    [['ClusterIDNV', I32, BuiltIn.ClusterIDNV, HIT], CLUSTERS],
    [['HitIsSphereNV', BOOL, BuiltIn.HitIsSphereNV, HIT], SPHERES, spheres],
    [['HitSpherePositionNV', vec3, BuiltIn.HitSpherePositionNV, HIT], SPHERES, spheres],
    [['HitSphereRadiusNV', F32, BuiltIn.HitSphereRadiusNV, HIT], SPHERES, spheres],
    [['HitIsLSSNV', BOOL, BuiltIn.HitIsLSSNV, HIT], SPHERES, swept],
    [['HitLSSPositionsNV', sized(vec3, 2), BuiltIn.HitLSSPositionsNV, HIT], SPHERES, swept],
    [['HitLSSRadiiNV', sized(F32, 2), BuiltIn.HitLSSRadiiNV, HIT], SPHERES, swept],
  ];
  return Object.fromEntries(rows.map(([row, gate, capability]) => [`gl_${row[0]}`, variable(row, gate, capability)]));
}

function memories(): Names {
  const names: Names = {};
  const add = (name: string, stages: Stages, memory: Memory, gate: Gate): void => {
    names[name] = qualifier({ sites: Site.Special, stages, storage: Storage.Special, memory }, gate);
  };
  for (const [suffix, gate, attributes] of [
    ['EXT', [...RAYS_EXT, 'GL_EXT_ray_query'], StorageClass.HitObjectAttributeEXT],
    ['NV', RAYS_NV, StorageClass.HitObjectAttributeNV],
  ] as const) {
    add(
      `rayPayload${suffix}`,
      TRACING | Stages.AnyHit,
      { storageClass: StorageClass.RayPayloadKHR, space: 'payload' },
      gate,
    );
    add(
      `rayPayloadIn${suffix}`,
      HIT | Stages.Miss,
      { storageClass: StorageClass.IncomingRayPayloadKHR, space: 'payload', single: 'incoming payload' },
      gate,
    );
    add(
      `callableData${suffix}`,
      TRACING | Stages.Callable,
      { storageClass: StorageClass.CallableDataKHR, space: 'callable data' },
      gate,
    );
    add(
      `callableDataIn${suffix}`,
      Stages.Callable,
      { storageClass: StorageClass.IncomingCallableDataKHR, space: 'callable data', single: 'incoming callable data' },
      gate,
    );
    add(
      `hitAttribute${suffix}`,
      IN_OBJECT,
      { storageClass: StorageClass.HitAttributeKHR, writableIn: Stages.Intersection, single: 'hit attribute' },
      gate,
    );
    add(`hitObjectAttribute${suffix}`, TRACING, { storageClass: attributes, space: 'hit object attribute' }, [
      `GL_${suffix}_shader_invocation_reorder`,
    ]);
  }
  return names;
}

/** A call whose last argument is the location of a variable. NVIDIA's instructions take that number itself. */
function calling(signature: string, stages: Stages, opcode: Op, space: LocationSpace, gate: Gate): Predeclared {
  return fn(
    `void (${signature}, const i32)`,
    onlyIn(stages, (call) => {
      if (space === 'payload') checkRayFlags(call, 1);
      if (gate === RAYS_NV) return new Operation(VOID, opcode, call.args);
      const address = variableAt(call, call.args.length - 1, space);
      return address === POISON ? POISON : new Operation(VOID, opcode, [...call.args.slice(0, -1), address]);
    }),
    gate,
  );
}

function functions(): Names {
  const ray = 'accelerationStructure, u32, u32, u32, u32, u32, f32[3], f32, f32[3], f32';
  const report = (gate: Gate): Predeclared =>
    fn(
      'bool (f32, u32)',
      onlyIn(Stages.Intersection, ({ args }) => new Operation(BOOL, Op.ReportIntersectionKHR, args)),
      gate,
    );
  const instruction = (opcode: Op) => (): Expression => new Operation(VOID, opcode, []);
  return {
    traceRayEXT: calling(ray, TRACING, Op.TraceRayKHR, 'payload', RAYS_EXT),
    traceRayMotionNV: calling(`${ray}, f32`, TRACING, Op.TraceRayMotionNV, 'payload', MOTION),
    traceNV: calling(ray, TRACING, Op.TraceNV, 'payload', RAYS_NV),
    executeCallableEXT: calling('u32', TRACING | Stages.Callable, Op.ExecuteCallableKHR, 'callable data', RAYS_EXT),
    executeCallableNV: calling('u32', TRACING | Stages.Callable, Op.ExecuteCallableNV, 'callable data', RAYS_NV),
    reportIntersectionEXT: report(RAYS_EXT),
    reportIntersectionNV: report(RAYS_NV),
    ignoreIntersectionEXT: statement(Stages.AnyHit, instruction(Op.IgnoreIntersectionKHR), RAYS_EXT),
    terminateRayEXT: statement(Stages.AnyHit, instruction(Op.TerminateRayKHR), RAYS_EXT),
    ignoreIntersectionNV: fn('void ()', onlyIn(Stages.AnyHit, instruction(Op.IgnoreIntersectionNV)), RAYS_NV),
    terminateRayNV: fn('void ()', onlyIn(Stages.AnyHit, instruction(Op.TerminateRayNV)), RAYS_NV),
  };
}

const names = (): NameTable => ({
  ...commonVariables(),
  ...otherVariables(),
  ...memories(),
  ...functions(),
  ...constants('gl_HitKind*FacingTriangleEXT', { Front: 0xfe, Back: 0xff }, [...EITHER, ...MICROMAPS], true),
  ...constants('gl_ClusterID*NV', { None: -1 }, CLUSTERS),
  shadercallcoherent: qualifier({ sites: MEMORY_SITES, access: Access.ShaderCallCoherent }, RAYS_EXT),
});

function layouts(): Record<string, LayoutRule> {
  const record: LayoutRule = { sites: Site.BufferBlock, stages: Stages.RayTracing };
  return {
    shaderrecordext: { ...record, gate: RAYS_EXT },
    shaderrecordnv: { ...record, gate: RAYS_NV },
    hitobjectshaderrecordext: { ...record, gate: ['GL_EXT_shader_invocation_reorder'] },
    hitobjectshaderrecordnv: { ...record, gate: ['GL_NV_shader_invocation_reorder'] },
    primitive_culling: {
      sites: Site.Shader,
      gate: ['GL_EXT_ray_flags_primitive_culling'],
      apply: ({ features }) => features.needs.push(needing(Capability.RayTraversalPrimitiveCullingKHR)),
    },
  };
}

export function rayStages(): Family {
  return {
    title: 'Ray tracing',
    extensions: {
      [RAYS_EXT[0]]: { summary: 'the six stages of a ray-tracing pipeline', since: Version.V1_4 },
      [RAYS_NV[0]]: { summary: 'their older form' },
      GL_EXT_ray_cull_mask: { summary: '`gl_CullMaskEXT`' },
      [MOTION[0]]: { summary: '`traceRayMotionNV` and `gl_CurrentRayTimeNV`' },
    },
    names: {
      pattern: anyOf(
        /^gl_(?:Launch|Instance|World|Object|RayT|Incoming|Hit|Geometry|CullMask|CurrentRay|Cluster)/,
        /^(?:rayPayload|callableData|hit(?:Object)?Attribute)\w*(?:EXT|NV)$/,
        /^(?:trace|executeCallable|(?:report|ignore)Intersection|terminateRay)\w*(?:EXT|NV)$/,
        /^shadercallcoherent$/,
      ),
      create: names,
    },
    layouts,
  };
}
