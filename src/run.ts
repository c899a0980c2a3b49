// The functions that run kernels. They check the call, and choose between the engine and a Vulkan device.
import { check, checkWords } from './base/checks.js';
import { checkAgainst } from './base/option-table.js';
import { absent } from './device/absent.js';
import { DeviceKernel } from './device/kernel.js';
import type { DeviceInfo, Driver } from './device/types.js';
import type { Finding } from './engine/check/run/findings.js';
import { LastWriters, type WatchedByte } from './engine/check/run/last-writers.js';
import { Stage } from './engine/check/stage.js';
import { EngineKernel, type Kernel, mayBeEnded, variantOf } from './engine/kernel.js';
import { type RunResult, Runtime } from './engine/runtime/runtime.js';
import { admit, admitJob, profileFrom } from './job/admission.js';
import type { EngineBuffer } from './job/buffer.js';
import { DISPATCH_OPTIONS, KERNEL_OPTIONS, type KernelOptions, RUN_OPTIONS, type RunOptions } from './job/options.js';
import type { Profile } from './job/profiles/profile.js';
import type { ProfileFile } from './job/profiles/read.js';

/** Owns a memory of up to 4 GB, worker threads and a cache of compiled kernels. */
export interface Engine {
  createKernel(spirv: Uint32Array, options?: KernelOptions): Promise<Kernel>;
  createBuffer(content: ArrayBufferView | number): EngineBuffer;
  run(spirv: Uint32Array, options: RunOptions): Promise<RunResult>;
  /** Aborts its dispatches, destroys its buffers and ends its threads. */
  dispose(): Promise<void>;
}

/** The build makes this a file of its own, which only Node finds. */
function loadDriver(): Promise<Driver> {
  return globalThis.process?.versions?.node ? import('./device/vulkan/index.js') : absent();
}

function isForDevice(options: KernelOptions): boolean {
  const { device, vulkanDevice, backend, profile, check: checks, checkNumbers, coverage } = options;
  if (device !== 'vulkan') {
    check(vulkanDevice === undefined, "'vulkanDevice' needs the device 'vulkan'");
    return false;
  }
  check(!checks && !checkNumbers, "'check' needs the CPU engine; a Vulkan device cannot check a kernel");
  check(backend === undefined, "'backend' needs the CPU engine; a Vulkan device has its own compiler");
  check(coverage === undefined, "'coverage' needs the CPU engine");
  check(profile === undefined, "'profile' needs the CPU engine; a Vulkan device can only be itself");
  return true;
}

const profileOf = ({ profile }: KernelOptions): Profile | undefined =>
  profile === undefined ? undefined : profileFrom(profile);

const resultOnDevice = (dispatchMs: number): RunResult => ({ findings: [], dispatchMs, printed: [] });

/** What only the library itself asks of an engine. */
interface Tracer {
  trace(spirv: Uint32Array, options: RunOptions, lastWriters: LastWriters): Promise<RunResult>;
}

function startEngine(): Engine & Tracer {
  let made: Runtime | undefined;
  let isDisposed = false;
  // A process that only uses a Vulkan device never reserves the engine's memory.
  const runtime = (): Runtime => {
    check(!isDisposed, 'the engine has been disposed');
    made ??= new Runtime();
    return made;
  };
  const onDevice = (spirv: Uint32Array, options: KernelOptions): DeviceKernel =>
    new DeviceKernel(spirv, options, {
      loadDriver,
      leanSignature: (words, given) => runtime().cache.get(words, variantOf(given)).signature,
      isEngineAddress: (address) => made?.buffers.holds(address) ?? false,
    });
  return {
    async createKernel(spirv, options = {}) {
      checkWords(spirv);
      checkAgainst(KERNEL_OPTIONS, options);
      if (!isForDevice(options)) {
        const profile = profileOf(options);
        const kernel = profile
          ? new EngineKernel(runtime(), spirv, admit(profile, spirv, options), (...job) => admitJob(profile, ...job))
          : new EngineKernel(runtime(), spirv, options);
        await kernel.ready;
        return kernel;
      }
      const kernel = onDevice(spirv, options);
      return {
        async dispatch(given) {
          checkAgainst(DISPATCH_OPTIONS, given);
          return resultOnDevice(await kernel.dispatch(given));
        },
        dispose() {},
      };
    },
    createBuffer: (content) => runtime().buffers.create(content),
    async run(spirv, options) {
      checkWords(spirv);
      checkAgainst(RUN_OPTIONS, options);
      if (isForDevice(options)) return resultOnDevice(await onDevice(spirv, options).dispatch(options));
      const profile = profileOf(options);
      const admitted = profile ? admit(profile, spirv, options) : options;
      const program = runtime().cache.get(spirv, variantOf(admitted, mayBeEnded(options)));
      if (profile) admitJob(profile, program.signature, options);
      return runtime().dispatch(program, options);
    },
    trace(spirv, options, lastWriters) {
      const profile = profileOf(options);
      const admitted = profile ? admit(profile, spirv, options) : options;
      const variant = variantOf({ ...admitted, check: true }, mayBeEnded(options));
      const program = runtime().cache.get(spirv, {
        ...variant,
        check: { checksNumbers: false, tracesWrites: true, stage: Stage.Inspection },
        isCovered: false,
      });
      return runtime().dispatch(program, options, { lastWriters });
    },
    async dispose() {
      const owned = made;
      [made, isDisposed] = [undefined, true];
      await owned?.dispose();
    },
  };
}

export function createEngine(): Engine {
  const { trace, ...engine } = startEngine();
  return engine;
}

const shared = /* @__PURE__ */ startEngine();

/** Runs a kernel, and gives notes for each byte: the line and the invocation that last wrote it, and the calls. */
export async function findLastWriters(
  spirv: Uint32Array,
  options: RunOptions,
  bytes: readonly WatchedByte[],
): Promise<Finding[][]> {
  const lastWriters = new LastWriters(bytes);
  await shared.trace(spirv, options, lastWriters);
  return lastWriters.notes;
}

/** Compiles a compute kernel once, for any number of dispatches. */
export const createKernel = (spirv: Uint32Array, options?: KernelOptions): Promise<Kernel> =>
  shared.createKernel(spirv, options);

/** A buffer with a copy of the data, or with that many bytes of zeros. */
export const createBuffer = (content: ArrayBufferView | number): EngineBuffer => shared.createBuffer(content);

/** Compiles a kernel, unless it has lately, and dispatches it. If it fails, the caller's arrays stay as they were. */
export const run = (spirv: Uint32Array, options: RunOptions): Promise<RunResult> => shared.run(spirv, options);

/** The profile of a Vulkan device, with its matrix shapes. */
export async function describeDevice(vulkanDevice?: number | string): Promise<ProfileFile> {
  return (await loadDriver()).describeDevice(vulkanDevice);
}

/** Throws `SpvkitError` if koffi, the Vulkan loader or a driver is missing. */
export async function listDevices(): Promise<DeviceInfo[]> {
  return (await loadDriver()).listDevices();
}
