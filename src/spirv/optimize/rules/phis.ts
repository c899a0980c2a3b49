import { Op } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import type { Block, Node } from '../ir/node.js';
import { isFixed } from '../ir/pool.js';
import type { RuleMaker, Walk } from './rule.js';

/** The only value that can arrive, apart from the phi itself and undefined ones. */
function onlyValue({ unit, isAvailable, mayBranch }: Walk, { result, type, operands }: Node, block: Block): Id {
  let only = 0;
  let isSeen = false;
  let isOnEveryEdge = true;
  for (let i = 0; i < block.predecessors.length; i++) {
    const from = block.predecessors[i];
    const value = operands[2 * i];
    if (value === result) continue;
    if (unit.node(value).opcode === Op.Undef || !mayBranch(from, block)) isOnEveryEdge &&= !from.isReachable;
    else if (only !== 0 && only !== value) return 0;
    else {
      only = value;
      isSeen ||= from.index < block.index;
    }
  }
  if (only === 0) return unit.pool.undefined(type);
  const node = unit.node(only);
  // Another phi of the same block has the value of this round, not the one that arrives.
  return isOnEveryEdge || isFixed(node) || (isSeen && node.block !== block && isAvailable(node, block)) ? only : 0;
}

/** Removes phis that choose nothing. */
export const removePhis: RuleMaker = (walk) => (node) =>
  node.opcode === Op.Phi ? onlyValue(walk, node, node.block as Block) : 0;
