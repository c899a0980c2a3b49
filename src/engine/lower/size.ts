// Calls that each call twice make a vast kernel of a small module, which counting can refuse before it is built.
import { Op } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import type { Unit } from '../../spirv/optimize/ir/unit.js';

/** The instructions of a function with all its calls inlined. A valid module has no recursion. */
export function inlinedSize(unit: Unit, entry: Id): number {
  const sizes = new Map<Id, number>();
  // A chain of calls can be deeper than the stack.
  const waiting = [entry];
  while (waiting.length > 0) {
    const id = waiting.pop() as Id;
    if (sizes.has(id)) continue;
    const body = unit.routine(id).blocks.flatMap((block) => block.body);
    const callees = body.filter(({ opcode }) => opcode === Op.FunctionCall).map(({ operands }) => operands[0]);
    const unknown = callees.filter((callee) => !sizes.has(callee));
    if (unknown.length > 0) for (const next of [id, ...unknown]) waiting.push(next);
    else
      sizes.set(
        id,
        callees.reduce((sum, callee) => sum + (sizes.get(callee) as number), body.length),
      );
  }
  return sizes.get(entry) as number;
}
