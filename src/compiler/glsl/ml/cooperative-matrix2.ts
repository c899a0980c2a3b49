// Tensor addressing, reductions, per-element functions and transposition.

import type { Span } from '../../../base/source.js';
import { counted } from '../../../base/words.js';
import {
  CooperativeMatrixReduce,
  CooperativeMatrixUse,
  Op,
  TensorAddressingOperands,
  TensorClampMode,
} from '../../../spirv/generated/enums.js';
import { defaultOf, FALSE, POISON, uint } from '../../semantics/constants.js';
import { Direction, type FunctionDefinition } from '../../semantics/program.js';
import {
  type Expression,
  isKnown,
  Kind,
  type Known,
  MemoryOperands,
  type Needs,
  Operation,
  Word,
} from '../../semantics/tree.js';
import { Access, BOOL, ERROR, type Type, TypeKind, U32, VOID } from '../../semantics/types.js';
import { constants, fn, overloaded, template } from '../builtins/define.js';
import { type BuiltinCall, Use } from '../check/builtin-call.js';
import type { Context } from '../check/context.js';
import type { GlslTemplate } from '../check/hooks.js';
import type { Family, Instantiate, Lowering, Predeclared, TypeArgument } from '../check/records.js';
import { requireUntangled } from '../check/tangles.js';
import { quoted, typeName } from '../check/type-names.js';
import { elementAddress, MATRICES, MATRICES_2, shapeOf, USE_CONVERSION, withOffsets } from './cooperative-matrix.js';
import { checkCount, differ, isNot, sizeArgument } from './type-arguments.js';

const DECODE_VECTOR = ['GL_NV_cooperative_matrix_decode_vector'];
export const REDUCTIONS = { Row: 1, Column: 2, RowAndColumn: 3, '2x2': 4 };
const MOST_DIMENSIONS = 5;
/** Two extensions have these instructions, so the grammar alone cannot choose. */
const extensionOf = ({ name }: BuiltinCall): Needs => ({
  extensions: [name.endsWith('NV') ? 'SPV_NV_cooperative_matrix2' : 'SPV_EXT_cooperative_matrix_maintenance1'],
});

const LAYOUT: GlslTemplate = {
  name: 'tensorLayoutNV',
  className: 'tensorLayout',
  mangledName: 'tl',
  kind: TypeKind.Extension,
  opcode: Op.TypeTensorLayoutNV,
};

const VIEW: GlslTemplate = {
  name: 'tensorViewNV',
  className: 'tensorView',
  mangledName: 'tv',
  kind: TypeKind.Extension,
  opcode: Op.TypeTensorViewNV,
};

function dimensionsArgument(context: Context, arg: TypeArgument): Known {
  const dimensions = sizeArgument(context, arg, 'the number of dimensions', 1, MOST_DIMENSIONS);
  const count = Number(defaultOf(dimensions).bits);
  if (count >= 1 && count <= MOST_DIMENSIONS) return dimensions;
  if (dimensions.isSpec) context.error(arg, `the number of dimensions must be from 1 to ${MOST_DIMENSIONS} by default`);
  return uint(1);
}

function layoutType(context: Context, args: readonly TypeArgument[], span: Span): Type {
  if (!checkCount(context, args, 1, 2, 'tensorLayoutNV<dimensions, clampMode>', span)) return ERROR;
  const mode = args[1]
    ? sizeArgument(context, args[1], 'the clamp mode', 0, TensorClampMode.RepeatMirrored)
    : uint(TensorClampMode.Undefined);
  context.dialect.useVulkanMemoryModel(span);
  return context.types.instance(LAYOUT, VOID, [dimensionsArgument(context, args[0]), mode]);
}

function viewType(context: Context, args: readonly TypeArgument[], span: Span): Type {
  const dimensions = dimensionsArgument(context, args[0]);
  const count = Number(defaultOf(dimensions).bits);
  if (!checkCount(context, args, 1, 2 + count, 'tensorViewNV<dimensions, hasDimensions, permutation...>', span))
    return ERROR;
  const hasDimensions = args[1] ? args[1].value : FALSE;
  if (!hasDimensions || !isKnown(hasDimensions) || hasDimensions.type !== BOOL)
    return context.error(args[1], "the second parameter must be a constant 'bool'").type;
  const order = Array.from({ length: count }, (_, i) =>
    args[i + 2] ? sizeArgument(context, args[i + 2], 'a dimension', 0, count - 1) : uint(i),
  );
  if (new Set(order.map((each) => (each.isSpec ? each : each.bits))).size < count)
    context.error(span, 'the permutation must name each dimension once');
  context.dialect.useVulkanMemoryModel(span);
  return context.types.instance(VIEW, VOID, [dimensions, hasDimensions, ...order]);
}

/** A function whose arguments are the parameters of its result's type. */
const creating =
  (instantiate: Instantiate, opcode: Op): Lowering =>
  (call) => {
    const type = instantiate(
      call.context,
      call.args.map((value, i) => ({ type: value.type, value, ...call.spanOf(i) })),
      call.span,
    );
    return type === ERROR ? POISON : new Operation(type, opcode, []);
  };

/**
 * A function that gives a changed copy of a layout or view, from some integers for each dimension or a fixed number.
 */
function setter(owner: string, opcode: Op, perDimension: number, fixed = 0): Predeclared {
  const lower: Lowering = (call) => {
    const [object, ...values] = call.args;
    const count = object.type.length * perDimension + fixed;
    if (values.length !== count)
      return call.fail(
        -1,
        `'${call.name}' takes ${counted(count, 'integer')} after ${quoted(object.type)}, not ${values.length}`,
      );
    return new Operation(object.type, opcode, [object, ...values.map((_, i) => call.as(i + 1, U32))]);
  };
  return fn(`auto (${owner}, ...)`, lower, MATRICES_2);
}

/** Reports an argument that is not a function of these types. A null parameter stands for any buffer reference. */
function checkCallback(call: BuiltinCall, index: number, result: Type, parameters: readonly (Type | null)[]): boolean {
  const arg = call.args[index];
  const fits = ({ direction, variable }: FunctionDefinition['parameters'][number], i: number): boolean =>
    direction === Direction.In &&
    (variable.access & Access.Const) !== 0 &&
    (parameters[i] ? variable.type === parameters[i] : variable.type.kind === TypeKind.Reference);
  const definition = arg.kind === Kind.FunctionName ? arg.definition : null;
  if (
    definition?.result === result &&
    definition.parameters.length === parameters.length &&
    definition.parameters.every(fits)
  ) {
    requireUntangled(call.context, definition, call.spanOf(index));
    return true;
  }
  const list = parameters.map((type) => `const in ${type ? typeName(type) : 'Reference'}`).join(', ');
  call.fail(index, `this must be a function of the form '${typeName(result)} f(${list})'`);
  return false;
}

function checkDecoders(call: BuiltinCall, first: number): boolean {
  const [matrix, , , layout] = call.args;
  const { scalar } = matrix.type;
  const coordinates = call.context.types.array(U32, uint(layout.type.length));
  const vectorDecoder = call.args[first + 1];
  if (!checkCallback(call, first, scalar, [null, coordinates, coordinates])) return false;
  if (vectorDecoder?.kind !== Kind.FunctionName) return true;
  const { result } = vectorDecoder.definition;
  const isVector = result.kind === TypeKind.Vector && result.scalar === scalar && result.length !== 3;
  if (!isVector) call.fail(first + 1, `this function must return a vector of 2 or 4 ${quoted(scalar)}`);
  return isVector && checkCallback(call, first + 1, result, [null, coordinates, coordinates]);
}

/** Both take the matrix, the buffer, the element and the layout, and then perhaps a view and decode functions. */
function transfer(call: BuiltinCall, isStore: boolean): Expression {
  const [matrix, , , layout, ...extras] = call.args;
  const hasView = extras[0]?.type.template === VIEW;
  const decoders = extras.length - Number(hasView);
  const address = elementAddress(call, 1, isStore ? Use.Write : decoders > 0 ? Use.Read | Use.BufferOnly : Use.Read);
  if (!address || (decoders > 0 && !checkDecoders(call, call.args.length - decoders))) return POISON;
  let mask = hasView ? TensorAddressingOperands.TensorView : TensorAddressingOperands.None;
  if (decoders > 0) mask |= TensorAddressingOperands.DecodeFunc;
  if (decoders > 1) mask |= TensorAddressingOperands.DecodeVectorFunc;
  const rest = [layout, new MemoryOperands(isStore), new Word(mask), ...extras];
  if (isStore) return new Operation(VOID, Op.CooperativeMatrixStoreTensorNV, [address, matrix, ...rest]);
  return call.modify(
    0,
    (current) => new Operation(matrix.type, Op.CooperativeMatrixLoadTensorNV, [address, current, ...rest]),
  );
}

function whyNotReduced(mask: number, result: Type, source: Type): string | null {
  const [to, from] = [shapeOf(result), shapeOf(source)];
  if ([to, from].some(({ use }) => isNot(use, CooperativeMatrixUse.MatrixAccumulatorKHR)))
    return 'both matrices must be accumulators';
  if (result.scalar !== source.scalar || differ(to.scope, from.scope))
    return 'both matrices must have the same component type and scope';
  if (mask === CooperativeMatrixReduce.Row && differ(to.rows, from.rows))
    return 'the result must have as many rows as the matrix';
  if (mask === CooperativeMatrixReduce.Column && differ(to.columns, from.columns))
    return 'the result must have as many columns as the matrix';
  const isNotHalf = (half: Known, whole: Known): boolean => !half.isSpec && isNot(whole, Number(half.bits) * 2);
  const halves = mask === CooperativeMatrixReduce._2x2;
  return halves && (isNotHalf(to.rows, from.rows) || isNotHalf(to.columns, from.columns))
    ? 'the result must have half the rows and columns of the matrix'
    : null;
}

export function reduce(call: BuiltinCall): Expression {
  const [{ type }, matrix, , combine] = call.args;
  const mask = call.constant(2) ?? 0;
  if (mask < CooperativeMatrixReduce.Row || mask > CooperativeMatrixReduce._2x2)
    return call.fail(2, 'this must be one of the gl_CooperativeMatrixReduce constants');
  const reason = whyNotReduced(mask, type, matrix.type);
  if (reason) return call.fail(0, reason);
  if (!checkCallback(call, 3, type.scalar, [type.scalar, type.scalar])) return POISON;
  return call.output(
    0,
    new Operation(type, Op.CooperativeMatrixReduceEXT, [matrix, new Word(mask), combine]).needing(extensionOf(call)),
  );
}

export function perElement(call: BuiltinCall): Expression {
  const [{ type }, matrix, callback, ...extras] = call.args;
  const misfit = call.args.findIndex((arg) => arg.type.kind === TypeKind.CooperativeMatrix && arg.type !== type);
  if (misfit >= 0) return call.fail(misfit, `this matrix must be ${quoted(type)}, as the result is`);
  const declared = callback.kind === Kind.FunctionName ? callback.definition.parameters.slice(3) : [];
  const values = extras.map((extra, i) =>
    extra.type === type || !declared[i] ? extra : call.as(i + 3, declared[i].variable.type),
  );
  const parameters = [
    U32,
    U32,
    type.scalar,
    ...values.map((value) => (value.type === type ? type.scalar : value.type)),
  ];
  if (values.includes(POISON) || !checkCallback(call, 2, type.scalar, parameters)) return POISON;
  return call.output(
    0,
    new Operation(type, Op.CooperativeMatrixPerElementOpEXT, [matrix, callback, ...values]).needing(extensionOf(call)),
  );
}

function transpose(call: BuiltinCall): Expression {
  const [{ type }, matrix] = call.args;
  const [to, from] = [shapeOf(type), shapeOf(matrix.type)];
  if (isNot(from.use, CooperativeMatrixUse.MatrixAccumulatorKHR))
    return call.fail(1, 'only an accumulator can be transposed');
  const fits =
    type.scalar === matrix.type.scalar &&
    !differ(to.scope, from.scope) &&
    !differ(to.rows, from.columns) &&
    !differ(to.columns, from.rows);
  if (!fits || isNot(to.use, CooperativeMatrixUse.MatrixBKHR)) {
    return call.fail(
      0,
      'the result must have the use gl_MatrixUseB, the same components and scope, and the rows and columns swapped',
    );
  }
  return call.output(0, new Operation(type, Op.CooperativeMatrixTransposeNV, [matrix]).needing(USE_CONVERSION));
}

export function cooperativeMatrices2(): Family {
  const load = (...extras: string[]): string =>
    extras.map((extra) => `void (out coopmat, mem array, offset, tensorLayout${extra})`).join('; ');
  const loading: Lowering = (call) => transfer(call, false);
  return {
    title: 'Machine learning',
    extensions: {
      [MATRICES_2[0]]: {
        summary: 'tensor layouts and views, decode functions, reductions, per-element functions and changes of use',
        implies: MATRICES,
      },
      [DECODE_VECTOR[0]]: { summary: 'decode functions that return 2 or 4 elements', implies: MATRICES_2 },
    },
    names: {
      pattern: /^(?:(?:t|createT|setT|sliceT)ensor(?:Layout|View)|gl_CooperativeMatrix|coopMat)\w*NV$/,
      create: () => ({
        tensorLayoutNV: template(layoutType, MATRICES_2),
        tensorViewNV: template(viewType, MATRICES_2),
        ...constants(
          'gl_CooperativeMatrixClampMode*NV',
          { Undefined: 0, Constant: 1, ClampToEdge: 2, Repeat: 3, MirrorRepeat: 4 },
          null,
        ),
        ...constants('gl_CooperativeMatrixReduce*NV', REDUCTIONS, MATRICES_2),

        createTensorLayoutNV: fn(
          'auto (any); auto (any, any)',
          creating(layoutType, Op.CreateTensorLayoutNV),
          MATRICES_2,
        ),
        setTensorLayoutBlockSizeNV: setter('tensorLayout', Op.TensorLayoutSetBlockSizeNV, 1),
        setTensorLayoutDimensionNV: setter('tensorLayout', Op.TensorLayoutSetDimensionNV, 1),
        setTensorLayoutStrideNV: setter('tensorLayout', Op.TensorLayoutSetStrideNV, 1),
        sliceTensorLayoutNV: setter('tensorLayout', Op.TensorLayoutSliceNV, 2),
        setTensorLayoutClampValueNV: setter('tensorLayout', Op.TensorLayoutSetClampValueNV, 0, 1),
        createTensorViewNV: fn('auto (any, ...)', creating(viewType, Op.CreateTensorViewNV), MATRICES_2),
        setTensorViewDimensionsNV: setter('tensorView', Op.TensorViewSetDimensionNV, 1),
        setTensorViewStrideNV: setter('tensorView', Op.TensorViewSetStrideNV, 1),
        setTensorViewClipNV: setter('tensorView', Op.TensorViewSetClipNV, 0, 4),

        coopMatLoadTensorNV: overloaded(
          withOffsets(load('', ', tensorView', ', function', ', tensorView, function'), loading, MATRICES_2),
          withOffsets(load(', function, function', ', tensorView, function, function'), loading, DECODE_VECTOR),
        ),
        coopMatStoreTensorNV: withOffsets(
          'void (coopmat, mem array, offset, tensorLayout); ' +
            'void (coopmat, mem array, offset, tensorLayout, tensorView)',
          (call) => transfer(call, true),
          MATRICES_2,
        ),
        coopMatReduceNV: fn('void (out coopmat, coopmat, literal i32, function)', reduce, MATRICES_2),
        coopMatPerElementNV: fn('void (out coopmat, coopmat, function, ...)', perElement, MATRICES_2),
        coopMatTransposeNV: fn('void (out coopmat, coopmat)', transpose, MATRICES_2),
      }),
    },
  };
}
