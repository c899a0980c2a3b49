// SPV_ARM_tensors.
import { counted } from '../../../base/words.js';
import { Op, TensorOperands } from '../../generated/enums.js';
import type { Type } from '../../types.js';
import { checkMemoryScope } from '../scopes.js';
import { array, INT, shape } from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';

const RANKED_TENSOR = shape(
  'a tensor with a rank',
  ({ opcode, instruction }) => opcode === Op.TypeTensorARM && instruction.operands.length > 1,
);

const rankOf = (v: Validator, { instruction }: Type): number | undefined =>
  v.definitions.integer(instruction.operands[1] ?? 0);

/** The size along each axis, where a tensor has a constant shape. */
function sizesOf(v: Validator, { instruction }: Type): (number | undefined)[] {
  const constant = v.definitions.get(instruction.operands[2] ?? 0);
  return constant?.opcode === Op.ConstantComposite ? constant.operands.map((id) => v.definitions.integer(id)) : [];
}

function checkType(v: Validator): void {
  if (!v.typeOperand(0).isScalar) v.reject(0, 'is not a scalar type');
  if (v.operands.length < 2) return;
  const rank = v.wantConstant(1, INT);
  if (rank === 0) v.reject(1, 'must be at least 1');
  if (v.operands.length < 3) return;
  v.wantConstant(2, array(rank ?? 0, INT));
  if (sizesOf(v, v.types.get(v.instruction.result)).includes(0)) v.reject(2, 'has a size of zero');
}

/** A constant tensor is made of elements, or of tensors with one axis less. */
export function checkTensorConstant(v: Validator): void {
  const { result, operands } = v;
  if (result.instruction.operands.length < 3) v.fail('a constant tensor needs a type with a shape', result.id);
  const [count, ...inner] = sizesOf(v, result);
  const isReplicated = v.opcode !== Op.ConstantComposite && v.opcode !== Op.SpecConstantComposite;
  if (!isReplicated && count !== undefined && count !== operands.length)
    v.fail(`${v.name(result.id)} needs ${counted(count, 'constituent')}, not ${operands.length}`);
  const rank = rankOf(v, result);
  for (let i = 0; i < operands.length && rank !== undefined; i++) {
    const part = v.type(i);
    if (rank === 1) v.wantType(i, result.element);
    else if (
      part.opcode !== Op.TypeTensorARM ||
      part.element !== result.element ||
      rankOf(v, part) !== rank - 1 ||
      sizesOf(v, part).some((size, axis) => size !== inner[axis])
    )
      v.reject(i, "must be a tensor with the result's elements and its shape after the first axis");
  }
}

function checkOperands(v: Validator, at: number, element: Type, isRead: boolean): void {
  const mask = v.operands[at] ?? 0;
  let next = at + 1;
  if (
    mask &
    (isRead
      ? TensorOperands.MakeElementAvailableARM
      : TensorOperands.OutOfBoundsValueARM | TensorOperands.MakeElementVisibleARM)
  )
    v.fail(
      isRead
        ? 'MakeElementAvailableARM is only for a write'
        : 'OutOfBoundsValueARM and MakeElementVisibleARM are only for a read',
    );
  if (mask & TensorOperands.OutOfBoundsValueARM) v.wantType(next++, element);
  if (!(mask & (TensorOperands.MakeElementAvailableARM | TensorOperands.MakeElementVisibleARM))) return;
  if (!(mask & TensorOperands.NonPrivateElementARM))
    v.fail('making an element available or visible needs NonPrivateElementARM');
  v.advise(() => checkMemoryScope(v, next));
}

function checkAccess(v: Validator): void {
  const isRead = v.opcode === Op.TensorReadARM;
  const tensor = v.want(0, RANKED_TENSOR);
  v.want(1, array(rankOf(v, tensor) ?? 0, INT));
  const elements = shape(
    `a ${v.name(tensor.element.id)} or an array of them`,
    (type) => (type.opcode === Op.TypeArray ? type.element : type) === tensor.element,
  );
  if (isRead) v.wantResult(elements);
  else v.want(2, elements);
  checkOperands(v, isRead ? 2 : 3, tensor.element, isRead);
}

function checkSizeQuery(v: Validator): void {
  v.wantResult(INT);
  const rank = rankOf(v, v.want(0, RANKED_TENSOR));
  const axis = v.wantConstant(1, INT);
  if (axis !== undefined && rank !== undefined && axis >= rank)
    v.reject(1, `must be less than the rank, which is ${rank}`);
}

export const tensorRules = (): RuleTable => [
  [checkType, Op.TypeTensorARM],
  [checkAccess, Op.TensorReadARM, Op.TensorWriteARM],
  [checkSizeQuery, Op.TensorQuerySizeARM],
];
