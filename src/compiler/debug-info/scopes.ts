import type { Variable } from '../semantics/program.js';
import type { ScopeObserver } from '../semantics/scope-observer.js';
import { type Expression, Kind, rootOf } from '../semantics/tree.js';
import { innermost, Type } from '../semantics/types.js';

/** A block inside a function. Null stands for the function's own scope. */
export interface Scope {
  readonly parent: Scope | null;
  readonly at: number;
}

/** A statement or a declaration. */
export interface Step {
  readonly scope: Scope | null;
  /** Counts the statements that start before it. */
  readonly order: number;
  /** The first scope that opens in it, which for a loop is where its own code runs. */
  inner: Scope | null;
}

/**
 * What a front end has told of the source's scopes and names. One that tells nothing leaves only functions as scopes.
 */
export class Scopes implements ScopeObserver {
  /** By position. */
  readonly steps = new Map<number, Step>();
  readonly locals = new Map<Variable, Step>();
  readonly globals = new Set<Variable>();
  /** Where each global name is declared, and each struct. */
  readonly positions = new Map<string, number>();
  private readonly byDepth: (Scope | null)[] = [null, null];
  private last: Step | null = null;
  private count = 0;

  open(depth: number, at: number): void {
    this.byDepth[depth] = { parent: this.byDepth[depth - 1] ?? null, at };
    if (this.last) this.last.inner ??= this.byDepth[depth];
  }

  statement(depth: number, at: number): void {
    this.last = this.step(depth, at);
    this.count++;
  }

  declare(depth: number, name: string, at: number, meaning: Expression | Type | null): void {
    if (depth === 0 || meaning instanceof Type) this.positions.set(name, at);
    const root = meaning === null || meaning instanceof Type ? null : rootOf(meaning);
    if (root?.kind !== Kind.Reference) return;
    const { variable } = root;
    const { block, name: blockName } = innermost(variable.type);
    if (block && !this.positions.has(blockName)) this.positions.set(blockName, variable.at);
    if (depth === 0) this.globals.add(variable);
    else this.locals.set(variable, this.step(depth, at));
  }

  private step(depth: number, at: number): Step {
    const step = { scope: this.byDepth[depth] ?? null, order: this.count, inner: null };
    this.steps.set(at, step);
    return step;
  }
}
