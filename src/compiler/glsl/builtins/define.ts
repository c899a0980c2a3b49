// Shorthands for writing records.

import { type BuiltIn, type Capability, type GlslStd, Op } from '../../../spirv/generated/enums.js';
import type { Version } from '../../../spirv/target.js';
import { componentwise, type Operator } from '../../semantics/arithmetic.js';
import { int, POISON, uint } from '../../semantics/constants.js';
import { operation, splat } from '../../semantics/operations.js';
import type { Constant, Expression, Needs, Operation } from '../../semantics/tree.js';
import { isFloat, isSigned, matrixOf, type Type, vectorOf } from '../../semantics/types.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Context } from '../check/context.js';
import { mathFolding } from '../check/folding.js';
import type { QualifierRule } from '../check/qualifiers.js';
import {
  type Gate,
  type Instantiate,
  type Lowering,
  Meaning,
  type Predeclared,
  type ValueRecord,
} from '../check/records.js';
import { Stages } from '../check/stages.js';
import { scalarNames } from '../check/type-names.js';
import { builtInVariable } from '../interface/builtin-variables.js';

export type Names = Record<string, Predeclared>;

/** A family's pattern, in parts. */
export const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

export function fn(signatures: string, lower: Lowering, gate: Gate = null): Predeclared {
  return { meaning: Meaning.Function, gate, builtins: [{ signatures, lower, gate }] };
}

/** A lowering that is an error in any other stage. */
export const onlyIn =
  (stages: Stages, lower: Lowering): Lowering =>
  (call) =>
    call.context.requireStage(stages, call.span, `'${call.name}'`) ? lower(call) : POISON;

/** One function whose overloads are lowered in different ways, or are behind different extensions. */
export function overloaded(...parts: Predeclared[]): Predeclared {
  const builtins = parts.flatMap((part) => (part.meaning === Meaning.Function ? part.builtins : []));
  return {
    meaning: Meaning.Function,
    gate: builtins.some(({ gate }) => !gate) ? null : builtins.flatMap(({ gate }) => gate ?? []),
    builtins,
  };
}

export const constant = (value: Constant, gate: Gate = null): Predeclared => ({
  meaning: Meaning.Value,
  gate,
  create: () => value,
});
export const qualifier = (rule: QualifierRule, gate: Gate = null): Predeclared => ({
  meaning: Meaning.Qualifier,
  gate,
  rule,
});
export const template = (instantiate: Instantiate, gate: Gate): Predeclared => ({
  meaning: Meaning.Template,
  gate,
  instantiate,
});
export const typeAlias = (type: Type, gate: Gate = null): Predeclared => ({ meaning: Meaning.Type, gate, type });

/** Integer constants whose names fill the `*` of `pattern`. */
export function constants(
  pattern: string,
  values: Readonly<Record<string, number>>,
  gate: Gate,
  isUnsigned = false,
): Names {
  const names: Names = {};
  for (const name in values)
    names[pattern.replace('*', name)] = constant((isUnsigned ? uint : int)(values[name]), gate);
  return names;
}

interface Conditions {
  readonly gate?: Gate;
  readonly needs?: Needs;
  readonly since?: Version;
  readonly stages?: Stages;
}

export const input = (
  name: string,
  type: Type,
  builtIn: BuiltIn,
  { stages = Stages.All, ...rule }: Conditions = {},
): ValueRecord => builtInVariable(name, type, builtIn, { inputOf: stages, ...rule });

export const needing = (capability: Capability, ...extensions: string[]): Needs => ({
  capabilities: [capability],
  extensions,
});

/** A word that is a statement by itself. */
export const statement = (stages: Stages, lower: (context: Context) => Expression, gate: Gate = null): Predeclared => ({
  meaning: Meaning.Statement,
  gate,
  stages,
  lower,
});

/** For the lowering of a call after which the invocation does not go on. */
export function terminating({ context, span }: BuiltinCall, instruction: Operation): Expression {
  context.strayTerminators.set(instruction, span);
  return instruction;
}

export function scalarAndVectors(scalar: Type, gate: Gate = null, [name, prefix] = scalarNames(scalar)): Names {
  const names: Names = { [name]: typeAlias(scalar, gate) };
  for (let length = 2; length <= 4; length++)
    names[`${prefix}vec${length}`] = typeAlias(vectorOf(scalar, length), gate);
  return names;
}

export function matrices(scalar: Type, gate: Gate = null, prefix = scalarNames(scalar)[1]): Names {
  const names: Names = {};
  for (let columns = 2; columns <= 4; columns++) {
    names[`${prefix}mat${columns}`] = typeAlias(matrixOf(scalar, columns, columns), gate);
    for (let rows = 2; rows <= 4; rows++)
      names[`${prefix}mat${columns}x${rows}`] = typeAlias(matrixOf(scalar, columns, rows), gate);
  }
  return names;
}

/** One instruction without side effects, on the arguments as they come. */
export const pure =
  (opcode: Op): Lowering =>
  ({ type, args }) =>
    operation(opcode, type, args);

export const bitcast = pure(Op.Bitcast);

export const std =
  (instruction: GlslStd): Lowering =>
  ({ context, type, args }) =>
    mathFolding(context, instruction, type, args);

/** Picks by the component type of `type`. */
export function byKind<Choice>(type: Type, float: Choice, signed: Choice, unsigned: Choice): Choice {
  return isFloat(type) ? float : isSigned(type) ? signed : unsigned;
}

/** An extended instruction for each kind of number, whose scalar arguments are repeated to the result's shape. */
export const stdEach =
  (float: GlslStd, signed = float, unsigned = float): Lowering =>
  ({ context, type, args }) =>
    mathFolding(
      context,
      byKind(type, float, signed, unsigned),
      type,
      args.map((arg) => splat(arg, type)),
    );

export const eachComponent =
  (operator: Operator): Lowering =>
  ({ args }) =>
    componentwise(operator, args[0], args[1]);
