// Tangled instructions, which is SPIR-V's name for those that several invocations must reach together: barriers,
// subgroup operations, derivatives and whatever works on a cooperative matrix.
//
// Some matrix functions take a callback, and call it for one element at a time on whichever invocation holds it. Such a
// callback may not be tangled, nor may anything that it calls. Its callees need not have bodies yet where it is passed,
// so the checker notes the first tangled operation of every function, and follows the calls at the end.

import type { Span } from '../../../base/source.js';
import type { FunctionDefinition } from '../../semantics/program.js';
import type { Context } from './context.js';

const TANGLED_BUILTINS = new RegExp(
  '^(?:subgroup(?!MemoryBarrier)|barrier$|controlBarrier|coop[mM]at(?!GetCoordinate)|dFd|fwidth|textureQueryL[oO][dD]' +
    '|ballot|(?:read|readFirst|any|all|min|max|add|swizzle|write)Invocation)',
);

export function noteTangle(context: Context, span: Span, what: string): void {
  const { at } = context.currentFunction;
  if (!context.tangles.has(at)) context.tangles.set(at, { what, span: { start: span.start, end: span.end } });
}

export function noteBuiltin(context: Context, name: string, span: Span): void {
  if (TANGLED_BUILTINS.test(name)) noteTangle(context, span, `'${name}'`);
}

/** Checks a callback and all that it calls, once every body has been read. `span` is where it is passed. */
export function requireUntangled(context: Context, callback: FunctionDefinition, span: Span): void {
  context.atLink(() => {
    const reached = new Set([callback]);
    for (const definition of reached) {
      for (const callee of definition.callees.keys()) reached.add(callee);
      const tangle = context.tangles.get(definition.at);
      if (!tangle) continue;
      context.error(
        tangle.span,
        `${tangle.what} needs other invocations, but '${callback.name}' runs for one element at a time`,
        [{ message: `'${callback.name}' is passed here`, span }],
      );
    }
  });
}
