// Turns the markers of a trace into probes, and what those have recorded into a trace.
//
// A traced kernel is a checked one that follows undefined values. To show a value, it stores it among the invocation's
// own words and reports their address, so the host finds the numbers and their shadows alike in the frame.
import { isVariable } from '../../spirv/definitions.js';
import { StorageClass } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import { lineOf } from '../../spirv/optimize/ir/lines.js';
import { nameOf } from '../../spirv/optimize/ir/names.js';
import type { Node } from '../../spirv/optimize/ir/node.js';
import { Holds, type Type } from '../../spirv/types.js';
import type { Locator } from '../check/origins.js';
import type { Probes } from '../check/probes/probes.js';
import { sharedMarksOf } from '../check/probes/undefined/unwritten.js';
import type { Checker } from '../check/run/checker.js';
import { Repr, type Value } from '../ir/nodes.js';
import { localPitch, locationOf } from '../lower/access.js';
import { numbersOf } from '../lower/data.js';
import { allocateFor, write } from '../lower/memory.js';
import { Pointer, Space } from '../lower/pointer.js';
import { heldBy } from '../lower/variables.js';
import { type SharedCapture, WordCapture } from './captures.js';
import type { Markers } from './markers.js';
import { type RecordedStep, type RecordedValue, Recorder, type SharedVariable, type StepSite } from './recorder.js';
import { dataOf, type Numbers, type Shape, shapeOf, textOf } from './shapes.js';
import type { TracedValue, TraceStep } from './trace.js';
import type { Event, NameParts } from './trace-marks.js';

/** The word in the table that names the traced invocation has this if all are wanted. */
const ALL = -1;

/** `counts` says how many numbers each index has, and `word` gives them in turn. */
function nameFrom(parts: NameParts, counts: readonly number[], word: () => number): string {
  let next = 0;
  const index = (): string => `[${Array.from({ length: counts[next++] }, word).join(', ')}]`;
  return parts.map((part, i) => (part === null ? index() : i > 0 ? `.${part}` : part)).join('') || 'memory';
}

function traced(name: string, shape: Shape, numbers: Numbers, isStored: boolean): TracedValue {
  const value = dataOf(shape, numbers);
  return { name, type: shape.name, value, text: textOf(shape, value), isStored };
}

/** What a traced kernel leaves for its runs. */
export class Tracing {
  readonly shared: SharedVariable[] = [];
  /** In bytes, or 0 if nothing in the frame can be undefined. */
  shadowDistance = 0;
  private readonly recorders = new WeakMap<Checker, Recorder>();

  record(run: Checker, invocation: number, keepsWorkgroup: boolean): void {
    this.recorders.set(run, new Recorder(invocation, keepsWorkgroup));
  }

  of(run: Checker): Recorder {
    return this.recorders.get(run) as Recorder;
  }

  noteShared(run: Checker): void {
    const recorder = this.of(run);
    if (recorder.keepsWorkgroup)
      recorder.noteShared(new Uint8Array(run.words.buffer, run.frame), this.shared, this.shadowDistance);
  }

  private describe({ site, name, capture, across }: RecordedValue): TracedValue {
    return {
      ...traced(name, site.shape, capture, site.isStored),
      ...(site.atomic && { atomic: site.atomic }),
      ...(across && { across: Array.from(across, (other) => other && dataOf(site.shape, other)) }),
    };
  }

  stepsOf(run: Checker, locator: Locator): TraceStep[] {
    const decoded = new Map<SharedCapture, TracedValue>();
    const sharedValue = (capture: SharedCapture, i: number): TracedValue => {
      if (!decoded.has(capture)) decoded.set(capture, traced(this.shared[i].name, this.shared[i].shape, capture, true));
      return decoded.get(capture) as TracedValue;
    };
    const places = new Map<number, Pick<TraceStep, 'fileName' | 'line' | 'text' | 'functionName' | 'depth'>>();
    const placeOf = (origin: number): ReturnType<typeof places.get> => {
      const [{ fileName, line, text, functionName }, ...calls] = locator.positions(origin);
      const shown = text?.trim() ?? (line ? '' : (locator.place(origin, {}).excerpt?.text.trim() ?? ''));
      return { ...(line && { fileName, line }), text: shown, functionName, depth: calls.length };
    };
    const stepOf = ({ site: { origin, isEntry }, values, folded, shared }: RecordedStep): TraceStep => {
      if (!places.has(origin)) places.set(origin, placeOf(origin) as TraceStep);
      return {
        ...(places.get(origin) as TraceStep),
        isEntry,
        values: values.map((value) => this.describe(value)),
        ...(folded > 0 && { folded }),
        ...(shared && { shared: shared.map(sharedValue) }),
      };
    };
    const { steps } = this.of(run);
    const isInWrapper = ({ site }: RecordedStep): boolean => locator.isInWrapper(site.origin);
    // A loop's test is on the line of its increment, and adds nothing to that.
    const isRepeat = ({ site, values, folded }: RecordedStep, last?: RecordedStep): boolean =>
      values.length + folded === 0 && !site.isEntry && site.line === last?.site.line && site.depth === last.site.depth;
    return steps.filter((step, i) => !isInWrapper(step) && !isRepeat(step, steps[i - 1])).map(stepOf);
  }
}

export class Tracer {
  readonly tracing = new Tracing();
  private readonly chosen: number;
  private readonly slots = new Map<Type, Pointer>();

  /** Before the kernel is lowered. */
  constructor(
    private readonly p: Probes,
    private readonly markers: Markers<Event>,
  ) {
    const { l } = p;
    const { b } = l;
    const { tracing } = this;
    this.chosen = l.plan.zeroInTable();
    p.addWide(b.eq(b.invocation, 0), [b.add(b.table, this.chosen)], (run) => {
      const { invocation, keepsWorkgroup } = tracing.of(run);
      run.refreshWords();
      run.words[run.word(0, 0) >>> 2] = keepsWorkgroup ? ALL : invocation;
    });
    l.markerRules.set(markers.set, (index, operands) => this.lower(index, operands));
  }

  private get isChosen(): Value {
    const { b } = this.p.l;
    const chosen = b.load(Repr.I32, b.at(b.add(b.table, this.chosen)));
    return b.or(b.eq(chosen, ALL), b.eq(chosen, b.invocation));
  }

  private stepHere(isEntry: boolean): StepSite {
    const { l } = this.p;
    const { origin } = this.p.spot();
    const line = lineOf(l.unit, l.node as Node);
    let depth = 0;
    for (let call = l.b.place?.caller; call; call = call.caller) depth++;
    return { origin, depth, line: line ? `${line.line} ${line.fileName}` : `${origin}`, isEntry };
  }

  /** A value that is among the invocation's words already stays where it is. */
  private inOwnWords(id: Id): Pointer {
    const { l } = this.p;
    const [type, data] = [l.typeOf(id), l.get(id)];
    if (data instanceof Pointer && data.extent.space === Space.Local && data.terms.length === 0) return data;
    const slot = this.slots.get(type) ?? allocateFor(l, type);
    this.slots.set(type, slot);
    write(l, slot, type, data);
    return slot;
  }

  private lowerValue(marker: number, event: Event & { kind: 'value' }, [id, ...indexIds]: readonly Id[]): void {
    const { p, tracing } = this;
    const { l } = p;
    const { b, workgroup } = l;
    const [type, step, { name, isStored, atomic }] = [l.typeOf(id), this.stepHere(false), event];
    const site = { key: `${marker} ${step.origin}`, step, shape: shapeOf(l, type, true), isStored, atomic };
    const isSpread = (type.holds & Holds.CooperativeMatrix) !== 0;
    const own = { count: l.typeParts.words(type), pitch: localPitch(l) / 4, isSpread };
    const indices = indexIds.map((index) => numbersOf(l, index).map((value) => l.word(value)));
    const counts = indices.map(({ length }) => length);
    const { address } = locationOf(l, this.inOwnWords(id), b.bool(true));
    if (isSpread) b.sync(l.localWidth);
    p.add(this.isChosen, [address, ...indices.flat()], (run, invocation) => {
      let argument = 0;
      const read = (): WordCapture =>
        new WordCapture(run.words, run.word(0) >>> 2, own, tracing.shadowDistance / 4, invocation, workgroup);
      const size = own.count * (isSpread ? own.pitch : 1);
      tracing.of(run).value(invocation, site, size, read, () => nameFrom(name, counts, () => run.word(++argument)));
      if (isStored && invocation === tracing.of(run).invocation) tracing.noteShared(run);
    });
    if (isSpread) b.sync(l.localWidth);
  }

  private lower(marker: number, operands: readonly Id[]): void {
    const { p, tracing } = this;
    const event = this.markers.meanings[marker];
    if (event.kind === 'value') {
      this.lowerValue(marker, event, operands);
      return;
    }
    const site = this.stepHere(event.kind === 'entry');
    p.add(this.isChosen, [], (run, invocation) => {
      const recorder = tracing.of(run);
      if ('loop' in event) recorder[event.kind](invocation, event.loop, site.depth);
      else recorder.step(invocation, site);
      if (!('loop' in event) && invocation === recorder.invocation) tracing.noteShared(run);
    });
  }

  /** Once the kernel has been lowered, and its shadows have been added. */
  finish(shadowDistance: number): Tracing {
    const { l } = this.p;
    const { tracing } = this;
    tracing.shadowDistance = shadowDistance;
    for (const variable of l.unit.globals) {
      if (!isVariable(variable.opcode) || variable.operands[0] !== StorageClass.Workgroup) continue;
      const { extent } = l.pointer(variable.result);
      const { start, size, isWidened = false } = extent;
      const [name, shape] = [nameOf(variable) || `%${variable.result}`, shapeOf(l, heldBy(l, variable), false)];
      tracing.shared.push({
        name,
        shape,
        start,
        size: isWidened ? 2 * size : size,
        isWidened,
        marks: sharedMarksOf(l, extent),
      });
    }
    return tracing;
  }
}
