import { counted } from '../../../base/words.js';
import type { Resource as KernelResource } from '../../../job/options.js';
import { alignmentLimit, type Bound, BufferRange, GPUBindGroup } from '../binding/bind-group.js';
import type { GroupLayout } from '../binding/layouts.js';
import { checkMultiple, Fault, fail } from '../core/errors.js';
import { instance, optional, sequence, type Triple, uint32, uint64, wordsOf } from '../core/idl.js';
import { GPUComputePipeline } from '../pipelines/compute-pipeline.js';
import { GPUBuffer } from '../resources/buffer.js';
import { GPUQuerySet } from '../resources/query-set.js';
import { GPUTextureView } from '../resources/texture-view.js';
import { Encoder, type Recording } from './encoder.js';
import { checkUsageScope, type Use } from './usage-scope.js';

interface SetGroup {
  readonly group: GPUBindGroup;
  /** The group's own, moved by the dynamic offsets. */
  readonly resources: readonly Bound[];
}

function readOffsets(given: Iterable<number>, start: number | undefined, length: number | undefined): number[] {
  if (start === undefined && length === undefined)
    return sequence(given, 'dynamicOffsets').map((offset) => uint32(offset, 'dynamicOffsets'));
  if (!ArrayBuffer.isView(given)) throw new TypeError("'dynamicOffsetsData' must be a Uint32Array");
  const [data, first] = [given as Uint32Array, uint64(start, 'dynamicOffsetsDataStart')];
  const end = first + uint32(length, 'dynamicOffsetsDataLength');
  if (end > data.length) throw new RangeError(`the data has ${counted(data.length, 'offset')}, but ${end} are needed`);
  return [...data.subarray(first, end)];
}

function withOffsets(group: GPUBindGroup, offsets: readonly number[]): readonly Bound[] {
  const { device, layout, resources } = group;
  if (offsets.length !== layout.dynamicCount)
    fail(`${group.title} needs ${counted(layout.dynamicCount, 'dynamic offset')}, not ${offsets.length}`);
  if (offsets.length === 0) return resources;
  let next = 0;
  return layout.entries.map(({ buffer: type }, i) => {
    if (!type?.hasDynamicOffset) return resources[i];
    const [{ buffer, offset, size }, shift] = [resources[i] as BufferRange, offsets[next++]];
    checkMultiple(shift, device.limits[alignmentLimit(type.type)], 'a dynamic offset');
    buffer.checkRange(offset + shift, size);
    return new BufferRange(buffer, offset + shift, size);
  });
}

function checkGroupFits(group: GPUBindGroup, wanted: GroupLayout, index: number, pipeline: GPUComputePipeline): void {
  const { layout } = group;
  if (layout === wanted || (layout.pipeline === wanted.pipeline && layout.hasSameEntries(wanted))) return;
  const remedy =
    layout.pipeline === wanted.pipeline
      ? 'their entries differ'
      : `an automatic layout suits only its own pipeline, so make the group with getBindGroupLayout(${index})`;
  fail(`${group.title} does not have the layout that ${pipeline.title} has for group ${index}: ${remedy}`);
}

function forKernel(bound: Bound): KernelResource {
  if (!(bound instanceof BufferRange)) return bound instanceof GPUTextureView ? bound.image : bound.state;
  const whole = bound.buffer.block.buffer;
  return bound.size === whole.byteLength ? whole : whole.view(bound.offset, bound.size);
}

export class GPUComputePassEncoder extends Encoder implements globalThis.GPUComputePassEncoder {
  declare readonly __brand: 'GPUComputePassEncoder';
  readonly #parent: Encoder;
  /** Whether it began inside another pass. That has spoilt its encoder, so its end has nothing to add. */
  readonly #isNested: boolean;
  readonly #groups: (SetGroup | undefined)[] = [];
  #pipeline: GPUComputePipeline | undefined;
  /** Made at first need. `isSet` has a flag for each word. */
  #immediates: { readonly bytes: Uint8Array; readonly isSet: Uint8Array } | undefined;
  #stampEnd: (() => void) | undefined;

  constructor(parent: Encoder, recording: Recording, descriptor: GPUComputePassDescriptor | undefined) {
    super(parent.device, 'compute pass', descriptor, recording);
    this.#parent = parent;
    this.#isNested = parent.state === 'locked';
    if (descriptor?.timestampWrites) this.#writeTimestamps(descriptor.timestampWrites);
  }

  #writeTimestamps(writes: GPUComputePassTimestampWrites): void {
    const querySet = instance(writes.querySet, GPUQuerySet, 'querySet');
    const first = optional(uint32, writes.beginningOfPassWriteIndex, 'beginningOfPassWriteIndex');
    const last = optional(uint32, writes.endOfPassWriteIndex, 'endOfPassWriteIndex');
    this.encode('beginComputePass', () => {
      querySet.checkUsableWith(this.device);
      if (querySet.type !== 'timestamp') fail(`the type of ${querySet.title} must be 'timestamp'`);
      if (first === last)
        fail('timestampWrites needs an index for the beginning or the end, or a different one for each');
      if (Math.max(first ?? 0, last ?? 0) >= querySet.count)
        fail(`the index of a timestamp must be below ${querySet.count}, which is the count of ${querySet.title}`);
      this.recording.resources.add(querySet);
      if (first !== undefined) this.recording.add(() => querySet.stamp(first));
      if (last !== undefined) this.#stampEnd = () => querySet.stamp(last);
    });
  }

  setPipeline(given: GPUComputePipeline): undefined {
    const pipeline = instance(given, GPUComputePipeline, 'pipeline');
    this.encode('setPipeline', () => {
      pipeline.checkUsableWith(this.device);
      this.#pipeline = pipeline;
    });
  }

  setBindGroup(
    givenIndex: number,
    given: globalThis.GPUBindGroup | null | undefined,
    dynamicOffsets: Iterable<number> = [],
    start?: number,
    length?: number,
  ): undefined {
    const index = uint32(givenIndex, 'index');
    const group = given === null || given === undefined ? undefined : instance(given, GPUBindGroup, 'bindGroup');
    const offsets = readOffsets(dynamicOffsets, start, length);
    this.encode('setBindGroup', () => {
      this.device.checkLimit('maxBindGroups', index + 1, 'with this index, the number of bind groups');
      if (!group && offsets.length > 0) fail('there are dynamic offsets, but no bind group');
      group?.checkUsableWith(this.device);
      this.#groups[index] = group && { group, resources: withOffsets(group, offsets) };
      for (const bound of group?.resources ?? []) {
        if (bound instanceof BufferRange) this.recording.resources.add(bound.buffer);
        else if (bound instanceof GPUTextureView) this.recording.resources.add(bound.texture);
      }
    });
  }

  setImmediates(rangeOffset: number, data: GPUAllowSharedBufferSource, dataOffset = 0, dataSize?: number): undefined {
    const [offset, bytes] = [uint32(rangeOffset, 'rangeOffset'), wordsOf(data, dataOffset, dataSize)];
    this.encode('setImmediates', () => {
      const { device } = this;
      const most = device.limits.maxImmediateSize;
      checkMultiple(offset, 4, 'the offset');
      device.checkLimit('maxImmediateSize', offset + bytes.length, 'the end of the data');
      this.#immediates ??= { bytes: new Uint8Array(most), isSet: new Uint8Array(most / 4) };
      this.#immediates.bytes.set(bytes, offset);
      this.#immediates.isSet.fill(1, offset / 4, (offset + bytes.length) / 4);
    });
  }

  #usesOf(pipeline: GPUComputePipeline): Use[] {
    const uses: Use[] = [];
    for (const [group, wanted] of pipeline.layout.groups.entries()) {
      if (!wanted) continue;
      const set = this.#groups[group] ?? fail(`${pipeline.title} needs a bind group; call setBindGroup(${group}, ...)`);
      checkGroupFits(set.group, wanted, group, pipeline);
      for (const [i, entry] of wanted.entries.entries()) uses.push({ group, entry, bound: set.resources[i] });
    }
    return uses;
  }

  #immediatesFor(pipeline: GPUComputePipeline): Uint8Array | undefined {
    const { immediates } = pipeline.entry;
    if (!immediates) return undefined;
    const unset = immediates.words.find((word) => !this.#immediates?.isSet[word]);
    if (unset !== undefined)
      fail(`${pipeline.title} has immediate data at offset ${4 * unset}; call setImmediates for it`);
    return this.#immediates?.bytes.slice();
  }

  /** `readGroups` is called when the dispatch's turn has come. */
  #dispatch(readGroups: () => Triple, indirect?: GPUBuffer): void {
    const pipeline = this.#pipeline ?? fail('the pass has no pipeline; call setPipeline first');
    const uses = this.#usesOf(pipeline);
    checkUsageScope(uses, indirect);
    const { kernel, entry } = pipeline;
    const given = entry.resources.map(({ name, group, binding, type }) => {
      const { bound } = uses.find((use) => use.group === group && use.entry.binding === binding) as Use;
      if (bound instanceof BufferRange && type.kind === 'buffer' && bound.size < type.leastBytes)
        fail(`${bound.size} bytes of ${bound.title} are bound to '${name}', which needs at least ${type.leastBytes}`);
      return bound;
    });
    const push = this.#immediatesFor(pipeline);
    this.recording.add(() => {
      const groups = readGroups();
      if (groups.includes(0)) return undefined;
      const bindings: Record<string, KernelResource> = {};
      for (const [i, bound] of given.entries()) bindings[kernel.keys[i]] = forKernel(bound);
      return kernel.dispatch({ groups, bindings, push });
    });
  }

  dispatchWorkgroups(x: number, y = 1, z = 1): undefined {
    const groups = [uint32(x, 'workgroupCountX'), uint32(y, 'workgroupCountY'), uint32(z, 'workgroupCountZ')] as const;
    this.encode('dispatchWorkgroups', () => {
      this.device.checkLimit('maxComputeWorkgroupsPerDimension', Math.max(...groups), 'a count of workgroups');
      this.#dispatch(() => groups);
    });
  }

  dispatchWorkgroupsIndirect(indirectBuffer: GPUBuffer, indirectOffset: number): undefined {
    const buffer = instance(indirectBuffer, GPUBuffer, 'indirectBuffer');
    const offset = uint64(indirectOffset, 'indirectOffset');
    this.encode('dispatchWorkgroupsIndirect', () => {
      const most = this.device.limits.maxComputeWorkgroupsPerDimension;
      buffer.checkUse(this.device, 'INDIRECT');
      checkMultiple(offset, 4, 'the offset');
      buffer.checkRange(offset, 12);
      this.recording.resources.add(buffer);
      this.#dispatch(() => {
        const [x, y, z] = buffer.block.buffer.read(new Uint32Array(3), offset);
        return Math.max(x, y, z) > most ? [0, 0, 0] : [x, y, z];
      }, buffer);
    });
  }

  end(): undefined {
    const parent = this.#parent;
    if (this.#isNested && this.state === 'open') {
      this.state = 'ended';
      return;
    }
    if (this.state !== 'open' || parent.state !== 'locked') {
      const ended = this.state === 'open' ? parent : this;
      this.device.report('end', new Fault(`${ended.title} has already ended`));
      return;
    }
    this.state = 'ended';
    parent.state = 'open';
    const fault = this.faultAtEnd;
    if (fault) parent.invalidate(this.title, fault);
    else if (this.#stampEnd) this.recording.add(this.#stampEnd);
  }
}
