// Turns structured control flow into regions, and inlines the calls that the optimiser left.

import { Op } from '../../spirv/generated/enums.js';
import { continueOf, incoming, mergeOf } from '../../spirv/optimize/ir/flow.js';
import type { Block, Routine } from '../../spirv/optimize/ir/node.js';
import type { Type } from '../../spirv/types.js';
import type { Label } from '../ir/flow-builder.js';
import { Repr, type Value } from '../ir/nodes.js';
import { truncate } from '../math/bits.js';
import { assemble, flatten, zeroOf } from './data.js';
import type { Lowering } from './lowering.js';
import { allocateFor, copy, read } from './memory.js';
import type { Data, Pointer } from './pointer.js';

/** A place that paths lead to with values: in variables, or if they are stored, in slots of their own. */
class Join {
  private readonly slots: (Pointer | null)[];
  private readonly label: Label;

  /** With `initial` it opens a loop, and otherwise a block. */
  constructor(
    private readonly l: Lowering,
    private readonly types: readonly Type[],
    initial?: readonly Data[],
  ) {
    this.slots = types.map((type) => (l.typeParts.isStored(type) ? allocateFor(l, type) : null));
    const zeros = (type: Type, i: number): Repr[] =>
      this.slots[i] ? [] : flatten(l, type, zeroOf(l, type)).map(({ repr }) => repr);
    this.label = initial ? l.b.openLoop(this.pass(initial)) : l.b.openBlock(types.flatMap(zeros));
  }

  private pass(values: readonly Data[]): Value[] {
    const { l, types, slots } = this;
    const isOtherSlot = (data: Data, i: number): boolean =>
      slots.some((slot, j) => j !== i && slot?.extent === (data as Pointer).extent);
    const sources = values.map((data, i) =>
      slots[i] && isOtherSlot(data, i) ? read(l, data as Pointer, types[i]) : data,
    );
    return sources.flatMap((data, i) => {
      const slot = slots[i];
      if (slot && slot !== data) copy(l, slot, data as Pointer, types[i]);
      return slot ? [] : flatten(l, types[i], data);
    });
  }

  private unpack(scalars: readonly Value[]): Data[] {
    let next = 0;
    return this.types.map((type, i) => this.slots[i] ?? assemble(this.l, type, () => scalars[next++]));
  }

  /** Of a loop. */
  get carried(): Data[] {
    return this.unpack(this.label.variables);
  }

  arrive(values: readonly Data[]): void {
    this.l.b.exit(this.label, this.pass(values));
  }

  closeBlock(): Data[] {
    return this.unpack(this.l.b.closeBlock(this.label));
  }
}

/** The methods that give a block leave it for their caller to go on with, so that a long row of blocks costs no stack. */
class FunctionFlow {
  private readonly open = new Map<Block, Join>();

  constructor(
    private readonly l: Lowering,
    private readonly end: Join,
    private readonly resultType: Type,
  ) {}

  run(start: Block | null): void {
    for (let block = start; block; ) block = this.enter(block);
  }

  private enter(block: Block): Block | null {
    const { unit } = this.l;
    if (block.isLoop) return this.upTo(mergeOf(unit, block), () => this.loop(block));
    this.body(block);
    return block.merge ? this.upTo(mergeOf(unit, block), () => this.run(this.leave(block))) : this.leave(block);
  }

  private body({ body }: Block): void {
    this.l.lowerAll(body);
  }

  private phiTypes({ phis }: Block): Type[] {
    return phis.map(({ type }) => this.l.unit.types.get(type));
  }

  private bind({ phis }: Block, values: readonly Data[]): void {
    for (const [i, { result }] of phis.entries()) this.l.set(result, values[i]);
  }

  private upTo(next: Block, fill: () => void): Block | null {
    if (this.open.has(next)) {
      fill();
      return null;
    }
    const join = new Join(this.l, this.phiTypes(next));
    this.open.set(next, join);
    fill();
    this.open.delete(next);
    this.bind(next, join.closeBlock());
    return this.l.b.isAlive ? next : null;
  }

  private loop(header: Block): void {
    const { l } = this;
    const watcher = l.watcher?.loop(header);
    const top = new Join(
      l,
      this.phiTypes(header),
      header.phis.map(({ result }) => l.get(result)),
    );
    this.bind(header, top.carried);
    this.open.set(header, top);
    watcher?.round();
    const next = this.upTo(continueOf(l.unit, header), () => {
      this.body(header);
      this.run(this.leave(header));
    });
    this.run(next);
    this.open.delete(header);
    watcher?.end();
    l.b.close();
  }

  private goTo(from: Block, to: Block): Block | null {
    const values = to.phis.map((phi) => {
      const value = this.l.get(incoming(phi, from.label));
      return this.l.watcher?.passing(phi, from, value) ?? value;
    });
    const join = this.open.get(to);
    if (join) join.arrive(values);
    else this.bind(to, values);
    return join ? null : to;
  }

  private goToIf(condition: Value, from: Block, to: Block): void {
    this.l.b.openIf(condition);
    this.run(this.goTo(from, to));
    this.l.b.close();
  }

  private leave(block: Block): Block | null {
    const { l, resultType } = this;
    const { terminator, successors } = block;
    const { opcode, operands } = terminator;
    l.visit(terminator);
    if (successors.length === 1) return this.goTo(block, successors[0]);
    if (successors.length > 1) l.watcher?.branching(block, l.value(operands[0]));
    if (opcode === Op.BranchConditional) return this.fork(block, l.value(operands[0]));
    if (opcode === Op.Switch) return this.dispatch(block);
    if (opcode === Op.AbortKHR) l.refuse('OpAbortKHR');
    this.end.arrive([opcode === Op.ReturnValue ? l.get(operands[0]) : zeroOf(l, resultType)]);
    return null;
  }

  /** A way out goes in the `if`, and a back edge must not. */
  private fork(block: Block, condition: Value): Block | null {
    const [whenTrue, whenFalse] = block.successors;
    const rank = (target: Block): number => (target.index <= block.index ? 2 : this.open.has(target) ? 0 : 1);
    const isTrueFirst = rank(whenTrue) <= rank(whenFalse);
    this.goToIf(isTrueFirst ? condition : this.l.b.not(condition), block, isTrueFirst ? whenTrue : whenFalse);
    return this.goTo(block, isTrueFirst ? whenFalse : whenTrue);
  }

  private dispatch(block: Block): Block | null {
    const { b, unit } = this.l;
    const [id, otherwise, ...cases] = block.terminator.operands;
    const selector = this.l.value(id);
    const literals = new Map<Block, Value[]>();
    for (let at = 0, size = selector.repr === Repr.I64 ? 2 : 1; at < cases.length; at += size + 1) {
      const literal = truncate(
        b,
        b.bits(selector.repr, cases[at], size === 2 ? cases[at + 1] : 0),
        this.l.typeOf(id).width,
      );
      const target = unit.block(cases[at + size]);
      if (!literals.get(target)?.push(literal)) literals.set(target, [literal]);
    }
    literals.delete(unit.block(otherwise));
    const isFallenInto = (target: Block): boolean =>
      !this.open.has(target) && target.predecessors.some((other) => other !== block && other.index < target.index);
    const fallenInto = block.successors.filter(isFallenInto).sort((x, y) => x.index - y.index);
    const nest = (count: number): Block | null => {
      if (count > 0) return this.upTo(fallenInto[count - 1], () => this.run(nest(count - 1)));
      // Each comparison is made just before its branch, so that they are not all live at once.
      for (const [target, own] of literals)
        this.goToIf(
          own.reduce((found, literal) => b.or(found, b.eq(selector, literal)), b.bool(false)),
          block,
          target,
        );
      return this.goTo(block, unit.block(otherwise));
    };
    return nest(fallenInto.length);
  }
}

export function inlineRoutine(
  l: Lowering,
  { header, parameters, variables, blocks }: Routine,
  args: readonly Data[],
): Data {
  if (blocks.length === 0) l.refuse('a function without a body');
  const resultType = l.unit.types.get(header.type);
  for (const [i, { result }] of parameters.entries()) l.set(result, args[i]);
  for (const variable of variables) l.lower(variable);
  const end = new Join(l, [resultType]);
  new FunctionFlow(l, end, resultType).run(blocks[0]);
  return end.closeBlock()[0];
}
