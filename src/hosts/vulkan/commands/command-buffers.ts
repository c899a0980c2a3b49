// A command buffer is a list of calls, which a queue hands to their handlers along with the state that they have built.
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import { nextTurn } from '../../../base/next-turn.js';
import type { EngineBuffer } from '../../../job/buffer.js';
import { limitOf } from '../description/index.js';
import type { Fields } from '../generated/api.js';
import { LOADER_MAGIC, VulkanObject } from '../wire/handles.js';
import type { BarrierChecker } from './barriers.js';
import type { BoundSet } from './binding.js';
import type { Device } from './device.js';
import { type Handlers, nothing } from './handlers.js';
import type { Pipeline } from './pipelines.js';

export interface RecordedCommand {
  readonly name: string;
  readonly args: Fields;
  readonly handler: (args: Fields, state: CommandState) => void | Promise<void>;
}

/** A long run of short commands lets other calls be answered this often. */
const SLICE_MS = 20;

/** What the commands of one primary command buffer have bound so far. */
export class CommandState {
  pipeline: Pipeline | undefined;
  readonly sets: (BoundSet | undefined)[] = [];
  /** Push constants, or push data. */
  readonly push: Uint8Array;
  resourceHeap: EngineBuffer | undefined;
  samplerHeap: EngineBuffer | undefined;
  private sliceEnd = performance.now() + SLICE_MS;

  constructor(
    readonly device: Device,
    /** Of a checked run. */
    readonly barriers: BarrierChecker | undefined,
  ) {
    const limits = ['maxPushConstantsSize', 'maxPushDataSize'].map((name) => limitOf(device.client.description, name));
    this.push = new Uint8Array(Math.max(...limits));
  }

  /** A command other than a kernel passes each view of memory that it uses through one of these two. */
  reads(bytes: Uint8Array): Uint8Array {
    this.barriers?.touch(bytes, false);
    return bytes;
  }

  writes(bytes: Uint8Array): Uint8Array {
    this.barriers?.touch(bytes, true);
    return bytes;
  }

  /** A command that fails loses the device, which ends the rest. */
  async run(commands: readonly RecordedCommand[]): Promise<void> {
    const { device } = this;
    for (const { name, args, handler } of commands) {
      if (device.isLost) return;
      try {
        const pending = handler(args, this);
        if (pending) await pending;
        this.barriers?.endCommand(name);
      } catch (failure) {
        if (!device.isLost) device.client.fail(name, failure as Error);
      }
      if (performance.now() < this.sliceEnd) continue;
      await nextTurn();
      this.sliceEnd = performance.now() + SLICE_MS;
    }
  }
}

export class CommandBuffer extends VulkanObject {
  override readonly slotValue = LOADER_MAGIC;
  private stage: 'initial' | 'recording' | 'executable' = 'initial';
  /** A reset makes a new list, since a queue may still hold this one. */
  private commands: RecordedCommand[] = [];

  constructor(private readonly pool: CommandPool) {
    super();
    pool.buffers.add(this);
  }

  reset(): void {
    [this.stage, this.commands] = ['initial', []];
  }

  begin(): void {
    [this.stage, this.commands] = ['recording', []];
  }

  record(command: RecordedCommand): void {
    check(this.stage === 'recording', 'the command buffer is not being recorded');
    this.commands.push(command);
  }

  end(): void {
    check(this.stage === 'recording', 'the command buffer is not being recorded');
    this.stage = 'executable';
  }

  get recorded(): readonly RecordedCommand[] {
    if (this.stage === 'executable' && !this.isDestroyed) return this.commands;
    throw new SpvkitError(`a command buffer has ${this.isDestroyed ? 'been freed' : 'not been recorded and ended'}`);
  }

  protected override release(): void {
    this.pool.buffers.delete(this);
  }
}

export class CommandPool extends VulkanObject {
  readonly buffers = new Set<CommandBuffer>();

  protected override release(): void {
    for (const buffer of this.buffers) buffer.destroy();
  }
}

export const commandBufferCommands: Handlers = {
  vkCreateCommandPool: ({ pCommandPool }) => pCommandPool.set(new CommandPool()),
  vkDestroyCommandPool: ({ commandPool }) => commandPool?.destroy(),
  vkResetCommandPool({ commandPool }) {
    for (const buffer of commandPool.buffers) buffer.reset();
  },
  vkTrimCommandPool: nothing,

  vkAllocateCommandBuffers({ pAllocateInfo: { commandPool, commandBufferCount }, pCommandBuffers }) {
    for (let i = 0; i < commandBufferCount; i++) pCommandBuffers.set(new CommandBuffer(commandPool), i);
  },
  vkFreeCommandBuffers({ pCommandBuffers }) {
    for (const buffer of pCommandBuffers) buffer?.destroy();
  },
  vkBeginCommandBuffer: ({ commandBuffer }) => commandBuffer.begin(),
  vkEndCommandBuffer: ({ commandBuffer }) => commandBuffer.end(),
  vkResetCommandBuffer: ({ commandBuffer }) => commandBuffer.reset(),

  // A secondary command buffer can inherit the heaps, so it is given the same state.
  async vkCmdExecuteCommands({ commandBuffer, pCommandBuffers }, state) {
    check(!pCommandBuffers.includes(commandBuffer), 'a command buffer cannot execute itself');
    for (const secondary of pCommandBuffers) await state.run(secondary.recorded);
  },
};
