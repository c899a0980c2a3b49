// Instructions on cooperative matrices that call a function: reductions, per-element operations and decoding loads.
import { type FunctionBody, reachedFrom } from '../../functions.js';
import {
  CooperativeMatrixReduce,
  CooperativeMatrixUse,
  Op,
  StorageClass,
  TensorAddressingOperands,
} from '../../generated/enums.js';
import { opcodeName } from '../../grammar-names.js';
import { Holds, type Type } from '../../types.js';
import { functionType } from '../queries.js';
import { Access, checkMemoryOperands } from '../scopes.js';
import { array, INT32, SAME } from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';
import { differ, MATRIX_KHR, MATRIX_MEMORY, matrixOf } from './cooperative-matrix.js';
import { dimensionsOf, TENSOR_LAYOUT, TENSOR_VIEW } from './tensor-addressing.js';

/** The type of the function that operand `i` names, which is noted as a callback. */
function callback(v: Validator, i: number): Type {
  const type = functionType(v, i);
  v.callbacks.add(v.functions.get(v.operands[i]) as FunctionBody);
  return type;
}

function checkReduce(v: Validator): void {
  const { scalar } = v.wantResult(MATRIX_KHR);
  if (v.want(0, MATRIX_KHR).scalar !== scalar) v.reject(0, "must have the result's component type");
  const [from, to] = [matrixOf(v, v.type(0)), matrixOf(v, v.result)];
  if (differ(from.scope, to.scope)) v.reject(0, "must have the result's scope");
  if ([from, to].some(({ use }) => differ(use, CooperativeMatrixUse.MatrixAccumulatorKHR)))
    v.fail('both matrices must have the use MatrixAccumulator');
  const mode = v.operands[1];
  if (mode === 0) v.fail('the mode must be Row, Column, both or 2x2');
  if (mode & CooperativeMatrixReduce._2x2) {
    if (mode !== CooperativeMatrixReduce._2x2) v.fail('2x2 cannot be combined with Row or Column');
    if (differ(from.rows, to.rows && 2 * to.rows) || differ(from.columns, to.columns && 2 * to.columns))
      v.reject(0, "must have twice the result's rows and columns");
  }
  if (mode === CooperativeMatrixReduce.Row && differ(from.rows, to.rows))
    v.reject(0, 'must have as many rows as the result');
  if (mode === CooperativeMatrixReduce.Column && differ(from.columns, to.columns))
    v.reject(0, 'must have as many columns as the result');
  const { element, members } = callback(v, 2);
  if (members.length !== 2 || [element, ...members].some((type) => type !== scalar))
    v.reject(2, `must take two values of type ${v.name(scalar.id)} and return one`);
}

function checkPerElement(v: Validator): void {
  const matrix = v.wantResult(MATRIX_KHR);
  v.want(0, SAME);
  const { element, members } = callback(v, 1);
  const name = v.name(matrix.scalar.id);
  if (element !== matrix.scalar) v.reject(1, `must return a ${name}`);
  if (members[2] !== matrix.scalar || !INT32.test(members[0], v) || !INT32.test(members[1], v))
    v.reject(1, `must first take a 32-bit row, a 32-bit column and a ${name}`);
  if (members.length !== v.operands.length + 1)
    v.reject(1, `takes ${members.length - 3} more arguments, not ${v.operands.length - 2}`);
  for (let i = 2; i < v.operands.length; i++) {
    const parameter = members[i + 1];
    const given = v.type(i);
    if (!given.isCooperativeMatrix) v.wantType(i, parameter);
    else if (parameter !== given.scalar)
      v.reject(1, `must take a ${v.name(given.scalar.id)} for each element of ${v.name(v.operands[i])}`);
    else v.advise(() => v.wantType(i, matrix));
  }
}

/** Returns what the function returns. */
function checkDecoder(v: Validator, i: number): Type {
  const { element, members } = callback(v, i);
  const coordinates = array(dimensionsOf(v, v.type(2)) ?? 0, INT32);
  if (
    members.length !== 3 ||
    members[0].storage !== StorageClass.PhysicalStorageBuffer ||
    !coordinates.test(members[1], v) ||
    !coordinates.test(members[2], v)
  )
    v.reject(i, 'must take a PhysicalStorageBuffer pointer and two arrays with a 32-bit integer for each dimension');
  return element;
}

function checkTensorTransfer(v: Validator): void {
  const isLoad = v.opcode === Op.CooperativeMatrixLoadTensorNV;
  const { scalar } = v.want(1, MATRIX_KHR);
  if (isLoad) v.want(1, SAME);
  const pointer = v.wantStorage(0, MATRIX_MEMORY);
  v.want(2, TENSOR_LAYOUT);
  let at = checkMemoryOperands(v, 3, pointer, isLoad ? Access.Read : Access.Write);
  const mask = v.operands[at++];
  if (mask & TensorAddressingOperands.TensorView) v.want(at++, TENSOR_VIEW);
  if (!(mask & (TensorAddressingOperands.DecodeFunc | TensorAddressingOperands.DecodeVectorFunc))) return;
  if (!isLoad) v.fail('a store takes no decode function');
  if (!(mask & TensorAddressingOperands.DecodeFunc)) v.fail('DecodeVectorFunc needs DecodeFunc as well');
  if (checkDecoder(v, at) !== scalar) v.reject(at, `must return a ${v.name(scalar.id)}`);
  if (mask & TensorAddressingOperands.DecodeVectorFunc) {
    const vector = checkDecoder(v, ++at);
    if (!vector.isVector || vector.scalar !== scalar || ![2, 4, 8].includes(vector.count))
      v.reject(at, `must return a vector of 2, 4 or 8 of ${v.name(scalar.id)}`);
  }
  if (pointer.storage === StorageClass.Workgroup) v.advise(() => v.reject(0, 'must point into a buffer to be decoded'));
}

/** Whether invocations must reach the current instruction together. */
function isTangled(v: Validator): boolean {
  const { opcode } = v;
  if (
    /^Op(Group|Subgroup|ControlBarrier|DPd|Fwidth|CooperativeMatrix(?!Length|GetCoordinate))|ImplicitLod|QueryLod/.test(
      opcodeName(opcode),
    )
  )
    return true;
  const isComputed =
    (opcode >= Op.ConvertFToU && opcode <= Op.MatrixTimesScalar) ||
    opcode === Op.CompositeConstruct ||
    opcode === Op.CompositeConstructReplicateEXT;
  return isComputed && (v.result.holds & Holds.CooperativeMatrix) !== 0;
}

/** A callback runs for one element at a time, so nothing in it can involve other invocations. */
export function checkCallbacks(v: Validator): void {
  if (v.callbacks.size === 0) return;
  const reached = reachedFrom(v.callbacks);
  const refuse = (): void =>
    v.fail('a function that a cooperative matrix instruction calls cannot work together with other invocations');
  v.walk(() => v.body && reached.has(v.body) && isTangled(v) && v.advise(refuse));
}

export const matrixCallbackRules = (): RuleTable => [
  [checkReduce, Op.CooperativeMatrixReduceEXT],
  [checkPerElement, Op.CooperativeMatrixPerElementOpEXT],
  [checkTensorTransfer, Op.CooperativeMatrixLoadTensorNV, Op.CooperativeMatrixStoreTensorNV],
];
