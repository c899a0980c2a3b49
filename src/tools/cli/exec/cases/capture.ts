// A dispatch as files and as flags of `spvkit run`. It is taken before the kernel runs, since that changes the buffers.
import { formatNamed, type NumberFormat, U64 } from '../../../../base/numeric/formats.js';
import type { Dispatched } from '../../../../hosts/vulkan/commands/client.js';
import { bytesOf } from '../../../../hosts/vulkan/commands/memory.js';
import { bytesOfView, EngineBuffer, type Storage } from '../../../../job/buffer.js';
import { Contents, formatOfLeaf, isLeaf, productOf, rowOf } from '../../../../job/buffers/contents.js';
import { storedText } from '../../../../job/buffers/values.js';
import { bytesOfCluster, clustersOf } from '../../../../job/clusters.js';
import type { Bound } from '../../../../job/resources.js';
import type { Slot } from '../../../../job/signature.js';
import { type Placed, partsOfType } from '../../../../spirv/reflect/parts.js';
import { formatNpy } from '../../run/formats/npy.js';
import { imageSettings, samplerSettings, texelsOfView } from './images.js';

export const MODULE_FILE = 'kernel.spv';

const viewOf = (storage: Storage): Uint8Array =>
  storage instanceof EngineBuffer ? bytesOf(storage) : bytesOfView(storage);

const mayBeAddress = ({ type }: Placed): boolean =>
  type.name === 'vec2<u32>' || (isLeaf(type) && formatOfLeaf(type) === U64);

export class Capture {
  readonly files = new Map<string, Uint8Array | string>();
  /** Each is a flag and its value. */
  readonly flags: string[][] = [];
  /** Their files wait until all are known, since some may overlap. */
  private readonly buffers = new Map<Uint8Array, { readonly flag: string; readonly prefix: string }>();

  constructor(private readonly dispatched: Dispatched) {
    const { job, pipeline } = dispatched;
    const { signature, spirv, variant } = pipeline.program;
    this.files.set(MODULE_FILE, bytesOfView(spirv));
    this.flags.push(['--entry-point', signature.entryPoint], ['--groups', job.groups.join()]);
    this.flags.push(['--subgroup-size', `${variant.subgroupSize}`]);
    for (const [id, value] of Object.entries(variant.spec))
      this.flags.push(['--spec', `${id}=${Object.is(value, -0) ? '-0' : value}`]);
    this.addBindings();
    this.addPushConstants();
    this.addBuffers();
  }

  private addFile(ending: string, content: Uint8Array): string {
    const name = `input-${this.files.size}.${ending}`;
    this.files.set(name, content);
    return name;
  }

  private addResource(name: string, { storage, shape, image, sampler }: Bound, slot?: Slot): void {
    const bytes = viewOf(storage);
    const source: string[] = [];
    if (image) source.push(this.addFile('bin', texelsOfView(image, bytes)), ...imageSettings(image, slot?.image));
    else if (shape) {
      const format = slot?.tensor?.format ?? formatNamed(`u${(8 * bytes.length) / productOf(shape)}`);
      source.push(this.addFile('npy', formatNpy(new Contents(rowOf(format as NumberFormat), bytes, shape))));
    }
    if (sampler) source.push(...samplerSettings(sampler));
    if (source.length > 0) this.flags.push(['-b', `${name}=${source.join(':')}`]);
    else if (!slot?.image && !slot?.isSampler) this.buffers.set(bytes, { flag: '-b', prefix: `${name}=` });
  }

  /** Variables may share a binding, and an image may share one with its sampler. */
  private addBindings(): void {
    const { job, pipeline } = this.dispatched;
    const named = new Map<string, [Bound, Slot | undefined]>();
    for (const [i, slot] of pipeline.program.signature.slots.entries())
      for (const [index, bound] of job.slots[i].entries()) {
        const name = slot.count === undefined ? slot.key : `${slot.key}[${index}]`;
        const [other, otherSlot] = named.get(name) ?? [];
        const sampler = bound.sampler ?? other?.sampler;
        named.set(name, other?.image ? [{ ...other, sampler }, otherSlot] : [{ ...bound, sampler }, slot]);
      }
    for (const [heap, resources] of Object.entries({ heap: job.heap, samplerHeap: job.samplerHeap }))
      for (const [i, bound] of resources.entries()) if (bound) named.set(`${heap}[${i}]`, [bound, undefined]);
    for (const [name, [bound, slot]] of named) this.addResource(name, bound, slot);
  }

  private addPushConstants(): void {
    const { job, pipeline, memory } = this.dispatched;
    const { signature, plan } = pipeline.program;
    const block = signature.reflection().pushConstants.find(({ usedBy }) => usedBy.includes(signature.entryPoint));
    if (!block) return;
    const pushed = new Contents(block.type, new Uint8Array(block.type.size));
    pushed.bytes.set(job.push.bytes.subarray(0, block.type.size));
    const add = (part: Placed, path: readonly string[]): void => {
      const prefix = `${path.join('.')}=`;
      const isAddress = plan.usesAddresses && mayBeAddress(part);
      const target = isAddress && memory.bufferAt(pushed.view.getBigUint64(part.offset, true));
      if (part.type.members) for (const member of partsOfType(part)) add(member, [...path, member.name]);
      else if (target) this.buffers.set(bytesOf(target), { flag: '-p', prefix: `${prefix}@` });
      else {
        const values: string[] = [];
        pushed.forEachScalar((value, format) => values.push(storedText(format, value)), part);
        this.flags.push(['-p', prefix + values.join()]);
      }
    };
    add(pushed.root, []);
  }

  /** Those that overlap are parts of one file. */
  private addBuffers(): void {
    for (const cluster of clustersOf([...this.buffers.keys()])) {
      const file = this.addFile('bin', bytesOfCluster(cluster).slice());
      for (const [bytes, { flag, prefix }] of this.buffers) {
        if (!cluster.members.includes(bytes)) continue;
        const start = bytes.byteOffset - cluster.start;
        this.flags.push([
          flag,
          prefix + file + (cluster.members.length > 1 ? `[${start}:${start + bytes.length}]` : ''),
        ]);
      }
    }
  }
}
