// The commands that bind pipelines, descriptor sets and push constants, and what a kernel then finds in the sets.
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import { allocationOf, EngineBuffer } from '../../../job/buffer.js';
import type { Slot } from '../../../job/signature.js';
import { type Commands, Vk, type VkBindDescriptorSetsInfo, type VkPushDescriptorSetInfo } from '../generated/api.js';
import type { CommandState } from './command-buffers.js';
import { type Descriptor, DescriptorSet } from './descriptor-sets.js';
import { writeDescriptors } from './descriptor-updates.js';
import type { Handlers } from './handlers.js';
import type { PipelineLayout } from './pipelines.js';

export interface BoundSet {
  readonly set: DescriptorSet;
  readonly dynamicOffsets: readonly number[];
}

export const numbersOf = ({ key }: Slot): number[] => key.split('.').map(Number);

function moved(storage: Descriptor['storage'], offset: number): Descriptor['storage'] {
  if (!(storage instanceof EngineBuffer) || storage.isDestroyed) return storage;
  const whole = allocationOf(storage);
  const start = storage.byteOffset + offset;
  check(start + storage.byteLength <= whole.size, `the dynamic offset ${offset} takes a descriptor out of its buffer`);
  return new EngineBuffer(whole, start, storage.byteLength);
}

/** Those that were never written are null, since a kernel may well leave them alone. */
export function descriptorsInSets({ sets }: CommandState, slot: Slot): Descriptor[] {
  const [number, bindingNumber] = numbersOf(slot);
  const bound = sets[number];
  if (!bound) throw new SpvkitError(`it uses the set ${number}, which is not bound`);
  const { set, dynamicOffsets } = bound;
  if (set.isDestroyed) throw new SpvkitError(`it uses the set ${number}, which has been freed`);
  const binding = set.layout.bindings.get(bindingNumber);
  if (!binding) throw new SpvkitError(`it uses the binding ${slot.key}, which the bound set lacks`);
  const { immutableSamplers, firstDynamic, flags } = binding;
  const written = set.descriptorsOf(binding);
  const length = slot.count === undefined ? 1 : Math.max(written.length, immutableSamplers.length);
  return Array.from({ length }, (_, i) => {
    const { storage, shape, image, sampler }: Descriptor = written[i] ?? {};
    if (storage instanceof EngineBuffer && storage.isDestroyed) {
      if (flags & Vk.DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT) return {};
      throw new SpvkitError(`it uses the binding ${slot.key}, whose resource or memory has been destroyed`);
    }
    const own = firstDynamic === undefined ? storage : moved(storage, dynamicOffsets[firstDynamic + i]);
    return { storage: own, shape, image, sampler: immutableSamplers[i] ?? sampler };
  });
}

function bindSets(
  {
    firstSet,
    pDescriptorSets,
    pDynamicOffsets,
  }: Pick<VkBindDescriptorSetsInfo, 'firstSet' | 'pDynamicOffsets'> & {
    pDescriptorSets: readonly (DescriptorSet | undefined)[];
  },
  { sets }: CommandState,
): void {
  let end = 0;
  for (const [i, set] of pDescriptorSets.entries()) {
    const start = end;
    end += set?.layout.dynamicCount ?? 0;
    sets[firstSet + i] = set && { set, dynamicOffsets: pDynamicOffsets.slice(start, end) };
  }
  if (end !== pDynamicOffsets.length)
    throw new SpvkitError(`the sets take ${end} dynamic offsets, not ${pDynamicOffsets.length}`);
}

/** Descriptors that were pushed earlier stay, unless another set has been bound since. */
function pushedSet({ sets }: CommandState, pipelineLayout: PipelineLayout | undefined, number: number): DescriptorSet {
  const layout = pipelineLayout?.sets[number];
  check(layout !== undefined, `the pipeline layout has no set ${number}`);
  const earlier = sets[number]?.set;
  const isKept = earlier && !earlier.entry && earlier.layout.isCompatibleWith(layout);
  const set = isKept ? earlier : new DescriptorSet(layout);
  sets[number] = { set, dynamicOffsets: [] };
  return set;
}

function pushDescriptors(
  { layout, set: number, pDescriptorWrites }: Pick<VkPushDescriptorSetInfo, 'layout' | 'set' | 'pDescriptorWrites'>,
  state: CommandState,
): void {
  const set = pushedSet(state, layout, number);
  for (const write of pDescriptorWrites) writeDescriptors(set, write);
}

const pushWithTemplate = (
  {
    descriptorUpdateTemplate,
    layout,
    set,
    pData,
  }: Omit<Commands['vkCmdPushDescriptorSetWithTemplate'], 'commandBuffer' | 'layout'> & {
    layout: PipelineLayout | undefined;
  },
  state: CommandState,
): void => descriptorUpdateTemplate.apply(pushedSet(state, layout, set), pData);

export function pushBytes({ push }: CommandState, offset: number, bytes: Uint8Array): void {
  if (offset + bytes.length > push.length)
    throw new SpvkitError(`${bytes.length} bytes from offset ${offset} pass the limit of ${push.length}`);
  push.set(bytes, offset);
}

export const bindingCommands: Handlers = {
  vkCmdBindPipeline({ pipeline }, state) {
    state.pipeline = pipeline;
  },
  vkCmdBindDescriptorSets: bindSets,
  vkCmdBindDescriptorSets2: ({ pBindDescriptorSetsInfo }, state) => bindSets(pBindDescriptorSetsInfo, state),
  vkCmdPushDescriptorSet: pushDescriptors,
  vkCmdPushDescriptorSet2: ({ pPushDescriptorSetInfo }, state) => pushDescriptors(pPushDescriptorSetInfo, state),
  vkCmdPushDescriptorSetWithTemplate: pushWithTemplate,
  vkCmdPushDescriptorSetWithTemplate2: (args, state) =>
    pushWithTemplate(args.pPushDescriptorSetWithTemplateInfo, state),
  vkCmdPushConstants: ({ offset, pValues }, state) => pushBytes(state, offset, pValues),
  vkCmdPushConstants2: ({ pPushConstantsInfo: { offset, pValues } }, state) => pushBytes(state, offset, pValues),
};
