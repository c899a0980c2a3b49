import { Decoration, Op } from '../../generated/enums.js';
import type { Node, Routine } from './node.js';
import type { Unit } from './unit.js';

function addNamed(unit: Unit, { ids, operands }: Node, found: Routine[]): void {
  for (let i = 0; i < ids.length; i++)
    if (unit.find(operands[ids[i]])?.opcode === Op.Function) found.push(unit.routine(operands[ids[i]]));
}

/** The functions that one calls or has as operands, once for each time. */
export function functionsNamedBy(unit: Unit, routine: Routine): Routine[] {
  const found: Routine[] = [];
  routine.forEachNode((node) => addNamed(unit, node, found));
  return found;
}

/** Entry points, linked functions, and whatever else is named from outside any function. */
export function rootFunctions(unit: Unit): Set<Routine> {
  const found = unit.routines.filter(({ header }) => header.decoration(Decoration.LinkageAttributes));
  for (const node of [...unit.preamble, ...unit.globals, ...unit.trailer]) addNamed(unit, node, found);
  return new Set(found);
}

export interface CallOrder {
  readonly order: Routine[];
  /** At least one function of each cycle. */
  readonly recursive: Set<Routine>;
  readonly uses: Map<Routine, number>;
}

export function calleesFirst(unit: Unit, roots: Iterable<Routine>): CallOrder {
  const found: CallOrder = { order: [], recursive: new Set(), uses: new Map() };
  const open = new Set<Routine>();
  const path: [Routine | null, Routine[]][] = [[null, [...roots]]];
  while (path.length > 0) {
    const [routine, callees] = path[path.length - 1];
    const callee = callees.pop();
    if (callee) {
      if (open.has(callee)) found.recursive.add(callee);
      if (!found.uses.has(callee)) {
        open.add(callee);
        path.push([callee, functionsNamedBy(unit, callee)]);
      }
      found.uses.set(callee, (found.uses.get(callee) ?? 0) + 1);
    } else {
      path.pop();
      if (routine && open.delete(routine)) found.order.push(routine);
    }
  }
  return found;
}
