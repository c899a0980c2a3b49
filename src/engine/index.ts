import { checkWords } from '../base/checks.js';
import { Locator } from './check/origins.js';
import { Checker } from './check/run/checker.js';
import type { Finding } from './check/run/findings.js';
import { checkRunOptions, DEFAULT_SUBGROUP_SIZE, type RunOptions } from './options.js';
import { kernelFor } from './runtime/cache.js';
import { dispatch } from './runtime/dispatch.js';
import { canShareMemory } from './runtime/heap.js';
import { printedText } from './runtime/printf.js';
import { Staging } from './runtime/staging.js';

export interface RunResult {
  /** Of a checked run. */
  findings: Finding[];
  /** Without compiling and copying. */
  dispatchMs: number;
  /** The text of each call of `debugPrintfEXT`. */
  printed: string[];
}

/** Runs a compute kernel on the CPU. If it fails, it throws `SpvkitError` and leaves the caller's arrays as they were. */
export async function run(spirv: Uint32Array, options: RunOptions): Promise<RunResult> {
  checkWords(spirv);
  checkRunOptions(options);
  const {
    entryPoint,
    spec = {},
    subgroupSize = DEFAULT_SUBGROUP_SIZE,
    timeoutMs,
    signal,
    check,
    checkNumbers = false,
    robust = false,
  } = options;
  const isInterruptible = timeoutMs !== undefined || signal !== undefined;
  const kernel = await kernelFor(spirv, {
    entryPoint,
    spec,
    subgroupSize,
    isInterruptible,
    isShared: canShareMemory(),
    isReversed: options.order === 'reverse',
    check: check || checkNumbers ? { isRobust: robust, checksNumbers: checkNumbers } : undefined,
  });
  const staging = new Staging(kernel);
  try {
    staging.load(options);
    const checker = kernel.checks && new Checker(kernel.checks, options);
    const start = performance.now();
    await dispatch(kernel, staging, options, checker);
    const dispatchMs = performance.now() - start;
    staging.copyOut();
    const findings = checker?.findings.collapse(() => new Locator(kernel.spirv)) ?? [];
    return { findings, dispatchMs, printed: printedText(staging.log, kernel.plan.printSites) };
  } finally {
    staging.release();
  }
}
