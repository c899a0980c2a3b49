import { CooperativeMatrixUse, Decoration, Op } from '../../../spirv/generated/enums.js';
import { type Expression, Operation } from '../../semantics/tree.js';
import { constants, fn } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Family } from '../check/records.js';
import { changeUse, MAINTENANCE, MATRICES, shapeOf } from './cooperative-matrix.js';
import { perElement, REDUCTIONS, reduce } from './cooperative-matrix2.js';
import { differ, isNot } from './type-arguments.js';

function transpose(call: BuiltinCall): Expression {
  const [{ type }, matrix] = call.args;
  const [to, from] = [shapeOf(type), shapeOf(matrix.type)];
  if (isNot(from.use, CooperativeMatrixUse.MatrixAccumulatorKHR))
    return call.fail(1, 'only an accumulator can be transposed');
  if (!to.use.isSpec && to.use.bits === CooperativeMatrixUse.MatrixAccumulatorKHR)
    return call.fail(0, 'the result must have the use gl_MatrixUseA or gl_MatrixUseB');
  if (differ(to.scope, from.scope) || differ(to.rows, from.columns) || differ(to.columns, from.rows))
    return call.fail(0, 'the result must have the same scope, and the rows and columns swapped');
  const result = changeUse(call.context, matrix, type);
  return call.output(0, result.decorated(Decoration.CooperativeMatrixTransposeEXT));
}

export function matrixMaintenance(): Family {
  return {
    title: 'Machine learning',
    extensions: {
      [MAINTENANCE[0]]: {
        summary: 'reductions, per-element functions, transposes, changes of use and the coordinates of elements',
        implies: MATRICES,
      },
    },
    names: {
      pattern: /^(?:coopMat|gl_CooperativeMatrixReduce)\w+EXT$/,
      create: () => ({
        ...constants('gl_CooperativeMatrixReduce*EXT', REDUCTIONS, MAINTENANCE),
        coopMatReduceEXT: fn('void (out coopmat, coopmat, literal i32, function)', reduce, MAINTENANCE),
        coopMatPerElementEXT: fn('void (out coopmat, coopmat, function, ...)', perElement, MAINTENANCE),
        coopMatTransposeEXT: fn('void (out coopmat, coopmat)', transpose, MAINTENANCE),
        coopMatGetCoordinateEXT: fn(
          'u32[2] (coopmat, u32)',
          ({ type, args }) => new Operation(type, Op.CooperativeMatrixGetCoordinateEXT, args),
          MAINTENANCE,
        ),
      }),
    },
  };
}
