// Fences, semaphores and events.
import { check } from '../../../base/checks.js';
import { Vk } from '../generated/api.js';
import { VulkanObject } from '../wire/handles.js';
import type { CommandState } from './command-buffers.js';
import type { Device } from './device.js';
import type { Handlers } from './handlers.js';

export class Fence extends VulkanObject {
  constructor(public isSignalled: boolean) {
    super();
  }
}

export class Semaphore extends VulkanObject {
  constructor(
    private readonly isTimeline: boolean,
    /** A binary semaphore counts the signals that no wait has consumed. */
    public value: bigint,
  ) {
    super();
  }

  hasReached(value: bigint): boolean {
    return this.value >= (this.isTimeline ? value : 1n);
  }

  signal(value: bigint): void {
    if (!this.isTimeline) this.value++;
    else if (value > this.value) this.value = value;
  }

  consume(): void {
    if (!this.isTimeline) this.value--;
  }
}

export class VulkanEvent extends VulkanObject {
  isSet = false;
  isSetByHost = false;
}

function setEvent(device: Device, event: VulkanEvent, isSet: boolean, isSetByHost = false): void {
  [event.isSet, event.isSetByHost] = [isSet, isSetByHost];
  device.notify();
}

function signalEvent({ event }: { event: VulkanEvent }, { device, barriers }: CommandState): void {
  barriers?.setEvent(event);
  setEvent(device, event, true);
}

async function waitForEvents(device: Device, events: readonly VulkanEvent[]): Promise<void> {
  await device.until(() => events.every(({ isSet }) => isSet));
}

export const synchronisationCommands: Handlers = {
  vkCreateFence: ({ pCreateInfo, pFence }) =>
    pFence.set(new Fence((pCreateInfo.flags & Vk.FENCE_CREATE_SIGNALED_BIT) !== 0)),
  vkDestroyFence: ({ fence }) => fence?.destroy(),
  vkResetFences({ pFences }) {
    for (const fence of pFences) fence.isSignalled = false;
  },
  vkGetFenceStatus: ({ device, fence }) => device.status(fence.isSignalled),
  vkWaitForFences: ({ device, pFences, waitAll, timeout }) =>
    device.until(() => pFences[waitAll ? 'every' : 'some'](({ isSignalled }) => isSignalled), timeout),

  vkCreateSemaphore({ pCreateInfo, pSemaphore }) {
    const type = pCreateInfo.pNext.VkSemaphoreTypeCreateInfo;
    const isTimeline = type?.semaphoreType === Vk.SEMAPHORE_TYPE_TIMELINE;
    pSemaphore.set(new Semaphore(isTimeline, isTimeline ? type.initialValue : 0n));
  },
  vkDestroySemaphore: ({ semaphore }) => semaphore?.destroy(),
  vkGetSemaphoreCounterValue({ device, semaphore, pValue }) {
    pValue.set(semaphore.value);
    return device.status(true);
  },
  vkSignalSemaphore({ device, pSignalInfo: { semaphore, value } }) {
    semaphore.signal(value);
    device.notify();
  },
  vkWaitSemaphores({ device, pWaitInfo: { flags, pSemaphores, pValues }, timeout }) {
    const quantifier = flags & Vk.SEMAPHORE_WAIT_ANY_BIT ? 'some' : 'every';
    return device.until(() => pSemaphores[quantifier]((semaphore, i) => semaphore.hasReached(pValues[i])), timeout);
  },

  vkCreateEvent: ({ pEvent }) => pEvent.set(new VulkanEvent()),
  vkDestroyEvent: ({ event }) => event?.destroy(),
  vkGetEventStatus: ({ device, event }) => device.status(event.isSet, Vk.EVENT_SET, Vk.EVENT_RESET),
  vkSetEvent: ({ device, event }) => setEvent(device, event, true, true),
  vkResetEvent: ({ device, event }) => setEvent(device, event, false),
  vkCmdSetEvent: signalEvent,
  vkCmdSetEvent2: signalEvent,
  vkCmdResetEvent: ({ event }, { device }) => setEvent(device, event, false),
  vkCmdResetEvent2: ({ event }, { device }) => setEvent(device, event, false),
  async vkCmdWaitEvents(args, { device, barriers }) {
    await waitForEvents(device, args.pEvents);
    barriers?.waitForEvents(args.pEvents, args);
  },
  async vkCmdWaitEvents2({ pEvents, pDependencyInfos }, { device, barriers }) {
    check(pEvents.length === pDependencyInfos.length, 'each event needs a dependency');
    await waitForEvents(device, pEvents);
    for (const [i, event] of pEvents.entries()) barriers?.waitForEvents([event], pDependencyInfos[i]);
  },
};
