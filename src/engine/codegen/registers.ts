import { Code, isWide, Parameter, Repr, type Value } from '../ir/nodes.js';
import { MASKS_ADDRESS } from '../memory-map.js';
import type { WasmGlobal } from '../targets/wasm/encoder/module.js';
import { NO_RESULT, ValueType, Wasm } from '../targets/wasm/encoder/opcodes.js';
import { Writer } from '../targets/wasm/encoder/writer.js';
import { scalarType } from './instructions.js';

/** Each is live in the whole function, and V8 takes time for every live local at every branch. */
const MOST_HELD_CONSTANTS = 256;

/**
 * Holds values in Wasm locals, and puts them on the stack in the form that an instruction needs. A value that is
 * uniform or has a stride is one scalar. Any other is a vector for each four lanes, or with 64 bits a scalar for each.
 * A true boolean is 1 as a scalar and all ones in a vector.
 */
export class Registers {
  readonly out = new Writer();
  /** Runs at the function's start. */
  readonly entry = new Writer();
  readonly locals: ValueType[] = [];
  readonly globals: WasmGlobal[] = [];
  /** How many vectors hold a value. */
  readonly vectors: number;
  /** The index of the first invocation in the running group of lanes, and in the running subgroup. */
  readonly firstLane = this.local(ValueType.I32);
  readonly firstInSubgroup = this.local(ValueType.I32);
  /** For use within one statement. */
  readonly spareScalar = this.local(ValueType.I32);
  readonly spareVector = this.local(ValueType.V128);
  private readonly spares = new Map<ValueType, number>();
  private readonly spareGlobals = new Map<ValueType, number>();
  private readonly free = new Map<ValueType, number[]>();
  private readonly constants = new Map<string, number>();

  constructor(readonly lanes: number) {
    this.vectors = lanes >> 2;
  }

  local(type: ValueType): number {
    return Parameter.Count + this.locals.push(type) - 1;
  }

  /** Another local for use within one statement. */
  spare(type: ValueType): number {
    if (!this.spares.has(type)) this.spares.set(type, this.local(type));
    return this.spares.get(type) as number;
  }

  varies(value: Value): boolean {
    return value.reach < this.lanes;
  }

  isUniform(value: Value): boolean {
    return value.reach >= this.lanes && value.stride === 0;
  }

  typeOf(value: Value): ValueType {
    return this.varies(value) && !isWide(value.repr) ? ValueType.V128 : scalarType(value.repr);
  }

  readonly allocate = (value: Value): void => {
    const type = this.typeOf(value);
    const free = this.free.get(type);
    const locals: number[] = [];
    const count = !this.varies(value) ? 1 : type === ValueType.V128 ? this.vectors : this.lanes;
    while (locals.length < count) locals.push(free?.pop() ?? this.local(type));
    value.locals = locals;
  };

  readonly release = (value: Value): void => {
    const type = this.typeOf(value);
    const locals = value.locals as number[];
    if (!this.free.get(type)?.push(...locals)) this.free.set(type, locals.slice());
  };

  localOf(value: Value, part: number): number {
    return (value.locals as number[])[part];
  }

  /** Takes a part of a value from the stack. */
  define(value: Value, part = 0): void {
    this.out.set(this.localOf(value, part));
  }

  /** V8 cannot move an operation whose result goes through a global. */
  pin(value: Value): void {
    const type = this.typeOf(value);
    if (!this.spareGlobals.has(type)) this.spareGlobals.set(type, this.globals.push({ type, words: [] }) - 1);
    const global = this.spareGlobals.get(type) as number;
    for (const local of value.locals as number[])
      this.out.get(local).op(Wasm.GlobalSet).unsigned(global).op(Wasm.GlobalGet).unsigned(global).set(local);
  }

  /** A uniform value, or the first lane of one with a stride. */
  scalar(value: Value): Writer {
    const { out } = this;
    const { code, repr, literal, high } = value;
    if (code >= Code.Variable) return out.get(this.localOf(value, 0));
    if (code !== Code.Constant)
      return out.get(
        code === Code.Parameter ? literal : code === Code.Invocation ? this.firstLane : this.firstInSubgroup,
      );
    if (repr === Repr.F32) return out.op(Wasm.F32Const).word(literal);
    if (repr === Repr.F64) return out.op(Wasm.F64Const).word(literal).word(high);
    return repr === Repr.I64 ? out.i64((BigInt(high) << 32n) | BigInt(literal >>> 0)) : out.i32(literal);
  }

  /** V8 builds a `v128.const` anew at each use. One that comes from a global stays in a register or on the stack. */
  constantVector(words: readonly number[]): Writer {
    const key = words.join();
    let local = this.constants.get(key);
    if (words.every((word) => word === 0) || (local === undefined && this.constants.size === MOST_HELD_CONSTANTS))
      return words.reduce((out, word) => out.word(word), this.out.op(Wasm.V128Const));
    if (local === undefined) {
      local = this.local(ValueType.V128);
      this.constants.set(key, local);
      this.entry
        .op(Wasm.GlobalGet)
        .unsigned(this.globals.push({ type: ValueType.V128, words }) - 1)
        .set(local);
    }
    return this.out.get(local);
  }

  splat(word: number): Writer {
    return this.constantVector([word, word, word, word]);
  }

  /** Four lanes of any 32-bit value. */
  vector(value: Value, part: number): Writer {
    const { out } = this;
    const { repr, stride, literal } = value;
    if (this.varies(value)) return out.get(this.localOf(value, part));
    if (value.isConstant) return this.splat(repr === Repr.Bool ? -literal | 0 : literal);
    this.scalar(value);
    if (repr === Repr.Bool) out.i32(-1).op(Wasm.I32Mul);
    out.op(repr === Repr.F32 ? Wasm.F32x4Splat : Wasm.I32x4Splat);
    if (stride === 0) return out;
    return this.constantVector([0, 1, 2, 3].map((lane) => Math.imul(stride, 4 * part + lane))).op(Wasm.I32x4Add);
  }

  /** One lane of any value, as a scalar. */
  lane(value: Value, lane: number): Writer {
    const { out } = this;
    const { repr, stride } = value;
    if (!this.varies(value))
      return stride === 0 || lane === 0
        ? this.scalar(value)
        : this.scalar(value).i32(Math.imul(stride, lane)).op(Wasm.I32Add);
    if (isWide(repr)) return out.get(this.localOf(value, lane));
    out
      .get(this.localOf(value, lane >> 2))
      .op(repr === Repr.F32 ? Wasm.F32x4ExtractLane : Wasm.I32x4ExtractLane)
      .byte(lane & 3);
    return repr === Repr.Bool ? out.i32(1).op(Wasm.I32And) : out;
  }

  /** Defines a value from the scalars that `compute` puts on the stack. */
  defineByLane(value: Value, compute: (lane: number) => void): void {
    const { out } = this;
    const { repr } = value;
    const isOwnLocal = this.typeOf(value) !== ValueType.V128;
    for (let lane = 0; lane < this.lanes; lane++) {
      compute(lane);
      if (isOwnLocal) {
        this.define(value, lane);
        continue;
      }
      if (repr === Repr.Bool) out.i32(-1).op(Wasm.I32Mul);
      if ((lane & 3) === 0) out.op(repr === Repr.F32 ? Wasm.F32x4Splat : Wasm.I32x4Splat);
      else out.op(repr === Repr.F32 ? Wasm.F32x4ReplaceLane : Wasm.I32x4ReplaceLane).byte(lane & 3);
      if ((lane & 3) === 3) this.define(value, lane >> 2);
    }
  }

  /** Four lanes of a mask, as a vector of booleans. */
  expand(mask: Value, part: number): Writer {
    this.scalar(mask);
    if (part === 0) this.out.i32(4).op(Wasm.I32Shl);
    return this.out.i32(0xf0).op(Wasm.I32And).access(Wasm.V128Load, MASKS_ADDRESS);
  }

  /** Not zero if a lane is in a mask. */
  hasLane(mask: Value, lane: number): Writer {
    return this.scalar(mask)
      .i32(1 << lane)
      .op(Wasm.I32And);
  }

  /** Opens an `if` on whether a mask has every lane, or lacks any. */
  ifFull(mask: Value, isFull = true): void {
    this.scalar(mask)
      .i32(2 ** this.lanes - 1)
      .op(isFull ? Wasm.I32Eq : Wasm.I32Ne)
      .op(Wasm.If)
      .byte(NO_RESULT);
  }
}
