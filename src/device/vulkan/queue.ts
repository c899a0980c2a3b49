// Submits commands, and waits for them without holding up the event loop.
import { Vk } from './generated/api.js';
import type { Session } from './session.js';
import { Struct } from './struct.js';

/** The event loop gets a turn this often. */
const SLICE_NS = 10_000_000;
const IDLE_POLL_MS = 50;

export class Queue {
  private readonly handle: bigint;
  private readonly pool: bigint;
  /** Of the commands that may still be running. */
  private fence: bigint | undefined;

  constructor(private readonly session: Session) {
    const { vk, device, family } = session;
    this.handle = vk.handle('vkGetDeviceQueue', device, family, 0);
    const info = new Struct('VkCommandPoolCreateInfo', { queueFamilyIndex: family });
    this.pool = session.create('vkCreateCommandPool', 'vkDestroyCommandPool', info);
  }

  /** Gives the time that the commands took. `attend` is called with the time so far, and may throw. */
  async perform(record: (commands: bigint) => void, attend: (elapsedMs: number) => void): Promise<number> {
    const { vk, device } = this.session;
    attend(0);
    const submission = new Struct('VkSubmitInfo', {
      commandBufferCount: 1,
      pCommandBuffers: BigUint64Array.of(this.record(record)),
    });
    const fence = this.session.create('vkCreateFence', 'vkDestroyFence', new Struct('VkFenceCreateInfo'));
    const start = performance.now();
    vk.call('vkQueueSubmit', this.handle, 1, submission, fence);
    this.fence = fence;
    while (vk.call('vkWaitForFences', device, 1, BigUint64Array.of(fence), 1, SLICE_NS) === Vk.TIMEOUT) {
      await new Promise((resume) => setImmediate(resume));
      attend(performance.now() - start);
    }
    this.fence = undefined;
    const elapsedMs = performance.now() - start;
    attend(elapsedMs);
    return elapsedMs;
  }

  /** Vulkan cannot stop a dispatch, so one that was given up keeps its objects until it ends. */
  whenIdle(action: () => void): void {
    if (this.isBusy()) setTimeout(() => this.whenIdle(action), IDLE_POLL_MS).unref();
    else action();
  }

  private isBusy(): boolean {
    const { vk, device } = this.session;
    try {
      return this.fence !== undefined && vk.call('vkGetFenceStatus', device, this.fence) === Vk.NOT_READY;
    } catch {
      // A device that is lost runs nothing.
      return false;
    }
  }

  /** It ends with a barrier, so that later commands and the host see all that it wrote. */
  private record(record: (commands: bigint) => void): bigint {
    const { vk, device } = this.session;
    const allocation = new Struct('VkCommandBufferAllocateInfo', { commandPool: this.pool, commandBufferCount: 1 });
    const commands = vk.handle('vkAllocateCommandBuffers', device, allocation);
    vk.call('vkBeginCommandBuffer', commands, new Struct('VkCommandBufferBeginInfo'));
    record(commands);
    const barrier = new Struct('VkMemoryBarrier', {
      srcAccessMask: Vk.ACCESS_MEMORY_WRITE_BIT,
      dstAccessMask: Vk.ACCESS_MEMORY_READ_BIT | Vk.ACCESS_MEMORY_WRITE_BIT | Vk.ACCESS_HOST_READ_BIT,
    });
    const stages = Vk.PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const later = stages | Vk.PIPELINE_STAGE_HOST_BIT;
    vk.call('vkCmdPipelineBarrier', commands, stages, later, 0, 1, barrier, 0, null, 0, null);
    vk.call('vkEndCommandBuffer', commands);
    return commands;
  }
}
