import { Wasm } from './opcodes.js';

/** Writes WebAssembly's encodings into a growing buffer. */
export class Writer {
  length = 0;
  private buffer = new Uint8Array(1024);

  get bytes(): Uint8Array<ArrayBuffer> {
    return this.buffer.subarray(0, this.length);
  }

  private grow(least: number): void {
    const larger = new Uint8Array(2 * least);
    larger.set(this.buffer);
    this.buffer = larger;
  }

  byte(value: number): this {
    if (this.length === this.buffer.length) this.grow(this.length);
    this.buffer[this.length++] = value;
    return this;
  }

  append(bytes: ArrayLike<number>): this {
    if (this.length + bytes.length > this.buffer.length) this.grow(this.length + bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
    return this;
  }

  unsigned(value: number): this {
    let rest = value >>> 0;
    for (; rest > 0x7f; rest >>>= 7) this.byte(rest | 0x80);
    return this.byte(rest);
  }

  /** Four bytes, the lowest first. */
  word(value: number): this {
    for (let shift = 0; shift < 32; shift += 8) this.byte(value >> shift);
    return this;
  }

  /** Bytes after their count. */
  sized(bytes: ArrayLike<number>): this {
    return this.unsigned(bytes.length).append(bytes);
  }

  op(code: Wasm): this {
    return code > 0xff ? this.byte(code >> 8).unsigned(code & 0xff) : this.byte(code);
  }

  get(local: number): this {
    return this.byte(Wasm.LocalGet).unsigned(local);
  }

  set(local: number): this {
    return this.byte(Wasm.LocalSet).unsigned(local);
  }

  tee(local: number): this {
    return this.byte(Wasm.LocalTee).unsigned(local);
  }

  i32(value: number): this {
    this.byte(Wasm.I32Const);
    let rest = value | 0;
    for (; rest < -0x40 || rest > 0x3f; rest >>= 7) this.byte(rest | 0x80);
    return this.byte(rest & 0x7f);
  }

  i64(value: bigint): this {
    this.byte(Wasm.I64Const);
    let rest = BigInt.asIntN(64, value);
    for (; rest < -0x40n || rest > 0x3fn; rest >>= 7n) this.byte(Number(rest & 0x7fn) | 0x80);
    return this.byte(Number(rest & 0x7fn));
  }

  /** A load or a store. Only an atomic one needs its alignment, as a power of two. */
  access(code: Wasm, offset: number, alignment = 0): this {
    return this.op(code).byte(alignment).unsigned(offset);
  }
}
