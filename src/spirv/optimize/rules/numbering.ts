import { Decoration } from '../../generated/enums.js';
import { isPure, loadsFixedMemory } from '../ir/effects.js';
import type { Block, Node } from '../ir/node.js';
import type { RuleMaker } from './rule.js';

function hashOf({ opcode, type, operands }: Node): number {
  let hash = opcode + (type << 9);
  for (let i = 0; i < operands.length; i++) hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) + operands[i];
  return hash & 0x3fff_ffff;
}

const isSame = (a: Node, b: Node): boolean =>
  a.opcode === b.opcode &&
  a.type === b.type &&
  a.operands.length === b.operands.length &&
  a.operands.every((word, i) => word === b.operands[i]);

/** Uses a value again in place of computing it again. */
export const numberValues: RuleMaker = ({ unit, isAvailable }) => {
  // In structured order, a value that is out of reach is seldom in reach again, so only the latest is kept.
  const latest = new Map<number, Node>();
  return (node) => {
    if (!isPure(unit, node) && !loadsFixedMemory(unit, node)) return 0;
    const hash = hashOf(node);
    const earlier = latest.get(hash);
    if (earlier && isSame(earlier, node) && isAvailable(earlier, node.block as Block)) return earlier.result;
    if (!node.decoration(Decoration.RelaxedPrecision)) latest.set(hash, node);
    return 0;
  };
};
