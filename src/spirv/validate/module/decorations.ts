// Where each decoration may stand, and with which others.

import { type Applied, WHOLE } from '../../decorations.js';
import { isConstant, isVariable } from '../../definitions.js';
import {
  BuiltIn,
  Decoration,
  FPFastMathMode,
  FPRoundingMode,
  LinkageType,
  MemoryModel,
  Op,
  OperandKind,
  StorageClass,
} from '../../generated/enums.js';
import { enumerantName } from '../../grammar-names.js';
import type { Instruction } from '../../module.js';
import { indexRules, type RuleIndex } from '../../rule-table.js';
import { Version } from '../../target.js';
import { Holds, Kind, NO_TYPE, type Type } from '../../types.js';
import { checkExecutionScope } from '../scopes.js';
import type { Validator } from '../validator.js';

/** A decoration with its target at hand. */
interface Site extends Applied {
  readonly definition: Instruction;
  /** The type that the target declares or has. For a member, the member's. */
  readonly type: Type;
}

/** Says what the target must be, if it is not that. */
type Check = (v: Validator, site: Site) => string | false | undefined;

const nameOf = (kind: Decoration): string => enumerantName(OperandKind.Decoration, kind);

const onOpcode =
  (text: string, ...opcodes: Op[]): Check =>
  (_, { definition, member }) =>
    (member !== WHOLE || !opcodes.includes(definition.opcode)) && text;
const onMember: Check = (_, { member }) => member === WHOLE && 'a member of a struct';
const notOnMember: Check = (_, { member }) => member !== WHOLE && 'an id, not a member';
const onVariable: Check = (_, { definition, member }) =>
  member === WHOLE && !isVariable(definition.opcode) && 'a variable';

const onMemoryObject: Check = (_, { definition: { opcode }, member, type }) => {
  const isDeclaration =
    isVariable(opcode) ||
    opcode === Op.FunctionParameter ||
    opcode === Op.RawAccessChainNV ||
    opcode === Op.BufferPointerEXT;
  return member === WHOLE && !(isDeclaration && type.isPointer) && 'a variable or a pointer parameter';
};

function inStorage(...storages: StorageClass[]): Check {
  return (v, { type: { storage }, member }) =>
    v.isVulkan &&
    member === WHOLE &&
    storage !== undefined &&
    !storages.includes(storage) &&
    `in ${storages.map((each) => v.storageName(each)).join(' or ')} memory`;
}

const checkBuiltInTarget: Check = (v, { definition: { opcode }, member, parameters }) => {
  if (member !== WHOLE)
    return (parameters[0] === BuiltIn.SamplerHeapEXT || parameters[0] === BuiltIn.ResourceHeapEXT) && 'a variable';
  if (v.isShader && parameters[0] === BuiltIn.WorkgroupSize) return !isConstant(opcode) && 'a constant';
  return !isVariable(opcode) && 'a variable or a member';
};

const checkAccessLimit: Check = (v, { kind, member, type, definition }) => {
  if (member !== WHOLE || type.opcode === Op.TypeUntypedPointerKHR || definition.opcode === Op.RawAccessChainNV)
    return false;
  const { storage, element } = type;
  const { opcode, instruction } = element.innermost;
  if (kind === Decoration.NonWritable && (storage === StorageClass.Function || storage === StorageClass.Private))
    return (
      !(v.version >= Version.V1_4 && isVariable(definition.opcode)) &&
      'a buffer, a storage image or a tensor before SPIR-V 1.4'
    );
  const isBuffer =
    (storage === StorageClass.Uniform || storage === StorageClass.StorageBuffer) && opcode === Op.TypeStruct;
  return (
    !isBuffer &&
    opcode !== Op.TypeTensorARM &&
    !(opcode === Op.TypeImage && instruction.operands[5] === 2) &&
    'a buffer, a storage image or a tensor'
  );
};

const checkComponent: Check = (v, { type, member, parameters: [first] }) => {
  if (!v.isVulkan) return false;
  const { kind, width, count, isCooperativeMatrix } = (member === WHOLE ? type.element : type).innermost;
  if (!(kind & Kind.Number) || isCooperativeMatrix) return 'a number, a vector or an array of them';
  if (width === 64 && first % 2 === 1) v.fail('a 64-bit type must start at component 0 or 2');
  return first + count * (width === 64 ? 2 : 1) > 4 && `small enough to fit in its location from component ${first}`;
};

const checkUniform: Check = (v, { definition, type, kind }) => {
  if (kind === Decoration.UniformId) checkExecutionScope(v, 2);
  return (definition.type === 0 || type.opcode === Op.TypeVoid) && 'a value';
};

const checkRounding: Check = (v, { definition, parameters: [mode] }) => {
  if (v.isVulkan && mode !== FPRoundingMode.RTE && mode !== FPRoundingMode.RTZ)
    v.fail('Vulkan rounds only by RTE or RTZ');
  return v.isShader && definition.opcode !== Op.FConvert && 'an OpFConvert';
};

const checkFastMath: Check = (v, { parameters: [mask] }) => {
  const both = FPFastMathMode.AllowContract | FPFastMathMode.AllowReassoc;
  return (
    (mask & FPFastMathMode.AllowTransform) !== 0 &&
    (mask & both) !== both &&
    v.fail('AllowTransform needs AllowContract and AllowReassoc')
  );
};

const checkSaturation: Check = (v, { definition: { opcode }, type, target }) => {
  if (opcode !== Op.FConvert && opcode !== Op.ConvertSToF && opcode !== Op.ConvertUToF) return 'a conversion';
  if (!(type.holds & Holds.Float8)) v.advise(() => v.fail('only a conversion to float8 saturates', target));
  return false;
};

const checkTranspose: Check = (_, { definition: { opcode }, type }) =>
  !(
    type.isCooperativeMatrix &&
    (opcode === Op.CooperativeMatrixConvertUseEXT || (opcode >= Op.ConvertFToU && opcode <= Op.FConvert))
  ) && 'a conversion of a cooperative matrix';

const checkLinkage: Check = (v, { definition: { opcode, result, operands }, parameters }) => {
  if (parameters.at(-1) !== LinkageType.Import) return false;
  return (
    (opcode === Op.Variable ? operands.length > 1 : (v.functions.get(result)?.blocks.length ?? 0) > 0) &&
    'without a body or an initialiser to be imported'
  );
};

const outsideVulkanModel: Check = (v, { kind }) =>
  v.outline.memoryModel === MemoryModel.Vulkan &&
  v.fail(`Vulkan's memory model has operands in place of ${nameOf(kind)}`);

// biome-ignore format: a table
const rows = (): (readonly [Check, ...Decoration[]])[] => [
  [onOpcode('a scalar specialisation constant', Op.SpecConstant, Op.SpecConstantTrue, Op.SpecConstantFalse,
    Op.SpecConstantDataKHR), Decoration.SpecId],
  [onOpcode('a struct type', Op.TypeStruct), Decoration.Block, Decoration.BufferBlock, Decoration.GLSLShared,
    Decoration.GLSLPacked, Decoration.CPacked],
  [onOpcode('an array or a pointer type', Op.TypeArray, Op.TypeRuntimeArray, Op.TypePointer, Op.TypeUntypedPointerKHR),
    Decoration.ArrayStride],
  [onMember, Decoration.RowMajor, Decoration.ColMajor, Decoration.MatrixStride, Decoration.OffsetIdEXT],
  [notOnMember, Decoration.Aliased, Decoration.Constant, Decoration.Uniform, Decoration.UniformId,
    Decoration.SaturatedConversion, Decoration.Index, Decoration.Binding, Decoration.DescriptorSet,
    Decoration.FuncParamAttr, Decoration.FPRoundingMode, Decoration.FPFastMathMode, Decoration.LinkageAttributes,
    Decoration.NoContraction, Decoration.InputAttachmentIndex, Decoration.Alignment, Decoration.MaxByteOffset,
    Decoration.NoSignedWrap, Decoration.NoUnsignedWrap, Decoration.NonUniform, Decoration.RestrictPointer,
    Decoration.AliasedPointer],
  [onMemoryObject, Decoration.NoPerspective, Decoration.Flat, Decoration.Patch, Decoration.Centroid, Decoration.Sample,
    Decoration.Restrict, Decoration.Aliased, Decoration.Volatile, Decoration.Coherent, Decoration.NonWritable,
    Decoration.NonReadable, Decoration.XfbBuffer, Decoration.XfbStride, Decoration.Component, Decoration.Stream,
    Decoration.RestrictPointer, Decoration.AliasedPointer, Decoration.PerPrimitiveEXT],
  [onVariable, Decoration.Invariant, Decoration.Constant, Decoration.Location, Decoration.Index, Decoration.Binding,
    Decoration.DescriptorSet, Decoration.InputAttachmentIndex],
  [inStorage(
    StorageClass.Input, StorageClass.Output, StorageClass.RayPayloadKHR, StorageClass.IncomingRayPayloadKHR,
    StorageClass.HitAttributeKHR, StorageClass.CallableDataKHR, StorageClass.IncomingCallableDataKHR,
    StorageClass.ShaderRecordBufferKHR, StorageClass.HitObjectAttributeNV,
    StorageClass.HitObjectAttributeEXT, StorageClass.TileImageEXT), Decoration.Location],
  [inStorage(StorageClass.Input, StorageClass.Output), Decoration.Component, Decoration.Flat, Decoration.NoPerspective,
    Decoration.Centroid, Decoration.Sample, Decoration.Invariant],
  [inStorage(StorageClass.Output), Decoration.Index],
  [inStorage(StorageClass.Input), Decoration.PerVertexKHR],
  [inStorage(StorageClass.UniformConstant), Decoration.InputAttachmentIndex],
  [inStorage(StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer,
    StorageClass.TileAttachmentQCOM), Decoration.Binding, Decoration.DescriptorSet],
  [(v, { kind }) => v.isVulkan && v.fail(`Vulkan does not have ${nameOf(kind)}`), Decoration.GLSLShared,
    Decoration.GLSLPacked],
  [(_, { definition, member }) => member === WHOLE && definition.type === 0 && 'a value or a member',
    Decoration.RelaxedPrecision],
  [onOpcode('an integer operation that can wrap', Op.IAdd, Op.ISub, Op.IMul, Op.ShiftLeftLogical, Op.SNegate,
    Op.ExtInst), Decoration.NoSignedWrap, Decoration.NoUnsignedWrap],
  [outsideVulkanModel, Decoration.Coherent, Decoration.Volatile],
  [checkBuiltInTarget, Decoration.BuiltIn],
  [checkAccessLimit, Decoration.NonWritable, Decoration.NonReadable],
  [checkComponent, Decoration.Component],
  [checkUniform, Decoration.Uniform, Decoration.UniformId],
  [checkRounding, Decoration.FPRoundingMode],
  [checkFastMath, Decoration.FPFastMathMode],
  [checkSaturation, Decoration.SaturatedToLargestFloat8NormalConversionEXT],
  [checkTranspose, Decoration.CooperativeMatrixTransposeEXT],
  [checkLinkage, Decoration.LinkageAttributes],
];

const RIVALS: readonly (readonly [Decoration, Decoration])[] = [
  [Decoration.Block, Decoration.BufferBlock],
  [Decoration.RowMajor, Decoration.ColMajor],
  [Decoration.Restrict, Decoration.Aliased],
  [Decoration.RestrictPointer, Decoration.AliasedPointer],
  [Decoration.FPFastMathMode, Decoration.NoContraction],
  [Decoration.Offset, Decoration.OffsetIdEXT],
  [Decoration.ArrayStride, Decoration.ArrayStrideIdEXT],
];

let checks: RuleIndex<Check> | undefined;

const isThroughGroup = ({ instruction, target }: Applied): boolean => instruction.operands[0] !== target;

/** Repeats and rivals. spirv-val does not follow groups here, so what comes through one is at most a warning. */
function checkCompany(v: Validator, applied: Applied): void {
  const { kind, target, member, parameters } = applied;
  const clash = (other: Applied, message: string): void =>
    v.enforceIf(!isThroughGroup(applied) && !isThroughGroup(other), () => v.fail(message, target));
  const first = v.decorations.find(target, kind, member) as Applied;
  if (first !== applied && kind !== Decoration.UserSemantic && kind !== Decoration.FuncParamAttr) {
    const isHarmless = (isThroughGroup(applied) || isThroughGroup(first)) && `${parameters}` === `${first.parameters}`;
    if (!isHarmless) clash(first, `the target already has ${nameOf(kind)}`);
  }
  for (const [one, other] of RIVALS) {
    const rival = kind === one && v.decorations.find(target, other, member);
    if (rival) clash(rival, `the target cannot have both ${nameOf(one)} and ${nameOf(other)}`);
  }
}

function checkApplied(v: Validator, applied: Applied): void {
  const { kind, target, member, parameters, instruction } = applied;
  const definition = v.definitions.get(target) as Instruction;
  checkCompany(v, applied);
  if (definition.opcode === Op.DecorationGroup) return;
  const type =
    member === WHOLE ? v.types.get(definition.type || target) : (v.types.get(target).members[member] ?? NO_TYPE);
  const site: Site = { kind, target, member, parameters, instruction, definition, type };
  checks ??= indexRules(rows());
  for (const check of checks[kind] ?? []) {
    const wanted = check(v, site);
    if (wanted) v.fail(`the target of ${nameOf(kind)} must be ${wanted}`, target);
  }
  const isPlace = kind === Decoration.Location || kind === Decoration.Component;
  if (isPlace && v.isVulkan && v.decorations.has(target, Decoration.BuiltIn, member))
    v.fail(`a built-in has no ${nameOf(kind)}`, target);
}

export function checkDecorations(v: Validator): void {
  for (const applied of v.decorations.all) v.apply(applied.instruction, () => checkApplied(v, applied));
  for (const { instruction, blocks } of v.functions.all) {
    const isImported =
      v.decorations.find(instruction.result, Decoration.LinkageAttributes)?.parameters.at(-1) === LinkageType.Import;
    if (blocks.length === 0 && !isImported)
      v.diagnostics.add('error', instruction, 'a function with no body must be imported');
  }
}
