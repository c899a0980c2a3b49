// Splits a local array or struct into a variable for each part, where all its indices are constants.
import { Op, StorageClass } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import { Holds, type Type } from '../../types.js';
import { isChain, isPlainAccess } from '../ir/effects.js';
import type { Node, Routine } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';

const MOST_PARTS = 128;

interface Aggregate {
  readonly variable: Node;
  readonly type: Type;
  readonly parts: (Node | undefined)[];
  isIndexed: boolean;
}

function findAggregates(unit: Unit, routine: Routine): Map<Id, Aggregate> {
  const found = new Map<Id, Aggregate>();
  for (const variable of routine.variables) {
    const type = unit.types.get(variable.type).element;
    const isAggregate = type.opcode === Op.TypeStruct || type.opcode === Op.TypeArray;
    const isPlain =
      !variable.isPinned && !(type.holds & (Holds.PhysicalPointer | Holds.LogicalPointer)) && unit.pool.canHold(type);
    if (isAggregate && isPlain && type.count > 0 && type.count <= MOST_PARTS)
      found.set(variable.result, { variable, type, parts: [], isIndexed: false });
  }
  if (found.size === 0) return found;
  routine.forEachNode((node) => {
    const { opcode, ids, operands } = node;
    for (let i = 0; i < ids.length; i++) {
      const aggregate = found.get(operands[ids[i]]);
      if (!aggregate) continue;
      const index = isChain(node) && operands.length > 1 ? Number(unit.pool.scalarOf(operands[1])) : -1;
      const isWhole = (opcode === Op.Load || opcode === Op.Store) && i === 0 && isPlainAccess(node);
      if (index >= 0 && index < aggregate.type.count && !node.isPinned) aggregate.isIndexed = true;
      else if (!isWhole) found.delete(operands[ids[i]]);
    }
  });
  for (const [id, { isIndexed }] of found) if (!isIndexed) found.delete(id);
  return found;
}

export function splitAggregates(unit: Unit, routine: Routine): void {
  const aggregates = findAggregates(unit, routine);
  if (aggregates.size === 0) return;
  const partTypes = ({ type }: Aggregate): Id[] => Array.from({ length: type.count }, (_, i) => type.part(i).id);
  const part = ({ parts, type, variable }: Aggregate, index: number): Id => {
    if (!parts[index]) {
      const pointer = unit.pool.pointer(StorageClass.Function, type.part(index).id);
      parts[index] = unit.value(Op.Variable, pointer, [StorageClass.Function], variable.place);
      routine.variables.push(parts[index]);
    }
    return parts[index].result;
  };
  routine.variables = routine.variables.filter(({ result }) => !aggregates.has(result));
  const initialisers = [...aggregates.values()].flatMap(({ variable: { result, operands } }) =>
    operands.length > 1 ? unit.effect(Op.Store, [result, operands[1]]) : [],
  );
  for (const block of routine.blocks) {
    const body: Node[] = [];
    const add = (node: Node): Id => body[body.push(node) - 1].result;
    for (const node of block.index === 0 ? initialisers.concat(block.body) : block.body) {
      const { opcode, operands, place } = node;
      const aggregate = node.ids[0] === 0 ? aggregates.get(operands[0]) : undefined;
      if (!aggregate) add(node);
      else if (opcode === Op.Store) {
        partTypes(aggregate).forEach((type, i) => {
          const value = add(unit.value(Op.CompositeExtract, type, [operands[1], i], place));
          add(unit.effect(Op.Store, [part(aggregate, i), value], place));
        });
      } else if (opcode === Op.Load) {
        const values = partTypes(aggregate).map((type, i) =>
          add(unit.value(Op.Load, type, [part(aggregate, i)], place)),
        );
        unit.rewrite(node, Op.CompositeConstruct, values);
        add(node);
      } else {
        const base = part(aggregate, Number(unit.pool.scalarOf(operands[1])));
        if (operands.length === 2) unit.forward(node.result, base);
        else {
          unit.rewrite(node, opcode, [base, ...operands.slice(2)]);
          add(node);
        }
      }
    }
    block.body = body;
  }
  routine.forEachNode(unit.resolveOperands);
}
