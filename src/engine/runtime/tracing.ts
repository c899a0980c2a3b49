// Traces one invocation. The workgroups before its own run as usual, and then its own runs in a kernel that reports each
// step. The bytes are put back afterwards, so the dispatch itself is the same with a trace and without.
import { check } from '../../base/checks.js';
import type { Job } from '../../job/job.js';
import type { TracedElement, TraceTarget } from '../../job/options.js';
import { Checker, type Checks, unravel } from '../check/run/checker.js';
import { LastWriters } from '../check/run/last-writers.js';
import { Stage } from '../check/stage.js';
import type { Trace } from '../inspect/trace.js';
import type { Tracing } from '../inspect/tracer.js';
import type { BoundImages } from './images.js';
import type { Dispatcher } from './ladder.js';
import type { Program } from './program.js';
import type { Snapshot } from './snapshot.js';
import type { Staging } from './staging.js';

const linear = ([x, y, z]: readonly number[], [columns, rows]: readonly number[]): number =>
  x + columns * (y + rows * z);

function globalIdOf(target: number | readonly number[], sizes: readonly number[]): number[] {
  const total = sizes.reduce((product, size) => product * size);
  const missing = `there is no invocation ${typeof target === 'number' ? target : `(${target.join(', ')})`} to trace`;
  check(total > 0, `${missing}: the dispatch has none`);
  if (typeof target === 'number') {
    check(target < total, `${missing}: the dispatch has those from 0 to ${total - 1}`);
    return unravel(target, sizes);
  }
  const last = sizes.map((size) => size - 1).join(', ');
  check(
    target.every((id, axis) => id < sizes[axis]),
    `${missing}: the dispatch has those from (0, 0, 0) to (${last})`,
  );
  return [...target];
}

const isElement = (target: TraceTarget): target is TracedElement => typeof target === 'object' && 'data' in target;

const inspecting = (general: Program, asked: { tracesWrites: boolean; tracesSteps?: true }): Program =>
  general.derive({ check: { stage: Stage.Inspection, checksNumbers: false, ...asked }, isCovered: false });

/** The kernel that reports each step. */
export const tracerOf = (general: Program, target: TraceTarget): Program =>
  inspecting(general, { tracesSteps: true, tracesWrites: isElement(target) });

export class TracedRun {
  /** Other dispatches could push these out of their kernels' caches meanwhile. */
  private readonly held: Program[] = [];

  constructor(
    private readonly general: Program,
    private readonly images: BoundImages | undefined,
    private readonly job: Job,
    private readonly staging: Staging,
    private readonly snapshot: Snapshot,
    private readonly dispatch: Dispatcher,
  ) {}

  private async run(program: Program, range?: Job['range'], checker?: Checker): Promise<void> {
    await program.ready;
    this.staging.writeTable(program);
    await this.dispatch(program, { ...this.job, range }, checker);
  }

  private forImages(kernel: Program): Program {
    const program = kernel.specialisedFor(this.images);
    this.held.push(program.hold());
    return program;
  }

  private withChecks(kernel: Program): [Program, Checks] {
    const program = this.forImages(kernel);
    return [program, program.checks as Checks];
  }

  private watch({ data, byteOffset }: TracedElement): LastWriters {
    const { job, staging } = this;
    check(
      job.resources.some(({ storage }) => storage === data),
      "the buffer to trace is none of the dispatch's",
    );
    check(byteOffset < data.byteLength, `there is no byte ${byteOffset} to trace: the buffer has ${data.byteLength}`);
    const lastWriters = new LastWriters([{ storage: data, offset: byteOffset }]);
    lastWriters.locate((storage) => staging.addressOf({ storage }));
    return lastWriters;
  }

  private async lastWriterOf(element: TracedElement): Promise<number[]> {
    const { job, general } = this;
    const lastWriters = this.watch(element);
    const [program, checks] = this.withChecks(inspecting(general, { tracesWrites: true }));
    await this.run(program, undefined, new Checker(checks, job.groups, general.variant.isReversed, lastWriters));
    this.snapshot.rewind();
    const agent = lastWriters.parties[0]?.agent;
    check(agent !== undefined, 'no invocation writes the element to trace');
    return agent.workgroup.map((id, axis) => id * checks.workgroup.size[axis] + agent.invocation[axis]);
  }

  trace(target: TraceTarget, keepsWorkgroup: boolean): Promise<Trace> {
    return this.follow(target, keepsWorkgroup).finally(() => {
      for (const program of this.held) program.release();
    });
  }

  private async follow(target: TraceTarget, keepsWorkgroup: boolean): Promise<Trace> {
    const { general, job, snapshot } = this;
    const { groups } = job;
    const { isReversed } = general.variant;
    check(snapshot.canRewind, "the engine's memory has no room for the copy of the buffers that a trace needs");
    snapshot.rewind();
    const [program, checks] = this.withChecks(tracerOf(general, target));
    const { size } = checks.workgroup;
    const globalId = isElement(target)
      ? await this.lastWriterOf(target)
      : globalIdOf(
          target,
          size.map((length, axis) => length * groups[axis]),
        );
    const [workgroup, invocation] = [
      globalId.map((id, axis) => Math.floor(id / size[axis])),
      globalId.map((id, axis) => id % size[axis]),
    ];
    const index = linear(workgroup, groups);
    const turn = isReversed ? groups[0] * groups[1] * groups[2] - 1 - index : index;
    if (turn > 0) await this.run(this.forImages(general.derive({ check: undefined, isCovered: false })), [0, turn]);
    const checker = new Checker(checks, groups, isReversed, isElement(target) ? this.watch(target) : undefined);
    const tracing = program.tracing as Tracing;
    tracing.record(checker, linear(invocation, size), keepsWorkgroup);
    await this.run(program, [turn, turn + 1], checker);
    snapshot.rewind();
    const record = tracing.describe(checker, program.spirv);
    return { globalId, invocation, workgroup, workgroupSize: [...size], ...record };
  }
}
