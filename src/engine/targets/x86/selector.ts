// What instruction selection shares: the virtual registers of each value, and short ways to append instructions.
//
// A value with one use, a little further on, is not selected where it stands if its user could absorb it. A load then
// becomes a memory operand, a comparison only sets the flags, and a small power of two scales an index.
import { Code, has, Trait } from '../../ir/codes.js';
import { bytesOf, isFloat, isRegion, isValue, isWide, type Region, Repr, type Value } from '../../ir/nodes.js';
import { consecutive } from '../../ir/shape.js';
import { Address, Bank, Instruction, Kind, Listing, MEMORY_BASE, type Operand, type VirtualRegister } from './code.js';
import { Context } from './context.js';
import { type Form, X } from './forms.js';

const enum Use {
  None,
  /** Once, with nothing in between that could change what it computes. */
  Near,
  Other,
}

const ABSORBABLE = [Code.Not, Code.Load, Code.LoadFixed, Code.LoadQuads, Code.EncodeHalf, Code.Expand];
const SCALES = [2, 4, 8];

/** What it multiplies its first operand by, if an address can do as much. */
export function scaleOf({ code, repr, isVector, args }: Value): number | undefined {
  if ((code !== Code.Mul && code !== Code.Shl) || repr !== Repr.I32 || isVector || !args[1].isConstant) return;
  const scale = code === Code.Mul ? args[1].literal : 2 ** args[1].literal;
  return SCALES.includes(scale) ? scale : undefined;
}

function canAbsorb(value: Value): boolean {
  const { code, repr, args } = value;
  if (has(code, Trait.Compares) || ABSORBABLE.includes(code)) return true;
  // A long chain of scalings, each left for the next, would overflow the stack.
  return repr === Repr.Bool ? code === Code.And || code === Code.Or : !!scaleOf(value) && !scaleOf(args[0]);
}

/** Whether a store puts back the integer that was loaded from its place, with something added. */
function addsInPlace({ args: [address, sum], access }: Value): boolean {
  const [old] = sum.args;
  if (sum.code !== Code.Add || isFloat(sum.repr) || sum.isVector || old.code !== Code.Load) return false;
  return old.args[0] === address && old.access.offset === access.offset && old.access.bytes === access.bytes;
}

const bankOf = ({ isVector, repr }: Value): Bank => (isVector || isFloat(repr) ? Bank.Vector : Bank.General);

/** Its value as an immediate, if it can be one. */
export const immediateOf = ({ isConstant, repr, literal, high }: Value): number | undefined =>
  isConstant && !isFloat(repr) && (!isWide(repr) || high === literal >> 31) ? literal : undefined;

export class Selector {
  readonly listing = new Listing();
  /** The size of a vector register as this kernel uses it, how many lanes that is, and how many hold a value. */
  readonly size: number;
  readonly width: number;
  readonly parts: number;
  /** These are by a value's mark. */
  private readonly values: Value[] = [];
  private readonly uses: Use[] = [];
  private readonly stretches: number[] = [];
  private readonly lastReads: number[] = [];
  private readonly held: (readonly VirtualRegister[] | null)[] = [];
  private readonly sumsInPlace = new Set<Value>();
  private stretch = 0;

  constructor(
    root: Region,
    readonly lanes: number,
    readonly hasAvx512: boolean,
    /** Selects the instructions of one value, and gives its registers. */
    private readonly select: (value: Value) => readonly VirtualRegister[],
  ) {
    this.width = Math.min(Math.max(lanes, 4), hasAvx512 ? 16 : 8);
    this.size = 4 * this.width;
    this.parts = Math.ceil(lanes / this.width);
    this.countUses(root);
  }

  private enrol(value: Value): number {
    if (this.values[value.mark] !== value) {
      value.mark = this.values.push(value) - 1;
      this.uses.push(Use.None);
      this.stretches.push(this.stretch);
      this.lastReads.push(-1);
      this.held.push(null);
    }
    return value.mark;
  }

  /** A stretch ends wherever control flow, memory or a variable that it has read changes. */
  private countUses({ body }: Region): void {
    for (const statement of body) {
      const { args } = statement;
      for (let i = 0; i < args.length; i++) {
        const mark = this.enrol(args[i]);
        this.lastReads[mark] = this.stretch;
        this.uses[mark] = this.uses[mark] === Use.None && this.stretches[mark] === this.stretch ? Use.Near : Use.Other;
      }
      if (isValue(statement)) {
        if (statement.code === Code.Store && addsInPlace(statement)) this.sumsInPlace.add(statement.args[1]);
        const mark = this.enrol(statement.target ?? statement);
        if (statement.target ? this.lastReads[mark] !== this.stretch : !has(statement.code, Trait.Effect)) continue;
      }
      if (statement.code !== Code.Block) this.stretch++;
      if (isRegion(statement)) this.countUses(statement);
    }
    this.stretch++;
  }

  /** Whether it has been left for its user to select. */
  isPending(value: Value): boolean {
    return this.isNear(value) && this.held[value.mark] === null && (canAbsorb(value) || this.sumsInPlace.has(value));
  }

  isNear(value: Value): boolean {
    return this.uses[value.mark] === Use.Near;
  }

  general(bytes = 4): VirtualRegister {
    return this.listing.register(Bank.General, bytes);
  }

  vector(bytes: number = this.size): VirtualRegister {
    return this.listing.register(Bank.Vector, bytes);
  }

  like(value: Value, isVariable = false): VirtualRegister {
    return this.listing.register(bankOf(value), value.isVector ? this.size : bytesOf(value.repr), isVariable);
  }

  eachPart<Result>(make: (part: number) => Result): Result[] {
    const results = [make(0)];
    for (let part = 1; part < this.parts; part++) results.push(make(part));
    return results;
  }

  /** The words repeat to fill it. */
  constant(...words: number[]): VirtualRegister {
    const lanes = consecutive(this.width).map((lane) => words[lane % words.length] | 0);
    return this.listing.constant(Bank.Vector, lanes);
  }

  private leaf(value: Value): VirtualRegister[] {
    const { code, repr, literal, high, pattern, isVector } = value;
    const { listing, width } = this;
    if (code === Code.Variable)
      return isVector ? this.eachPart(() => this.like(value, true)) : [this.like(value, true)];
    if (code === Code.Parameter) return [listing.given(Bank.General, 4, Context.Parameters + 4 * value.index)];
    if (!isVector)
      return [listing.constant(bankOf(value), isWide(repr) || isFloat(repr) ? [literal, high] : [literal])];
    const words = (pattern ?? [literal]).map((word) => (repr === Repr.Bool ? -word : word));
    return this.eachPart((part) => this.constant(...(pattern ? words.slice(part * width, (part + 1) * width) : words)));
  }

  /** The register that holds a scalar, or a part of a vector. */
  of(value: Value, part = 0): VirtualRegister {
    const { mark } = value;
    this.held[mark] ??= has(value.code, Trait.Leaf) ? this.leaf(value) : this.select(value);
    return (this.held[mark] as VirtualRegister[])[part];
  }

  /** In the engine's memory. */
  addressOf(address: Value, offset: number): Address {
    if (address.isConstant && address.literal >= 0) return new Address(MEMORY_BASE, address.literal + offset);
    return new Address(MEMORY_BASE, offset, this.of(address));
  }

  /** Where the quads of a part are, if they lie one after another. */
  runOf({ args, pattern, access }: Value, part: number): Address | undefined {
    const first = (part * this.width) / 4;
    const offsets = pattern as readonly number[];
    for (let quad = first + 1; quad < first + this.width / 4; quad++)
      if (args[quad] !== args[first] || offsets[quad] !== offsets[quad - 1] + 4 * access.bytes) return undefined;
    return this.addressOf(args[first], offsets[first]);
  }

  /** Like `of`, but a load may become a memory operand. */
  operand(value: Value, part = 0): Operand {
    const { code, args, access } = value;
    if (!has(code, Trait.Accesses) || access.bytes < 4 || !this.isPending(value)) return this.of(value, part);
    return code === Code.LoadQuads
      ? (this.runOf(value, part) ?? this.of(value, part))
      : this.addressOf(args[0], access.offset);
  }

  /** `fields` has the operands that are read. */
  emit(form: Form, size: number, result: VirtualRegister | null, fields: Fields): VirtualRegister {
    const instruction = new Instruction(Kind.Plain);
    instruction.form = form;
    instruction.size = size;
    instruction.result = result;
    instruction.tied = fields.tied ?? null;
    instruction.reg = fields.reg ?? null;
    instruction.v = fields.v ?? null;
    instruction.rm = fields.rm ?? null;
    instruction.fourth = fields.fourth ?? null;
    instruction.immediate = fields.immediate ?? 0;
    instruction.isMasked = fields.isMasked ?? false;
    this.listing.add(instruction);
    return result as VirtualRegister;
  }

  /** An instruction on whole vectors. */
  packed(form: Form, v: VirtualRegister | null, rm: Operand, immediate = 0, size: number = this.size): VirtualRegister {
    return this.emit(form, size, this.vector(size), { v, rm, immediate });
  }

  immediate(value: number, bytes = 4): VirtualRegister {
    return this.emit(X.movImm, bytes, this.general(bytes), { immediate: value });
  }
}

export interface Fields {
  readonly tied?: VirtualRegister;
  readonly reg?: VirtualRegister;
  readonly v?: VirtualRegister | null;
  readonly rm?: Operand;
  readonly fourth?: VirtualRegister;
  readonly immediate?: number;
  readonly isMasked?: boolean;
}
