import { SpvkitError } from '../../base/error.js';
import { Limit } from '../../base/limits.js';
import type { Place } from '../../spirv/place.js';
import { MOST_OFFSET } from '../memory-map.js';
import { Code, has, Trait } from './codes.js';
import { digitsOf, isExactProduct } from './digits.js';
import {
  Access,
  ANY_WORD,
  AtomicKind,
  assignment,
  bytesOf,
  Exit,
  type Grid,
  isExit,
  Memory,
  Parameter,
  type Product,
  Region,
  Repr,
  Value,
} from './nodes.js';
import { Operations } from './operations.js';
import { consecutive, Shape } from './shape.js';
import { upperBound } from './simplify.js';

/** Where a memory access goes. */
export interface Location {
  readonly address: Value;
  /** The access happens only where this is true. */
  readonly guard: Value;
  readonly memory: Memory;
}

/** The end of a block, or the top of a loop. */
export interface Label {
  readonly region: Region;
  readonly variables: Value[];
  /** For each variable, the one value that every exit has given it, if there is one. */
  readonly sameValues: (Value | null)[];
}

export function checkOperations(count: number): void {
  if (count > Limit.KernelOperations)
    throw new SpvkitError(`with its calls inlined, the kernel has more than ${Limit.KernelOperations} operations`);
}

/** Builds a kernel. Equal operations are shared, and each goes outside the loops in which it does not change. */
export class Builder extends Operations {
  /** What is the same for a whole workgroup. It runs before the root. */
  readonly prologue: Value[] = [];
  readonly root = new Region(Code.Once, null);
  readonly table = this.leaf(Code.Parameter, Parameter.Table);
  readonly frame = this.leaf(Code.Parameter, Parameter.Frame);
  readonly group = [Parameter.GroupX, Parameter.GroupY, Parameter.GroupZ].map((axis) =>
    this.leaf(Code.Parameter, axis),
  );
  readonly invocation: Value;
  /** The index of the first invocation of this one's subgroup. */
  readonly subgroupStart: Value;
  /** Of what is being built. */
  place: Place | null = null;
  /** The reports that are needed only if some value is. */
  readonly reportsOn = new Map<Value, Value[]>();
  private current = this.root;
  private readonly known = new Map<number, Value>();
  private readonly escapes = new Map<Value, Value>();
  private readonly leavingExits = new Map<Region, [exit: Exit, lastId: number][]>();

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

  private make(code: Code, repr: Repr, args: Value[], region: Region | null): Value {
    checkOperations(++this.count);
    const value = new Value(code, repr, args);
    value.id = this.count;
    value.place = this.place;
    value.region = region;
    value.loop = region?.loop ?? null;
    return value;
  }

  /** A value from a loop that has ended is the one that it had when the invocation left. */
  protected visible(given: Value): Value {
    let value = given;
    while (value.loop && !value.loop.isOpen) value = this.escapes.get(value) ?? this.escape(value, value.loop);
    return value;
  }

  private escape(value: Value, loop: Region): Value {
    const variable = this.make(Code.Variable, value.repr, [], loop);
    variable.loop = loop.parent?.loop ?? null;
    // It takes the value's place in the order, so that the exits of an outer loop can carry it on.
    variable.mark = value.mark || value.id;
    for (const [{ from }, lastId] of this.leavingExits.get(loop) ?? [])
      if (lastId >= variable.mark) from.body.splice(-1, 0, assignment(variable, value));
    this.escapes.set(value, variable);
    return variable;
  }

  protected pure(code: Code, repr: Repr, args: Value[], access?: Access): Value {
    let hash = code + 128 * repr + 1024 * (access ? 16 * access.offset + access.bytes : 0);
    let loop: Region | null = null;
    let isFixed = true;
    for (let i = 0; i < args.length; i++) {
      const arg = this.visible(args[i]);
      args[i] = arg;
      hash = (Math.imul(hash, 0x9e3779b1) + arg.id) & 0x3fff_ffff;
      if (arg.region) isFixed = false;
      if (arg.loop && arg.loop.depth > (loop?.depth ?? 0)) loop = arg.loop;
    }
    const same = this.known.get(hash);
    const isAlike =
      same?.code === code &&
      same.repr === repr &&
      (!access || (same.access.offset === access.offset && same.access.bytes === access.bytes));
    if (isAlike && same.region?.isOpen !== false && args.every((arg, i) => arg === same.args[i])) return same;

    let region = this.current;
    while (region.loop !== loop) region = region.loop?.parent as Region;
    const value = this.make(code, repr, args, isFixed ? null : region);
    // What runs ahead of its turn may stray where the kernel never would.
    if (access) value.access = value.region === this.current ? access : new Access(access.bytes, access.offset);
    if (repr === Repr.I32) value.most = upperBound(code, args);
    else if (repr === Repr.F32) value.digits = digitsOf(code, args);
    (value.region?.body ?? this.prologue).push(value);
    this.known.set(hash, value);
    return value;
  }

  private ordered(code: Code, repr: Repr, args: Value[]): Value {
    const value = this.make(
      code,
      repr,
      args.map((arg) => this.visible(arg)),
      this.current,
    );
    this.current.body.push(value);
    return value;
  }

  protected override simplified(code: Code, x: Value, y: Value): Value | undefined {
    const product = code === Code.Add ? [y, x].find(isExactProduct) : undefined;
    if (product) return this.mulAdd(product.args[0], product.args[1], product === y ? x : y);
    return super.simplified(code, x, y);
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

  /** Whether the code being built can be reached. */
  get isAlive(): boolean {
    const last = this.current.body.at(-1);
    if (last instanceof Region && last.code !== Code.Once)
      return last.code === Code.If || (last.code === Code.Block && last.exits.length > 0);
    return !last || !isExit(last);
  }

  private open(code: Code, args: Value[] = []): Region {
    if (this.current.depth === Limit.KernelNesting)
      throw new SpvkitError(`with its calls inlined, the kernel nests more than ${Limit.KernelNesting} regions`);
    this.current = new Region(code, this.current, args);
    return this.current;
  }

  /** Ends the innermost region. */
  close(): void {
    const { current } = this;
    current.isOpen = false;
    this.current = current.parent as Region;
    this.current.body.push(current);
  }

  private label(region: Region, reprs: readonly Repr[]): Label {
    const variables = reprs.map((repr) => this.make(Code.Variable, repr, [], region));
    return { region, variables, sameValues: [] };
  }

  openBlock(reprs: readonly Repr[] = []): Label {
    return this.label(this.open(Code.Block), reprs);
  }

  /** Gives the values that the block's exits carry. */
  closeBlock({ variables, sameValues }: Label): Value[] {
    this.close();
    return variables.map((variable, i) =>
      sameValues[i] === undefined ? this.bits(variable.repr, 0) : (sameValues[i] ?? variable),
    );
  }

  /** The label's variables hold the values of each round. */
  openLoop(initial: readonly Value[]): Label {
    const before = this.current.body;
    const values = initial.map((value) => this.visible(value));
    const label = this.label(
      this.open(Code.Loop),
      values.map(({ repr }) => repr),
    );
    for (const [i, variable] of label.variables.entries()) before.push(assignment(variable, values[i]));
    return label;
  }

  /** Its body must end in an exit. */
  openIf(condition: Value): Region {
    return this.open(Code.If, [this.visible(condition)]);
  }

  exit({ region, variables, sameValues }: Label, given: readonly Value[] = []): void {
    const { current } = this;
    // All variables change at once, so one that is read must be copied first.
    const values = given.map((value, i) =>
      value.code === Code.Variable && value.region === region && value !== variables[i]
        ? this.ordered(Code.Copy, value.repr, [value])
        : this.visible(value),
    );
    values.forEach((value, i) => {
      sameValues[i] = region.exits.length === 0 || sameValues[i] === value ? value : null;
      if (value !== variables[i]) current.body.push(assignment(variables[i], value));
    });
    const exit = new Exit(current, region);
    current.body.push(exit);
    region.exits.push(exit);
    for (let loop = current.loop; loop && loop.depth > region.depth; loop = loop.parent?.loop ?? null) {
      if (!this.leavingExits.has(loop)) this.leavingExits.set(loop, []);
      this.leavingExits.get(loop)?.push([exit, this.count]);
    }
  }

  exitIf(condition: Value, label: Label, values: readonly Value[] = []): void {
    if (condition.is(0)) return;
    this.openIf(condition);
    this.exit(label, values);
    this.close();
  }

  /** Runs `then` only where the condition holds, and gives its values there and `otherwise` elsewhere. */
  choose(condition: Value, then: () => readonly Value[], otherwise: readonly Value[]): readonly Value[] {
    if (condition.isConstant) return condition.is(0) ? otherwise : then();
    const end = this.openBlock(otherwise.map(({ repr }) => repr));
    this.exitIf(this.not(condition), end, otherwise);
    this.exit(end, then());
    return this.closeBlock(end);
  }

  when(condition: Value, then: () => void): void {
    this.choose(condition, () => {
      then();
      return [];
    }, []);
  }

  /** Carries values through `count` rounds, of which each turn of the loop does `unroll`. */
  fold(
    count: number,
    initial: readonly Value[],
    round: (i: Value, values: readonly Value[]) => readonly Value[],
    unroll = 1,
  ): readonly Value[] {
    const rounds = (first: Value, length: number, start: readonly Value[]): readonly Value[] => {
      let values = start;
      for (let i = 0; i < length; i++) values = round(this.add(first, i), values);
      return values;
    };
    if (count <= unroll) return rounds(this.i32(0), count, initial);
    const whole = count - (count % unroll);
    const end = this.openBlock(initial.map(({ repr }) => repr));
    const top = this.openLoop([this.i32(0), ...initial]);
    const [counter, ...carried] = top.variables;
    counter.most = whole - unroll;
    top.region.rounds = whole / unroll;
    const values = rounds(counter, unroll, carried);
    const next = this.add(counter, unroll);
    this.exitIf(this.eq(next, whole), end, values);
    this.exit(top, [next, ...values]);
    this.close();
    return rounds(this.i32(whole), count - whole, this.closeBlock(end));
  }

  repeat(count: number, round: (i: Value) => void, unroll = 1): void {
    this.fold(
      count,
      [],
      (i) => {
        round(i);
        return [];
      },
      unroll,
    );
  }

  /** Runs uniform code once for so many invocations. */
  once<Result>(body: () => Result, width: number = this.grid.subgroup): Result {
    this.open(Code.Once).width = width;
    const result = body();
    this.close();
    return result;
  }
}
