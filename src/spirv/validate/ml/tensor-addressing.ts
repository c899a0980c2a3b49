// SPV_NV_tensor_addressing: tensor layouts and views.
import { counted } from '../../../base/words.js';
import { Op, TensorClampMode } from '../../generated/enums.js';
import type { Type } from '../../types.js';
import { BOOL, INT32, ofOpcode, SAME, type Shape, signature } from '../shapes.js';
import type { Rule, RuleTable, Validator } from '../validator.js';

export const TENSOR_LAYOUT = ofOpcode('a tensor layout', Op.TypeTensorLayoutNV);
export const TENSOR_VIEW = ofOpcode('a tensor view', Op.TypeTensorViewNV);

export const dimensionsOf = (v: Validator, type: Type): number | undefined =>
  v.definitions.integer(type.instruction.operands[0]);

function checkDimensions(v: Validator): number | undefined {
  const dimensions = v.wantConstant(0, INT32);
  return dimensions === 0 || (dimensions ?? 0) > 5 ? v.reject(0, 'must be from 1 to 5') : dimensions;
}

function checkLayoutType(v: Validator): void {
  checkDimensions(v);
  if ((v.wantConstant(1, INT32) ?? 0) > TensorClampMode.RepeatMirrored) v.reject(1, 'is not a clamp mode');
}

function checkViewType(v: Validator): void {
  const count = v.operands.length - 2;
  const dimensions = checkDimensions(v) ?? count;
  v.wantConstant(1, BOOL);
  if (count !== dimensions) v.fail(`the permutation must have ${counted(dimensions, 'number')}, not ${count}`);
  const seen = new Set<number>();
  for (let i = 2; i < v.operands.length; i++) {
    const axis = v.wantConstant(i, INT32);
    if (axis === undefined) continue;
    if (axis >= dimensions || seen.has(axis)) v.reject(i, `does not fit a permutation of 0 to ${dimensions - 1}`);
    seen.add(axis);
  }
}

/** A copy of the first operand, with new values: so many for each dimension, or as many as the grammar says. */
function setter(result: Shape, perDimension = 0): Rule {
  return (v) => {
    const count = perDimension * (dimensionsOf(v, v.wantResult(result)) ?? 0);
    v.want(0, SAME);
    if (count > 0 && v.operands.length - 1 !== count)
      v.fail(`this takes ${counted(count, 'value')}, not ${v.operands.length - 1}`);
    for (let i = 1; i < v.operands.length; i++) v.want(i, INT32);
  };
}

export const tensorAddressingRules = (): RuleTable => [
  [checkLayoutType, Op.TypeTensorLayoutNV],
  [checkViewType, Op.TypeTensorViewNV],
  [signature(TENSOR_LAYOUT), Op.CreateTensorLayoutNV],
  [signature(TENSOR_VIEW), Op.CreateTensorViewNV],
  [setter(TENSOR_LAYOUT, 1), Op.TensorLayoutSetBlockSizeNV, Op.TensorLayoutSetDimensionNV, Op.TensorLayoutSetStrideNV],
  [setter(TENSOR_LAYOUT, 2), Op.TensorLayoutSliceNV],
  [setter(TENSOR_LAYOUT), Op.TensorLayoutSetClampValueNV],
  [setter(TENSOR_VIEW, 1), Op.TensorViewSetDimensionNV, Op.TensorViewSetStrideNV],
  [setter(TENSOR_VIEW), Op.TensorViewSetClipNV],
];
