// SPV_QCOM_cooperative_matrix_conversion: each invocation holds one row or column of a matrix as an array.
import { CooperativeMatrixUse, Op, Scope } from '../../generated/enums.js';
import { Holds, Kind, type Type, UNKNOWN_COUNT } from '../../types.js';
import { array, either, INT32, ofOpcode, shape, UINT32 } from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';
import { differ, MATRIX_KHR, matrixOf } from './cooperative-matrix.js';

const IEEE_FLOAT = shape(
  'a 16- or 32-bit IEEE float',
  ({ opcode, width, holds }) => opcode === Op.TypeFloat && (width === 32 || holds === Holds.Half),
);
const PLAIN_ARRAY = array(0, either(INT32, IEEE_FLOAT));
const ARRAY = ofOpcode('an array', Op.TypeArray);

/** What one row of an A matrix or one column of a B matrix holds. */
const BITS_IN_A_LINE = 256;

const bitsOf = ({ count, element }: Type): number | undefined =>
  count === UNKNOWN_COUNT ? undefined : count * element.width;

function checkCast(v: Validator): void {
  if (differ(bitsOf(v.wantResult(PLAIN_ARRAY)), bitsOf(v.want(0, PLAIN_ARRAY))))
    v.reject(0, 'must have as many bits as the result');
}

function checkLine(v: Validator, matrix: Type, line: Type): void {
  const { scope, rows, columns, use } = matrixOf(v, matrix);
  if (differ(scope, Scope.Subgroup)) v.fail('the matrix must have the scope Subgroup');
  if (line.element !== matrix.scalar && !UINT32.test(line.element, v))
    v.fail("the array must hold the matrix's components, or unsigned 32-bit integers");
  if (use === undefined) return;
  const isAccumulator = use === CooperativeMatrixUse.MatrixAccumulatorKHR;
  const integerWidth = isAccumulator ? 32 : 8;
  if (!IEEE_FLOAT.test(matrix.scalar, v) && !(matrix.kind === Kind.Int && matrix.width === integerWidth))
    v.fail(`a matrix of this use must hold ${integerWidth}-bit integers, or 16- or 32-bit IEEE floats`);
  const [length, name] = use === CooperativeMatrixUse.MatrixBKHR ? [rows, 'column'] : [columns, 'row'];
  const bits = isAccumulator ? length && length * matrix.width : BITS_IN_A_LINE;
  if (differ(length && length * matrix.width, bits))
    v.fail(`a ${name} of the matrix must have ${BITS_IN_A_LINE / matrix.width} components`);
  if (differ(bitsOf(line), bits)) v.fail(`the array must have the ${bits} bits of one ${name}`);
}

function checkSubArray(v: Validator): void {
  const [part, whole] = [v.wantResult(PLAIN_ARRAY), v.want(0, PLAIN_ARRAY)];
  if (part.element !== whole.element) v.reject(0, "must have the result's element type");
  v.want(1, INT32);
  const end = (v.integer(1) ?? 0) + part.count;
  if (whole.count !== UNKNOWN_COUNT && end > whole.count)
    v.advise(() => v.fail('the part reaches past the end of the array'));
}

export const matrixArrayRules = (): RuleTable => [
  [checkCast, Op.BitCastArrayQCOM],
  [(v) => checkLine(v, v.wantResult(MATRIX_KHR), v.want(0, ARRAY)), Op.CompositeConstructCoopMatQCOM],
  [(v) => checkLine(v, v.want(0, MATRIX_KHR), v.wantResult(ARRAY)), Op.CompositeExtractCoopMatQCOM],
  [checkSubArray, Op.ExtractSubArrayQCOM],
];
