import { Dominators } from '../../dominators.js';
import { branchTargets } from '../../functions.js';
import { Op } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import type { Block, Node, Routine } from './node.js';
import type { Unit } from './unit.js';

export const mergeOf = (unit: Unit, header: Block): Block => unit.block((header.merge as Node).operands[0]);
export const continueOf = (unit: Unit, header: Block): Block => unit.block((header.merge as Node).operands[1]);

export const dominatorsOf = ({ blocks }: Routine): Dominators =>
  new Dominators(blocks.map(({ successors }) => successors.map(({ index }) => index)));

/** The merge blocks and continue targets, where invocations meet again. */
export function meetingsOf(unit: Unit, { blocks }: Routine): Set<Block> {
  const meetings = new Set<Block>();
  for (const block of blocks) {
    if (block.merge) meetings.add(mergeOf(unit, block));
    if (block.isLoop) meetings.add(continueOf(unit, block));
  }
  return meetings;
}

/** The value that a phi has when control comes from `label`. */
export function incoming({ operands }: Node, label: Id): Id {
  let at = 1;
  while (at < operands.length && operands[at] !== label) at += 2;
  return operands[at - 1];
}

/** Replaces an id wherever a node uses it. */
export function substitute({ ids, operands }: Node, from: Id, to: Id): void {
  for (const at of ids) if (operands[at] === from) operands[at] = to;
}

function findSuccessors(unit: Unit, block: Block): void {
  const { terminator } = block;
  const labels = branchTargets(terminator, unit.definitions);
  const mayRepeat = terminator.opcode === Op.Switch || (labels.length === 2 && labels[0] === labels[1]);
  block.successors = (mayRepeat ? [...new Set(labels)] : labels).map((label) => unit.block(label));
}

function markReachable(unit: Unit, { blocks }: Routine): void {
  for (const block of blocks) {
    block.forEachNode(unit.resolveOperands);
    block.isReachable = false;
  }
  blocks[0].isReachable = true;
  for (const pending = [blocks[0]]; pending.length > 0; ) {
    const block = pending.pop() as Block;
    findSuccessors(unit, block);
    for (const next of block.successors) {
      if (!next.isReachable) pending.push(next);
      next.isReachable = true;
    }
  }
}

/**
 * Leaves the least that the structure needs of a block that cannot run. `loop` is the header whose continue target it
 * is.
 */
function empty(unit: Unit, block: Block, loop: Block | null): void {
  const { opcode, operands } = block.terminator;
  block.phis = [];
  block.body = [];
  // Every path through a continue construct must reach its back edge, so there the branches stay.
  if (loop || !block.isInContinue) {
    block.merge = null;
    block.terminator = loop ? unit.branch(loop.label) : unit.effect(Op.Unreachable, []);
  } else if (opcode === Op.BranchConditional || opcode === Op.Switch)
    operands[0] = unit.pool.undefined(unit.node(operands[0]).type);
  findSuccessors(unit, block);
}

/**
 * A depth-first walk that goes to a merge block first, so that it comes after its construct in the reverse of the
 * result.
 */
function structuredPostorder(unit: Unit, entry: Block): Block[] {
  const walk = unit.newWalk();
  const finished: Block[] = [];
  const path: Block[] = [];
  const steps: number[] = [];
  const enter = (block: Block, parent: Block | null, isInContinue: boolean, loop: Block | null): void => {
    if (block.mark === walk) return;
    block.mark = walk;
    block.parent = parent;
    block.depth = parent ? parent.depth + 1 : 0;
    block.isInContinue = isInContinue;
    block.predecessors = [];
    if (!block.isReachable) empty(unit, block, loop);
    path.push(block);
    steps.push(block.merge ? -2 : 0);
  };
  enter(entry, null, false, null);
  while (path.length > 0) {
    const block = path[path.length - 1];
    const { successors, parent, isInContinue, isLoop } = block;
    const step = steps[steps.length - 1]++;
    if (step === -2) enter(mergeOf(unit, block), parent, isInContinue, null);
    else if (step === -1) {
      if (isLoop) enter(continueOf(unit, block), block, true, block);
    } else if (step < successors.length) {
      const isOwnContinue = isLoop && continueOf(unit, block) === block;
      enter(
        successors[successors.length - 1 - step],
        block.merge ? block : parent,
        isInContinue || isOwnContinue,
        null,
      );
    } else {
      finished.push(block);
      path.pop();
      steps.pop();
    }
  }
  return finished;
}

/** Gives each phi one value for each predecessor. It is undefined for one that is new or cannot run. */
function matchPhis(unit: Unit, { phis, predecessors }: Block): void {
  for (const phi of phis) {
    const { operands } = phi;
    const isMatched =
      operands.length === 2 * predecessors.length &&
      predecessors.every(({ label, isReachable }, i) => isReachable && operands[2 * i + 1] === label);
    if (isMatched) continue;
    const values = new Map<Id, Id>();
    for (let i = 0; i < operands.length; i += 2) values.set(operands[i + 1], operands[i]);
    const matched: Id[] = [];
    for (const { label, isReachable } of predecessors)
      matched.push((isReachable && values.get(label)) || unit.pool.undefined(phi.type), label);
    unit.rewrite(phi, Op.Phi, matched);
  }
}

/**
 * Call this after any change to the branches. It resolves operands, drops the blocks that cannot run, puts the others
 * in structured order, and lists each phi's values in the order of its block's predecessors.
 */
export function analyseFlow(unit: Unit, routine: Routine): void {
  markReachable(unit, routine);
  routine.blocks = structuredPostorder(unit, routine.blocks[0]).reverse();
  routine.blocks.forEach((block, index) => {
    block.index = index;
    for (const next of block.successors) next.predecessors.push(block);
  });
  for (const block of routine.blocks) matchPhis(unit, block);
}
