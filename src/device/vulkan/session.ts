// A logical device for one submission, which owns every object that is made on it.
import { check } from '../../base/checks.js';
import { type CommandName, Vk } from './generated/api.js';
import type { Loader } from './loader.js';
import type { Needs } from './needs.js';
import type { PhysicalDevice } from './physical.js';
import { Struct, type Value } from './struct.js';

export class Session {
  readonly vk: Loader;
  readonly device: bigint;
  readonly family: number;
  readonly extensions: ReadonlySet<string>;
  private readonly owned: (readonly [destroy: CommandName, handle: bigint])[] = [];

  constructor(
    readonly physical: PhysicalDevice,
    { extensions, features }: Needs,
  ) {
    const { vk, handle, info } = physical;
    this.vk = vk;
    this.extensions = extensions;
    this.family = vk
      .list('vkGetPhysicalDeviceQueueFamilyProperties', 'VkQueueFamilyProperties', handle)
      .findIndex((family) => family.number('queueFlags') & Vk.QUEUE_COMPUTE_BIT);
    check(this.family >= 0, `'${info.name}' has no compute queue`);
    const queue = { queueFamilyIndex: this.family, queueCount: 1, pQueuePriorities: Float32Array.of(1) };
    const creation = new Struct('VkDeviceCreateInfo', {
      pNext: features.head,
      queueCreateInfoCount: 1,
      pQueueCreateInfos: new Struct('VkDeviceQueueCreateInfo', queue),
      enabledExtensionCount: extensions.size,
      ppEnabledExtensionNames: [...extensions],
    });
    this.device = vk.handle('vkCreateDevice', handle, creation, null);
  }

  create(create: CommandName, destroy: CommandName, ...args: Value[]): bigint {
    const handle = this.vk.handle(create, this.device, ...args, null);
    this.owned.push([destroy, handle]);
    return handle;
  }

  /** The device must be idle. */
  release(): void {
    for (const [destroy, handle] of this.owned.toReversed()) this.vk.call(destroy, this.device, handle, null);
    this.vk.call('vkDestroyDevice', this.device, null);
  }
}
