// Allocates registers and encodes a listing, in one pass.
//
// It goes through the code in order, and knows at each instruction what the machine's registers hold. When one is
// needed and none is free, the value whose next read is farthest away goes to its slot. A value in a slot can also be
// read from there, as x86 allows. The first jump to a label fixes what the registers hold there, and later ones move
// values to match. Before a loop, the registers are filled with what the loop reads, after Braun and Hack. Cold paths
// are done last, so that they bend to the hot ones.
import { CONTEXT, type Convention, enter, leave } from './abi.js';
import { Assembler, Gpr, Label, NONE, Operands } from './assembler.js';
import {
  Address,
  type Allocation,
  Bank,
  type Instruction,
  type JumpTarget,
  Kind,
  type Listing,
  type Loop,
  type VirtualRegister,
} from './code.js';
import { Context, Status } from './context.js';
import { Condition, Flag, type Form, X } from './forms.js';
import { analyseLiveness, distanceToRead, isLiveAfter } from './liveness.js';
import { prepareForLoop } from './loop-entry.js';
import { nameSlot, RegisterFile } from './register-file.js';

const RESERVED = [Gpr.Rax, Gpr.Rdx, Gpr.Rsp, Gpr.Rbp, Gpr.R15];
const GENERAL_REGISTERS = RESERVED.reduce((all, register) => all & ~(1 << register), 0xffff);
const LOOP_ALIGNMENT = 32;
const MOST_ALIGNED_INSTRUCTIONS = 200;
const EMPTY: Allocation = { held: [], used: 0, dirty: 0 };

export interface MachineCode {
  readonly bytes: Uint8Array;
  /** The offset of the first instruction. */
  readonly entry: number;
  readonly contextBytes: number;
}

class Allocator {
  readonly out = new Assembler();
  readonly exit = new Label();
  private readonly files: readonly RegisterFile[];
  private readonly operands = new Operands();
  private readonly coldPaths: JumpTarget[] = [];
  private position = 0;
  private loop: Loop | null = null;
  private isReachable = true;

  constructor(
    private readonly instructions: readonly Instruction[],
    vectorRegisters: number,
  ) {
    this.files = [
      new RegisterFile(this.out, Bank.General, GENERAL_REGISTERS),
      new RegisterFile(this.out, Bank.Vector, (2 ** vectorRegisters - 1) | 0),
    ];
  }

  private pin(value: VirtualRegister | null): void {
    if (value !== null && !value.isFixed && value.register !== NONE)
      this.files[value.bank].pinned |= 1 << value.register;
  }

  private dies(value: VirtualRegister): boolean {
    return !value.isFixed && !isLiveAfter(value, this.position);
  }

  private release(value: VirtualRegister | null): void {
    if (value !== null && value.register !== NONE && this.dies(value)) this.files[value.bank].drop(value);
  }

  private inRegister(value: VirtualRegister): number {
    if (value.register === NONE) {
      const file = this.files[value.bank];
      const register = file.vacate(this.position, this.loop);
      file.copy(register, value);
      file.place(value, register, false);
      this.pin(value);
    }
    return value.register;
  }

  /** Loading pays if the value is read again before whatever it would push out. */
  private isWorthLoading(value: VirtualRegister): boolean {
    const { position, loop } = this;
    const file = this.files[value.bank];
    const distance = distanceToRead(value, position, loop);
    if (this.dies(value) || (loop !== null && position + distance > loop.end)) return false;
    return file.hasRoom
      ? distance < 2 ** 20
      : 2 * distance < distanceToRead(file.victim(position, loop), position, loop);
  }

  private nameRm(rm: VirtualRegister | Address, { flags }: Form): void {
    const { operands } = this;
    if (!(rm instanceof Address)) {
      if (rm.register !== NONE || flags & Flag.RegisterOnly || this.isWorthLoading(rm))
        operands.rm = this.inRegister(rm);
      else nameSlot(operands, rm);
    } else if (rm.home) {
      this.files[rm.home.bank].save(rm.home);
      nameSlot(operands, rm.home, rm.displacement);
    } else {
      operands.base = this.inRegister(rm.base as VirtualRegister);
      operands.index = rm.index ? this.inRegister(rm.index) : NONE;
      operands.isGather = rm.index?.bank === Bank.Vector;
      operands.scale = rm.scale;
      operands.displacement = rm.displacement;
    }
  }

  /** A register for a result that starts as a copy of `tied`. */
  private startFrom(tied: VirtualRegister, result: VirtualRegister): number {
    const file = this.files[tied.bank];
    if (tied.register !== NONE && this.dies(tied)) return tied.register;
    const register = file.vacate(this.position, this.loop, (result.heir ?? result).lastRegister);
    file.copy(register, tied);
    return register;
  }

  /** Lets the operand that is in memory be the one that can be, and the one that dies be the one that is changed. */
  private commute(instruction: Instruction): void {
    const { v, rm, tied } = instruction;
    if (rm === null || rm instanceof Address || rm.register === NONE) return;
    if (v !== null) {
      if (v.register === NONE) [instruction.v, instruction.rm] = [rm, v];
    } else if (tied !== null && this.dies(rm) && !(tied.register !== NONE && this.dies(tied)))
      [instruction.tied, instruction.rm] = [rm, tied];
  }

  /** An addition that would have to copy its first operand becomes an address, whose result can go anywhere. */
  private untie(instruction: Instruction): void {
    const { tied, rm } = instruction;
    if (!tied || !rm || rm instanceof Address || tied.register === NONE || rm.register === NONE) return;
    if (!this.dies(tied))
      [instruction.form, instruction.tied, instruction.rm] = [X.lea, null, new Address(tied, 0, rm)];
  }

  private plain(instruction: Instruction): void {
    if ((instruction.form as Form).flags & Flag.Commutes) this.commute(instruction);
    if (instruction.form === X.add) this.untie(instruction);
    const form = instruction.form as Form;
    const { result, tied, reg, v, rm, fourth } = instruction;
    const first = rm instanceof Address ? (rm.base ?? rm.home) : rm;
    const second = rm instanceof Address ? rm.index : null;
    const operands = this.operands.reset(instruction.size);
    this.pin(tied);
    this.pin(reg);
    this.pin(v);
    this.pin(fourth);
    this.pin(first);
    this.pin(second);
    if (reg) operands.reg = this.inRegister(reg);
    if (v) operands.v = this.inRegister(v);
    operands.immediate = fourth ? this.inRegister(fourth) << 4 : instruction.immediate;
    operands.hasImmediate = fourth !== null;
    operands.mask = Number(instruction.isMasked);
    if (rm) this.nameRm(rm, form);
    let register = tied && result ? this.startFrom(tied, result) : NONE;
    this.release(tied);
    this.release(reg);
    this.release(v);
    this.release(fourth);
    this.release(first);
    this.release(second);
    this.files[Bank.General].pinned = this.files[Bank.Vector].pinned = 0;
    if (result) {
      const file = this.files[result.bank];
      // A value that outlives its loop may still have a register from the round before.
      if (!result.isFixed) file.drop(result);
      if (result.isFixed) register = result.register;
      else if (register === NONE)
        register = file.vacate(this.position, this.loop, (result.heir ?? result).lastRegister);
      if (form.flags & Flag.ToRm) operands.rm = register;
      else if (form.flags & Flag.ToV) operands.v = register;
      else operands.reg = register;
      if (!result.isFixed && !this.dies(result)) file.place(result, register, true);
    }
    this.out.emit(form, operands);
  }

  private move({ result, tied }: Instruction): void {
    const [to, from] = [result as VirtualRegister, tied as VirtualRegister];
    const file = this.files[to.bank];
    file.drop(to);
    if (this.dies(to) || (from.heir === to && from.register === NONE)) {
      this.release(from);
      return;
    }
    const isSaved = from.heir === to && !file.isDirty(from);
    this.pin(from);
    const register = this.startFrom(from, to);
    file.pinned = 0;
    this.release(from);
    file.place(to, register, !isSaved);
  }

  private snapshot(position: number): Allocation[] {
    return this.files.map((file) => file.snapshot(position));
  }

  private conform(allocation: readonly Allocation[], position: number): void {
    for (const file of this.files) file.conform(allocation[file.bank], position);
  }

  private jump(target: JumpTarget, condition: Condition): void {
    const { out, files } = this;
    const { allocation, position } = target;
    const isAlways = condition === Condition.Always;
    this.isReachable = !isAlways;
    target.allocation ??= this.snapshot(position);
    if (!allocation || files.every((file) => file.satisfies(allocation[file.bank], position))) {
      out.jump(target, condition);
      return;
    }
    const past = new Label();
    if (!isAlways) out.jump(past, condition ^ 1);
    this.conform(allocation, position);
    out.jump(target);
    out.bind(past);
  }

  private label(target: JumpTarget): void {
    const { files, position, out } = this;
    const { allocation, loop } = target;
    if (allocation && this.isReachable) this.conform(allocation, position);
    for (const file of files) {
      if (allocation || !this.isReachable) file.adopt(allocation?.[file.bank] ?? EMPTY);
      file.dropDead(position);
    }
    if (loop) prepareForLoop(files, this.instructions, loop);
    if (loop && loop.end - loop.start < MOST_ALIGNED_INSTRUCTIONS) out.align(LOOP_ALIGNMENT);
    if (target.isJumpedTo) target.allocation ??= this.snapshot(position);
    out.bind(target);
    this.isReachable = true;
  }

  return(status: Status): void {
    this.out.emit(X.movImm, Object.assign(this.operands.reset(4), { rm: Gpr.Rax, immediate: status }));
    this.out.jump(this.exit);
  }

  private yield(status: Status): void {
    const { out } = this;
    const resume = new Label();
    for (const file of this.files) {
      file.dropDead(this.position);
      file.each((value) => file.evict(value));
    }
    out.addressToRax(resume);
    out.emit(
      X.movTo,
      Object.assign(this.operands.reset(8), { reg: Gpr.Rax, base: CONTEXT, displacement: Context.Resume }),
    );
    this.return(status);
    out.bind(resume);
  }

  private encode(start: number, end: number): void {
    for (let position = start; position < end; position++) {
      const instruction = this.instructions[position];
      const { kind, target, immediate } = instruction;
      this.position = position;
      this.loop = instruction.loop;
      if (kind === Kind.Plain) this.plain(instruction);
      else if (kind === Kind.Move) this.move(instruction);
      else if (kind === Kind.Yield) this.yield(immediate);
      else if (kind === Kind.Jump) this.jump(target as JumpTarget, immediate);
      else if (target?.coldEnd === NONE || position === start) this.label(target as JumpTarget);
      else {
        this.coldPaths.push(target as JumpTarget);
        position = (target as JumpTarget).coldEnd - 1;
        for (const file of this.files) file.dropDead(position);
      }
    }
  }

  run(): void {
    this.encode(0, this.instructions.length);
    this.return(Status.Done);
    for (const { position, coldEnd } of this.coldPaths) {
      this.isReachable = false;
      this.encode(position, coldEnd);
    }
  }
}

export function allocateAndEncode(listing: Listing, vectorRegisters: number, convention: Convention): MachineCode {
  const contextBytes = analyseLiveness(listing);
  const allocator = new Allocator(listing.instructions, vectorRegisters);
  const { out, exit } = allocator;
  const start = new Label();
  for (const word of listing.pool) out.word(word);
  const entry = out.length;
  enter(out, convention, start);
  out.bind(exit);
  leave(out, convention);
  out.bind(start);
  allocator.run();
  return { bytes: out.bytes, entry, contextBytes };
}
