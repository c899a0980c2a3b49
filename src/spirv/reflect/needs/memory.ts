// What follows from a module's variables: their layouts, their narrow types, and how descriptors are indexed.
import { basePointerOf, isConstant } from '../../definitions.js';
import { Capability, Decoration, Op, StorageClass } from '../../generated/enums.js';
import { Packing } from '../../layout.js';
import { Placement } from '../../placement.js';
import { Holds, type Type } from '../../types.js';
import { capabilityProvisions } from '../../vulkan.js';
import type { AnalysedModule } from '../analysed-module.js';
import { needsIn } from '../need-rows.js';
import type { BindingKind, Need } from '../reflection.js';
import { kindOf } from '../resources.js';

/** A type in some memory. */
interface Stored {
  readonly storage: StorageClass;
  readonly type: Type;
}

/** A buffer in the old style, a `BufferBlock` in `Uniform`, counts as the storage buffer that it is. */
function storedTypes({ globals, types, decorations }: AnalysedModule): Stored[] {
  const referenced = types.all
    .filter(({ storage }) => storage === StorageClass.PhysicalStorageBuffer || storage === StorageClass.StorageBuffer)
    .map(({ storage, element }) => ({ storage: storage as StorageClass, type: element }));
  return [...globals.values(), ...referenced].map(({ storage, type: { innermost: type } }) => ({
    storage: decorations.has(type.id, Decoration.BufferBlock) ? StorageClass.StorageBuffer : storage,
    type,
  }));
}

/** The loosest rules that some block needs. */
function layoutNeeds({ layouts, decorations }: AnalysedModule, stored: readonly Stored[]): Need[] {
  const [strict, relaxed] = [false, true].map((isRelaxed) => new Placement(layouts, isRelaxed));
  const blocks = stored.filter(({ type: { id } }) =>
    [Decoration.Block, Decoration.BufferBlock].some((kind) => decorations.has(id, kind)),
  );
  const shared = blocks.filter(({ storage }) => storage === StorageClass.Workgroup);
  const buffers = blocks.filter(
    ({ storage }) => ![StorageClass.Workgroup, StorageClass.Input, StorageClass.Output].includes(storage),
  );
  const uniforms = blocks.filter(({ storage }) => storage === StorageClass.Uniform);
  const breaks = (some: readonly Stored[], rules: Placement, packing: Packing): boolean =>
    some.some(({ type }) => rules.faultIn(type, packing));
  const isScalar = breaks(buffers, relaxed, Packing.Base);
  const isUnsized = uniforms.some(({ type }) => type.members.at(-1)?.opcode === Op.TypeRuntimeArray);
  // biome-ignore format: a table
  return needsIn([
    [!isScalar && breaks(buffers, strict, Packing.Base), 'relaxed block layout', '@1.1,VK_KHR_relaxed_block_layout'],
    [!isScalar && breaks(uniforms, relaxed, Packing.Extended), 'std430 in a uniform buffer',
      'Vulkan12Features.uniformBufferStandardLayout@1.2,VK_KHR_uniform_buffer_standard_layout'],
    [isScalar, 'scalar block layout', 'Vulkan12Features.scalarBlockLayout@1.2,VK_EXT_scalar_block_layout'],
    [breaks(shared, relaxed, Packing.Base), 'scalar layout in workgroup memory',
      'WorkgroupMemoryExplicitLayoutFeaturesKHR.workgroupMemoryExplicitLayoutScalarBlockLayout' +
        '@VK_KHR_workgroup_memory_explicit_layout'],
    [isUnsized, 'an unsized array in a uniform buffer',
      'ShaderUniformBufferUnsizedArrayFeaturesEXT.shaderUniformBufferUnsizedArray' +
        '@VK_EXT_shader_uniform_buffer_unsized_array'],
  ]);
}

type NarrowAccess = readonly [memory: string, eightBits: Capability | undefined, sixteenBits: Capability];

const BUFFER: NarrowAccess = [
  'a storage buffer',
  Capability.StorageBuffer8BitAccess,
  Capability.StorageBuffer16BitAccess,
];
// biome-ignore format: a table
const NARROW_ACCESS: Readonly<Record<number, NarrowAccess>> = {
  [StorageClass.StorageBuffer]: BUFFER,
  [StorageClass.PhysicalStorageBuffer]: BUFFER,
  [StorageClass.ShaderRecordBufferKHR]: BUFFER,
  [StorageClass.Uniform]: ['a uniform buffer', Capability.UniformAndStorageBuffer8BitAccess,
    Capability.UniformAndStorageBuffer16BitAccess],
  [StorageClass.PushConstant]: ['push constants', Capability.StoragePushConstant8, Capability.StoragePushConstant16],
  [StorageClass.Workgroup]: ['a workgroup block', Capability.WorkgroupMemoryExplicitLayout8BitAccessKHR,
    Capability.WorkgroupMemoryExplicitLayout16BitAccessKHR],
  [StorageClass.Input]: ['an input', undefined, Capability.StorageInputOutput16],
  [StorageClass.Output]: ['an output', undefined, Capability.StorageInputOutput16],
};

/** With untyped pointers, only an access that is no multiple of 32 bits counts as narrow. */
function narrowAccesses(analysed: AnalysedModule): Stored[] {
  const { types, layouts } = analysed;
  return analysed.withOpcode(Op.Load, Op.Store).flatMap(({ opcode, type: loaded, operands }) => {
    const { storage } = types.of(operands[0]);
    const type = opcode === Op.Load ? types.get(loaded) : types.of(operands[1]);
    return storage !== undefined && layouts.size(type) % 4 !== 0 ? [{ storage, type }] : [];
  });
}

/** SPIR-V lets `Int8`, `Int16` and `Float16` put their types anywhere, but Vulkan still wants the storage features. */
function narrowNeeds(analysed: AnalysedModule, stored: readonly Stored[]): Need[] {
  const { capabilities } = analysed.outline;
  const hasSharedBlocks = capabilities.has(Capability.WorkgroupMemoryExplicitLayoutKHR);
  return (capabilities.has(Capability.UntypedPointersKHR) ? narrowAccesses(analysed) : stored).flatMap(
    ({ storage, type: { holds } }) => {
      if (!NARROW_ACCESS[storage] || (storage === StorageClass.Workgroup && !hasSharedBlocks)) return [];
      const [memory, eight, sixteen] = NARROW_ACCESS[storage];
      const needOf = (width: number, ...enough: (Capability | undefined)[]): Need[] => {
        const choices = enough.filter((capability) => capability !== undefined);
        if (choices.some((capability) => capabilities.has(capability))) return [];
        return [{ reason: `${width}-bit values in ${memory}`, anyOf: choices.flatMap(capabilityProvisions) }];
      };
      return [
        ...(holds & Holds.Int8 ? needOf(8, eight) : []),
        ...(holds & (Holds.Int16 | Holds.Half | Holds.BFloat16) ? needOf(16, sixteen, eight) : []),
      ];
    },
  );
}

const DYNAMIC_INDEXING: Partial<Record<BindingKind, Capability>> = {
  'uniform-buffer': Capability.UniformBufferArrayDynamicIndexing,
  'storage-buffer': Capability.StorageBufferArrayDynamicIndexing,
  sampler: Capability.SampledImageArrayDynamicIndexing,
  'sampled-image': Capability.SampledImageArrayDynamicIndexing,
  'combined-image-sampler': Capability.SampledImageArrayDynamicIndexing,
  'storage-image': Capability.StorageImageArrayDynamicIndexing,
  'input-attachment': Capability.InputAttachmentArrayDynamicIndexing,
  'uniform-texel-buffer': Capability.UniformTexelBufferArrayDynamicIndexing,
  'storage-texel-buffer': Capability.StorageTexelBufferArrayDynamicIndexing,
  tensor: Capability.StorageTensorArrayDynamicIndexingARM,
};

/** Compilers leave out most of these capabilities, and the feature is needed all the same. */
function indexingNeeds(analysed: AnalysedModule): Need[] {
  const { globals, decorations, definitions } = analysed;
  return analysed
    .withOpcode(Op.AccessChain, Op.InBoundsAccessChain, Op.UntypedAccessChainKHR, Op.UntypedInBoundsAccessChainKHR)
    .flatMap((chain) => {
      const global = globals.get(basePointerOf(chain));
      if (!global?.type.isArray || !decorations.has(global.id, Decoration.Binding)) return [];
      const index = definitions.get(chain.operands[chain.operands.indexOf(global.id) + 1]);
      const kind = kindOf(analysed, global);
      const capability = DYNAMIC_INDEXING[kind];
      if (!index || isConstant(index.opcode) || capability === undefined) return [];
      return {
        reason: `a computed index into an array of ${kind} descriptors`,
        anyOf: capabilityProvisions(capability),
      };
    });
}

export function memoryNeeds(analysed: AnalysedModule): Need[] {
  const stored = storedTypes(analysed);
  return [...layoutNeeds(analysed, stored), ...narrowNeeds(analysed, stored), ...indexingNeeds(analysed)];
}
