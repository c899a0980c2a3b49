import { Code } from '../../ir/codes.js';
import { Parameter, Repr, type Value } from '../../ir/nodes.js';
import { MASKS_ADDRESS } from '../../memory-map.js';
import type { WasmGlobal } from './encoder/module.js';
import { ValueType, Wasm } from './encoder/opcodes.js';
import { Writer } from './encoder/writer.js';
import { scalarType } from './instructions.js';

/** Each is live in the whole function, and V8 takes time for every live local at every branch. */
const MOST_HELD_CONSTANTS = 256;

export const PARAMETERS: number = Parameter.EndGroup + 1;

/**
 * Holds values in Wasm locals, and puts them on the stack. A vector takes a local for each quad of its lanes. A true
 * boolean is 1 as a scalar and all ones in a vector.
 */
export class Locals {
  readonly out = new Writer();
  /** Runs at the function's start. */
  readonly entry = new Writer();
  readonly types: ValueType[] = [];
  readonly globals: WasmGlobal[] = [];
  readonly quads: number;
  /** For use within one statement. */
  readonly spareVector = this.add(ValueType.V128);
  /** By the mark that `lifetimesOf` has given a value. */
  private readonly held: (readonly number[])[] = [];
  private readonly spareGlobals = new Map<ValueType, number>();
  private readonly free = new Map<ValueType, number[]>();
  private readonly constants = new Map<string, number>();
  /** For each local, the offset in the code of its last use. */
  private readonly lastUses = new Map<number, number>();

  constructor(lanes: number) {
    this.quads = lanes >> 2;
  }

  private add(type: ValueType): number {
    return PARAMETERS + this.types.push(type) - 1;
  }

  use(local: number, offset: number = this.out.length): number {
    this.lastUses.set(local, offset);
    return local;
  }

  usedSince(offset: number): number[] {
    return [...this.lastUses].filter(([, last]) => last >= offset).map(([local]) => local);
  }

  private typeOf({ isVector, repr }: Value): ValueType {
    return isVector ? ValueType.V128 : scalarType(repr);
  }

  partsOf({ isVector }: Value): number {
    return isVector ? this.quads : 1;
  }

  readonly allocate = (value: Value): void => {
    const type = this.typeOf(value);
    const free = this.free.get(type);
    const locals: number[] = [];
    while (locals.length < this.partsOf(value)) locals.push(free?.pop() ?? this.add(type));
    while (this.held.length < value.mark) this.held.push([]);
    this.held[value.mark] = locals;
  };

  readonly release = (value: Value): void => {
    const type = this.typeOf(value);
    const locals = this.held[value.mark];
    if (!this.free.get(type)?.push(...locals)) this.free.set(type, locals.slice());
  };

  /** Takes a part of a value from the stack. */
  define(value: Value, quad = 0): void {
    this.out.set(this.use(this.held[value.mark][quad]));
  }

  /** V8 cannot move an operation whose result goes through a global. */
  pin(value: Value): void {
    const type = this.typeOf(value);
    if (!this.spareGlobals.has(type)) this.spareGlobals.set(type, this.globals.push({ type, words: [] }) - 1);
    const global = this.spareGlobals.get(type) as number;
    for (const local of this.held[value.mark])
      this.out.get(local).op(Wasm.GlobalSet).unsigned(global).op(Wasm.GlobalGet).unsigned(global).set(local);
  }

  /** A scalar, whichever quad is asked for, or a quad of a vector. */
  get(value: Value, quad = 0): Writer {
    const { out } = this;
    const { code, repr, literal, high, pattern, isVector } = value;
    if (code === Code.Parameter) return out.get(value.index);
    if (code !== Code.Constant) return out.get(this.use(this.held[value.mark][isVector ? quad : 0]));
    if (isVector) {
      const words = pattern?.slice(4 * quad, 4 * quad + 4) ?? [literal, literal, literal, literal];
      return this.constant(repr === Repr.Bool ? words.map((word) => -word | 0) : words);
    }
    if (repr === Repr.F32) return out.op(Wasm.F32Const).word(literal);
    if (repr === Repr.F64) return out.op(Wasm.F64Const).word(literal).word(high);
    return repr === Repr.I64 ? out.i64((BigInt(high) << 32n) | BigInt(literal >>> 0)) : out.i32(literal);
  }

  /** V8 builds a `v128.const` anew at each use. One that comes from a global stays in a register or on the stack. */
  constant(words: readonly number[]): Writer {
    const key = words.join();
    let local = this.constants.get(key);
    if (words.every((word) => word === 0) || (local === undefined && this.constants.size === MOST_HELD_CONSTANTS))
      return words.reduce((out, word) => out.word(word), this.out.op(Wasm.V128Const));
    if (local === undefined) {
      local = this.add(ValueType.V128);
      this.constants.set(key, local);
      this.entry
        .op(Wasm.GlobalGet)
        .unsigned(this.globals.push({ type: ValueType.V128, words }) - 1)
        .set(local);
    }
    return this.out.get(this.use(local));
  }

  splat(word: number): Writer {
    return this.constant([word, word, word, word]);
  }

  /** A quad of a mask, as a vector of booleans. */
  expand(mask: Value, quad: number): Writer {
    this.get(mask);
    if (quad === 0) this.out.i32(4).op(Wasm.I32Shl);
    return this.out.i32(0xf0).op(Wasm.I32And).access(Wasm.V128Load, MASKS_ADDRESS);
  }
}
