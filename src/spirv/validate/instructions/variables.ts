import { isConstant, isVariable } from '../../definitions.js';
import { Capability, Decoration, Op, StorageClass } from '../../generated/enums.js';
import { Holds, NO_TYPE, type Type, UNKNOWN_COUNT } from '../../types.js';
import { checkVariablePointer, isLogical } from '../module/uses.js';
import { TYPED_POINTER, UNTYPED_POINTER } from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';

const MAY_HOLD_BOOLEANS = [
  StorageClass.Workgroup,
  StorageClass.CrossWorkgroup,
  StorageClass.Private,
  StorageClass.Function,
  StorageClass.UniformConstant,
  StorageClass.RayPayloadKHR,
  StorageClass.IncomingRayPayloadKHR,
  StorageClass.HitAttributeKHR,
  StorageClass.CallableDataKHR,
  StorageClass.IncomingCallableDataKHR,
  StorageClass.TaskPayloadWorkgroupEXT,
  StorageClass.HitObjectAttributeNV,
  StorageClass.HitObjectAttributeEXT,
  StorageClass.NodePayloadAMDX,
];

const MAY_HOLD_LONG_VECTORS = [
  StorageClass.Function,
  StorageClass.Private,
  StorageClass.Uniform,
  StorageClass.Workgroup,
  StorageClass.StorageBuffer,
  StorageClass.PushConstant,
  StorageClass.ShaderRecordBufferKHR,
  StorageClass.CrossWorkgroup,
];

const MAY_BE_INITIALISED = [StorageClass.Output, StorageClass.Private, StorageClass.Function, StorageClass.Workgroup];

function checkInitialiser(v: Validator, i: number, storage: StorageClass, data: Type): void {
  const { opcode, operands } = v.definition(i);
  if (!isConstant(opcode) && !(isVariable(opcode) && operands[0] !== StorageClass.Function))
    v.reject(i, 'must be a constant or a variable of the module');
  v.wantType(i, data);
  const isAllowed = v.isVulkan
    ? MAY_BE_INITIALISED.includes(storage)
    : storage !== StorageClass.Input && storage !== StorageClass.TaskPayloadWorkgroupEXT;
  if (!isAllowed) v.fail(`a variable in ${v.storageName(storage)} memory cannot have an initialiser`);
  if (v.isVulkan && storage === StorageClass.Workgroup && opcode !== Op.ConstantNull)
    v.reject(i, 'must be an OpConstantNull to initialise workgroup memory');
}

/** The capabilities that let 16-bit and 8-bit numbers be kept in a storage class without being computed with. */
function storageCapabilities(v: Validator, storage: StorageClass, data: Type): Capability[] {
  // biome-ignore format: a table
  switch (storage) {
    case StorageClass.StorageBuffer: return [Capability.StorageBuffer16BitAccess, Capability.StorageBuffer8BitAccess];
    case StorageClass.PushConstant: return [Capability.StoragePushConstant16, Capability.StoragePushConstant8];
    case StorageClass.Input: case StorageClass.Output: return [Capability.StorageInputOutput16];
    case StorageClass.Workgroup:
      return [Capability.WorkgroupMemoryExplicitLayout16BitAccessKHR,
        Capability.WorkgroupMemoryExplicitLayout8BitAccessKHR];
    case StorageClass.Uniform:
      return v.decorations.has(data.innermost.id, Decoration.BufferBlock)
        ? [Capability.StorageBuffer16BitAccess, Capability.UniformAndStorageBuffer8BitAccess]
        : [Capability.UniformAndStorageBuffer16BitAccess, Capability.UniformAndStorageBuffer8BitAccess];
    default: return [];
  }
}

function checkNarrowStorage(v: Validator, storage: StorageClass, data: Type): void {
  const [for16Bits, for8Bits] = storageCapabilities(v, storage, data);
  const narrow = data.holds & v.storageOnly;
  const lacking = [
    [Holds.Int16, for16Bits ?? Capability.Int16, 'a 16-bit integer'],
    [Holds.Half, for16Bits ?? Capability.Float16, 'a 16-bit float'],
    [Holds.Int8, for8Bits ?? Capability.Int8, 'an 8-bit integer'],
  ] as const;
  for (const [holds, capability, what] of lacking)
    if (narrow & holds) v.need(capability, `${what} in ${v.storageName(storage)} memory`);
}

function hasOpenVector(type: Type, seen = new Set<Type>()): boolean {
  if (!(type.holds & Holds.IdVector) || seen.has(type)) return false;
  seen.add(type);
  if (type.isVector) return type.count === UNKNOWN_COUNT;
  return (type.isArray ? [type.element] : type.members).some((part) => hasOpenVector(part, seen));
}

function firstPointerIn(data: Type): Type {
  let type = data;
  while (!type.isPointer) type = type.members.find(({ holds }) => holds & Holds.LogicalPointer) ?? type.element;
  return type;
}

function checkContents(v: Validator, storage: StorageClass, data: Type): void {
  const { holds } = data;
  const refuse = (what: string): never =>
    v.fail(`${what} cannot be kept in ${v.storageName(storage)} memory`, v.result.id);
  const isPrivate = storage === StorageClass.Function || storage === StorageClass.Private;
  const isInterface = storage === StorageClass.Input || storage === StorageClass.Output;
  if (holds & Holds.Bool && !MAY_HOLD_BOOLEANS.includes(storage)) {
    const isBuiltIn =
      v.decorations.has(v.instruction.result, Decoration.BuiltIn) ||
      v.decorations.has(data.innermost.id, Decoration.BuiltIn, 0);
    if (!(isInterface && isBuiltIn)) refuse('a boolean');
  }
  if (holds & v.storageOnly) checkNarrowStorage(v, storage, data);
  const pointer = holds & Holds.LogicalPointer ? firstPointerIn(data) : NO_TYPE;
  if (isLogical(v, pointer)) {
    checkVariablePointer(v, pointer);
    if (!isPrivate) refuse('a logical pointer');
  }
  if (isPrivate) return;
  if (holds & Holds.CooperativeMatrix) refuse('a cooperative matrix');
  if (holds & Holds.SubByteFloat) refuse('a float of 4 or 6 bits');
  if (holds & Holds.IdVector && v.isVulkan && storage !== StorageClass.Workgroup && hasOpenVector(data))
    refuse('a vector whose length is a specialisation constant');
  if (holds & Holds.LongVector && !MAY_HOLD_LONG_VECTORS.includes(storage) && v.isVulkan)
    refuse('a vector of more than four components');
  if (holds & (Holds.BFloat16 | Holds.Float8) && isInterface && v.isVulkan) refuse('bfloat16 or float8');
}

function checkResourceType(v: Validator, storage: StorageClass, data: Type): void {
  const element = data.isArray ? data.element : data;
  const want = (isRight: boolean, what: string): void => {
    if (!isRight) v.fail(`a variable in ${v.storageName(storage)} memory must be ${what}`, v.result.id);
  };
  switch (storage) {
    case StorageClass.UniformConstant:
      want(
        element.holds & Holds.Descriptor ? !element.isArray && element.opcode !== Op.TypeStruct : false,
        'an image, a sampler, a tensor, an acceleration structure or an array of one of these',
      );
      break;
    case StorageClass.Uniform:
    case StorageClass.StorageBuffer:
      want(element.opcode === Op.TypeStruct, 'a struct or an array of structs');
      break;
    case StorageClass.PushConstant:
      want(data.opcode === Op.TypeStruct, 'a struct');
      break;
    case StorageClass.TileImageEXT:
    case StorageClass.TileAttachmentQCOM:
      want(element.opcode === Op.TypeImage || element.opcode === Op.TypeSampledImage, 'an image');
  }
}

function checkRuntimeArrays(v: Validator, storage: StorageClass, data: Type): void {
  const isBuffer = storage === StorageClass.StorageBuffer || storage === StorageClass.Uniform;
  if (data.opcode === Op.TypeRuntimeArray) {
    v.need(Capability.RuntimeDescriptorArray, 'a variable that is a runtime array');
    if (!isBuffer && storage !== StorageClass.UniformConstant)
      v.fail(`a variable in ${v.storageName(storage)} memory cannot be a runtime array`);
  } else if (!isBuffer && data.members.at(-1)?.opcode === Op.TypeRuntimeArray) {
    v.fail(`a struct with a runtime array cannot be kept in ${v.storageName(storage)} memory`, v.result.id);
  }
}

function checkVariable(v: Validator): void {
  const isTyped = v.opcode === Op.Variable;
  const pointer = v.wantResult(isTyped ? TYPED_POINTER : UNTYPED_POINTER);
  const [storage] = v.operands;
  if (storage !== pointer.storage)
    v.fail(`the storage class must be that of the result type, ${v.storageName(pointer.storage)}`, pointer.id);
  if (storage === StorageClass.Generic || storage === StorageClass.PhysicalStorageBuffer)
    v.fail(`no variable can be in ${v.storageName(storage)} memory`);
  const data = isTyped ? pointer.element : v.operands.length > 1 ? v.typeOperand(1) : NO_TYPE;
  if (data === NO_TYPE) {
    const needsType = v.isVulkan ? storage !== StorageClass.UniformConstant : MAY_BE_INITIALISED.includes(storage);
    if (needsType) v.fail(`an untyped variable in ${v.storageName(storage)} memory needs a data type`);
    return;
  }
  if (data.opcode === Op.TypeVoid) v.adviseOnTypes(() => v.fail('a variable cannot hold void', pointer.id));
  if (v.operands.length > (isTyped ? 1 : 2)) checkInitialiser(v, v.operands.length - 1, storage, data);
  if (data.holds !== 0) checkContents(v, storage, data);
  if (!v.isVulkan) return;
  if (storage !== StorageClass.Function) checkResourceType(v, storage, data);
  if (
    storage !== StorageClass.Input &&
    storage !== StorageClass.Output &&
    v.decorations.onAnyMember(data.id, Decoration.Invariant)
  )
    v.fail('only inputs and outputs can have Invariant members');
  if (data.holds & Holds.RuntimeArray) checkRuntimeArrays(v, storage, data);
}

export const variableRules = (): RuleTable => [[checkVariable, Op.Variable, Op.UntypedVariableKHR]];
