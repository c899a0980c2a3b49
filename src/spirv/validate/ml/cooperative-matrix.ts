// SPV_KHR_cooperative_matrix and SPV_NV_cooperative_matrix, with ARM's layouts and the conversions between uses.
import {
  Capability,
  CooperativeMatrixLayout,
  CooperativeMatrixOperands,
  CooperativeMatrixUse,
  Decoration,
  ExecutionMode,
  Op,
  Scope,
  StorageClass,
} from '../../generated/enums.js';
import type { Id } from '../../module.js';
import { Holds, Kind, NO_TYPE, type Type } from '../../types.js';
import { declared } from '../queries.js';
import { Access, checkMemoryOperands, checkPhysicalAlignment } from '../scopes.js';
import { BOOL, INT, INT32, NUMBERS, ofOpcode, type Shape, UINT32, unsigned, vector } from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';

export const MATRIX_KHR = ofOpcode('a cooperative matrix', Op.TypeCooperativeMatrixKHR);
const MATRIX_NV = ofOpcode("one of NVIDIA's cooperative matrices", Op.TypeCooperativeMatrixNV);

/** The parameters of a matrix type. One that specialisation decides is undefined. */
export interface Matrix {
  readonly scope: Scope | undefined;
  readonly rows: number | undefined;
  readonly columns: number | undefined;
  readonly use: CooperativeMatrixUse | undefined;
}

export function matrixOf(v: Validator, type: Type): Matrix {
  const [scope, rows, columns, use] = [1, 2, 3, 4].map((i) => v.definitions.integer(type.instruction.operands[i] ?? 0));
  return { scope, rows, columns, use };
}

export const differ = (a: number | undefined, b: number | undefined): boolean =>
  a !== undefined && b !== undefined && a !== b;

const isForKhr = ({ opcode }: Validator): boolean =>
  opcode >= Op.TypeCooperativeMatrixKHR && opcode <= Op.CooperativeMatrixLengthKHR;
const ownMatrix = (v: Validator): Shape => (isForKhr(v) ? MATRIX_KHR : MATRIX_NV);

function checkWorkgroupSizeIsKnown(v: Validator): void {
  const isLater = (id: Id): boolean => v.placeOf(v.definitions.get(id) ?? v.instruction) > v.index;
  for (const entry of v.outline.entryPoints) {
    const ids = entry.mode(ExecutionMode.LocalSizeId);
    if (!ids && !entry.mode(ExecutionMode.LocalSize))
      v.fail(`a matrix of workgroup scope needs LocalSize or LocalSizeId, which "${entry.name}" lacks`);
    const late = ids?.find(isLater);
    if (late)
      v.fail(`a matrix of workgroup scope must be declared after ${v.name(late)}, which is part of the workgroup size`);
  }
}

function checkType(v: Validator): void {
  const component = v.typeOperand(0);
  if (!component.isScalar || !(component.kind & Kind.Number)) v.reject(0, 'is not a scalar number type');
  if (component.holds & Holds.BFloat16)
    v.need(Capability.BFloat16CooperativeMatrixKHR, 'a cooperative matrix of bfloat16');
  if (component.holds & Holds.Float8) v.need(Capability.Float8CooperativeMatrixEXT, 'a cooperative matrix of float8');
  for (let i = 1; i < v.operands.length; i++) v.wantConstant(i, INT);
  const { scope, rows, columns, use = 0 } = matrixOf(v, declared(v));
  if (v.isVulkan && differ(scope, Scope.Workgroup) && scope !== Scope.Subgroup)
    v.reject(1, 'must be the scope Workgroup or Subgroup');
  if (isForKhr(v) && scope === Scope.Workgroup) checkWorkgroupSizeIsKnown(v);
  v.advise(() => {
    for (let i = 1; i < v.operands.length; i++) v.want(i, INT32);
    if (rows === 0 || columns === 0) v.fail('a matrix needs at least one row and one column');
    if (use > CooperativeMatrixUse.MatrixAccumulatorKHR) v.reject(4, 'is not a use of a cooperative matrix');
  });
}

export const MATRIX_MEMORY = [StorageClass.Workgroup, StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer];

function checkBlockedLayout(v: Validator, type: Type, stride: number, isByRow: boolean): void {
  v.advise(() => v.need(Capability.CooperativeMatrixLayoutsARM, 'a blocked layout'));
  if (stride >= v.operands.length) v.fail('a blocked layout needs a stride');
  const group = v.wantConstant(stride, INT);
  if (group === undefined) return;
  if (group !== 1 && group !== 2 && group !== 4) v.reject(stride, 'must be 1, 2 or 4 with a blocked layout');
  const { rows = 0, columns = 0 } = matrixOf(v, type);
  const [height, width] = [4 * (isByRow ? 1 : group), (128 / type.width) * (isByRow ? group : 1)];
  if (rows % height !== 0 || columns % width !== 0)
    v.fail(`with this layout, the matrix must be made of blocks of ${height} by ${width}`);
}

function checkLayout(v: Validator, type: Type, at: number): void {
  const layout = v.wantConstant(at, INT32);
  if (at + 1 < v.operands.length) v.want(at + 1, INT);
  else if (layout !== undefined && layout <= CooperativeMatrixLayout.ColumnMajorKHR)
    v.fail('a row-major or column-major layout needs a stride');
  if (layout === undefined || layout <= CooperativeMatrixLayout.ColumnMajorKHR) return;
  const isByRow = layout === CooperativeMatrixLayout.RowBlockedInterleavedARM;
  if (isByRow || layout === CooperativeMatrixLayout.ColumnBlockedInterleavedARM)
    checkBlockedLayout(v, type, at + 1, isByRow);
  else v.advise(() => v.reject(at, 'is not a layout of a cooperative matrix'));
}

function checkTransfer(v: Validator): void {
  const isLoad = v.instruction.type !== 0;
  const type = isLoad ? v.wantResult(ownMatrix(v)) : v.want(1, ownMatrix(v));
  const pointer = v.wantStorage(
    0,
    v.isVulkan || !isForKhr(v) ? MATRIX_MEMORY : [...MATRIX_MEMORY, StorageClass.CrossWorkgroup, StorageClass.Generic],
  );
  if (pointer.element !== NO_TYPE && !NUMBERS.test(pointer.element, v)) v.reject(0, `must point to ${NUMBERS.text}`);
  const at = isLoad ? 1 : 2;
  if (isForKhr(v)) checkLayout(v, type, at);
  else {
    v.want(at, INT);
    v.wantConstant(at + 1, BOOL);
  }
  checkMemoryOperands(v, at + 2, pointer, isLoad ? Access.Read : Access.Write);
  checkPhysicalAlignment(v, at + 2, pointer, type);
}

function checkMultiply(v: Validator): void {
  const types = [...[0, 1, 2].map((i) => v.want(i, ownMatrix(v))), v.wantResult(ownMatrix(v))];
  const [a, b, c, result] = types.map((type) => matrixOf(v, type));
  const disagree = (...values: (number | undefined)[]): boolean =>
    values.some((value) => values.some((other) => differ(value, other)));
  if (disagree(a.scope, b.scope, c.scope, result.scope)) v.fail('all four matrices must have the same scope');
  if (disagree(a.rows, c.rows, result.rows)) v.fail('A, C and the result must have the same number of rows');
  if (disagree(b.columns, c.columns, result.columns))
    v.fail('B, C and the result must have the same number of columns');
  if (differ(a.columns, b.rows)) v.fail(`A has ${a.columns} columns, but B has ${b.rows} rows`);
  for (const [i, { use }] of [a, b, c].entries())
    if (differ(use, i)) v.reject(i, `must have the use ${['MatrixA', 'MatrixB', 'MatrixAccumulator'][i]}`);
  if (differ(result.use, CooperativeMatrixUse.MatrixAccumulatorKHR))
    v.fail('the result must have the use MatrixAccumulator', v.result.id);
  v.advise(() => {
    const mask = v.operands[3] ?? 0;
    if (
      types.some(
        (type, i) => mask & (CooperativeMatrixOperands.MatrixASignedComponentsKHR << i) && type.kind !== Kind.Int,
      )
    )
      v.fail('only a matrix of integers can be marked as signed');
  });
}

function checkLength(v: Validator): void {
  v.wantResult(UINT32);
  if (!ownMatrix(v).test(v.typeOperand(0), v)) v.reject(0, `must be the type of ${ownMatrix(v).text}`);
}

function checkChangeOfUse(v: Validator, from: Matrix, to: Matrix): void {
  const isFromAccumulator = from.use === CooperativeMatrixUse.MatrixAccumulatorKHR;
  if (v.opcode === Op.Bitcast) v.fail('a cast cannot change the use of a matrix');
  if (!isFromAccumulator && to.use !== CooperativeMatrixUse.MatrixAccumulatorKHR)
    v.fail('a matrix cannot change between the uses MatrixA and MatrixB');
  if (!(isFromAccumulator && v.has(Capability.CooperativeMatrixConversionsNV)))
    v.need(Capability.CooperativeMatrixConversionsEXT, 'this change of use');
}

/** The operand and the result of a conversion, of which at least one is a cooperative matrix. */
export function checkMatrixConversion(v: Validator): void {
  if (v.type(0).opcode !== v.result.opcode) v.fail('a cooperative matrix can only be converted to or from another');
  const [from, to] = [matrixOf(v, v.type(0)), matrixOf(v, v.result)];
  const isTransposed =
    v.opcode === Op.CooperativeMatrixTransposeNV ||
    v.decorations.has(v.instruction.result, Decoration.CooperativeMatrixTransposeEXT);
  const [rows, columns] = isTransposed ? [from.columns, from.rows] : [from.rows, from.columns];
  if (differ(from.scope, to.scope)) v.reject(0, "must have the result's scope");
  if (differ(rows, to.rows) || differ(columns, to.columns))
    v.reject(0, `must have the result's rows and columns${isTransposed ? ', exchanged' : ''}`);
  if (differ(from.use, to.use)) checkChangeOfUse(v, from, to);
  if (!isTransposed) return;
  const mustGiveB = v.opcode === Op.CooperativeMatrixTransposeNV;
  const givesOperand =
    !differ(to.use, CooperativeMatrixUse.MatrixBKHR) ||
    (!mustGiveB && !differ(to.use, CooperativeMatrixUse.MatrixAKHR));
  if (differ(from.use, CooperativeMatrixUse.MatrixAccumulatorKHR) || !givesOperand)
    v.fail(`a transposition goes from the use MatrixAccumulator to ${mustGiveB ? '' : 'MatrixA or '}MatrixB`);
}

/** The operands of component-wise arithmetic have the result's type. */
export function checkMatrixArithmetic(v: Validator): void {
  for (let i = 0; i < v.operands.length; i++) {
    const type = v.type(i);
    if (type === v.result) continue;
    const [own, wanted] = [type, v.result].map((each) => Object.values(matrixOf(v, each)));
    const maySpecialiseAlike =
      type.opcode === v.result.opcode &&
      type.scalar === v.result.scalar &&
      !own.some((value, at) => differ(value, wanted[at]));
    const areBothNV =
      type.opcode === Op.TypeCooperativeMatrixNV &&
      v.result.opcode === type.opcode &&
      type.scalar === v.result.scalar &&
      v.opcode !== Op.UDiv;
    v.enforceIf(!maySpecialiseAlike && !areBothNV, () => v.wantType(i, v.result));
  }
}

function checkConvertUse(v: Validator): void {
  const [to, from] = [v.wantResult(MATRIX_KHR), v.want(0, MATRIX_KHR)];
  checkMatrixConversion(v);
  if (v.opcode === Op.CooperativeMatrixTransposeNV) return;
  const differsInSign = from.kind === Kind.Int && to.kind === Kind.Int && from.width === to.width;
  if (from.scalar !== to.scalar && !differsInSign) v.reject(0, "must have the result's component type");
  const { use } = matrixOf(v, from);
  if (use !== undefined && use === matrixOf(v, to).use) v.reject(0, "already has the result's use");
}

function checkCoordinate(v: Validator): void {
  v.wantResult(unsigned(vector(2, Kind.Int, 32)));
  v.want(0, MATRIX_KHR);
  v.want(1, INT32);
}

function checkMemoryModel(v: Validator): void {
  if (v.operands[0] === Capability.CooperativeMatrixKHR && v.isShader)
    v.need(Capability.VulkanMemoryModel, 'CooperativeMatrixKHR');
}

export const cooperativeMatrixRules = (): RuleTable => [
  [checkMemoryModel, Op.Capability],
  [checkType, Op.TypeCooperativeMatrixKHR, Op.TypeCooperativeMatrixNV],
  [
    checkTransfer,
    Op.CooperativeMatrixLoadKHR,
    Op.CooperativeMatrixStoreKHR,
    Op.CooperativeMatrixLoadNV,
    Op.CooperativeMatrixStoreNV,
  ],
  [checkMultiply, Op.CooperativeMatrixMulAddKHR, Op.CooperativeMatrixMulAddNV],
  [checkLength, Op.CooperativeMatrixLengthKHR, Op.CooperativeMatrixLengthNV],
  [checkConvertUse, Op.CooperativeMatrixConvertUseEXT, Op.CooperativeMatrixTransposeNV],
  [checkCoordinate, Op.CooperativeMatrixGetCoordinateEXT],
];
