// What an engine owns: its memory, its buffers, its threads and its compiled kernels.
import { check } from '../../base/checks.js';
import { EngineBuffer } from '../../job/buffer.js';
import type { CoverageCounts } from '../../job/coverage/coverage.js';
import { type Job, readJob } from '../../job/job.js';
import type { Backend, DispatchOptions, KernelOptions } from '../../job/options.js';
import { Turn } from '../../job/turns.js';
import { Locator } from '../check/origins.js';
import type { Finding, Policy, Verdict } from '../check/run/findings.js';
import type { Footprint } from '../check/run/footprint.js';
import type { LastWriters } from '../check/run/last-writers.js';
import { readSuppressions } from '../check/run/suppressions.js';
import type { Trace } from '../inspect/trace.js';
import { Buffers } from './buffers.js';
import { ProgramCache } from './cache.js';
import { Dispatch, type Resources, TimeLimitError } from './dispatch.js';
import { Heap } from './heap.js';
import { imagesOf } from './images.js';
import { type Dispatcher, Ladder } from './ladder.js';
import { Pool } from './pool.js';
import { printedText } from './printf.js';
import type { Program } from './program.js';
import { type Reach, widerReach, widerSignature } from './reach.js';
import { Stop } from './runner.js';
import { Snapshot } from './snapshot.js';
import { Staging } from './staging.js';
import { TracedRun, tracerOf } from './tracing.js';

export interface RunResult {
  /** Of a checked run. An error can change the result on a conforming device, and a warning cannot. */
  findings: Finding[];
  /** Of a checked run: how many more findings a comment or a suppression has silenced. */
  silenced?: number;
  /** Without compiling and copying. */
  dispatchMs: number;
  /** The text of each call of `debugPrintfEXT`. */
  printed: string[];
  /** The engine's target that ran the kernel. A Vulkan device has none. */
  backend?: Backend;
  /** Whether the engine saw an access outside a buffer that `robust` does not forgive. A checked run says where. */
  hasStrayed?: boolean;
  /** What the invocation did that the option `trace` names. */
  trace?: Trace;
}

/** What a checked dispatch fills in beside its result, if its kernel was compiled for that. */
interface Records {
  readonly lastWriters?: LastWriters;
  readonly footprint?: Footprint;
}

const policyOf = ({ suppressions = '', warningsAsErrors = false }: Partial<DispatchOptions>): Policy => ({
  suppressions: suppressions === '' ? [] : readSuppressions(suppressions),
  warningsAsErrors,
});

function verdictOf({ checker, program: { spirv } }: Ladder, policy: Policy): Verdict {
  if (!checker) return { findings: [], silenced: 0 };
  const makeLocator = (): Locator => new Locator(spirv, checker.checks.origins);
  checker.lastWriters?.describe(makeLocator());
  return checker.findings.collapse(makeLocator, policy);
}

export class Runtime {
  readonly heap = new Heap();
  readonly buffers = new Buffers(this.heap);
  readonly cache = new ProgramCache();
  private readonly resources: Resources = {
    memory: this.heap.memory,
    pool: new Pool(this.heap.memory),
    spareControls: [],
  };
  private readonly running = new Set<Dispatch>();
  private isDisposed = false;

  checkAlive(): void {
    check(!this.isDisposed, 'the engine has been disposed');
  }

  /** A kernel that follows addresses can reach any of the engine's buffers. */
  private turnFor({ usesAddresses }: Reach, { resources }: Job): Turn {
    const turn = new Turn(resources);
    if (usesAddresses) turn.claim(this.buffers, true);
    else if (resources.some(({ storage }) => storage instanceof EngineBuffer)) turn.claim(this.buffers, false);
    return turn;
  }

  /** Everything up to the first `await` happens at the call. If it fails, the caller's arrays stay as they were. */
  async dispatch(
    general: Program,
    options: DispatchOptions & Pick<KernelOptions, 'coverage'>,
    records: Records = {},
  ): Promise<RunResult> {
    this.checkAlive();
    if (options.trace === undefined)
      return this.perform(general, readJob(general.signature, options), options, records);
    const tracer = tracerOf(general, options.trace);
    const reach = widerReach(general, tracer);
    const signature = widerSignature(general.signature, tracer.signature, reach, options);
    // A trace must see the order of atomics that the dispatch itself has.
    const job = readJob(signature, general.plan.hasBufferAtomics ? { ...options, threads: 1 } : options);
    return this.perform(general, job, options, records, reach);
  }

  /** For a host that has its own rules for what a job may bind. The options say only what to report. */
  async perform(
    general: Program,
    job: Job,
    options: Partial<DispatchOptions> & Pick<KernelOptions, 'coverage'> = {},
    { lastWriters, footprint }: Records = {},
    reach: Reach = general.plan,
  ): Promise<RunResult> {
    const { trace: traced, traceWorkgroup = false, coverage } = options;
    const policy = policyOf(options);
    const images = imagesOf(reach, job);
    const program = general.specialisedFor(images);
    const staging = new Staging(this.buffers, reach, job, images?.records);
    const turn = this.turnFor(reach, job);
    general.hold();
    program.hold();
    const dispatch: Dispatcher = async (kernel, given, checker) => {
      this.checkAlive();
      const running = new Dispatch(this.resources, kernel, given, staging, checker);
      this.running.add(running);
      try {
        return await running.run();
      } finally {
        this.running.delete(running);
      }
    };
    let ladder: Ladder | undefined;
    try {
      staging.gather(turn);
      if (!program.executable) await program.ready;
      if (turn.mustWait) await turn.wait(job.signal);
      this.checkAlive();
      staging.load();
      lastWriters?.locate((storage) => staging.addressOf({ storage }));
      const snapshot = program.checks || traced !== undefined ? new Snapshot(staging, program) : undefined;
      const trace =
        snapshot && traced !== undefined
          ? await new TracedRun(general, images, job, staging, snapshot, dispatch).trace(traced, traceWorkgroup)
          : undefined;
      ladder = snapshot && program.checks && new Ladder(program, job, staging, snapshot, dispatch, lastWriters);
      if (ladder) await ladder.climb();
      else staging.writeTable(program);
      const dispatchMs = ladder?.elapsedMs ?? (await dispatch(program, job, undefined));
      general.spentMs += dispatchMs;
      const { plan, variant } = ladder?.program ?? program;
      if (footprint) ladder?.marks?.fill(footprint);
      staging.copyOut();
      const map = program.plan.coverage?.map;
      if (map) (coverage as CoverageCounts).note(map, staging.reached(map.pointCount));
      const result: RunResult = {
        findings: [],
        dispatchMs,
        printed: printedText(this.heap, staging.log, plan.printSites),
        backend: variant.target.name,
        hasStrayed: staging.hasStrayed,
      };
      // Spreading these into the literal would double the time of a small dispatch.
      return Object.assign(result, ladder && verdictOf(ladder, policy), trace && { trace });
    } catch (failure) {
      if (!ladder || !(failure instanceof TimeLimitError)) throw failure;
      ladder.checker?.progress.blame(ladder.checker);
      throw Object.assign(failure, verdictOf(ladder, policy));
    } finally {
      staging.release();
      program.release();
      general.release();
      turn.end();
    }
  }

  /** Aborts what is running, and ends the threads. The memory goes with the last object that came from the engine. */
  async dispose(): Promise<void> {
    this.isDisposed = true;
    this.cache.clear();
    for (const allocation of this.buffers.live) allocation?.destroy();
    for (const dispatch of this.running) dispatch.stop(Stop.Aborted);
    while (this.running.size > 0) await this.resources.pool.news(1);
    await this.resources.pool.dispose();
  }
}
