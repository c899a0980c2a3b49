// `--sweep`: the same dispatch at every subgroup size and in both orders.
import { SpvkitError } from '../../base/error.js';
import type { Given } from '../../buffers/buffers.js';
import type { Contents } from '../../buffers/contents.js';
import type { Diagnostic, Finding, RunOptions, RunResult } from '../../index.js';
import { DEFAULT_SUBGROUP_SIZE, SUBGROUP_SIZES } from '../../job/options.js';
import { run } from '../../run.js';
import { compareContents } from './compare.js';
import { Snapshots } from './snapshots.js';

/** A kernel that waits for another workgroup, or counts on a size, may never end. It gets this long, in all. */
const timeLimit = (firstMs: number): number => Math.ceil(5000 + 50 * firstMs);

const placeOf = ({ kind, fileName, line, wordOffset }: Finding): string => `${kind} ${line ?? wordOffset} ${fileName}`;

class Sweep {
  readonly diagnostics: Diagnostic[] = [];
  private readonly snapshots: Snapshots;
  private readonly places = new Set<string>();

  constructor(
    private readonly spirv: Uint32Array,
    private options: RunOptions,
    buffers: readonly Given[],
    private readonly tolerance: number,
  ) {
    this.snapshots = new Snapshots(buffers);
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
      if (!(failure instanceof SpvkitError)) throw failure;
      this.diagnostics.push({ severity: 'error', message: `${title}, ${failure.message}` });
      return undefined;
    }
  }

  private agree(got: Contents[] | undefined, wanted: Contents[], title: string, source: string): boolean {
    if (!got) return false;
    const differences = this.snapshots.outputs.flatMap((buffer, i) =>
      compareContents(got[i], wanted[i], this.tolerance, `${title}, ${buffer.title}`, source),
    );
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
export function sweep(
  spirv: Uint32Array,
  options: RunOptions,
  buffers: readonly Given[],
  tolerance: number,
): Promise<RunResult> {
  return new Sweep(spirv, { ...options, threads: 1 }, buffers, tolerance).run();
}
