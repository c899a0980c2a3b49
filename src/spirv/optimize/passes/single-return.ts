// Gives a function one return, at its end, so that it can be inlined. The body goes in a switch of one case. A return
// becomes a break from the innermost loop or switch, and a flag carries it on outwards.
import { Op, SelectionControl, StorageClass } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import { Holds } from '../../types.js';
import { analyseFlow, mergeOf, substitute } from '../ir/flow.js';
import type { Block, Node, Routine } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';

export const returns = ({ terminator: { opcode } }: Block): boolean =>
  opcode === Op.Return || opcode === Op.ReturnValue;

/** The header of the innermost loop or switch around each block. */
function breakScopes({ blocks }: Routine): (Block | null)[] {
  const scopes: (Block | null)[] = [];
  for (const { parent } of blocks)
    scopes.push(parent && (parent.isLoop || parent.terminator.opcode === Op.Switch ? parent : scopes[parent.index]));
  return scopes;
}

class Rewriter {
  private readonly scopes: (Block | null)[];
  /** The loops and switches that a return leaves. */
  private readonly left = new Set<Block>();

  constructor(
    private readonly unit: Unit,
    private readonly routine: Routine,
  ) {
    this.scopes = breakScopes(routine);
    for (const { index } of routine.blocks.filter(returns))
      for (let scope = this.scopes[index]; scope && !this.left.has(scope); scope = this.scopes[scope.index])
        this.left.add(scope);
  }

  private variable(type: Id): Id {
    const node = this.unit.value(Op.Variable, this.unit.pool.pointer(StorageClass.Function, type), [
      StorageClass.Function,
    ]);
    this.routine.variables.push(node);
    return node.result;
  }

  /** New ways out of a construct go round some of its values. Those that are used after it must go through memory. */
  private escapingValues(): Set<Node> {
    const { unit, routine, scopes, left } = this;
    const ends = new Map<Id, number>();
    const escaping = new Set<Node>();
    const limits: number[] = [];
    for (const block of routine.blocks) {
      const scope = scopes[block.index];
      limits.push(
        !scope ? Number.POSITIVE_INFINITY : left.has(scope) ? mergeOf(unit, scope).index : limits[scope.index],
      );
      block.forEachNode(({ result }) => ends.set(result, limits[block.index]));
    }
    for (const block of routine.blocks) {
      block.forEachNode(({ opcode, ids, operands }) => {
        for (const at of ids) {
          const { index } = opcode === Op.Phi && at % 2 === 0 ? unit.block(operands[at + 1]) : block;
          if (index >= (ends.get(operands[at]) ?? Number.POSITIVE_INFINITY)) escaping.add(unit.node(operands[at]));
        }
      });
    }
    return escaping;
  }

  private demote(values: ReadonlySet<Node>): void {
    const { unit, routine } = this;
    const homes = new Map([...values].map(({ result, type }) => [result, this.variable(type)]));
    const reload = (operands: number[], at: number, body: Node[]): void => {
      const home = homes.get(operands[at]);
      if (!home) return;
      body.push(unit.value(Op.Load, unit.node(operands[at]).type, [home]));
      operands[at] = body[body.length - 1].result;
    };
    for (const block of routine.blocks) {
      const body: Node[] = [];
      block.forEachNode((node) => {
        if (node.opcode !== Op.Phi) for (const at of node.ids) reload(node.operands, at, body);
        if (node.opcode !== Op.Phi && node !== block.merge && node !== block.terminator) body.push(node);
        if (values.has(node)) body.push(unit.effect(Op.Store, [homes.get(node.result) as Id, node.result]));
      });
      block.body = body;
    }
    for (const { operands } of routine.blocks.flatMap(({ phis }) => phis))
      for (let at = 0; at < operands.length; at += 2) reload(operands, at, unit.block(operands[at + 1]).body);
  }

  /** Gives a construct a new merge block, which goes on to the old one. */
  private newMerge(header: Block): Block {
    const { unit } = this;
    const old = mergeOf(unit, header);
    const merge = unit.newBlock(unit.branch(old.label));
    const inside = old.predecessors.filter(({ index }) => index < old.index);
    for (const { terminator } of inside) substitute(terminator, old.label, merge.label);
    (header.merge as Node).operands[0] = merge.label;
    // A phi lists its values in the order of the blocks, so those from inside come first.
    for (const phi of old.phis) {
      const moved = unit.value(Op.Phi, phi.type, phi.operands.slice(0, 2 * inside.length));
      merge.phis.push(moved);
      unit.rewrite(phi, Op.Phi, [moved.result, merge.label, ...phi.operands.slice(2 * inside.length)]);
    }
    return merge;
  }

  run(): boolean {
    const { unit, routine, scopes, left } = this;
    const { pool, types } = unit;
    const resultType = types.get(routine.header.type);
    const escaping = this.escapingValues();
    const held = [resultType, ...[...escaping].map(({ type }) => types.get(type))];
    if (held.some((type) => type.holds & (Holds.Opaque | Holds.LogicalPointer) || !pool.canHold(type))) return false;
    this.demote(escaping);

    const bool = pool.scalarType(Op.TypeBool, []);
    const flag = this.variable(bool.id);
    const result = resultType.opcode === Op.TypeVoid ? 0 : this.variable(resultType.id);
    const end = unit.newBlock(unit.effect(Op.Return, []));
    if (result) {
      end.body.push(unit.value(Op.Load, resultType.id, [result]));
      unit.rewrite(end.terminator, Op.ReturnValue, [end.body[0].result]);
    }
    const merges = new Map([...left].map((header) => [header, this.newMerge(header)]));
    const wayOut = ({ index }: Block): Id => (merges.get(scopes[index] as Block) ?? end).label;
    for (const [header, merge] of merges) {
      merge.body.push(unit.value(Op.Load, bool.id, [flag]));
      unit.rewrite(merge.terminator, Op.BranchConditional, [
        merge.body[0].result,
        wayOut(header),
        merge.terminator.operands[0],
      ]);
    }
    for (const block of routine.blocks.filter(returns)) {
      const { body, terminator } = block;
      if (result) body.push(unit.effect(Op.Store, [result, terminator.operands[0]]));
      body.push(unit.effect(Op.Store, [flag, pool.scalar(bool, 1)]));
      unit.rewrite(terminator, Op.Branch, [wayOut(block)]);
    }
    const start = unit.newBlock(
      unit.effect(Op.Switch, [pool.zero(pool.scalarType(Op.TypeInt, [32, 0])), routine.blocks[0].label]),
    );
    start.merge = unit.effect(Op.SelectionMerge, [end.label, SelectionControl.None]);
    start.body.push(unit.effect(Op.Store, [flag, pool.scalar(bool, 0)]));
    routine.blocks = [start, ...routine.blocks, ...merges.values(), end];
    analyseFlow(unit, routine);
    return true;
  }
}

/** False if the function cannot have that form, and is left as it was. */
export function makeSingleReturn(unit: Unit, routine: Routine): boolean {
  return routine.blocks.every((block) => !returns(block) || !block.parent) || new Rewriter(unit, routine).run();
}
