import { GPUBindGroup } from './binding/bind-group.js';
import { createBindGroupLayout, type GPUBindGroupLayout, GPUPipelineLayout } from './binding/layouts.js';
import { GPUCommandEncoder } from './commands/command-encoder.js';
import { GPUQueue } from './commands/queue.js';
import type { GPUAdapterInfo } from './core/adapter-info.js';
import { Device, type Host } from './core/device.js';
import { type GPUDeviceLostInfo, type GPUError, GPUUncapturedErrorEvent, noRendering } from './core/errors.js';
import { deviceFeatures, type GPUSupportedFeatures } from './core/features.js';
import { choice, operationError } from './core/idl.js';
import { deviceLimits, type SupportedLimits } from './core/limits.js';
import { createComputePipelineAsync, GPUComputePipeline } from './pipelines/compute-pipeline.js';
import { GPUShaderModule } from './pipelines/shader-module.js';
import { GPUBuffer } from './resources/buffer.js';
import { GPUQuerySet } from './resources/query-set.js';
import { GPUSampler } from './resources/sampler.js';
import { GPUTexture } from './resources/texture.js';

type ErrorHandler = globalThis.GPUDevice['onuncapturederror'];

/** One mistake in a loop would otherwise bury all else on the console. */
const MOST_WARNINGS = 50;

export class GPUDevice extends EventTarget implements Omit<globalThis.GPUDevice, `${string}EventListener`> {
  declare readonly __brand: 'GPUDevice';
  readonly features: GPUSupportedFeatures;
  readonly limits: SupportedLimits;
  readonly queue: GPUQueue;
  readonly lost: Promise<GPUDeviceLostInfo>;
  label: string;
  readonly #device: Device;
  #handler: ErrorHandler = null;
  readonly #printed = new Set<string>();

  constructor(
    host: Host,
    readonly adapterInfo: GPUAdapterInfo,
    descriptor: GPUDeviceDescriptor,
  ) {
    super();
    this.label = `${descriptor.label ?? ''}`;
    this.features = deviceFeatures(host.settings, descriptor.requiredFeatures);
    this.limits = deviceLimits(host.settings.profile, descriptor.requiredLimits);
    this.#device = new Device(host, this.features, this.limits, (error) => this.#announce(error));
    this.queue = new GPUQueue(this.#device, descriptor.defaultQueue);
    this.lost = this.#device.lost;
  }

  async #announce(error: GPUError): Promise<void> {
    // The call that made the error returns first.
    await undefined;
    const event = new GPUUncapturedErrorEvent('uncapturederror', {
      error,
      cancelable: true,
    } as GPUUncapturedErrorEventInit);
    const printed = this.#printed;
    if (!this.dispatchEvent(event) || printed.has(error.message) || printed.size === MOST_WARNINGS) return;
    printed.add(error.message);
    this.#device.warn(`uncaptured ${error.constructor.name}: ${error.message}`);
    if (printed.size === MOST_WARNINGS) this.#device.warn("this device's further errors will not be printed");
  }

  readonly #callHandler = (event: Event): void =>
    this.#handler?.call(this as globalThis.GPUDevice, event as GPUUncapturedErrorEvent);

  get onuncapturederror(): ErrorHandler {
    return this.#handler;
  }

  set onuncapturederror(handler: ErrorHandler) {
    this.#handler = typeof handler === 'function' ? handler : null;
    if (this.#handler) this.addEventListener('uncapturederror', this.#callHandler);
    else this.removeEventListener('uncapturederror', this.#callHandler);
  }

  pushErrorScope(given: GPUErrorFilter): undefined {
    const filter = choice(given, ['validation', 'out-of-memory', 'internal'], 'filter');
    this.#device.errorScopes.push({ filter, error: null });
  }

  async popErrorScope(): Promise<GPUError | null> {
    const scope = this.#device.errorScopes.pop();
    if (this.#device.loss) return null;
    if (!scope) throw operationError('popErrorScope has no pushErrorScope to match');
    return scope.error;
  }

  destroy(): undefined {
    this.#device.destroy();
  }

  createBuffer(descriptor: GPUBufferDescriptor): GPUBuffer {
    return new GPUBuffer(this.#device, descriptor);
  }

  createTexture(descriptor: GPUTextureDescriptor): GPUTexture {
    return new GPUTexture(this.#device, descriptor);
  }

  createSampler(descriptor?: GPUSamplerDescriptor): GPUSampler {
    return new GPUSampler(this.#device, descriptor ?? {});
  }

  createQuerySet(descriptor: GPUQuerySetDescriptor): GPUQuerySet {
    return new GPUQuerySet(this.#device, descriptor);
  }

  createBindGroupLayout(descriptor: GPUBindGroupLayoutDescriptor): GPUBindGroupLayout {
    return createBindGroupLayout(this.#device, descriptor);
  }

  createPipelineLayout(descriptor: GPUPipelineLayoutDescriptor): GPUPipelineLayout {
    return new GPUPipelineLayout(this.#device, descriptor);
  }

  createBindGroup(descriptor: GPUBindGroupDescriptor): GPUBindGroup {
    return new GPUBindGroup(this.#device, descriptor);
  }

  createShaderModule(descriptor: GPUShaderModuleDescriptor): GPUShaderModule {
    return new GPUShaderModule(this.#device, descriptor);
  }

  createComputePipeline(descriptor: GPUComputePipelineDescriptor): GPUComputePipeline {
    return new GPUComputePipeline(this.#device, descriptor);
  }

  createComputePipelineAsync(descriptor: GPUComputePipelineDescriptor): Promise<GPUComputePipeline> {
    return createComputePipelineAsync(this.#device, descriptor);
  }

  createCommandEncoder(descriptor?: GPUCommandEncoderDescriptor): GPUCommandEncoder {
    return new GPUCommandEncoder(this.#device, descriptor);
  }

  createRenderPipeline(): never {
    return noRendering('createRenderPipeline');
  }

  async createRenderPipelineAsync(): Promise<never> {
    return noRendering('createRenderPipelineAsync');
  }

  createRenderBundleEncoder(): never {
    return noRendering('createRenderBundleEncoder');
  }

  importExternalTexture(): never {
    return noRendering('importExternalTexture');
  }
}
