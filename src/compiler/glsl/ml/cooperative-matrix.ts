import type { Span } from '../../../base/source.js';
import {
  Capability,
  CooperativeMatrixLayout,
  CooperativeMatrixOperands,
  CooperativeMatrixUse,
  Op,
  Scope,
} from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { POISON } from '../../semantics/constants.js';
import { conversionOpcode, convert } from '../../semantics/convert.js';
import { splat } from '../../semantics/operations.js';
import {
  Address,
  type Expression,
  Index,
  type Known,
  MemoryOperands,
  type Needs,
  Operation,
  TypeName,
  Word,
} from '../../semantics/tree.js';
import {
  ERROR,
  isFloat,
  isNvMatrix,
  isScalarOrVector,
  isSigned,
  reshaped,
  Trait,
  type Type,
  TypeKind,
  U32,
  VOID,
} from '../../semantics/types.js';
import { constants, fn, overloaded, template } from '../builtins/define.js';
import { asSize } from '../check/arrays.js';
import { type BuiltinCall, Use } from '../check/builtin-call.js';
import { convertExplicitly, restrictSpec } from '../check/constructors.js';
import type { Context, Operand } from '../check/context.js';
import { convertImplicitly } from '../check/conversions.js';
import type { TypeRules } from '../check/hooks.js';
import type { Family, Gate, Lowering, Predeclared, TypeArgument } from '../check/records.js';
import { INDEXING_64 } from '../check/selection.js';
import { noteTangle } from '../check/tangles.js';
import { quoted } from '../check/type-names.js';
import { checkCount, componentArgument, differ, isNot, same, sizeArgument } from './type-arguments.js';

export const MATRICES = ['GL_KHR_cooperative_matrix'];
export const MATRICES_2 = ['GL_NV_cooperative_matrix2'];
export const MAINTENANCE = ['GL_EXT_cooperative_matrix_maintenance1'];
const ARM_LAYOUTS = ['GL_ARM_cooperative_matrix_layouts'];

/** The parameters of a cooperative matrix type, by name. */
export function shapeOf({
  parameters: [scope, rows, columns, use],
}: Type): Record<'scope' | 'rows' | 'columns' | 'use', Known> {
  return { scope, rows, columns, use };
}

export const USE_CONVERSION: Needs = {
  capabilities: [Capability.CooperativeMatrixConversionsNV],
  extensions: ['SPV_NV_cooperative_matrix2'],
};

/** Of the two extensions that can change a matrix's use, the one that the shader asks for. */
export function useConversion({ dialect }: Context): Needs {
  return dialect.allows(MAINTENANCE) ? { capabilities: [Capability.CooperativeMatrixConversionsEXT] } : USE_CONVERSION;
}

/** How many elements each invocation holds. Outside a function, that counts as a specialisation constant. */
function matrixLength(context: Context, type: Type): Expression {
  const opcode = isNvMatrix(type) ? Op.CooperativeMatrixLengthNV : Op.CooperativeMatrixLengthKHR;
  const length = new Operation(U32, opcode, [new TypeName(type)]);
  return context.currentFunction === context.startUp ? asSize(context, length) : length;
}

function matrixType(context: Context, args: readonly TypeArgument[], span: Span): Type {
  const component =
    checkCount(context, args, 5, 5, 'coopmat<component, scope, rows, columns, use>', span) &&
    (args[0].type.kind === TypeKind.Intrinsic && !args[0].value ? args[0].type : componentArgument(context, args[0]));
  if (!component) return ERROR;
  context.dialect.useVulkanMemoryModel(span);
  return context.types.parameterised(TypeKind.CooperativeMatrix, component, [
    sizeArgument(context, args[1], 'the scope', Scope.Workgroup, Scope.Subgroup),
    sizeArgument(context, args[2], 'the number of rows', 1),
    sizeArgument(context, args[3], 'the number of columns', 1),
    sizeArgument(context, args[4], 'the use', 0, CooperativeMatrixUse.MatrixAccumulatorKHR),
  ]);
}

/** Reports, and gives false, if one cooperative matrix type cannot be converted to the other. */
export function checkMatrixConversion(context: Context, from: Type, to: Type, span: Span): boolean {
  const [a, b] = [shapeOf(from), shapeOf(to)];
  let reason: string | null = null;
  if (!same(a.scope, b.scope) || !same(a.rows, b.rows) || !same(a.columns, b.columns)) {
    reason = 'their scopes or sizes differ';
  } else if (isNvMatrix(from) !== isNvMatrix(to)) {
    reason = 'they belong to different extensions';
  } else if (a.use && !same(a.use, b.use)) {
    const [fromOperand, toOperand] = [a, b].map(({ use }) => isNot(use, CooperativeMatrixUse.MatrixAccumulatorKHR));
    const gate = fromOperand ? MAINTENANCE : [...MATRICES_2, ...MAINTENANCE];
    if (fromOperand && toOperand) reason = 'a use can only change to or from that of an accumulator';
    else context.dialect.require(gate, span, 'this change of the use of a matrix');
  }
  if (reason) context.error(span, `${quoted(from)} does not convert to ${quoted(to)}, since ${reason}`);
  return reason === null;
}

function convertMatrix(context: Context, value: Expression, to: Type, span: Span): Expression {
  const from = value.type;
  if (!checkMatrixConversion(context, from, to, span)) return POISON;
  return reshaped(from, to.scalar) === to ? convert(value, to) : changeUse(context, value, to);
}

export function changeUse(context: Context, value: Expression, to: Type): Operation {
  const from = value.type;
  // Only a conversion to or from a float can change the use on the way.
  const isOneStep = from.scalar !== to.scalar && (isFloat(from) || isFloat(to));
  if (isOneStep) return new Operation(to, conversionOpcode(from, to), [value]).needing(useConversion(context));
  return new Operation(to, Op.CooperativeMatrixConvertUseEXT, [convert(value, reshaped(from, to.scalar))]).needing(
    useConversion(context),
  );
}

function constructMatrix(context: Context, type: Type, args: readonly Operand[], span: Span): Expression {
  noteTangle(context, span, 'making a cooperative matrix');
  const [{ value }] = args;
  const intrinsic = [type, value.type].find(({ scalar }) => scalar.kind === TypeKind.Intrinsic);
  if (intrinsic && value.type !== type) {
    if (args.length === 1 && value.type === type.scalar) return new Operation(type, Op.CompositeConstruct, [value]);
    return context.error(span, `${quoted(intrinsic.scalar)} has no conversions`);
  }
  if (args.length === 1 && value.type.kind === TypeKind.CooperativeMatrix)
    return convertMatrix(context, value, type, span);
  if (args.length > 1 || value.type.kind !== TypeKind.Scalar)
    return context.error(span, 'a cooperative matrix is made from one scalar or one cooperative matrix');
  const component = convertExplicitly(context, value, type.scalar, span);
  return component === POISON ? POISON : restrictSpec(context, splat(component, type));
}

/** The product of a value of `type` and a scalar, in either order. Null for other operands. */
export function scaled(context: Context, type: Type, left: Expression, right: Expression): Expression | null {
  const [x, y] = [left, right].map((side) =>
    side.type === type ? side : convertImplicitly(context, side, type.scalar),
  );
  return x && y && componentwise(Operator.Multiply, x, y);
}

const operate: TypeRules['operate'] = (context, operator, left, right, span) => {
  const { type } = left.type.kind === TypeKind.CooperativeMatrix ? left : right;
  noteTangle(context, span, 'arithmetic on a cooperative matrix');
  if (type.traits & Trait.MlFloat || type.scalar.kind !== TypeKind.Scalar) return null;
  const isProduct = operator === Operator.Multiply;
  // A matrix takes only a factor of its own component type.
  if (left.type !== right.type)
    return isProduct && left.type.scalar === right.type.scalar ? scaled(context, type, left, right) : null;
  return operator <= Operator.Divide && !(isProduct && isNvMatrix(type)) ? componentwise(operator, left, right) : null;
};

/** A function whose `offset` parameters are 32 bits wide, or with an extension 64. */
export function withOffsets(signatures: string, lower: Lowering, gate: Gate): Predeclared {
  const lowerWide: Lowering = (call) => {
    call.require(INDEXING_64, 'an offset of 64 bits');
    return lower(call);
  };
  return overloaded(
    fn(signatures.replaceAll('offset', 'u32'), lower, gate),
    fn(signatures.replaceAll('offset', 'u64'), lowerWide, gate),
  );
}

/** The element that the argument after `buffer` picks from it. Null after an error. */
export function elementAddress(call: BuiltinCall, buffer: number, use: Use): Address | null {
  const { args } = call;
  return call.checkMemory(buffer, use)
    ? new Address(new Index(args[buffer].type.element, args[buffer], args[buffer + 1]))
    : null;
}

/** Of the buffer that a matrix is loaded from or stored to. */
export function checkElements(call: BuiltinCall): boolean {
  const { element } = call.args[1].type;
  if (isScalarOrVector(element) && !(element.traits & Trait.Bool) && [1, 2, 4].includes(element.length)) return true;
  call.fail(1, `the elements of the buffer must be numbers, or vectors of 2 or 4, not ${quoted(element)}`);
  return false;
}

function whyNotInterleaved(matrix: Type, order: CooperativeMatrixLayout, stride: number): string | null {
  if (![1, 2, 4].includes(stride)) return 'the stride of an interleaved layout must be 1, 2 or 4';
  const byRows = order === CooperativeMatrixLayout.RowBlockedInterleavedARM;
  const [height, width] = [4 * (byRows ? 1 : stride), (128 / matrix.format.width) * (byRows ? stride : 1)];
  const { rows, columns } = shapeOf(matrix);
  const fills = (size: Known, block: number): boolean => size.isSpec || Number(size.bits) % block === 0;
  return fills(rows, height) && fills(columns, width)
    ? null
    : `with this stride, the matrix must be made of whole blocks of ${height} by ${width}`;
}

/** Both take the matrix, the buffer, the element, the stride and the layout. */
function transfer(call: BuiltinCall, isStore: boolean): Expression {
  const [matrix, , , stride, layout] = call.args;
  if (!checkElements(call)) return POISON;
  const order = call.constant(4) ?? 0;
  const isInterleaved =
    order === CooperativeMatrixLayout.RowBlockedInterleavedARM ||
    order === CooperativeMatrixLayout.ColumnBlockedInterleavedARM;
  if (!isInterleaved && order !== 0 && order !== 1)
    return call.fail(4, 'the layout must be one of the gl_CooperativeMatrixLayout constants');
  const reason = isInterleaved && whyNotInterleaved(matrix.type, order, call.constant(3) ?? 1);
  if (reason) return call.fail(3, reason);
  const address = elementAddress(call, 1, isStore ? Use.Write : Use.Read);
  if (!address) return POISON;
  const needs = isInterleaved ? { capabilities: [Capability.CooperativeMatrixLayoutsARM] } : null;
  const rest = [layout, stride, new MemoryOperands(isStore)];
  if (isStore) return new Operation(VOID, Op.CooperativeMatrixStoreKHR, [address, matrix, ...rest]).needing(needs);
  return call.output(0, new Operation(matrix.type, Op.CooperativeMatrixLoadKHR, [address, ...rest]).needing(needs));
}

export function multiplyAdd(call: BuiltinCall): Expression {
  const matrices = call.args.slice(0, 3);
  const [a, b, c] = matrices.map(({ type }) => shapeOf(type));
  const misused = [a, b, c].findIndex(({ use }, i) => use && isNot(use, i));
  if (misused >= 0)
    return call.fail(misused, `this matrix must have the use gl_MatrixUse${['A', 'B', 'Accumulator'][misused]}`);
  if (differ(a.scope, b.scope) || differ(a.scope, c.scope))
    return call.fail(-1, 'the three matrices must have one scope');
  if (differ(a.columns, b.rows))
    return call.fail(1, 'the second matrix must have as many rows as the first has columns');
  if (differ(a.rows, c.rows) || differ(b.columns, c.columns))
    return call.fail(2, 'the accumulator must have the rows of the first matrix and the columns of the second');
  if (!a.use) return new Operation(matrices[2].type, Op.CooperativeMatrixMulAddNV, matrices);
  const given = call.constant(3) ?? 0;
  if (given & ~CooperativeMatrixOperands.SaturatingAccumulationKHR)
    return call.fail(3, 'the operands must be 0 or gl_MatrixOperandsSaturatingAccumulation');
  // The bits that mark signed components are in this order, with the result after the accumulator.
  const mask = [...matrices, matrices[2]].reduce(
    (bits, { type }, i) => (isSigned(type) ? bits | (1 << i) : bits),
    given,
  );
  return new Operation(
    matrices[2].type,
    Op.CooperativeMatrixMulAddKHR,
    mask ? [...matrices, new Word(mask)] : matrices,
  );
}

export function cooperativeMatrices(): Family {
  const interleaved = {
    Row: CooperativeMatrixLayout.RowBlockedInterleavedARM,
    Column: CooperativeMatrixLayout.ColumnBlockedInterleavedARM,
  };
  return {
    title: 'Machine learning',
    extensions: {
      [MATRICES[0]]: { summary: '`coopmat`: load, store, multiply-add, arithmetic, conversions and elements' },
      [ARM_LAYOUTS[0]]: { summary: 'two interleaved layouts for them' },
    },
    types: { [TypeKind.CooperativeMatrix]: { construct: constructMatrix, operate, length: matrixLength } },
    names: {
      coopmat: template(matrixType, MATRICES),
      ...constants('gl_MatrixUse*', { A: 0, B: 1, Accumulator: 2 }, MATRICES),
      ...constants('gl_CooperativeMatrixLayout*', { RowMajor: 0, ColumnMajor: 1 }, MATRICES),
      ...constants('gl_CooperativeMatrixLayout*BlockedInterleavedARM', interleaved, [...ARM_LAYOUTS, ...MATRICES]),
      ...constants(
        'gl_MatrixOperands*',
        { SaturatingAccumulation: CooperativeMatrixOperands.SaturatingAccumulationKHR },
        MATRICES,
      ),
      coopMatLoad: withOffsets(
        'void (out coopmat, mem array, offset, u32, const i32)',
        (call) => transfer(call, false),
        MATRICES,
      ),
      coopMatStore: withOffsets(
        'void (coopmat, mem array, offset, u32, const i32)',
        (call) => transfer(call, true),
        MATRICES,
      ),
      coopMatMulAdd: fn(
        'auto (coopmat, coopmat, coopmat); auto (coopmat, coopmat, coopmat, literal i32)',
        multiplyAdd,
        MATRICES,
      ),
    },
  };
}
