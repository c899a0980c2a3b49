// chromium_experimental_subgroup_matrix, on SPV_KHR_cooperative_matrix.

import { CooperativeMatrixLayout, CooperativeMatrixUse, Op, StorageClass } from '../../../spirv/generated/enums.js';
import { CLAMPED_MATRIX } from '../../../spirv/wgsl-notes.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { uint, zeroOf } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { select } from '../../semantics/operations.js';
import {
  Address,
  type Expression,
  Index,
  MemoryOperands,
  Operation,
  once,
  sequence,
  Word,
} from '../../semantics/tree.js';
import {
  BOOL,
  ERROR,
  isFloat,
  isScalarOrVector,
  isSigned,
  type Type,
  TypeKind,
  U32,
  VOID,
} from '../../semantics/types.js';
import { lengthOf, pinned } from '../check/access.js';
import type { Builtin, Site } from '../check/builtin.js';
import { filledMatrix, shaderScalar } from '../check/constructors.js';
import { Stage } from '../check/context.js';
import { concrete, converted } from '../check/conversions.js';
import { Demand } from '../check/demands.js';
import { SUBGROUP_MATRICES } from '../check/directives.js';
import { withOperands } from '../check/guarantees.js';
import { compared, deferError, faultIf, negated } from '../check/pipeline-errors.js';
import { checkType, enumerant, matrixComponent, subgroupMatrix } from '../check/type-names.js';
import { converts, isIndex, Mode, parameterOf, wgslLayout } from '../check/types.js';
import { BAD, inPhase, isFolded, Phase, runtime, type Value } from '../check/values.js';
import { type Builtins, noOverload } from './define.js';
import { pointee } from './memory.js';

const isMatrix = (type: Type | undefined): type is Type => type?.kind === TypeKind.CooperativeMatrix;
const [rowsOf, columnsOf, useOf] = [1, 2, 3].map((i) => (type: Type) => parameterOf(type, i));

function matrixBuiltin(call: (site: Site) => Value, takesTemplates: boolean): Builtin {
  const gated = (site: Site): Value => {
    const { context, call: span, values } = site;
    context.requireExtension(SUBGROUP_MATRICES, span, `'${span.callee.text}'`);
    context.onlyIn(Stage.Compute, span, `'${span.callee.text}'`);
    context.demands.set(
      span,
      Demand.ofMatrix(
        context,
        values.flatMap(({ type }, i) => (isMatrix(type) ? [] : [i])),
      ),
    );
    return call(site);
  };
  return { call: gated, takesTemplates };
}

/** How a matrix lies in an array, counted in the array's elements. */
interface Extent {
  readonly lines: number;
  readonly lineLength: number;
}

function fitsArray(
  length: Expression,
  { lines, lineLength }: Extent,
  offset: Expression,
  stride: Expression,
): Expression {
  const both = (a: Expression, b: Expression): Expression => componentwise(Operator.And, a, b);
  const atMost = (a: Expression, b: Expression): Expression => componentwise(Operator.LessOrEqual, a, b);
  // Each test keeps the next one's arithmetic from wrapping.
  const last = once(componentwise(Operator.Subtract, length, uint(lineLength)));
  const room = componentwise(
    Operator.Divide,
    componentwise(Operator.Subtract, last, offset),
    uint(Math.max(lines - 1, 1)),
  );
  return both(both(atMost(uint(lineLength), length), atMost(offset, last)), atMost(stride, room));
}

/** A matrix that would reach past the array is moved to its start, and packed. */
function clampedPosition(length: Expression, extent: Extent, offset: Expression, stride: Expression): Expression[] {
  const fits = once(fitsArray(length, extent, offset, stride));
  const start = Object.assign(new Operation(offset.type, Op.Select, [fits, offset, uint(0)]), { name: CLAMPED_MATRIX });
  return [start, select(fits, stride, uint(extent.lineLength))];
}

/** What is known only at run time counts as the value that reaches least far. */
function checkExtent(
  { context, call }: Site,
  array: Type,
  extent: Extent,
  offset: Value,
  stride: Value,
): string | false {
  if (array.isRuntimeSized) return false;
  const { lines, lineLength } = extent;
  const start = offset.phase === Phase.Runtime ? uint(0) : offset.code;
  const step = stride.phase === Phase.Runtime ? uint(lineLength) : stride.code;
  const length = convert(array.parameters[0], U32);
  if (offset.phase === Phase.Override || stride.phase === Phase.Override || !isFolded(length))
    deferError(
      context,
      call,
      'the matrix reaches past the end of the array',
      negated(fitsArray(length, extent, start, step)),
    );
  const end =
    Number(offset.isConst && offset.constant.bits) +
    (stride.isConst ? Number(stride.constant.bits) : lineLength) * (lines - 1) +
    lineLength;
  return (
    isFolded(length) && end > array.length && `the matrix reaches to element ${end}, but the array has ${array.length}`
  );
}

/**
 * The offset and the stride in elements of the array, given that `perElement` of their units make one. Null after an
 * error.
 */
function positionOf(site: Site, array: Type, extent: Extent, perElement: number): Value[] | null {
  const { context, call, values } = site;
  const given = [1, values.length - 1].map((i) => concrete(context, values[i], call.arguments[i]));
  if (given.includes(BAD)) return null;
  const fault = (value: Value, message: string, test: (code: Expression) => Expression): string | false =>
    faultIf(context, call, [value], message, test);
  const byElement = (operator: Operator, code: Expression): Expression =>
    componentwise(operator, convert(code, U32), uint(perElement));
  const isInsideElement = (code: Expression): Expression =>
    compared(byElement(Operator.Modulo, code), Operator.NotEqual, 0);
  const least = extent.lineLength * perElement;
  const [offset, stride] = given.map(({ code, phase }) =>
    inPhase(perElement > 1 ? byElement(Operator.Divide, code) : convert(code, U32), phase),
  );
  const problem =
    (isSigned(given[0].type) &&
      fault(given[0], 'the offset cannot be negative', (code) => compared(code, Operator.Less, 0))) ||
    fault(given[1], `the stride must be at least ${least}`, (code) => compared(code, Operator.Less, least)) ||
    (perElement > 1 &&
      given
        .map((value) => fault(value, `the offset and the stride must be multiples of ${perElement}`, isInsideElement))
        .find(Boolean)) ||
    checkExtent(site, array, extent, offset, stride);
  if (problem) context.error(call, problem);
  return problem ? null : [offset, stride];
}

const TRANSFER_FORMS = {
  load: [
    '<T, row_major or col_major>(pointer to an array, offset, stride)',
    '<T>(pointer to an array, offset, isColumnMajor, stride)',
  ],
  store: [
    '<row_major or col_major>(pointer to an array, offset, matrix, stride)',
    '(pointer to an array, offset, matrix, isColumnMajor, stride)',
  ],
};

/** Whether the matrix lies by columns: a template argument says so, or else an argument before the stride. */
function layoutOf({ context, call, values }: Site, isLoad: boolean): CooperativeMatrixLayout | undefined {
  const templates = call.callee.templates?.slice(isLoad ? 1 : 0) ?? [];
  const count = (isLoad ? 3 : 4) + (templates.length === 0 ? 1 : 0);
  if (values.length !== count || templates.length > 1) return undefined;
  if (templates.length === 1)
    return Math.max(enumerant(context, templates[0], ['row_major', 'col_major'], 'a layout'), 0);
  const flag = values[count - 2];
  return flag.type === BOOL && flag.isConst ? Number(flag.constant.bits) : undefined;
}

function transfer(site: Site, isLoad: boolean): Value {
  const { context, call, values } = site;
  const [first] = call.callee.templates ?? [];
  const type = isLoad ? first && checkType(context, first) : values[2]?.type;
  const layout = layoutOf(site, isLoad);
  if (type === ERROR) return BAD;
  const array = pointee(site);
  const [{ view, code } = BAD] = values;
  const isShared = view?.space === StorageClass.StorageBuffer || view?.space === StorageClass.Workgroup;
  const holdsNumbers =
    array.kind === TypeKind.Array && isScalarOrVector(array.element) && array.element.scalar !== BOOL;
  if (
    !isMatrix(type) ||
    layout === undefined ||
    !isShared ||
    !holdsNumbers ||
    !(isLoad || view.mode & Mode.Write) ||
    !isIndex(values[1].type) ||
    !isIndex(values[values.length - 1].type)
  )
    return noOverload(site, TRANSFER_FORMS[isLoad ? 'load' : 'store']);
  const { element } = array;
  // Workgroup memory has no stated layout, so there the driver knows best what an element takes.
  const isPadded = element.length === 3 && view.space === StorageClass.StorageBuffer;
  const [lines, components] =
    layout === CooperativeMatrixLayout.RowMajorKHR ? [rowsOf(type), columnsOf(type)] : [columnsOf(type), rowsOf(type)];
  const extent = { lines, lineLength: Math.ceil((components * type.format.width) / 8 / wgslLayout(array).stride) };
  // The form with a boolean counts the bytes that are packed into an array of words.
  const countsBytes =
    values[values.length - 2].type === BOOL && type.format.width === 8 && element === shaderScalar(type);
  const [offset, stride] = positionOf(site, array, extent, countsBytes ? 4 : 1) ?? [];
  if (!offset) return BAD;
  if (isLoad) context.noteRead(view.root);
  else context.noteWrite(view.root);
  const steps: Expression[] = [];
  const place = pinned(code, steps);
  const given = [offset.code, ...(isLoad ? [] : [values[2].code]), stride.code];
  const access = withOperands(given, ([start, ...rest]) => {
    const step = rest.pop() as Expression;
    const length = once(lengthOf(array, place));
    const isSettled = !context.options.clampIndices || [length, start, step].every(isFolded);
    const [at, by] = isSettled ? [start, step] : clampedPosition(length, extent, start, step);
    const first = new Index(element, place, at);
    // SPIR-V counts a stride in the pointer's type, without the array's padding. So a padded vector is taken as four
    // scalars.
    const operands = [
      new Address(isPadded ? new Index(element.scalar, first, uint(0)) : first),
      ...rest,
      uint(layout),
      isPadded ? componentwise(Operator.Multiply, by, uint(4)) : by,
      new MemoryOperands(!isLoad),
    ];
    return new Operation(
      isLoad ? type : VOID,
      isLoad ? Op.CooperativeMatrixLoadKHR : Op.CooperativeMatrixStoreKHR,
      operands,
    );
  });
  return runtime(sequence([...steps, access]));
}

function multiply(site: Site, accumulates: boolean): Value {
  const { context, call, values } = site;
  const { templates } = call.callee;
  const [a, b, c] = values.map(({ type }) => type);
  const component = accumulates
    ? c?.scalar
    : templates?.length === 1
      ? matrixComponent(context, templates[0])
      : undefined;
  if (component === ERROR) return BAD;
  const areFactors =
    isMatrix(a) &&
    isMatrix(b) &&
    useOf(a) === CooperativeMatrixUse.MatrixAKHR &&
    useOf(b) === CooperativeMatrixUse.MatrixBKHR &&
    a.scalar === b.scalar &&
    columnsOf(a) === rowsOf(b);
  const result =
    areFactors &&
    component &&
    isFloat(component) === isFloat(a) &&
    subgroupMatrix(context, component, CooperativeMatrixUse.MatrixAccumulatorKHR, a.parameters[1], b.parameters[2]);
  if (!result || values.length !== (accumulates ? 3 : 2) || (accumulates && c !== result))
    return noOverload(site, [
      accumulates ? '(left<T, K, M>, right<T, N, K>, result<R, N, M>)' : '<R>(left<T, K, M>, right<T, N, K>)',
    ]);
  const signs = [a, b, result, result].reduce((mask, type, i) => mask | (Number(isSigned(type)) << i), 0);
  return runtime(
    new Operation(result, Op.CooperativeMatrixMulAddKHR, [
      values[0].code,
      values[1].code,
      values[2]?.code ?? zeroOf(result),
      new Word(signs),
    ]),
  );
}

function withScalar(onIntegers: Op, onFloats: Op): Builtin {
  const call = (site: Site): Value => {
    const [matrix, scalar] = site.values;
    if (site.values.length !== 2 || !isMatrix(matrix.type) || !converts(scalar.type, shaderScalar(matrix.type)))
      return noOverload(site, ['(a subgroup matrix, a scalar of its component type)']);
    const { type } = matrix;
    const value = converted(site.context, scalar, shaderScalar(type), site.call.arguments[1]);
    return value === BAD
      ? BAD
      : runtime(
          new Operation(type, isFloat(type) ? onFloats : onIntegers, [matrix.code, filledMatrix(type, value.code)]),
        );
  };
  return matrixBuiltin(call, false);
}

export const subgroupMatrixBuiltins = (): Builtins => ({
  subgroupMatrixLoad: matrixBuiltin((site) => transfer(site, true), true),
  subgroupMatrixStore: matrixBuiltin((site) => transfer(site, false), true),
  subgroupMatrixMultiply: matrixBuiltin((site) => multiply(site, false), true),
  subgroupMatrixMultiplyAccumulate: matrixBuiltin((site) => multiply(site, true), false),
  subgroupMatrixScalarAdd: withScalar(Op.IAdd, Op.FAdd),
  subgroupMatrixScalarSubtract: withScalar(Op.ISub, Op.FSub),
  subgroupMatrixScalarMultiply: withScalar(Op.IMul, Op.FMul),
});
