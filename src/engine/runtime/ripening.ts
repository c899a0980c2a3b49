// A test suite runs most of its kernels for less time than they take to compile. So a kernel starts as a draft, and is
// compiled in full once it has run for long enough to pay for that.
import type { Variant } from '../pipeline.js';
import type { ProgramCache } from './cache.js';
import type { Program } from './program.js';

/** About how many times as long as its draft a kernel with loops takes to compile. */
const COST_OF_FULL = 3;

export class RipeningProgram {
  private held: Program | undefined;

  constructor(
    private readonly spirv: Uint32Array,
    private readonly variant: Variant,
  ) {}

  /** The program for the next dispatch. Its signature may differ from the last one's. */
  current(cache: ProgramCache): Program {
    const { spirv, variant } = this;
    // Rolled loops can hide that a value is discarded, and findings must not depend on how long a kernel has run.
    this.held ??= cache.get(spirv, { ...variant, isDraft: !variant.check }).hold();
    const { held } = this;
    if (!held.variant.isDraft || held.spentMs <= COST_OF_FULL * held.compileMs) return held;
    this.held = cache.get(spirv, variant).hold();
    held.release();
    return this.held;
  }

  release(): void {
    this.held?.release();
  }
}
