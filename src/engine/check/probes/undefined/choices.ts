// Branches that only choose values. `sum == 0 ? 0 : 1 / sum` is a branch in the module, but it does no more than a
// select: an invocation that takes the wrong way gets a wrong number, which it may yet throw away. So an undefined
// condition is no fault there. It makes undefined whatever the ways bring to the block where they meet again.
import { isRemovable } from '../../../../spirv/optimize/ir/effects.js';
import { incoming } from '../../../../spirv/optimize/ir/flow.js';
import type { Block, Node } from '../../../../spirv/optimize/ir/node.js';
import { Holds } from '../../../../spirv/types.js';
import type { Value } from '../../../ir/nodes.js';
import { assemble, flatten } from '../../../lower/data.js';
import type { Lowering } from '../../../lower/lowering.js';
import type { Data } from '../../../lower/pointer.js';
import type { Probes } from '../probes.js';
import { requireCondition } from './uses.js';

/** A branch with more blocks than this counts as a use, which keeps the search in step with the kernel's size. */
const MOST_BLOCKS = 64;

interface Choice {
  /** The block that branches, and those on its ways. */
  readonly blocks: ReadonlySet<Block>;
  /** The phis where the ways meet, to which they bring different values. */
  readonly chosen: readonly Node[];
}

/** Follows the ways in the order of the code until only one block is ahead. */
function findChoice({ unit, typeParts }: Lowering, branch: Block): Choice | undefined {
  const blocks = new Set<Block>();
  let ahead = [branch];
  do {
    const [block, ...others] = ahead;
    const { successors, predecessors, body, index } = block;
    const isQuiet = (): boolean =>
      predecessors.every((from) => blocks.has(from)) && body.every((node) => isRemovable(unit, node));
    const goesOn = successors.length > 0 && successors.every((next) => next.index > index);
    if (!goesOn || blocks.size === MOST_BLOCKS || (block !== branch && !isQuiet())) return undefined;
    blocks.add(block);
    ahead = [...new Set([...others, ...successors])].sort((x, y) => x.index - y.index);
  } while (ahead.length > 1);
  const [{ phis, predecessors }] = ahead;
  const ways = predecessors.filter((from) => blocks.has(from));
  const chosen = phis.filter((phi) => new Set(ways.map(({ label }) => incoming(phi, label))).size > 1);
  const isPlain = ({ type: id }: Node): boolean => {
    const type = unit.types.get(id);
    return !typeParts.isStored(type) && !(type.holds & (Holds.Opaque | Holds.LogicalPointer));
  };
  return chosen.every(isPlain) ? { blocks, chosen } : undefined;
}

/** For each phi, the choices that decide it, by the block that branches. */
const choicesByPhi = (): Map<Node, Map<Block, Choice>> => new Map();

export function probeBranch(p: Probes, branch: Block, condition: Value): void {
  const choice = findChoice(p.l, branch);
  if (!choice) {
    requireCondition(p, condition);
    return;
  }
  const known = p.l.memo(choicesByPhi);
  for (const phi of choice.chosen) known.set(phi, (known.get(phi) ?? new Map()).set(branch, choice));
}

/** What a phi gets from a block, which is undefined if a condition that led there is. */
export function markChosen({ l }: Probes, phi: Node, from: Block, given: Data): Data {
  const conditions = [...(l.memo(choicesByPhi).get(phi) ?? [])]
    .filter(([, { blocks }]) => blocks.has(from))
    .map(([{ terminator }]) => l.value(terminator.operands[0]));
  if (conditions.length === 0) return given;
  const type = l.unit.types.get(phi.type);
  const parts = flatten(l, type, given).map((part) =>
    conditions.reduce((value, condition) => l.b.markChosen(value, condition), part),
  );
  return assemble(l, type, () => parts.shift() as Value);
}
