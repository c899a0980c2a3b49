import { Op, StorageClass } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import { Holds } from '../../types.js';
import { functionsNamedBy } from '../ir/calls.js';
import { isChain } from '../ir/effects.js';
import type { Node, Routine } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';
import { pruneInterfaces } from './dead-globals.js';

interface Private {
  /** The variable, then the pointers into it. */
  readonly pointers: Node[];
  user: Routine | null;
  canMove: boolean;
}

/** Makes a private variable a local of the one entry point that uses it, where it can become a value. */
export function localiseVariables(unit: Unit): void {
  const privates = new Map<Id, Private>();
  for (const node of unit.globals) {
    const isPrivate = node.opcode === Op.Variable && node.operands[0] === StorageClass.Private;
    if (
      isPrivate &&
      !node.isPinned &&
      !(unit.types.get(node.type).element.holds & (Holds.Opaque | Holds.LogicalPointer))
    )
      privates.set(node.result, { pointers: [node], user: null, canMove: true });
  }
  if (privates.size === 0) return;
  const variables = [...privates.values()];
  const noteUses = (node: Node, routine: Routine | null): void => {
    for (const at of node.ids) {
      const used = privates.get(node.operands[at]);
      if (!used) continue;
      const isAccess = at === 0 && (node.opcode === Op.Load || node.opcode === Op.Store || isChain(node));
      used.canMove &&= isAccess && (used.user ?? routine) === routine;
      used.user = routine;
      if (!isChain(node)) continue;
      privates.set(node.result, used);
      used.pointers.push(node);
    }
  };
  for (const routine of unit.routines) routine.forEachNode((node) => noteUses(node, routine));
  for (const node of [...unit.globals, ...unit.trailer]) noteUses(node, null);
  const called = new Set(unit.routines.flatMap((routine) => functionsNamedBy(unit, routine)));
  const entryPoints = new Set(unit.outline.entryPoints.map((entryPoint) => entryPoint.function));
  const moved = new Set<Id>();
  for (const { pointers, user, canMove } of variables) {
    if (!canMove || !user || called.has(user) || !entryPoints.has(user.id)) continue;
    for (const node of pointers)
      node.type = unit.pool.pointer(StorageClass.Function, unit.types.get(node.type).element.id);
    pointers[0].operands[0] = StorageClass.Function;
    user.variables.push(pointers[0]);
    moved.add(pointers[0].result);
  }
  unit.globals = unit.globals.filter(({ result }) => !moved.has(result));
  pruneInterfaces(unit, (id) => !moved.has(id));
}
