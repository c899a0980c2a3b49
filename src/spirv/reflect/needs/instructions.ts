// What follows from the types and operands of single instructions.

import { isConstant } from '../../definitions.js';
import { ImageOperands, Op, Scope, StorageClass } from '../../generated/enums.js';
import type { Instruction } from '../../module.js';
import { indexRules, type RuleIndex, range } from '../../rule-table.js';
import { Holds, Kind, type Type } from '../../types.js';
import type { AnalysedModule } from '../analysed-module.js';
import { ML_OFFSETS, mlNeeds } from '../ml.js';
import type { NeedRule, NeedTable } from '../need-rows.js';
import { need, needsIn } from '../need-rows.js';
import type { Need } from '../reflection.js';

export const QUAD_OPERATIONS: readonly Op[] = [Op.GroupNonUniformQuadBroadcast, Op.GroupNonUniformQuadSwap];

export const groupOperations = (): Op[] => [
  ...range(Op.GroupNonUniformElect, Op.GroupNonUniformQuadSwap),
  Op.GroupNonUniformRotateKHR,
  Op.GroupNonUniformPartitionEXT,
  Op.GroupNonUniformQuadAllKHR,
  Op.GroupNonUniformQuadAnyKHR,
];

/** As the names of features have them. Any other memory is a `Buffer`. */
const ATOMIC_MEMORIES: Readonly<Record<number, string>> = {
  [StorageClass.Workgroup]: 'Shared',
  [StorageClass.TaskPayloadWorkgroupEXT]: 'Shared',
  [StorageClass.Image]: 'Image',
};

/** There is a feature for each memory, type and kind of operation. `operation` is how its name ends. */
const atomic =
  (operation: 'Atomics' | 'AtomicAdd' | 'AtomicMinMax'): NeedRule =>
  ({ opcode, type, operands }, { types }) => {
    const { kind, width, isScalar } = opcode === Op.AtomicStore ? types.of(operands[3]) : types.get(type);
    if (!isScalar || (kind === Kind.Int && width !== 64)) return false;
    const memory = ATOMIC_MEMORIES[types.of(operands[0]).storage ?? -1] ?? 'Buffer';
    const member = `shader${memory}${kind === Kind.Int ? 'Int' : 'Float'}${width}${operation}`;
    const what = { Atomics: 'atomics', AtomicAdd: 'atomic sums', AtomicMinMax: 'atomic minima and maxima' }[operation];
    const reason =
      `${what} of ${width}-bit ${kind === Kind.Int ? 'integers' : 'floats'} in ` + `${memory.toLowerCase()} memory`;
    if (kind === Kind.Int)
      return memory === 'Image'
        ? need(reason, `ShaderImageAtomicInt64FeaturesEXT.${member}@VK_EXT_shader_image_atomic_int64`)
        : need(reason, `Vulkan12Features.${member}@1.2,VK_KHR_shader_atomic_int64`);
    if (memory === 'Image' && width !== 32) return need(reason);
    return width === 16 || operation === 'AtomicMinMax'
      ? need(reason, `ShaderAtomicFloat2FeaturesEXT.${member}@VK_EXT_shader_atomic_float2`)
      : need(reason, `ShaderAtomicFloatFeaturesEXT.${member}@VK_EXT_shader_atomic_float`);
  };

const extendedTypes: NeedRule = ({ opcode, type, operands }, { types }) => {
  const isTest = opcode === Op.GroupNonUniformAllEqual || opcode === Op.GroupNonUniformPartitionEXT;
  const { holds, kind, width } = isTest ? types.of(operands.at(-1) ?? 0) : types.get(type);
  return (
    ((holds & (Holds.Int8 | Holds.Int16 | Holds.Half)) !== 0 || (kind === Kind.Int && width === 64)) &&
    need(
      'subgroup operations on narrow or wide types',
      'Vulkan12Features.shaderSubgroupExtendedTypes@1.2,VK_KHR_shader_subgroup_extended_types',
    )
  );
};

const dynamicBroadcast: NeedRule = ({ operands }, { definitions }) =>
  !isConstant(definitions.get(operands[2])?.opcode ?? Op.Constant) &&
  need('a broadcast from a computed invocation', 'Vulkan12Features.subgroupBroadcastDynamicId@1.2');

const clusteredRotate: NeedRule = ({ operands }) =>
  operands.length > 3 &&
  need('a clustered rotate', 'Vulkan14Features.shaderSubgroupRotateClustered@1.4,VK_KHR_shader_subgroup_rotate');

const clock: NeedRule = ({ operands }, { constants }) => {
  const scope = constants.integer(operands[0]) === Scope.Device ? 'Device' : 'Subgroup';
  return need(`the ${scope.toLowerCase()}'s clock`, `ShaderClockFeaturesKHR.shader${scope}Clock@VK_KHR_shader_clock`);
};

const fma: NeedRule = ({ type }, { types }) => {
  const { width } = types.get(type);
  return need(`OpFmaKHR of ${width} bits`, `ShaderFmaFeaturesKHR.shaderFmaFloat${width}@VK_KHR_shader_fma`);
};

const forwardReferences: NeedRule = () =>
  need(
    'OpExtInstWithForwardRefsKHR',
    'ShaderRelaxedExtendedInstructionFeaturesKHR.shaderRelaxedExtendedInstruction' +
      '@VK_KHR_shader_relaxed_extended_instruction',
  );

const bitField: NeedRule = ({ operands }, { types }) =>
  types.of(operands[0]).width !== 32 &&
  need('bit fields of other than 32 bits', 'Maintenance9FeaturesKHR.maintenance9@VK_KHR_maintenance9');

const varyingOffset =
  (maskAt: number): NeedRule =>
  ({ operands }) =>
    (operands[maskAt] & ImageOperands.Offset) !== 0 &&
    need('a texture offset that is not constant', 'Maintenance8FeaturesKHR.maintenance8@VK_KHR_maintenance8');

const zeroedMemory: NeedRule = ({ opcode, operands }) =>
  operands[0] === StorageClass.Workgroup &&
  operands.length > (opcode === Op.Variable ? 1 : 2) &&
  need(
    'initialised workgroup memory',
    'Vulkan13Features.shaderZeroInitializeWorkgroupMemory@1.3,VK_KHR_zero_initialize_workgroup_memory',
  );

const tileAtomic: NeedRule = ({ operands }, { types }) =>
  types.of(operands[0]).storage === StorageClass.TileAttachmentQCOM &&
  need('atomics on a tile attachment', 'TileShadingFeaturesQCOM.tileShadingAtomicOps@VK_QCOM_tile_shading');

// biome-ignore format: a table
const rules = (): NeedTable => [
  [atomic('Atomics'), ...range(Op.AtomicLoad, Op.AtomicXor)],
  [atomic('AtomicAdd'), Op.AtomicFAddEXT],
  [atomic('AtomicMinMax'), Op.AtomicFMinEXT, Op.AtomicFMaxEXT],
  [extendedTypes, ...groupOperations()],
  [dynamicBroadcast, Op.GroupNonUniformBroadcast, Op.GroupNonUniformQuadBroadcast],
  [clusteredRotate, Op.GroupNonUniformRotateKHR],
  [clock, Op.ReadClockKHR],
  [fma, Op.FmaKHR],
  [forwardReferences, Op.ExtInstWithForwardRefsKHR],
  [bitField, Op.BitFieldInsert, Op.BitFieldSExtract, Op.BitFieldUExtract, Op.BitReverse, Op.BitCount],
  [varyingOffset(2), Op.ImageSampleImplicitLod, Op.ImageSampleExplicitLod, Op.ImageSampleProjImplicitLod,
    Op.ImageSampleProjExplicitLod, Op.ImageFetch, Op.ImageRead, Op.ImageSparseSampleImplicitLod,
    Op.ImageSparseSampleExplicitLod, Op.ImageSparseFetch, Op.ImageSparseRead],
  [varyingOffset(3), Op.ImageSampleDrefImplicitLod, Op.ImageSampleDrefExplicitLod, Op.ImageSampleProjDrefImplicitLod,
    Op.ImageSampleProjDrefExplicitLod, Op.ImageWrite, Op.ImageSparseSampleDrefImplicitLod,
    Op.ImageSparseSampleDrefExplicitLod],
  [zeroedMemory, Op.Variable, Op.UntypedVariableKHR],
  ...mlNeeds(),
  [tileAtomic, Op.ImageTexelPointer],
];

/** Which operands are offsets into a buffer. With none, the result is a length. */
const OFFSETS: Readonly<Record<number, readonly number[]>> = {
  [Op.ArrayLength]: [],
  [Op.UntypedArrayLengthKHR]: [],
  [Op.ConstantSizeOfEXT]: [],
  ...ML_OFFSETS,
};

/** The instructions that measure a buffer in 64 bits. */
export function wideIndicesIn(analysed: AnalysedModule): Instruction[] {
  const { types } = analysed;
  const measures = ({ opcode, type, operands }: Instruction): Type[] =>
    OFFSETS[opcode].length > 0 ? OFFSETS[opcode].map((i) => types.of(operands[i])) : [types.get(type)];
  return analysed
    .withOpcode(...Object.keys(OFFSETS).map(Number))
    .filter((instruction) => measures(instruction).some(({ width }) => width === 64));
}

let rulesByOpcode: RuleIndex<NeedRule> | undefined;

export function instructionNeeds(analysed: AnalysedModule): Need[] {
  rulesByOpcode ??= indexRules(rules());
  const needs = needsIn([
    [
      wideIndicesIn(analysed).length > 0,
      'lengths or offsets of 64 bits',
      'Shader64BitIndexingFeaturesEXT.shader64BitIndexing@VK_EXT_shader_64bit_indexing',
    ],
  ]);
  for (const instruction of analysed.module.instructions) {
    for (const rule of rulesByOpcode[instruction.opcode] ?? []) {
      const found = rule(instruction, analysed);
      if (found) needs.push(found);
    }
  }
  return needs;
}
