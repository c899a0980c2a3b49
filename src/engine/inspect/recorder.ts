// Keeps what the probes of a traced workgroup report, within bounds.
//
// A loop keeps its first rounds and its last two, of which the second usually just finds that the loop has ended. The
// rounds between them are dropped as they fall behind, so a long loop takes no more room than a short one.
import { Limit } from '../../base/limits.js';
import { type SharedBytes, SharedCapture, type WordCapture } from './captures.js';
import type { Shape } from './shapes.js';

/** A line, or the start of a function, as one chain of calls reaches it. */
export interface StepSite {
  readonly origin: number;
  readonly depth: number;
  /** Equal for the sites of one line. */
  readonly line: string;
  readonly isEntry: boolean;
}

export interface ValueSite {
  /** The same for all copies of one marker that the same calls lead to. */
  readonly key: string;
  readonly step: StepSite;
  readonly shape: Shape;
  readonly isStored: boolean;
  readonly atomic: string | undefined;
}

export interface SharedVariable extends SharedBytes {
  readonly name: string;
  readonly shape: Shape;
}

export interface RecordedValue {
  readonly site: ValueSite;
  readonly name: string;
  readonly capture: WordCapture;
  /** By invocation. It fills up as the others get there. */
  readonly across: (WordCapture | undefined)[] | undefined;
}

export interface RecordedStep {
  readonly site: StepSite;
  readonly values: RecordedValue[];
  folded: number;
  shared: readonly SharedCapture[] | undefined;
}

/** A loop that an invocation is in. */
interface OpenLoop {
  readonly loop: number;
  readonly depth: number;
  /** Counted from 0. */
  round: number;
  /** Where each of the last rounds starts among the steps. Only the traced invocation has these. */
  starts: number[];
}

const LAST_ROUNDS = 2;
/** Someone who steps through a loop wants more of it than someone who reads it. */
const FIRST_ROUNDS = { alone: 3, withWorkgroup: 64 };
/** A larger value is not kept for the other invocations. */
const MOST_WORDS_ACROSS = 64;

export class Recorder {
  readonly steps: RecordedStep[] = [];
  isCut = false;
  private words = 0;
  private readonly firstRounds: number;
  private readonly loops: OpenLoop[][] = [];
  private readonly across = new Map<string, (WordCapture | undefined)[]>();
  private wordsAcross = 0;
  private shared: readonly SharedCapture[] = [];
  /** Whether the next line is a step of its own even if it is the last one again. */
  private isAtBreak = true;

  constructor(
    /** By its local index. */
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
    const [start, next] = open.starts;
    const dropped = steps.splice(start, next - start);
    for (const { values } of dropped) for (const { capture } of values) this.words -= capture.size;
    open.starts = open.starts.slice(1).map((at) => at - dropped.length);
    if (steps[start]) steps[start].folded = open.round - this.firstRounds - LAST_ROUNDS + 1;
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
    if (invocation !== this.invocation || this.isCut) return;
    const last = steps.at(-1)?.site;
    if (!this.isAtBreak && !site.isEntry && last?.line === site.line && last.depth === site.depth) return;
    this.isAtBreak = false;
    this.isCut = steps.length >= Limit.TraceSteps || this.words > Limit.TraceWords;
    if (!this.isCut) steps.push({ site, values: [], folded: 0, shared: undefined });
  }

  /** The values that all invocations give at this site in the same rounds of the same loops. */
  private listFor(invocation: number, { key, step }: ValueSite): (WordCapture | undefined)[] | undefined {
    const rounds = this.loopsOf(invocation, step.depth).map(({ round }) => round);
    if (rounds.some((round) => round >= this.firstRounds) || this.wordsAcross > Limit.TraceWords / 8) return undefined;
    const moment = `${key} ${rounds}`;
    if (!this.across.has(moment)) this.across.set(moment, []);
    return this.across.get(moment);
  }

  value(invocation: number, site: ValueSite, size: number, read: () => WordCapture, name: () => string): void {
    this.step(invocation, site.step);
    const isOwn = invocation === this.invocation && !this.isCut;
    const across = this.keepsWorkgroup && size <= MOST_WORDS_ACROSS ? this.listFor(invocation, site) : undefined;
    if (!isOwn && !across) return;
    const capture = read();
    if (across) across[invocation] = capture;
    this.wordsAcross += across ? size : 0;
    if (!isOwn) return;
    this.words += size;
    this.steps.at(-1)?.values.push({ site, name: name(), capture, across });
  }

  /** Gives the last step the shared memory as it is now. */
  noteShared(frame: Uint8Array, variables: readonly SharedVariable[], shadowDistance: number): void {
    const last = this.steps.at(-1);
    if (!last || this.isCut || this.wordsAcross > Limit.TraceWords / 8) return;
    this.shared = variables.map((variable, i) => {
      if (this.shared[i]?.isCurrent(frame, shadowDistance)) return this.shared[i];
      this.wordsAcross += variable.size / 4;
      return new SharedCapture(frame, variable, shadowDistance);
    });
    last.shared = this.shared;
  }
}
