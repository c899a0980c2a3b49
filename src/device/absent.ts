// Stands in for the Vulkan driver outside Node.
import { SpvkitError } from '../base/error.js';

export function absent(): Promise<never> {
  return Promise.reject(new SpvkitError('a Vulkan device can be used only from Node'));
}

export { absent as describeDevice, absent as listDevices, absent as submit };
