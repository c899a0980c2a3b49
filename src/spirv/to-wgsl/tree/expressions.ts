// Makes expressions.
//
// SPIR-V lets a shader divide by a constant zero or index past the end of an array, and only the result is undefined.
// WGSL evaluates constant expressions as it compiles, and rejects the shader for the same thing. So wherever an operation
// has constants that WGSL might object to, one of them is deferred: it goes through a `let`, which is never a constant.
import { Expression, Form, type Helper, Phase, type Procedure, Space, Trait, type Variable } from './nodes.js';
import { BOOL, F16, I32, pointerTo, Shape, U32, vectorOf, type WgslType } from './types.js';

const NONE: readonly Expression[] = [];
const COMPONENTS = 'xyzw';

const latestPhase = (operands: readonly Expression[]): Phase =>
  operands.reduce((latest, { phase }) => Math.max(latest, phase), Phase.Const);
const isConstant = ({ phase }: Expression): boolean => phase === Phase.Const;

function operation(form: Form, type: WgslType, text: string, operands: readonly Expression[]): Expression {
  return new Expression(form, type, latestPhase(operands), text, operands);
}

const deferred = (value: Expression): Expression =>
  isConstant(value) ? new Expression(Form.Deferred, value.type, Phase.Runtime, '', [value]) : value;

/** The operands, with the first deferred if all are constants. */
const notAllConstant = (operands: readonly Expression[]): readonly Expression[] =>
  operands.length > 0 && operands.every(isConstant) ? operands.with(0, deferred(operands[0])) : operands;

/** The components of a constant that is written out. */
export function numbersOf(expression: Expression): number[] | undefined {
  const { form, type, operands, number } = expression;
  if (number !== undefined) return [number];
  if (form !== Form.Construct || type.shape !== Shape.Vector) return undefined;
  const parts = operands.map((part) => (part.type.scalar === type.scalar ? numbersOf(part) : undefined));
  if (!parts.every((part) => part !== undefined)) return undefined;
  const numbers = parts.flat();
  return numbers.length === type.count ? numbers : Array(type.count).fill(numbers[0] ?? 0);
}

/** Defers `a` if it and `b` are constants, unless each pair of their components is known to be allowed. */
export function within(a: Expression, isAllowed: (a: number, b: number) => boolean, b: Expression = a): Expression {
  if (!isConstant(a) || !isConstant(b)) return a;
  const [left, right] = [numbersOf(a), numbersOf(b)];
  return left && right && left.every((number, i) => isAllowed(number, right[i])) ? a : deferred(a);
}

/** For a vector, that number in each component. */
export function literal(type: WgslType, value: number): Expression {
  const scalar = new Expression(Form.Literal, type.scalar, Phase.Const, '', NONE, value);
  return type.shape === Shape.Scalar ? scalar : construct(type, [scalar]);
}

export const uint = (value: number): Expression => literal(U32, value);
export const zero = (type: WgslType): Expression =>
  type.shape === Shape.Scalar ? literal(type, 0) : construct(type, NONE);

export function nameOf(variable: Variable): Expression {
  const { space, type } = variable;
  const phase = space === Space.Const ? Phase.Const : space === Space.Override ? Phase.Override : Phase.Runtime;
  return new Expression(Form.Name, type, phase, '', NONE, variable);
}

export function isSame(a: Expression, b: Expression): boolean {
  const isAlike =
    a.form === b.form && a.text === b.text && Object.is(a.subject, b.subject) && a.type.name === b.type.name;
  return (
    a === b ||
    (isAlike &&
      a.size === b.size &&
      a.effects === Trait.None &&
      a.operands.every((operand, i) => isSame(operand, b.operands[i])))
  );
}

export function construct(type: WgslType, parts: readonly Expression[]): Expression {
  const isSplat =
    type.shape === Shape.Vector && parts.length === type.count && parts.every((part) => isSame(part, parts[0]));
  const phase = type.holdsSubgroupMatrix ? Phase.Runtime : latestPhase(parts);
  const traits = type.holdsSubgroupMatrix ? Trait.SubgroupMatrix : Trait.None;
  return new Expression(Form.Construct, type, phase, '', isSplat ? [parts[0]] : parts, null, traits);
}

/** A scalar becomes a vector with the length of `type`. A vector stays. */
export const splat = (value: Expression, { count }: WgslType): Expression =>
  value.type.count === count ? value : construct(vectorOf(value.type, count), [value]);

/** Converts each component. Between `i32` and `u32`, the bits stay. */
export function convert(value: Expression, scalar: WgslType): Expression {
  const { form, type, operands } = value;
  if (type.scalar === scalar) return value;
  const result = type.of(scalar);
  if (type.isInteger && scalar.isInteger) {
    const parts = numbersOf(value)?.map((number) => literal(scalar, scalar === I32 ? number | 0 : number >>> 0));
    if (parts) return parts.length === 1 ? parts[0] : construct(result, parts);
    if (form === Form.Construct && operands.length === 1 && operands[0].type === result) return operands[0];
  }
  return operation(Form.Construct, result, '', [deferred(value)]);
}

export const signed = (value: Expression): Expression => convert(value, I32);
export const unsigned = (value: Expression): Expression => convert(value, U32);

export const field = (base: Expression, name: string, type: WgslType): Expression =>
  operation(Form.Member, type, name, [base]);

export function swizzle(vector: Expression, components: readonly number[]): Expression {
  const { form, type, text, operands } = vector;
  if (components.length === type.count && components.every((component, i) => component === i)) return vector;
  if (form === Form.Member && operands[0].type.shape === Shape.Vector)
    return swizzle(
      operands[0],
      components.map((component) => COMPONENTS.indexOf(text[component])),
    );
  const result = vectorOf(type.scalar, components.length);
  if (
    form === Form.Construct &&
    vector.phase !== Phase.Runtime &&
    operands.every((part) => part.type === type.scalar)
  ) {
    const parts = components.map((component) => operands[component] ?? operands[0] ?? zero(type.scalar));
    return parts.length === 1 ? parts[0] : construct(result, parts);
  }
  return field(vector, components.map((component) => COMPONENTS[component]).join(''), result);
}

/** The first components of a vector or a scalar. */
export const leading = (vector: Expression, count: number): Expression => swizzle(vector, [0, 1, 2, 3].slice(0, count));

/** A member, an element, a column or a component. */
export function partOf(base: Expression, which: Expression | number): Expression {
  const { shape, members, element, count } = base.type;
  const index = typeof which === 'number' ? literal(I32, which) : which;
  const { number = -1 } = index;
  const isInside = number >= 0 && (number < count || count === 0) && number < 2 ** 31;
  if (isInside && shape <= Shape.Vector) return swizzle(base, [number]);
  if (base.form === Form.Construct && isInside && base.phase !== Phase.Runtime)
    return base.operands[number] ?? zero(base.type.part(number));
  if (shape === Shape.Struct) return field(base, members[number].name, members[number].type);
  return operation(Form.Index, element, '', [base, isInside ? literal(I32, number) : deferred(index)]);
}

export const partsOf = (base: Expression): Expression[] =>
  Array.from({ length: base.type.count }, (_, i) => partOf(base, i));

export const unary = (operator: '-' | '~', operand: Expression): Expression =>
  operation(Form.Unary, operand.type, operator, [deferred(operand)]);

const OPPOSITES: Readonly<Record<string, string>> = {
  '==': '!=',
  '!=': '==',
  '<': '>=',
  '>=': '<',
  '>': '<=',
  '<=': '>',
};

export function not(condition: Expression): Expression {
  const { form, type, text, operands, number } = condition;
  if (number !== undefined) return literal(BOOL, 1 - number);
  if (condition.is(Form.Unary, '!')) return operands[0];
  // With a NaN, neither an ordering nor its opposite holds.
  const canFlip =
    form === Form.Binary && text in OPPOSITES && (!operands[0].type.isFloat || text === '==' || text === '!=');
  return canFlip
    ? operation(Form.Binary, type, OPPOSITES[text], operands)
    : operation(Form.Unary, type, '!', [condition]);
}

export function addressOf(reference: Expression): Expression {
  return reference.is(Form.Unary, '*')
    ? reference.operands[0]
    : operation(Form.Unary, pointerTo(reference.type), '&', [reference]);
}

export const dereference = (pointer: Expression): Expression =>
  operation(Form.Unary, pointer.type.element, '*', [pointer]);

/** `type` is needed where it does not follow from the left operand. */
export function binary(operator: string, left: Expression, right: Expression, type = left.type): Expression {
  let second = right;
  if (operator === '<<' || operator === '>>') second = within(right, (count) => count < 32);
  else if ((operator === '/' || operator === '%') && type.isInteger) second = within(right, (divisor) => divisor !== 0);
  const isTest = operator in OPPOSITES || type.scalar === BOOL;
  return operation(
    Form.Binary,
    isTest ? type.of(BOOL) : type,
    operator,
    isTest ? [left, second] : notAllConstant([left, second]),
  );
}

const TRAITS: readonly (readonly [RegExp, Trait])[] = [
  [/^atomic/, Trait.Reads | Trait.Writes | Trait.Varies],
  [/Barrier$|UniformLoad$/, Trait.Writes | Trait.Barrier],
  [/^(dpd|fwidth|textureSample(Bias|Compare)?$)/, Trait.Derivative | Trait.Varies],
  [/^textureStore/, Trait.Writes],
  [/^subgroupMatrixStore/, Trait.Writes | Trait.SubgroupMatrix],
  [/^subgroupMatrix/, Trait.Reads | Trait.SubgroupMatrix],
  [/^(subgroup|quad)/, Trait.Subgroup | Trait.Varies],
];
const traitsByName = new Map<string, Trait>();

function traitsOf(name: string, [first]: readonly Expression[]): Trait {
  if (name === 'textureLoad') return first.type.name.endsWith('read_write>') ? Trait.Reads | Trait.Varies : Trait.None;
  const [stem] = name.split('<');
  if (!traitsByName.has(stem))
    traitsByName.set(stem, TRAITS.find(([pattern]) => pattern.test(stem))?.[1] ?? Trait.None);
  return traitsByName.get(stem) as Trait;
}

/** WGSL checks some arguments as soon as they are constants, whatever the others are. */
function checkedArguments(name: string, type: WgslType, given: readonly Expression[]): readonly Expression[] {
  const check = (at: number, isAllowed: (a: number, b: number) => boolean): readonly Expression[] =>
    given.with(at, within(given[at], isAllowed, given[at + 1]));
  // biome-ignore format: a table
  switch (name) {
    case 'clamp': return check(1, (low, high) => low <= high);
    case 'smoothstep': return check(0, (low, high) => low !== high);
    case 'ldexp': return check(1, (exponent) => exponent <= (type.scalar === F16 ? 16 : 128));
    case 'extractBits': case 'insertBits': return check(given.length - 2, (offset, count) => offset + count <= 32);
    default: return name.startsWith('subgroupShuffle') ? check(1, (lane) => lane >= 0 && lane < 128) : given;
  }
}

/** `origin` is the index of the instruction, for an error that is found later. */
export function builtin(name: string, type: WgslType, operands: readonly Expression[], origin = 0): Expression {
  const traits = traitsOf(name, operands);
  const checked = checkedArguments(name, type, operands);
  if (traits !== Trait.None) return new Expression(Form.Builtin, type, Phase.Runtime, name, checked, origin, traits);
  return operation(Form.Builtin, type, name, notAllConstant(checked));
}

export const select = (condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression =>
  builtin('select', whenTrue.type, [whenFalse, whenTrue, condition]);

export const bitcast = (value: Expression, type: WgslType): Expression =>
  value.type === type ? value : builtin(`bitcast<${type.name}>`, type, [value]);

export function call(callee: Procedure | Helper, type: WgslType, operands: readonly Expression[]): Expression {
  return new Expression(
    Form.Call,
    type,
    Phase.Runtime,
    '',
    operands,
    callee,
    'traits' in callee ? callee.traits : Trait.None,
  );
}

function unsplat(value: Expression): Expression {
  const { form, type, operands } = value;
  return form === Form.Construct && operands.length === 1 && operands[0].type === type.scalar ? operands[0] : value;
}

/** Arithmetic takes a scalar beside a vector, and so does `mix` for its last argument. */
function withoutSplats({ form, type, text }: Expression, operands: readonly Expression[]): readonly Expression[] {
  if (type.shape !== Shape.Vector) return operands;
  if (form === Form.Builtin && text === 'mix') return operands.with(2, unsplat(operands[2]));
  if (form !== Form.Binary || !'+-*/%'.includes(text) || operands.some((operand) => operand.type !== type))
    return operands;
  const right = unsplat(operands[1]);
  return [right === operands[1] ? unsplat(operands[0]) : operands[0], right];
}

/** The same operation on other operands, none of which has become a constant. */
export function rebuild(old: Expression, operands: readonly Expression[]): Expression {
  const { form, type, phase, text, subject, traits } = old;
  const [first] = operands;
  if (old.is(Form.Unary, '!')) return not(first);
  if (form === Form.Member && first.type.shape === Shape.Vector)
    return swizzle(
      first,
      [...text].map((letter) => COMPONENTS.indexOf(letter)),
    );
  if (form === Form.Construct && operands.length === 1 && type.isInteger && first.type.count === type.count)
    return convert(first, type.scalar);
  return new Expression(form, type, phase, text, withoutSplats(old, operands), subject, traits);
}
