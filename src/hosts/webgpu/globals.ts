// The names that WebGPU puts on a browser's global object.
import { GPUBindGroup } from './binding/bind-group.js';
import { GPUBindGroupLayout, GPUPipelineLayout } from './binding/layouts.js';
import { GPUCommandBuffer, GPUCommandEncoder } from './commands/command-encoder.js';
import { GPUComputePassEncoder } from './commands/compute-pass.js';
import { GPUQueue } from './commands/queue.js';
import { GPUAdapterInfo } from './core/adapter-info.js';
import { BufferUsage, ColorWrite, MapMode, ShaderStage, TextureUsage } from './core/constants.js';
import {
  GPUDeviceLostInfo,
  GPUError,
  GPUInternalError,
  GPUOutOfMemoryError,
  GPUPipelineError,
  GPUUncapturedErrorEvent,
  GPUValidationError,
  noRendering,
} from './core/errors.js';
import { GPUSupportedFeatures, WGSLLanguageFeatures } from './core/features.js';
import { GPUSupportedLimits } from './core/limits.js';
import { DeviceObject } from './core/object.js';
import { GPUDevice } from './device.js';
import { GPU, GPUAdapter } from './gpu.js';
import { GPUComputePipeline } from './pipelines/compute-pipeline.js';
import { GPUCompilationInfo, GPUCompilationMessage, GPUShaderModule } from './pipelines/shader-module.js';
import { GPUBuffer } from './resources/buffer.js';
import { GPUQuerySet } from './resources/query-set.js';
import { GPUSampler } from './resources/sampler.js';
import { GPUTexture } from './resources/texture.js';
import { GPUTextureView } from './resources/texture-view.js';

/** Programs name these in `instanceof`, even if they never render. */
const RENDERING = [
  'GPUCanvasContext',
  'GPUExternalTexture',
  'GPURenderBundle',
  'GPURenderBundleEncoder',
  'GPURenderPassEncoder',
  'GPURenderPipeline',
];

const absentInterface = (name: string): object =>
  class {
    constructor() {
      noRendering(name);
    }
  };

const INTERFACES = {
  GPU,
  GPUAdapter,
  GPUAdapterInfo,
  GPUBindGroup,
  GPUBindGroupLayout,
  GPUBuffer,
  GPUCommandBuffer,
  GPUCommandEncoder,
  GPUCompilationInfo,
  GPUCompilationMessage,
  GPUComputePassEncoder,
  GPUComputePipeline,
  GPUDevice,
  GPUDeviceLostInfo,
  GPUError,
  GPUInternalError,
  GPUOutOfMemoryError,
  GPUPipelineError,
  GPUPipelineLayout,
  GPUQuerySet,
  GPUQueue,
  GPUSampler,
  GPUShaderModule,
  GPUSupportedFeatures,
  GPUSupportedLimits,
  GPUTexture,
  GPUTextureView,
  GPUUncapturedErrorEvent,
  GPUValidationError,
  WGSLLanguageFeatures,
  ...Object.fromEntries(RENDERING.map((name) => [name, absentInterface(name)])),
};

// A bundler may rename a class, but messages and programs go by these names.
for (const [value, type] of Object.entries(INTERFACES)) {
  Object.defineProperty(type, 'name', { value });
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value, configurable: true });
}

// A program can use an object as the descriptor of another, and find its attributes with `for ... in`.
Object.defineProperty(DeviceObject.prototype, 'label', { enumerable: true });
Object.defineProperty(GPUBuffer.prototype, 'mapState', { enumerable: true });

/** The classes and the flags, for `Object.assign(globalThis, globals)`. */
export const globals: Readonly<Record<string, object>> = {
  ...INTERFACES,
  GPUBufferUsage: Object.freeze(BufferUsage),
  GPUColorWrite: Object.freeze(ColorWrite),
  GPUMapMode: Object.freeze(MapMode),
  GPUShaderStage: Object.freeze(ShaderStage),
  GPUTextureUsage: Object.freeze(TextureUsage),
};
