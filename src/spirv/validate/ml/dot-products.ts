// Dot products of integers, and of narrow floats into a wider sum.

import { Capability, Op } from '../../generated/enums.js';
import { range } from '../../rule-table.js';
import { Holds, Kind } from '../../types.js';
import { countsAgree, FLOAT32, INT, INTS, SAME, scalar, shape, unsigned } from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';

function checkIntegers(v: Validator): void {
  const { opcode } = v;
  const isUnsigned = opcode === Op.UDot || opcode === Op.UDotAccSat;
  const isMixed = opcode === Op.SUDot || opcode === Op.SUDotAccSat;
  const result = v.wantResult(isUnsigned ? unsigned(INT) : INT);
  const [left, right] = [v.want(0, INTS), v.want(1, INTS)];
  const isAlike =
    left.width === right.width && countsAgree(left.count, right.count) && left.isScalar === right.isScalar;
  if (!isMixed || !isAlike) v.enforceIf(!isAlike || left.isVector, () => v.wantType(1, left));
  const accumulates = opcode >= Op.SDotAccSat;
  if (accumulates) v.want(2, SAME);
  const hasFormat = v.operands.length > (accumulates ? 3 : 2);
  if (left.isScalar) {
    if (left.width !== 32 || !hasFormat) v.fail('scalar operands must have 32 bits, and a packed format');
    v.need(Capability.DotProductInput4x8BitPacked, 'a packed dot product');
    return;
  }
  if (hasFormat) v.advise(() => v.fail('vectors take no packed format'));
  if (result.width < left.width) v.fail('the result must be at least as wide as the components', result.id);
  if ((isUnsigned || isMixed) && right.isSigned) v.reject(1, 'must be unsigned');
  if (!(left.width === 8 && left.count === 4 && v.has(Capability.DotProductInput4x8Bit)))
    v.need(Capability.DotProductInputAll, 'a dot product of these vectors');
}

const PAIR = shape(
  'a vector of 2 16-bit floats',
  ({ isVector, kind, width, count }) => isVector && kind === Kind.Float && width === 16 && count === 2,
);
const FOUR_BYTES = shape(
  'a vector of 4 float8',
  ({ isVector, holds, count }) => isVector && holds === Holds.Float8 && count === 4,
);

function checkMixedFloats(v: Validator): void {
  const isFloat8 = v.opcode === Op.FDot4MixAcc32VALVE;
  const isNarrow = v.opcode === Op.FDot2MixAcc16VALVE;
  v.wantResult(isNarrow ? scalar(Kind.Float, 16) : FLOAT32);
  const left = v.want(0, isFloat8 ? FOUR_BYTES : PAIR);
  if (isFloat8) v.want(1, FOUR_BYTES);
  else v.wantType(1, left);
  if (isNarrow) v.wantResultType(left.scalar);
  v.want(2, SAME);
  if (isFloat8) return;
  const forHalves = isNarrow
    ? Capability.DotProductFloat16AccFloat16VALVE
    : Capability.DotProductFloat16AccFloat32VALVE;
  v.need(
    left.holds & Holds.BFloat16 ? Capability.DotProductBFloat16AccVALVE : forHalves,
    'a dot product of this format',
  );
}

export const dotProductRules = (): RuleTable => [
  [checkIntegers, ...range(Op.SDot, Op.SUDotAccSat)],
  [checkMixedFloats, Op.FDot2MixAcc32VALVE, Op.FDot2MixAcc16VALVE, Op.FDot4MixAcc32VALVE],
];
