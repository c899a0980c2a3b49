// The queue timeline: the work of one device, done in the order in which it was asked for.
import { nextTurn } from '../../../base/next-turn.js';

/** A step that gives a promise holds up the later ones until that has settled. */
export type Step = () => unknown;

/** A chain of short steps gives the event loop a turn this often. A long dispatch does so by itself. */
const SLICE_MS = 20;

/** For all devices, since a program that only awaits its results would never reach the event loop. */
let lastTurn = 0;

export class Timeline {
  /** How many steps have been added. So this is the number of the latest. */
  latest = 0;
  private done = 0;
  private waiting: Step[] = [];

  /** `onFailure` hears of a step that throws. */
  constructor(private readonly onFailure: (failure: unknown) => void) {}

  hasPassed(step: number): boolean {
    return step <= this.done;
  }

  add(step: Step): void {
    this.waiting.push(step);
    if (this.latest++ === this.done) void this.drain();
  }

  /** Runs `step` now if the one numbered `earlier` is done, and otherwise in its turn. */
  after(earlier: number, step: Step): void {
    if (this.hasPassed(earlier)) step();
    else this.add(step);
  }

  /** Settles when all that has been added so far is done. */
  reached(): Promise<undefined> {
    return new Promise((resolve) => this.add(() => resolve(undefined)));
  }

  private async drain(): Promise<void> {
    // The call that added the step returns first.
    await undefined;
    while (this.waiting.length > 0) {
      const steps = this.waiting;
      this.waiting = [];
      for (const step of steps) {
        if (Math.abs(performance.now() - lastTurn) > SLICE_MS) {
          await nextTurn();
          lastTurn = performance.now();
        }
        try {
          const running = step();
          if (running) await running;
        } catch (failure) {
          this.onFailure(failure);
        }
        this.done++;
      }
    }
  }
}
