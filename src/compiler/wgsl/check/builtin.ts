// What the checker knows of a builtin function. The records in `builtins` plug in through the context.
import type { Call } from '../syntax/ast.js';
import type { Context } from './context.js';
import type { Value } from './values.js';

/** A call of a builtin, with its arguments loaded. */
export interface Site {
  readonly context: Context;
  readonly call: Call;
  readonly values: readonly Value[];
}

export interface Builtin {
  readonly call: (site: Site) => Value;
  readonly takesTemplates?: boolean;
  /** Its result need not be used. */
  readonly hasEffects?: boolean;
}
