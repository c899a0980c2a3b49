// The kernel IR: what one invocation does, as scalar operations in nested regions.
//
// A value is computed once, and may be used wherever its definition dominates, but not after the loop that holds it.
// What meets from several paths, goes round a loop or leaves one is a variable, which `Set` writes just before the
// jump. No region falls off its end: it ends in an `Exit`, which goes past a block or back to the top of a loop.

/** How a scalar is held. Narrow integers are zero-extended to `I32`, and narrow floats are their exact `F32` value. */
export const enum Repr {
  None,
  Bool,
  I32,
  I64,
  F32,
  F64,
}

/** An operation without `U` is signed on integers. */
// biome-ignore format: a table
export const enum Code {
  // Leaves, which stand in no region.
  Constant,
  Parameter,
  /** The local invocation index. */
  Invocation,
  /** The index of the subgroup's first invocation. */
  Subgroup,
  Variable,

  // These are safe on any operands.
  Add, Sub, Mul, And, Or, Xor, Not, Shl, Shr, ShrU, Clz, Ctz, Popcount,
  Eq, Ne, Lt, LtU, Le, LeU,
  /** The second operand if it is less (or greater) than the first, else the first. */
  Min, Max, MinU, MaxU,
  Neg, Abs, Sqrt, Floor, Ceil, Trunc, Nearest,
  Select, Copy, Bitcast,
  /** From any number to any other. A float saturates at an integer's limits. */
  Convert, ConvertU,
  /** A condition as a mask, which is a bit for each lane; the same for the comparison in `literal`; and back. */
  Bits, CompareBits, Expand,
  /** In each four lanes, the lower or the upper halves of two vectors take turns: lane by lane, or in pairs. */
  ZipLow, ZipHigh, ZipLowPairs, ZipHighPairs,

  // These are pure, but their operands must be valid. An integer's divisor is not zero.
  Div, DivU, Rem, RemU,
  /** A load from memory that no invocation writes. */
  LoadFixed,

  /** Address, and perhaps a guard, without which the result is zero. */
  Load,
  /** In each four lanes, the 16 bytes at the address of the lane `high` among them. */
  LoadRow,
  /** The word `literal` of the subgroup's ballot. */
  Ballot,
  Reload,

  /** Address, value, and perhaps a guard. */
  Store,
  /** Address, value, expected value, and perhaps a guard. `literal` is an `AtomicKind`. */
  Atomic,
  /** Every lane stores to its element of the array at `literal` in the frame: a value if it is active, else a filler. */
  Publish,
  /** Calls the host for the lanes where its last operand holds, with the others in the mailbox. `literal` is the probe. */
  Report,
  Set,
  Spill,
  /** `width` invocations finish what comes before, and only then go on. */
  Sync,

  Block,
  Loop,
  If,
  /** Runs once for a subgroup, so everything in it must be uniform. It falls off its end. */
  Once,
  /** Runs for each `step` invocations of its `width`. */
  ForEach,
  Exit,
}

export const enum Parameter {
  /** The address of what the host wrote for this dispatch. */
  Table,
  /** The address of the running workgroup's own memory. */
  Frame,
  GroupX,
  GroupY,
  GroupZ,
  Count,
}

export const enum AtomicKind {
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
  /** The invocations that run together in vector registers: 1, 4 or 8. */
  readonly lanes: number;
  /** Those of a subgroup, where subgroups work together, else `padded`. */
  readonly span: number;
  /** The workgroup, with idle invocations at its end. */
  readonly padded: number;
}

export const ANY_WORD = 0xffff_ffff;
const EVERYONE = 0x3fff_ffff;

export abstract class Step {
  /** How many invocations must reach it together. */
  width = 0;
  /** The mask of the lanes that run it, where some group of lanes may have none. */
  guard: Value | null = null;

  constructor(
    public code: Code,
    public args: Value[],
  ) {}
}

/** An operation, with a result unless its `repr` is `None`. */
export class Value extends Step {
  id = 0;
  /** A constant's bits (the low word of 64), a parameter's number, or a constant part of an address. */
  literal = 0;
  high = 0;
  /** Of a memory access. */
  bytes = 0;
  /** Whether a memory access is to the frame, which no other thread touches. */
  isPrivate = false;
  /** Whether it was moved out of loops, and must stay there. */
  isPinned = false;
  /** The variable of a `Set`. */
  target: Value | null = null;
  /** Where it is defined; for a variable, the region that it belongs to. Null if it is the same in a whole workgroup. */
  region: Region | null = null;
  /** The innermost loop in which it changes. */
  loop: Region | null = null;
  /** The greatest that an `I32` can be, read as unsigned. It holds for idle lanes too. */
  most = ANY_WORD;

  /** Active invocations in aligned runs of this many have the same value, or with a stride the same base. */
  reach = EVERYONE;
  /** Each lane has this much more than the one before it. */
  stride = 0;
  /** How many low bits of the first lane's value are known to be zero. */
  zeros = 0;

  /** For the pass that is running. */
  mark = 0;
  /** The first of the Wasm locals that hold it is `locals[0]`. */
  locals: readonly number[] | null = null;

  constructor(
    code: Code,
    readonly repr: Repr,
    args: Value[],
  ) {
    super(code, args);
  }

  get isConstant(): boolean {
    return this.code === Code.Constant;
  }

  /** Whether it is the 32-bit or boolean constant with these bits. */
  is(bits: number): boolean {
    return this.code === Code.Constant && this.literal === (bits | 0) && !isWide(this.repr);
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
  /** The least reach of the conditions that decide which way an invocation leaves it. */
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

export const isValue = (statement: Statement): statement is Value => statement.code < Code.Block;
export const isExit = (statement: Statement): statement is Exit => statement.code === Code.Exit;
export const isRegion = (statement: Statement): statement is Region => !isValue(statement) && !isExit(statement);

export const isWide = (repr: Repr): boolean => repr === Repr.I64 || repr === Repr.F64;
export const isFloat = (repr: Repr): boolean => repr >= Repr.F32;
export const bytesOf = (repr: Repr): number => (isWide(repr) ? 8 : 4);

export function constant(repr: Repr, low: number, high = 0): Value {
  const value = new Value(Code.Constant, repr, []);
  value.literal = low | 0;
  value.high = high | 0;
  if (repr === Repr.I32) {
    value.most = low >>> 0;
    value.zeros = low === 0 ? 32 : 31 - Math.clz32(low & -low);
  }
  return value;
}

export function assignment(variable: Value, value: Value): Value {
  const set = new Value(Code.Set, Repr.None, [value]);
  set.target = variable;
  return set;
}

/** Visits each statement, and a region before its body. */
export function walk(statements: readonly Statement[], visit: (statement: Statement) => void): void {
  for (let i = 0; i < statements.length; i++) {
    const statement = statements[i];
    visit(statement);
    if (isRegion(statement)) walk(statement.body, visit);
  }
}
