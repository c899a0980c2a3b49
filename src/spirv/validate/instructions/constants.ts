import { isConstant, isSpecConstant } from '../../definitions.js';
import { Capability, Op, StorageClass } from '../../generated/enums.js';
import { opcodeName } from '../../grammar-names.js';
import { Version } from '../../target.js';
import { Holds, Kind, type Type } from '../../types.js';
import { array, BOOL, INT, ofOpcode, signature } from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';
import { checkConstituents, checkReplicated } from './composites.js';

function checkNumber(v: Validator): void {
  const { width, isSigned } = v.result;
  const unused = 32 - (width % 32);
  const word = v.operands[v.operands.length - 1];
  if (unused < 32 && (isSigned ? (word << unused) >> unused : (word << unused) >>> unused) >>> 0 !== word)
    v.fail(`the bits above the ${width} of this number must be ${isSigned ? 'copies of its sign' : 'zero'}`);
}

function checkPartsAreConstant(v: Validator): void {
  for (let i = 0; i < v.operands.length; i++) {
    const { opcode } = v.definition(i);
    if (!isConstant(opcode) && opcode !== Op.Undef && opcode !== Op.PoisonKHR) v.reject(i, 'must be a constant');
    if (isSpecConstant(opcode) && !isSpecConstant(v.opcode))
      v.reject(i, 'is a specialisation constant, so the composite must be one too');
  }
}

function hasNull(type: Type): boolean {
  if (type.opcode === Op.TypeTensorARM) return type.instruction.operands.length > 2;
  if (type.isPointer) return type.storage !== StorageClass.PhysicalStorageBuffer;
  if (type.opcode >= Op.TypeEvent && type.opcode <= Op.TypeQueue) return true;
  const isComposite = type.opcode === Op.TypeArray || type.opcode === Op.TypeStruct || type.opcode === Op.TypeMatrix;
  return (
    type.kind !== Kind.None ||
    (isComposite && !(type.holds & (Holds.Opaque | Holds.RuntimeArray | Holds.PhysicalPointer)))
  );
}

function checkNull(v: Validator): void {
  if (!hasNull(v.result)) v.fail(`${v.name(v.result.id)} has no null value`, v.result.id);
}

function checkUndefined(v: Validator): void {
  const { opcode, holds, isPointer, id } = v.result;
  if (opcode === Op.TypeVoid) v.fail('void has no values', id);
  if (!isPointer && holds & v.storageOnly)
    v.fail('an undefined value of an 8- or 16-bit type needs the capability for that type', id);
  const isHandle = holds & Holds.Descriptor && !v.result.isArray && opcode !== Op.TypeStruct;
  if (v.isVulkan && isHandle)
    v.fail('an image, a sampler, a tensor or an acceleration structure cannot be undefined', id);
}

/** The capability that lets an operation make a specialisation constant: null for none, undefined if none does. */
function capabilityToSpecialise(v: Validator, opcode: Op): Capability | null | undefined {
  // biome-ignore format: a table
  switch (opcode) {
    case Op.SConvert: case Op.FConvert: case Op.SNegate: case Op.Not: case Op.IAdd: case Op.ISub: case Op.IMul:
    case Op.UDiv: case Op.SDiv: case Op.UMod: case Op.SRem: case Op.SMod: case Op.ShiftRightLogical:
    case Op.ShiftRightArithmetic: case Op.ShiftLeftLogical: case Op.BitwiseOr: case Op.BitwiseXor: case Op.BitwiseAnd:
    case Op.VectorShuffle: case Op.CompositeExtract: case Op.CompositeInsert: case Op.CooperativeMatrixLengthKHR:
    case Op.CooperativeMatrixLengthNV:
      return null;
    case Op.UConvert:
      return v.version >= Version.V1_4 || v.hasExtension('SPV_AMD_gpu_shader_int16') ? null : Capability.Kernel;
    case Op.QuantizeToF16:
      return Capability.Shader;
    case Op.ConvertFToS: case Op.ConvertSToF: case Op.ConvertFToU: case Op.ConvertUToF: case Op.ConvertPtrToU:
    case Op.ConvertUToPtr: case Op.GenericCastToPtr: case Op.PtrCastToGeneric: case Op.Bitcast: case Op.FNegate:
    case Op.FAdd: case Op.FSub: case Op.FMul: case Op.FDiv: case Op.FRem: case Op.FMod: case Op.AccessChain:
    case Op.InBoundsAccessChain: case Op.PtrAccessChain: case Op.InBoundsPtrAccessChain:
      return Capability.Kernel;
    default:
      return opcode >= Op.LogicalEqual && opcode <= Op.SLessThanEqual ? null : undefined;
  }
}

function checkOperation(v: Validator): void {
  const [opcode, ...operands] = v.operands;
  const capability = capabilityToSpecialise(v, opcode);
  if (capability === undefined) v.fail(`${opcodeName(opcode)} cannot make a specialisation constant`);
  if (capability !== null) v.need(capability, `${opcodeName(opcode)} in a specialisation constant`);
  v.checkAs(opcode, operands);
}

function checkData(v: Validator): void {
  const { count, element } = v.wantResult(array(0, INT));
  if (count >= 0 && v.operands.length !== Math.ceil((count * element.width) / 32))
    v.fail('the data must have as many bytes as the array');
}

// biome-ignore format: a table
export const constantRules = (): RuleTable => [
  [signature(BOOL), Op.ConstantTrue, Op.ConstantFalse, Op.SpecConstantTrue, Op.SpecConstantFalse],
  [checkNumber, Op.Constant, Op.SpecConstant],
  [checkConstituents, Op.ConstantComposite, Op.SpecConstantComposite],
  [checkReplicated, Op.ConstantCompositeReplicateEXT, Op.SpecConstantCompositeReplicateEXT],
  [checkPartsAreConstant, Op.ConstantComposite, Op.SpecConstantComposite, Op.ConstantCompositeReplicateEXT,
    Op.SpecConstantCompositeReplicateEXT],
  [signature(ofOpcode('a sampler', Op.TypeSampler)), Op.ConstantSampler],
  [checkNull, Op.ConstantNull],
  [checkUndefined, Op.Undef, Op.PoisonKHR],
  [checkOperation, Op.SpecConstantOp],
  [checkData, Op.ConstantDataKHR, Op.SpecConstantDataKHR],
];
