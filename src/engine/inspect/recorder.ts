// Keeps what the probes of a traced workgroup report, within bounds.
//
// A loop keeps its first rounds and its last two, of which the second usually just finds that the loop has ended. The
// rounds between them are dropped as they fall behind, so a long loop takes no more room than a short one.
import { Limit } from '../../base/limits.js';
import type { Checker } from '../check/run/checker.js';
import { type SharedBytes, SharedCapture, type WordCapture } from './captures.js';
import type { Shape } from './shapes.js';
import type { NameParts } from './trace-marks.js';

/** A line, or the start of a function, as one chain of calls reaches it. */
export interface StepSite {
  readonly origin: number;
  readonly depth: number;
  /** Equal for the sites of one line. */
  readonly line: string;
  readonly isEntry: boolean;
}

export interface OwnVariable {
  readonly name: string;
  readonly shape: Shape;
  readonly isGlobal: boolean;
  readonly id: number;
}

export interface ValueSite {
  readonly name: NameParts;
  readonly variable: OwnVariable | undefined;
  readonly atomic: string | undefined;
  /** The same for all copies of one marker that the same calls lead to. */
  readonly key: string;
  readonly step: StepSite;
  readonly shape: Shape;
  /** In words. */
  readonly size: number;
  /** These two read the arguments of the running probe. */
  capture(run: Checker, invocation: number): WordCapture;
  indices(run: Checker): RecordedValue['indices'];
}

export interface SharedVariable extends SharedBytes {
  readonly name: string;
  readonly shape: Shape;
}

export interface RecordedValue {
  readonly site: ValueSite;
  /** The numbers of each index in the site's name. */
  readonly indices: readonly (readonly number[])[];
  readonly capture: WordCapture;
  /** By invocation. It fills up as the others get there. */
  readonly across: (WordCapture | undefined)[] | undefined;
}

export interface RecordedStep {
  readonly site: StepSite;
  readonly values: RecordedValue[];
  folded: number;
  /** What the folded rounds left in variables, by the part of the variable, with the latest last. */
  left: Map<string, RecordedValue> | undefined;
  shared: readonly SharedCapture[] | undefined;
}

/** A loop that an invocation is in. */
interface OpenLoop {
  readonly loop: number;
  readonly depth: number;
  /** Counted from 0. */
  round: number;
  /** Where each of the last rounds starts among the steps. Only the traced invocation has these. */
  readonly starts: number[];
}

const LAST_ROUNDS = 2;
/** Someone who steps through a loop wants more of it than someone who reads it. */
const FIRST_ROUNDS = { alone: 3, withWorkgroup: 64 };
/** A larger value is not kept for the other invocations. */
const MOST_WORDS_ACROSS = 64;

/** The variables of deeper calls have gone with them. */
function leftBy(rounds: readonly RecordedStep[], depth: number): Map<string, RecordedValue> {
  const all = rounds[0]?.left ?? new Map<string, RecordedValue>();
  for (const { left, values } of rounds)
    for (const value of left && left !== all ? [...left.values(), ...values] : values) {
      const { variable, name, step } = value.site;
      if (!variable || (!variable.isGlobal && step.depth > depth)) continue;
      const key = `${variable.id} ${name} ${value.indices}`;
      all.delete(key);
      all.set(key, value);
    }
  return all;
}

export class Recorder {
  readonly steps: RecordedStep[] = [];
  isCut = false;
  /** With the workgroup: all that the invocation has come to, whatever is kept of it. */
  readonly visited = new Set<StepSite>();
  /** The step that last wrote the traced element. */
  writer: RecordedStep | undefined;
  /** Whether any invocation may have written to shared memory since it was last noted. */
  hasShared = true;
  private lastWrite: object | undefined;
  private words = 0;
  private readonly firstRounds: number;
  private readonly loops: OpenLoop[][] = [];
  private readonly across = new Map<string, (WordCapture | undefined)[]>();
  private wordsAcross = 0;
  private wordsShared = 0;
  /** Undefined once it has changed too often to be followed. */
  private shared: readonly SharedCapture[] | undefined;
  /** Whether the next line is a step of its own even if it is the last one again. */
  private isAtBreak = true;

  constructor(
    /** By its number in the engine. */
    readonly invocation: number,
    readonly keepsWorkgroup: boolean,
  ) {
    this.firstRounds = keepsWorkgroup ? FIRST_ROUNDS.withWorkgroup : FIRST_ROUNDS.alone;
  }

  /** A return leaves the loops of its function without a word. */
  private loopsOf(invocation: number, depth: number): OpenLoop[] {
    this.loops[invocation] ??= [];
    const loops = this.loops[invocation];
    while (loops.length > 0 && loops[loops.length - 1].depth > depth) loops.pop();
    return loops;
  }

  private fold(open: OpenLoop): void {
    const { steps } = this;
    const { starts } = open;
    const start = starts.shift() as number;
    const dropped = steps.splice(start, starts[0] - start);
    for (const { values } of dropped) for (const { capture } of values) this.words -= capture.size;
    for (let i = 0; i < starts.length; i++) starts[i] -= dropped.length;
    if (!steps[start]) return;
    if (this.writer && dropped.includes(this.writer)) this.writer = steps[start];
    steps[start].folded = open.round - this.firstRounds - LAST_ROUNDS + 1;
    if (this.keepsWorkgroup) steps[start].left = leftBy(dropped, open.depth);
  }

  round(invocation: number, loop: number, depth: number): void {
    const loops = this.loopsOf(invocation, depth);
    const last = loops.at(-1);
    const open = last?.loop === loop && last.depth === depth ? last : { loop, depth, round: -1, starts: [] };
    if (++open.round === 0) loops.push(open);
    if (invocation !== this.invocation || this.isCut) return;
    this.isAtBreak ||= open.round > 0;
    if (open.round >= this.firstRounds && open.starts.push(this.steps.length) > LAST_ROUNDS) this.fold(open);
  }

  leave(invocation: number, loop: number, depth: number): void {
    const loops = this.loopsOf(invocation, depth);
    if (loops.at(-1)?.loop === loop) loops.pop();
  }

  step(invocation: number, site: StepSite): void {
    const { steps } = this;
    this.loopsOf(invocation, site.depth - Number(site.isEntry));
    if (invocation !== this.invocation) return;
    if (this.keepsWorkgroup) this.visited.add(site);
    if (this.isCut) return;
    const last = steps.at(-1)?.site;
    if (!this.isAtBreak && !site.isEntry && last?.line === site.line && last.depth === site.depth) return;
    this.isAtBreak = false;
    this.isCut = steps.length >= Limit.TraceSteps || this.words > Limit.TraceWords;
    if (!this.isCut) steps.push({ site, values: [], folded: 0, left: undefined, shared: this.shared });
  }

  /** The values that all invocations give at this site in the same rounds of the same loops. */
  private listFor(invocation: number, { key, step }: ValueSite): (WordCapture | undefined)[] | undefined {
    if (this.wordsAcross > Limit.TraceWords / 8) return undefined;
    let moment = key;
    for (const { round } of this.loopsOf(invocation, step.depth)) {
      if (round >= this.firstRounds) return undefined;
      moment += ` ${round}`;
    }
    if (!this.across.has(moment)) this.across.set(moment, []);
    return this.across.get(moment);
  }

  value(run: Checker, invocation: number, site: ValueSite): void {
    const { size } = site;
    this.step(invocation, site.step);
    const isOwn = invocation === this.invocation && !this.isCut;
    const across = this.keepsWorkgroup && size <= MOST_WORDS_ACROSS ? this.listFor(invocation, site) : undefined;
    if (!isOwn && !across) return;
    const capture = site.capture(run, invocation);
    if (across) across[invocation] = capture;
    this.wordsAcross += across ? size : 0;
    if (!isOwn) return;
    this.words += size;
    this.steps.at(-1)?.values.push({ site, indices: site.indices(run), capture, across });
  }

  /** `write` stands for the latest write to the traced element. A new one belongs to the last step. */
  noteWrite(write: object | undefined): void {
    if (write !== this.lastWrite) this.writer = this.isCut ? undefined : this.steps.at(-1);
    this.lastWrite = write;
  }

  /** Gives the last step the shared memory as it is now. The next starts with the same. */
  noteShared(frame: Uint8Array, variables: readonly SharedVariable[], shadowDistance: number): void {
    const last = this.steps.at(-1);
    if (this.isCut || !this.hasShared) return;
    this.hasShared = false;
    const current = (variable: SharedVariable, i: number): SharedCapture => {
      if (this.shared?.[i].isCurrent(frame, shadowDistance)) return this.shared[i];
      this.wordsShared += variable.size / 4;
      return new SharedCapture(frame, variable, shadowDistance);
    };
    this.shared = this.wordsShared > Limit.TraceWords / 4 ? undefined : variables.map(current);
    if (last) last.shared = this.shared;
  }
}
