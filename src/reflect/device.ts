// What a Vulkan device must have to load a module.
import {
  Capability,
  Decoration,
  ExecutionMode,
  ImageOperands,
  Op,
  OperandKind,
  Scope,
  StorageClass,
} from '../spirv/generated/enums.js';
import { enumerantName, opcodeName } from '../spirv/grammar.js';
import { Packing } from '../spirv/layout.js';
import { Placement } from '../spirv/placement.js';
import { oldestTargetWith, Version } from '../spirv/target.js';
import { Holds, Kind, type Type } from '../spirv/types.js';
import { capabilityProvisions, extensionProvisions, type Provision, parseProvision } from '../spirv/vulkan.js';
import type { DeviceNeeds, Need } from './reflection.js';
import type { Subject } from './subject.js';

const ATOMIC_MEMORIES: Readonly<Record<number, RegExp>> = {
  [StorageClass.Workgroup]: /\.shaderShared/,
  [StorageClass.Image]: /\.shaderImage/,
};

/** The capabilities for atomics have one feature for each kind of memory, and the module needs those that it uses. */
function capabilityNeeds(subject: Subject, capability: Capability): Need[] {
  const reason = enumerantName(OperandKind.Capability, capability);
  const anyOf = capabilityProvisions(capability);
  const [, width, sort] =
    /^AtomicFloat(\d+)(Add|MinMax)EXT$/.exec(reason) ?? (capability === Capability.Int64Atomics ? ['', '64', ''] : []);
  if (!width) return [{ reason, anyOf }];
  const opcodes = sort === 'Add' ? /^OpAtomicFAdd/ : sort ? /^OpAtomicFM/ : /^OpAtomic/;
  const pointers = subject.module.instructions
    .filter(({ opcode }) => opcodes.test(opcodeName(opcode)))
    .map(({ operands }) => subject.types.of(operands[0]));
  const fitting = pointers.filter(
    ({ element }) => element.width === Number(width) && element.kind === (sort ? Kind.Float : Kind.Int),
  );
  const memories = new Set(fitting.map(({ storage }) => ATOMIC_MEMORIES[storage ?? -1]?.source ?? '\\.shaderBuffer'));
  if (memories.size === 0) return [{ reason, anyOf }];
  return [...memories].map((memory) => ({
    reason,
    anyOf: anyOf.filter(({ feature = '' }) => new RegExp(memory).test(feature)),
  }));
}

/** The loosest rules that some block needs. */
function layoutNeeds(subject: Subject): { relaxed: boolean; standardUniform: boolean; scalar: boolean } {
  const { layouts, decorations, types } = subject;
  const [strict, relaxed] = [false, true].map((isRelaxed) => new Placement(layouts, isRelaxed));
  const isLaidOut = ({ storage }: Type): boolean =>
    storage === StorageClass.Uniform ||
    storage === StorageClass.StorageBuffer ||
    storage === StorageClass.PushConstant ||
    storage === StorageClass.PhysicalStorageBuffer;
  const blocks = types.all.filter(isLaidOut).flatMap(({ storage, element: { innermost: type } }) => {
    if (decorations.has(type.id, Decoration.BufferBlock)) return [{ type, packing: Packing.Base }];
    return decorations.has(type.id, Decoration.Block)
      ? [{ type, packing: storage === StorageClass.Uniform ? Packing.Extended : Packing.Base }]
      : [];
  });
  const scalar = blocks.some(({ type }) => relaxed.faultIn(type, Packing.Base));
  const standardUniform = !scalar && blocks.some(({ type, packing }) => relaxed.faultIn(type, packing));
  return { scalar, standardUniform, relaxed: !scalar && blocks.some(({ type }) => strict.faultIn(type, Packing.Base)) };
}

/** Features that no capability stands for. */
function usageNeeds(subject: Subject): Need[] {
  const { outline, types, constants, module } = subject;
  const layout = layoutNeeds(subject);
  const hasMode = (mode: ExecutionMode): boolean => outline.modes.some(({ operands }) => operands[1] === mode);
  const isExtended = ({ holds, width }: Type): boolean =>
    (holds & (Holds.Int8 | Holds.Int16 | Holds.Half)) !== 0 || width === 64;
  const subgroupTypes = module.instructions
    .filter(({ opcode }) => opcode >= Op.GroupNonUniformElect && opcode <= Op.GroupNonUniformQuadSwap)
    .map(({ opcode, type, operands }) =>
      opcode === Op.GroupNonUniformAllEqual ? types.of(operands[1]) : types.get(type),
    );
  const bitFields = subject.withOpcode(
    Op.BitFieldInsert,
    Op.BitFieldSExtract,
    Op.BitFieldUExtract,
    Op.BitReverse,
    Op.BitCount,
  );
  const samples = [
    ...subject
      .withOpcode(
        Op.ImageSampleImplicitLod,
        Op.ImageSampleExplicitLod,
        Op.ImageSampleProjImplicitLod,
        Op.ImageSampleProjExplicitLod,
        Op.ImageFetch,
      )
      .map(({ operands }) => operands[2]),
    ...subject
      .withOpcode(
        Op.ImageSampleDrefImplicitLod,
        Op.ImageSampleDrefExplicitLod,
        Op.ImageSampleProjDrefImplicitLod,
        Op.ImageSampleProjDrefExplicitLod,
      )
      .map(({ operands }) => operands[3]),
  ];
  const hasWorkgroupMatrix = subject
    .withOpcode(Op.TypeCooperativeMatrixKHR)
    .some(({ operands }) => constants.integer(operands[1]) === Scope.Workgroup);
  const zeroesShared = subject
    .withOpcode(Op.Variable)
    .some(({ operands }) => operands[0] === StorageClass.Workgroup && operands.length > 1);
  // biome-ignore format: a table
  const rows: readonly (readonly [boolean, string, string])[] = [
    [layout.relaxed, 'relaxed block layout', '@1.1,VK_KHR_relaxed_block_layout'],
    [layout.standardUniform, 'std430 in a uniform buffer', 'Vulkan12Features.uniformBufferStandardLayout@1.2,VK_KHR_uniform_buffer_standard_layout'],
    [layout.scalar, 'scalar block layout', 'Vulkan12Features.scalarBlockLayout@1.2,VK_EXT_scalar_block_layout'],
    [hasMode(ExecutionMode.LocalSizeId), 'LocalSizeId', 'Vulkan13Features.maintenance4@1.3,VK_KHR_maintenance4'],
    [zeroesShared, 'initialised workgroup memory', 'Vulkan13Features.shaderZeroInitializeWorkgroupMemory@1.3,VK_KHR_zero_initialize_workgroup_memory'],
    [subgroupTypes.some((type) => isExtended(type) && !(type.kind === Kind.Float && type.width === 64)), 'subgroup operations on narrow or wide types', 'Vulkan12Features.shaderSubgroupExtendedTypes@1.2,VK_KHR_shader_subgroup_extended_types'],
    [hasMode(ExecutionMode.SubgroupUniformControlFlowKHR), 'SubgroupUniformControlFlowKHR', 'ShaderSubgroupUniformControlFlowFeaturesKHR.shaderSubgroupUniformControlFlow@VK_KHR_shader_subgroup_uniform_control_flow'],
    [hasMode(ExecutionMode.MaximallyReconvergesKHR), 'MaximallyReconvergesKHR', 'ShaderMaximalReconvergenceFeaturesKHR.shaderMaximalReconvergence@VK_KHR_shader_maximal_reconvergence'],
    [hasWorkgroupMatrix, 'cooperative matrices of workgroup scope', 'CooperativeMatrix2FeaturesNV.cooperativeMatrixWorkgroupScope@VK_NV_cooperative_matrix2'],
    [samples.some((mask) => mask & ImageOperands.Offset), 'a texture offset that is not constant', 'Maintenance8FeaturesKHR.maintenance8@VK_KHR_maintenance8'],
    [bitFields.some(({ operands }) => types.of(operands[0]).width !== 32), 'bit fields of other than 32 bits', 'Maintenance9FeaturesKHR.maintenance9@VK_KHR_maintenance9'],
  ];
  return rows
    .filter(([isNeeded]) => isNeeded)
    .map(([, reason, provision]) => ({ reason, anyOf: [parseProvision(provision)] }));
}

const isPlain = ({ feature, property }: Provision): boolean => !feature && !property;

export function deviceNeedsOf(subject: Subject): DeviceNeeds {
  const { outline, module } = subject;
  const all: Need[] = [
    ...[...outline.declaredCapabilities].flatMap((capability) => capabilityNeeds(subject, capability)),
    ...[...outline.extensions].map((reason) => ({ reason, anyOf: extensionProvisions(reason) })),
    ...usageNeeds(subject),
  ];
  const target = module.version <= Version.V1_6 ? oldestTargetWith(module.version) : 'vulkan1.3';
  if (target === 'vulkan1.1spv1.4')
    all.push({ reason: 'SPIR-V 1.4', anyOf: [parseProvision('@1.2,VK_KHR_spirv_1_4')] });
  const needs = all.filter(
    ({ anyOf }) => !anyOf.some((provision) => isPlain(provision) && provision.version === '1.0'),
  );
  const coreOnly = needs.flatMap(({ anyOf }) =>
    anyOf.every(({ extensions }) => extensions.length === 0) ? (anyOf[0]?.version ?? []) : [],
  );
  const version = [target.slice('vulkan'.length, 'vulkan1.x'.length), ...coreOnly].sort().at(-1) as string;
  const isCore = (provision: Provision): boolean => provision.version !== undefined && provision.version <= version;
  const chosen = needs.flatMap(
    ({ anyOf }) => anyOf.find(isCore) ?? anyOf.find(({ extensions }) => extensions.length > 0) ?? [],
  );
  const collect = (pick: (provision: Provision) => string | undefined): string[] =>
    [...new Set(chosen.flatMap((provision) => pick(provision) ?? []))].sort();
  return {
    version,
    extensions: collect((provision) => (isCore(provision) ? undefined : provision.extensions[0])),
    features: collect(({ feature }) => feature),
    properties: collect(({ property }) => property),
    needs,
  };
}
