// Which invocation holds which element of a cooperative matrix, and how it gets at the others.
import type { Id } from '../../../spirv/module.js';
import type { Type } from '../../../spirv/types.js';
import type { Location } from '../../ir/builder.js';
import { bytesOf, Memory, type Repr, type Value } from '../../ir/nodes.js';
import { reprOf } from '../../math/floats.js';
import { localBlock } from '../access.js';
import { generate, partOf } from '../data.js';
import type { Lowering } from '../lowering.js';
import { type Data, type Pointer, Space, type Term } from '../pointer.js';
import { ownLane } from '../subgroups.js';
import { formatOf, type MatrixSpread, MOST_UNROLLED } from '../type-parts.js';

/** One of an invocation's parts of a matrix. */
export interface Element {
  readonly index: Value;
  readonly row: Value;
  readonly column: Value;
  /** False for padding. */
  readonly exists: Value;
}

export class Elements {
  readonly shape: MatrixSpread;
  /** How many invocations share the matrix. It is a constant unless the last subgroup is short. */
  readonly owners: Value;
  private readonly lane: Value;
  /** How many invocations run together for an operation on it, idle ones included. */
  readonly scopeWidth: number;

  constructor(
    private readonly l: Lowering,
    readonly type: Type,
  ) {
    const { b } = l;
    const { invocations, subgroupSize } = l.workgroup;
    this.shape = l.typeParts.matrix(type);
    const isEveryone = this.shape.isWorkgroup || invocations <= subgroupSize;
    this.lane = isEveryone ? b.invocation : ownLane(l);
    this.scopeWidth = isEveryone ? b.grid.padded : b.grid.subgroup;
    if (isEveryone || invocations % subgroupSize === 0) this.owners = b.i32(isEveryone ? invocations : subgroupSize);
    else this.owners = b.minU(b.sub(invocations, b.subgroupStart), subgroupSize);
  }

  /** The quotients are spelt out where they can be, so that a row is seen to be uniform and a column consecutive. */
  at(index: Value): Element {
    const { lane, owners } = this;
    const { b } = this.l;
    const { rows, columns } = this.shape;
    const count = owners.isConstant ? owners.literal : Number.NaN;
    const linear = b.add(b.mul(index, owners), lane);
    let [row, column] = [b.divU(linear, columns), b.remU(linear, columns)];
    if (count % columns === 0)
      [row, column] = [b.add(b.mul(index, count / columns), b.divU(lane, columns)), b.remU(lane, columns)];
    else if (columns % count === 0)
      [row, column] = [b.divU(index, columns / count), b.add(b.mul(b.remU(index, columns / count), count), lane)];
    return { index, row, column, exists: this.hasPadding ? b.ltU(row, rows) : b.bool(true) };
  }

  get hasPadding(): boolean {
    const { rows, columns, length } = this.shape;
    return !this.owners.isConstant || length * this.owners.literal !== rows * columns;
  }

  each(visit: (element: Element) => void, unroll = MOST_UNROLLED): void {
    const { length } = this.shape;
    this.l.b.repeat(length, (index) => visit(this.at(index)), length <= unroll ? length : 1);
  }

  /** Has each number below `count` visited by one of the owners. */
  shareOut(count: number, visit: (item: Value) => void): void {
    const { b } = this.l;
    const { rows, columns, length } = this.shape;
    const fewestOwners = this.owners.isConstant ? this.owners.literal : Math.ceil((rows * columns) / length);
    b.repeat(Math.ceil(count / fewestOwners), (round) => {
      const item = b.add(b.mul(round, this.owners), this.lane);
      b.when(b.ltU(item, count), () => visit(item));
    });
  }

  /** A matrix of this type. `compute` is not called for padding, which is zero. */
  make(compute: (element: Element) => Value, unroll?: number): Data {
    const { l } = this;
    const zero = l.b.bits(reprOf(formatOf(this.type)), 0);
    const part = (element: Element): Value => l.b.choose(element.exists, () => [compute(element)], [zero])[0];
    return generate(l, this.type, (index) => part(this.at(index)), unroll);
  }

  valueOf(id: Id, { index }: Element): Value {
    return partOf(this.l, this.type, this.l.get(id), index) as Value;
  }

  sync(): void {
    this.l.b.sync(this.scopeWidth);
  }

  /** Counted along the rows. */
  indexOf({ index }: Element): Value {
    return this.l.b.add(this.l.b.mul(index, this.owners), this.lane);
  }

  /** Whether its owners' words are interleaved in just the order of its elements. */
  get liesInRows(): boolean {
    const { localWidth } = this.l;
    return this.owners.is(localWidth) && this.scopeWidth === localWidth && this.type.width <= 32;
  }

  private arrayAt(address: Value, repr: Repr, count: number): Scratch {
    const { b } = this.l;
    const sum = (terms: readonly Term[], scale: number, from: Value): Value =>
      terms.reduce((total, [index, stride]) => b.add(total, b.mul(index, stride * scale)), from);
    const locate = (...terms: Term[]): Location => {
      // What changes in the innermost loop is added last, so that the rest moves out of it.
      terms.sort(([x], [y]) => (x.loop?.depth ?? 0) - (y.loop?.depth ?? 0));
      const guard = b.ltU(sum(terms, 1, b.i32(0)), count);
      return { address: sum(terms, bytesOf(repr), address), guard, memory: Memory.Frame };
    };
    return {
      address,
      get: (index) => b.load(repr, locate([index, 1])),
      getAt: (...terms) => b.load(repr, locate(...terms)),
      set: (index, value) => b.store(locate([index, 1]), value),
    };
  }

  /** An array for each group of invocations that shares a matrix. */
  scratch(repr: Repr, count: number): Scratch {
    const { b, plan } = this.l;
    const bytes = count * bytesOf(repr);
    const copies = b.grid.padded / this.scopeWidth;
    const first = copies === 1 ? b.i32(0) : b.mul(b.divU(b.subgroupStart, this.scopeWidth), bytes);
    return this.arrayAt(b.add(b.frame, b.add(first, plan.inFrame(copies * bytes))), repr, count);
  }

  /** The words of a matrix that `liesInRows`, as one array. */
  inRows({ extent, offset }: Pointer, repr: Repr): Scratch {
    const { l, shape } = this;
    const start = l.b.add(localBlock(l, l.b.subgroupStart), extent.start + offset * l.localWidth);
    return this.arrayAt(start, repr, shape.rows * shape.columns);
  }

  /** A matrix by rows, where all its owners can read it after the next `sync`. It is copied only if it must be. */
  layOut(id: Id, repr: Repr, prepare?: (value: Value) => Value): Scratch {
    const held = this.l.get(id) as Pointer;
    if (!prepare && this.liesInRows && held.extent.space === Space.Local && held.terms.length === 0)
      return this.inRows(held, repr);
    return this.copyOut(id, repr, prepare);
  }

  private copyOut(id: Id, repr: Repr, prepare = (value: Value): Value => value): Scratch {
    const scratch = this.scratch(repr, this.shape.rows * this.shape.columns);
    this.each((element) => scratch.set(this.indexOf(element), prepare(this.valueOf(id, element))));
    return scratch;
  }

  /** Reads a copy of a matrix by row and column, after the next `sync`. */
  share(id: Id): (row: Value, column: Value) => Value {
    const scratch = this.copyOut(id, reprOf(formatOf(this.type)));
    return (row, column) => scratch.getAt([row, this.shape.columns], [column, 1]);
  }
}

export interface Scratch {
  /** The same for all who share it. */
  readonly address: Value;
  get(index: Value): Value;
  /** The index is the sum of the terms. */
  getAt(...terms: Term[]): Value;
  set(index: Value, value: Value): void;
}
