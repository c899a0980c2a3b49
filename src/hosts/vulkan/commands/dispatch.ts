// Turns what a command buffer has bound into a job, and has the engine run it.
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import { Footprint } from '../../../engine/check/run/footprint.js';
import type { Program } from '../../../engine/runtime/program.js';
import { checkJobLimits } from '../../../job/admission.js';
import { checkFit, type ImageType, type ImageView } from '../../../job/images/images.js';
import type { Job } from '../../../job/job.js';
import { groupsOf } from '../../../job/options.js';
import type { Bound } from '../../../job/resources.js';
import type { Slot } from '../../../job/signature.js';
import { descriptorsInSets } from './binding.js';
import type { CommandState } from './command-buffers.js';
import type { Descriptor } from './descriptor-sets.js';
import type { Handlers } from './handlers.js';
import { descriptorsInHeaps } from './heap-mappings.js';
import type { Pipeline } from './pipelines.js';

type Counts = readonly [number, number, number];

const NO_BYTES = new Uint8Array(0);

/** An array may also hold images of other types, which the kernel must then leave alone. */
function fits(image: ImageView, type: ImageType, { key, count }: Slot): boolean {
  try {
    checkFit(image, type);
    return true;
  } catch (failure) {
    if (count === undefined) throw new SpvkitError(`the binding ${key}: ${(failure as Error).message}`);
    return false;
  }
}

/** A kernel is compiled for the images and samplers that it is given, so it gets only those that it has a use for. */
function boundTo(slot: Slot, isWritten: boolean, { storage = NO_BYTES, shape, image, sampler }: Descriptor): Bound {
  if (slot.isSampler) return { storage: NO_BYTES, shape: undefined, isWritten: false, sampler };
  if (!slot.image) return { storage, shape, isWritten };
  if (!image || !fits(image, slot.image, slot)) return { storage: NO_BYTES, shape: undefined, isWritten: false };
  const { isStorage, isCombined } = slot.image;
  return { storage, shape, isWritten: isWritten && isStorage, image, sampler: isCombined ? sampler : undefined };
}

function jobOf(state: CommandState, { mappings }: Pipeline, { signature, variant }: Program, counts: Counts): Job {
  const { device, resourceHeap, samplerHeap: samplers } = state;
  const { writesAnywhere } = signature;
  const slots = signature.slots.map((slot) => {
    const descriptors = mappings ? descriptorsInHeaps(state, mappings, slot) : descriptorsInSets(state, slot);
    return descriptors.map((descriptor) => boundTo(slot, slot.isWritten || writesAnywhere, descriptor));
  });
  const readHeap = (heap: typeof samplers, noun: string): (Bound | undefined)[] => {
    check(heap !== undefined, `it uses the ${noun} heap, which is not bound`);
    const descriptors = device.descriptors.allIn(heap);
    return descriptors.map((own) => own && { storage: NO_BYTES, shape: undefined, ...own, isWritten: writesAnywhere });
  };
  const heap = signature.usesHeap ? readHeap(resourceHeap, 'resource') : [];
  const samplerHeap = signature.usesSamplerHeap ? readHeap(samplers, 'sampler') : [];
  return {
    groups: groupsOf({ groups: counts }),
    threads: device.client.settings.options.threads,
    // Code that cannot pause is run by workers if it has a signal, so that this thread still hears of the program's end.
    // For the same reason, a signal keeps the race detector on a target that can.
    signal: variant.target.canPause && !variant.check ? undefined : device.signal,
    slots,
    heap,
    samplerHeap,
    push: { bytes: state.push.subarray(0, signature.push?.bytes ?? 0), buffers: [] },
    resources: [...slots, heap, samplerHeap].flat().filter((resource) => resource !== undefined),
  };
}

async function dispatch(state: CommandState, counts: Counts, base?: Counts): Promise<void> {
  const { pipeline, device } = state;
  const { memory, settings } = device.client;
  check(pipeline !== undefined, 'no pipeline is bound');
  if (base?.some((id) => id > 0))
    check(pipeline.variant.hasBaseGroup === true, 'the pipeline was made without VK_PIPELINE_CREATE_DISPATCH_BASE_BIT');
  if (counts.includes(0)) return;
  try {
    const { program } = pipeline;
    const job = { ...jobOf(state, pipeline, program, counts), baseGroup: base };
    if (settings.profile) checkJobLimits(settings.profile, program.signature, job);
    const footprint = state.barriers && new Footprint();
    const onResult = settings.onDispatch({ pipeline, job, memory });
    onResult(await memory.runtime.perform(program, job, settings.options, { footprint }));
    if (footprint) state.barriers?.addDispatch(pipeline, footprint);
  } catch (failure) {
    throw failure instanceof SpvkitError
      ? new SpvkitError(`${pipeline.title} cannot run: ${failure.message}`)
      : failure;
  }
}

export const dispatchCommands: Handlers = {
  vkCmdDispatch: ({ groupCountX: x, groupCountY: y, groupCountZ: z }, state) => dispatch(state, [x, y, z]),
  vkCmdDispatchBase: ({ groupCountX: x, groupCountY: y, groupCountZ: z, baseGroupX, baseGroupY, baseGroupZ }, state) =>
    dispatch(state, [x, y, z], [baseGroupX, baseGroupY, baseGroupZ]),
  vkCmdDispatchIndirect({ buffer, offset }, state) {
    state.reads(buffer.bytes(offset, 12));
    const [x, y, z] = buffer.range(offset, 12).read(new Uint32Array(3));
    return dispatch(state, [x, y, z]);
  },
};
