// The notation for the signatures of builtins:
//
//   <T: real> T[N] (T[N], T); f32 (f32[3], out i32)
//
// Signatures are separated by semicolons. Type variables come first, each with the scalars and sets of scalars that it
// ranges over. A scalar has its format's name. `[N]` is a scalar or a vector, `[V]` a vector, both of any length, `[3]`
// a vector of that length and `[CxR]` a matrix. Any other word is a class: one of `CLASSES`, such as `array`, or the
// `className` of an extension's template. A class takes any type of its kind, and leaves the rest to the lowering, as
// do a result of `auto` and a last parameter of `...`.
//
// Before a parameter: `out`; `mem`, a place that is used where it lies; `const`, a constant or specialisation
// constant; and `literal`, a constant.

import { isNvMatrix, matrixOf, reshaped, SCALARS, type Type, TypeKind, VOID, vectorOf } from '../../semantics/types.js';
import { templateOf } from './hooks.js';
import type { Builtin } from './records.js';

export type Passing = 'in' | 'out' | 'mem' | 'const' | 'literal';

interface Pattern {
  readonly passing: Passing;
  readonly base: string;
  /** Nothing, a vector's length, or a matrix's columns and rows. Each is a digit or a variable. */
  readonly sizes: readonly string[];
}

export interface Signature {
  readonly variables: readonly (readonly [name: string, scalars: readonly Type[]])[];
  readonly result: Pattern;
  readonly parameters: readonly Pattern[];
  readonly isVariadic: boolean;
}

export interface Slot {
  readonly passing: Passing;
  /** The name of a class, where the parameter is not of one type. */
  readonly type: Type | string;
  /** What a lowering calls the parameter, where its position varies. */
  readonly role?: string;
}

/** A signature with its variables filled in. */
export interface Overload {
  /** `VOID` also for `auto`. */
  readonly result: Type;
  readonly parameters: readonly Slot[];
  readonly isVariadic: boolean;
}

/** A builtin whose parameters follow from its first argument, as an image's do, in more ways than the notation has. */
export interface ComputedBuiltin extends Builtin {
  readonly overloadsFor: (first: Type) => Overload[];
}

export const isComputed = (builtin: Builtin): builtin is ComputedBuiltin => 'overloadsFor' in builtin;

const SETS: Readonly<Record<string, string>> = {
  real: 'f32 f64 f16',
  signed: 'i32 i64 i16 i8',
  unsigned: 'u32 u64 u16 u8',
  integer: 'signed unsigned',
  number: 'real integer',
};

const CLASSES: Readonly<Record<string, TypeKind | null>> = {
  accelerationStructure: TypeKind.AccelerationStructure,
  any: null,
  array: TypeKind.Array,
  coopmat: TypeKind.CooperativeMatrix,
  coopmatNV: TypeKind.CooperativeMatrix,
  function: TypeKind.Function,
  hitObject: TypeKind.HitObject,
  rayQuery: TypeKind.RayQuery,
  string: TypeKind.String,
};

export function isInClass(type: Type, name: string): boolean {
  if (!(name in CLASSES)) return templateOf(type)?.className === name;
  if (type.kind !== (CLASSES[name] ?? type.kind)) return false;
  return type.kind !== TypeKind.CooperativeMatrix || name === 'any' || isNvMatrix(type) === (name === 'coopmatNV');
}

const isClass = (name: string): boolean => !SCALARS.some((scalar) => scalar.name === name);

function scalarNamed(name: string): Type {
  const scalar = SCALARS.find((each) => each.name === name);
  if (!scalar) throw new Error(`a signature names the unknown type '${name}'`);
  return scalar;
}

const scalarsIn = (names: string): Type[] =>
  names.split(' ').flatMap((name) => (name in SETS ? scalarsIn(SETS[name]) : [scalarNamed(name)]));

function parsePattern(text: string): Pattern {
  const [, passing = 'in', base, sizes] = /^(?:(\w+) )?(\w+)(?:\[(\w+)\])?$/.exec(text) ?? [];
  return { passing: passing as Passing, base, sizes: sizes ? sizes.split('x') : [] };
}

export function parseSignatures(text: string): Signature[] {
  const [, declared, rest] = /^(?:<(.*)> )?(.*)$/.exec(text) ?? [];
  const allVariables = (declared?.split(', ') ?? []).map((each) => [each[0], scalarsIn(each.slice(3))] as const);
  return rest.split('; ').map((signature) => {
    const [result, list] = signature.slice(0, -1).split(' (');
    const parameters = list
      .split(', ')
      .filter((each) => each !== '' && each !== '...')
      .map(parsePattern);
    const variables = allVariables.filter(([name]) => parameters.some(({ base }) => base === name));
    return { variables, result: parsePattern(result), parameters, isVariadic: list.endsWith('...') };
  });
}

/** Each size variable takes its value from the first argument that could give it one. */
function sizesFor({ parameters }: Signature, args: readonly Type[]): Map<string, number> {
  const sizes = new Map<string, number>();
  parameters.forEach((pattern, i) => {
    const arg = args[i];
    const isMatrix = arg?.kind === TypeKind.Matrix && pattern.sizes.length === 2;
    const given = isMatrix
      ? [arg.length, arg.element.length]
      : arg?.kind === TypeKind.Vector && !arg.table && pattern.sizes.length === 1
        ? [arg.length]
        : [];
    pattern.sizes.forEach((name, j) => {
      if (!sizes.has(name)) sizes.set(name, given[j] ?? (name === 'N' ? 1 : 2));
    });
  });
  return sizes;
}

const isAnyVector = (pattern?: Pattern): boolean => pattern?.sizes[0] === 'N' || pattern?.sizes[0] === 'V';

/** Every overload of a signature that has the shapes of `args`, as far as it can have them. */
export function overloadsFor(
  signature: Signature,
  args: readonly Type[],
  isAvailable: (scalar: Type) => boolean,
): Overload[] {
  const sizes = sizesFor(signature, args);
  const long = args.find(
    ({ kind, table }, i) => table && kind === TypeKind.Vector && isAnyVector(signature.parameters[i]),
  );
  let choices: Readonly<Record<string, Type>>[] = [{}];
  for (const [name, scalars] of signature.variables) {
    choices = choices.flatMap((choice) => scalars.filter(isAvailable).map((scalar) => ({ ...choice, [name]: scalar })));
  }
  return choices.map((choice) => {
    const typeOf = (pattern: Pattern): Type => {
      const scalar = choice[pattern.base] ?? scalarNamed(pattern.base);
      if (long && isAnyVector(pattern)) return reshaped(long, scalar);
      const [length = 1, rows] = pattern.sizes.map((name) => Number(name) || (sizes.get(name) ?? 1));
      return rows ? matrixOf(scalar, length, rows) : vectorOf(scalar, length);
    };
    const { result, parameters, isVariadic } = signature;
    return {
      result: result.base === 'void' || result.base === 'auto' ? VOID : typeOf(result),
      parameters: parameters.map((pattern) => ({
        passing: pattern.passing,
        type: !choice[pattern.base] && isClass(pattern.base) ? pattern.base : typeOf(pattern),
      })),
      isVariadic,
    };
  });
}
