// What may be done with a value of a given sort, whichever instruction does it.

import { isConstant } from '../../definitions.js';
import { AddressingModel, Capability, Op, StorageClass } from '../../generated/enums.js';
import { opcodeName } from '../../grammar-names.js';
import type { Id, Instruction } from '../../module.js';
import { Holds, NO_TYPE, type Type } from '../../types.js';
import type { Validator } from '../validator.js';
import { TAKES_POINTERS } from '../validator.js';
import type { Uses } from './ids.js';

/** Instructions that speak of an id without using its value. */
function isRemark(v: Validator): boolean {
  // biome-ignore format: a table
  switch (v.opcode) {
    case Op.Name: case Op.MemberName: case Op.Line: case Op.Source: case Op.Decorate: case Op.DecorateId:
    case Op.DecorateString: case Op.MemberDecorate: case Op.MemberDecorateString: case Op.MemberDecorateIdEXT:
    case Op.GroupDecorate: case Op.GroupMemberDecorate: case Op.EntryPoint: case Op.ExecutionMode:
    case Op.ExecutionModeId: case Op.GraphEntryPointARM:
      return true;
    default:
      return v.isCommentary;
  }
}

/** Instructions whose own rules say where a type, a label or an import may stand. */
function takesNonValues(v: Validator): boolean {
  // biome-ignore format: a table
  switch (v.opcode) {
    case Op.Branch: case Op.BranchConditional: case Op.Switch: case Op.Phi: case Op.LoopMerge: case Op.SelectionMerge:
    case Op.Function: case Op.TypeForwardPointer: case Op.UntypedVariableKHR: case Op.UntypedAccessChainKHR:
    case Op.UntypedInBoundsAccessChainKHR: case Op.UntypedPtrAccessChainKHR: case Op.UntypedInBoundsPtrAccessChainKHR:
    case Op.UntypedArrayLengthKHR: case Op.UntypedImageTexelPointerEXT: case Op.CooperativeMatrixLengthKHR:
    case Op.CooperativeMatrixLengthNV: case Op.ConstantSizeOfEXT: case Op.AbortKHR: case Op.IsNodePayloadValidAMDX:
      return true;
    case Op.SpecConstantOp:
      return v.operands[0] === Op.CooperativeMatrixLengthKHR || v.operands[0] === Op.CooperativeMatrixLengthNV;
    default:
      return v.types.get(v.instruction.result) !== NO_TYPE;
  }
}

function takesFunctions(opcode: Op): boolean {
  // biome-ignore format: a table
  switch (opcode) {
    case Op.FunctionCall: case Op.CooperativeMatrixReduceEXT: case Op.CooperativeMatrixPerElementOpEXT:
    case Op.CooperativeMatrixLoadTensorNV: case Op.ConstantFunctionPointerINTEL:
      return true;
    default:
      return opcode >= Op.EnqueueKernel && opcode <= Op.GetKernelPreferredWorkGroupSizeMultiple;
  }
}

function takesStorageOnly(opcode: Op): boolean {
  return (
    opcode === Op.Store ||
    opcode === Op.CopyObject ||
    opcode === Op.FConvert ||
    opcode === Op.UConvert ||
    opcode === Op.SConvert
  );
}

function isArithmetic(opcode: Op): boolean {
  const isCore = opcode >= Op.SNegate && opcode <= Op.FwidthCoarse && opcode !== Op.Select;
  const isGroup = opcode >= Op.GroupNonUniformIAdd && opcode <= Op.GroupNonUniformLogicalXor;
  const isAtomic =
    (opcode >= Op.AtomicLoad && opcode <= Op.AtomicXor) ||
    opcode === Op.AtomicFAddEXT ||
    opcode === Op.AtomicFMinEXT ||
    opcode === Op.AtomicFMaxEXT;
  return isCore || isGroup || isAtomic || opcode === Op.FmaKHR || opcode === Op.ExtInst;
}

/** bfloat16 and the narrower floats are there to be stored, converted and multiplied as matrices. */
function checkEncodedFloat(v: Validator, id: Id, type: Type): void {
  if (!isArithmetic(v.opcode) || isRemark(v)) return;
  if (v.opcode === Op.Dot && type.holds & Holds.BFloat16)
    v.need(Capability.BFloat16DotProductKHR, 'a dot product of bfloat16');
  else
    v.fail(
      `there is no arithmetic on ${type.scalar.format?.name ?? 'this float format'}: convert ${v.name(id)} first`,
      id,
    );
}

function takesLogicalPointers(opcode: Op): boolean {
  if (opcode >= Op.AtomicLoad && opcode <= Op.AtomicXor) return true;
  if (opcode > Op.PtrDiff)
    return /Untyped|Pointer|AccessChain|Load|Store|Atomic|Ray|Hit|TraceMotion|CallableKHR|Payload|MeshTasks|INTEL/.test(
      opcodeName(opcode),
    );
  // biome-ignore format: a table
  switch (opcode) {
    case Op.Load: case Op.Store: case Op.AccessChain: case Op.InBoundsAccessChain: case Op.PtrAccessChain:
    case Op.FunctionCall: case Op.ImageTexelPointer: case Op.CopyMemory: case Op.CopyMemorySized: case Op.CopyObject:
    case Op.ArrayLength: case Op.ExtInst: case Op.Variable: case Op.AtomicFlagTestAndSet: case Op.AtomicFlagClear:
    case Op.Select: case Op.Phi: case Op.ReturnValue: case Op.PtrEqual: case Op.PtrNotEqual: case Op.PtrDiff:
      return true;
    default:
      return false;
  }
}

function givesLogicalPointers(v: Validator): boolean {
  // biome-ignore format: a table
  switch (v.opcode) {
    case Op.Variable: case Op.UntypedVariableKHR: case Op.AccessChain: case Op.InBoundsAccessChain:
    case Op.UntypedAccessChainKHR: case Op.UntypedInBoundsAccessChainKHR: case Op.FunctionParameter:
    case Op.ImageTexelPointer: case Op.CopyObject: case Op.UntypedImageTexelPointerEXT: case Op.BufferPointerEXT:
    case Op.RawAccessChainNV: case Op.AllocateNodePayloadsAMDX: case Op.Undef:
      return true;
    case Op.Select: case Op.Phi: case Op.FunctionCall: case Op.Function: case Op.PtrAccessChain:
    case Op.UntypedPtrAccessChainKHR: case Op.Load: case Op.ConstantNull:
      checkVariablePointer(v, v.result);
      return true;
    default:
      return false;
  }
}

/** A logical pointer that is chosen, stored or returned at run time. */
export function checkVariablePointer(v: Validator, { storage }: Type): void {
  if (storage === StorageClass.StorageBuffer)
    v.need(Capability.VariablePointersStorageBuffer, 'a variable pointer into a storage buffer');
  else if (storage === StorageClass.Workgroup)
    v.need(Capability.VariablePointers, 'a variable pointer into workgroup memory');
  else v.fail(`a pointer to ${v.storageName(storage)} memory cannot be chosen at run time`);
}

export function isLogical(v: Validator, type: Type): boolean {
  const model = v.outline.addressingModel;
  if (!type.isPointer || model === AddressingModel.Physical32 || model === AddressingModel.Physical64) return false;
  return model === AddressingModel.Logical || type.storage !== StorageClass.PhysicalStorageBuffer;
}

function checkSampledImageUse(v: Validator, id: Id): void {
  if (v.opcode === Op.Phi || v.opcode === Op.Select)
    v.fail('the result of OpSampledImage cannot be chosen at run time', id);
  if (v.block !== v.functions.blockOf(id)) v.fail(`${v.name(id)} must be used in the block of its OpSampledImage`, id);
}

function checkUse(v: Validator, id: Id, target: Instruction): void {
  const { opcode } = v;
  if (target.type === 0) {
    if (
      target.opcode === Op.TypeFunction &&
      opcode !== Op.Function &&
      !isRemark(v) &&
      !v.has(Capability.FunctionPointersINTEL)
    )
      v.fail(`the function type ${v.name(id)} can only be that of an OpFunction`, id);
    const isImport = target.opcode === Op.ExtInstImport && opcode === Op.ExtInst;
    if (!isImport && !takesNonValues(v) && !isRemark(v)) v.fail(`${v.name(id)} is not a value`, id);
    return;
  }
  if (target.opcode === Op.Function) {
    const refuse = (): never => v.fail(`the function ${v.name(id)} is not a value`, id);
    if (!takesFunctions(opcode) && !isRemark(v)) refuse();
    if (opcode === Op.FunctionCall && v.operands.includes(id, 1)) v.adviseOnTypes(refuse);
    return;
  }
  if (target.opcode === Op.SampledImage && !isRemark(v)) checkSampledImageUse(v, id);
  const type = v.types.get(target.type);
  const { holds } = type;
  if (holds === 0) return;
  if (type.isPointer) {
    if (!takesLogicalPointers(opcode) && !v.hasRule(TAKES_POINTERS) && isLogical(v, type) && !isRemark(v))
      v.fail(`the logical pointer ${v.name(id)} cannot be an operand of this`, id);
    return;
  }
  if (holds & Holds.EncodedFloat) checkEncodedFloat(v, id, type);
  if (holds & v.storageOnly && !takesStorageOnly(opcode) && !isRemark(v))
    v.fail(
      `without the capability for its 8- or 16-bit type, ${v.name(id)} can only be stored, copied or converted`,
      id,
    );
}

export function checkUses(v: Validator, { ids, starts }: Uses): void {
  for (let i = starts[v.index]; i < starts[v.index + 1]; i++)
    checkUse(v, ids[i], v.definitions.get(ids[i]) as Instruction);
  const { result, opcode } = v;
  if (result.holds === 0) {
    if (result.opcode === Op.TypeFunction && !v.isCommentary) v.fail('a value cannot have a function type', result.id);
  } else if (isLogical(v, result)) {
    if (!givesLogicalPointers(v)) v.fail('the result of this cannot be a logical pointer', result.id);
  } else if (result.holds & v.storageOnly && isConstant(opcode) && opcode !== Op.SpecConstantOp) {
    v.fail(
      'a constant of an 8- or 16-bit type needs the capability for that type, not only for its storage',
      result.id,
    );
  }
}
