// SPV_EXT_descriptor_heap.
import { isVariable } from '../../definitions.js';
import { BuiltIn, Capability, Decoration, Op, StorageClass } from '../../generated/enums.js';
import { Holds, type Type } from '../../types.js';
import { INT32, INT32_OR_64, POINTER, UNTYPED_POINTER } from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';

const isBufferMemory = (storage: StorageClass | undefined): boolean =>
  storage === StorageClass.Uniform || storage === StorageClass.StorageBuffer;

const isDescriptor = (type: Type): boolean =>
  (type.holds & Holds.Descriptor) !== 0 &&
  !type.isArray &&
  type.opcode !== Op.TypeStruct &&
  type.opcode !== Op.TypeSampledImage;

/** A descriptor that is not bound comes from the heap for its kind. */
export function checkHeapLoad(v: Validator): void {
  if (!v.isVulkan || !v.has(Capability.DescriptorHeapEXT) || !isDescriptor(v.result)) return;
  const { opcode, result, operands } = v.origin(0);
  if (
    !isVariable(opcode) ||
    operands[0] !== StorageClass.UniformConstant ||
    v.decorations.has(result, Decoration.Binding)
  )
    return;
  const isSampler = v.result.opcode === Op.TypeSampler;
  if (
    v.decorations.value(result, Decoration.BuiltIn) !== (isSampler ? BuiltIn.SamplerHeapEXT : BuiltIn.ResourceHeapEXT)
  )
    v.reject(0, `must point into a bound variable or the ${isSampler ? 'sampler' : 'resource'} heap`);
}

function checkBufferType(v: Validator): void {
  if (!isBufferMemory(v.operands[0])) v.fail('a buffer is in Uniform or StorageBuffer memory');
}

function checkBufferPointer(v: Validator): void {
  if (!isBufferMemory(v.wantResult(POINTER).storage))
    v.fail('the result must point to Uniform or StorageBuffer memory', v.result.id);
  v.want(0, UNTYPED_POINTER);
  if (v.decorations.value(v.origin(0).result, Decoration.BuiltIn) !== BuiltIn.ResourceHeapEXT)
    v.reject(0, 'must point into the resource heap');
}

function checkSizeOf(v: Validator): void {
  v.wantResult(INT32_OR_64);
  if (!isDescriptor(v.typeOperand(0))) v.reject(0, 'is not the type of a descriptor');
}

function checkLayoutById(v: Validator): void {
  const isMember = v.opcode === Op.MemberDecorateIdEXT;
  const at = isMember ? 2 : 1;
  if (v.operands[at] !== (isMember ? Decoration.OffsetIdEXT : Decoration.ArrayStrideIdEXT)) return;
  const type = v.types.get(v.operands[0]);
  if (!(type.holds & Holds.Descriptor) || type.isArray === isMember)
    v.reject(0, `must be ${isMember ? 'a struct' : 'an array'} that holds a descriptor`);
  v.wantConstant(at + 1, INT32);
}

export const descriptorHeapRules = (): RuleTable => [
  [checkBufferType, Op.TypeBufferEXT],
  [checkBufferPointer, Op.BufferPointerEXT],
  [checkSizeOf, Op.ConstantSizeOfEXT],
  [checkLayoutById, Op.DecorateId, Op.MemberDecorateIdEXT],
];
