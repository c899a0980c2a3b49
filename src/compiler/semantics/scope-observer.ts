import type { Expression } from './tree.js';
import type { Type } from './types.js';

/**
 * Hears of the source's scopes, which the typed tree leaves out and a debugger wants. Globals are at depth 0, and a
 * function's parameters and outermost statements at depth 1.
 */
export interface ScopeObserver {
  /** A scope inside a function starts. */
  open(depth: number, at: number): void;
  statement(depth: number, at: number): void;
  declare(depth: number, name: string, at: number, meaning: Expression | Type | null): void;
}
