// Moves through the steps of a trace, and works out the calls and the variables at each. A step's state is that after it.
import type { TracedData, TracedValue, TracedVariable, TraceStep } from '../../../src/engine/inspect/trace.js';

export type Move = 'back' | 'backInto' | 'into' | 'over' | 'out' | 'first' | 'last';

/** One call of a function. */
interface Call {
  readonly caller: Call | undefined;
  readonly depth: number;
}

export interface Variable {
  readonly declared: TracedVariable;
  readonly value: TracedData;
  /** The latest write to it, which may be to a part, and the step that made it. */
  readonly write: TracedValue;
  readonly step: number;
}

/** A place in one trace that can be looked for in another, of an edited source or of another invocation. */
export interface Bookmark {
  readonly line: number | undefined;
  readonly text: string;
  /** How many steps on that line came before. */
  readonly visit: number;
  readonly step: number;
}

type Parts = Record<string | number, TracedData>;

/** A write outside the variable changes nothing. */
function assemble(declared: TracedVariable, writes: readonly TracedValue[]): TracedData {
  if (writes.length === 1 && !writes[0].path?.length) return writes[0].value;
  const holder: Parts = { whole: structuredClone(declared.unset) };
  for (const { path = [], value } of writes) {
    let [parent, key]: [Parts | undefined, string | number] = [holder, 'whole'];
    for (const next of path) [parent, key] = [parent?.[key] as Parts | undefined, next];
    if (parent && Object.hasOwn(parent, key)) parent[key] = structuredClone(value);
  }
  return holder.whole;
}

export class Timeline {
  private readonly calls: Call[];

  constructor(readonly steps: readonly TraceStep[]) {
    let open: Call | undefined;
    this.calls = steps.map(({ depth, isEntry }) => {
      while (open && open.depth > depth - Number(isEntry)) open = open.caller;
      if (open?.depth !== depth) open = { caller: open, depth };
      return open;
    });
  }

  private stackAt(step: number): Call[] {
    const stack: Call[] = [];
    for (let call: Call | undefined = this.calls[step]; call; call = call.caller) stack.push(call);
    return stack;
  }

  /** Undefined if there is nowhere to go. */
  move(from: number, move: Move): number | undefined {
    const { calls } = this;
    const [stack, last] = [this.stackAt(from), calls.length - 1];
    const nextIn = (wanted: readonly Call[]): number => calls.findIndex((call, i) => i > from && wanted.includes(call));
    const to = {
      first: () => 0,
      last: () => last,
      into: () => from + 1,
      backInto: () => from - 1,
      back: () => calls.findLastIndex((call, i) => i < from && stack.includes(call)),
      // A call can be the last thing that a kernel does.
      over: () => (nextIn(stack) < 0 ? last : nextIn(stack)),
      out: () => (stack.length === 1 ? from : nextIn(stack.slice(1)) < 0 ? last : nextIn(stack.slice(1))),
    }[move]();
    return to !== from && to >= 0 && to <= last ? to : undefined;
  }

  /** The next step on the line, or the one before. The search goes round the end. */
  find(line: number, from: number, direction: 1 | -1 = 1): number | undefined {
    const { length } = this.steps;
    for (let i = 1; i <= length; i++) {
      const at = (from + direction * i + length) % length;
      if (this.steps[at].line === line) return at;
    }
    return undefined;
  }

  /** The step that each call under way has reached, from the innermost out. */
  framesAt(step: number): number[] {
    return this.stackAt(step).map((call) => this.calls.lastIndexOf(call, step));
  }

  /** Those of one of the frames and then the globals, each in the order in which they were first set. */
  variablesAt(step: number, frame: number = step): Variable[] {
    const { steps, calls } = this;
    const histories = new Map<TracedVariable, { writes: TracedValue[]; step: number }>();
    for (let i = 0; i <= step; i++) {
      const { foldedValues = [], values } = steps[i];
      for (const write of [...foldedValues, ...values]) {
        const { variable, path } = write;
        if (!variable || !(variable.isGlobal || calls[i] === calls[frame])) continue;
        const writes = (path?.length && histories.get(variable)?.writes) || [];
        writes.push(write);
        histories.set(variable, { writes, step: i });
      }
    }
    return [...histories]
      .map(([declared, { writes, step }]) => ({
        declared,
        value: assemble(declared, writes),
        write: writes[writes.length - 1],
        step,
      }))
      .sort((x, y) => Number(x.declared.isGlobal) - Number(y.declared.isGlobal));
  }

  bookmark(step: number): Bookmark {
    const { line, text } = this.steps[step];
    return { line, text, step, visit: this.steps.slice(0, step).filter((each) => each.line === line).length };
  }

  /** The same visit to the nearest line with that text. If it was edited or did not run, the nearest line stands in. */
  locate({ line = 0, text, visit, step }: Bookmark): number {
    const { steps } = this;
    const alike = steps.filter((each) => each.text === text);
    const distance = (each: TraceStep): number => Math.abs((each.line ?? 0) - line);
    const nearest = (alike.length > 0 ? alike : steps).reduce((x, y) => (distance(y) < distance(x) ? y : x));
    const visits = steps.flatMap((each, i) => (each.line === nearest.line ? i : []));
    if (alike.length > 0 || nearest.line === line) return visits[Math.min(visit, visits.length - 1)];
    return visits.reduce((x, y) => (Math.abs(y - step) < Math.abs(x - step) ? y : x));
  }
}
