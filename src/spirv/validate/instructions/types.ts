import { Limit } from '../../../base/limits.js';
import { isSpecConstant } from '../../definitions.js';
import { Capability, Decoration, type FPEncoding, Op, StorageClass } from '../../generated/enums.js';
import { Holds, Kind, NO_TYPE, type Type } from '../../types.js';
import { hasNarrowStorage } from '../module/gates.js';
import { declared, isBlock } from '../queries.js';
import { INT, INT32 } from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';

function checkUnique(v: Validator): void {
  if (!v.claim(`${v.opcode} ${v.operands}`)) v.fail('this type is already declared');
}

const has16BitStorage = (v: Validator): boolean =>
  hasNarrowStorage(v) || v.has(Capability.WorkgroupMemoryExplicitLayout16BitAccessKHR);

function checkInteger(v: Validator): void {
  const [width, signedness] = v.operands;
  if (width === 8) {
    const isStored = v.hasAny(
      Capability.StorageBuffer8BitAccess,
      Capability.StoragePushConstant8,
      Capability.WorkgroupMemoryExplicitLayout8BitAccessKHR,
    );
    if (!isStored) v.need(Capability.Int8, 'an 8-bit integer that is not only for storage');
  } else if (width === 16) {
    if (!has16BitStorage(v) && !v.hasExtension('SPV_AMD_gpu_shader_int16'))
      v.need(Capability.Int16, 'a 16-bit integer that is not only for storage');
  } else if (width === 64) v.need(Capability.Int64, 'a 64-bit integer');
  else if (width !== 32 && !v.has(Capability.ArbitraryPrecisionIntegersALTERA))
    v.fail(`an integer has 8, 16, 32 or 64 bits, not ${width}`);
  if (signedness > 1) v.enforceIf(width === 32, () => v.fail(`the signedness must be 0 or 1, not ${signedness}`));
  if (signedness === 1 && v.has(Capability.Kernel)) v.fail('with the capability Kernel, the signedness must be 0');
}

function checkFloat(v: Validator): void {
  const [width, encoding] = v.operands as (FPEncoding | undefined)[];
  if (!declared(v).format)
    v.fail(
      encoding === undefined
        ? `a float with no encoding has 16, 32 or 64 bits, not ${width}`
        : `this encoding does not have ${width} bits`,
    );
  if (declared(v).width === 64) v.need(Capability.Float64, 'a 64-bit float');
  if (!(declared(v).holds & Holds.Half) || has16BitStorage(v) || v.has(Capability.Float16Buffer)) return;
  if (!v.hasExtension('SPV_AMD_gpu_shader_half_float') && !v.hasExtension('SPV_AMD_gpu_shader_half_float_fetch'))
    v.need(Capability.Float16, 'a 16-bit float that is not only for storage');
}

function checkVector(v: Validator): void {
  const component = v.typeOperand(0);
  if (!component.isScalar && !(component.isPointer && v.has(Capability.MaskedGatherScatterINTEL)))
    v.reject(0, 'is not a scalar type');
  if (v.opcode === Op.TypeVectorIdEXT) v.wantConstant(1, INT32);
  const { count } = declared(v);
  if (count === 0) v.fail('a vector needs at least one component');
  if (v.opcode === Op.TypeVectorIdEXT || (count >= 2 && count <= 4)) return;
  if (!((count === 8 || count === 16) && v.has(Capability.Vector16)))
    v.need(Capability.LongVectorEXT, `a vector of ${count} components`);
}

function checkMatrix(v: Validator): void {
  const column = v.typeOperand(0);
  if (column.opcode !== Op.TypeVector || column.kind !== Kind.Float) v.reject(0, 'is not a vector of floats');
  if (v.operands[1] < 2 || v.operands[1] > 4) v.fail(`a matrix has 2, 3 or 4 columns, not ${v.operands[1]}`);
  if (column.count < 2 || column.count > 4) v.adviseOnTypes(() => v.reject(0, 'must have 2, 3 or 4 components'));
}

function partType(v: Validator, i: number): Type {
  const type = v.typeOperand(i);
  return type.opcode === Op.TypeVoid ? v.reject(i, 'is void, which has no values') : type;
}

function checkArray(v: Validator): void {
  const element = partType(v, 0);
  if (v.isVulkan && element.opcode === Op.TypeRuntimeArray)
    v.reject(0, 'is a runtime array, which cannot be an element');
  const { result } = v.instruction;
  if (
    v.isShader &&
    isBlock(v, element) &&
    (v.decorations.has(result, Decoration.ArrayStride) || v.decorations.has(result, Decoration.ArrayStrideIdEXT))
  )
    v.fail('an array of blocks cannot have a stride');
  if (v.opcode === Op.TypeRuntimeArray) return;
  v.wantConstant(1, INT);
  const { opcode, operands } = v.definition(1);
  if (opcode !== Op.Constant && opcode !== Op.SpecConstant && opcode !== Op.ConstantNull) return;
  const isNegative = v.type(1).isSigned && (operands.at(-1) ?? 0) >= 2 ** 31;
  if (isNegative || operands.every((word) => word === 0))
    v.reject(1, `must be at least 1${isSpecConstant(opcode) ? ' by default' : ''}`);
}

/** The types whose `Block` would be nested in another's. */
function holdsBlock(v: Validator, type: Type): boolean {
  const { innermost } = type;
  return innermost.opcode === Op.TypeStruct && (isBlock(v, innermost) || v.blockHolders.has(innermost));
}

function checkOpaqueMember(v: Validator, i: number, { holds }: Type): void {
  if (!(holds & Holds.Opaque) || v.has(Capability.BindlessTextureNV)) return;
  if (!v.has(Capability.DescriptorHeapEXT) || holds & Holds.OtherOpaque)
    v.reject(i, 'is or holds an opaque type, which cannot be a member');
}

function checkStruct(v: Validator): void {
  const type = declared(v);
  const { id, count } = type;
  if (count > Limit.StructMembers) v.fail(`a struct has at most ${Limit.StructMembers} members`);
  let builtIns = 0;
  for (let i = 0; i < count; i++) {
    const member = partType(v, i);
    if (member.opcode === Op.TypeStruct && v.decorations.has(member.id, Decoration.BuiltIn, 0))
      v.reject(i, 'has built-in members, so it cannot be a member itself');
    if (holdsBlock(v, member)) v.blockHolders.add(type);
    if (v.decorations.has(id, Decoration.BuiltIn, i)) builtIns++;
    if (!v.isVulkan) continue;
    checkOpaqueMember(v, i, member);
    if (member.opcode !== Op.TypeRuntimeArray) continue;
    if (i < count - 1) v.reject(i, 'is a runtime array, which only the last member can be');
    if (!isBlock(v, type)) v.fail('a struct with a runtime array must be decorated Block or BufferBlock');
  }
  if (v.blockHolders.has(type) && isBlock(v, type)) v.fail('a block cannot hold another block');
  if (builtIns > 0 && builtIns < count) v.fail('if one member is a built-in, all must be');
}

function checkFunction(v: Validator): void {
  v.typeOperand(0);
  for (let i = 1; i < v.operands.length; i++) partType(v, i);
  if (v.operands.length - 1 > Limit.Parameters) v.fail(`a function has at most ${Limit.Parameters} parameters`);
}

const OUTSIDE_VULKAN = [
  StorageClass.CrossWorkgroup,
  StorageClass.Generic,
  StorageClass.AtomicCounter,
  StorageClass.CodeSectionINTEL,
  StorageClass.DeviceOnlyALTERA,
  StorageClass.HostOnlyALTERA,
];

const UNTYPED = [
  StorageClass.Image,
  StorageClass.UniformConstant,
  StorageClass.Workgroup,
  StorageClass.StorageBuffer,
  StorageClass.Uniform,
  StorageClass.PushConstant,
  StorageClass.PhysicalStorageBuffer,
];

function checkPointer(v: Validator): void {
  const [storage] = v.operands;
  if (v.opcode === Op.TypePointer) v.typeOperand(1);
  if (!v.isVulkan) return;
  if (OUTSIDE_VULKAN.includes(storage)) v.fail(`Vulkan does not have the storage class ${v.storageName(storage)}`);
  if (v.opcode === Op.TypePointer) return;
  if (!UNTYPED.includes(storage)) v.fail(`an untyped pointer cannot point to ${v.storageName(storage)} memory`);
  if (storage === StorageClass.Workgroup)
    v.need(Capability.WorkgroupMemoryExplicitLayoutKHR, 'an untyped pointer to workgroup memory');
}

function checkForwardPointer(v: Validator): void {
  const pointer = v.types.get(v.operands[0]);
  if (!pointer.isPointer) v.reject(0, 'is not a pointer type');
  if (pointer.storage !== v.operands[1]) v.reject(0, `points to ${v.storageName(pointer.storage)} memory`);
  if (pointer.element !== NO_TYPE && pointer.element.opcode !== Op.TypeStruct) v.reject(0, 'must point to a struct');
  if (v.isVulkan && pointer.storage !== StorageClass.PhysicalStorageBuffer)
    v.reject(0, 'must point to PhysicalStorageBuffer memory');
}

// biome-ignore format: a table
export const typeRules = (): RuleTable => [
  [checkInteger, Op.TypeInt],
  [checkFloat, Op.TypeFloat],
  [checkVector, Op.TypeVector, Op.TypeVectorIdEXT],
  [checkMatrix, Op.TypeMatrix],
  [checkArray, Op.TypeArray, Op.TypeRuntimeArray],
  [checkStruct, Op.TypeStruct],
  [checkFunction, Op.TypeFunction],
  [checkPointer, Op.TypePointer, Op.TypeUntypedPointerKHR],
  [checkForwardPointer, Op.TypeForwardPointer],
  [checkUnique, Op.TypeVoid, Op.TypeBool, Op.TypeInt, Op.TypeFloat, Op.TypeVector, Op.TypeVectorIdEXT, Op.TypeMatrix,
    Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage, Op.TypeFunction, Op.TypeRayQueryKHR,
    Op.TypeAccelerationStructureKHR, Op.TypeHitObjectNV, Op.TypeHitObjectEXT, Op.TypeCooperativeMatrixKHR,
    Op.TypeCooperativeMatrixNV, Op.TypeTensorLayoutNV, Op.TypeTensorViewNV, Op.TypeTensorARM, Op.TypeGraphARM,
    Op.TypeBufferEXT],
];
