// Writes the bytes of x86-64 instructions.
import { Condition, Flag, type Form } from './forms.js';

// biome-ignore format: a table
export const enum Gpr { Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15 }

export const NONE = -1;
/** As a base: the displacement is then an offset from the start of the code. */
export const RIP = -2;

/** The operands of one instruction, by the fields that hold them. One object is filled in again and again. */
export class Operands {
  /** In bytes: 1 to 8 for general registers, and 16 to 64 for vectors. */
  size = 4;
  reg = 0;
  /** The operand that VEX adds. */
  v = 0;
  /** A register, or `NONE` for memory at `base + index * scale + displacement`. */
  rm = NONE;
  base = NONE;
  index = NONE;
  scale = 1;
  displacement = 0;
  /** Whether `index` is a vector register. */
  isGather = false;
  /** For `vblendvps` this is the condition's register, in the upper four bits. */
  immediate = 0;
  hasImmediate = false;
  /** The AVX-512 register that masks the result, or 0. */
  mask = 0;

  reset(size: number): this {
    this.size = size;
    this.reg = this.v = this.displacement = this.immediate = this.mask = 0;
    this.rm = this.base = this.index = NONE;
    this.scale = 1;
    this.isGather = this.hasImmediate = false;
    return this;
  }
}

/** A place in the code, which jumps can name before it is reached. */
export class Label {
  offset = NONE;
  /** Where the jumps end that are still waiting for it. */
  readonly waiting: number[] = [];
}

const isByte = (value: number): boolean => value >= -128 && value < 128;
const prefixBits = (prefix: number): number => (prefix === 0 ? 0 : prefix === 0x66 ? 1 : prefix === 0xf3 ? 2 : 3);
const LONGEST_INSTRUCTION = 16;

export class Assembler {
  length = 0;
  private buffer = new Uint8Array(4096);

  get bytes(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }

  private reserve(): void {
    if (this.length + LONGEST_INSTRUCTION <= this.buffer.length) return;
    const larger = new Uint8Array(2 * this.buffer.length);
    larger.set(this.buffer);
    this.buffer = larger;
  }

  private byte(value: number): void {
    this.buffer[this.length++] = value;
  }

  word(value: number): void {
    this.reserve();
    this.patch(this.length, value);
    this.length += 4;
  }

  private patch(at: number, value: number): void {
    for (let i = 0; i < 4; i++) this.buffer[at + i] = value >> (8 * i);
  }

  raw(...bytes: number[]): void {
    this.reserve();
    for (const byte of bytes) this.byte(byte);
  }

  private legacyPrefixes({ prefix, map, flags }: Form, o: Operands, rex: number): void {
    if (flags & Flag.Lock) this.byte(0xf0);
    if (o.size === 2) this.byte(0x66);
    if (prefix !== 0) this.byte(prefix);
    // Without this prefix, the byte registers from 4 to 7 would be the upper bytes of the first four.
    if (rex !== 0 || o.size === 1 || flags & Flag.ByteRm) this.byte(0x40 | rex);
    if (map > 0) this.byte(0x0f);
  }

  private vexPrefix({ prefix, map }: Form, o: Operands, rex: number): void {
    const last = ((~o.v & 15) << 3) | (o.size === 32 ? 4 : 0) | prefixBits(prefix);
    if (map === 1 && (rex & 0b1011) === 0) {
      this.byte(0xc5);
      this.byte(((~rex & 4) << 5) | last);
      return;
    }
    this.byte(0xc4);
    this.byte(((~rex & 7) << 5) | map);
    this.byte(((rex & 8) << 4) | last);
  }

  private evexPrefix({ prefix, map }: Form, o: Operands, reg: number, rex: number): void {
    const upperRm = o.rm >= 16 ? 2 : 0;
    const upperV = (o.isGather ? o.index : o.v) & 16;
    this.byte(0x62);
    this.byte(((~(rex | upperRm) & 7) << 5) | (~reg & 16) | map);
    this.byte(((rex & 8) << 4) | ((~o.v & 15) << 3) | 4 | prefixBits(prefix));
    this.byte((o.size === 64 ? 0x40 : o.size === 32 ? 0x20 : 0) | ((~upperV & 16) >> 1) | o.mask);
  }

  /** A short displacement counts in `unit`s. Where that is 0, it is not known, and only a long one will do. */
  private address(reg: number, o: Operands, unit: number, immediateBytes: number): void {
    const { base, index, displacement } = o;
    const field = (reg & 7) << 3;
    if (base === RIP) {
      this.byte(field | 5);
      this.word(displacement - (this.length + 4 + immediateBytes));
      return;
    }
    const isShort = displacement === 0 || (unit !== 0 && displacement % unit === 0 && isByte(displacement / unit));
    const mode = displacement === 0 && (base & 7) !== Gpr.Rbp ? 0 : isShort ? 0x40 : 0x80;
    const hasSib = index !== NONE || (base & 7) === Gpr.Rsp;
    this.byte(mode | field | (hasSib ? 4 : base & 7));
    if (hasSib) this.byte(((31 - Math.clz32(o.scale)) << 6) | ((index === NONE ? 4 : index & 7) << 3) | (base & 7));
    if (mode === 0x40) this.byte(displacement === 0 ? 0 : displacement / unit);
    else if (mode === 0x80) this.word(displacement);
  }

  emit(form: Form, o: Operands): void {
    const { flags, digit } = form;
    const { rm, base, index, size } = o;
    const reg = digit >= 0 ? digit : o.reg;
    const isWide = (flags & Flag.Wide) !== 0 || size === 8;
    const lowest = rm !== NONE ? rm : Math.max(base, 0);
    const rex = (isWide ? 8 : 0) | ((reg & 8) >> 1) | (index === NONE ? 0 : (index & 8) >> 2) | ((lowest & 8) >> 3);
    const isEvex = (flags & Flag.Evex) !== 0 || size === 64 || o.mask !== 0 || Math.max(reg, o.v, rm, index) >= 16;
    // The forms of 81 and 69 with one byte of immediate are two further on.
    const isShort = (flags & Flag.Imm32) !== 0 && form.opcode !== 0xc7 && isByte(o.immediate);
    const immediateBytes =
      flags & Flag.Imm32 && !isShort ? 4 : Number(isShort || (flags & Flag.Imm8) !== 0 || o.hasImmediate);
    this.reserve();
    if (isEvex) this.evexPrefix(form, o, reg, rex);
    else if (flags & Flag.Vex) this.vexPrefix(form, o, rex);
    else this.legacyPrefixes(form, o, rex);
    // The form for bytes is always the one before.
    this.byte(form.opcode + (isShort ? 2 : 0) - (size === 1 ? 1 : 0));
    if (rm !== NONE) this.byte(0xc0 | ((reg & 7) << 3) | (rm & 7));
    else this.address(reg, o, !isEvex ? 1 : flags & Flag.Whole ? size : flags & Flag.Word ? 4 : 0, immediateBytes);
    if (immediateBytes === 4) this.word(o.immediate);
    else if (immediateBytes === 1) this.raw(o.immediate);
  }

  private offsetOf(label: Label): void {
    if (label.offset === NONE) label.waiting.push(this.length + 4);
    this.word(label.offset - (this.length + 4));
  }

  jump(label: Label, condition: Condition = Condition.Always): void {
    const isAlways = condition === Condition.Always;
    const back = label.offset - (this.length + 2);
    if (label.offset !== NONE && isByte(back)) {
      this.raw(isAlways ? 0xeb : 0x70 + condition, back);
      return;
    }
    if (isAlways) this.raw(0xe9);
    else this.raw(0x0f, 0x80 + condition);
    this.offsetOf(label);
  }

  bind(label: Label): void {
    label.offset = this.length;
    for (const end of label.waiting) this.patch(end - 4, this.length - end);
  }

  /** `lea rax, [label]` */
  addressToRax(label: Label): void {
    this.raw(0x48, 0x8d, 0x05);
    this.offsetOf(label);
  }

  jumpToRax(): void {
    this.raw(0xff, 0xe0);
  }

  push(register: Gpr): void {
    this.raw(...(register >= 8 ? [0x41] : []), 0x50 + (register & 7));
  }

  pop(register: Gpr): void {
    this.raw(...(register >= 8 ? [0x41] : []), 0x58 + (register & 7));
  }

  /** Clears the upper parts of the vector registers first, which would slow down the caller's older instructions. */
  return(): void {
    this.raw(0xc5, 0xf8, 0x77, 0xc3);
  }

  /** Pads with as few instructions as may be, since they may be run. */
  align(bytes: number): void {
    for (let left = -this.length & (bytes - 1); left > 0; left = -this.length & (bytes - 1)) {
      if (left >= 8) this.raw(0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0);
      else if (left >= 4) this.raw(0x0f, 0x1f, 0x40, 0);
      else this.raw(...new Array<number>(left - 1).fill(0x66), 0x90);
    }
  }
}
