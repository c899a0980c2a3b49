// Promotes local variables to SSA values, as LLVM's mem2reg does, by the method of Cytron and others. A variable that
// is only loaded and stored needs a phi wherever two of its stores can meet, which is the iterated dominance frontier
// of the blocks that store it. A walk of the dominator tree then replaces each load with the value last stored. A
// variable whose first use stores all of it and dominates the others gets no phi outside that block's subtree, which
// spares most temporaries in loops.
import { Limit } from '../../../base/limits.js';
import type { Dominators } from '../../dominators.js';
import { Op } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import { Holds, type Type } from '../../types.js';
import { isChain, isPlainAccess } from '../ir/effects.js';
import { analyseFlow, dominatorsOf } from '../ir/flow.js';
import type { Block, Node, Routine } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';

class Local {
  isPromotable = true;
  readonly writers: Block[] = [];
  /** Where it is first used. */
  first: Block | null = null;
  /**
   * Whether that use stores all of it, and comes before every other. Then it needs no phi outside that block's reach.
   */
  isScoped = false;

  constructor(
    readonly type: Type,
    /** What it holds at the point that the walk has reached, or 0. */
    public value: Id,
  ) {}
}

/** A local, or a part of a vector or a matrix in one. */
interface Part {
  readonly local: Local;
  readonly path: readonly number[];
  readonly type: Type;
}

function partWithin(unit: Unit, { local, path, type }: Part, indices: readonly Id[]): Part | undefined {
  const longer = [...path];
  let part = type;
  for (const id of indices) {
    const index = Number(unit.pool.scalarOf(id));
    if (!(part.isVector || part.opcode === Op.TypeMatrix) || !(index >= 0 && index < part.count)) return undefined;
    longer.push(index);
    part = part.element;
  }
  return { local, path: longer, type: part };
}

/** What each pointer leads to, in the locals that are only loaded and stored. */
function findParts(unit: Unit, routine: Routine, dominators: Dominators): Map<Id, Part> {
  const targets = new Map<Id, Part>();
  for (const { opcode, type: pointer, result, operands, isPinned } of routine.variables) {
    const type = unit.types.get(pointer).element;
    if (
      opcode === Op.Variable &&
      !isPinned &&
      !(type.holds & (Holds.Opaque | Holds.LogicalPointer)) &&
      unit.pool.canHold(type)
    )
      targets.set(result, { local: new Local(type, operands[1] ?? 0), path: [], type });
  }
  const noteUses = (node: Node, block: Block): void => {
    const { opcode, ids, operands } = node;
    for (let i = 0; i < ids.length; i++) {
      const target = targets.get(operands[ids[i]]);
      if (!target) continue;
      const { local } = target;
      const within = isChain(node) && !node.isPinned ? partWithin(unit, target, operands.slice(1)) : undefined;
      if (within) targets.set(node.result, within);
      else if ((opcode !== Op.Load && opcode !== Op.Store) || i > 0 || !isPlainAccess(node)) local.isPromotable = false;
      else {
        if (local.first) local.isScoped &&= dominators.dominates(local.first.index, block.index);
        else local.isScoped = opcode === Op.Store && target.path.length === 0;
        local.first ??= block;
        if (opcode === Op.Store && local.writers[local.writers.length - 1] !== block) local.writers.push(block);
      }
    }
  };
  for (const block of routine.blocks) for (const node of block.body) noteUses(node, block);
  for (const block of routine.blocks) {
    for (const node of block.phis) noteUses(node, block);
    noteUses(block.terminator, block);
  }
  for (const [id, { local }] of targets) if (!local.isPromotable) targets.delete(id);
  return targets;
}

function frontiersOf({ blocks }: Routine, { parent }: Dominators): Block[][] {
  const frontiers: Block[][] = blocks.map(() => []);
  for (const block of blocks) {
    for (const { index, isReachable } of block.predecessors) {
      for (let at = index; isReachable && at !== parent[block.index] && frontiers[at].at(-1) !== block; at = parent[at])
        frontiers[at].push(block);
    }
  }
  return frontiers;
}

/** Adds empty phis, and gives the local of each. */
function placePhis(unit: Unit, routine: Routine, dominators: Dominators, locals: Iterable<Local>): Map<Node, Local> {
  const frontiers = frontiersOf(routine, dominators);
  const owners = new Map<Node, Local>();
  for (const local of locals) {
    const { writers: pending, isScoped, first } = local;
    const walk = unit.newWalk();
    while (pending.length > 0) {
      for (const join of frontiers[(pending.pop() as Block).index]) {
        const isOutside = isScoped && (join === first || !dominators.dominates((first as Block).index, join.index));
        if (join.mark === walk || isOutside) continue;
        join.mark = walk;
        pending.push(join);
        const phi = unit.value(Op.Phi, local.type.id, []);
        join.phis.push(phi);
        owners.set(phi, local);
      }
    }
  }
  return owners;
}

/** Walks the dominator tree with the value that each local holds. */
class Renamer {
  /** Each change of a local's value, with the value before it. */
  private readonly history: [Local, Id][] = [];

  constructor(
    private readonly unit: Unit,
    private readonly targets: ReadonlyMap<Id, Part>,
    private readonly owners: ReadonlyMap<Node, Local>,
  ) {}

  run({ blocks }: Routine, { parent }: Dominators): void {
    const children: Block[][] = blocks.map(() => []);
    for (const block of blocks) children[parent[block.index]]?.push(block);
    const pending: [Block, number][] = [[blocks[0], 0]];
    while (pending.length > 0) {
      const [block, changes] = pending.pop() as [Block, number];
      while (this.history.length > changes) {
        const [local, value] = this.history.pop() as [Local, Id];
        local.value = value;
      }
      this.visit(block);
      for (const child of children[block.index]) pending.push([child, this.history.length]);
    }
  }

  private read(local: Local): Id {
    return local.value || this.unit.pool.undefined(local.type.id);
  }

  private write(local: Local, value: Id): void {
    this.history.push([local, local.value]);
    local.value = value;
  }

  private visit(block: Block): void {
    for (const phi of block.phis) {
      const local = this.owners.get(phi);
      if (local) this.write(local, phi.result);
    }
    block.body = block.body.filter((node) => this.rename(node));
    for (const { phis } of block.successors) {
      for (const phi of phis) {
        const local = this.owners.get(phi);
        if (local) phi.operands.push(this.read(local), block.label);
      }
    }
  }

  /** Whether the node stays. */
  private rename(node: Node): boolean {
    const { unit } = this;
    const { opcode, operands } = node;
    const target = node.ids[0] === 0 ? this.targets.get(operands[0]) : undefined;
    if (!target || isChain(node)) return !target;
    const { local, path } = target;
    if (opcode === Op.Store) {
      if (path.length > 0)
        unit.define(node, Op.CompositeInsert, local.type.id, [operands[1], this.read(local), ...path]);
      this.write(local, path.length > 0 ? node.result : operands[1]);
    } else if (path.length > 0) unit.rewrite(node, Op.CompositeExtract, [this.read(local), ...path]);
    else if (node.isPinned) unit.rewrite(node, Op.CopyObject, [this.read(local)]);
    else unit.forward(node.result, this.read(local));
    return path.length > 0 || node.isPinned;
  }
}

export function promoteVariables(unit: Unit, routine: Routine): void {
  const fitsPhis = routine.blocks.every(({ predecessors }) => 2 * predecessors.length <= Limit.CompositeParts);
  if (routine.variables.length === 0 || !fitsPhis) return;
  const dominators = dominatorsOf(routine);
  const targets = findParts(unit, routine, dominators);
  if (targets.size === 0) return;
  const locals = routine.variables.flatMap(({ result }) => targets.get(result)?.local ?? []);
  const owners = placePhis(unit, routine, dominators, locals);
  new Renamer(unit, targets, owners).run(routine, dominators);
  for (const phi of owners.keys()) unit.rewrite(phi, Op.Phi, phi.operands);
  routine.variables = routine.variables.filter(({ result }) => !targets.has(result));
  analyseFlow(unit, routine);
}
