// Says what a race lacks, in the words that would mend it.
import type { HappensBefore } from './happens-before.js';
import type { Race } from './history.js';
import { Lack } from './location-order.js';
import { type Access, has, Memory, ScopeLevel } from './model.js';
import type { Timeline } from './timeline.js';

const MEMORIES = ['shared memory', 'buffers', 'images and tensors'];
const SCOPES = ['invocation', 'subgroup', 'workgroup', 'device'];

const BETWEEN_WORKGROUPS =
  'barriers do not order workgroups: data passes between them only by a release and an atomic write, ' +
  'and then an atomic read and an acquire, all with the scope of the device';
const MATRIX_ELEMENTS =
  'the device chooses which invocation loads or stores each element of a matrix, so a barrier must lie between them';

export class Advice {
  constructor(
    private readonly timeline: Timeline,
    private readonly order: HappensBefore,
    private readonly hasVulkanModel: boolean,
  ) {}

  /** Nothing, if the two simply have no barrier between them. */
  about(race: Race<Access>, later: Access, invocation: number): string | undefined {
    const { site: earlier, time, lack } = race;
    const apart = this.timeline.commonScope(time, race.invocation, invocation);
    const scope = Math.max(apart, earlier.cooperation?.scope ?? 0, later.cooperation?.scope ?? 0);
    if (earlier.isAtomic && later.isAtomic)
      return earlier.bytes === later.bytes
        ? `the scope of these atomics does not hold both invocations; both need that of the ${SCOPES[scope]}`
        : 'atomics of different widths are not atomic for each other';
    if (lack === Lack.Order) return this.aboutOrder(race, later, invocation, scope);
    if (lack === Lack.FenceAfterRead)
      return (
        `the read runs first, but no release and acquire for ${MEMORIES[earlier.memory]} lie between them, ` +
        'so a device may still let it see the write'
      );
    return this.aboutSharing(lack, earlier, later, scope);
  }

  private aboutSharing(lack: Lack, earlier: Access, later: Access, scope: ScopeLevel): string {
    if (!this.hasVulkanModel) return "they are in order, but data that passes between workgroups must be 'coherent'";
    const qualifier = `'${scope === ScopeLevel.Device ? '' : SCOPES[scope]}coherent'`;
    const mend = (semantics: string): string =>
      `declare the memory ${qualifier}, or give ${semantics} with the scope of the ${SCOPES[scope]}`;
    if (lack === Lack.Availability)
      return `they are in order, but the write is not made available; ${mend('the release MakeAvailable')}`;
    if (lack === Lack.Visibility)
      return `they are in order, but the write is not made visible to the read; ${mend('the acquire MakeVisible')}`;
    const which = earlier.isPrivate && later.isPrivate ? 'both are' : 'one is';
    return `${which} private, which no barrier or atomic orders in the Vulkan memory model; declare the memory ${qualifier}`;
  }

  private aboutOrder(race: Race<Access>, later: Access, invocation: number, scope: ScopeLevel): string | undefined {
    const { timeline, order } = this;
    const { site: earlier, time } = race;
    const { memory } = earlier;
    const wanted = `${MEMORIES[memory]} with the scope of the ${SCOPES[scope]}`;
    const { allObserved } = order.knowledge.of(invocation);
    if (allObserved.some((released) => timeline.covers(released[memory], time, race.invocation)))
      return `a release follows the first access, but the second needs an acquire before it, for ${wanted}`;
    const runsFirst = order.holds(Memory.Execution, time, race.invocation, invocation);
    if (scope === ScopeLevel.Device)
      return runsFirst ? `atomics lie between them, but no release and acquire for ${wanted}` : BETWEEN_WORKGROUPS;
    const lastFence = order.knowledge
      .of(race.invocation)
      .fences.find(({ semantics }) => has(semantics.releases, memory));
    if (lastFence && lastFence.semantics.scope < scope)
      return `the scope of the nearest barrier or fence does not hold the ${SCOPES[scope]}`;
    if (runsFirst) return `a barrier lies between them, but it does not order ${wanted}`;
    return earlier.cooperation || later.cooperation ? MATRIX_ELEMENTS : undefined;
  }
}
