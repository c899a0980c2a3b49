// Chooses what the registers hold at the top of a loop, so that loading and storing happen before it and not in it.
import { NONE } from './assembler.js';
import { Address, type Instruction, type Loop, type VirtualRegister } from './code.js';
import { isLiveAfter } from './liveness.js';
import type { RegisterFile } from './register-file.js';

/** In a longer loop, the choice matters little. */
const MOST_SURVEYED = 300;

class Demand {
  /** What the loop reads that is live at its top, in the order of the first reads. */
  readonly wanted = new Set<VirtualRegister>();
  /** The most registers that the loop's own values take at once. */
  most = 0;
  private own: VirtualRegister[] = [];

  read(value: VirtualRegister, { start }: Loop): void {
    if (value.start < start && isLiveAfter(value, start)) this.wanted.add(value);
  }

  /** One that ends up in a variable takes that variable's register. */
  write(value: VirtualRegister, position: number, { start }: Loop): void {
    if ((value.heir ?? value).start < start) return;
    this.own = this.own.filter((other) => isLiveAfter(other, position) && other !== value);
    this.most = Math.max(this.most, this.own.push(value));
  }
}

function survey(instructions: readonly Instruction[], loop: Loop): Demand[] {
  const demands = [new Demand(), new Demand()];
  const read = (value: VirtualRegister | null): void => {
    if (value && !value.isFixed) demands[value.bank].read(value, loop);
  };
  for (let position = loop.start + 1, left = MOST_SURVEYED; position <= loop.end && left > 0; position++, left--) {
    const { target, result, tied, reg, v, rm, fourth } = instructions[position];
    if (target?.position === position && target.coldEnd !== NONE) position = target.coldEnd - 1;
    read(tied);
    read(reg);
    read(v);
    read(fourth);
    read(rm instanceof Address ? rm.base : rm);
    if (rm instanceof Address) read(rm.index);
    if (result && !result.isFixed) demands[result.bank].write(result, position, loop);
  }
  return demands;
}

const changesIn = ({ accesses }: VirtualRegister, { start, end }: Loop): boolean =>
  accesses?.some((position) => -position > start && -position <= end) ?? false;

export function prepareForLoop(files: readonly RegisterFile[], instructions: readonly Instruction[], loop: Loop): void {
  for (const [bank, { wanted, most }] of survey(instructions, loop).entries()) {
    const file = files[bank];
    const room = Math.max(file.count - most, 0);
    // A variable that is not in a register costs a store as well as a load.
    const changing = [...wanted].filter((value) => changesIn(value, loop));
    const kept = new Set([...new Set([...changing, ...wanted])].slice(0, room));
    file.each((value) => {
      if (kept.size < room && loop.end - loop.start < MOST_SURVEYED) kept.add(value);
      if (!kept.has(value)) file.evict(value);
    });
    for (const value of kept) {
      if (value.register === NONE) {
        const register = file.vacate(loop.start, loop);
        file.copy(register, value);
        file.place(value, register, false);
      }
      // What the loop does not change is stored now, in case it is pushed out in every round.
      if (changesIn(value, loop)) file.place(value, value.register, true);
      else if (wanted.size > room || loop.end - loop.start >= MOST_SURVEYED) file.save(value);
    }
  }
}
