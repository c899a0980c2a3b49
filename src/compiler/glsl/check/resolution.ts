// Overload resolution.
//
// An overload is viable if every argument converts to its parameter, and each conversion has a cost. One overload is
// better than another if no argument costs it more and some argument costs it less. A call means the overload that is
// better than all the others, and is ambiguous if there is none.
//
// A builtin's signatures are generic, so they are expanded into overloads only for the shapes of the arguments at hand.
// The viable ones are remembered by the argument types, since a shader makes the same calls many times.

import type { Note } from '../../../base/diagnostics.js';
import { bestOverloads, type Viable } from '../../semantics/overloads.js';
import { Direction } from '../../semantics/program.js';
import { F64, FIRST_COMPILE_TYPE_ID, isInteger, type Type, TypeKind, VOID } from '../../semantics/types.js';
import { conversionCost, convertsToUnsigned, IMPOSSIBLE } from './conversions.js';
import type { Dialect } from './dialect.js';
import type { Builtin } from './records.js';
import type { UserFunction } from './scopes.js';
import {
  isComputed,
  isInClass,
  type Overload,
  overloadsFor,
  parseSignatures,
  type Signature,
  type Slot,
} from './signatures.js';
import { typeName } from './type-names.js';

export interface Candidate {
  readonly overload: Overload;
  readonly builtin: Builtin | null;
  readonly user: UserFunction | null;
}

/** What has been worked out about one builtin. It holds no type that belongs to a compile. */
interface Memo {
  readonly signatures: readonly Signature[];
  readonly viable: Map<string, Viable<Candidate>[]>;
}

const MOST_REMEMBERED_CALLS = 500;
const MOST_CANDIDATES_SHOWN = 3;
const memos = new WeakMap<Builtin, Memo>();

function memoOf(builtin: Builtin): Memo {
  let memo = memos.get(builtin);
  if (!memo) {
    memo = { signatures: isComputed(builtin) ? [] : parseSignatures(builtin.signatures), viable: new Map() };
    memos.set(builtin, memo);
  }
  return memo;
}

function slotCost(dialect: Dialect, { type, passing }: Slot, arg: Type): number {
  if (typeof type === 'string') return isInClass(arg, type) ? 0 : IMPOSSIBLE;
  if (passing === 'mem') return arg === type ? 0 : IMPOSSIBLE;
  return passing === 'out' ? conversionCost(dialect, type, arg) : conversionCost(dialect, arg, type);
}

function fitsCount({ parameters, isVariadic }: Overload | Signature, count: number): boolean {
  return count === parameters.length || (isVariadic && count > parameters.length);
}

function viableOf(dialect: Dialect, candidates: readonly Candidate[], args: readonly Type[]): Viable<Candidate>[] {
  return candidates
    .filter(({ overload }) => fitsCount(overload, args.length))
    .map((candidate) => ({
      candidate,
      costs: args.map((arg, i) =>
        i < candidate.overload.parameters.length ? slotCost(dialect, candidate.overload.parameters[i], arg) : 0,
      ),
    }))
    .filter(({ costs }) => !costs.includes(IMPOSSIBLE));
}

function builtinCandidates(
  dialect: Dialect,
  builtin: Builtin,
  signatures: readonly Signature[],
  args: readonly Type[],
): Candidate[] {
  const isAvailable = (scalar: Type): boolean => {
    if (args.some((arg) => arg.scalar === scalar)) return true;
    if (scalar === F64) return dialect.hasDouble;
    return scalar.format.width === 64 && isInteger(scalar) ? dialect.hasInt64 : !(scalar.traits & dialect.storageOnly);
  };
  const overloads = isComputed(builtin)
    ? builtin.overloadsFor(args[0] ?? VOID)
    : signatures.flatMap((signature) => overloadsFor(signature, args, isAvailable));
  return overloads.map((overload) => ({ overload, builtin, user: null }));
}

/**
 * The best overloads of a builtin. A type of the compile's own can only match by its class, so that is all the key
 * holds.
 */
function viableBuiltins(dialect: Dialect, builtin: Builtin, args: readonly Type[], key: string): Viable<Candidate>[] {
  const memo = memoOf(builtin);
  let viable = memo.viable.get(key);
  if (!viable) {
    const signatures = memo.signatures.filter((signature) => fitsCount(signature, args.length));
    // A builtin converts no long vector.
    const all = viableOf(dialect, builtinCandidates(dialect, builtin, signatures, args), args).filter(({ costs }) =>
      costs.every((cost, i) => cost === 0 || !args[i].table),
    );
    const best = bestOverloads(all);
    viable = all.filter(({ candidate }) => best.includes(candidate));
    const isLong = args.some(({ kind, table }) => kind === TypeKind.Vector && table);
    if (!isLong && memo.viable.size < MOST_REMEMBERED_CALLS) memo.viable.set(key, viable);
  }
  return viable;
}

function userCandidate(user: UserFunction): Candidate {
  const { result, parameters } = user.definition;
  // An `inout` argument is converted both ways, and no implicit conversion has a way back.
  const slots = parameters.map(
    ({ direction, variable }): Slot => ({
      type: variable.type,
      passing: direction === Direction.In ? 'in' : direction === Direction.Out ? 'out' : 'mem',
    }),
  );
  return { overload: { result, parameters: slots, isVariadic: false }, builtin: null, user };
}

/** None if nothing fits, and several if the call is ambiguous. */
export function resolveCall(
  dialect: Dialect,
  users: readonly UserFunction[],
  builtins: readonly Builtin[],
  args: readonly Type[],
): Candidate[] {
  let viable = users.length > 0 ? viableOf(dialect, users.map(userCandidate), args) : [];
  if (builtins.length > 0) {
    let key = `${dialect.overloadKey * 2 + Number(convertsToUnsigned(dialect))}`;
    for (const { id, kind, template, parameters } of args)
      key += id < FIRST_COMPILE_TYPE_ID ? ` ${id}` : ` k${template?.name ?? kind}.${parameters.length}`;
    for (const builtin of builtins) {
      const found = viableBuiltins(dialect, builtin, args, key);
      viable = viable.length === 0 ? found : viable.concat(found);
    }
  }
  if (viable.length === 1) return [viable[0].candidate];
  const best = bestOverloads(viable);
  // Equal signatures are one overload, and the shader's own comes first.
  return best.length > 1 && best.every(({ overload }) => takeSameTypes(overload, best[0].overload)) ? [best[0]] : best;
}

const takeSameTypes = ({ parameters: a }: Overload, { parameters: b }: Overload): boolean =>
  a.length === b.length && a.every(({ type }, i) => type === b[i].type);

function spell(name: string, { parameters, isVariadic }: Overload): string {
  const slots = parameters.map(
    ({ passing, type }) => `${passing === 'out' ? 'out ' : ''}${typeof type === 'string' ? type : typeName(type)}`,
  );
  return `${name}(${[...slots, ...(isVariadic ? ['...'] : [])].join(', ')})`;
}

export function candidateNote(name: string, { overload, user }: Candidate, remark = ''): Note {
  const at = user?.definition.at;
  return {
    message: `candidate: ${spell(name, overload)}${remark}`,
    span: at ? { start: at, end: at + name.length } : undefined,
  };
}

/** Notes on the overloads that come nearest to fitting, with what keeps each from it. */
export function nearestCandidates(
  dialect: Dialect,
  name: string,
  users: readonly UserFunction[],
  builtins: readonly Builtin[],
  args: readonly Type[],
): Note[] {
  const candidates = [
    ...users.map(userCandidate),
    ...builtins.flatMap((builtin) => builtinCandidates(dialect, builtin, memoOf(builtin).signatures, args)),
  ];
  const scored = candidates.map((candidate) => {
    const { parameters } = candidate.overload;
    const costs = parameters.slice(0, args.length).map((slot, i) => slotCost(dialect, slot, args[i]));
    const surplus = fitsCount(candidate.overload, args.length) ? 0 : Math.abs(parameters.length - args.length);
    const distance = costs.reduce((sum, cost) => sum + (cost === IMPOSSIBLE ? 4 : Math.sign(cost)), surplus * 16);
    const remark =
      surplus > 0
        ? `, which takes ${parameters.length}`
        : `, whose parameter ${costs.indexOf(IMPOSSIBLE) + 1} does not fit`;
    return { distance, note: candidateNote(name, candidate, remark) };
  });
  const notes = new Map(scored.sort((a, b) => a.distance - b.distance).map(({ note }) => [note.message, note]));
  return [...notes.values()].slice(0, MOST_CANDIDATES_SHOWN);
}
