// Which loop is to blame when a dispatch runs out of time.
//
// The clock counts the rounds of all loops. A loop is blamed if it was entered before half of its workgroup's time had
// passed, and has not ended. That passes over a short loop inside an endless one. The innermost such loop is the one,
// since those around it only wait for it. If an earlier workgroup took about as long and ended, the job is just large.
import type { Checker } from './checker.js';
import type { Spot } from './findings.js';

export interface Loop {
  readonly spot: Spot;
  readonly outer: Loop | undefined;
  /** The memory that it reads until another invocation has changed it, if it is such a loop. */
  polled: string | undefined;
}

const NO_PROMISE = 'Vulkan does not promise that any other invocation runs while this one waits';

export class Progress {
  private clock = 0;
  private longestGroup = 0;
  private readonly entered = new Map<Loop, number>();
  private latest: Loop | undefined;
  private invocation = 0;

  startGroup(): void {
    this.longestGroup = Math.max(this.longestGroup, this.clock);
    this.clock = 0;
    this.latest = undefined;
  }

  enter(loop: Loop): void {
    this.entered.set(loop, this.clock);
  }

  goRound(loop: Loop, invocation: number): void {
    this.clock++;
    this.latest = loop;
    this.invocation = invocation;
  }

  /** Adds a finding for the loop that spins, if there is one. */
  blame(run: Checker): void {
    const { clock, entered } = this;
    let loop = this.latest;
    while (loop && (entered.get(loop) as number) > clock / 2) loop = loop.outer;
    if (!loop || clock <= 2 * this.longestGroup) return;
    const { spot, polled } = loop;
    const agent = run.agent(this.invocation);
    const why = polled ? `: it waits for another invocation to change '${polled}'` : '';
    const message = `${agent.name} is still in this loop when the time runs out${why}`;
    run.findings.add('progress', { spot, agent, message }, undefined, polled && NO_PROMISE);
  }
}
