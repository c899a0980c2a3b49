import { Op } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import { dominatorsOf } from '../ir/flow.js';
import type { Block, Node, Routine } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';

/** Gives an id that can stand for the node, or 0. It may instead rewrite the node as something simpler. */
export type Rule = (node: Node) => Id;

export interface Walk {
  readonly unit: Unit;
  /** Whether a node that the walk has passed can be used in `block`. */
  isAvailable(node: Node, block: Block): boolean;
  /** False once the walk has found that a branch is never taken. */
  mayBranch(from: Block, to: Block): boolean;
}

export type RuleMaker = (walk: Walk) => Rule;

/** Where a branch goes if its condition is a constant. */
export function takenBranch({ pool, types }: Unit, { opcode, ids, operands }: Node): Id | undefined {
  if (opcode !== Op.BranchConditional && opcode !== Op.Switch) return undefined;
  const value = pool.scalarOf(operands[0]);
  if (value === undefined) return undefined;
  const { width } = types.of(operands[0]);
  if (width === 0) return operands[value ? 1 : 2];
  const isCase = (at: number): boolean =>
    width > 32
      ? BigInt.asUintN(64, BigInt(value)) === (BigInt(operands[at - 1]) << 32n) + BigInt(operands[at - 2])
      : Number(value) >>> 0 === operands[at - 1];
  return operands[ids.slice(2).find(isCase) ?? 1];
}

/**
 * One walk through a function, with every rule tried on each value. Operands come before their uses, so results build
 * on each other.
 */
export function applyRules(unit: Unit, routine: Routine, makers: readonly RuleMaker[]): void {
  const dominators = dominatorsOf(routine);
  const skipped = new Set<Block>();
  const taken = new Map<Block, Id>();
  const walk: Walk = {
    unit,
    isAvailable: (node, block) => !node.block || dominators.dominates(node.block.index, block.index),
    mayBranch: (from, to) => from.isReachable && !skipped.has(from) && (taken.get(from) ?? to.label) === to.label,
  };
  const rules = makers.map((make) => make(walk));
  const visit = (nodes: Node[], block: Block): void => {
    let kept = 0;
    for (const node of nodes) {
      unit.resolveOperands(node);
      node.block = block;
      let same = 0;
      if (node.result !== 0 && !node.isPinned)
        for (let i = 0; i < rules.length && same === 0; i++) same = rules[i](node);
      if (same === 0) nodes[kept++] = node;
      else unit.forward(node.result, same);
    }
    nodes.length = kept;
  };
  for (const block of routine.blocks) {
    const isEntered = (from: Block): boolean => from.index < block.index && walk.mayBranch(from, block);
    if (block.index > 0 && !block.predecessors.some(isEntered)) skipped.add(block);
    visit(block.phis, block);
    visit(block.body, block);
    unit.resolveOperands(block.terminator);
    const label = takenBranch(unit, block.terminator);
    if (label !== undefined) taken.set(block, label);
  }
  routine.forEachNode(unit.resolveOperands);
}
