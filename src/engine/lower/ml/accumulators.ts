// Finds the products that may write their result over their addend, since nothing reads that afterwards. A sum that goes
// round a loop then stays where it is, and is not copied back at the end of each round.
import { Op } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import { mergeOf } from '../../../spirv/optimize/ir/flow.js';
import type { Block, Node } from '../../../spirv/optimize/ir/node.js';
import type { Lowering } from '../lowering.js';

const isProduct = ({ opcode }: Node): boolean =>
  opcode === Op.CooperativeMatrixMulAddKHR || opcode === Op.CooperativeMatrixMulAddNV;

function loopAround(start: Block): Block | null {
  let block: Block | null = start;
  while (block && !block.isLoop) block = block.parent;
  return block;
}

/** Gives their addends. */
export function findAccumulators({ unit }: Lowering): ReadonlySet<Id> {
  const blocks = unit.routines.flatMap((routine) => routine.blocks);
  const homes = new Map<Id, Block>();
  const readers = new Map<Id, Block[]>();
  const products = blocks.flatMap((block) =>
    block.body.filter(isProduct).map(({ result, operands }) => {
      const addend = unit.resolve(operands[2]);
      homes.set(result, block);
      readers.set(addend, []);
      return { block, addend };
    }),
  );
  for (const block of blocks) {
    for (const { result } of block.phis) homes.set(result, block);
    block.forEachNode(({ ids, operands }) => {
      for (const i of ids) readers.get(unit.resolve(operands[i]))?.push(block);
    });
  }

  const isLastRead = ({ block, addend }: { block: Block; addend: Id }): boolean => {
    const [home, all] = [homes.get(addend), readers.get(addend) as Block[]];
    if (isProduct(unit.node(addend))) return home === block && all.length === 1;
    if (!home || home !== loopAround(block)) return false;
    // The code after the loop may read it too, if every way out comes before the product.
    const end = mergeOf(unit, home);
    const inLoop = all.filter(({ index }) => index >= home.index && index < end.index);
    return inLoop.length === 1 && (all.length === 1 || end.predecessors.every(({ index }) => index < block.index));
  };
  return new Set(products.filter(isLastRead).map(({ addend }) => addend));
}
