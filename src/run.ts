// Chooses where a kernel runs.
import { check, checkChoice, checkOptions } from './base/checks.js';
import { absent } from './device/absent.js';
import { prepareJob } from './device/job.js';
import type { DeviceInfo, Driver } from './device/types.js';
import { type RunResult, run as runOnEngine } from './engine/index.js';
import type { RunOptions } from './engine/options.js';

/** The build makes this a file of its own, which only Node finds. */
function loadDriver(): Promise<Driver> {
  return globalThis.process?.versions?.node ? import('./node/vulkan/index.js') : absent();
}

/** Runs a compute kernel. If it fails, it throws `SpvkitError` and leaves the caller's arrays as they were. */
export async function run(spirv: Uint32Array, options: RunOptions): Promise<RunResult> {
  checkOptions(options);
  const { device = 'cpu', vulkanDevice } = options;
  checkChoice('device', device, ['cpu', 'vulkan']);
  if (device === 'cpu') {
    check(vulkanDevice === undefined, "'vulkanDevice' needs the device 'vulkan'");
    return runOnEngine(spirv, options);
  }
  check(!options.check && !options.checkNumbers, "'check' needs the CPU engine; a Vulkan device cannot check a kernel");
  const driver = await loadDriver();
  const { job, commit } = await prepareJob(spirv, options);
  const dispatchMs = await driver.runJob(job);
  commit();
  return { findings: [], dispatchMs, printed: [] };
}

/** Throws `SpvkitError` if koffi, the Vulkan loader or a driver is missing. */
export async function listDevices(): Promise<DeviceInfo[]> {
  return (await loadDriver()).listDevices();
}
