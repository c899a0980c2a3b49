// A mask is a scalar with one bit for each lane of a group, which says whether that invocation is active.
//
// Keeping masks as scalars makes the common questions cheap: whether any lane is active, and whether all are. A mask
// becomes a vector only to blend a variable. Where the compiler can see that all lanes are active, there is no mask.
import { Code, OPPOSITES } from '../ir/codes.js';
import { assignment, constant, type Grid, type Region, Repr, type Statement, Value } from '../ir/nodes.js';
import { Shape } from '../ir/shape.js';
import { inferShape } from './shapes.js';

/** Null stands for all lanes. */
export type Mask = Value | null;

/** Appends operations on masks to a list of statements. They run in every group of lanes, even an idle one. */
export class Masks {
  readonly all: Value;
  readonly none: Value = constant(Repr.I32, 0);
  private readonly known = new Map<Value, Value>();
  private readonly learnt: Value[] = [];

  constructor(
    private readonly grid: Grid,
    public out: Statement[],
  ) {
    this.all = constant(Repr.I32, 2 ** grid.lanes - 1);
  }

  emit(code: Code, repr: Repr, args: Value[]): Value {
    const value = new Value(code, repr, args);
    inferShape(value, this.grid);
    this.out.push(value);
    return value;
  }

  integer(code: Code, x: Value, y: Value | number): Value {
    if (code === Code.Xor && x.code === Code.Xor && x.args[1] === y) return x.args[0];
    return this.emit(code, Repr.I32, [x, typeof y === 'number' ? constant(Repr.I32, y) : y]);
  }

  variable(width: number, initial: Value): Value {
    const variable = new Value(Code.Variable, Repr.I32, []);
    variable.shape = new Shape(width);
    this.set(variable, initial).width = width;
    return variable;
  }

  set(variable: Value, value: Value): Value {
    const set = assignment(variable, value);
    this.out.push(set);
    return set;
  }

  both(mask: Mask, bits: Value): Value {
    return mask ? this.integer(Code.And, mask, bits) : bits;
  }

  /** A scalar that is not zero if any of `width` invocations is in the mask. */
  any(mask: Value, width: number): Value {
    if (width === this.grid.lanes) return mask;
    const found = this.variable(width, this.none);
    this.set(found, this.integer(Code.Or, found, mask));
    return found;
  }

  /** Has `fill` append to a region's new body. */
  within(region: Region, fill: () => void): void {
    const { out, learnt } = this;
    const { length } = learnt;
    region.body = this.out = [];
    fill();
    this.out = out;
    while (learnt.length > length) this.known.delete(learnt.pop() as Value);
  }

  /** The lanes in which a condition holds. */
  of(condition: Value, depth = 0): Value {
    let bits = this.known.get(condition);
    if (!bits) {
      bits = this.compute(condition, depth);
      this.known.set(condition, bits);
      this.learnt.push(condition);
    }
    return bits;
  }

  /** Consecutive indices can be compared with a bound as scalars, so logic on such comparisons is done on masks. */
  private compute(condition: Value, depth: number): Value {
    const { code, args } = condition;
    const { lanes } = this.grid;
    if (condition.isConstant) return condition.is(0) ? this.none : this.all;
    if (condition.shape.sameFor >= lanes) return this.emit(Code.Select, Repr.I32, [condition, this.all, this.none]);
    const [x, y] = args;
    if (code === Code.Not && depth < MOST_DEPTH) return this.integer(Code.Xor, this.of(x, depth + 1), this.all);
    if ((code === Code.And || code === Code.Or) && depth < MOST_DEPTH)
      return this.integer(code, this.of(x, depth + 1), this.of(y, depth + 1));
    // A fresh copy stays beside its mask, where the original could be a vector that has to outlast a barrier.
    const isOnBases = code in OPPOSITES && args.every(({ shape }) => shape.uniformWidth >= lanes);
    return this.emit(Code.Bits, Repr.I32, [isOnBases ? this.emit(code, Repr.Bool, [x, y]) : condition]);
  }
}

const MOST_DEPTH = 8;
