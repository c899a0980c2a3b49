// Location order: whether two accesses to the same bytes are ordered well enough, and if not, what they lack.
import type { Step } from './availability.js';
import type { HappensBefore } from './happens-before.js';
import { type Access, Memory, ScopeLevel } from './model.js';
import type { Timeline } from './timeline.js';

export const enum Lack {
  Nothing,

  // A read is sure to run before a write, so that only a device that delays it past a barrier could go wrong.
  /** No release and acquire name its memory. */
  FenceAfterRead,
  NonPrivateAfterRead,

  Order,
  NonPrivate,
  Availability,
  Visibility,
}

export const isError = (lack: Lack): boolean => lack >= Lack.Order;

/** Whether two accesses are atomic for each other, when this scope holds both invocations. */
export const areMutuallyAtomic = (x: Access, y: Access, scope: ScopeLevel): boolean =>
  x.isAtomic && y.isAtomic && x.bytes === y.bytes && Math.min(x.coherence, y.coherence) >= scope;

/** Whether happens-before is all that two accesses need, within a scope. */
export function needOnlyOrder(earlier: Access, later: Access, scope: ScopeLevel): boolean {
  if (earlier.isPrivate || later.isPrivate) return false;
  return !earlier.writes || (earlier.coherence >= scope && (!later.reads || later.coherence >= scope));
}

const accessorScope = ({ cooperation }: Access): ScopeLevel => cooperation?.scope ?? ScopeLevel.Invocation;

/**
 * Two matrix accesses by the same invocations need no barrier if they share out their elements alike, or if the first
 * is a load, since those invocations have all of a matrix before they go on to store one.
 */
function isInMatrixOrder({ cooperation: first, writes }: Access, { cooperation }: Access, apart: ScopeLevel): boolean {
  if (!first || !cooperation || first.scope !== cooperation.scope) return false;
  return writes
    ? first.arrangement === cooperation.arrangement && apart === ScopeLevel.Invocation
    : apart <= first.scope;
}

export class LocationOrder {
  constructor(
    private readonly timeline: Timeline,
    private readonly order: HappensBefore,
  ) {}

  /**
   * What lies between an access that `accessor` made at a time, and one that `invocation` makes now. An access that
   * `isOverwritten` can no longer be seen, so it only has to happen first.
   */
  lack(
    earlier: Access,
    time: number,
    accessor: number,
    later: Access,
    invocation: number,
    isOverwritten: boolean,
  ): Lack {
    const { timeline } = this;
    const apart = timeline.commonScope(time, accessor, invocation);
    const scope = Math.max(apart, accessorScope(earlier), accessorScope(later));
    if (scope === ScopeLevel.Invocation || areMutuallyAtomic(earlier, later, scope)) return Lack.Nothing;
    const isSettled =
      scope < ScopeLevel.Device && time < this.order.barriers.settledIn(scope, invocation, earlier.memory);
    if (isSettled && needOnlyOrder(earlier, later, scope)) return Lack.Nothing;
    if (!earlier.cooperation && !later.cooperation)
      return this.lackBetween(earlier, time, accessor, later, invocation, isOverwritten);
    if (isInMatrixOrder(earlier, later, apart)) return Lack.Nothing;
    // Any invocation of a matrix's scope may be the one that touches this element.
    let worst = Lack.Nothing;
    const seconds = timeline.membersOf(accessorScope(later), invocation);
    for (const first of timeline.membersOf(accessorScope(earlier), accessor)) {
      for (const second of seconds) {
        worst = Math.max(worst, this.lackBetween(earlier, time, first, later, second, isOverwritten));
        if (isError(worst)) return worst;
      }
    }
    return worst;
  }

  private lackBetween(
    earlier: Access,
    time: number,
    accessor: number,
    later: Access,
    invocation: number,
    isOverwritten: boolean,
  ): Lack {
    const { timeline, order } = this;
    const { memory, writes } = earlier;
    const scope = timeline.commonScope(time, accessor, invocation);
    if (scope === ScopeLevel.Invocation) return Lack.Nothing;
    if (!order.holds(memory, time, accessor, invocation))
      return !writes && order.holds(Memory.Execution, time, accessor, invocation) ? Lack.FenceAfterRead : Lack.Order;
    if (isOverwritten || needOnlyOrder(earlier, later, scope)) return Lack.Nothing;
    if (earlier.isPrivate || later.isPrivate) return writes ? Lack.NonPrivate : Lack.NonPrivateAfterRead;
    const known = order.knowledge.knownBy(invocation)[memory];
    const write = { invocation: accessor, time, scope: earlier.coherence, known: null };
    return this.lackOfSharing(write, { invocation, time: timeline.now, scope: later.coherence, known }, later, scope);
  }

  private lackOfSharing(write: Step, access: Step, { memory, reads }: Access, scope: ScopeLevel): Lack {
    const { availability } = this.order;
    const isAvailableAt = (step: Step): boolean =>
      availability.isAvailable(write, memory, scope, (last) => availability.happensBefore(last, step));
    if (!isAvailableAt(access)) return Lack.Availability;
    return !reads || availability.isVisible(access, memory, scope, isAvailableAt) ? Lack.Nothing : Lack.Visibility;
  }
}
