// A sweep: the same dispatch at every subgroup size and in both orders.
import { check, checkWords } from './base/checks.js';
import type { Diagnostic } from './base/diagnostics.js';
import { SpvkitError } from './base/error.js';
import { checkAgainst, classOf } from './base/option-table.js';
import { isCall } from './engine/check/origins.js';
import type { Finding } from './engine/check/run/findings.js';
import type { RunResult } from './engine/runtime/runtime.js';
import { EngineBuffer } from './job/buffer.js';
import { DEFAULT_TOLERANCE, TOLERANCE } from './job/buffers/compare.js';
import type { Contents } from './job/buffers/contents.js';
import { outputsOf } from './job/buffers/outputs.js';
import { type Output, Snapshots } from './job/buffers/snapshots.js';
import { DEFAULT_SUBGROUP_SIZE, RUN_OPTIONS, type RunOptions, SUBGROUP_SIZES } from './job/options.js';
import { run } from './run.js';
import { reflect } from './spirv/reflect/index.js';

export interface SweepOptions extends RunOptions {
  /** How far floats may differ; relative above 1. By default 1e-5. */
  tolerance?: number;
}

/** A kernel that waits for another workgroup, or counts on a size, may never end. It gets this long, in all. */
const timeLimit = (firstMs: number): number => Math.ceil(5000 + 50 * firstMs);

const placeOf = ({ kind, severity, fileName, line, wordOffset, notes = [] }: Finding): string =>
  [`${severity} ${kind} ${line ?? wordOffset} ${fileName}`, ...notes.filter(isCall).map(placeOf)].join('\n');

class Sweep {
  readonly diagnostics: Diagnostic[] = [];
  private readonly snapshots: Snapshots;
  private readonly places = new Set<string>();

  constructor(
    private readonly spirv: Uint32Array,
    private options: RunOptions,
    outputs: readonly Output[],
    private readonly tolerance: number,
  ) {
    this.snapshots = new Snapshots(outputs);
  }

  /** Gives the results, or nothing if the run failed. */
  private async attempt(variant: Partial<RunOptions>, title: string): Promise<Contents[] | undefined> {
    this.snapshots.restore();
    try {
      const { findings } = await run(this.spirv, { ...this.options, ...variant });
      const news = findings.filter((finding) => !this.places.has(placeOf(finding)));
      for (const finding of news) this.places.add(placeOf(finding));
      this.diagnostics.push(...news.map((finding) => ({ ...finding, message: `${title}: ${finding.message}` })));
      return this.snapshots.take();
    } catch (failure) {
      if (!(failure instanceof SpvkitError) || this.options.signal?.aborted) throw failure;
      this.diagnostics.push({ severity: 'error', message: `${title}, ${failure.message}` });
      return undefined;
    }
  }

  private agree(got: Contents[] | undefined, wanted: Contents[], title: string, source: string): boolean {
    if (!got) return false;
    const differences = this.snapshots.compare(got, wanted, this.tolerance, title, source);
    this.diagnostics.push(...differences);
    return differences.length === 0;
  }

  async run(): Promise<RunResult> {
    const { subgroupSize: own = DEFAULT_SUBGROUP_SIZE, timeoutMs } = this.options;
    const first = await run(this.spirv, this.options);
    const results = this.snapshots.take();
    for (const finding of first.findings) this.places.add(placeOf(finding));
    this.options = { ...this.options, timeoutMs: timeoutMs ?? timeLimit(first.dispatchMs) };
    let ignoresOrder = true;
    for (const subgroupSize of [own, ...SUBGROUP_SIZES.filter((size) => size !== own)]) {
      const title = `with subgroups of ${subgroupSize}`;
      const forward = subgroupSize === own ? results : await this.attempt({ subgroupSize }, title);
      this.agree(forward, results, title, `the result with subgroups of ${own}`);
      // One example is enough to show that the order matters.
      if (!forward || !ignoresOrder) continue;
      const reversed = `${title} in reverse order`;
      const backward = await this.attempt({ subgroupSize, order: 'reverse' }, reversed);
      ignoresOrder = this.agree(backward, forward, reversed, 'the result in forward order');
    }
    this.snapshots.restore(results);
    return { ...first, findings: [...first.findings, ...this.diagnostics] };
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
