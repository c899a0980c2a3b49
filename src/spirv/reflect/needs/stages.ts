// What follows from the execution modes, and from the stage in which something is done.

import { Capability, Decoration, ExecutionMode, ExecutionModel, Op, Scope } from '../../generated/enums.js';
import { opcodeName } from '../../grammar-names.js';
import type { Instruction } from '../../module.js';
import type { AnalysedModule, Global } from '../analysed-module.js';
import { stageName } from '../entry-points.js';
import { ML_STAGES } from '../ml.js';
import { needsIn, type Row } from '../need-rows.js';
import type { Need } from '../reflection.js';
import { accessOf, kindOf } from '../resources.js';
import { groupOperations, QUAD_OPERATIONS } from './instructions.js';

interface Stage {
  /** Of `VkShaderStageFlagBits`, without its prefix. */
  readonly bit: string;
  /** The feature that lets it write to buffers and images. */
  readonly stores?: string;
  /** The feature for the stage itself, where its capability asks only for an extension. */
  readonly feature?: string;
}

const VERTEX_STORES = 'vertexPipelineStoresAndAtomics';

/** Compute is left out, since whatever a device has, it has there. */
const STAGES: Readonly<Record<number, Stage>> = {
  [ExecutionModel.Vertex]: { bit: 'VERTEX_BIT', stores: VERTEX_STORES },
  [ExecutionModel.TessellationControl]: { bit: 'TESSELLATION_CONTROL_BIT', stores: VERTEX_STORES },
  [ExecutionModel.TessellationEvaluation]: { bit: 'TESSELLATION_EVALUATION_BIT', stores: VERTEX_STORES },
  [ExecutionModel.Geometry]: { bit: 'GEOMETRY_BIT', stores: VERTEX_STORES },
  [ExecutionModel.Fragment]: { bit: 'FRAGMENT_BIT', stores: 'fragmentStoresAndAtomics' },
  [ExecutionModel.TaskEXT]: { bit: 'TASK_BIT_EXT', feature: 'MeshShaderFeaturesEXT.taskShader@VK_EXT_mesh_shader' },
  [ExecutionModel.MeshEXT]: { bit: 'MESH_BIT_EXT', feature: 'MeshShaderFeaturesEXT.meshShader@VK_EXT_mesh_shader' },
  [ExecutionModel.TaskNV]: { bit: 'TASK_BIT_EXT', feature: 'MeshShaderFeaturesNV.taskShader@VK_NV_mesh_shader' },
  [ExecutionModel.MeshNV]: { bit: 'MESH_BIT_EXT', feature: 'MeshShaderFeaturesNV.meshShader@VK_NV_mesh_shader' },
  [ExecutionModel.RayGenerationKHR]: { bit: 'RAYGEN_BIT_KHR' },
  [ExecutionModel.IntersectionKHR]: { bit: 'INTERSECTION_BIT_KHR' },
  [ExecutionModel.AnyHitKHR]: { bit: 'ANY_HIT_BIT_KHR' },
  [ExecutionModel.ClosestHitKHR]: { bit: 'CLOSEST_HIT_BIT_KHR' },
  [ExecutionModel.MissKHR]: { bit: 'MISS_BIT_KHR' },
  [ExecutionModel.CallableKHR]: { bit: 'CALLABLE_BIT_KHR' },
};

const EARLY_AND_LATE = [
  ExecutionMode.EarlyAndLateFragmentTestsAMD,
  ExecutionMode.StencilRefUnchangedFrontAMD,
  ExecutionMode.StencilRefGreaterFrontAMD,
  ExecutionMode.StencilRefLessFrontAMD,
  ExecutionMode.StencilRefUnchangedBackAMD,
  ExecutionMode.StencilRefGreaterBackAMD,
  ExecutionMode.StencilRefLessBackAMD,
];

const hasAny = (modes: readonly Instruction[], ...wanted: ExecutionMode[]): boolean =>
  modes.some(({ operands }) => wanted.includes(operands[1]));

function moduleRows({ outline: { modes, capabilities } }: AnalysedModule): Row[] {
  // biome-ignore format: a table
  return [
    [hasAny(modes, ExecutionMode.LocalSizeId), 'LocalSizeId', 'Vulkan13Features.maintenance4@1.3,VK_KHR_maintenance4'],
    [hasAny(modes, ExecutionMode.SubgroupUniformControlFlowKHR), 'SubgroupUniformControlFlowKHR',
      'ShaderSubgroupUniformControlFlowFeaturesKHR.shaderSubgroupUniformControlFlow' +
        '@VK_KHR_shader_subgroup_uniform_control_flow'],
    [hasAny(modes, ExecutionMode.MaximallyReconvergesKHR), 'MaximallyReconvergesKHR',
      'ShaderMaximalReconvergenceFeaturesKHR.shaderMaximalReconvergence@VK_KHR_shader_maximal_reconvergence'],
    [hasAny(modes, ...EARLY_AND_LATE), 'early and late fragment tests',
      'ShaderEarlyAndLateFragmentTestsFeaturesAMD.shaderEarlyAndLateFragmentTests' +
        '@VK_AMD_shader_early_and_late_fragment_tests'],
    [capabilities.has(Capability.ShaderInvocationReorderNV), 'reordering invocations, by NV',
      'RayTracingInvocationReorderFeaturesNV.rayTracingInvocationReorder@VK_NV_ray_tracing_invocation_reorder'],
    [capabilities.has(Capability.ShaderInvocationReorderEXT), 'reordering invocations',
      'RayTracingInvocationReorderFeaturesEXT.rayTracingInvocationReorder@VK_EXT_ray_tracing_invocation_reorder'],
  ];
}

function stageRows(analysed: AnalysedModule, model: ExecutionModel): Row[] {
  const { outline, decorations, constants, globals, used } = analysed;
  const { bit, stores, feature = '' } = STAGES[model];
  const entries = outline.entryPoints.filter((entry) => entry.model === model);
  const modes = entries.flatMap((entry) => entry.modes);
  const resources = [...new Set(entries.flatMap((entry) => [...(used.get(entry) ?? [])]))]
    .filter((id) => decorations.has(id, Decoration.Binding))
    .map((id) => globals.get(id) as Global)
    .map((global) => ({ global, kind: kindOf(analysed, global) }));
  const reached = analysed.reachedIn(model);
  const opcodes = [...new Set(reached.map(({ opcode }) => opcode))];
  const uses = (pattern: RegExp): boolean => opcodes.some((opcode) => pattern.test(opcodeName(opcode)));
  const inStage = (member: string, provider: string): string => `${member}=VK_SHADER_STAGE_${bit}@${provider}`;

  // The rule goes by decoration: a variable that is never written counts unless it says so.
  const mayWrite = resources.some(
    ({ global, kind }) => kind.startsWith('storage') && accessOf(analysed, global, kind) !== 'read',
  );
  const readsUnnumbered = resources.some(
    ({ global, kind }) => kind === 'input-attachment' && !decorations.has(global.id, Decoration.InputAttachmentIndex),
  );
  const usesSubgroups =
    hasAny(modes, ExecutionMode.SubgroupUniformControlFlowKHR) ||
    groupOperations().some((opcode) => opcodes.includes(opcode)) ||
    reached.some(
      ({ opcode, operands }) => opcode === Op.ControlBarrier && constants.integer(operands[0]) === Scope.Subgroup,
    );
  const streams = new Set(
    reached.flatMap(({ opcode, operands }) => (opcode === Op.EmitStreamVertex ? constants.integer(operands[0]) : [])),
  );
  const isFragment = model === ExecutionModel.Fragment;
  // biome-ignore format: a table
  return [
    [feature !== '', 'the stage itself', feature],
    [stores !== undefined && mayWrite, 'a writable buffer or image', `Features.${stores}@1.0`],
    [readsUnnumbered, 'an input attachment with no index',
      'Vulkan14Features.dynamicRenderingLocalRead@1.4,VK_KHR_dynamic_rendering_local_read'],
    [usesSubgroups, 'subgroup operations', inStage('Vulkan11Properties.subgroupSupportedStages', '1.1')],
    [!isFragment && opcodes.some((opcode) => QUAD_OPERATIONS.includes(opcode)), 'quad operations',
      'Vulkan11Properties.subgroupQuadOperationsInAllStages=VK_TRUE@1.1'],
    ...ML_STAGES.map(([opcodes, what, member, extension]): Row => [uses(opcodes), what, inStage(member, extension)]),
    [hasAny(modes, ExecutionMode.DerivativeGroupQuadsKHR, ExecutionMode.DerivativeGroupLinearKHR), 'derivatives',
      'ComputeShaderDerivativesPropertiesKHR.meshAndTaskShaderDerivatives=VK_TRUE@VK_KHR_compute_shader_derivatives'],
    [streams.size > 1 && !hasAny(modes, ExecutionMode.OutputPoints), 'lines or triangles in several streams',
      'TransformFeedbackPropertiesEXT.transformFeedbackStreamsLinesTriangles=VK_TRUE@VK_EXT_transform_feedback'],
    [isFragment && outline.capabilities.has(Capability.TileShadingQCOM), 'tile shading',
      'TileShadingFeaturesQCOM.tileShadingFragmentStage@VK_QCOM_tile_shading'],
  ];
}

export function stageNeeds(analysed: AnalysedModule): Need[] {
  const models = [...new Set(analysed.outline.entryPoints.map(({ model }) => model))].filter(
    (model) => model in STAGES,
  );
  return [
    ...needsIn(moduleRows(analysed)),
    ...models.flatMap((model) =>
      needsIn(stageRows(analysed, model)).map((need) => ({ ...need, stage: stageName(model) })),
    ),
  ];
}
