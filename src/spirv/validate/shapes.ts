// The vocabulary in which rules say what type an operand or a result must have.
import { Op } from '../generated/enums.js';
import { opcodeName } from '../grammar-names.js';
import { Kind, NO_TYPE, type Type, UNKNOWN_COUNT } from '../types.js';
import type { Stage } from './stages.js';
import type { Rule, Validator } from './validator.js';

export interface Shape {
  /** Completes "must be". */
  readonly text: string;
  readonly test: (type: Type, v: Validator) => boolean;
}

export const shape = (text: string, test: Shape['test']): Shape => ({ text, test });

const NOUNS: Readonly<Record<number, readonly string[]>> = {
  [Kind.Bool]: ['boolean'],
  [Kind.Int]: ['integer'],
  [Kind.Float]: ['float'],
  [Kind.Number]: ['number'],
  [Kind.Any]: ['number', 'boolean'],
};

const withArticle = (noun: string): string => `${/^[aeiou8]/.test(noun) ? 'an' : 'a'} ${noun}`;
const nounOf = (kind: Kind, widths: readonly number[], ending = ''): string =>
  `${widths.length > 0 ? `${widths.join('- or ')}-bit ` : ''}${NOUNS[kind].join(`${ending} or `)}${ending}`;
const isOf = (type: Type, kind: Kind, widths: readonly number[]): boolean =>
  (type.kind & kind) !== 0 && (widths.length === 0 || widths.includes(type.width));

export function scalar(kind: Kind, ...widths: number[]): Shape {
  return shape(withArticle(nounOf(kind, widths)), (type) => type.isScalar && isOf(type, kind, widths));
}

/** A scalar or a vector. */
export function several(kind: Kind, ...widths: number[]): Shape {
  return shape(
    `${withArticle(nounOf(kind, widths))} or a vector of them`,
    (type) => isOf(type, kind, widths) && !type.isCooperativeMatrix,
  );
}

/** A count of 0 stands for any. */
export function vector(count: number, kind: Kind, ...widths: number[]): Shape {
  const text = `a vector of ${count ? `${count} ` : ''}${nounOf(kind, widths, 's')}`;
  return shape(text, (type) => type.isVector && isOf(type, kind, widths) && (count === 0 || type.count === count));
}

/** A count of 0 stands for any. */
export function array(count: number, element: Shape): Shape {
  return shape(
    `an array${count ? ` of ${count}` : ''} in which each element is ${element.text}`,
    (type, v) =>
      type.opcode === Op.TypeArray && (count === 0 || countsAgree(type.count, count)) && element.test(type.element, v),
  );
}

export const ofOpcode = (text: string, ...opcodes: Op[]): Shape => shape(text, (type) => opcodes.includes(type.opcode));

export const either = (a: Shape, b: Shape): Shape =>
  shape(`${a.text}, or ${b.text}`, (type, v) => a.test(type, v) || b.test(type, v));

export const unsigned = (base: Shape): Shape =>
  shape(`${base.text}, unsigned`, (type, v) => base.test(type, v) && !type.isSigned);

/** Or a cooperative matrix, of the same kind of number unless another is given. */
export function orMatrix(base: Shape, kind?: Kind): Shape {
  const test: Shape['test'] = (type, v) =>
    type.isCooperativeMatrix ? (kind ? (type.kind & kind) !== 0 : base.test(type.scalar, v)) : base.test(type, v);
  return shape(`${base.text}, or a cooperative matrix`, test);
}

/** A count that is not known agrees with any. */
export const countsAgree = (a: number, b: number): boolean => a === b || a === UNKNOWN_COUNT || b === UNKNOWN_COUNT;

/** With as many components as the result has. */
export function likeResult(base: Shape): Shape {
  return shape(
    `${base.text}, with as many components as the result`,
    (type, v) => base.test(type, v) && type.count === v.result.count,
  );
}

export const BOOL = scalar(Kind.Bool);
export const INT = scalar(Kind.Int);
export const FLOAT = scalar(Kind.Float);
export const NUMBER = scalar(Kind.Number);
export const INT32 = scalar(Kind.Int, 32);
export const UINT32 = unsigned(INT32);
export const INT32_OR_64 = scalar(Kind.Int, 32, 64);
export const FLOAT32 = scalar(Kind.Float, 32);
export const BOOLS = several(Kind.Bool);
export const INTS = several(Kind.Int);
export const FLOATS = several(Kind.Float);
export const NUMBERS = several(Kind.Number);
export const PRIMITIVE = several(Kind.Any);
export const VEC2 = vector(2, Kind.Float, 32);
export const VEC3 = vector(3, Kind.Float, 32);
export const VEC4 = vector(4, Kind.Float, 32);
export const MAT4X3 = shape(
  'a matrix of 4 columns of 3 32-bit floats',
  (type, v) => type.opcode === Op.TypeMatrix && type.count === 4 && VEC3.test(type.element, v),
);
export const MATRIX = ofOpcode('a matrix', Op.TypeMatrix);
export const POINTER = shape('a pointer', (type) => type.isPointer);
export const TYPED_POINTER = ofOpcode('a typed pointer', Op.TypePointer);
export const UNTYPED_POINTER = ofOpcode('an untyped pointer', Op.TypeUntypedPointerKHR);
export const VALUE = shape('a value', (type) => type !== NO_TYPE && type.opcode !== Op.TypeVoid);
export const SAME = shape("of the result's type", (type, v) => type === v.result);
export const LIKE_FIRST = shape("of the first operand's type", (type, v) => type === v.type(0));
export const AS_WIDE = shape("of integers as wide and as many as the result's", (type, { result }) => {
  if (type === result) return true;
  if (type.kind !== Kind.Int || type.width !== result.width || type.isCooperativeMatrix || result.isCooperativeMatrix)
    return false;
  return type.count === result.count;
});
export const COMPONENT = shape("of the type of the result's components", (type, v) => type === v.result.scalar);

/** The shape of the result, if there is one, and of each operand that is there. A null stands for any. */
export function signature(result: Shape | null, ...operands: (Shape | null)[]): Rule {
  return (v) => {
    if (result) v.wantResult(result);
    for (let i = 0; i < operands.length && i < v.operands.length; i++) {
      const operand = operands[i];
      if (operand) v.want(i, operand);
    }
  };
}

export const onlyIn =
  (stages: Stage): Rule =>
  (v) =>
    v.demand(opcodeName(v.opcode), stages);

/** A rule that spirv-val does not have, so that breaking it is only a warning. */
export const advisory =
  (rule: Rule): Rule =>
  (v) =>
    v.advise(rule);

/** The same for a signature, which is an error in a module that is to be run or translated. */
export const advisoryTypes =
  (rule: Rule): Rule =>
  (v) =>
    v.adviseOnTypes(rule);
