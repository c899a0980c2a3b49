// A queue runs its batches one after another, and each command to its end. Different queues take turns.
import { check } from '../../../base/checks.js';
import { Vk, type VkSemaphoreSubmitInfo, type VkSubmitInfo, type VkSubmitInfo2 } from '../generated/api.js';
import { LOADER_MAGIC, VulkanObject } from '../wire/handles.js';
import { BarrierChecker } from './barriers.js';
import { CommandState, type RecordedCommand } from './command-buffers.js';
import type { Device } from './device.js';
import type { Handlers } from './handlers.js';
import type { Fence, Semaphore } from './synchronisation.js';

const ANY_FAMILY = { timestampValidBits: 64, minImageTransferGranularity: { width: 1, height: 1, depth: 1 } };

export const QUEUE_FAMILIES = [
  { ...ANY_FAMILY, queueFlags: Vk.QUEUE_COMPUTE_BIT | Vk.QUEUE_TRANSFER_BIT, queueCount: 8 },
  { ...ANY_FAMILY, queueFlags: Vk.QUEUE_TRANSFER_BIT, queueCount: 2 },
];

/** A binary semaphore ignores the value. */
type SemaphoreValue = Pick<VkSemaphoreSubmitInfo, 'semaphore' | 'value'>;

interface Batch {
  readonly waits: readonly SemaphoreValue[];
  readonly commandBuffers: readonly (readonly RecordedCommand[])[];
  readonly signals: readonly SemaphoreValue[];
}

export class Queue extends VulkanObject {
  override readonly slotValue = LOADER_MAGIC;
  /** The first is under way. */
  private readonly submissions: { batches: readonly Batch[]; fence: Fence | undefined; seenByHost: number }[] = [];
  readonly barriers: BarrierChecker | undefined;

  constructor(readonly device: Device) {
    super();
    const { options } = device.client.settings;
    if (options.check || options.checkNumbers) this.barriers = new BarrierChecker(device.client);
  }

  get isIdle(): boolean {
    return this.submissions.length === 0;
  }

  submit(batches: readonly Batch[], fence: Fence | undefined): void {
    const seenByHost = this.barriers?.seenByHost ?? 0;
    if (this.submissions.push({ batches, fence, seenByHost }) === 1) void this.drain();
  }

  private async drain(): Promise<void> {
    const { device, submissions, barriers } = this;
    while (submissions.length > 0) {
      const [{ batches, fence, seenByHost }] = submissions;
      barriers?.history.forget(seenByHost);
      for (const { waits, commandBuffers, signals } of batches) {
        for (const { semaphore, value } of waits) {
          await device.until(() => semaphore.hasReached(value));
          semaphore.consume();
          // Its signal may have followed any of this queue's work, by way of other queues or the host.
          barriers?.history.forget(Infinity);
        }
        for (const commands of commandBuffers) await new CommandState(device, barriers).run(commands);
        for (const { semaphore, value } of signals) semaphore.signal(value);
        device.notify();
      }
      if (fence) fence.isSignalled = true;
      submissions.shift();
      device.notify();
    }
  }
}

const paired = (semaphores: readonly Semaphore[], values: readonly bigint[] = []): SemaphoreValue[] =>
  semaphores.map((semaphore, i) => ({ semaphore, value: values[i] ?? 0n }));

const batchOf = ({ pWaitSemaphores, pCommandBuffers, pSignalSemaphores, pNext }: VkSubmitInfo): Batch => ({
  waits: paired(pWaitSemaphores, pNext.VkTimelineSemaphoreSubmitInfo?.pWaitSemaphoreValues),
  commandBuffers: pCommandBuffers.map(({ recorded }) => recorded),
  signals: paired(pSignalSemaphores, pNext.VkTimelineSemaphoreSubmitInfo?.pSignalSemaphoreValues),
});

const batchOf2 = ({ pWaitSemaphoreInfos, pCommandBufferInfos, pSignalSemaphoreInfos }: VkSubmitInfo2): Batch => ({
  waits: pWaitSemaphoreInfos,
  commandBuffers: pCommandBufferInfos.map(({ commandBuffer }) => commandBuffer.recorded),
  signals: pSignalSemaphoreInfos,
});

function queueOf({ queues }: Device, family: number, index: number): Queue {
  const queue = queues[family]?.[index];
  check(queue !== undefined, `there is no queue ${index} in the family ${family}`);
  return queue;
}

export const queueCommands: Handlers = {
  vkGetDeviceQueue: ({ device, queueFamilyIndex, queueIndex, pQueue }) =>
    pQueue.set(queueOf(device, queueFamilyIndex, queueIndex)),
  vkGetDeviceQueue2: ({ device, pQueueInfo, pQueue }) =>
    pQueue.set(queueOf(device, pQueueInfo.queueFamilyIndex, pQueueInfo.queueIndex)),

  vkQueueSubmit: ({ queue, pSubmits, fence }) => queue.submit(pSubmits.map(batchOf), fence),
  vkQueueSubmit2: ({ queue, pSubmits, fence }) => queue.submit(pSubmits.map(batchOf2), fence),
  vkQueueWaitIdle: ({ queue }) => queue.device.until(() => queue.isIdle),
  vkDeviceWaitIdle: ({ device }) => device.until(() => device.queues.flat().every(({ isIdle }) => isIdle)),
};
