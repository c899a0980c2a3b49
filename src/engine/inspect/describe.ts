// Turns what a recorder has kept into a trace.
import type { Locator } from '../check/origins.js';
import type { SharedCapture } from './captures.js';
import type { OwnVariable, RecordedStep, RecordedValue, Recorder, SharedVariable } from './recorder.js';
import { dataOf, type Numbers, type Shape, textOf } from './shapes.js';
import type { Trace, TracedValue, TracedVariable, TraceStep } from './trace.js';

export type Described = Pick<Trace, 'steps' | 'isCut' | 'writingStep' | 'lines'>;

interface Place extends Pick<TraceStep, 'fileName' | 'line' | 'text' | 'functionName' | 'depth'> {
  readonly isInWrapper: boolean;
}

/** Where each origin of a kernel is in its source. */
export class Places {
  private readonly known: Place[] = [];

  constructor(private readonly locator: Locator) {}

  private find(origin: number): Place {
    const { locator } = this;
    const [{ fileName, line, text, functionName }, ...calls] = locator.positions(origin);
    const shown = text?.trim() ?? (line ? '' : (locator.place(origin, {}).excerpt?.text.trim() ?? ''));
    return { fileName, line, text: shown, functionName, depth: calls.length, isInWrapper: locator.isInWrapper(origin) };
  }

  of(origin: number): Place {
    this.known[origin] ??= this.find(origin);
    return this.known[origin];
  }
}

const UNSET: Numbers = { at: () => null };

function nameOf({ site, indices }: RecordedValue): string {
  let [name, next] = ['', 0];
  for (const part of site.name) name += part === null ? `[${indices[next++].join(', ')}]` : name ? `.${part}` : part;
  return name || 'memory';
}

function pathOf({ site, indices }: RecordedValue): (string | number)[] {
  let next = 0;
  return site.name.slice(1).flatMap((part): readonly (string | number)[] => (part === null ? indices[next++] : [part]));
}

function traced(name: string, shape: Shape, numbers: Numbers, isStored: boolean): TracedValue {
  const value = dataOf(shape, numbers);
  return { name, type: shape.name, value, text: textOf(shape, value), isStored };
}

/** A loop's test is on the line of its increment, and adds nothing to that. */
const isRepeat = ({ site, values, folded }: RecordedStep, last?: RecordedStep): boolean =>
  values.length + folded === 0 && !site.isEntry && site.line === last?.site.line && site.depth === last.site.depth;

export class Describer {
  private readonly variables = new Map<OwnVariable, TracedVariable>();
  private readonly decoded = new Map<SharedCapture, TracedValue>();

  /** `order` has the engine's number for each local index. */
  constructor(
    private readonly recorder: Recorder,
    private readonly places: Places,
    private readonly shared: readonly SharedVariable[],
    private readonly order: readonly number[],
  ) {}

  private variable(own: OwnVariable): TracedVariable {
    const { name, shape, isGlobal } = own;
    const variable = this.variables.get(own) ?? { name, type: shape.name, isGlobal, unset: dataOf(shape, UNSET) };
    this.variables.set(own, variable);
    return variable;
  }

  private readonly value = (recorded: RecordedValue): TracedValue => {
    const { site, capture, across } = recorded;
    const { shape, variable, atomic } = site;
    const value = traced(nameOf(recorded), shape, capture, !variable);
    if (atomic) value.atomic = atomic;
    if (across) value.across = this.order.map((other) => across[other] && dataOf(shape, across[other]));
    if (variable && this.recorder.keepsWorkgroup)
      [value.variable, value.path] = [this.variable(variable), pathOf(recorded)];
    return value;
  };

  private readonly sharedValue = (capture: SharedCapture, i: number): TracedValue => {
    const value = this.decoded.get(capture) ?? traced(this.shared[i].name, this.shared[i].shape, capture, true);
    this.decoded.set(capture, value);
    return value;
  };

  private readonly step = ({
    site: { origin, isEntry },
    values: given,
    folded,
    left,
    shared,
  }: RecordedStep): TraceStep => {
    const { fileName, line, text, functionName, depth } = this.places.of(origin);
    const values = given.map(this.value);
    const step: TraceStep = line
      ? { fileName, line, text, functionName, depth, isEntry, values }
      : { text, functionName, depth, isEntry, values };
    if (folded > 0) step.folded = folded;
    if (left) step.foldedValues = [...left.values()].map(this.value);
    if (shared) step.shared = shared.map(this.sharedValue);
    return step;
  };

  private lines(): Trace['lines'] {
    const origins = new Map([...this.recorder.visited].map(({ line, origin }) => [line, origin]));
    return [...origins.values()].flatMap((origin) => {
      const { fileName = '', line } = this.places.of(origin);
      return line ? { fileName, line } : [];
    });
  }

  describe(): Described {
    const { steps, keepsWorkgroup, isCut, writer } = this.recorder;
    const kept = steps.filter(
      (step, i) => !this.places.of(step.site.origin).isInWrapper && !isRepeat(step, steps[i - 1]),
    );
    // The globals get their first values in the wrapper.
    if (kept[0] && kept[0] !== steps[0]) kept[0].values.unshift(...steps[0].values);
    return {
      steps: kept.map(this.step),
      isCut,
      ...(writer && { writingStep: kept.indexOf(writer) }),
      ...(keepsWorkgroup && { lines: this.lines() }),
    };
  }
}
