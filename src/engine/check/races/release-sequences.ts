// What an atomic read finds at an address: the releases made there since the last write that did not also read.
import { type Clocks, joinEach, NO_CLOCKS } from './knowledge.js';
import { Memory, ScopeLevel } from './model.js';
import type { Timeline } from './timeline.js';

class ReleaseSequence {
  toDevice = NO_CLOCKS;
  /** What was released to the workgroup that began at `groupStart` and to its subgroups, by their threads. */
  within: Map<number, Clocks> | null = null;
  groupStart = 0;
}

export class ReleaseSequences {
  private readonly shared = new Map<number, ReleaseSequence>();
  private readonly global = new Map<number, ReleaseSequence>();

  constructor(private readonly timeline: Timeline) {}

  private in(memory: Memory): Map<number, ReleaseSequence> {
    return memory === Memory.Shared ? this.shared : this.global;
  }

  startGroup(): void {
    if (this.shared.size > 0) this.shared.clear();
  }

  isEmpty(memory: Memory): boolean {
    return this.in(memory).size === 0;
  }

  end(memory: Memory, address: number): void {
    if (!this.isEmpty(memory)) this.in(memory).delete(address);
  }

  /** What has been released to the instance of a scope that holds the invocation. */
  find(memory: Memory, address: number, scope: ScopeLevel, invocation: number): Clocks {
    const { timeline } = this;
    const sequence = this.in(memory).get(address);
    if (!sequence || scope === ScopeLevel.Device) return sequence?.toDevice ?? NO_CLOCKS;
    if (sequence.groupStart !== timeline.groupStart) return NO_CLOCKS;
    return sequence.within?.get(timeline.threadOf(scope, invocation)) ?? NO_CLOCKS;
  }

  add(memory: Memory, address: number, scope: ScopeLevel, invocation: number, released: Clocks): void {
    const { timeline } = this;
    const joined = joinEach(this.find(memory, address, scope, invocation), released);
    const sequence = this.in(memory).get(address) ?? new ReleaseSequence();
    this.in(memory).set(address, sequence);
    if (scope === ScopeLevel.Device) {
      sequence.toDevice = joined;
      timeline.noteRelease();
      return;
    }
    if (!sequence.within || sequence.groupStart !== timeline.groupStart) sequence.within = new Map();
    sequence.groupStart = timeline.groupStart;
    sequence.within.set(timeline.threadOf(scope, invocation), joined);
  }
}
