// The kernel IR: scalar operations in nested regions. codes.ts lists the operations, and the three forms that a kernel
// takes. `spvkit run --dump-ir` prints it after each pass.
//
// A value is computed once, and may be used wherever its definition dominates, but not after the loop that holds it.
// What meets from several paths, goes round a loop or leaves one is a variable, which `Set` writes just before the
// jump. No region falls off its end: it ends in an `Exit`, which goes past a block or back to the top of a loop.
//
// That is the form of one invocation. The later forms are looser. An `If` or a `Loop` may fall off its end, and a value
// may be used after a region that could have skipped it, by code that runs only if that region did not.
import type { Place } from '../../spirv/place.js';
import { Code, has, Trait } from './codes.js';
import { EVERYONE, Shape, UNIFORM } from './shape.js';

/** How a scalar is held. Narrow integers are zero-extended to `I32`, and narrow floats are their exact `F32` value. */
export const enum Repr {
  None,
  Bool,
  I32,
  I64,
  F32,
  F64,
}

export const enum Parameter {
  /** The address of what the host wrote for this dispatch. */
  Table,
  /** The address of the running workgroup's own memory. */
  Frame,
  /** A machine runs the workgroups from the first of these up to the second, counted along x, then y, then z. */
  FirstGroup,
  EndGroup,
  /** The earlier forms have one workgroup's id. */
  GroupX,
  GroupY,
  GroupZ,
}

export const enum AtomicKind {
  None,
  Load,
  Add,
  And,
  Or,
  Xor,
  Exchange,
  CompareExchange,
}

/** How a workgroup is cut up. Each size is a multiple of the one before. */
export interface Grid {
  /** The invocations that run together in vector registers: 1, or a power of two from 4 up to the target's most. */
  readonly lanes: number;
  /** Those of a subgroup, where subgroups work together, else `padded`. */
  readonly subgroup: number;
  /** The workgroup, with idle invocations at its end. */
  readonly padded: number;
}

/** Whose memory an access goes to. */
export const enum Memory {
  /** The frame, which no other thread touches. */
  Frame,
  Common,
  /** A buffer from which it is a fault to stray, so that the dispatch says if the guard ever failed. */
  Watched,
}

export class Access {
  constructor(
    /** Of one number. An integer is zero-extended, and an `F32` of two bytes is an f16. */
    readonly bytes: number,
    /** It is added to the address, and does not wrap. */
    readonly offset = 0,
    readonly memory: Memory = Memory.Common,
    readonly atomic: AtomicKind = AtomicKind.None,
  ) {}
}

/** A product of a `rows` by `depth` matrix and a `depth` by `columns` one. Each sum starts with the addend. */
export interface Product {
  readonly rows: number;
  readonly columns: number;
  readonly depth: number;
  readonly repr: Repr;
  /** Whether the product of any two elements is exact. */
  readonly isExact: boolean;
}

export const ANY_WORD = 0xffff_ffff;
/** More significant bits than a factor of an exact product can have. */
export const ANY_DIGITS = 24;

const NO_ACCESS = /* @__PURE__ */ new Access(0);

export abstract class Step {
  /** How many invocations must reach it together. */
  width = 0;
  /** The mask of the lanes that run it, where some group of lanes may have none. */
  mask: Value | null = null;
  /** In the source, with the calls that led there. */
  place: Place | null = null;

  constructor(
    public code: Code,
    public args: Value[],
  ) {}
}

/** An operation, with a result unless its `repr` is `None`. */
export class Value extends Step {
  id = 0;
  /** A constant's bits, of which `high` has the upper word. */
  literal = 0;
  high = 0;
  /** Which parameter, lane, quad, probe or word of a ballot. */
  index = 0;
  /** A number for each lane or quad: the bits of a constant vector, or what a shuffle or a load of quads chooses. */
  pattern: readonly number[] | null = null;
  access: Access = NO_ACCESS;
  product: Product | null = null;
  /** The variable of a `Set`. */
  target: Value | null = null;
  /** Whether a machine holds it in vector registers. */
  isVector = false;

  /** Where it is defined; for a variable, the region that it belongs to. Null if it is the same in a whole workgroup. */
  region: Region | null = null;
  /** The innermost loop in which it changes. */
  loop: Region | null = null;
  /** The greatest that an `I32` can be, read as unsigned. It holds for idle lanes too. */
  most = ANY_WORD;
  /** The significant bits of an `F32`, if they are few and its exponent is no more extreme than an f16's. */
  digits = ANY_DIGITS;
  shape: Shape = UNIFORM;
  /** Scratch for the pass that is running, which is often an index into its own tables. */
  mark = 0;

  constructor(
    code: Code,
    public repr: Repr,
    args: Value[],
  ) {
    super(code, args);
  }

  /** Whether it is a constant that is the same in all lanes. */
  get isConstant(): boolean {
    return this.code === Code.Constant && this.pattern === null;
  }

  /** Whether it is the 32-bit or boolean constant with these bits. */
  is(bits: number): boolean {
    return this.isConstant && this.literal === (bits | 0) && !isWide(this.repr);
  }
}

export class Region extends Step {
  body: Statement[] = [];
  readonly depth: number;
  /** The innermost loop around its body. */
  readonly loop: Region | null;
  /** The exits that name it. */
  readonly exits: Exit[] = [];
  isOpen = true;
  /** Of a `ForEach`. */
  step = 0;
  /** Of a loop, if that is known. */
  rounds = 0;
  /** Whether an `If` is seldom taken, so that a target may lay it out of the way. */
  isCold = false;
  /** The least uniform width of the conditions that decide which way an invocation leaves it. */
  control = EVERYONE;
  /** Whether some invocations can leave for an outer region while others stay. */
  losesLanes = false;

  constructor(
    code: Code,
    readonly parent: Region | null,
    args: Value[] = [],
  ) {
    super(code, args);
    this.depth = parent ? parent.depth + 1 : 0;
    this.loop = code === Code.Loop ? this : (parent?.loop ?? null);
  }

  get isDivergent(): boolean {
    return this.control < this.width;
  }
}

export class Exit extends Step {
  constructor(
    readonly from: Region,
    readonly to: Region,
  ) {
    super(Code.Exit, []);
  }
}

export type Statement = Value | Region | Exit;

export const isExit = (statement: Statement): statement is Exit => statement.code === Code.Exit;
export const isRegion = (statement: Statement): statement is Region => has(statement.code, Trait.Region);
export const isValue = (statement: Statement): statement is Value => statement instanceof Value;

export const isWide = (repr: Repr): boolean => repr === Repr.I64 || repr === Repr.F64;
export const isFloat = (repr: Repr): boolean => repr === Repr.F32 || repr === Repr.F64;
export const bytesOf = (repr: Repr): number => (isWide(repr) ? 8 : 4);

export function constant(repr: Repr, low: number, high = 0): Value {
  const value = new Value(Code.Constant, repr, []);
  value.literal = low | 0;
  value.high = high | 0;
  if (repr === Repr.I32) {
    value.most = low >>> 0;
    value.shape = new Shape(EVERYONE, null, 32, low >>> 0);
  }
  return value;
}

export function assignment(variable: Value, value: Value): Value {
  const set = new Value(Code.Set, Repr.None, [value]);
  set.target = variable;
  return set;
}

/** For the operands of the same operation, which are as many. */
export function hasArgs({ args }: Value, given: readonly Value[]): boolean {
  for (let i = 0; i < args.length; i++) if (args[i] !== given[i]) return false;
  return true;
}

/** Visits each statement, and a region before its body. */
export function walk(statements: readonly Statement[], visit: (statement: Statement) => void): void {
  for (let i = 0; i < statements.length; i++) {
    const statement = statements[i];
    visit(statement);
    if (isRegion(statement)) walk(statement.body, visit);
  }
}
