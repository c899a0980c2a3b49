// What the engine can run and a device cannot. Following one of the engine's addresses, a driver could end the process.
import { check } from '../base/checks.js';
import { liveBuffers } from '../engine/runtime/buffer.js';
import { bindingName, keyOf } from '../engine/runtime/resources.js';
import type { Placed } from '../reflect/parts.js';
import type { Binding, Reflection } from '../reflect/reflection.js';
import { Definitions } from '../spirv/definitions.js';
import { Op, StorageClass } from '../spirv/generated/enums.js';
import type { Module } from '../spirv/module.js';
import { Holds, Types } from '../spirv/types.js';

const BUFFER_MEMORY = [StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer];

export function refuseResources(reflection: Reflection, used: readonly Binding[]): void {
  check(reflection.heaps.length === 0, 'the module uses a descriptor heap, which spvkit gives only to the CPU engine');
  for (const binding of used)
    check(
      binding.kind === 'storage-buffer' || binding.kind === 'uniform-buffer',
      `${bindingName(keyOf(binding), reflection)} is of the kind '${binding.kind}', but spvkit gives a Vulkan device only storage and uniform buffers`,
    );
}

export function refuseStoredAddresses(module: Module): void {
  const types = new Types(module, Definitions.of(module));
  const loadsAddress = module.instructions.some(
    ({ opcode, type, operands }) =>
      opcode === Op.Load &&
      types.get(type).holds & Holds.PhysicalPointer &&
      BUFFER_MEMORY.includes(types.of(operands[0]).storage as StorageClass),
  );
  check(
    !loadsAddress,
    'the kernel reads a buffer reference from a buffer, but on a Vulkan device an address can come only from a push constant',
  );
}

/** In `pushed`, the addresses of the buffers that were given are zeros. */
export function refusePushedAddresses(scalars: readonly Placed[], pushed: Uint8Array): void {
  const view = new DataView(pushed.buffer, pushed.byteOffset, pushed.length);
  for (const { name, offset, type } of scalars) {
    if (type.size !== 8 || offset + 8 > pushed.length) continue;
    const [low, high] = [view.getUint32(offset, true), view.getUint32(offset + 4, true)];
    const isAddress =
      type.format === undefined ? low + high > 0 : type.format === 'u64' && low < (liveBuffers[high]?.size ?? 0);
    check(
      !isAddress,
      `the push constant '${name}' is an address of the CPU engine, which means nothing to a Vulkan device; give the buffer itself, by name`,
    );
  }
}
