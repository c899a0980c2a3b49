import { Op, StorageClass } from '../../spirv/generated/enums.js';
import { isPlainAccess, isRemovable, rootOf } from '../ir/effects.js';
import type { Node, Routine } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';

/** Removes values that no effect depends on, and stores to locals that nothing reads. */
export function removeDeadCode(unit: Unit, routine: Routine): void {
  const walk = unit.newWalk();
  const pending: Node[] = [];
  const storesTo = new Map<Node, Node[]>();
  const keep = (node: Node | undefined): void => {
    if (!node || node.mark === walk) return;
    node.mark = walk;
    pending.push(node);
  };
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
  while (pending.length > 0) {
    const node = pending.pop() as Node;
    const { opcode, ids, operands } = node;
    for (let i = 0; i < ids.length; i++) keep(unit.find(operands[ids[i]]));
    if (opcode === Op.Variable) for (const store of storesTo.get(node) ?? []) keep(store);
  }
  const sweep = (nodes: Node[]): Node[] => {
    const kept = nodes.filter(({ mark }) => mark === walk);
    unit.changes += nodes.length - kept.length;
    return kept;
  };
  routine.variables = sweep(routine.variables);
  for (const block of routine.blocks) {
    block.phis = sweep(block.phis);
    block.body = sweep(block.body);
  }
}
