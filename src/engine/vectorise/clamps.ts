// Takes the clamps out of addresses, in the hope that they change nothing.
//
// WGSL clamps every index, and `min(id, last)` has no shape, so each access would be a gather or a scatter. But the
// clamp matters only to a faulty kernel or in idle lanes. So an access is given the address without it, and a guard
// that also asks whether every index is within its clamp. Where that guard might fail, the legaliser's cold path works
// out the address and the guard again with the clamps in place.
import { Code, has, isLoad, Trait } from '../ir/codes.js';
import { type Grid, isRegion, isValue, isWide, type Region, Repr, type Statement, Value } from '../ir/nodes.js';
import { inferShape } from './shapes.js';

/** An address is a short sum of products. */
const MOST_DEPTH = 8;

class Unclamper {
  /** The new values, which are right only if no index needs its clamp. */
  readonly hopes = new Set<Value>();
  private out: Statement[] = [];
  /** For the values since the last place where `split` could cut. */
  private readonly twins = new Map<Value, Value>();
  private readonly guards = new Map<Value, [exact: Value, hoped: Value]>();

  constructor(private readonly grid: Grid) {}

  private varies({ shape }: Value): boolean {
    return shape.uniformWidth < this.grid.lanes;
  }

  /** Whether it has a shape once its clamps are gone. */
  private isRegular(value: Value, depth = 0): boolean {
    const { code, args } = value;
    if (!this.varies(value)) return true;
    if (code === Code.MinU) return !args.some((arg) => this.varies(arg)) && args.some(({ shape }) => !shape.offsets);
    const isLinear = code === Code.Add || ((code === Code.Mul || code === Code.Shl) && args[1].isConstant);
    return isLinear && depth < MOST_DEPTH && args.every((arg) => this.isRegular(arg, depth + 1));
  }

  private emit(code: Code, repr: Repr, args: Value[]): Value {
    const value = new Value(code, repr, args);
    inferShape(value, this.grid);
    this.hopes.add(value);
    this.out.push(value);
    return value;
  }

  private twinOf(value: Value): Value {
    const { code, repr, args } = value;
    if (!this.varies(value)) return value;
    const twin =
      this.twins.get(value) ??
      (code === Code.MinU
        ? this.emit(Code.Unclamped, repr, args[0].shape.offsets ? [...args] : args.toReversed())
        : this.emit(code, repr, [this.twinOf(args[0]), this.twinOf(args[1])]));
    this.twins.set(value, twin);
    return twin;
  }

  /** A test of clamped indices becomes the same test of their twins. */
  private testOfTwins(test: Value, depth = 0): Value {
    const { code, repr, args } = test;
    if (!this.varies(test) || depth === MOST_DEPTH) return test;
    if (code === Code.And)
      return this.emit(
        code,
        repr,
        args.map((arg) => this.testOfTwins(arg, depth + 1)),
      );
    const isOnTwin = code === Code.LtU && this.twins.has(args[0]);
    return isOnTwin ? this.emit(code, repr, [this.twinOf(args[0]), args[1]]) : test;
  }

  private clampsIn(value: Value): Value[] {
    if (!this.hopes.has(value)) return [];
    return value.code === Code.Unclamped ? [value] : value.args.flatMap((arg) => this.clampsIn(arg));
  }

  private guardFor(address: Value, exact: Value): Value {
    const known = this.guards.get(address);
    if (known?.[0] === exact) return known[1];
    const bounds = this.testOfTwins(exact);
    const clamps = new Set([address, bounds].flatMap((value) => this.clampsIn(value)));
    const tests = [...clamps].map((index) => this.emit(Code.LeU, Repr.Bool, [index, index.args[1]]));
    const guard = (bounds.is(1) ? tests : [bounds, ...tests]).reduce((x, y) => this.emit(Code.And, Repr.Bool, [x, y]));
    this.guards.set(address, [exact, guard]);
    return guard;
  }

  private access({ code, repr, args }: Value): void {
    const [address, guard, stored] = args;
    if (isWide(code === Code.Store ? stored.repr : repr) || !this.varies(address) || !this.isRegular(address)) return;
    args[0] = this.twinOf(address);
    args[1] = this.guardFor(args[0], guard);
  }

  private forget(): void {
    this.twins.clear();
    this.guards.clear();
  }

  visit(region: Region): void {
    const out: Statement[] = [];
    this.forget();
    for (const statement of region.body) {
      const { code } = statement;
      this.out = out;
      if (isValue(statement) && (isLoad(code) || code === Code.Store)) this.access(statement);
      else if (isRegion(statement)) this.visit(statement);
      if (!has(code, Trait.Pure | Trait.Accesses) && this.twins.size > 0) this.forget();
      out.push(statement);
    }
    region.body = out;
  }
}

/** Takes the form of one invocation, with its shapes. Gives the values that only a quick path may use. */
export function unclampAddresses(root: Region, grid: Grid): ReadonlySet<Value> {
  const unclamper = new Unclamper(grid);
  unclamper.visit(root);
  return unclamper.hopes;
}
