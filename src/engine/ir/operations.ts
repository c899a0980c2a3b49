import { Code, has, isDivision, Trait } from './codes.js';
import { constant, isFloat, isWide, Repr, type Value } from './nodes.js';
import { simplify } from './simplify.js';

/** A number stands for a constant of the other operand's type. */
export type Operand = Value | number;

const scratch = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** The pure operations of the IR. The builder decides where they go. */
export abstract class Operations {
  protected count = 0;
  private readonly constants = Array.from({ length: Repr.F64 + 1 }, () => new Map<number | string, Value>());

  /** The value as the code being built may use it. What is known of a value in a loop may not hold after it. */
  protected abstract visible(value: Value): Value;

  protected abstract pure(code: Code, repr: Repr, args: Value[]): Value;

  /** The first operand of an operation, if it still has the value that it had there. */
  protected operandOf({ args }: Value): Value | undefined {
    return args[0];
  }

  /** The operand of an operation with this code, so that another can undo it. */
  private under(code: Code, value: Value): Value | undefined {
    return value.code === code ? this.operandOf(value) : undefined;
  }

  /** The constant with these bits. */
  bits(repr: Repr, low: number, high = 0): Value {
    const key = isWide(repr) ? `${low | 0} ${high | 0}` : low | 0;
    let value = this.constants[repr].get(key);
    if (!value) {
      value = constant(repr, low, high);
      value.id = ++this.count;
      this.constants[repr].set(key, value);
    }
    return value;
  }

  bits64(repr: Repr, bits: bigint): Value {
    return this.bits(repr, Number(BigInt.asIntN(32, bits)), Number(BigInt.asIntN(32, bits >> 32n)));
  }

  number(repr: Repr, value: number): Value {
    if (repr === Repr.I64) return this.bits64(repr, BigInt(value));
    if (!isFloat(repr)) return this.bits(repr, value);
    if (repr === Repr.F32) scratch.setFloat32(0, value, true);
    else scratch.setFloat64(0, value, true);
    return this.bits(repr, scratch.getInt32(0, true), repr === Repr.F32 ? 0 : scratch.getInt32(4, true));
  }

  i32(value: Operand): Value {
    return typeof value === 'number' ? this.bits(Repr.I32, value) : value;
  }

  bool(value: boolean): Value {
    return this.bits(Repr.Bool, Number(value));
  }

  /** An operand as a value. Two numbers are 32-bit integers. */
  private beside(operand: Operand, other: Operand): Value {
    return typeof operand === 'number'
      ? this.number(typeof other === 'number' ? Repr.I32 : other.repr, operand)
      : this.visible(operand);
  }

  binary(code: Code, left: Operand, right: Operand): Value {
    const x = this.beside(left, right);
    const y = this.beside(right, left);
    return this.simplified(code, x, y) ?? this.pure(code, has(code, Trait.Compares) ? Repr.Bool : x.repr, [x, y]);
  }

  protected simplified(code: Code, x: Value, y: Value): Value | undefined {
    return simplify(this, code, x, y);
  }

  /** `x * y + z` on `F32`, with one rounding. */
  fma(x: Value, y: Value, z: Value): Value {
    return this.pure(Code.Fma, Repr.F32, [x, y, z]);
  }

  /** The same, for a product that is known to be exact. */
  mulAdd(x: Value, y: Value, z: Value): Value {
    return this.pure(Code.MulAdd, Repr.F32, [x, y, z]);
  }

  decodeHalf(bits: Value): Value {
    return this.under(Code.EncodeHalf, bits) ?? this.pure(Code.DecodeHalf, Repr.F32, [bits]);
  }

  /** The value must be one that an f16 holds. */
  encodeHalf(x: Value): Value {
    return this.pure(Code.EncodeHalf, Repr.I32, [x]);
  }

  unary(code: Code, x: Value): Value {
    return this.pure(code, x.repr, [x]);
  }

  select(condition: Value, whenTrue: Operand, whenFalse: Operand): Value {
    const x = this.beside(whenTrue, whenFalse);
    const y = this.beside(whenFalse, whenTrue);
    if (condition.isConstant || x === y) return condition.is(0) ? y : x;
    const opposite = this.under(Code.Not, condition);
    return opposite ? this.select(opposite, y, x) : this.pure(Code.Select, x.repr, [condition, x, y]);
  }

  not(x: Value): Value {
    if (x.repr !== Repr.Bool) return this.xor(x, -1);
    return x.isConstant ? this.bool(x.is(0)) : (this.under(Code.Not, x) ?? this.unary(Code.Not, x));
  }

  bitcast(x: Value, repr: Repr): Value {
    if (x.repr === repr) return x;
    if (x.isConstant) return this.bits(repr, x.literal, x.high);
    return this.under(Code.Bitcast, x) ?? this.pure(Code.Bitcast, repr, [x]);
  }

  /** The bits of a float, as an integer of its size. */
  asInteger(x: Value): Value {
    return this.bitcast(x, isWide(x.repr) ? Repr.I64 : Repr.I32);
  }

  convert(x: Value, repr: Repr, isSigned = true): Value {
    if (x.repr === repr) return x;
    const isIntegral = !isFloat(x.repr) && !isFloat(repr);
    if (isIntegral && x.isConstant)
      return this.bits(repr, x.literal, repr === Repr.I64 && isSigned ? x.literal >> 31 : 0);
    const narrow = this.under(Code.Convert, x) ?? this.under(Code.ConvertU, x);
    if (isIntegral && repr === Repr.I32 && narrow?.repr === repr) return narrow;
    // Processors convert signed integers faster.
    const needsUnsigned = !isSigned && !(x.repr === Repr.I32 && x.most < 2 ** 31);
    return this.pure(needsUnsigned ? Code.ConvertU : Code.Convert, repr, [x]);
  }

  /** An integer divisor of 0, or one that overflows, counts as 1. */
  divide(code: Code, left: Operand, right: Operand): Value {
    const x = this.beside(left, right);
    const y = this.beside(right, left);
    if (isFloat(x.repr) || (y.isConstant && y.literal > 0)) return this.binary(code, x, y);
    const isUnsigned = code === Code.DivU || code === Code.RemU || (y.repr === Repr.I32 && y.most < 2 ** 31);
    if (isUnsigned) return this.binary(code, x, this.maxU(y, 1));
    // The divisor's test leaves the dividend out, so that a divisor which is uniform stays so.
    const safe = (divisor: Value): Value => this.select(this.leU(this.add(divisor, 1), 1), 1, divisor);
    const isSafe = y.code === Code.Select && y.args[1].is(1) && this.operandOf(y) && safe(y.args[2]) === y;
    const result = this.binary(code, x, isSafe ? y : safe(y));
    return isSafe || code === Code.Rem ? result : this.select(this.eq(y, -1), this.neg(x), result);
  }

  neg(x: Value): Value {
    return isFloat(x.repr) ? this.unary(Code.Neg, x) : this.sub(0, x);
  }

  abs(x: Value): Value {
    return isFloat(x.repr) ? this.unary(Code.Abs, x) : this.max(x, this.neg(x));
  }

  clamp(x: Value, least: Operand, most: Operand): Value {
    return this.min(this.max(x, least), most);
  }

  isNan(x: Value): Value {
    return this.ne(x, x);
  }

  readonly add = this.operator(Code.Add);
  readonly sub = this.operator(Code.Sub);
  readonly mul = this.operator(Code.Mul);
  readonly and = this.operator(Code.And);
  readonly or = this.operator(Code.Or);
  readonly xor = this.operator(Code.Xor);
  readonly shl = this.operator(Code.Shl);
  readonly shr = this.operator(Code.Shr);
  readonly shrU = this.operator(Code.ShrU);
  readonly eq = this.operator(Code.Eq);
  readonly ne = this.operator(Code.Ne);
  readonly lt = this.operator(Code.Lt);
  readonly ltU = this.operator(Code.LtU);
  readonly le = this.operator(Code.Le);
  readonly leU = this.operator(Code.LeU);
  readonly min = this.operator(Code.Min);
  readonly max = this.operator(Code.Max);
  readonly minU = this.operator(Code.MinU);
  readonly maxU = this.operator(Code.MaxU);
  readonly div = this.operator(Code.Div);
  readonly divU = this.operator(Code.DivU);
  readonly rem = this.operator(Code.Rem);
  readonly remU = this.operator(Code.RemU);

  private operator(code: Code): (x: Operand, y: Operand) => Value {
    return isDivision(code) ? (x, y) => this.divide(code, x, y) : (x, y) => this.binary(code, x, y);
  }
}
