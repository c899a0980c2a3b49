// A kernel as a list of x86-64 instructions on any number of virtual registers.
import { CONTEXT, MEMORY } from './abi.js';
import { Gpr, Label, NONE } from './assembler.js';
import type { Status } from './context.js';
import { Condition, type Form } from './forms.js';

export const enum Bank {
  General,
  Vector,
}

/** Positions are indices of instructions. This is after all of them, and still a small integer to V8. */
const NEVER = 0x3fff_ffff;

export class Loop {
  end: number = NEVER;

  constructor(
    readonly start: number,
    readonly outer: Loop | null,
  ) {}
}

const NO_READS: number[] = [];

export class VirtualRegister {
  /** The positions from which and up to which it must be kept. */
  start = NONE;
  end = NONE;
  /** The innermost loop that holds its start, and a loop that it must outlast. */
  loop: Loop | null = null;
  through: Loop | null = null;
  /** Where it is read, other than on a cold path. */
  reads: number[] = NO_READS;
  /** Of a variable: where it is read or written, in order. A write is negative. */
  accesses: number[] | null = null;
  /** Pairs of positions, from the first of which until the second a variable holds nothing that will be read. */
  holes: number[] | null = null;
  /** The variable that it ends up in, and whose slot it can therefore share. */
  heir: VirtualRegister | null = null;
  /** Its offset in the context, or for a constant in the code. */
  slot = NONE;
  isConstant = false;
  /** Where it is now, and where it was last. */
  register = NONE;
  lastRegister = NONE;
  /** Whether it stands for one machine register, which is never allocated. */
  isFixed = false;

  constructor(
    readonly bank: Bank,
    readonly bytes: number,
  ) {}
}

function fixed(register: number): VirtualRegister {
  return Object.assign(new VirtualRegister(Bank.General, 8), { register, isFixed: true });
}

/** These two are free for use within one instruction of the IR, as division and compare-and-swap need them. */
export const RAX: VirtualRegister = /* @__PURE__ */ fixed(Gpr.Rax);
export const RDX: VirtualRegister = /* @__PURE__ */ fixed(Gpr.Rdx);
export const CONTEXT_BASE: VirtualRegister = /* @__PURE__ */ fixed(CONTEXT);
export const MEMORY_BASE: VirtualRegister = /* @__PURE__ */ fixed(MEMORY);
/** So is this mask register of AVX-512. */
export const K1: VirtualRegister = /* @__PURE__ */ fixed(1);

export class Address {
  constructor(
    /** Null for an offset into the slot of `home`. */
    readonly base: VirtualRegister | null,
    readonly displacement: number,
    readonly index: VirtualRegister | null = null,
    readonly scale = 1,
    readonly home: VirtualRegister | null = null,
  ) {}
}

export type Operand = VirtualRegister | Address;

/** What is in the machine's registers of one bank. */
export interface Allocation {
  readonly held: readonly (VirtualRegister | null)[];
  /** A bit for each register that holds a value, and for each of those whose slot does not have that value. */
  readonly used: number;
  readonly dirty: number;
}

export class JumpTarget extends Label {
  position = NONE;
  /** If it is the top of one. */
  loop: Loop | null = null;
  /** If it starts a cold path: the position after that. */
  coldEnd = NONE;
  isJumpedTo = false;
  /** By bank. The first way here decides it, and the others conform. */
  allocation: readonly Allocation[] | null = null;
}

export const enum Kind {
  Plain,
  Move,
  Label,
  Jump,
  Yield,
}

export class Instruction {
  form: Form | null = null;
  size = 4;
  result: VirtualRegister | null = null;
  /** What the result must start as, for an instruction that changes its operand. It is the source of a move. */
  tied: VirtualRegister | null = null;
  /** The operands that are read, by the fields that hold them. `fourth` goes in the immediate. */
  reg: VirtualRegister | null = null;
  v: VirtualRegister | null = null;
  rm: Operand | null = null;
  fourth: VirtualRegister | null = null;
  /** Also a jump's condition, and a yield's status. */
  immediate = 0;
  isMasked = false;
  target: JumpTarget | null = null;
  /** The innermost that holds it. */
  loop: Loop | null = null;

  constructor(readonly kind: Kind) {}
}

/** Collects instructions, and notes as it goes how long each virtual register lives. */
export class Listing {
  readonly instructions: Instruction[] = [];
  readonly registers: VirtualRegister[] = [];
  /** The words that come before the first instruction. */
  readonly pool: number[] = [];
  isCold = false;
  private loop: Loop | null = null;
  private coldStart = NONE;
  private readonly constants = new Map<string, VirtualRegister>();

  register(bank: Bank, bytes: number, isVariable = false): VirtualRegister {
    const register = new VirtualRegister(bank, bytes);
    if (isVariable) register.accesses = [];
    this.registers.push(register);
    return register;
  }

  /** One that is in its slot from the start, and never changes. */
  given(bank: Bank, bytes: number, slot: number): VirtualRegister {
    return Object.assign(new VirtualRegister(bank, bytes), { slot, end: NEVER });
  }

  constant(bank: Bank, words: readonly number[]): VirtualRegister {
    const key = `${bank} ${words}`;
    let register = this.constants.get(key);
    if (!register) {
      while (this.pool.length % words.length !== 0) this.pool.push(0);
      register = this.given(bank, 4 * words.length, 4 * this.pool.length);
      register.isConstant = true;
      this.pool.push(...words);
      this.constants.set(key, register);
    }
    return register;
  }

  private touch(register: VirtualRegister | null, isRead: boolean): void {
    if (register === null || register.isFixed) return;
    const position = this.instructions.length;
    if (isRead && (!this.isCold || register.start >= this.coldStart)) {
      // Most are read once, and a first push would make room for seventeen.
      if (register.reads === NO_READS) register.reads = [position];
      else register.reads.push(position);
    }
    if (register.slot !== NONE) return;
    register.accesses?.push(isRead ? position : -position);
    register.end = position;
    if (register.start === NONE) {
      register.start = position;
      register.loop = this.loop;
      return;
    }
    // What enters or leaves a loop is kept in every round of it.
    for (; register.loop && register.loop.end < position; register.loop = register.loop.outer)
      register.start = register.loop.start;
    for (let inner = this.loop; inner && inner !== register.loop; inner = inner.outer) register.through = inner;
  }

  add(instruction: Instruction): void {
    const { rm } = instruction;
    this.touch(instruction.tied, true);
    this.touch(instruction.reg, true);
    this.touch(instruction.v, true);
    this.touch(instruction.fourth, true);
    if (rm instanceof Address) {
      this.touch(rm.base, true);
      this.touch(rm.index, true);
      this.touch(rm.home, true);
    } else this.touch(rm, true);
    this.touch(instruction.result, false);
    instruction.loop = this.loop;
    this.instructions.push(instruction);
  }

  move(to: VirtualRegister, from: VirtualRegister): void {
    if (to === from) return;
    const instruction = new Instruction(Kind.Move);
    instruction.result = to;
    instruction.tied = from;
    this.add(instruction);
  }

  private mark(kind: Kind, target: JumpTarget | null, immediate = 0): void {
    const instruction = new Instruction(kind);
    instruction.target = target;
    instruction.immediate = immediate;
    this.add(instruction);
  }

  label(target: JumpTarget): void {
    target.position = this.instructions.length;
    this.mark(Kind.Label, target);
  }

  jump(target: JumpTarget, condition: Condition = Condition.Always): void {
    target.isJumpedTo = true;
    this.mark(Kind.Jump, target, condition);
  }

  yield(status: Status): void {
    this.mark(Kind.Yield, null, status);
  }

  /** `fill` jumps to the target for another round. */
  repeat(fill: (top: JumpTarget) => void): void {
    const top = new JumpTarget();
    const loop = new Loop(this.instructions.length, this.loop);
    top.loop = this.loop = loop;
    this.label(top);
    fill(top);
    loop.end = this.instructions.length - 1;
    this.loop = loop.outer;
  }

  /** Code that is laid out after all the rest. It is entered only at `start`, and must end in a jump. */
  aside(start: JumpTarget, fill: () => void): void {
    this.isCold = true;
    this.coldStart = this.instructions.length;
    this.label(start);
    fill();
    start.coldEnd = this.instructions.length;
    this.isCold = false;
  }
}
