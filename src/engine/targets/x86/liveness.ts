// When each virtual register holds something that will be read, and where in the context it is kept meanwhile.
import { roundUp } from '../../../spirv/layout.js';
import { NONE } from './assembler.js';
import { type Instruction, type JumpTarget, Kind, type Listing, type Loop, type VirtualRegister } from './code.js';
import { Context } from './context.js';

/** A variable is taken to be live across more jumps than this, which keeps the time in step with the size. */
const MOST_JUMPS_IN_A_HOLE = 512;
const FAR = 2 ** 28;

/** The index of the first of some ascending numbers that is greater than `value`. */
function firstAbove(numbers: readonly number[], value: number): number {
  let low = 0;
  let high = numbers.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function isLiveAfter({ end, holes }: VirtualRegister, position: number): boolean {
  return position < end && (holes === null || firstAbove(holes, position) % 2 === 0);
}

/** In instructions. What is read again only in the next round of a loop is nearer than what is read after it. */
export function distanceToRead({ reads, start }: VirtualRegister, position: number, loop: Loop | null): number {
  const index = firstAbove(reads, position);
  const next = index < reads.length ? reads[index] : 2 * FAR;
  if (loop === null || next <= loop.end) return next - position;
  const isReadAgain = start < loop.start && index > 0 && reads[index - 1] > loop.start;
  return isReadAgain ? loop.end - position + reads[firstAbove(reads, loop.start)] - loop.start : next + FAR;
}

/** The hot path passes over a cold one as if it jumped. */
const isJump = ({ kind, target }: Instruction): boolean =>
  kind === Kind.Jump || (kind === Kind.Label && target?.coldEnd !== NONE);

function destinationOf({ kind, target }: Instruction): number {
  const { position, coldEnd } = target as JumpTarget;
  return kind === Kind.Jump ? position : coldEnd - 1;
}

/** A variable is dead before a write, as far back as no jump can lead past that write to a read. */
function findHoles(variable: VirtualRegister, jumps: readonly number[], instructions: readonly Instruction[]): void {
  const accesses = variable.accesses as number[];
  const holes: number[] = [];
  for (let i = 1; i < accesses.length; i++) {
    if (accesses[i] > 0) continue;
    const write = -accesses[i];
    let from = Math.abs(accesses[i - 1]);
    const last = firstAbove(jumps, write) - 1;
    for (let j = last; j >= 0 && jumps[j] > from; j--) {
      const position = destinationOf(instructions[jumps[j]]);
      const isHarmless = position > jumps[j] && (position < write || position > variable.end);
      if (!isHarmless || last - j === MOST_JUMPS_IN_A_HOLE) from = jumps[j] + 1;
    }
    if (from >= write) continue;
    holes.push(from, write);
    const { kind, tied } = instructions[write];
    const isOnItsWay = kind === Kind.Move && tied?.accesses === null && tied.start >= from && tied.end === write;
    if (isOnItsWay && tied.bytes === variable.bytes) tied.heir = variable;
  }
  if (holes.length > 0) variable.holes = holes;
}

/** Registers whose lives do not overlap share a slot. Gives the size of a context. */
function assignSlots(registers: readonly VirtualRegister[]): number {
  const own = registers.filter(({ start, heir }) => start !== NONE && heir === null);
  const byEnd = own.toSorted((x, y) => x.end - y.end);
  const free = new Map<number, number[]>();
  let size: number = Context.Slots;
  let ended = 0;
  // A scalar may be read as the lowest lane of a vector, and written as one of 8 bytes.
  const bytesOf = ({ bytes }: VirtualRegister): number => Math.max(bytes, 8);
  for (const register of own.sort((x, y) => x.start - y.start)) {
    for (; byEnd[ended].end < register.start; ended++) free.get(bytesOf(byEnd[ended]))?.push(byEnd[ended].slot);
    const bytes = bytesOf(register);
    if (!free.has(bytes)) free.set(bytes, []);
    register.slot = free.get(bytes)?.pop() ?? roundUp(size, bytes);
    size = Math.max(size, register.slot + bytes);
  }
  for (const register of registers) if (register.heir) register.slot = register.heir.slot;
  return size + 16;
}

/** Gives the size of a context. */
export function analyseLiveness({ instructions, registers }: Listing): number {
  const jumps: number[] = [];
  for (let i = 0; i < instructions.length; i++) if (isJump(instructions[i])) jumps.push(i);
  for (const register of registers)
    if (register.through) register.end = Math.max(register.end, register.through.end + 1);
  for (const register of registers) if (register.accesses) findHoles(register, jumps, instructions);
  return assignSlots(registers);
}
