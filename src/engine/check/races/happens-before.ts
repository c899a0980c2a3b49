// Happens-before, for each storage class by itself.
//
// One invocation's event happens before another's if a release follows the first, an acquire precedes the second, and
// the two synchronise. Both must name the storage class, and have a scope that holds both invocations. They synchronise
// through a carrier: a control barrier between them, or an atomic read that sees an atomic write. So a clock travels in
// three steps. A release takes a copy of it, a carrier shows it to other invocations, who have then observed it, and an
// acquire joins it into what they know. It travels once for each scope that all three steps reach, so nothing needs to
// remember who released it.
//
// The GLSL450 model is older than these rules, and its idioms need two more. An acquire fence also counts at the
// barriers that follow it, as in `memoryBarrierBuffer(); barrier();`. And after a barrier, one invocation's atomic
// carries the device-wide fences of the others, as when it takes a ticket for its whole workgroup.
import { Availability } from './availability.js';
import { Barriers } from './barriers.js';
import { type Clocks, fenceFor, GroupKnowledge, joinEach, NO_CLOCKS, type Release } from './knowledge.js';
import { type Access, has, Memory, type Program, ScopeLevel, type Semantics, widestScope } from './model.js';
import { ReleaseSequences } from './release-sequences.js';
import type { Timeline } from './timeline.js';
import { join } from './vector-clock.js';

export class HappensBefore {
  readonly knowledge = new GroupKnowledge();
  readonly availability: Availability;
  readonly barriers: Barriers;
  readonly sequences: ReleaseSequences;
  /** Those whose order can matter. */
  private readonly memories: readonly Memory[];

  constructor(
    private readonly timeline: Timeline,
    program: Program,
  ) {
    const written = program.sites.filter(({ writes }) => writes).map(({ memory }) => memory);
    this.memories = [...new Set(written), Memory.Execution];
    this.availability = new Availability(timeline, this.knowledge, program);
    this.barriers = new Barriers(timeline, this.knowledge, this.availability, program, this.memories);
    this.sequences = new ReleaseSequences(timeline);
  }

  startGroup(): void {
    this.knowledge.startGroup();
    this.sequences.startGroup();
    this.availability.startGroup();
    this.barriers.startGroup();
  }

  /** Whether an earlier event of another invocation happens before this one's present. */
  holds(memory: Memory, time: number, earlier: number, invocation: number): boolean {
    return this.timeline.covers(this.knowledge.knownBy(invocation)[memory], time, earlier);
  }

  /** What an atomic does before its access is compared with others. */
  beforeAtomic(atomic: Access, semantics: Semantics, invocation: number, address: number): void {
    const { memory, reads } = atomic;
    if (semantics.makesAvailable !== 0) this.availability.makeAvailable([invocation], semantics);
    if (!reads || this.sequences.isEmpty(memory)) return;
    const own = this.knowledge.of(invocation);
    for (let scope = ScopeLevel.Subgroup; scope <= semantics.scope; scope++) {
      const released = this.sequences.find(memory, address, scope, invocation);
      own.observe(memory, scope, released);
      own.known = joinEach(own.known, released, semantics.acquires);
    }
  }

  /** And what it does afterwards, so that its release covers the atomic itself. */
  afterAtomic(atomic: Access, semantics: Semantics, invocation: number, address: number): void {
    const { memory, reads, writes } = atomic;
    if (writes && !reads) this.sequences.end(memory, address);
    if (writes && (semantics.releases !== 0 || this.barriers.haveNewsFor(memory))) {
      const known = this.knowledge.knownBy(invocation);
      const own = semantics.releases === 0 ? undefined : { semantics, time: this.timeline.tick(), known };
      for (let scope = ScopeLevel.Subgroup; scope <= Math.min(semantics.scope, widestScope(memory)); scope++) {
        const released = this.releasedBy(invocation, own, memory, scope);
        if (released !== NO_CLOCKS) this.sequences.add(memory, address, scope, invocation, released);
      }
    }
    if (semantics.makesVisible !== 0) this.availability.makeVisible([invocation], semantics);
  }

  /** What an atomic write carries to a scope: its own release, or else that of a fence before it. */
  private releasedBy(invocation: number, own: Release | undefined, carrier: Memory, scope: ScopeLevel): Clocks {
    const { fences, relayed } = this.knowledge.of(invocation);
    let released = (scope === ScopeLevel.Device && relayed[carrier]) || NO_CLOCKS;
    for (const memory of this.memories) {
      const release = own && has(own.semantics.releases, memory) ? own : fenceFor(fences, memory, scope, carrier);
      if (!release || this.isKnownToAll(release, scope, invocation, memory)) continue;
      const clock = join(release.known[memory], this.timeline.epochOf(ScopeLevel.Invocation, invocation, release.time));
      released = released.with(memory, join(released[memory], clock));
    }
    return released;
  }

  /** Every barrier is a release fence too, but one that has ordered a whole scope leaves it nothing to learn. */
  private isKnownToAll({ time }: Release, scope: ScopeLevel, invocation: number, memory: Memory): boolean {
    return scope < ScopeLevel.Device && time <= this.barriers.settledIn(scope, invocation, memory);
  }
}
