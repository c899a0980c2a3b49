// Qualcomm's conversions between a cooperative matrix and the arrays of a subgroup's invocations.

import { CooperativeMatrixUse, Op, Scope } from '../../../spirv/generated/enums.js';
import { POISON } from '../../semantics/constants.js';
import { type Expression, Operation } from '../../semantics/tree.js';
import { F16, F32, I8, I32, isSpecSized, type Type, U8, U32 } from '../../semantics/types.js';
import { fn } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Family } from '../check/records.js';
import { quoted } from '../check/type-names.js';
import { shapeOf } from './cooperative-matrix.js';
import { isNot } from './type-arguments.js';

const GATE = ['GL_QCOM_cooperative_matrix_conversion'];
const WORDS_AND_HALVES = [U32, I32, F32, F16];
/** The size of a row of an A matrix, or a column of a B matrix. */
const LINE_BITS = 256;

const bitsOf = ({ element, length }: Type): number => element.format.width * length;

function checkArrays(call: BuiltinCall, ...indices: number[]): boolean {
  const misfit = indices.find((index) => !WORDS_AND_HALVES.includes(call.args[index].type.element));
  if (misfit !== undefined) call.fail(misfit, "this must be an array of 'int', 'uint', 'float' or 'float16_t'");
  return misfit === undefined;
}

function bitcast(call: BuiltinCall): Expression {
  const [source, { type }] = call.args;
  if (!checkArrays(call, 0, 1)) return POISON;
  if (!isSpecSized(type) && !isSpecSized(source.type) && bitsOf(type) !== bitsOf(source.type))
    return call.fail(1, `${quoted(source.type)} and ${quoted(type)} differ in size`);
  return call.output(1, new Operation(type, Op.BitCastArrayQCOM, [source]));
}

function subArray(call: BuiltinCall): Expression {
  const [source, start, { type }] = call.args;
  if (!checkArrays(call, 0)) return POISON;
  if (type.element !== source.type.element)
    return call.fail(2, `this must be an array of ${quoted(source.type.element)}`);
  const first = call.constant(1) ?? 0;
  if (first < 0 || (!isSpecSized(type) && !isSpecSized(source.type) && first + type.length > source.type.length))
    return call.fail(1, `${quoted(source.type)} has no ${type.length} elements from ${first} on`);
  return call.output(2, new Operation(type, Op.ExtractSubArrayQCOM, [source, start]));
}

/** Why `array` cannot be one invocation's row of `matrix`, or for a B matrix its column. */
function whyNotLine(matrix: Type, array: Type): string | null {
  const { scope, rows, columns, use } = shapeOf(matrix);
  const { scalar, format } = matrix;
  if (isNot(scope, Scope.Subgroup)) return 'the matrix must have the scope gl_ScopeSubgroup';
  if (array.element !== scalar && array.element !== U32) return `the array must hold ${quoted(scalar)} or 'uint'`;
  if (use.isSpec) return null;
  const isAccumulator = use.bits === CooperativeMatrixUse.MatrixAccumulatorKHR;
  if (!(isAccumulator ? WORDS_AND_HALVES : [F32, F16, I8, U8]).includes(scalar))
    return `a matrix of this use cannot hold ${quoted(scalar)} here`;
  const [length, noun] = use.bits === CooperativeMatrixUse.MatrixBKHR ? [rows, 'rows'] : [columns, 'columns'];
  if (!isAccumulator && isNot(length, LINE_BITS / format.width))
    return `the matrix must have ${LINE_BITS / format.width} ${noun}`;
  if (isSpecSized(array) || length.isSpec) return null;
  const needed = (Number(length.bits) * format.width) / array.element.format.width;
  return array.length === needed ? null : `the array must have ${needed} elements`;
}

function transfer(call: BuiltinCall, opcode: Op, matrix: number): Expression {
  const [source, target] = call.args;
  const reason = whyNotLine(call.args[matrix].type, call.args[1 - matrix].type);
  return reason ? call.fail(-1, reason) : call.output(1, new Operation(target.type, opcode, [source]));
}

export function matrixArrays(): Family {
  return {
    title: 'Machine learning',
    extensions: {
      [GATE[0]]: { summary: 'cooperative matrices to and from arrays, and bit casts and slices of arrays' },
    },
    names: {
      pattern: /^(?:bitcast|extractSubArray|vectorToCoopmat|coopmatToVector)QCOM$/,
      create: () => ({
        bitcastQCOM: fn('void (array, out array)', bitcast, GATE),
        extractSubArrayQCOM: fn('void (array, i32, out array); void (array, u32, out array)', subArray, GATE),
        vectorToCoopmatQCOM: fn(
          'void (array, out coopmat)',
          (call) => transfer(call, Op.CompositeConstructCoopMatQCOM, 1),
          GATE,
        ),
        coopmatToVectorQCOM: fn(
          'void (coopmat, out array)',
          (call) => transfer(call, Op.CompositeExtractCoopMatQCOM, 0),
          GATE,
        ),
      }),
    },
  };
}
