// What a Vulkan device must have to load a module.
import {
  type Capability,
  Decoration,
  ExecutionMode,
  ImageOperands,
  Op,
  OperandKind,
  Scope,
  StorageClass,
} from '../spirv/generated/enums.js';
import { enumerantName, opcodeName } from '../spirv/grammar-names.js';
import { Packing } from '../spirv/layout.js';
import { Placement } from '../spirv/placement.js';
import { oldestTargetWith, Version } from '../spirv/target.js';
import { Holds, Kind, type Type } from '../spirv/types.js';
import { capabilityProvisions, extensionProvisions, type Provision, parseProvision } from '../spirv/vulkan.js';
import type { DeviceNeeds, Need } from './reflection.js';
import type { Subject } from './subject.js';

/** How the name of a feature for atomics starts. Any other memory is a buffer. */
const ATOMIC_MEMORIES: Readonly<Record<number, string>> = {
  [StorageClass.Workgroup]: '.shaderShared',
  [StorageClass.Image]: '.shaderImage',
};

/** The instructions that a capability allows, and the numbers that they work on. */
function atomicsOf(capability: string): { prefix: string; kind: Kind; width: number } | undefined {
  if (capability === 'Int64Atomics') return { prefix: 'OpAtomic', kind: Kind.Int, width: 64 };
  const [, width, operation] = /^AtomicFloat(\d+)(Add|MinMax)EXT$/.exec(capability) ?? [];
  if (!width) return undefined;
  return { prefix: operation === 'Add' ? 'OpAtomicFAdd' : 'OpAtomicFM', kind: Kind.Float, width: Number(width) };
}

/** The capabilities for atomics have one feature for each kind of memory, and the module needs those that it uses. */
function capabilityNeeds({ module, types }: Subject, capability: Capability): Need[] {
  const reason = enumerantName(OperandKind.Capability, capability);
  const anyOf = capabilityProvisions(capability);
  const atomics = atomicsOf(reason);
  if (!atomics) return [{ reason, anyOf }];
  const pointers = module.instructions
    .filter(({ opcode }) => opcodeName(opcode).startsWith(atomics.prefix))
    .map(({ operands }) => types.of(operands[0]))
    .filter(({ element }) => element.width === atomics.width && element.kind === atomics.kind);
  const memories = new Set(pointers.map(({ storage }) => ATOMIC_MEMORIES[storage ?? -1] ?? '.shaderBuffer'));
  if (memories.size === 0) return [{ reason, anyOf }];
  return [...memories].map((memory) => ({ reason, anyOf: anyOf.filter(({ feature }) => feature?.includes(memory)) }));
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

// biome-ignore format: a table
const SAMPLES = [
  Op.ImageSampleImplicitLod, Op.ImageSampleExplicitLod, Op.ImageSampleProjImplicitLod, Op.ImageSampleProjExplicitLod, Op.ImageFetch,
];
// biome-ignore format: a table
const DEPTH_SAMPLES = [
  Op.ImageSampleDrefImplicitLod, Op.ImageSampleDrefExplicitLod, Op.ImageSampleProjDrefImplicitLod, Op.ImageSampleProjDrefExplicitLod,
];

function hasVaryingOffset(subject: Subject): boolean {
  const isIn = (opcodes: readonly Op[], maskAt: number): boolean =>
    subject.withOpcode(...opcodes).some(({ operands }) => operands[maskAt] & ImageOperands.Offset);
  return isIn(SAMPLES, 2) || isIn(DEPTH_SAMPLES, 3);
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
    [hasVaryingOffset(subject), 'a texture offset that is not constant', 'Maintenance8FeaturesKHR.maintenance8@VK_KHR_maintenance8'],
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
