import { Op, StorageClass } from '../../generated/enums.js';
import { isPlainAccess, isRemovable, rootOf } from '../ir/effects.js';
import { Liveness } from '../ir/liveness.js';
import type { Node, Routine } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';

/** Removes values that no effect depends on, and stores to locals that nothing reads. */
export function removeDeadCode(unit: Unit, routine: Routine): void {
  const liveness = new Liveness(unit);
  const { keep, isLive } = liveness;
  const storesTo = new Map<Node, Node[]>();
  for (const variable of routine.variables)
    if (!variable.isPinned && variable.operands[0] === StorageClass.Function) storesTo.set(variable, []);
  for (const { body, terminator } of routine.blocks) {
    for (const node of body) {
      const stores = node.opcode === Op.Store && isPlainAccess(node) && storesTo.get(rootOf(unit, node.operands[0]));
      if (stores) stores.push(node);
      else if (!isRemovable(unit, node)) keep(node);
    }
    keep(terminator);
  }
  liveness.spread((node) => {
    if (node.opcode === Op.Variable) storesTo.get(node)?.forEach(keep);
  });
  const sweep = (nodes: Node[]): Node[] => {
    const kept = nodes.filter(isLive);
    unit.changes += nodes.length - kept.length;
    return kept;
  };
  routine.variables = sweep(routine.variables);
  for (const block of routine.blocks) {
    block.phis = sweep(block.phis);
    block.body = sweep(block.body);
  }
}
