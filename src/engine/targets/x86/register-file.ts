// The machine's registers of one bank, as the allocator fills them, and the moves that keep them so.
import { CONTEXT } from './abi.js';
import { type Assembler, NONE, Operands, RIP } from './assembler.js';
import { type Allocation, Bank, type Loop, type VirtualRegister } from './code.js';
import { X } from './forms.js';
import { distanceToRead, isLiveAfter } from './liveness.js';

const GENERAL_MOVES = { load: X.mov, store: X.movTo };
const VECTOR_MOVES = { load: X.vmovups, store: X.vmovupsTo };
const SCALAR_MOVES = { load: X.vmovsd, store: X.vmovsdTo };

const lowestBit = (bits: number): number => 31 - Math.clz32(bits & -bits);

export function nameSlot(operands: Operands, { isConstant, slot }: VirtualRegister, offset = 0): void {
  operands.base = isConstant ? RIP : CONTEXT;
  operands.displacement = slot + offset;
}

/** Sets of registers are words with a bit for each. */
export class RegisterFile {
  readonly held: (VirtualRegister | null)[] = new Array(32).fill(null);
  dirty = 0;
  /** Those that the instruction at hand needs. */
  pinned = 0;
  readonly count: number;
  private used = 0;
  private readonly operands = new Operands();

  constructor(
    private readonly out: Assembler,
    readonly bank: Bank,
    private readonly allocatable: number,
  ) {
    this.count = [...(allocatable >>> 0).toString(2)].filter((bit) => bit === '1').length;
  }

  private transfer(register: number, value: VirtualRegister, isStore: boolean): void {
    const { bytes } = value;
    const { load, store } = this.bank === Bank.General ? GENERAL_MOVES : bytes > 8 ? VECTOR_MOVES : SCALAR_MOVES;
    const operands = this.operands.reset(this.bank === Bank.General ? bytes : Math.max(bytes, 16));
    operands.reg = register;
    nameSlot(operands, value);
    this.out.emit(isStore ? store : load, operands);
  }

  /** Puts a value in a register, without taking note of that. */
  copy(to: number, value: VirtualRegister, from: number = value.register): void {
    if (from === NONE) {
      this.transfer(to, value, false);
      return;
    }
    const isGeneral = this.bank === Bank.General;
    const operands = this.operands.reset(isGeneral ? value.bytes : Math.max(value.bytes, 16));
    operands.reg = to;
    operands.rm = from;
    this.out.emit(isGeneral ? X.mov : X.vmovups, operands);
  }

  isDirty({ register }: VirtualRegister): boolean {
    return register !== NONE && (this.dirty & (1 << register)) !== 0;
  }

  /** Makes its slot hold its value. */
  save(value: VirtualRegister): void {
    if (!this.isDirty(value)) return;
    this.transfer(value.register, value, true);
    this.dirty &= ~(1 << value.register);
  }

  place(value: VirtualRegister, register: number, isDirty: boolean): void {
    const bit = 1 << register;
    this.held[register] = value;
    this.used |= bit;
    this.dirty = isDirty ? this.dirty | bit : this.dirty & ~bit;
    value.register = value.lastRegister = register;
  }

  drop(value: VirtualRegister): void {
    const { register } = value;
    if (register === NONE) return;
    this.held[register] = null;
    this.used &= ~(1 << register);
    this.dirty &= ~(1 << register);
    value.register = NONE;
  }

  evict(value: VirtualRegister): void {
    this.save(value);
    this.drop(value);
  }

  each(visit: (value: VirtualRegister) => void): void {
    for (let left = this.used; left !== 0; left &= left - 1) visit(this.held[lowestBit(left)] as VirtualRegister);
  }

  dropDead(position: number): void {
    for (let left = this.used; left !== 0; left &= left - 1) {
      const value = this.held[lowestBit(left)] as VirtualRegister;
      if (!isLiveAfter(value, position)) this.drop(value);
    }
  }

  /** The value that is needed last, as Belady's rule has it. One that need not be stored counts as twice as far. */
  victim(position: number, loop: Loop | null): VirtualRegister {
    let found = this.held[0];
    let farthest = -1;
    for (let left = this.used & ~this.pinned; left !== 0; left &= left - 1) {
      const value = this.held[lowestBit(left)] as VirtualRegister;
      const distance = distanceToRead(value, position, loop) * (this.isDirty(value) ? 1 : 2);
      if (distance <= farthest) continue;
      found = value;
      farthest = distance;
    }
    return found as VirtualRegister;
  }

  get hasRoom(): boolean {
    return (this.allocatable & ~this.used & ~this.pinned) !== 0;
  }

  /** A free register, which is made free if need be. */
  vacate(position: number, loop: Loop | null, preferred: number = NONE): number {
    if (!this.hasRoom) {
      const victim = this.victim(position, loop);
      // One that died at a jump still has its register, but its slot may be another's by now.
      if (isLiveAfter(victim, position)) this.save(victim);
      this.drop(victim);
    }
    const free = this.allocatable & ~this.used & ~this.pinned;
    return preferred !== NONE && free & (1 << preferred) ? preferred : lowestBit(free);
  }

  /** What it holds that is live at `position`. */
  snapshot(position: number): Allocation {
    const held = this.held.slice();
    let { used } = this;
    for (let left = used; left !== 0; left &= left - 1) {
      const register = lowestBit(left);
      if (isLiveAfter(held[register] as VirtualRegister, position)) continue;
      held[register] = null;
      used &= ~(1 << register);
    }
    return { held, used, dirty: this.dirty & used };
  }

  /** The registers in which an allocation has a value that is not there now. */
  private misplaced({ held, used }: Allocation): number {
    let found = 0;
    for (let left = used; left !== 0; left &= left - 1) {
      const register = lowestBit(left);
      if (held[register] !== this.held[register]) found |= 1 << register;
    }
    return found;
  }

  adopt({ held, used, dirty }: Allocation): void {
    for (let left = this.used; left !== 0; left &= left - 1) {
      const register = lowestBit(left);
      (this.held[register] as VirtualRegister).register = NONE;
      this.held[register] = null;
    }
    for (let left = used; left !== 0; left &= left - 1) {
      const register = lowestBit(left);
      const value = held[register] as VirtualRegister;
      this.held[register] = value;
      value.register = value.lastRegister = register;
    }
    this.used = used;
    this.dirty = dirty;
  }

  /** The values that are live at `position` and that an allocation expects to find in their slots, but would not. */
  private unsaved({ held, dirty }: Allocation, position: number): number {
    let found = 0;
    for (let left = this.dirty; left !== 0; left &= left - 1) {
      const register = lowestBit(left);
      const value = this.held[register] as VirtualRegister;
      const there = held[register] === value ? register : held.indexOf(value);
      if (there === NONE ? isLiveAfter(value, position) : (dirty & (1 << there)) === 0) found |= 1 << register;
    }
    return found;
  }

  satisfies(allocation: Allocation, position: number): boolean {
    return this.misplaced(allocation) === 0 && this.unsaved(allocation, position) === 0;
  }

  /** Emits what turns this allocation into another, and leaves this one as it is for the path that goes on. */
  conform(allocation: Allocation, position: number): void {
    for (let left = this.unsaved(allocation, position); left !== 0; left &= left - 1)
      this.transfer(lowestBit(left), this.held[lowestBit(left)] as VirtualRegister, true);
    const misplaced = this.misplaced(allocation);
    if (misplaced !== 0) this.rearrange(allocation, misplaced);
  }

  private rearrange({ held }: Allocation, misplaced: number): void {
    const moves: number[] = [];
    const loads: number[] = [];
    for (let left = misplaced; left !== 0; left &= left - 1)
      (held[lowestBit(left)]?.register === NONE ? loads : moves).push(lowestBit(left));
    const sources = moves.map((register) => (held[register] as VirtualRegister).register);
    const spare = moves.reduce((free, register) => free & ~(1 << register), this.allocatable & ~this.used);
    while (moves.length > 0) {
      const ready = moves.findIndex((register) => !sources.includes(register));
      const [register, source] = [moves, sources].map((list) => list.splice(Math.max(ready, 0), 1)[0]);
      const value = held[register] as VirtualRegister;
      // If none is ready the rest are cycles. One is broken by going through a spare register, or else a slot.
      if (ready >= 0) this.copy(register, value, source);
      else if (spare !== 0) {
        this.copy(lowestBit(spare), value, source);
        moves.push(register);
        sources.push(lowestBit(spare));
      } else {
        if (this.isDirty(value)) this.transfer(source, value, true);
        loads.push(register);
      }
    }
    for (const register of loads) this.copy(register, held[register] as VirtualRegister, NONE);
  }
}
