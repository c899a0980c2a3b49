// A logical device: what the program enabled, its queues, and whoever is waiting for its work.

import { listed } from '../../../base/words.js';
import { vulkanMinorOf } from '../../../spirv/target.js';
import { DEVICE_COMMANDS, type Fields, Vk, type VkDeviceCreateInfo } from '../generated/api.js';
import { LOADER_MAGIC, VulkanObject } from '../wire/handles.js';
import { rowsOf } from '../wire/layouts.js';
import type { BarrierChecker } from './barriers.js';
import type { Client } from './client.js';
import type { Handlers } from './handlers.js';
import { DescriptorTable } from './heaps.js';
import { QUEUE_FAMILIES, Queue } from './queues.js';

const NANOSECONDS_PER_MS = 1e6;
/** The longest that a timer can be set for, which is 24 days. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class Device extends VulkanObject {
  override readonly slotValue = LOADER_MAGIC;
  /** By family, and then by index. */
  readonly queues: readonly (readonly Queue[])[];
  readonly descriptors = new DescriptorTable();
  private readonly checkers: readonly BarrierChecker[];
  private readonly loss = new AbortController();
  private readonly waiters = new Set<() => void>();

  constructor(
    readonly client: Client,
    /** The names of the features that the program enabled. */
    readonly features: ReadonlySet<string>,
    /** Its extensions, and its versions of Vulkan, such as `1.3`. */
    readonly providers: ReadonlySet<string>,
  ) {
    super();
    this.queues = QUEUE_FAMILIES.map(({ queueCount }) => Array.from({ length: queueCount }, () => new Queue(this)));
    this.checkers = this.queues.flat().flatMap(({ barriers }) => barriers ?? []);
  }

  /** It is aborted when the device is lost. */
  get signal(): AbortSignal {
    return this.loss.signal;
  }

  get isLost(): boolean {
    return this.loss.signal.aborted;
  }

  /** What a command returns that asks whether something has happened. */
  status(hasHappened: boolean, yes: Vk = Vk.SUCCESS, no: Vk = Vk.NOT_READY): Vk {
    if (this.isLost) return Vk.ERROR_DEVICE_LOST;
    if (hasHappened) for (const checker of this.checkers) checker.seenByHost = checker.history.time;
    return hasHappened ? yes : no;
  }

  /** Waits for a condition, which is tested again at each `notify`. */
  until(isMet: () => boolean, nanoseconds?: bigint): Vk | Promise<Vk> {
    const outcome = (): Vk => this.status(isMet(), Vk.SUCCESS, Vk.TIMEOUT);
    if (nanoseconds === 0n || outcome() !== Vk.TIMEOUT) return outcome();
    return new Promise((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        this.waiters.delete(look);
        resolve(outcome());
      };
      const look = (): void => {
        if (outcome() !== Vk.TIMEOUT) end();
      };
      // A timer may fire up to a millisecond early, and a wait must not.
      const ms = Math.ceil(Number(nanoseconds ?? Infinity) / NANOSECONDS_PER_MS) + 1;
      const timer = ms <= LONGEST_TIMER_MS ? setTimeout(end, ms) : undefined;
      this.waiters.add(look);
    });
  }

  notify(): void {
    for (const look of this.waiters) look();
  }

  lose(): void {
    this.loss.abort();
    this.notify();
  }

  protected override release(): void {
    for (const queue of this.queues.flat()) queue.destroy();
    this.lose();
  }
}

export class PrivateDataSlot extends VulkanObject {
  /** By handle. */
  readonly values = new Map<bigint, bigint>();
}

function enabledFeatures({ pEnabledFeatures = {} as never, pNext }: VkDeviceCreateInfo): string[] {
  const chained = Object.entries(pNext).flatMap(([name, struct]) => (name.includes('Features') ? struct : []));
  const structs: Fields[] = [pEnabledFeatures, pNext.VkPhysicalDeviceFeatures2?.features ?? {}, ...chained];
  return structs.flatMap((struct) => Object.keys(struct).filter((name) => struct[name] === 1));
}

const PROVIDERS = new Map(rowsOf(DEVICE_COMMANDS).map(([name, ...providers]) => [name, providers]));
// The loader has this command's extension itself, and passes names on if the program has enabled it.
PROVIDERS.set('vkSetDebugUtilsObjectNameEXT', ['1.0']);

const versionsUpTo = (version: number): string[] =>
  Array.from({ length: vulkanMinorOf(version) + 1 }, (_, minor) => `1.${minor}`);

const EVERY_PEER_ACCESS = 0xf;

export const deviceCommands: Handlers = {
  vkCreateDevice({ physicalDevice, pCreateInfo, pDevice }, client) {
    const { description, settings } = client;
    const features = enabledFeatures(pCreateInfo);
    const lacks = (wanted: readonly string[], offered: readonly string[]): boolean => {
      const missing = wanted.filter((name) => !offered.includes(name));
      if (missing.length > 0) settings.onError(`vkCreateDevice: the device lacks ${listed(missing)}`);
      return missing.length > 0;
    };
    if (lacks(pCreateInfo.ppEnabledExtensionNames, description.extensions)) return Vk.ERROR_EXTENSION_NOT_PRESENT;
    if (lacks(features, description.features)) return Vk.ERROR_FEATURE_NOT_PRESENT;
    const versions = versionsUpTo(Math.min(physicalDevice.askedVersion, description.properties.apiVersion as number));
    const providers = [...versions, ...pCreateInfo.ppEnabledExtensionNames];
    return pDevice.set(new Device(client, new Set(features), new Set(providers)));
  },
  vkGetDeviceProcAddr: ({ device, pName }) => Number(PROVIDERS.get(pName)?.some((by) => device.providers.has(by)) ?? 0),
  vkDestroyDevice: ({ device }) => device?.destroy(),
  vkGetDeviceGroupPeerMemoryFeatures: ({ pPeerMemoryFeatures }) => pPeerMemoryFeatures.set(EVERY_PEER_ACCESS),

  vkSetDebugUtilsObjectNameEXT({ pNameInfo }, { handles }) {
    const object = handles.find(Number(pNameInfo.objectHandle));
    if (object) object.name = pNameInfo.pObjectName ?? '';
  },

  vkCreatePrivateDataSlot: ({ pPrivateDataSlot }) => pPrivateDataSlot.set(new PrivateDataSlot()),
  vkDestroyPrivateDataSlot: ({ privateDataSlot }) => privateDataSlot?.destroy(),
  vkSetPrivateData: ({ privateDataSlot, objectHandle, data }) => void privateDataSlot.values.set(objectHandle, data),
  vkGetPrivateData: ({ privateDataSlot, objectHandle, pData }) =>
    pData.set(privateDataSlot.values.get(objectHandle) ?? 0n),
};
