// What each value of the workgroup form has become on the machine: a vector if it varies, and otherwise its base.
import { Code, has, isShift, Trait } from '../ir/codes.js';
import type { Value } from '../ir/nodes.js';
import type { MachineBuilder } from './machine.js';

export class Values {
  private readonly sources: Value[] = [];
  private readonly results: Value[] = [];
  /** For a uniform load, the same load into all lanes. */
  private readonly splats = new Map<Value, Value>();

  constructor(
    private readonly b: MachineBuilder,
    /** The parts of addresses and guards that have lost their clamps. */
    readonly hopes: ReadonlySet<Value>,
    /** Gives what a leaf other than a constant stands for where the builder is. */
    private readonly leaf: (value: Value) => Value,
  ) {}

  varies({ shape }: Value): boolean {
    return shape.uniformWidth < this.b.lanes;
  }

  isUniform({ shape }: Value): boolean {
    return shape.sameFor >= this.b.lanes;
  }

  /** Whether its base is known, so that it need be neither computed nor kept. */
  isKnown({ shape }: Value): boolean {
    return shape.knownBits === 32;
  }

  define(source: Value, given: Value, splat?: Value): void {
    const { b } = this;
    const isAlias = source.code !== Code.Variable && b.isMutable(given);
    let result = isAlias ? b.unary(Code.Copy, given) : given;
    if (this.varies(source)) result = b.splat(result);
    if (source.most < result.most && !has(result.code, Trait.Leaf)) result.most = source.most;
    source.mark = this.sources.push(source) - 1;
    this.results.push(result);
    if (splat) this.splats.set(source, splat);
  }

  /** A value whose turn has not come is computed ahead of it, which its operation must allow. */
  held(value: Value): Value {
    if (this.sources[value.mark] === value) return this.results[value.mark];
    if (value.code === Code.Constant) return this.b.bits(value.repr, value.literal, value.high);
    if (this.isKnown(value)) return this.b.i32(value.shape.lowBits);
    return has(value.code, Trait.Leaf) ? this.leaf(value) : this.compute(value);
  }

  vector(value: Value): Value {
    const { b } = this;
    const { offsets } = value.shape;
    if (!offsets) return (value.code === Code.Load && this.splats.get(value)) || b.splat(this.held(value));
    return b.add(b.splat(this.held(value)), b.offsetVector(offsets));
  }

  /** The same for a cold path, which puts back the clamps. */
  exactVector(value: Value): Value {
    if (!this.hopes.has(value)) return this.vector(value);
    const { code, args } = value;
    const [x, y] = args;
    const right = isShift(code) ? this.held(y) : this.exactVector(y);
    return this.b.binary(code === Code.Unclamped ? Code.MinU : code, this.exactVector(x), right);
  }

  lane(value: Value, lane: number): Value {
    const { b } = this;
    const { offsets } = value.shape;
    return offsets ? b.add(this.held(value), offsets[lane]) : b.lane(this.held(value), lane);
  }

  /** The form that the variable `like` has. */
  as(like: Value, value: Value): Value {
    return this.varies(like) ? this.vector(value) : this.held(value);
  }

  /** An operation that works on each lane by itself. */
  compute(value: Value): Value {
    const { b } = this;
    const { code, repr, args } = value;
    if (code === Code.Expand) return b.conditionOf(this.held(args[0]));
    if (code === Code.Unclamped) return this.held(args[0]);
    const varies = this.varies(value);
    const operands = args.map((arg, i) =>
      !varies || (i === 1 && isShift(code) && this.isUniform(arg)) ? this.held(arg) : this.vector(arg),
    );
    if (code === Code.Copy && !b.isMutable(operands[0])) return operands[0];
    if (code === Code.Select) return b.select(operands[0], operands[1], operands[2]);
    return args.length === 2 ? b.binary(code, operands[0], operands[1]) : b.pure(code, repr, operands);
  }
}
