// Dispatches that share memory take turns, in the order of their calls, if either may write it. So the second sees what
// the first wrote, and neither's copy of an array replaces the other's results. All other dispatches run side by side.
import { SpvkitError } from '../base/error.js';
import { type Owner, ownerOf } from './buffer.js';
import type { Bound } from './resources.js';

interface Claim {
  readonly turn: Turn;
  readonly start: number;
  readonly end: number;
  readonly isWritten: boolean;
}

/** The claims of the dispatches that have not ended. Arrays belong to no engine, so neither does this. */
const claims = /* @__PURE__ */ new WeakMap<object, Claim[]>();

/** Their order does not matter. A `Set` that lives long would make a new table every few dispatches. */
function removeAt(list: Claim[], index: number): void {
  if (index < 0) return;
  list[index] = list[list.length - 1];
  list.pop();
}

export class Turn {
  private readonly made: [Claim[], Claim][] = [];
  private readonly earlier = new Set<Turn>();
  private readonly contended = new Set<object>();
  private readonly later: Turn[] = [];
  private isGivenUp = false;
  private resume: (() => void) | undefined;

  constructor(resources: readonly Bound[]) {
    for (const { storage, isWritten } of resources)
      this.claim(ownerOf(storage), isWritten, storage.byteOffset, storage.byteOffset + storage.byteLength);
  }

  /** `owner` can be any object that stands for some memory. */
  claim(owner: object, isWritten: boolean, start = 0, end = 1): void {
    const others = claims.get(owner) ?? [];
    claims.set(owner, others);
    for (let i = others.length - 1; i >= 0; i--) {
      const other = others[i];
      const conflicts = (isWritten || other.isWritten) && start < other.end && other.start < end;
      if (!conflicts || other.turn === this) continue;
      if (!this.earlier.has(other.turn)) other.turn.later.push(this);
      this.earlier.add(other.turn);
      this.contended.add(owner);
      // Whoever would wait for that claim now waits for this one, which keeps a long queue from costing its square.
      if (isWritten && start <= other.start && other.end <= end) removeAt(others, i);
    }
    const claim = { turn: this, start, end, isWritten };
    others.push(claim);
    this.made.push([others, claim]);
  }

  get mustWait(): boolean {
    return this.earlier.size > 0;
  }

  /** Whether these bytes can be read only once the turn has come. */
  waitsFor(owner: Owner): boolean {
    return this.mustWait && this.contended.has(owner);
  }

  async wait(signal: AbortSignal | undefined): Promise<void> {
    const resume = (): void => this.resume?.();
    signal?.addEventListener('abort', resume);
    if (this.mustWait && !signal?.aborted)
      await new Promise<void>((resolve) => {
        this.resume = resolve;
      });
    signal?.removeEventListener('abort', resume);
    if (signal?.aborted) throw new SpvkitError('the dispatch was aborted before it began', { cause: signal.reason });
  }

  /** A turn that is given up before it has come keeps its place in the queue, since later ones count on that. */
  end(): void {
    this.isGivenUp = true;
    const ended: Turn[] = this.mustWait ? [] : [this];
    for (const turn of ended) {
      for (const [others, claim] of turn.made) removeAt(others, others.indexOf(claim));
      for (const next of turn.later) {
        next.earlier.delete(turn);
        if (next.mustWait) continue;
        if (next.isGivenUp) ended.push(next);
        else next.resume?.();
      }
    }
  }
}
