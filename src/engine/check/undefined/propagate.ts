// Adds the shadows that lead from each `Undefined` to each `Observe`, and leaves neither in the kernel. Shadows are
// ordinary operations, which the later passes vectorise like any others. A value that no source can reach gets none,
// and a use that no source can reach is dropped, so most code pays nothing.
import type { Builder } from '../../ir/builder.js';
import { Code, isLoad } from '../../ir/codes.js';
import { assignment, isRegion, isValue, Memory, Repr, type Statement, Value, walk } from '../../ir/nodes.js';
import { Suspicion } from '../stage.js';
import { type FrameLayout, FrameShadow } from './frame-shadow.js';
import { bitsOf, isInteger, type Shadow, shadowOfPure, spoiltBy, whole } from './shadows.js';
import { Splicer } from './splicer.js';

const readsFrame = ({ code, access }: Value): boolean =>
  (code === Code.Load || code === Code.Atomic) && access.memory === Memory.Frame;

/** The value that a statement puts in the frame, if it puts one there. */
function putInFrame({ code, args, access }: Value): Value | undefined {
  if (code === Code.Publish) return args[0];
  return (code === Code.Store || code === Code.Atomic) && access.memory === Memory.Frame ? args[2] : undefined;
}

/** The operands whose shadows a result's shadow is made from. An address into a buffer is a use, and not one of them. */
function inputsOf(value: Value): readonly Value[] {
  const { code, args, repr } = value;
  if (code === Code.Undefined || code === Code.Set || readsFrame(value)) return args.slice(0, 1);
  return repr === Repr.None || isLoad(code) || code === Code.Atomic ? [] : args;
}

/** Stands for all of the frame in the search, since addresses do not say which variable they lead into. */
const FRAME = /* @__PURE__ */ new Value(Code.Variable, Repr.None, []);

/** The values that some source can reach. */
function findReached(statements: readonly Statement[], followsFrame: boolean): Set<Value> {
  const users = new Map<Value, Value[]>();
  const reached = new Set<Value>();
  const link = (from: Value, to: Value): void => {
    if (!users.get(from)?.push(to)) users.set(from, [to]);
  };
  walk(statements, (value) => {
    if (!isValue(value)) return;
    if (value.code === Code.Undefined) reached.add(value);
    if (value.code === Code.Ballot && !followsFrame) return;
    for (const input of inputsOf(value)) link(input, value.target ?? value);
    const stored = followsFrame && putInFrame(value);
    if (stored) link(stored, FRAME);
    if (readsFrame(value)) link(FRAME, value);
  });
  for (const value of reached) for (const user of users.get(value) ?? []) reached.add(user);
  return reached;
}

class Propagation {
  private readonly b = new Splicer();
  private readonly clean = whole(this.b.i32(0));
  private readonly shadows = new Map<Value, Shadow>();
  private readonly reached: Set<Value>;
  private readonly frame: FrameShadow | undefined;
  /** From a byte of the frame to its shadow, or 0 if the frame has none. */
  readonly shadowDistance: number;

  constructor(
    private readonly kernel: Builder,
    layOutFrame: (() => FrameLayout) | undefined,
  ) {
    const statements = kernel.root.body;
    this.reached = findReached(statements, layOutFrame !== undefined);
    let isInWords = true;
    walk(statements, (value) => {
      if (isValue(value) && value.access.memory === Memory.Frame && value.access.bytes < 4) isInWords = false;
    });
    const layout = layOutFrame?.();
    this.frame = layout && new FrameShadow(this.b, layout, isInWords);
    this.shadowDistance = layout && this.reached.has(FRAME) ? layout.distance : 0;
  }

  private shadowOf(value: Value): Shadow {
    if (!this.reached.has(value)) return this.clean;
    if (value.code === Code.Variable && !this.shadows.has(value)) {
      const twin = (repr: Repr): Value =>
        Object.assign(new Value(Code.Variable, repr, []), { region: value.region, loop: value.loop });
      this.shadows.set(value, { origin: twin(Repr.I32), bits: isInteger(value.repr) ? twin(value.repr) : null });
    }
    return this.shadows.get(value) as Shadow;
  }

  /** A variable can change while the value still stands, so its shadow is copied. */
  private define(value: Value, { origin, bits }: Shadow): void {
    const kept = (part: Value): Value => (part.code === Code.Variable ? this.b.unary(Code.Copy, part) : part);
    this.shadows.set(value, { origin: kept(origin), bits: bits && kept(bits) });
  }

  private assign(variable: Value, value: Value): void {
    const { b } = this;
    const [to, from] = [this.shadowOf(variable), this.shadowOf(value)];
    if (to.bits) b.out.push(assignment(to.bits, bitsOf(b, value, from)));
    b.out.push(assignment(to.origin, from.origin));
  }

  private begin(marked: Value): void {
    const { b } = this;
    const [value, condition, origin] = marked.args;
    const before = this.shadowOf(value);
    const bits = before.bits && b.select(condition, -1, before.bits);
    this.define(marked, { origin: b.or(b.select(condition, origin, 0), before.origin), bits });
    [marked.code, marked.args] = [Code.Copy, [value]];
  }

  /** Whether it stays, as a report. */
  private observe(use: Value): boolean {
    const { b } = this;
    const [value, condition, ...args] = use.args;
    const { origin } = this.shadowOf(value);
    const isUndefined = b.and(condition, b.ne(origin, 0));
    use.code = Code.Report;
    use.args = isUndefined.is(0) ? [] : [origin, ...args, isUndefined];
    return use.args.length > 0;
  }

  /** A screen keeps no shadows in the frame, so it gives up on an undefined value that goes there or into a vote. */
  private giveUpOn(value: Value, condition: Value): void {
    const { b } = this;
    const isUndefined = b.and(condition, b.ne(this.shadowOf(value).origin, 0));
    if (!isUndefined.is(0)) b.emit(Code.Report, Repr.None, [isUndefined]).index = Suspicion.Value;
  }

  private shadowResult(value: Value): Shadow {
    const { b, frame, kernel } = this;
    const inputs = inputsOf(value).map((input) => this.shadowOf(input));
    if (value.code === Code.Ballot) {
      const { lanes, subgroup } = kernel.grid;
      const word = b.add(kernel.frame, b.mul(kernel.subgroupStart, 4));
      return (frame as FrameShadow).ballot(value, inputs[0], word, subgroup > lanes ? subgroup : 0);
    }
    if (!readsFrame(value)) return shadowOfPure(b, value, inputs);
    const held = frame && this.reached.has(FRAME) ? frame.load(value) : this.clean;
    return spoiltBy(b, held, inputs[0]);
  }

  /** Adds the shadow's operations before the value's own. Gives whether the value stays. */
  private serve(value: Value): boolean {
    const { b, frame, reached } = this;
    const { code, args, target } = value;
    b.served = value;
    if (code === Code.Observe) return this.observe(value);
    if (target && reached.has(target)) this.assign(target, args[0]);
    else if (code === Code.Undefined) this.begin(value);
    else if (reached.has(value)) this.define(value, this.shadowResult(value));
    if (code === Code.Chosen) [value.code, value.args] = [Code.Copy, [args[0]]];
    const stored = putInFrame(value);
    if (!frame && (stored || code === Code.Ballot))
      this.giveUpOn(stored ?? args[0], code === Code.Store ? args[1] : b.bool(true));
    else if (frame && stored && reached.has(FRAME))
      frame[code === Code.Publish ? 'publish' : 'store'](value, this.shadowOf(stored));
    return true;
  }

  list(statements: readonly Statement[]): Statement[] {
    const out: Statement[] = [];
    for (const statement of statements) {
      if (isRegion(statement)) statement.body = this.list(statement.body);
      this.b.out = out;
      if (!isValue(statement) || this.serve(statement)) out.push(statement);
    }
    return out;
  }
}

/**
 * Without `layOutFrame` it is for a screen, and follows values only while they stay out of the frame. Gives the distance
 * from a byte of the frame to its shadow, or 0.
 */
export function propagateUndefined(kernel: Builder, layOutFrame?: () => FrameLayout): number {
  const propagation = new Propagation(kernel, layOutFrame);
  kernel.root.body = propagation.list(kernel.root.body);
  return propagation.shadowDistance;
}
