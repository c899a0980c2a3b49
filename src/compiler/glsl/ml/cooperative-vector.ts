import type { Span } from '../../../base/source.js';
import {
  Capability,
  ComponentType,
  CooperativeMatrixOperands,
  CooperativeVectorMatrixLayout,
  GlslStd,
  Op,
} from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { POISON } from '../../semantics/constants.js';
import { extract, math } from '../../semantics/operations.js';
import { Address, type Expression, isKnown, MemoryOperands, Operation, once, Word } from '../../semantics/tree.js';
import {
  ERROR,
  isFloat,
  isInteger,
  isScalarOrVector,
  isSigned,
  isSpecSized,
  reshaped,
  Trait,
  type Type,
  TypeKind,
  U32,
  VOID,
} from '../../semantics/types.js';
import { byKind, constants, fn, template } from '../builtins/define.js';
import { type BuiltinCall, Use } from '../check/builtin-call.js';
import { convertExplicitly } from '../check/constructors.js';
import type { Context } from '../check/context.js';
import type { GlslTemplate, TypeRules } from '../check/hooks.js';
import type { Family, Predeclared, TypeArgument } from '../check/records.js';
import { quoted } from '../check/type-names.js';
import { scaled, withOffsets } from './cooperative-matrix.js';
import { checkCount, componentArgument, differ, sizeArgument } from './type-arguments.js';

const GATE = ['GL_NV_cooperative_vector'];

const INTERPRETATIONS = {
  Float16: ComponentType.Float16NV,
  Float32: ComponentType.Float32NV,
  Float64: ComponentType.Float64NV,
  SignedInt8: ComponentType.SignedInt8NV,
  SignedInt16: ComponentType.SignedInt16NV,
  SignedInt32: ComponentType.SignedInt32NV,
  SignedInt64: ComponentType.SignedInt64NV,
  UnsignedInt8: ComponentType.UnsignedInt8NV,
  UnsignedInt16: ComponentType.UnsignedInt16NV,
  UnsignedInt32: ComponentType.UnsignedInt32NV,
  UnsignedInt64: ComponentType.UnsignedInt64NV,
  SignedInt8Packed: ComponentType.SignedInt8PackedNV,
  UnsignedInt8Packed: ComponentType.UnsignedInt8PackedNV,
  FloatE4M3: ComponentType.FloatE4M3NV,
  FloatE5M2: ComponentType.FloatE5M2NV,
};

/** Converts between two lists of as many components, of which at least one is a cooperative vector. */
const convertWhole: TypeRules['convert'] = (context, to, args, span) => {
  const [{ value }] = args;
  const [cooperative, other] = to.template === VECTOR ? [to, value.type] : [value.type, to];
  if (args.length > 1) return null;
  if (other.template === VECTOR)
    return reshaped(other, to.scalar) === to ? convertExplicitly(context, value, to.scalar, span) : null;
  if (other.kind !== TypeKind.Vector || other !== context.types.vector(cooperative.scalar, cooperative.parameters[0]))
    return null;
  // With a length that is yet to be specialised, the two are one type in SPIR-V.
  if (isSpecSized(to)) return new Operation(to, Op.CopyObject, [value]);
  const whole = once(value);
  const components = Array.from({ length: to.length }, (_, i) => extract(whole, i));
  return new Operation(to, Op.CompositeConstruct, components);
};

const operate: TypeRules['operate'] = (context, operator, left, right) => {
  const { type } = left.type.template === VECTOR ? left : right;
  if (type.traits & Trait.MlFloat) return null;
  if (left.type !== right.type) return operator === Operator.Multiply ? scaled(context, type, left, right) : null;
  const isBitwise = operator > Operator.Modulo && operator <= Operator.Xor && isInteger(type);
  return operator <= Operator.Divide || isBitwise ? componentwise(operator, left, right) : null;
};

const VECTOR: GlslTemplate = {
  name: 'coopvecNV',
  className: 'coopvec',
  mangledName: 'coopvec',
  kind: TypeKind.Extension,
  opcode: Op.TypeVectorIdEXT,
  capability: Capability.CooperativeVectorNV,
  hasComponents: true,
  construct: convertWhole,
  convert: convertWhole,
  operate,
  length: (_, type) => type.parameters[0],
};

function vectorType(context: Context, args: readonly TypeArgument[], span: Span): Type {
  const component =
    checkCount(context, args, 2, 2, 'coopvecNV<component, length>', span) && componentArgument(context, args[0]);
  if (!component) return ERROR;
  context.dialect.useVulkanMemoryModel(span);
  return context.types.instance(VECTOR, component, [sizeArgument(context, args[1], 'the length', 1)]);
}

/** These instructions point to a whole array, and take a byte offset into it. Null after an error. */
function arrayAddress(call: BuiltinCall, index: number, use: Use): Address | null {
  const { element } = call.args[index].type;
  // Only loads and stores take vectors, and they also take shared memory.
  const takesVectors = !(use & Use.BufferOnly);
  const isNumeric =
    isScalarOrVector(element) && !(element.traits & Trait.Bool) && (takesVectors || element.length === 1);
  if (!isNumeric)
    call.fail(
      index,
      `the elements of the buffer must be numbers${takesVectors ? ' or vectors' : ''}, not ${quoted(element)}`,
    );
  return isNumeric && call.checkMemory(index, use) ? new Address(call.args[index]) : null;
}

function checkEnumerants(call: BuiltinCall, layout: number, ...interpretations: number[]): boolean {
  const known: number[] = Object.values(INTERPRETATIONS);
  const misfit = interpretations.find((index) => !known.includes(call.constant(index) ?? 0));
  if (misfit !== undefined) call.fail(misfit, 'an interpretation must be one of the gl_ComponentType constants');
  const isLayout = (call.constant(layout) ?? 0) >>> 0 <= CooperativeVectorMatrixLayout.TrainingOptimalNV;
  if (!isLayout) call.fail(layout, 'the layout must be one of the gl_CooperativeVectorMatrixLayout constants');
  return isLayout && misfit === undefined;
}

function checkSizes(call: BuiltinCall, first: number): boolean {
  const [result, input] = call.args;
  const [rows, columns] = call.args.slice(first);
  const interpretation = call.constant(2);
  const isPacked =
    interpretation === ComponentType.SignedInt8PackedNV || interpretation === ComponentType.UnsignedInt8PackedNV;
  if (isKnown(rows) && differ(rows, result.type.parameters[0]))
    call.fail(first, `M must be the length of the result, ${quoted(result.type)}`);
  else if (interpretation !== null && !isPacked && isKnown(columns) && differ(columns, input.type.parameters[0]))
    call.fail(first + 1, `K must be the length of the input, ${quoted(input.type)}`);
  else if (isPacked && (isFloat(input.type) || input.type.format.width !== 32))
    call.fail(1, `a packed input must be a vector of ${quoted(U32)}`);
  else return true;
  return false;
}

function multiply(call: BuiltinCall, hasBias: boolean): Expression {
  const [{ type }, input] = call.args;
  const buffers = hasBias ? [3, 6] : [3];
  const sizes = hasBias ? 9 : 6;
  const operands: (Expression | null)[] = call.args
    .map((arg, i) => (buffers.includes(i) ? arrayAddress(call, i, Use.Read | Use.BufferOnly) : arg))
    .slice(1);
  if (
    !operands.every((operand) => operand !== null) ||
    !checkEnumerants(call, sizes + 2, 2, ...buffers.map((i) => i + 2)) ||
    !checkSizes(call, sizes)
  )
    return POISON;
  const mask =
    (isSigned(input.type) ? CooperativeMatrixOperands.MatrixBSignedComponentsKHR : 0) |
    (isSigned(type) ? CooperativeMatrixOperands.MatrixResultSignedComponentsKHR : 0);
  const opcode = hasBias ? Op.CooperativeVectorMatrixMulAddNV : Op.CooperativeVectorMatrixMulNV;
  return call.output(0, new Operation(type, opcode, mask ? [...operands, new Word(mask)] : operands));
}

function load(call: BuiltinCall): Expression {
  const [{ type }, , offset] = call.args;
  const address = arrayAddress(call, 1, Use.Read);
  return address
    ? call.output(0, new Operation(type, Op.CooperativeVectorLoadNV, [address, offset, new MemoryOperands(false)]))
    : POISON;
}

function store(call: BuiltinCall): Expression {
  const [vector, , offset] = call.args;
  const address = arrayAddress(call, 1, Use.Write);
  return address
    ? new Operation(VOID, Op.CooperativeVectorStoreNV, [address, offset, vector, new MemoryOperands(true)])
    : POISON;
}

function accumulateOuterProduct(call: BuiltinCall): Expression {
  const [a, b, , offset, stride, layout, interpretation] = call.args;
  if (a.type.scalar !== b.type.scalar)
    return call.fail(1, `both vectors must have the same component type, here ${quoted(a.type.scalar)}`);
  const address = arrayAddress(call, 2, Use.Write | Use.BufferOnly);
  if (!address || !checkEnumerants(call, 5, 6)) return POISON;
  return new Operation(VOID, Op.CooperativeVectorOuterProductAccumulateNV, [
    address,
    offset,
    a,
    b,
    layout,
    interpretation,
    stride,
  ]);
}

function accumulateSum(call: BuiltinCall): Expression {
  const [vector, , offset] = call.args;
  const address = arrayAddress(call, 1, Use.Write | Use.BufferOnly);
  return address ? new Operation(VOID, Op.CooperativeVectorReduceSumAccumulateNV, [address, offset, vector]) : POISON;
}

/** A core function on cooperative vectors of one type. `widest` is the widest float that it takes. */
function eachComponent(
  count: number,
  widest: number,
  float: GlslStd,
  signed: GlslStd | null = null,
  unsigned: GlslStd | null = null,
): Predeclared {
  const lower = (call: BuiltinCall): Expression => {
    const { type } = call.args[0];
    const misfit = call.args.findIndex((arg) => arg.type !== type);
    if (misfit >= 0) return call.fail(misfit, `this argument must be ${quoted(type)}, as the first is`);
    const instruction =
      type.traits & Trait.MlFloat ? null : byKind(type, type.format.width > widest ? null : float, signed, unsigned);
    return instruction === null
      ? call.fail(0, `'${call.name}' does not take components of ${quoted(type.scalar)}`)
      : math(instruction, type, call.args);
  };
  return fn(`auto (${new Array(count).fill('coopvec').join(', ')})`, lower, GATE);
}

export function cooperativeVectors(): Family {
  const operand = 'mem array, offset, const i32';
  const product = (operands: string): string =>
    `void (out coopvec, coopvec, const i32, ${operands}, const u32, const u32, const i32, const bool, u32)`;
  return {
    title: 'Machine learning',
    extensions: {
      [GATE[0]]: { summary: '`coopvecNV`: load, store, arithmetic, matrix products and the two training functions' },
    },
    names: {
      pattern: /^(?:coop[vV]ec|gl_ComponentType|gl_CooperativeVector)/,
      create: () => ({
        coopvecNV: template(vectorType, GATE),
        ...constants('gl_ComponentType*NV', INTERPRETATIONS, null),
        ...constants(
          'gl_CooperativeVectorMatrixLayout*NV',
          { RowMajor: 0, ColumnMajor: 1, InferencingOptimal: 2, TrainingOptimal: 3 },
          null,
        ),
        coopVecMatMulNV: withOffsets(product(operand), (call) => multiply(call, false), GATE),
        coopVecMatMulAddNV: withOffsets(product(`${operand}, ${operand}`), (call) => multiply(call, true), GATE),
        coopVecLoadNV: withOffsets('void (out coopvec, mem array, offset)', load, GATE),
        coopVecStoreNV: withOffsets('void (coopvec, mem array, offset)', store, GATE),
        coopVecOuterProductAccumulateNV: withOffsets(
          'void (coopvec, coopvec, mem array, offset, u32, const i32, const i32)',
          accumulateOuterProduct,
          GATE,
        ),
        coopVecReduceSumAccumulateNV: withOffsets('void (coopvec, mem array, offset)', accumulateSum, GATE),
      }),
    },
  };
}

/** Apart from the rest, so that calling `max` does not make all of those. */
export function cooperativeVectorMath(): Family {
  return {
    title: 'Machine learning',
    extensions: {},
    names: {
      fma: eachComponent(3, 64, GlslStd.Fma),
      exp: eachComponent(1, 32, GlslStd.Exp),
      log: eachComponent(1, 32, GlslStd.Log),
      tanh: eachComponent(1, 32, GlslStd.Tanh),
      atan: eachComponent(1, 32, GlslStd.Atan),
      step: eachComponent(2, 64, GlslStd.Step),
      min: eachComponent(2, 64, GlslStd.FMin, GlslStd.SMin, GlslStd.UMin),
      max: eachComponent(2, 64, GlslStd.FMax, GlslStd.SMax, GlslStd.UMax),
      clamp: eachComponent(3, 64, GlslStd.FClamp, GlslStd.SClamp, GlslStd.UClamp),
    },
  };
}
