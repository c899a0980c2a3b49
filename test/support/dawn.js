// Dawn, which is Chrome's WebGPU. SPVKIT_DAWN names the folder of the npm package `webgpu`; what needs it is otherwise skipped.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

export const hasDawn = Boolean(process.env.SPVKIT_DAWN);

async function open(...flags) {
  const { create } = await import(pathToFileURL(resolve(process.env.SPVKIT_DAWN, 'index.js')).href);
  const gpu = create([...flags, 'enable-dawn-features=allow_unsafe_apis']);
  const adapter = await gpu.requestAdapter();
  if (!adapter) throw new Error(`Dawn found no adapter with ${flags.join(' ')}`);
  // Dawn ends the process if its instance is collected, so that is kept.
  return { gpu, device: await adapter.requestDevice({ requiredFeatures: [...adapter.features] }) };
}

let drawing, checking;

/** It needs the Vulkan loader's folder in LD_LIBRARY_PATH. */
export async function lavapipeDevice() {
  drawing ??= open('backend=vulkan', 'adapter=llvmpipe');
  return (await drawing).device;
}

/** What Tint has against some WGSL. Undefined if that is nothing, or if there is no Dawn to ask. */
export async function tintsError(code) {
  if (!hasDawn) return undefined;
  checking ??= open('backend=null');
  const { device } = await checking;
  device.pushErrorScope('validation');
  device.createShaderModule({ code });
  return (await device.popErrorScope())?.message;
}
