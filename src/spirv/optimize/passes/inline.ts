import { FunctionControl, Op } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import { calleesFirst, functionsNamedBy, rootFunctions } from '../ir/calls.js';
import { Cloner } from '../ir/clone.js';
import { analyseFlow, substitute } from '../ir/flow.js';
import { type Block, type Node, type Routine, sizeOf } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';
import { makeSingleReturn, returns } from './single-return.js';

/** SPIR-V allows 1,023 levels of control flow. A single return adds one. */
const MOST_DEPTH = 1020;

interface Inlinable {
  readonly routine: Routine;
  readonly size: number;
  readonly depth: number;
  /** Whether every path ends in its return, as a continue construct needs. */
  readonly alwaysReturns: boolean;
}

class Inliner {
  private readonly inlinable = new Map<Id, Inlinable | null>();

  constructor(
    private readonly unit: Unit,
    recursive: Iterable<Routine>,
  ) {
    for (const { id } of recursive) this.inlinable.set(id, null);
  }

  private examine(routine: Routine): Inlinable | null {
    const { header, parameters } = routine;
    const mustStay =
      header.operands[0] & FunctionControl.DontInline || [header, ...parameters].some(({ isPinned }) => isPinned);
    if (mustStay || routine.blocks.length === 0 || !makeSingleReturn(this.unit, routine)) return null;
    const { blocks, variables } = routine;
    const size = sizeOf(blocks) + variables.length;
    const depth = blocks.reduce((deepest, block) => Math.max(deepest, block.depth), 0);
    return {
      routine,
      size,
      depth,
      alwaysReturns: blocks.every((block) => block.successors.length > 0 || returns(block)),
    };
  }

  private calleeAt({ opcode, operands: [id] }: Node, site: Block): Routine | undefined {
    if (opcode !== Op.FunctionCall) return undefined;
    if (!this.inlinable.has(id)) this.inlinable.set(id, this.examine(this.unit.routine(id)));
    const callee = this.inlinable.get(id);
    if (!callee || site.depth + callee.depth > MOST_DEPTH || (site.isInContinue && !callee.alwaysReturns))
      return undefined;
    return this.unit.mayGrowBy(callee.size) ? callee.routine : undefined;
  }

  /** Copies a callee's blocks, with its return as a branch to `after`. The call becomes a copy of the result. */
  private instantiate(caller: Routine, callee: Routine, call: Node, site: Block, after: Block): Block[] {
    const { unit } = this;
    const cloner = new Cloner(unit, new Map(callee.parameters.map(({ result }, i) => [result, call.operands[i + 1]])));
    const variables = callee.variables.map(cloner.node);
    const blocks = callee.blocks.map(cloner.block);
    cloner.finish();
    if (call.place) cloner.placeAt(call.place);
    const initialisers: Node[] = [];
    for (const variable of variables) {
      const [storage, initial] = variable.operands;
      caller.variables.push(variable);
      if (variable.opcode !== Op.Variable || !initial) continue;
      initialisers.push(unit.effect(Op.Store, [variable.result, initial], variable.place));
      unit.rewrite(variable, Op.Variable, [storage]);
    }
    blocks[0].body = initialisers.concat(blocks[0].body);
    for (const block of blocks) {
      block.depth += site.depth;
      block.isInContinue ||= site.isInContinue;
    }
    const exit = blocks.find(returns)?.terminator;
    if (exit?.opcode === Op.ReturnValue) {
      unit.rewrite(call, Op.CopyObject, exit.operands);
      after.body.push(call);
    }
    if (exit) unit.rewrite(exit, Op.Branch, [after.label]);
    return blocks;
  }

  /** A sampled image must be used in the block that makes it, so one from before a call is made again. */
  private carryImages(node: Node, images: readonly Node[], block: Block): void {
    for (const image of images) {
      if (!node.ids.some((at) => node.operands[at] === image.result)) continue;
      const copy = this.unit.copy(image, this.unit.newId());
      block.body.push(copy);
      substitute(node, image.result, copy.result);
    }
  }

  /** A loop's header must stay one block, so its code moves to a new one. */
  private moveOutOfHeader(header: Block): Block {
    const { unit } = this;
    const { operands } = header.merge as Node;
    const inner = unit.newBlock(header.terminator);
    inner.body = header.body;
    inner.depth = header.depth + 1;
    inner.isInContinue = header.isInContinue || operands[1] === header.label;
    if (operands[1] === header.label) operands[1] = inner.label;
    header.body = [];
    header.terminator = unit.branch(inner.label);
    return inner;
  }

  /** Inlines the calls of one block, adds new blocks to `pending` or `pieces`, and gives the block that now ends it. */
  private expandBlock(caller: Routine, block: Block, pending: Block[], pieces: Block[]): Block {
    const { unit } = this;
    const site = block.isLoop ? this.moveOutOfHeader(block) : block;
    const { body, merge, terminator } = site;
    const images: Node[] = [];
    let piece = site;
    if (site !== block) pieces.push(site);
    site.body = [];
    site.merge = null;
    for (const node of body) {
      const callee = this.calleeAt(node, site);
      if (callee) {
        const after = unit.newBlock(terminator);
        const blocks = this.instantiate(caller, callee, node, site, after);
        for (const copy of blocks) pending.push(copy);
        piece.terminator = unit.branch(blocks[0].label);
        pieces.push(after);
        piece = after;
      } else {
        if (piece !== site) this.carryImages(node, images, piece);
        if (node.opcode === Op.SampledImage) images.push(node);
        piece.body.push(node);
      }
    }
    piece.merge = merge;
    return piece;
  }

  expand(routine: Routine): void {
    const pieces: Block[] = [];
    const ends = new Map<Id, Id>();
    // This list grows as it is read, so calls in inlined code are inlined in turn.
    for (const block of routine.blocks) {
      if (block.body.some(({ opcode }) => opcode === Op.FunctionCall))
        ends.set(block.label, this.expandBlock(routine, block, routine.blocks, pieces).label);
    }
    if (ends.size === 0) return;
    for (const { operands } of routine.blocks.flatMap(({ phis }) => phis))
      for (let at = 1; at < operands.length; at += 2) operands[at] = ends.get(operands[at]) ?? operands[at];
    routine.blocks = routine.blocks.concat(pieces);
    analyseFlow(this.unit, routine);
  }
}

/**
 * Inlines every call that it can, and drops the functions that are then unused. A function with several calls goes
 * through `shrink` first. One with a single call does not, so that a long chain of them is copied only once.
 */
export function inlineCalls(unit: Unit, shrink: (routine: Routine) => void): void {
  const kept = rootFunctions(unit);
  const { order, recursive, uses } = calleesFirst(unit, kept);
  const inliner = new Inliner(unit, recursive);
  for (const routine of order) {
    if ((uses.get(routine) ?? 0) < 2 || routine.blocks.length === 0) continue;
    inliner.expand(routine);
    shrink(routine);
  }
  for (const routine of kept) {
    inliner.expand(routine);
    for (const callee of functionsNamedBy(unit, routine)) kept.add(callee);
  }
  unit.routines = unit.routines.filter((routine) => kept.has(routine));
}
