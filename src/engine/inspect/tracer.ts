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
import { localIndexOf, type Workgroup } from '../lower/workgroup.js';
import { type SharedCapture, WordCapture } from './captures.js';
import type { Markers } from './markers.js';
import {
  type OwnVariable,
  type RecordedStep,
  type RecordedValue,
  Recorder,
  type SharedVariable,
  type StepSite,
} from './recorder.js';
import { dataOf, type Numbers, type Shape, shapeOf, textOf } from './shapes.js';
import type { Trace, TracedValue, TracedVariable, TraceStep } from './trace.js';
import type { Event, NameParts, Variable } from './trace-marks.js';

/** The word in the table that names the traced invocation has this if all are wanted. */
const ALL = -1;

/** A name's words and indices, in order. */
type Access = readonly (string | readonly number[])[];

function accessOf(parts: NameParts, indices: RecordedValue['indices']): Access {
  let next = 0;
  return parts.map((part) => part ?? indices[next++]);
}

const nameFrom = (access: Access): string =>
  access.map((part, i) => (typeof part !== 'string' ? `[${part.join(', ')}]` : i > 0 ? `.${part}` : part)).join('') ||
  'memory';

function traced(name: string, shape: Shape, numbers: Numbers, isStored: boolean): TracedValue {
  const value = dataOf(shape, numbers);
  return { name, type: shape.name, value, text: textOf(shape, value), isStored };
}

/** The engine's number for each local index. */
function invocationsByIndex(workgroup: Workgroup): number[] {
  const order: number[] = Array(workgroup.invocations);
  for (let invocation = 0; invocation < order.length; invocation++)
    order[localIndexOf(workgroup, invocation)] = invocation;
  return order;
}

const acrossOf = (
  shape: Shape,
  across: readonly (Numbers | undefined)[],
  order: readonly number[],
): TracedValue['across'] => order.map((invocation) => across[invocation] && dataOf(shape, across[invocation]));

const UNSET: Numbers = { at: () => null, owners: () => [0, 1] };

/** What a traced kernel leaves for its runs. */
export class Tracing {
  readonly shared: SharedVariable[] = [];
  /** In bytes, or 0 if nothing in the frame can be undefined. */
  shadowDistance = 0;
  private readonly recorders = new WeakMap<Checker, Recorder>();

  record(run: Checker, localIndex: number, keepsWorkgroup: boolean): void {
    const invocation = invocationsByIndex(run.checks.workgroup)[localIndex];
    this.recorders.set(run, new Recorder(invocation, keepsWorkgroup));
  }

  of(run: Checker): Recorder {
    return this.recorders.get(run) as Recorder;
  }

  /** Looks at what has happened to memory during the traced invocation's last step. */
  noteMemory(run: Checker): void {
    const recorder = this.of(run);
    recorder.noteWrite(run.lastWriters?.parties[0]);
    if (recorder.keepsWorkgroup && recorder.hasShared)
      recorder.noteShared(new Uint8Array(run.words.buffer, run.frame), this.shared, this.shadowDistance);
  }

  /** `variables` is filled as they are met. Without it, the workgroup was not kept. */
  private describe(
    value: RecordedValue,
    order: readonly number[],
    variables?: Map<OwnVariable, TracedVariable>,
  ): TracedValue {
    const { site, indices, capture, across } = value;
    const [access, { variable }] = [accessOf(site.name, indices), site];
    if (variable && variables && !variables.has(variable)) {
      const { name, shape, isGlobal } = variable;
      variables.set(variable, { name, type: shape.name, isGlobal, unset: dataOf(shape, UNSET) });
    }
    return {
      ...traced(nameFrom(access), site.shape, capture, !variable),
      ...(variable && variables && { variable: variables.get(variable), path: access.slice(1).flat() }),
      ...(site.atomic && { atomic: site.atomic }),
      ...(across && { across: acrossOf(site.shape, across, order) }),
    };
  }

  recordOf(run: Checker, locator: Locator): Pick<Trace, 'steps' | 'isCut' | 'writingStep' | 'lines'> {
    const { steps, keepsWorkgroup, isCut, visited, writer } = this.of(run);
    const variables = keepsWorkgroup ? new Map<OwnVariable, TracedVariable>() : undefined;
    const order = invocationsByIndex(run.checks.workgroup);
    const describe = (value: RecordedValue): TracedValue => this.describe(value, order, variables);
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
    const stepOf = ({ site: { origin, isEntry }, values, folded, left, shared }: RecordedStep): TraceStep => {
      if (!places.has(origin)) places.set(origin, placeOf(origin) as TraceStep);
      return {
        ...(places.get(origin) as TraceStep),
        isEntry,
        values: values.map(describe),
        ...(folded > 0 && { folded }),
        ...(left && { foldedValues: [...left.values()].map(describe) }),
        ...(shared && { shared: shared.map(sharedValue) }),
      };
    };
    const isInWrapper = ({ site }: RecordedStep): boolean => locator.isInWrapper(site.origin);
    // A loop's test is on the line of its increment, and adds nothing to that.
    const isRepeat = ({ site, values, folded }: RecordedStep, last?: RecordedStep): boolean =>
      values.length + folded === 0 && !site.isEntry && site.line === last?.site.line && site.depth === last.site.depth;
    const kept = steps.filter((step, i) => !isInWrapper(step) && !isRepeat(step, steps[i - 1]));
    // The globals get their first values in the wrapper.
    if (kept[0] && kept[0] !== steps[0]) kept[0].values.unshift(...steps[0].values);
    const lines = new Map([...visited].map(({ line, origin }) => [line, origin]));
    return {
      steps: kept.map(stepOf),
      isCut,
      ...(writer && { writingStep: kept.indexOf(writer) }),
      ...(keepsWorkgroup && {
        lines: [...lines.values()].flatMap((origin) => {
          const [{ fileName = '', line }] = locator.positions(origin);
          return line ? { fileName, line } : [];
        }),
      }),
    };
  }
}

export class Tracer {
  readonly tracing = new Tracing();
  private readonly chosen: number;
  private readonly variables = new Map<Id, OwnVariable>();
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

  private ownVariable({ id, type, isGlobal }: Variable, [name]: NameParts): OwnVariable {
    const { variables, p } = this;
    if (!variables.has(id)) variables.set(id, { id, name: name ?? '', shape: shapeOf(p.l, type, true), isGlobal });
    return variables.get(id) as OwnVariable;
  }

  private lowerValue(marker: number, event: Event & { kind: 'value' }, [id, ...indexIds]: readonly Id[]): void {
    const { p, tracing } = this;
    const { l } = p;
    const { b, workgroup } = l;
    const [type, step, { name, atomic }] = [l.typeOf(id), this.stepHere(false), event];
    const variable = event.variable && this.ownVariable(event.variable, name);
    const site = { key: `${marker} ${step.origin}`, step, shape: shapeOf(l, type, true), name, variable, atomic };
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
      const readIndices = (): number[][] => counts.map((length) => Array.from({ length }, () => run.word(++argument)));
      tracing.of(run).value(invocation, site, size, read, readIndices);
      if (!variable && invocation === tracing.of(run).invocation) tracing.noteMemory(run);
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
    if (event.kind === 'share') {
      p.add(this.isChosen, [], (run, invocation) => {
        tracing.of(run).hasShared = true;
        if (invocation === tracing.of(run).invocation) tracing.noteMemory(run);
      });
      return;
    }
    const site = this.stepHere(event.kind === 'entry');
    p.add(this.isChosen, [], (run, invocation) => {
      const recorder = tracing.of(run);
      if (!('loop' in event) && invocation === recorder.invocation) tracing.noteMemory(run);
      if ('loop' in event) recorder[event.kind](invocation, event.loop, site.depth);
      else recorder.step(invocation, site);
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
