// A sweep: the same dispatch at every subgroup size and in both orders.
import { check, checkWords } from './base/checks.js';
import type { Diagnostic } from './base/diagnostics.js';
import { SpvkitError } from './base/error.js';
import { checkAgainst, classOf } from './base/option-table.js';
import { isCall } from './engine/check/origins.js';
import type { Finding } from './engine/check/run/findings.js';
import { TimeLimitError } from './engine/runtime/dispatch.js';
import type { RunResult } from './engine/runtime/runtime.js';
import { runAndExplain } from './explain.js';
import { admit, profileFrom } from './job/admission.js';
import { EngineBuffer } from './job/buffer.js';
import { DEFAULT_TOLERANCE, TOLERANCE } from './job/buffers/compare.js';
import type { Contents } from './job/buffers/contents.js';
import { outputsOf } from './job/buffers/outputs.js';
import { type Difference, type Output, Snapshots } from './job/buffers/snapshots.js';
import { DEFAULT_SUBGROUP_SIZE, RUN_OPTIONS, type RunOptions, SUBGROUP_SIZES } from './job/options.js';
import { findLastWriters } from './run.js';
import { reflect } from './spirv/reflect/index.js';

export interface SweepOptions extends RunOptions {
  /** How far floats may differ; relative above 1. By default 1e-5. */
  tolerance?: number;
}

/** A kernel that waits for another workgroup, or counts on a size, may never end. It gets this long, in all. */
const timeLimit = (firstMs: number): number => Math.ceil(5000 + 50 * firstMs);

const placeOf = ({ kind, severity, fileName, line, wordOffset, notes = [] }: Finding): string =>
  [`${severity} ${kind} ${line ?? wordOffset} ${fileName}`, ...notes.filter(isCall).map(placeOf)].join('\n');

const UNWRITTEN: Finding = { severity: 'note', message: 'never written' };

/** Who wrote a value in the run that differs, and in the run that gave `source` if that was someone else. */
function writerNotes(ours: Finding[], theirs: Finding[], source: string): Finding[] {
  const told = ([write = UNWRITTEN, ...calls]: Finding[], start: string): Finding[] => [
    { ...write, message: `${start} ${write.message}` },
    ...calls,
  ];
  const isSame = JSON.stringify(ours) === JSON.stringify(theirs);
  return [...told(ours, 'it was'), ...(isSame ? [] : told(theirs, `for ${source}, it was`))];
}

/** One of the runs. */
interface Trial {
  readonly title: string;
  readonly variant: Partial<RunOptions>;
  readonly results: Contents[];
}

class Sweep {
  readonly diagnostics: Diagnostic[] = [];
  private readonly snapshots: Snapshots;
  private readonly places = new Set<string>();
  private silenced = 0;

  constructor(
    private readonly spirv: Uint32Array,
    private options: RunOptions,
    outputs: readonly Output[],
    private readonly tolerance: number,
  ) {
    this.snapshots = new Snapshots(outputs);
  }

  private launch(variant: Partial<RunOptions>): Promise<RunResult> {
    return runAndExplain(this.spirv, { ...this.options, ...variant }, () => this.snapshots.restore());
  }

  /** Whether a run has failed for a reason of its own, so that the sweep can go on. */
  private isFault(failure: unknown): failure is SpvkitError {
    return failure instanceof SpvkitError && !this.options.signal?.aborted;
  }

  private gather({ findings, silenced = 0 }: Pick<RunResult, 'findings' | 'silenced'>, title: string): void {
    const news = findings.filter((finding) => !this.places.has(placeOf(finding)));
    for (const finding of news) this.places.add(placeOf(finding));
    this.diagnostics.push(...news.map((finding) => ({ ...finding, message: `${title}: ${finding.message}` })));
    this.silenced = Math.max(this.silenced, silenced);
  }

  /** Gives nothing if the run failed. */
  private async attempt(variant: Partial<RunOptions>, title: string): Promise<Trial | undefined> {
    this.snapshots.restore();
    try {
      this.gather(await this.launch(variant), title);
      return { title, variant, results: this.snapshots.take() };
    } catch (failure) {
      if (!this.isFault(failure)) throw failure;
      this.diagnostics.push({ severity: 'error', message: `${title}, ${failure.message}` });
      if (failure instanceof TimeLimitError) this.gather(failure, title);
      return undefined;
    }
  }

  /** Repeats a run to see who wrote the values that differ. Gives nothing if that fails. */
  private async writersIn({ variant }: Trial, differences: readonly Difference[]): Promise<Finding[][] | undefined> {
    this.snapshots.restore();
    try {
      return await findLastWriters(this.spirv, { ...this.options, ...variant, onIr: undefined }, differences);
    } catch (failure) {
      if (!this.isFault(failure)) throw failure;
      return undefined;
    }
  }

  private async agree(got: Trial | undefined, wanted: Trial, source: string): Promise<boolean> {
    if (!got) return false;
    const differences = this.snapshots.compare(got.results, wanted.results, () => this.tolerance, got.title, source);
    if (differences.length === 0) return true;
    const ours = await this.writersIn(got, differences);
    const theirs = ours && (await this.writersIn(wanted, differences));
    for (const [i, { finding }] of differences.entries()) {
      if (ours && theirs) finding.notes?.splice(1, 0, ...writerNotes(ours[i], theirs[i], source));
      this.diagnostics.push(finding);
    }
    return false;
  }

  async run(): Promise<RunResult> {
    const { spirv, options } = this;
    const { timeoutMs } = options;
    const profile = options.profile === undefined ? undefined : profileFrom(options.profile);
    const { subgroupSize: own = DEFAULT_SUBGROUP_SIZE } = profile ? admit(profile, spirv, options) : options;
    const sizes = SUBGROUP_SIZES.filter((size) => size !== own && (profile?.subgroupSizes.includes(size) ?? true));
    const first = await this.launch({});
    const reference: Trial = { title: '', variant: {}, results: this.snapshots.take() };
    for (const finding of first.findings) this.places.add(placeOf(finding));
    this.options = { ...this.options, timeoutMs: timeoutMs ?? timeLimit(first.dispatchMs) };
    let ignoresOrder = true;
    for (const subgroupSize of [own, ...sizes]) {
      const title = `with subgroups of ${subgroupSize}`;
      const forward = subgroupSize === own ? reference : await this.attempt({ subgroupSize }, title);
      await this.agree(forward, reference, `the result with subgroups of ${own}`);
      // One example is enough to show that the order matters.
      if (!forward || !ignoresOrder) continue;
      const backward = await this.attempt({ subgroupSize, order: 'reverse' }, `${title} in reverse order`);
      ignoresOrder = await this.agree(backward, forward, 'the result in forward order');
    }
    this.snapshots.restore(reference.results);
    const result = { ...first, findings: [...first.findings, ...this.diagnostics] };
    if (first.silenced !== undefined) result.silenced = Math.max(first.silenced, this.silenced);
    return result;
  }
}

/** Differences join the findings, and the buffers keep the first run's results. One thread makes the order exact. */
export function sweepOutputs(
  spirv: Uint32Array,
  options: RunOptions,
  outputs: readonly Output[],
  tolerance: number,
): Promise<RunResult> {
  return new Sweep(spirv, { ...options, threads: 1 }, outputs, tolerance).run();
}

/** Copies lists and records, and shares the memory in them. */
function copyOf<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(copyOf) as Value;
  if (classOf(value) !== 'Object' || value instanceof EngineBuffer) return value;
  return Object.fromEntries(Object.entries(value as object).map(([key, part]) => [key, copyOf(part)])) as Value;
}

/** As `run`, and then again at every subgroup size and in both orders. Results that differ are findings. */
export async function sweep(spirv: Uint32Array, options: SweepOptions): Promise<RunResult> {
  checkWords(spirv);
  checkAgainst({ ...RUN_OPTIONS, tolerance: TOLERANCE }, options);
  const { tolerance = DEFAULT_TOLERANCE, signal, order, ...rest } = options;
  check(rest.device !== 'vulkan', 'a sweep needs the CPU engine');
  check(order !== 'reverse', "a sweep runs in both orders, so 'order' cannot be 'reverse'");
  const given = { ...copyOf(rest), signal };
  return sweepOutputs(spirv.slice(), given, outputsOf(reflect(spirv, { spec: given.spec }), given), tolerance);
}
