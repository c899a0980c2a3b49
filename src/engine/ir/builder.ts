import { MOST_OFFSET } from '../memory-map.js';
import { Code, has, Trait } from './codes.js';
import { FlowBuilder } from './flow-builder.js';
import {
  Access,
  ANY_WORD,
  AtomicKind,
  bytesOf,
  type Grid,
  Memory,
  Parameter,
  type Product,
  Repr,
  Value,
} from './nodes.js';
import { consecutive, Shape } from './shape.js';

/** Where a memory access goes. */
export interface Location {
  readonly address: Value;
  /** The access happens only where this is true. */
  readonly guard: Value;
  readonly memory: Memory;
}

/** Builds a kernel: what an invocation knows of itself, its accesses, its meetings with the others, and its probes. */
export class Builder extends FlowBuilder {
  readonly table = this.leaf(Code.Parameter, Parameter.Table);
  readonly frame = this.leaf(Code.Parameter, Parameter.Frame);
  readonly group = [Parameter.GroupX, Parameter.GroupY, Parameter.GroupZ].map((axis) =>
    this.leaf(Code.Parameter, axis),
  );
  readonly invocation: Value;
  /** The index of the first invocation of this one's subgroup. */
  readonly subgroupStart: Value;
  /** The reports that are needed only if some value is. */
  readonly reportsOn = new Map<Value, Value[]>();

  constructor(readonly grid: Grid) {
    super();
    const { lanes, subgroup, padded } = grid;
    this.invocation = padded === 1 ? this.i32(0) : this.index(Code.Invocation, padded - 1, lanes);
    if (subgroup === padded) this.subgroupStart = this.i32(0);
    else if (subgroup > lanes) this.subgroupStart = this.index(Code.Subgroup, padded - subgroup, subgroup);
    else this.subgroupStart = this.and(this.invocation, -subgroup);
  }

  private leaf(code: Code, index: number): Value {
    const value = new Value(code, Repr.I32, []);
    value.id = ++this.count;
    value.index = index;
    return value;
  }

  private index(code: Code, most: number, width: number): Value {
    const value = this.leaf(code, 0);
    value.region = this.root;
    value.most = most;
    value.shape = new Shape(
      width,
      code === Code.Invocation ? consecutive(width) : null,
      most < width ? 32 : Math.log2(width),
    );
    return value;
  }

  private accessMemory(
    code: Code,
    repr: Repr,
    bytes: number,
    location: Location,
    values: Value[],
    atomic = AtomicKind.None,
  ): Value {
    const { address, guard, memory } = location;
    if (guard.is(0) && memory !== Memory.Watched) return this.bits(repr, 0);
    const [base, offset] = address.args;
    const hasOffset = !atomic && address.code === Code.Add && offset.isConstant && offset.most <= MOST_OFFSET;
    const args = [hasOffset ? base : address, guard, ...values];
    const access = new Access(bytes, hasOffset ? offset.literal : 0, memory, atomic);
    const value = has(code, Trait.Pure) ? this.pure(code, repr, args, access) : this.ordered(code, repr, args);
    if (!has(code, Trait.Pure)) value.access = access;
    if (bytes < 4 && !atomic) value.most = 2 ** (8 * bytes) - 1;
    return value;
  }

  /** An address that is known to be valid. */
  at(address: Value, memory = Memory.Common): Location {
    return { address, guard: this.bool(true), memory };
  }

  inFrame(offset: Value): Location {
    return this.at(this.add(this.frame, offset), Memory.Frame);
  }

  load(repr: Repr, location: Location, bytes = bytesOf(repr)): Value {
    return this.accessMemory(Code.Load, repr, bytes, location, []);
  }

  loadFixed(repr: Repr, location: Location, bytes = bytesOf(repr)): Value {
    return this.accessMemory(Code.LoadFixed, repr, bytes, location, []);
  }

  store(location: Location, value: Value, bytes = bytesOf(value.repr)): void {
    this.accessMemory(Code.Store, Repr.None, bytes, location, [value]);
  }

  /** Gives the integer that was there before, or zero where the guard fails. */
  atomic(kind: AtomicKind, location: Location, bytes: number, value: Value, expected = value): Value {
    const aligned = { ...location, address: this.and(location.address, -bytes) };
    const old = this.accessMemory(Code.Atomic, value.repr, bytes, aligned, [value, expected], kind);
    return this.select(location.guard, old, 0);
  }

  /** The addresses are those of the result, the two factors and the addend. It runs once for `width` invocations. */
  matrixProduct(product: Product, addresses: Value[], width: number): void {
    this.once(() => {
      this.ordered(Code.MatrixProduct, Repr.None, addresses).product = product;
    }, width);
  }

  sync(width: number): void {
    if (width > this.grid.lanes) this.ordered(Code.Sync, Repr.None, []).width = width;
  }

  publish(offset: number, value: Value, filler: Value): void {
    this.ordered(Code.Publish, Repr.None, [value, filler]).access = new Access(bytesOf(value.repr), offset);
    this.sync(this.grid.subgroup);
  }

  report(probe: number, condition: Value, args: readonly Value[], subject?: Value): Value {
    return this.callProbe(Code.Report, probe, [...args, condition], subject);
  }

  observe(probe: number, value: Value, condition: Value, args: readonly Value[], subject?: Value): void {
    this.callProbe(Code.Observe, probe, [value, condition, ...args], subject);
  }

  /** Nothing folds through the result, which can be as large as `most`. */
  markUndefined(value: Value, condition: Value, origin: Value, most = value.isConstant ? ANY_WORD : value.most): Value {
    return Object.assign(this.ordered(Code.Undefined, value.repr, [value, condition, origin]), { most });
  }

  markChosen(value: Value, condition: Value): Value {
    return Object.assign(this.ordered(Code.Chosen, value.repr, [value, condition]), { most: value.most });
  }

  private callProbe(code: Code, probe: number, args: Value[], subject: Value | undefined): Value {
    const report = this.ordered(code, Repr.None, args);
    report.index = probe;
    if (subject && !subject.isConstant) this.keepWith(subject, report);
    return report;
  }

  mark(byte: number, condition: Value): Value {
    return Object.assign(this.ordered(Code.Mark, Repr.None, [condition]), { index: byte });
  }

  keepWith(subject: Value, report: Value): void {
    if (!this.reportsOn.get(subject)?.push(report)) this.reportsOn.set(subject, [report]);
  }

  ballot(condition: Value, word: number): Value {
    if (32 * word >= this.grid.subgroup) return this.i32(0);
    const value = this.ordered(Code.Ballot, Repr.I32, [condition]);
    value.index = word;
    this.sync(this.grid.subgroup);
    return value;
  }

  /** Runs uniform code once for so many invocations. */
  once<Result>(body: () => Result, width: number = this.grid.subgroup): Result {
    this.open(Code.Once).width = width;
    const result = body();
    this.close();
    return result;
  }
}
