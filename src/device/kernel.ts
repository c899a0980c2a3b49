// A kernel for a Vulkan device. It turns each job into plain bytes, which the driver submits.

import { check } from '../base/checks.js';
import { formatNamed, type NumberFormat, NumberKind, U32 } from '../base/numeric/formats.js';
import { bytesOfFormat, storeScalar } from '../base/numeric/memory.js';
import type { Storage } from '../job/buffer.js';
import { type Job, readJob } from '../job/job.js';
import type { DispatchOptions, KernelOptions } from '../job/options.js';
import { withAddresses } from '../job/push.js';
import { chooseEntryPoint, type Signature } from '../job/signature.js';
import { Turn } from '../job/turns.js';
import { decodeModule, encodeModule } from '../spirv/binary.js';
import { type SpecValues, scalarFrom } from '../spirv/constants.js';
import { roundUp } from '../spirv/layout.js';
import { requireValid } from '../spirv/optimize/index.js';
import { checkOverrides } from '../spirv/optimize/overrides/index.js';
import { AnalysedModule } from '../spirv/reflect/analysed-module.js';
import { reflect } from '../spirv/reflect/index.js';
import { type Placed, partsOfType } from '../spirv/reflect/parts.js';
import type { EntryPointInfo, Reflection } from '../spirv/reflect/reflection.js';
import { demandsOf } from './demands.js';
import { type DeviceSlot, descriptorsOf, resourcesOf, slotsOf } from './descriptors.js';
import { refusePushedAddresses, refuseResources, refuseStoredAddresses } from './refusals.js';
import { Regions } from './regions.js';
import { type Sampling, samplingsOf } from './sampling.js';
import type { Driver, Submission } from './types.js';

/** What a device's kernel needs from outside its wing. */
export interface Surroundings {
  loadDriver(): Promise<Driver>;
  /** A caller may leave out what the kernel never reads, and only the engine's compiler can tell what that is. */
  leanSignature(spirv: Uint32Array, options: KernelOptions): Signature;
  isEngineAddress(address: bigint): boolean;
}

/** Each is named by its path. */
function scalarsIn(whole: Placed): Placed[] {
  const parts = partsOfType(whole);
  const pathOf = ({ name }: Placed, i: number): string =>
    whole.type.members ? `${whole.name && `${whole.name}.`}${name}` : `${whole.name}[${i}]`;
  return parts.length === 0 ? [whole] : parts.flatMap((part, i) => scalarsIn({ ...part, name: pathOf(part, i) }));
}

function specBytes({ specConstants }: Reflection, spec: SpecValues): Map<number, Uint8Array> {
  const values = new Map<number, Uint8Array>();
  for (const [key, given] of Object.entries(spec)) {
    for (const constant of specConstants.filter(({ id, name }) => key === name || key === `${id}`)) {
      const format = formatNamed(constant.format) as NumberFormat;
      const stored = format.kind === NumberKind.Bool ? U32 : format;
      const bytes = new Uint8Array(bytesOfFormat(stored));
      storeScalar(new DataView(bytes.buffer), 0, stored, scalarFrom(format, given, key));
      values.set(constant.id, bytes);
      if (constant.givenId !== undefined) values.set(constant.givenId, Uint8Array.of(1, 0, 0, 0));
    }
  }
  return values;
}

/** The parts of a submission that are the same for every dispatch. */
type Pipeline = Omit<Submission, 'groups' | 'timeoutMs' | 'signal' | 'regions' | 'descriptors' | 'push'>;

export class DeviceKernel {
  private readonly options: KernelOptions;
  private readonly pipeline: Pipeline;
  private readonly signature: Signature;
  private readonly slots: readonly DeviceSlot[];
  private readonly samplings: readonly Sampling[];
  private readonly pushedScalars: readonly Placed[];

  constructor(
    spirv: Uint32Array,
    { entryPoint: asked, spec = {}, subgroupSize, vulkanDevice }: KernelOptions,
    private readonly surroundings: Surroundings,
  ) {
    const module = decodeModule(spirv);
    // A driver may crash on an invalid module.
    requireValid(module, 'vulkan1.4', 'the module is invalid');
    const { name: entryPoint } = chooseEntryPoint(module, asked);
    checkOverrides(module, spec, [entryPoint]);
    const reflection = reflect(spirv, { spec });
    const entry = reflection.entryPoints.find(({ name, stage }) => name === entryPoint && stage === 'compute');
    const used = reflection.bindings.filter(({ usedBy }) => usedBy.includes(entryPoint));
    const usesAddresses = reflection.capabilities.includes('PhysicalStorageBufferAddresses');
    refuseResources(reflection, used);
    if (usesAddresses) refuseStoredAddresses(module);

    const block = reflection.pushConstants.find(({ usedBy }) => usedBy.includes(entryPoint))?.type;
    this.options = { entryPoint, spec: { ...spec }, subgroupSize };
    this.slots = slotsOf(used);
    const hasSamplers = this.slots.some(({ kind }) => kind.endsWith('sampler'));
    this.samplings = hasSamplers ? samplingsOf(new AnalysedModule(module, spec), entryPoint) : [];
    this.pushedScalars = block ? scalarsIn({ name: '', offset: 0, type: block }) : [];
    this.signature = {
      entryPoint,
      slots: this.slots,
      push: block ? { bytes: block.size, offsetsRead: new Set(this.pushedScalars.map(({ offset }) => offset)) } : null,
      usesHeap: false,
      writesAnywhere: usesAddresses,
      reflection: () => reflection,
    };
    this.pipeline = {
      // A driver takes only the host's byte order.
      spirv: encodeModule(module),
      demands: demandsOf(module, entryPoint, spec),
      reflection,
      entry: entry as EntryPointInfo,
      subgroupSize,
      vulkanDevice,
      usesAddresses,
      spec: specBytes(reflection, spec),
      pushSize: roundUp(block?.size ?? 0, 4),
    };
  }

  private read(options: DispatchOptions): [Signature, Job] {
    try {
      return [this.signature, readJob(this.signature, options)];
    } catch (failure) {
      let lean: Signature;
      try {
        lean = this.surroundings.leanSignature(this.pipeline.spirv, this.options);
      } catch {
        throw failure;
      }
      return [lean, readJob(lean, options)];
    }
  }

  private submissionOf(signature: Signature, job: Job, turn: Turn): [Submission, Regions] {
    const { pipeline, slots } = this;
    const uses = new Map<Storage, boolean>(job.push.buffers.map(({ resource }) => [resource.storage, true]));
    const inBuffers = [...uses.keys()];
    const resources = resourcesOf(slots, signature, job);
    for (const { key, kind, isWritten, isSampler } of slots)
      for (const { storage } of isSampler ? [] : (resources.get(key) ?? [])) {
        uses.set(storage, isWritten || uses.get(storage) === true);
        if (kind.endsWith('buffer')) inBuffers.push(storage);
      }
    const regions = new Regions(uses, turn);
    const submission: Submission = {
      ...pipeline,
      groups: job.groups,
      timeoutMs: job.timeoutMs,
      signal: job.signal,
      regions: regions.holding(inBuffers),
      descriptors: slots.map((slot) => descriptorsOf(slot, resources, regions, this.samplings, pipeline.reflection)),
      push: (addressOf) =>
        withAddresses(job.push, ({ resource, name }) => {
          const { region, offset } = regions.spanOf(resource.storage, name);
          return pipeline.usesAddresses ? addressOf(region) + BigInt(offset) : 0n;
        }),
    };
    return [submission, regions];
  }

  /** Gives the time of the dispatch. */
  async dispatch(options: DispatchOptions): Promise<number> {
    const { loadDriver, isEngineAddress } = this.surroundings;
    check(options.trace === undefined, "'trace' needs the CPU engine");
    const [signature, job] = this.read(options);
    if (this.pipeline.usesAddresses) refusePushedAddresses(this.pushedScalars, job.push.bytes, isEngineAddress);
    const turn = new Turn(job.resources);
    try {
      const [submission, regions] = this.submissionOf(signature, job, turn);
      const driver = await loadDriver();
      if (turn.mustWait) await turn.wait(job.signal);
      regions.catchUp();
      const dispatchMs = await driver.submit(submission);
      regions.commit();
      return dispatchMs;
    } finally {
      turn.end();
    }
  }
}
