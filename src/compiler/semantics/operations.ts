// Constructors of expressions. Each gives a constant if it can, else a specialisation constant, else code.
import { type GlslStd, Op } from '../../spirv/generated/enums.js';
import { defaultOf, filled, int, partOf, zeroOf } from './constants.js';
import { fold } from './fold.js';
import { foldMath } from './fold-math.js';
import { keepInMemory } from './program.js';
import {
  Conditional,
  type Constant,
  type Expression,
  Index,
  InstructionSet,
  isKnown,
  Kind,
  type Known,
  MemberOf,
  Operation,
  once,
  type Spec,
  Swizzle,
  Word,
} from './tree.js';
import {
  BOOL,
  hasFixedShape,
  isScalarOrVector,
  repeatsOnePart,
  reshaped,
  Trait,
  type Type,
  TypeKind,
  vectorOf,
} from './types.js';

const GLSL_STD = new InstructionSet('GLSL.std.450');
const NO_WORDS: readonly number[] = [];

/** Whether a shader's `OpSpecConstantOp` can hold the opcode. `UConvert` is left out, since SPIR-V 1.4 added it. */
function isSpecOpcode(opcode: Op): boolean {
  // biome-ignore format: a table
  switch (opcode) {
    case Op.SConvert: case Op.FConvert: case Op.SNegate: case Op.Not: case Op.IAdd: case Op.ISub: case Op.IMul:
    case Op.UDiv: case Op.SDiv: case Op.UMod: case Op.SRem: case Op.SMod:
    case Op.ShiftRightLogical: case Op.ShiftRightArithmetic: case Op.ShiftLeftLogical:
    case Op.BitwiseOr: case Op.BitwiseXor: case Op.BitwiseAnd:
    case Op.VectorShuffle: case Op.CompositeExtract: case Op.Select:
    case Op.LogicalOr: case Op.LogicalAnd: case Op.LogicalNot: case Op.LogicalEqual: case Op.LogicalNotEqual:
    case Op.IEqual: case Op.INotEqual: case Op.ULessThan: case Op.SLessThan: case Op.UGreaterThan: case Op.SGreaterThan:
    case Op.ULessThanEqual: case Op.SLessThanEqual: case Op.UGreaterThanEqual: case Op.SGreaterThanEqual:
      return true;
    default:
      return false;
  }
}

function onKnown(opcode: Op, type: Type, operands: readonly (Known | Word)[]): Expression {
  const values: Constant[] = [];
  let words = NO_WORDS;
  let spec: Spec | null = null;
  for (const operand of operands) {
    if (operand.kind === Kind.Word) words = [...words, operand.value];
    else values.push(defaultOf(operand));
    if (operand.kind === Kind.Spec) spec = operand;
  }
  const canStayKnown = !spec || opcode === Op.CompositeConstruct || (isSpecOpcode(opcode) && !repeatsOnePart(type));
  const value = canStayKnown ? fold(opcode, type, values, words) : null;
  if (!value) return new Operation(type, opcode, operands);
  return spec ? spec.table.specOperation(type, opcode, operands, value) : value;
}

/** An instruction that has no side effects. */
export function operation(opcode: Op, type: Type, operands: readonly Expression[]): Expression {
  for (let i = 0; i < operands.length; i++) {
    const { kind } = operands[i];
    if (kind > Kind.Spec && kind !== Kind.Word) return new Operation(type, opcode, operands);
  }
  return onKnown(opcode, type, operands as (Known | Word)[]);
}

export function math(instruction: GlslStd, type: Type, operands: readonly Expression[]): Expression {
  const isConstant =
    hasFixedShape(type) && operands.every((operand) => operand.kind === Kind.Constant && hasFixedShape(operand.type));
  const value = isConstant ? foldMath(instruction, type, operands as Constant[]) : null;
  return value ?? new Operation(type, Op.ExtInst, [GLSL_STD, new Word(instruction), ...operands]);
}

/**
 * `parts` are the composite's direct parts, or for a vector also shorter vectors. A cooperative type may have one,
 * which fills it.
 */
export function construct(type: Type, parts: readonly Expression[]): Expression {
  // An instruction can take vectors whole, but a constant needs its components.
  const needsCutting = type.kind === TypeKind.Vector && parts.length < type.length && parts.every(isKnown);
  return operation(
    Op.CompositeConstruct,
    type,
    needsCutting ? parts.flatMap((part) => (part.type.kind === TypeKind.Vector ? partsOf(part) : part)) : parts,
  );
}

/** Repeats a scalar through a vector or a cooperative type. Any other value is left as it is. */
export function splat(value: Expression, type: Type): Expression {
  if (value.type.kind !== TypeKind.Scalar || type.kind === TypeKind.Scalar) return value;
  if (repeatsOnePart(type)) return construct(reshaped(type, value.type), [value]);
  return construct(
    type.table ? reshaped(type, value.type) : vectorOf(value.type, type.length),
    new Array(type.length).fill(once(value)),
  );
}

/** A member, column, element or component. */
export function extract(base: Expression, index: number): Expression {
  const type = base.type.part(index);
  if (base.kind === Kind.Constant) return partOf(base, index);
  if (base.kind === Kind.Spec) {
    if (base.opcode !== Op.CompositeConstruct) return operation(Op.CompositeExtract, type, [base, new Word(index)]);
    return base.operands[repeatsOnePart(base.type) ? 0 : index];
  }
  if (base.kind === Kind.Swizzle) return extract(base.base, base.components[index]);
  return base.type.kind === TypeKind.Struct ? new MemberOf(type, base, index) : new Index(type, base, int(index));
}

export function partsOf(value: Expression): Expression[] {
  const base = once(value);
  const parts: Expression[] = [];
  for (let i = 0; i < base.type.length; i++) parts.push(extract(base, i));
  return parts;
}

/** The longest table that a specialisation constant can index and still give one. */
const LONGEST_SPEC_TABLE = 64;

export function subscript(base: Expression, index: Expression): Expression {
  const { type } = base;
  if (index.kind === Kind.Constant) return extract(base, Number(index.bits));
  if (base.kind === Kind.Swizzle) {
    const positions = construct(vectorOf(int(0).type, type.length), base.components.map(int));
    return subscript(base.base, subscript(positions, index));
  }
  const isSmallTable = isKnown(base) && isScalarOrVector(type.element) && type.length <= LONGEST_SPEC_TABLE;
  if (index.kind === Kind.Spec && isSmallTable && !repeatsOnePart(type) && !(type.traits & Trait.SpecSized)) {
    // SPIR-V cannot index by a specialisation constant, but it can choose by one.
    const isAt = (i: number): Expression => operation(Op.IEqual, BOOL, [index, filled(index.type, i)]);
    return partsOf(base).reduce((earlier, part, i) => select(isAt(i), part, earlier));
  }
  if (type.kind !== TypeKind.Vector) keepInMemory(base);
  return new Index(type.element, base, index);
}

export function swizzle(base: Expression, components: readonly number[]): Expression {
  const type = vectorOf(base.type.scalar, components.length);
  if (base.type.kind === TypeKind.Scalar) return splat(base, type);
  if (components.length === 1) return extract(base, components[0]);
  if (base.kind === Kind.Swizzle)
    return swizzle(
      base.base,
      components.map((i) => base.components[i]),
    );
  if (isKnown(base)) return operation(Op.VectorShuffle, type, [base, base, ...components.map((i) => new Word(i))]);
  return new Swizzle(type, base, components);
}

/** Chooses between scalars or vectors, and evaluates both. */
export function select(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  const { type } = whenTrue;
  return operation(Op.Select, type, [splat(condition, reshaped(type, BOOL)), whenTrue, whenFalse]);
}

/** Chooses between values of any type, and evaluates only the chosen one. */
export function conditional(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  const { type } = whenTrue;
  if (isKnown(condition) && isKnown(whenTrue) && isKnown(whenFalse)) {
    if (condition.kind === Kind.Constant) return condition.bits ? whenTrue : whenFalse;
    if (isScalarOrVector(type)) return select(condition, whenTrue, whenFalse);
  }
  return new Conditional(type, condition, whenTrue, whenFalse);
}

/** `&&` or `||`, which evaluates `right` only if it matters. */
export function shortCircuit(opcode: Op.LogicalAnd | Op.LogicalOr, left: Expression, right: Expression): Expression {
  if (isKnown(right)) return operation(opcode, BOOL, [left, right]);
  if (opcode === Op.LogicalAnd) return new Conditional(BOOL, left, right, zeroOf(BOOL));
  return new Conditional(BOOL, left, filled(BOOL, 1), right);
}
