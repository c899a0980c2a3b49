// SPV_NV_cooperative_vector.

import {
  Capability,
  ComponentType,
  CooperativeVectorMatrixLayout,
  Op,
  OperandKind,
  StorageClass,
} from '../../generated/enums.js';
import { enumerantEntry } from '../../grammar.js';
import { Holds, Kind, NO_TYPE, type Type } from '../../types.js';
import { Access, checkMemoryOperands, checkPhysicalAlignment } from '../scopes.js';
import { advisory, BOOL, countsAgree, INT32, INT32_OR_64, NUMBERS, shape, UINT32 } from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';
import { TAKES_POINTERS } from '../validator.js';

/** With long vectors, any vector will do. */
const VECTOR = shape(
  'a cooperative vector',
  (type, v) =>
    (type.kind & Kind.Number) !== 0 &&
    (type.opcode === Op.TypeVectorIdEXT || (type.isVector && v.has(Capability.LongVectorEXT))),
);

const MEMORY = [StorageClass.Workgroup, StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer];

/** Operand `i` points to an array, and the one after it is an offset in bytes. */
function checkPlace(v: Validator, i: number): Type {
  const pointer = v.wantStorage(i, v.isShader ? MEMORY : [...MEMORY, StorageClass.CrossWorkgroup]);
  const { element } = pointer;
  if (element !== NO_TYPE && !(element.isArray && NUMBERS.test(element.element, v)))
    v.reject(i, 'must point to an array of numbers or of vectors');
  v.want(i + 1, INT32_OR_64);
  return pointer;
}

function checkTransfer(v: Validator): void {
  const isLoad = v.opcode === Op.CooperativeVectorLoadNV;
  const vector = isLoad ? v.wantResult(VECTOR) : v.want(2, VECTOR);
  const [pointer, at] = [checkPlace(v, 0), isLoad ? 2 : 3];
  checkMemoryOperands(v, at, pointer, isLoad ? Access.Read : Access.Write);
  checkPhysicalAlignment(v, at, pointer, vector);
}

function enumerant(v: Validator, i: number, kind: OperandKind, what: string): number | undefined {
  const value = v.wantConstant(i, INT32);
  if (value !== undefined && !enumerantEntry(kind, value)) v.advise(() => v.reject(i, `is not ${what}`));
  return value;
}

const interpretation = (v: Validator, i: number): number | undefined =>
  enumerant(v, i, OperandKind.ComponentType, 'a component type');

/** Returns whether the matrix is known to be in rows or columns. */
function checkLayout(v: Validator, i: number, stride: number): boolean {
  const layout = enumerant(v, i, OperandKind.CooperativeVectorMatrixLayout, 'a layout of a matrix');
  const isPlain = layout !== undefined && layout <= CooperativeVectorMatrixLayout.ColumnMajorNV;
  if (stride >= v.operands.length) {
    if (isPlain) v.advise(() => v.fail('a row-major or column-major layout needs a stride'));
  } else if (v.opcode === Op.CooperativeVectorOuterProductAccumulateNV) v.want(stride, INT32);
  else v.adviseOnTypes(() => v.want(stride, INT32));
  return isPlain;
}

function checkInput(v: Validator, k: number | undefined): void {
  const input = v.want(0, VECTOR);
  const kind = interpretation(v, 1);
  const isPacked = kind === ComponentType.SignedInt8PackedNV || kind === ComponentType.UnsignedInt8PackedNV;
  if (kind === undefined || k === undefined) return;
  if (!isPacked && !countsAgree(input.count, k)) v.reject(0, `must have K components, which is ${k}`);
  if (isPacked && !(UINT32.test(input.scalar, v) && (input.count < 0 || 4 * input.count >= k)))
    v.adviseOnTypes(() => v.reject(0, `must hold ${k} bytes in unsigned 32-bit integers`));
}

function checkMultiply(v: Validator): void {
  const result = v.wantResult(VECTOR);
  if (result.width !== 32 && !(result.kind === Kind.Float && result.width === 16))
    v.fail('the result must hold 32-bit integers, or 16- or 32-bit floats', result.id);
  const places = v.opcode === Op.CooperativeVectorMatrixMulAddNV ? [2, 5] : [2];
  for (const i of places) {
    if (checkPlace(v, i).storage === StorageClass.Workgroup) v.advise(() => v.reject(i, 'must point into a buffer'));
    interpretation(v, i + 2);
  }
  const at = 2 + 3 * places.length;
  const m = v.wantConstant(at, INT32);
  if (m !== undefined && !countsAgree(result.count, m))
    v.fail(`the result must have M components, which is ${m}`, result.id);
  checkInput(v, v.wantConstant(at + 1, INT32));
  v.wantConstant(at + 3, BOOL);
  if (checkLayout(v, at + 2, at + 4) && v.definition(at + 3).opcode === Op.ConstantTrue)
    v.advise(() => v.fail('a row-major or column-major matrix cannot be transposed'));
}

function checkOuterProduct(v: Validator): void {
  checkPlace(v, 0);
  if (v.want(2, VECTOR).scalar !== v.want(3, VECTOR).scalar)
    v.reject(3, `must have the component type of ${v.name(v.operands[2])}`);
  checkLayout(v, 4, 6);
  interpretation(v, 5);
}

function checkReduceSum(v: Validator): void {
  checkPlace(v, 0);
  v.want(2, VECTOR);
}

function checkMemoryModel(v: Validator): void {
  if (v.operands[0] === Capability.CooperativeVectorNV && v.isShader)
    v.need(Capability.VulkanMemoryModel, 'CooperativeVectorNV');
}

function checkCast(v: Validator): void {
  const [to, from] = [v.result, v.types.of(v.operands[0])];
  if (v.has(Capability.LongVectorEXT) || !NUMBERS.test(to, v) || !NUMBERS.test(from, v)) return;
  if ((to.opcode === Op.TypeVectorIdEXT) !== (from.opcode === Op.TypeVectorIdEXT))
    v.fail('a cooperative vector can only be cast to another');
}

function checkVariable(v: Validator): void {
  const [storage, untypedData = 0] = v.operands;
  const { holds } = v.opcode === Op.Variable ? v.result.element : v.types.get(untypedData);
  if (!(holds & Holds.IdVector) || storage !== v.result.storage || v.has(Capability.LongVectorEXT)) return;
  if (storage !== StorageClass.Function && storage !== StorageClass.Private)
    v.fail(`a cooperative vector cannot be kept in ${v.storageName(storage)} memory`, v.result.id);
}

export const cooperativeVectorRules = (): RuleTable => [
  [advisory(checkMemoryModel), Op.Capability],
  [checkCast, Op.Bitcast],
  [checkVariable, Op.Variable, Op.UntypedVariableKHR],
  [checkTransfer, Op.CooperativeVectorLoadNV, Op.CooperativeVectorStoreNV],
  [checkMultiply, Op.CooperativeVectorMatrixMulNV, Op.CooperativeVectorMatrixMulAddNV],
  [checkOuterProduct, Op.CooperativeVectorOuterProductAccumulateNV],
  [checkReduceSum, Op.CooperativeVectorReduceSumAccumulateNV],
  [TAKES_POINTERS, Op.CooperativeVectorMatrixMulNV, Op.CooperativeVectorMatrixMulAddNV],
  [TAKES_POINTERS, Op.CooperativeVectorOuterProductAccumulateNV, Op.CooperativeVectorReduceSumAccumulateNV],
];
