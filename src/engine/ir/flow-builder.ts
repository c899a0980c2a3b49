import { SpvkitError } from '../../base/error.js';
import { Limit } from '../../base/limits.js';
import type { Place } from '../../spirv/place.js';
import { Code } from './codes.js';
import { digitsOf, isExactProduct } from './digits.js';
import { Access, assignment, Exit, hasArgs, isExit, Region, Repr, Value } from './nodes.js';
import { Operations } from './operations.js';
import { upperBound } from './simplify.js';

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

/** Puts values in regions. Equal operations are shared, and each goes outside the loops in which it does not change. */
export abstract class FlowBuilder extends Operations {
  /** What is the same for a whole workgroup. It runs before the root. */
  readonly prologue: Value[] = [];
  readonly root = new Region(Code.Once, null);
  /** Of what is being built. */
  place: Place | null = null;
  private current = this.root;
  private readonly known = new Map<number, Value>();
  private readonly escapes = new Map<Value, Value>();
  private readonly leavingExits = new Map<Region, [exit: Exit, lastId: number][]>();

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
    if (isAlike && same.region?.isOpen !== false && hasArgs(same, args)) return same;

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

  protected ordered(code: Code, repr: Repr, args: Value[]): Value {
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

  /** Whether the code being built can be reached. */
  get isAlive(): boolean {
    const last = this.current.body.at(-1);
    if (last instanceof Region && last.code !== Code.Once)
      return last.code === Code.If || (last.code === Code.Block && last.exits.length > 0);
    return !last || !isExit(last);
  }

  protected open(code: Code, args: Value[] = []): Region {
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
}
