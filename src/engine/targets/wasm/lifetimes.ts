// When each value needs its Wasm locals. A function may have only 50,000, and compiles faster the fewer it has.
import { Code } from '../../ir/codes.js';
import { isRegion, isValue, Repr, type Statement, type Value } from '../../ir/nodes.js';

interface Span {
  readonly start: number;
  end: number;
  readonly outer: Span | null;
}

interface Lifetime {
  readonly value: Value;
  start: number;
  /** The innermost loop that holds its start. */
  loop: Span | null;
  last: number;
  /** A loop that it must outlast. */
  through: Span | null;
}

/** By position, which counts statements in order, a region before its body. */
export interface Lifetimes {
  readonly births: (Value[] | undefined)[];
  /** They are free once the statement at that position has its operands. */
  readonly deaths: (Value[] | undefined)[];
}

const OPEN = Number.MAX_SAFE_INTEGER;

export function lifetimesOf(statements: readonly Statement[]): Lifetimes {
  const all: Lifetime[] = [];
  let position = -1;
  let loop: Span | null = null;
  const touch = (value: Value): void => {
    if (value.code === Code.Constant || value.code === Code.Parameter) return;
    const life = all[value.mark];
    if (life?.value !== value) {
      value.mark = all.push({ value, start: position, loop, last: position, through: null }) - 1;
      return;
    }
    life.last = position;
    // A value that enters or leaves a loop keeps its locals in every round of it.
    for (; life.loop && life.loop.end !== OPEN; life.loop = life.loop.outer) life.start = life.loop.start;
    for (let inner = loop; inner && inner !== life.loop; inner = inner.outer) life.through = inner;
  };
  const visit = (statement: Statement): void => {
    position++;
    statement.args.forEach(touch);
    if (isValue(statement) && (statement.target || statement.repr !== Repr.None)) touch(statement.target ?? statement);
    if (!isRegion(statement)) return;
    const outer = loop;
    if (statement.code === Code.Loop) loop = { start: position, end: OPEN, outer };
    statement.body.forEach(visit);
    if (loop && loop !== outer) loop.end = position;
    loop = outer;
  };
  statements.forEach(visit);
  const [births, deaths] = [0, 1].map(() => new Array<Value[] | undefined>(position + 1).fill(undefined));
  const add = (events: (Value[] | undefined)[], at: number, value: Value): void => {
    if (!events[at]?.push(value)) events[at] = [value];
  };
  for (const { value, start, last, through } of all) {
    add(births, start, value);
    add(deaths, Math.max(last, through?.end ?? 0), value);
  }
  return { births, deaths };
}
