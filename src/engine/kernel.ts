// A kernel that has been compiled once, for any number of dispatches.
import { check } from '../base/checks.js';
import { checkAgainst } from '../base/option-table.js';
import type { CoverageCounts } from '../job/coverage/coverage.js';
import {
  type Backend,
  DEFAULT_SUBGROUP_SIZE,
  DISPATCH_OPTIONS,
  type DispatchOptions,
  type KernelOptions,
  type RunOptions,
} from '../job/options.js';
import type { Signature } from '../job/signature.js';
import { Stage } from './check/stage.js';
import type { Variant } from './pipeline.js';
import { Robust } from './robustness.js';
import { Program } from './runtime/program.js';
import type { RunResult, Runtime } from './runtime/runtime.js';
import { askedBackend, chooseTarget } from './targets/choose.js';

export interface Kernel {
  /** The engine's target that it was compiled for. A kernel for a Vulkan device has none. */
  readonly backend?: Backend;
  /** If it fails, it throws `SpvkitError` and leaves the caller's arrays as they were. */
  dispatch(options: DispatchOptions): Promise<RunResult>;
  /** Frees its code, once the dispatches under way have ended. Garbage collection does so too, in its own time. */
  dispose(): void;
}

export const mayBeEnded = ({ timeoutMs, signal }: Partial<DispatchOptions>): boolean =>
  timeoutMs !== undefined || signal !== undefined;

export function variantOf(options: KernelOptions, isInterruptible = false): Variant {
  const { entryPoint, subgroupSize = DEFAULT_SUBGROUP_SIZE, checkNumbers = false, robust = false } = options;
  const isChecked = Boolean(options.check) || checkNumbers;
  const target = chooseTarget(options.backend);
  return {
    entryPoint,
    spec: { ...options.spec },
    subgroupSize,
    target,
    isTargetChosen: askedBackend(options.backend) !== undefined,
    isInterruptible: isInterruptible || target.canPause,
    isReversed: options.order === 'reverse',
    robustness: robust ? Robust.All : Robust.None,
    isCovered: options.coverage !== undefined,
    onIr: options.onIr,
    check: isChecked ? { checksNumbers: checkNumbers, stage: Stage.Screen } : undefined,
  };
}

function releaseAll(programs: Program[]): void {
  for (const program of programs.splice(0)) program.release();
}

const unreachable = /* @__PURE__ */ new FinalizationRegistry(releaseAll);

export class EngineKernel implements Kernel {
  readonly backend: Backend;
  readonly ready: Promise<void>;
  /** The second is made for the first dispatch that may have to be ended, unless the first can be. */
  private readonly programs: Program[];
  /** What its dispatches take from it. */
  private readonly inherited: Pick<RunOptions, 'threads' | 'coverage'>;

  constructor(
    private readonly runtime: Runtime,
    spirv: Uint32Array,
    options: KernelOptions,
    /** It throws if a job is to be refused. */
    private readonly admit?: (signature: Signature, options: DispatchOptions) => void,
  ) {
    const program = new Program(spirv.slice(), variantOf(options));
    this.programs = [program];
    this.backend = program.variant.target.name;
    this.ready = program.ready;
    this.inherited = { threads: options.threads, coverage: options.coverage };
    if (program.plan.coverage) (options.coverage as CoverageCounts).note(program.plan.coverage.map);
    unreachable.register(this, this.programs);
  }

  async dispatch(options: DispatchOptions): Promise<RunResult> {
    const { programs } = this;
    const { threads, coverage } = this.inherited;
    checkAgainst(DISPATCH_OPTIONS, options);
    check(programs.length > 0, 'the kernel has been disposed');
    const [{ spirv, variant, signature }] = programs;
    this.admit?.(signature, options);
    const needsTwin = !variant.isInterruptible && mayBeEnded(options);
    if (needsTwin) programs[1] ??= new Program(spirv, { ...variant, isInterruptible: true });
    const whole = threads || coverage ? { ...options, threads: options.threads ?? threads, coverage } : options;
    return this.runtime.dispatch(programs[Number(needsTwin)], whole);
  }

  dispose(): void {
    releaseAll(this.programs);
  }
}
