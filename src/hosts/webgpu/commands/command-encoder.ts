import type { Device } from '../core/device.js';
import { checkMultiple, Fault, fail, noRendering } from '../core/errors.js';
import { extent, instance, optional, uint32, uint64 } from '../core/idl.js';
import { DeviceObject, type Resource } from '../core/object.js';
import { GPUBuffer } from '../resources/buffer.js';
import { GPUQuerySet, QUERY_BYTES } from '../resources/query-set.js';
import { GPUComputePassEncoder } from './compute-pass.js';
import { Encoder, Recording } from './encoder.js';
import {
  checkBufferAlignment,
  checkLinearCopy,
  checkTextureCopy,
  copyTexels,
  readBufferPlace,
  readTexturePlace,
} from './texel-copies.js';

export class GPUCommandBuffer extends DeviceObject implements globalThis.GPUCommandBuffer {
  declare readonly __brand: 'GPUCommandBuffer';

  constructor(
    device: Device,
    descriptor: GPUCommandBufferDescriptor | undefined,
    /** The queue takes it away. */
    public recording: Recording | undefined,
  ) {
    super(device, 'command buffer', descriptor);
  }
}

export function checkWords(
  device: Device,
  buffer: GPUBuffer,
  usage: 'COPY_SRC' | 'COPY_DST',
  offset: number,
  size: number,
): void {
  buffer.checkUse(device, usage);
  checkMultiple(offset, 4, 'an offset');
  checkMultiple(size, 4, 'the size');
  buffer.checkRange(offset, size);
}

export class GPUCommandEncoder extends Encoder implements globalThis.GPUCommandEncoder {
  declare readonly __brand: 'GPUCommandEncoder';

  constructor(device: Device, descriptor: GPUCommandEncoderDescriptor | undefined) {
    super(device, 'command encoder', descriptor, new Recording());
  }

  beginComputePass(descriptor?: GPUComputePassDescriptor): GPUComputePassEncoder {
    const pass = new GPUComputePassEncoder(this, this.recording, descriptor);
    if (this.isOpenFor('beginComputePass')) this.state = 'locked';
    else pass.invalidate('beginComputePass', new Fault(`${this.title} was not open`));
    return pass;
  }

  beginRenderPass(): never {
    return noRendering('beginRenderPass');
  }

  #copyBytes(source: Resource, from: number, destination: Resource, to: number, size: number): void {
    const copy = (): void => destination.block.bytes(to, size).set(source.block.bytes(from, size));
    this.recording.add(copy, source, destination);
  }

  copyBufferToBuffer(givenSource: GPUBuffer, ...rest: unknown[]): undefined {
    // The short form has no offsets.
    const given = rest[0] instanceof GPUBuffer ? [0, rest[0], 0, rest[1]] : rest;
    const [source, from] = [instance(givenSource, GPUBuffer, 'source'), uint64(given[0], 'sourceOffset')];
    const [destination, to] = [instance(given[1], GPUBuffer, 'destination'), uint64(given[2], 'destinationOffset')];
    const size = optional(uint64, given[3], 'size') ?? Math.max(source.size - from, 0);
    this.encode('copyBufferToBuffer', () => {
      checkWords(this.device, source, 'COPY_SRC', from, size);
      checkWords(this.device, destination, 'COPY_DST', to, size);
      if (source === destination) fail(`${source.title} cannot be both the source and the destination`);
      this.#copyBytes(source, from, destination, to, size);
    });
  }

  clearBuffer(givenBuffer: GPUBuffer, givenOffset = 0, givenSize?: number): undefined {
    const [buffer, offset] = [instance(givenBuffer, GPUBuffer, 'buffer'), uint64(givenOffset, 'offset')];
    const size = optional(uint64, givenSize, 'size') ?? Math.max(buffer.size - offset, 0);
    this.encode('clearBuffer', () => {
      checkWords(this.device, buffer, 'COPY_DST', offset, size);
      this.recording.add(() => void buffer.block.bytes(offset, size).fill(0), buffer);
    });
  }

  copyBufferToTexture(
    source: GPUTexelCopyBufferInfo,
    destination: GPUTexelCopyTextureInfo,
    copySize: GPUExtent3DStrict,
  ): undefined {
    const [from, to, size] = [readBufferPlace(source), readTexturePlace(destination), extent(copySize, 'copySize')];
    this.encode('copyBufferToTexture', () => {
      const [{ buffer }, { texture }] = [from, to];
      buffer.checkUse(this.device, 'COPY_SRC');
      const copy = checkLinearCopy(this.device, to, 'COPY_DST', from, buffer.size, size);
      checkBufferAlignment(from, to);
      const step = (): void => copyTexels(copy, buffer.block.bytes(), copy.linear, texture.block.bytes(), copy.texture);
      this.recording.add(step, buffer, texture);
    });
  }

  copyTextureToBuffer(
    source: GPUTexelCopyTextureInfo,
    destination: GPUTexelCopyBufferInfo,
    copySize: GPUExtent3DStrict,
  ): undefined {
    const [from, to, size] = [readTexturePlace(source), readBufferPlace(destination), extent(copySize, 'copySize')];
    this.encode('copyTextureToBuffer', () => {
      const [{ texture }, { buffer }] = [from, to];
      buffer.checkUse(this.device, 'COPY_DST');
      const copy = checkLinearCopy(this.device, from, 'COPY_SRC', to, buffer.size, size);
      checkBufferAlignment(to, from);
      const step = (): void => copyTexels(copy, texture.block.bytes(), copy.texture, buffer.block.bytes(), copy.linear);
      this.recording.add(step, texture, buffer);
    });
  }

  copyTextureToTexture(
    source: GPUTexelCopyTextureInfo,
    destination: GPUTexelCopyTextureInfo,
    copySize: GPUExtent3DStrict,
  ): undefined {
    const [from, to, size] = [readTexturePlace(source), readTexturePlace(destination), extent(copySize, 'copySize')];
    this.encode('copyTextureToTexture', () => {
      const copy = checkTextureCopy(this.device, from, to, size);
      const step = (): void =>
        copyTexels(copy, from.texture.block.bytes(), copy.from, to.texture.block.bytes(), copy.to);
      this.recording.add(step, from.texture, to.texture);
    });
  }

  resolveQuerySet(
    givenSet: GPUQuerySet,
    firstQuery: number,
    queryCount: number,
    destination: GPUBuffer,
    destinationOffset: number,
  ): undefined {
    const querySet = instance(givenSet, GPUQuerySet, 'querySet');
    const [first, count] = [uint32(firstQuery, 'firstQuery'), uint32(queryCount, 'queryCount')];
    const buffer = instance(destination, GPUBuffer, 'destination');
    const offset = uint64(destinationOffset, 'destinationOffset');
    this.encode('resolveQuerySet', () => {
      querySet.checkUsableWith(this.device);
      if (first + Math.max(count, 1) > querySet.count)
        fail(`${querySet.title} has a count of ${querySet.count}, too few for ${count} from number ${first}`);
      buffer.checkUse(this.device, 'QUERY_RESOLVE');
      checkMultiple(offset, 256, 'the offset');
      buffer.checkRange(offset, count * QUERY_BYTES);
      this.#copyBytes(querySet, first * QUERY_BYTES, buffer, offset, count * QUERY_BYTES);
    });
  }

  finish(descriptor?: GPUCommandBufferDescriptor): GPUCommandBuffer {
    const commands = new GPUCommandBuffer(this.device, descriptor, this.recording);
    if (this.state === 'open') commands.fault = this.faultAtEnd;
    else
      commands.fault = new Fault(
        this.state === 'ended' ? 'it was finished before' : 'a pass is still open; call its end() first',
      );
    if (commands.fault) this.device.report(this.label ? `finish of '${this.label}'` : 'finish', commands.fault);
    this.state = 'ended';
    this.recording = new Recording();
    return commands;
  }
}
