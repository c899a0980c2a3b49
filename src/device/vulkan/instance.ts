import { SpvkitError } from '../../base/error.js';
import { Vk } from './generated/api.js';
import { type Loader, loaderPaths, openLoader } from './loader.js';
import { PhysicalDevice } from './physical.js';
import { Struct } from './struct.js';

const VULKAN_1_4 = (1 << 22) | (4 << 12);
/** Without it, the loader hides MoltenVK. */
const PORTABILITY = 'VK_KHR_portability_enumeration';

/** An instance lasts as long as the process, since some drivers do not survive being loaded many times. */
const found = new Map<string, Promise<PhysicalDevice[]>>();

function createInstance(vk: Loader): bigint {
  const offered = vk.list('vkEnumerateInstanceExtensionProperties', 'VkExtensionProperties', null);
  const extensions = offered.map((entry) => entry.text('extensionName')).filter((name) => name === PORTABILITY);
  const info = new Struct('VkInstanceCreateInfo', {
    flags: extensions.length > 0 ? Vk.INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR : 0,
    pApplicationInfo: new Struct('VkApplicationInfo', { pApplicationName: 'spvkit', apiVersion: VULKAN_1_4 }),
    enabledExtensionCount: extensions.length,
    ppEnabledExtensionNames: extensions,
  });
  return vk.handle('vkCreateInstance', info, null);
}

async function enumerate(paths: readonly string[]): Promise<PhysicalDevice[]> {
  const vk = await openLoader(paths);
  try {
    vk.instance = createInstance(vk);
    const count = new Uint32Array(1);
    vk.call('vkEnumeratePhysicalDevices', vk.instance, count, null);
    const handles = new BigUint64Array(count[0]);
    vk.call('vkEnumeratePhysicalDevices', vk.instance, count, handles);
    return Array.from(handles.subarray(0, count[0]), (handle, index) => new PhysicalDevice(vk, handle, index));
  } catch (cause) {
    if (vk.instance) vk.call('vkDestroyInstance', vk.instance, null);
    if (!(cause instanceof SpvkitError)) throw cause;
    throw new SpvkitError(`there is no Vulkan device, since the loader has no working driver: ${cause.message}`);
  }
}

export function physicalDevices(): Promise<PhysicalDevice[]> {
  const paths = loaderPaths();
  const key = paths.join();
  const devices = found.get(key) ?? enumerate(paths);
  found.set(key, devices);
  devices.catch(() => found.delete(key));
  return devices;
}
