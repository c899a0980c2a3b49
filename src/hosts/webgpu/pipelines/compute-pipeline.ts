import { nextTurn } from '../../../base/next-turn.js';
import { didYouMean, listed } from '../../../base/words.js';
import type { EntryInterface } from '../../../compiler/wgsl/interface.js';
import type { WgslModule } from '../../../compiler/wgsl-module.js';
import { withComputedSizes } from '../../../spirv/optimize/overrides/index.js';
import { GPUBindGroupLayout, GPUPipelineLayout, GroupLayout, type PipelineLayout } from '../binding/layouts.js';
import type { Device } from '../core/device.js';
import { fail, faultOf, GPUPipelineError } from '../core/errors.js';
import { choice, finite, instance, required, uint32 } from '../core/idl.js';
import { DeviceObject } from '../core/object.js';
import { specValuesOf } from './constants.js';
import { PipelineKernel } from './kernel.js';
import { automaticLayout, checkShaderBindings } from './shader-bindings.js';
import { GPUShaderModule } from './shader-module.js';
import { checkWorkgroup } from './workgroup.js';

function chooseEntryPoint(title: string, entries: readonly EntryInterface[], name: string | undefined): EntryInterface {
  const names = entries.map((entry) => entry.name);
  if (entries.length === 0) fail(`${title} has no @compute function`);
  if (name === undefined && entries.length > 1)
    fail(`${title} has several @compute functions, so 'entryPoint' must choose ${listed(names)}`);
  const entry = entries[name === undefined ? 0 : names.indexOf(name)];
  return entry ?? fail(`${title} has no @compute function '${name}'${didYouMean(name ?? '', names)}`);
}

export class GPUComputePipeline extends DeviceObject implements globalThis.GPUComputePipeline {
  declare readonly __brand: 'GPUComputePipeline';
  /** A valid pipeline has these three. */
  layout = undefined as unknown as PipelineLayout;
  entry = undefined as unknown as EntryInterface;
  kernel = undefined as unknown as PipelineKernel;

  /** With `isAwaited`, a fault is left for the promise, and the device does not hear of it. */
  constructor(device: Device, descriptor: GPUComputePipelineDescriptor, isAwaited = false) {
    super(device, 'compute pipeline', descriptor);
    const stage = required(descriptor.compute, 'compute');
    const module = instance(stage.module, GPUShaderModule, 'module');
    const name = stage.entryPoint === undefined ? undefined : `${stage.entryPoint}`;
    const constants = Object.entries(stage.constants ?? {}).map(([key, value]) => [key, finite(value, key)] as const);
    const layout = descriptor.layout instanceof GPUPipelineLayout ? descriptor.layout : undefined;
    if (!layout) choice(descriptor.layout, ['auto'], 'layout');
    const steps = (): void => {
      module.checkUsableWith(device);
      layout?.checkUsableWith(device);
      const { computeEntryPoints, overrides } = (module.shader.checked as WgslModule).interface;
      const entry = chooseEntryPoint(module.title, computeEntryPoints, name);
      const code = module.shader.codeOf(entry);
      const spec = withComputedSizes(code.module, specValuesOf(constants, overrides, entry));
      checkWorkgroup(device, entry, code.module, spec);
      this.layout = layout ?? automaticLayout(this, entry, code.samplings);
      checkShaderBindings(this.layout, entry, code.samplings);
      this.entry = entry;
      this.kernel = new PipelineKernel(this, entry, code, spec, module.coverage);
    };
    if (isAwaited && !device.loss) this.fault = faultOf(steps);
    else this.initialise('createComputePipeline', steps);
  }

  getBindGroupLayout(givenIndex: number): GPUBindGroupLayout {
    const { device } = this;
    const index = uint32(givenIndex, 'index');
    return new GPUBindGroupLayout(device, 'getBindGroupLayout', {}, () => {
      this.checkUsableWith(device);
      device.checkLimit('maxBindGroups', index + 1, `with group ${index}, the number of bind groups`);
      return this.layout.groups[index] ?? new GroupLayout([]);
    });
  }
}

/** Unlike `createComputePipeline`, which leaves that to the first dispatch, this also compiles the kernel. */
export async function createComputePipelineAsync(
  device: Device,
  descriptor: GPUComputePipelineDescriptor,
): Promise<GPUComputePipeline> {
  const pipeline = new GPUComputePipeline(device, descriptor, true);
  const { fault, title } = pipeline;
  await nextTurn();
  if (device.loss) return pipeline;
  if (fault) {
    const reason = fault.filter === 'validation' ? 'validation' : 'internal';
    throw new GPUPipelineError(`${title} is invalid, because ${fault.message}`, { reason });
  }
  try {
    await pipeline.kernel.compile();
  } catch (failure) {
    throw new GPUPipelineError(`${title} cannot be compiled: ${(failure as Error).message}`, { reason: 'internal' });
  }
  return pipeline;
}
