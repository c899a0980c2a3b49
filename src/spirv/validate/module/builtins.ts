// Vulkan's rules for built-in variables: the type of each, and the stages that read and write it.

import { type Applied, WHOLE } from '../../decorations.js';
import { BuiltIn, Capability, Decoration, ExecutionMode, OperandKind, StorageClass } from '../../generated/enums.js';
import { enumerantName } from '../../grammar-names.js';
import type { Id, Instruction } from '../../module.js';
import type { EntryPoint } from '../../outline.js';
import { range } from '../../rule-table.js';
import { Kind, type Type } from '../../types.js';
import { array, BOOL, FLOAT32, INT32, MAT4X3, type Shape, VEC2, VEC3, VEC4, vector } from '../shapes.js';
import { Stage, stageOf } from '../stages.js';
import type { Validator } from '../validator.js';
import { describeEntry } from './entry-points.js';
import { isArrayed } from './interfaces.js';

interface BuiltInRule {
  readonly shape: Shape;
  readonly inputOf: Stage;
  readonly outputOf: Stage;
}

const INT2 = vector(2, Kind.Int, 32);
const INT3 = vector(3, Kind.Int, 32);
const AFTER_VERTEX = Stage.Tessellation | Stage.Geometry;
const BEFORE_RASTER = Stage.Vertex | AFTER_VERTEX | Stage.Mesh;
const IN_OBJECT = Stage.Intersection | Stage.Hit;
const ON_RAY = IN_OBJECT | Stage.Miss;
const [None, All, Fragment] = [Stage.None, Stage.All, Stage.Fragment];

/** A type, the stages that have it as an input, those that have it as an output, and the built-ins that are so. */
// biome-ignore format: a table
const rows = (): (readonly [Shape, Stage, Stage, ...BuiltIn[]])[] => [
  [INT3, Stage.Grouped, None, BuiltIn.GlobalInvocationId, BuiltIn.LocalInvocationId, BuiltIn.NumWorkgroups,
    BuiltIn.WorkgroupId, BuiltIn.WorkgroupSize],
  [INT32, Stage.Grouped, None, BuiltIn.LocalInvocationIndex, BuiltIn.NumSubgroups, BuiltIn.SubgroupId],
  [INT32, All, None, BuiltIn.SubgroupSize, BuiltIn.SubgroupLocalInvocationId, BuiltIn.DeviceIndex,
    ...range(BuiltIn.WarpsPerSMNV, BuiltIn.SMIDNV), ...range(BuiltIn.CoreIDARM, BuiltIn.WarpMaxIDARM)],
  [vector(4, Kind.Int, 32), All, None, ...range(BuiltIn.SubgroupEqMask, BuiltIn.SubgroupLtMask)],

  [INT32, Stage.Vertex, None, BuiltIn.VertexIndex, BuiltIn.InstanceIndex, BuiltIn.BaseVertex, BuiltIn.BaseInstance],
  [INT32, Stage.Vertex | Stage.Task | Stage.Mesh, None, BuiltIn.DrawIndex],
  [INT32, All & ~Stage.Compute, None, BuiltIn.ViewIndex],
  [VEC4, AFTER_VERTEX, BEFORE_RASTER, BuiltIn.Position],
  [FLOAT32, AFTER_VERTEX, BEFORE_RASTER, BuiltIn.PointSize],
  [array(0, FLOAT32), AFTER_VERTEX | Fragment, BEFORE_RASTER, BuiltIn.ClipDistance, BuiltIn.CullDistance],
  [INT32, Fragment, BEFORE_RASTER & ~Stage.Control, BuiltIn.Layer, BuiltIn.ViewportIndex],
  [INT32, AFTER_VERTEX | Fragment | IN_OBJECT, Stage.Geometry | Stage.Mesh, BuiltIn.PrimitiveId],
  [INT32, None, Stage.Vertex | Stage.Geometry | Stage.Mesh, BuiltIn.PrimitiveShadingRateKHR],
  [INT32, Stage.Control | Stage.Geometry, None, BuiltIn.InvocationId],
  [INT32, Stage.Tessellation, None, BuiltIn.PatchVertices],
  [VEC3, Stage.Evaluation, None, BuiltIn.TessCoord],
  [array(4, FLOAT32), Stage.Evaluation, Stage.Control, BuiltIn.TessLevelOuter],
  [array(2, FLOAT32), Stage.Evaluation, Stage.Control, BuiltIn.TessLevelInner],

  [VEC4, Fragment, None, BuiltIn.FragCoord],
  [VEC3, Fragment, None, BuiltIn.BaryCoordKHR, BuiltIn.BaryCoordNoPerspKHR, BuiltIn.BaryCoordPullModelAMD],
  [VEC2, Fragment, None, BuiltIn.PointCoord, BuiltIn.SamplePosition,
    ...range(BuiltIn.BaryCoordNoPerspAMD, BuiltIn.BaryCoordSmoothSampleAMD)],
  [BOOL, Fragment, None, BuiltIn.FrontFacing, BuiltIn.HelperInvocation, BuiltIn.FullyCoveredEXT],
  [INT32, Fragment, None, BuiltIn.SampleId, BuiltIn.ShadingRateKHR, BuiltIn.FragInvocationCountEXT],
  [INT2, Fragment, None, BuiltIn.FragSizeEXT],
  [array(0, INT32), Fragment, Fragment, BuiltIn.SampleMask],
  [FLOAT32, None, Fragment, BuiltIn.FragDepth],
  [INT32, None, Fragment, BuiltIn.FragStencilRefEXT],
  [INT2, Fragment | Stage.Compute, None, BuiltIn.TileOffsetQCOM, BuiltIn.TileApronSizeQCOM],

  [BOOL, None, Stage.MeshEXT, BuiltIn.CullPrimitiveEXT],
  [INT32, None, Stage.MeshEXT, BuiltIn.PrimitivePointIndicesEXT],
  [INT2, None, Stage.MeshEXT, BuiltIn.PrimitiveLineIndicesEXT],
  [INT3, None, Stage.MeshEXT, BuiltIn.PrimitiveTriangleIndicesEXT],
  [INT32, None, Stage.TaskNV, BuiltIn.TaskCountNV],
  [INT32, None, Stage.MeshNV, BuiltIn.PrimitiveCountNV, BuiltIn.PrimitiveIndicesNV],
  [INT32, Stage.TaskNV | Stage.MeshNV, None, BuiltIn.MeshViewCountNV],

  [INT3, Stage.Ray, None, BuiltIn.LaunchIdKHR, BuiltIn.LaunchSizeKHR],
  [VEC3, ON_RAY, None, BuiltIn.WorldRayOriginKHR, BuiltIn.WorldRayDirectionKHR],
  [FLOAT32, ON_RAY, None, BuiltIn.RayTminKHR, BuiltIn.RayTmaxKHR, BuiltIn.CurrentRayTimeNV],
  [INT32, ON_RAY, None, BuiltIn.IncomingRayFlagsKHR, BuiltIn.CullMaskKHR],
  [VEC3, IN_OBJECT, None, BuiltIn.ObjectRayOriginKHR, BuiltIn.ObjectRayDirectionKHR],
  [MAT4X3, IN_OBJECT, None, BuiltIn.ObjectToWorldKHR, BuiltIn.WorldToObjectKHR],
  [INT32, IN_OBJECT, None, BuiltIn.InstanceId, BuiltIn.InstanceCustomIndexKHR, BuiltIn.RayGeometryIndexKHR],
  [INT32, Stage.Hit, None, BuiltIn.HitKindKHR, BuiltIn.ClusterIDNV],
  [FLOAT32, Stage.Hit, None, BuiltIn.HitTNV, BuiltIn.HitSphereRadiusNV],
  [BOOL, Stage.Hit, None, BuiltIn.HitIsSphereNV, BuiltIn.HitIsLSSNV],
  [VEC3, Stage.Hit, None, BuiltIn.HitSpherePositionNV],
  [array(3, VEC3), Stage.Hit, None, BuiltIn.HitTriangleVertexPositionsKHR],
  [array(2, VEC3), Stage.Hit, None, BuiltIn.HitLSSPositionsNV],
  [array(2, FLOAT32), Stage.Hit, None, BuiltIn.HitLSSRadiiNV],
  [INT32, None, None, BuiltIn.VertexId],
];

let rules: Map<BuiltIn, BuiltInRule> | undefined;

function ruleOf(builtIn: BuiltIn): BuiltInRule | undefined {
  rules ??= new Map(
    rows().flatMap(([shape, inputOf, outputOf, ...builtIns]) =>
      builtIns.map((each) => [each, { shape, inputOf, outputOf }] as const),
    ),
  );
  return rules.get(builtIn);
}

const nameOf = (builtIn: BuiltIn): string => `the built-in ${enumerantName(OperandKind.BuiltIn, builtIn)}`;

const PRIMITIVES: Readonly<Record<number, ExecutionMode>> = {
  [BuiltIn.PrimitivePointIndicesEXT]: ExecutionMode.OutputPoints,
  [BuiltIn.PrimitiveLineIndicesEXT]: ExecutionMode.OutputLinesEXT,
  [BuiltIn.PrimitiveTriangleIndicesEXT]: ExecutionMode.OutputTrianglesEXT,
};

const PER_PRIMITIVE = [
  BuiltIn.PrimitiveId,
  BuiltIn.Layer,
  BuiltIn.ViewportIndex,
  BuiltIn.PrimitiveShadingRateKHR,
  BuiltIn.CullPrimitiveEXT,
];

/** Whatever the stage. A variable may have an outer array, which only an entry point can confirm. */
function checkType(v: Validator, { target, member, parameters: [builtIn] }: Applied): void {
  const value = v.types.of(target);
  const type = member !== WHOLE ? v.types.get(target).members[member] : value.isPointer ? value.element : value;
  if (builtIn === BuiltIn.SamplerHeapEXT || builtIn === BuiltIn.ResourceHeapEXT) {
    if (value.storage !== StorageClass.UniformConstant)
      v.fail(`${nameOf(builtIn)} must be in UniformConstant memory`, target);
  }
  const rule = ruleOf(builtIn);
  if (!rule) return;
  const mayBeArrayed =
    member === WHOLE &&
    type.isArray &&
    ((rule.inputOf & AFTER_VERTEX && rule.outputOf & Stage.Vertex) || rule.outputOf & Stage.Mesh);
  if (!rule.shape.test(type, v) && !(mayBeArrayed && rule.shape.test(type.element, v)))
    v.fail(`${nameOf(builtIn)} must be ${rule.shape.text}`, target);
  const storages = [...(rule.inputOf ? [StorageClass.Input] : []), ...(rule.outputOf ? [StorageClass.Output] : [])];
  if (storages.length === 0) v.fail(`Vulkan does not have ${nameOf(builtIn)}`);
  if (value.storage !== undefined && !storages.includes(value.storage))
    v.fail(`${nameOf(builtIn)} cannot be in ${v.storageName(value.storage)} memory`, target);
}

function checkMeshOutput(
  v: Validator,
  entry: EntryPoint,
  { target, member, parameters: [builtIn] }: Applied,
  data: Type,
): void {
  const mode = PRIMITIVES[builtIn];
  const isPerPrimitive = PER_PRIMITIVE.includes(builtIn);
  if (mode !== undefined && !entry.mode(mode))
    v.fail(`${nameOf(builtIn)} needs the mode ${enumerantName(OperandKind.ExecutionMode, mode)}`);
  const isMarked =
    v.decorations.has(target, Decoration.PerPrimitiveEXT, member) ||
    v.decorations.has(v.instruction.result, Decoration.PerPrimitiveEXT);
  if (isPerPrimitive && !isMarked)
    v.enforceIf(!v.decorations.onAnyMember(target, Decoration.PerPrimitiveEXT), () =>
      v.fail(`${nameOf(builtIn)} must be PerPrimitiveEXT`),
    );
  const [count] = entry.mode(ExecutionMode.OutputPrimitivesEXT) ?? [];
  if ((mode !== undefined || isPerPrimitive) && (!data.isArray || (data.count >= 0 && data.count !== count)))
    v.fail(`${nameOf(builtIn)} must be in an array of ${count}, one for each primitive`);
}

function checkUse(v: Validator, entry: EntryPoint, applied: Applied, seen: Set<string>): void {
  const [builtIn] = applied.parameters;
  const { storage, element } = v.result;
  const stage = stageOf(entry.model);
  const isInput = storage === StorageClass.Input;
  if (seen.has(`${storage} ${builtIn}`) && (isInput || storage === StorageClass.Output))
    v.fail(`${describeEntry(entry)} already has ${nameOf(builtIn)}`);
  seen.add(`${storage} ${builtIn}`);
  const rule = ruleOf(builtIn);
  if (!rule) return;
  const stages = isInput ? rule.inputOf : storage === StorageClass.Output ? rule.outputOf : None;
  const isUsed = v.usedVariables.get(entry)?.has(v.instruction.result) === true;
  if (!(stages & stage))
    v.enforceIf(isUsed || stage !== Stage.Control, () =>
      v.fail(`${describeEntry(entry)} cannot have ${nameOf(builtIn)} in ${v.storageName(storage)} memory`),
    );
  if (applied.member === WHOLE && !rule.shape.test(element, v) && !isArrayed(v, entry, applied.target))
    v.fail(`${nameOf(builtIn)} must be ${rule.shape.text}`);
  if (stage === Stage.MeshEXT && !isInput) checkMeshOutput(v, entry, applied, element);
  if (builtIn === BuiltIn.FragDepth && isUsed && !entry.mode(ExecutionMode.DepthReplacing))
    v.fail(`${nameOf(builtIn)} needs the mode DepthReplacing`);
  const isRouting =
    (builtIn === BuiltIn.Layer || builtIn === BuiltIn.ViewportIndex) && stage & (Stage.Vertex | Stage.Evaluation);
  if (isRouting && !v.has(Capability.ShaderViewportIndexLayerEXT))
    v.need(
      builtIn === BuiltIn.Layer ? Capability.ShaderLayer : Capability.ShaderViewportIndex,
      `${nameOf(builtIn)} in this stage`,
    );
  const isLevel = builtIn === BuiltIn.TessLevelInner || builtIn === BuiltIn.TessLevelOuter;
  if (isLevel && !v.decorations.has(applied.target, Decoration.Patch, applied.member))
    v.fail(`${nameOf(builtIn)} must be Patch`);
}

function builtInsOf(v: Validator, id: Id): Applied[] {
  const struct = v.types.of(id).element.innermost;
  const found = [
    v.decorations.find(id, Decoration.BuiltIn),
    ...struct.members.map((_, i) => v.decorations.find(struct.id, Decoration.BuiltIn, i)),
  ];
  return found.filter((applied) => applied !== undefined);
}

export function checkBuiltIns(v: Validator): void {
  if (!v.isVulkan) return;
  const { errorCount } = v.diagnostics;
  for (const applied of v.decorations.all)
    if (applied.kind === Decoration.BuiltIn) v.apply(applied.instruction, () => checkType(v, applied));
  if (v.diagnostics.errorCount > errorCount) return;
  for (const entry of v.outline.entryPoints) {
    const seen = new Set<string>();
    for (const id of entry.interface) {
      for (const applied of builtInsOf(v, id))
        v.apply(v.definitions.get(id) as Instruction, () => checkUse(v, entry, applied, seen));
    }
  }
}
