import { check } from '../../base/checks.js';
import type { DeviceInfo } from '../types.js';

const PREFERENCE: readonly DeviceInfo['type'][] = ['discrete-gpu', 'integrated-gpu', 'virtual-gpu', 'cpu', 'other'];

/** From the name of a `VkPhysicalDeviceType`. */
export const deviceTypeNamed = (name: string): DeviceInfo['type'] =>
  PREFERENCE.find((type) => name.endsWith(type.replace('-', '_').toUpperCase())) ?? 'other';

/** `wanted` is an index, or a part of a name in either case. */
export function chooseDevice(devices: readonly DeviceInfo[], wanted: number | string = ''): DeviceInfo {
  check(devices.length > 0, 'there is no Vulkan device');
  const [best] = devices
    .filter(({ index, name }) =>
      typeof wanted === 'number' ? index === wanted : name.toLowerCase().includes(wanted.toLowerCase()),
    )
    .sort((a, b) => PREFERENCE.indexOf(a.type) - PREFERENCE.indexOf(b.type));
  const known = devices.map(({ index, name }) => `${index} is '${name}'`).join(', ');
  check(best !== undefined, `there is no Vulkan device '${wanted}'; ${known}`);
  return best;
}
