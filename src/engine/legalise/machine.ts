// Builds the machine form of a kernel. An operation on a vector and a scalar gets the scalar in all lanes, and one that
// the target lacks is expanded or done lane by lane. Equal operations are shared, and leave the loops that do not
// change them.
import { Code, has, isShift, Trait } from '../ir/codes.js';
import {
  Access,
  assignment,
  constant,
  Exit,
  hasArgs,
  isWide,
  type Parameter,
  Region,
  Repr,
  Value,
} from '../ir/nodes.js';
import { Operations } from '../ir/operations.js';
import { areEqual, consecutive } from '../ir/shape.js';
import { fold, upperBound } from '../ir/simplify.js';

/** What the shared passes must know of a target. */
export interface Machine {
  /** How many vectors of so many lanes its registers hold. */
  registersFor(lanes: number): number;
  /** Whether it loads an f16 as an f32. */
  readonly loadsHalves: boolean;
  readonly prefetches: boolean;
  /** Whether a `Scatter` is about as quick as a store for each lane. */
  readonly scattersQuickly: boolean;
  /** Builds an operation that it lacks from others. Undefined for one that it has. */
  expand(b: MachineBuilder, code: Code, repr: Repr, args: readonly Value[]): Value | undefined;
  /** For vectors of words or of booleans. */
  hasVectorForm(code: Code, args: readonly Value[]): boolean;
}

const depthOf = (loop: Region | null): number => loop?.depth ?? 0;
const inVectors = ({ isVector }: Value): boolean => isVector;
const wordAt = ({ pattern, literal }: Value, lane: number): number => (pattern ? pattern[lane] : literal);

export class MachineBuilder extends Operations {
  readonly root = new Region(Code.Block, null);
  /** Of what is being built. */
  place: Value['place'] = null;
  private current = this.root;
  /** The outermost open region that is seldom run. Its code shares nothing with the rest, which must not pay for it. */
  private cold: Region | null = null;
  /** A cold region has a table of its own. */
  private known = new Map<number, Value>();
  private readonly vectors = new Map<string | number | readonly number[], Value>();
  /** For each variable whose operations cannot all be shared: whether a loop sets it. */
  private readonly mutables = new Map<Value, (loop: Region) => boolean>();

  constructor(
    readonly machine: Machine,
    readonly lanes: number,
  ) {
    super();
  }

  get isCold(): boolean {
    return this.cold !== null;
  }

  protected visible(value: Value): Value {
    return value;
  }

  /** Whether it may have another value later on. A vector of wide numbers is only a list of its scalars. */
  isMutable(value: Value): boolean {
    return value.code === Code.Pack ? this.mutables.has(value.args[0]) : this.mutables.has(value);
  }

  protected override operandOf({ args: [operand] }: Value): Value | undefined {
    return this.isMutable(operand) ? undefined : operand;
  }

  /** The earlier forms have been simplified, so this is only for what legalising adds. */
  protected override simplified(code: Code, x: Value, y: Value): Value | undefined {
    if (x.repr !== Repr.I32 && x.repr !== Repr.Bool) return undefined;
    if (x.isConstant && !y.isConstant && has(code, Trait.Commutes)) return this.binary(code, y, x);
    // Masks are inverted, and then inverted again or tested.
    const flipped = x.code === Code.Xor && x.args[1].isConstant && y.isConstant ? this.operandOf(x) : undefined;
    if (flipped && (code === Code.Xor || code === Code.Eq || code === Code.Ne))
      return this.binary(code, flipped, this.xor(x.args[1], y));
    const keepsZero = code === Code.Add || code === Code.Sub || code === Code.Or || code === Code.Xor || isShift(code);
    const isTrue = x.repr === Repr.Bool && y.is(1);
    if (code === Code.And && y.is(0)) return y;
    const isSame = (keepsZero && y.is(0)) || (code === Code.And && isTrue) || (code === Code.Mul && y.is(1));
    return isSame && !this.isMutable(x) ? x : undefined;
  }

  private make(code: Code, repr: Repr, args: Value[], isVector: boolean): Value {
    const value = new Value(code, repr, args);
    value.id = ++this.count;
    value.isVector = isVector;
    value.place = this.place;
    return value;
  }

  parameter(index: Parameter): Value {
    const value = this.make(Code.Parameter, Repr.I32, [], false);
    value.index = index;
    return value;
  }

  /** A boolean's word is 0 or 1. */
  constantVector(repr: Repr, words: readonly number[]): Value {
    const isSplat = words.every((word) => word === words[0]);
    const key = isSplat ? 8 * words[0] + repr : `${repr} ${words}`;
    let vector = this.vectors.get(key);
    if (!vector) {
      vector = constant(repr, words[0]);
      vector.id = ++this.count;
      vector.isVector = true;
      vector.pattern = isSplat ? null : words;
      if (!isSplat) vector.most = Math.max(...words.map((word) => word >>> 0));
      this.vectors.set(key, vector);
    }
    return vector;
  }

  /** The offsets of a shape, which many values have in common. */
  offsetVector(offsets: readonly number[]): Value {
    const vector = this.vectors.get(offsets) ?? this.constantVector(Repr.I32, offsets);
    this.vectors.set(offsets, vector);
    return vector;
  }

  splat(value: Value): Value {
    if (value.isVector || this.lanes === 1) return value;
    if (isWide(value.repr)) return this.pack(new Array(this.lanes).fill(value));
    if (value.isConstant) return this.constantVector(value.repr, [value.literal]);
    return this.share(Code.Splat, value.repr, [value], true);
  }

  pack(scalars: Value[]): Value {
    const [{ repr }] = scalars;
    if (this.lanes === 1) return scalars[0];
    return isWide(repr) ? this.make(Code.Pack, repr, scalars, true) : this.share(Code.Pack, repr, scalars, true);
  }

  eachLane(make: (lane: number) => Value): Value {
    const scalars: Value[] = [];
    for (let lane = 0; lane < this.lanes; lane++) scalars.push(make(lane));
    return this.pack(scalars);
  }

  lane(value: Value, lane: number): Value {
    const { code, repr, args } = value;
    if (!value.isVector) return value;
    if (code === Code.Pack) return args[lane];
    if (code === Code.Constant) return this.bits(repr, wordAt(value, lane));
    return (code === Code.Splat && this.operandOf(value)) || this.share(Code.Lane, repr, [value], false, lane);
  }

  /** `choices` has four entries, or one for each lane. */
  shuffle(x: Value, y: Value, choices: readonly number[]): Value {
    const pattern: number[] = [];
    let isIdentity = true;
    for (let lane = 0, mask = x === y ? 3 : 7; lane < this.lanes; lane++) {
      const choice = choices[lane % choices.length] & mask;
      isIdentity &&= choice === (lane & 3);
      pattern.push(choice);
    }
    return isIdentity ? x : this.share(Code.Shuffle, x.repr, [x, y], true, 0, pattern);
  }

  /** The lanes in which a condition holds. */
  maskOf(condition: Value): Value {
    const { isVector, code } = condition;
    const all = 2 ** this.lanes - 1;
    if (!isVector) return this.select(condition, all, 0);
    if (code === Code.Not && this.operandOf(condition)) return this.xor(this.maskOf(condition.args[0]), all);
    if (code !== Code.Constant) return this.share(Code.Bits, Repr.I32, [condition], false);
    let mask = 0;
    for (let lane = 0; lane < this.lanes; lane++) mask |= wordAt(condition, lane) << lane;
    return this.i32(mask);
  }

  conditionOf(mask: Value): Value {
    if (this.lanes === 1) return this.ne(mask, 0);
    if (!mask.isConstant) return this.share(Code.Expand, Repr.Bool, [mask], true);
    return this.constantVector(
      Repr.Bool,
      Array.from({ length: this.lanes }, (_, lane) => (mask.literal >> lane) & 1),
    );
  }

  /** For an operation whose first operand is a constant. */
  private folded(code: Code, repr: Repr, [x, y]: readonly Value[], isVector: boolean): Value | undefined {
    if (y?.code !== Code.Constant || (x.repr !== Repr.I32 && x.repr !== Repr.Bool)) return undefined;
    if (fold(code, 1, 1) === undefined) return undefined;
    const wordIn = (lane: number): number => Number(fold(code, wordAt(x, lane), wordAt(y, lane))) | 0;
    if (!isVector) return this.bits(repr, wordIn(0));
    return this.constantVector(repr, consecutive(this.lanes).map(wordIn));
  }

  /** Any operation that works on each lane by itself. */
  pure(code: Code, repr: Repr, given: Value[]): Value {
    const isVector = given.some(inVectors);
    const folded = given[0].code === Code.Constant ? this.folded(code, repr, given, isVector) : undefined;
    const simple = folded ?? this.machine.expand(this, code, repr, given);
    if (simple) return simple;
    return isVector ? this.onVectors(code, repr, given) : this.share(code, repr, given, false);
  }

  private onVectors(code: Code, repr: Repr, given: Value[]): Value {
    const inLane = (lane: number): Value[] => given.map((arg) => this.lane(arg, lane));
    if (isWide(repr) || isWide(given[0].repr) || !this.machine.hasVectorForm(code, given))
      return this.eachLane((lane) => this.pure(code, repr, inLane(lane)));
    const args = given.map((arg, i) => (i === 1 && isShift(code) ? arg : this.splat(arg)));
    return this.share(code, repr, args, true);
  }

  /** The innermost open loop in which a value changes. */
  private loopOf(value: Value): Region | null {
    const isSetIn = value.code === Code.Variable ? this.mutables.get(value) : undefined;
    let loop = isSetIn ? this.current.loop : value.loop;
    while (loop && !(loop.isOpen && (isSetIn?.(loop) ?? true))) loop = (loop.parent as Region).loop;
    return loop;
  }

  private share(
    code: Code,
    repr: Repr,
    args: Value[],
    isVector: boolean,
    index = 0,
    pattern: readonly number[] | null = null,
    access?: Access,
  ): Value {
    const { current, cold } = this;
    let hash = code + 128 * repr + 1024 * (access ? 16 * access.offset + access.bytes : index);
    let loop: Region | null = null;
    for (let i = 0; i < args.length; i++) {
      hash = (Math.imul(hash, 0x9e3779b1) + args[i].id) & 0x3fff_ffff;
      const own = this.loopOf(args[i]);
      if (depthOf(own) > depthOf(loop)) loop = own;
    }
    if (pattern) for (const entry of pattern) hash = (Math.imul(hash, 31) + entry) & 0x3fff_ffff;
    const same = this.known.get(hash);
    if (same?.code === code && same.repr === repr && same.index === index && areEqual(same.pattern, pattern)) {
      const isAtHand = (same.region as Region).isOpen && depthOf(same.loop) >= depthOf(loop);
      const isAlike = !access || (same.access.offset === access.offset && same.access.bytes === access.bytes);
      if (isAtHand && isAlike && hasArgs(same, args)) return same;
    }
    // The operands of what could fault may be rubbish where no lane is active, unless they are the same everywhere.
    const canMove = !cold && (has(code, Trait.Speculable) || !loop);
    let region = current;
    while (canMove && region.loop !== loop) region = region.loop?.parent as Region;
    const value = this.make(code, repr, args, isVector);
    value.index = index;
    value.pattern = pattern;
    value.region = region;
    value.loop = region.loop;
    if (access) value.access = access;
    else if (repr === Repr.I32) value.most = upperBound(code, args);
    region.body.push(value);
    this.known.set(hash, value);
    return value;
  }

  /** An operation that stays where it is put. */
  ordered(code: Code, repr: Repr, args: Value[], access?: Access, isVector = false): Value {
    const value = this.make(code, repr, args, isVector);
    if (access) value.access = access;
    value.region = this.current;
    value.loop = this.current.loop;
    this.current.body.push(value);
    return value;
  }

  loadFixed(repr: Repr, address: Value, access: Access): Value {
    return this.share(Code.LoadFixed, repr, [address], false, 0, null, access);
  }

  /** A word for each lane, from one after another. */
  loadVector(repr: Repr, address: Value, { offset, memory }: Access): Value {
    const pattern = consecutive(this.lanes / 4, 16, offset);
    const vector = this.ordered(
      Code.LoadQuads,
      repr,
      pattern.map(() => address),
      new Access(4, 0, memory),
      true,
    );
    vector.pattern = pattern;
    return vector;
  }

  /** Without `isSetIn`, all that sets it must come before all that reads it, in the loop that is open now. */
  variable(repr: Repr, isVector: boolean, isSetIn?: (loop: Region) => boolean): Value {
    if (isVector && isWide(repr)) return this.eachLane(() => this.variable(repr, false, isSetIn));
    const variable = this.make(Code.Variable, repr, [], isVector && this.lanes > 1);
    variable.loop = this.current.loop;
    if (isSetIn) this.mutables.set(variable, isSetIn);
    return variable;
  }

  set(variable: Value, value: Value): void {
    if (variable.code === Code.Pack) {
      for (const [lane, scalar] of variable.args.entries()) this.set(scalar, this.lane(value, lane));
      return;
    }
    const set = assignment(variable, variable.isVector ? this.splat(value) : value);
    this.current.body.push(set);
    // With a new id, it is a new operand to the table of known operations.
    variable.id = ++this.count;
  }

  /** Builds a region. `fill` may name it in exits. */
  region(code: Code, args: Value[], fill: (region: Region) => void, isCold = false): void {
    const { current: outer, cold, known } = this;
    const region = new Region(code, outer, args);
    region.isCold = isCold && !cold;
    if (region.isCold) {
      this.cold = region;
      this.known = new Map();
    }
    this.current = region;
    fill(region);
    region.isOpen = false;
    this.current = outer;
    this.cold = cold;
    this.known = known;
    outer.body.push(region);
  }

  exit(to: Region): void {
    const exit = new Exit(this.current, to);
    to.exits.push(exit);
    this.current.body.push(exit);
  }

  when(condition: Value, then: () => void, isCold = false): void {
    if (!condition.isConstant) this.region(Code.If, [condition], then, isCold);
    else if (!condition.is(0)) then();
  }

  /** Gives the values of `seldom` if the condition holds, and else those of `usually`. */
  either(condition: Value, seldom: () => Value[], usually: () => Value[]): Value[] {
    if (condition.isConstant) return condition.is(0) ? usually() : seldom();
    let variables: Value[] = [];
    const assign = (values: readonly Value[]): void => values.forEach((value, i) => void this.set(variables[i], value));
    this.region(Code.Block, [], (block) => {
      const leave = (): void => {
        const values = seldom();
        variables = values.map(({ repr, isVector }) => this.variable(repr, isVector));
        assign(values);
        this.exit(block);
      };
      this.when(condition, leave, true);
      assign(usually());
    });
    return variables;
  }

  /** Counts from `first` by `step` until it reaches `end`, which it must not start at. Gives the last carried values. */
  countUp(
    first: Value,
    end: Value,
    step: number,
    initial: readonly Value[],
    round: (counter: Value, carried: readonly Value[], loop: Region) => readonly Value[],
  ): readonly Value[] {
    let own: Region | undefined;
    const [counter, ...carried] = [first, ...initial].map((value) => {
      const variable = this.variable(
        value.repr,
        value.isVector,
        (loop) => !own || loop === own || loop.depth < own.depth,
      );
      this.set(variable, value);
      return variable;
    });
    this.region(Code.Loop, [], (loop) => {
      own = loop;
      for (const [i, value] of round(counter, carried, loop).entries()) this.set(carried[i], value);
      this.set(counter, this.add(counter, step));
      this.when(this.ne(counter, end), () => this.exit(loop));
    });
    return carried;
  }

  /** Counts from 0 up to a multiple of `step`. */
  repeat(end: number, step: number, round: (counter: Value) => void): void {
    if (end === step) round(this.i32(0));
    else if (end > 0)
      this.countUp(this.i32(0), this.i32(end), step, [], (counter) => {
        round(counter);
        return [];
      });
  }
}
