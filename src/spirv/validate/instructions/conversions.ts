import { AddressingModel, Op, StorageClass } from '../../generated/enums.js';
import { Version } from '../../target.js';
import { Kind, type Type, UNKNOWN_COUNT } from '../../types.js';
import { checkMatrixConversion } from '../ml/cooperative-matrix.js';
import {
  countsAgree,
  either,
  FLOATS,
  INT,
  INTS,
  NUMBERS,
  orMatrix,
  POINTER,
  SAME,
  type Shape,
  several,
  signature,
  unsigned,
} from '../shapes.js';
import type { Rule, RuleTable, Validator } from '../validator.js';

function checkSameShape(v: Validator, from: Type): void {
  if (from.isCooperativeMatrix || v.result.isCooperativeMatrix) checkMatrixConversion(v);
  else if (!countsAgree(from.count, v.result.count)) v.reject(0, 'must have as many components as the result');
}

function conversion(to: Shape, from: Shape): Rule {
  const [result, operand] = [orMatrix(to), orMatrix(from)];
  return (v) => {
    v.wantResult(result);
    const type = v.want(0, operand);
    checkSameShape(v, type);
    const isResize = v.opcode === Op.UConvert || v.opcode === Op.SConvert || v.opcode === Op.FConvert;
    const isSame = v.opcode === Op.FConvert ? type.scalar === v.result.scalar : type.width === v.result.width;
    if (isResize && isSame)
      v.reject(0, `must differ from the result in its ${v.opcode === Op.FConvert ? 'float format' : 'width'}`);
    if (!isResize && v.result.holds & v.storageOnly)
      v.fail(
        'without the capability for its 8- or 16-bit type, the result can only come from a change of width',
        v.result.id,
      );
  };
}

function checkAddressable(v: Validator, pointer: Type, integer: Type): void {
  const model = v.outline.addressingModel;
  if (model === AddressingModel.Logical) v.fail('logical addressing has no addresses');
  if (model !== AddressingModel.PhysicalStorageBuffer64) return;
  if (pointer.storage !== StorageClass.PhysicalStorageBuffer)
    v.fail('only a pointer to PhysicalStorageBuffer memory has an address');
  if (v.isVulkan && integer.width * integer.count !== 64)
    v.enforceIf(v.opcode !== Op.Bitcast, () => v.fail('an address has 64 bits'));
}

function checkPointerCast(v: Validator, pointer: Type, other: Type): void {
  if (other.isPointer) {
    if (pointer.storage !== other.storage) v.fail('a cast cannot change the storage class of a pointer');
    return;
  }
  const takesVectors = v.version >= Version.V1_5 || v.hasExtension('SPV_KHR_physical_storage_buffer');
  if (other.kind !== Kind.Int || (!other.isScalar && !(takesVectors && other.width === 32)))
    v.fail(
      'a pointer can only be cast to or from a pointer or an integer' +
        (takesVectors ? ', or a vector of 32-bit integers' : ''),
    );
  checkAddressable(v, pointer, other);
}

const CASTABLE = either(orMatrix(NUMBERS), POINTER);

function checkBitcast(v: Validator): void {
  const to = v.wantResult(CASTABLE);
  const from = v.want(0, CASTABLE);
  if (to.holds & v.storageOnly) v.fail('a cast to an 8- or 16-bit type needs the capability for that type', to.id);
  if (to.isPointer) checkPointerCast(v, to, from);
  else if (from.isPointer) checkPointerCast(v, from, to);
  else if (to.isCooperativeMatrix || from.isCooperativeMatrix) {
    checkMatrixConversion(v);
    if (to.width !== from.width) v.adviseOnTypes(() => v.reject(0, "must have components as wide as the result's"));
  } else {
    if (to.count === UNKNOWN_COUNT || from.count === UNKNOWN_COUNT) return;
    if (to.width * to.count !== from.width * from.count)
      v.reject(0, `has ${from.width * from.count} bits, but the result has ${to.width * to.count}`);
  }
}

// biome-ignore format: a table
export const conversionRules = (): RuleTable => [
  [conversion(unsigned(INTS), FLOATS), Op.ConvertFToU],
  [conversion(INTS, FLOATS), Op.ConvertFToS],
  [conversion(FLOATS, INTS), Op.ConvertSToF, Op.ConvertUToF],
  [conversion(unsigned(INTS), INTS), Op.UConvert],
  [conversion(INTS, INTS), Op.SConvert, Op.SatConvertSToU, Op.SatConvertUToS],
  [conversion(FLOATS, FLOATS), Op.FConvert],
  [signature(several(Kind.Float, 32), SAME), Op.QuantizeToF16],
  [(v) => checkAddressable(v, v.want(0, POINTER), v.wantResult(unsigned(INT))), Op.ConvertPtrToU],
  [(v) => checkAddressable(v, v.wantResult(POINTER), v.want(0, INT)), Op.ConvertUToPtr],
  [signature(POINTER, POINTER), Op.PtrCastToGeneric, Op.GenericCastToPtr, Op.GenericCastToPtrExplicit],
  [checkBitcast, Op.Bitcast],
];
