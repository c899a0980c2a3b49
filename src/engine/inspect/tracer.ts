// Turns the markers of a trace into probes.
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
import { Locator } from '../check/origins.js';
import type { Probes } from '../check/probes/probes.js';
import { sharedMarksOf } from '../check/probes/undefined/unwritten.js';
import { byLane, type Checker, type LaneProbe } from '../check/run/checker.js';
import { Repr, type Value } from '../ir/nodes.js';
import { localPitch, locationOf } from '../lower/access.js';
import { numbersOf } from '../lower/data.js';
import { allocateFor, write } from '../lower/memory.js';
import { Pointer, Space } from '../lower/pointer.js';
import { heldBy } from '../lower/variables.js';
import { localIndexOf, type Workgroup } from '../lower/workgroup.js';
import { WordCapture } from './captures.js';
import { type Described, Describer, Places } from './describe.js';
import type { Markers } from './markers.js';
import { type OwnVariable, Recorder, type SharedVariable, type StepSite, type ValueSite } from './recorder.js';
import { shapeOf } from './shapes.js';
import type { Event, NameParts, Variable } from './trace-marks.js';

/** The word in the table that names the traced invocation has this if all are wanted. */
const ALL = -1;

/** The engine's number for each local index. */
function invocationsByIndex(workgroup: Workgroup): number[] {
  const order: number[] = Array(workgroup.invocations);
  for (let invocation = 0; invocation < order.length; invocation++)
    order[localIndexOf(workgroup, invocation)] = invocation;
  return order;
}

const NO_INDICES: readonly number[][] = [];

/** They follow the address among a probe's arguments. `counts` has the number of components of each. */
function indicesIn(run: Checker, counts: readonly number[]): readonly number[][] {
  if (counts.length === 0) return NO_INDICES;
  const indices: number[][] = [];
  let argument = 0;
  for (const count of counts) {
    const index = [run.word(++argument)];
    while (index.length < count) index.push(run.word(++argument));
    indices.push(index);
  }
  return indices;
}

/** What a traced kernel leaves for its runs. */
export class Tracing {
  readonly shared: SharedVariable[] = [];
  /** In bytes, or 0 if nothing in the frame can be undefined. */
  shadowDistance = 0;
  private places: Places | undefined;
  private readonly recorders = new WeakMap<Checker, Recorder>();

  record(run: Checker, localIndex: number, keepsWorkgroup: boolean): void {
    const invocation = invocationsByIndex(run.checks.workgroup)[localIndex];
    this.recorders.set(run, new Recorder(invocation, keepsWorkgroup));
  }

  of(run: Checker): Recorder {
    return this.recorders.get(run) as Recorder;
  }

  /** Looks at what has happened to memory during the traced invocation's last step. */
  noteMemory(run: Checker, recorder: Recorder): void {
    recorder.noteWrite(run.lastWriters?.parties[0]);
    if (recorder.keepsWorkgroup && recorder.hasShared)
      recorder.noteShared(new Uint8Array(run.words.buffer, run.frame), this.shared, this.shadowDistance);
  }

  describe(run: Checker, spirv: Uint32Array): Described {
    const { origins, workgroup } = run.checks;
    this.places ??= new Places(new Locator(spirv, origins));
    return new Describer(this.of(run), this.places, this.shared, invocationsByIndex(workgroup)).describe();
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
    p.listen(b.eq(b.invocation, 0), [b.add(b.table, this.chosen)], (run) => {
      const { invocation, keepsWorkgroup } = tracing.of(run);
      run.refreshWords();
      run.words[run.word(0, 0) >>> 2] = keepsWorkgroup ? ALL : invocation;
    });
    l.markerRules.set(markers.set, (index, operands) => this.lower(index, operands));
  }

  private onChosen(args: readonly Value[], probe: LaneProbe): void {
    const { b } = this.p.l;
    const chosen = b.load(Repr.I32, b.at(b.add(b.table, this.chosen)));
    this.p.listen(b.or(b.eq(chosen, ALL), b.eq(chosen, b.invocation)), args, byLane(probe));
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
    const isSpread = (type.holds & Holds.CooperativeMatrix) !== 0;
    const own = { count: l.typeParts.words(type), pitch: localPitch(l) / 4, isSpread };
    const indices = indexIds.map((index) => numbersOf(l, index).map((value) => l.word(value)));
    const counts = indices.map(({ length }) => length);
    const { address } = locationOf(l, this.inOwnWords(id), b.bool(true));
    if (isSpread) b.sync(l.localWidth);
    const site: ValueSite = {
      key: `${marker} ${step.origin}`,
      step,
      shape: shapeOf(l, type, true),
      name,
      variable,
      atomic,
      size: own.count * (isSpread ? own.pitch : 1),
      capture: (run, invocation) =>
        new WordCapture(run.words, run.word(0) >>> 2, own, tracing.shadowDistance / 4, invocation, workgroup),
      indices: (run) => indicesIn(run, counts),
    };
    this.onChosen([address, ...indices.flat()], (run, invocation) => {
      const recorder = tracing.of(run);
      const isOwn = invocation === recorder.invocation;
      if (isOwn && variable) tracing.noteMemory(run, recorder);
      recorder.value(run, invocation, site);
      if (isOwn && !variable) tracing.noteMemory(run, recorder);
    });
    if (isSpread) b.sync(l.localWidth);
  }

  private lower(marker: number, operands: readonly Id[]): void {
    const { tracing } = this;
    const event = this.markers.meanings[marker];
    if (event.kind === 'value') {
      this.lowerValue(marker, event, operands);
      return;
    }
    if (event.kind === 'share') {
      this.onChosen([], (run, invocation) => {
        const recorder = tracing.of(run);
        recorder.hasShared = true;
        if (invocation === recorder.invocation) tracing.noteMemory(run, recorder);
      });
      return;
    }
    const site = this.stepHere(event.kind === 'entry');
    this.onChosen([], (run, invocation) => {
      const recorder = tracing.of(run);
      if (!('loop' in event) && invocation === recorder.invocation) tracing.noteMemory(run, recorder);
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
