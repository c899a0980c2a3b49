// Dominance, and the agreement of phis with the branches that lead to them.
import { Dominators, type Graph } from '../../dominators.js';
import { type Block, branchTargets, type FunctionBody } from '../../functions.js';
import { Op } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import type { Validator } from '../validator.js';
import { checkConstructs } from './constructs.js';
import type { Uses } from './ids.js';

interface Flow {
  readonly branches: Graph;
  readonly predecessors: readonly ReadonlySet<number>[];
  readonly dominators: Dominators;
}

function labelledBlock(v: Validator, id: Id): Block {
  const block = v.functions.blockOf(id);
  return block?.label.result === id ? block : v.fail(`${v.name(id)} is not a label`, id);
}

/** Undefined if a branch or a merge names something that is not a block. */
function flowOf(v: Validator, { blocks }: FunctionBody): Flow | undefined {
  const { errorCount } = v.diagnostics;
  const branches: number[][] = [];
  const predecessors = blocks.map(() => new Set<number>());
  const addBranches = (): void => {
    const from = branches.length;
    branches.push([]);
    for (const id of branchTargets(v.instruction, v.definitions)) {
      const { index } = labelledBlock(v, id);
      if (index === 0) v.fail("nothing may branch to a function's first block", id);
      branches[from].push(index);
      predecessors[index].add(from);
    }
  };
  const checkMerge = (): void => {
    labelledBlock(v, v.operands[0]);
    if (v.opcode === Op.LoopMerge) labelledBlock(v, v.operands[1]);
  };
  for (const { terminator, merge } of blocks) {
    v.apply(terminator, addBranches);
    if (merge) v.apply(merge, checkMerge);
  }
  return v.diagnostics.errorCount > errorCount
    ? undefined
    : { branches, predecessors, dominators: new Dominators(branches) };
}

function checkBlockOrder(v: Validator, { blocks }: FunctionBody, { dominators }: Flow): void {
  for (const { index, label } of blocks) {
    const dominator = dominators.parent[index];
    if (dominator > index)
      v.failAt(label, `this block must come after ${v.name(blocks[dominator].label.result)}, which dominates it`);
  }
}

function checkDominates(v: Validator, id: Id, block: Block, { dominators }: Flow): void {
  const home = v.functions.blockOf(id);
  if (!home || !dominators.reaches(block.index) || dominators.dominates(home.index, block.index)) return;
  v.fail(
    `${v.name(id)} is defined in the block ${v.name(home.label.result)}, ` +
      `which is not on every path to ${v.name(block.label.result)}`,
    id,
  );
}

function checkPhi(v: Validator, block: Block, flow: Flow): void {
  const { operands } = v;
  const predecessors = flow.predecessors[block.index];
  const named = new Set<Block>();
  for (let i = 0; i < operands.length; i += 2) {
    const from = labelledBlock(v, operands[i + 1]);
    if (!predecessors.has(from.index)) v.reject(i + 1, 'does not branch to this block');
    if (named.has(from)) v.reject(i + 1, 'is named twice');
    named.add(from);
    checkDominates(v, operands[i], from, flow);
  }
  if (named.size < predecessors.size)
    v.fail(`${predecessors.size} blocks branch here, but there are values for ${named.size}`);
}

export function checkControlFlow(v: Validator, uses: Uses): void {
  const flows = new Map<FunctionBody, Flow>();
  for (const body of v.functions.all) {
    const flow = body.blocks.length > 0 ? flowOf(v, body) : undefined;
    if (!flow) continue;
    flows.set(body, flow);
    v.apply(body.instruction, () => {
      checkBlockOrder(v, body, flow);
      if (v.isShader) checkConstructs(v, body, flow.branches);
    });
  }
  for (const { instruction, id, block } of uses.distant) {
    const flow = flows.get(block.owner);
    if (flow) v.apply(instruction, () => checkDominates(v, id, block, flow));
  }
  for (const instruction of v.module.instructions) {
    const block = instruction.opcode === Op.Phi ? v.functions.blockOf(instruction.result) : undefined;
    const flow = block && flows.get(block.owner);
    if (block && flow) v.apply(instruction, () => checkPhi(v, block, flow));
  }
}
