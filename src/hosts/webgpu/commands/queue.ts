import type { Device } from '../core/device.js';
import { fail, noRendering } from '../core/errors.js';
import { bytesOf, extent, instance, sequence, uint64, wordsOf } from '../core/idl.js';
import { DeviceObject } from '../core/object.js';
import { GPUBuffer } from '../resources/buffer.js';
import { checkWords, GPUCommandBuffer } from './command-encoder.js';
import type { Recording } from './encoder.js';
import { checkLinearCopy, copyTexels, readLinearLayout, readTexturePlace } from './texel-copies.js';

export class GPUQueue extends DeviceObject implements globalThis.GPUQueue {
  declare readonly __brand: 'GPUQueue';

  constructor(device: Device, descriptor: GPUQueueDescriptor | undefined) {
    super(device, 'queue', descriptor);
  }

  submit(commandBuffers: Iterable<GPUCommandBuffer>): undefined {
    const { device } = this;
    const list = sequence(commandBuffers, 'commandBuffers').map((each) =>
      instance(each, GPUCommandBuffer, 'commandBuffers'),
    );
    // Even a submit that fails uses up its command buffers.
    const recordings = list.map((commands) => {
      const { recording } = commands;
      commands.recording = undefined;
      return recording;
    });
    device.validate('submit', () => {
      for (const [i, commands] of list.entries()) {
        commands.checkUsableWith(device);
        const recording = recordings[i] ?? fail(`${commands.title} was submitted before; encode the commands again`);
        for (const resource of recording.resources) resource.checkAvailable();
      }
      for (const recording of recordings) this.#start(recording as Recording);
    });
  }

  #start({ steps, resources }: Recording): void {
    const { device } = this;
    const { timeline, host } = device;
    for (const step of steps) device.enqueue(step);
    // A test that has seen a result may be the last of a worker that is then killed.
    if (host.coverage) timeline.add(() => host.coverage?.write());
    for (const resource of resources) resource.markUsed();
    if (!host.settings.kernel.check) return;
    const end: Promise<unknown> = timeline.reached().then(() => host.unfinished.delete(end));
    host.unfinished.add(end);
  }

  onSubmittedWorkDone(): Promise<undefined> {
    return this.device.timeline.reached();
  }

  writeBuffer(
    givenBuffer: GPUBuffer,
    bufferOffset: number,
    data: GPUAllowSharedBufferSource,
    dataOffset = 0,
    size?: number,
  ): undefined {
    const [buffer, offset] = [instance(givenBuffer, GPUBuffer, 'buffer'), uint64(bufferOffset, 'bufferOffset')];
    const contents = wordsOf(data, dataOffset, size);
    this.device.validate('writeBuffer', () => {
      checkWords(this.device, buffer, 'COPY_DST', offset, contents.length);
      buffer.checkAvailable();
      buffer.receive(contents, (bytes) => buffer.block.bytes(offset, bytes.length).set(bytes));
    });
  }

  writeTexture(
    destination: GPUTexelCopyTextureInfo,
    data: GPUAllowSharedBufferSource,
    dataLayout: GPUTexelCopyBufferLayout,
    givenSize: GPUExtent3DStrict,
  ): undefined {
    const [place, contents] = [readTexturePlace(destination), bytesOf(data)];
    const [layout, size] = [readLinearLayout(dataLayout), extent(givenSize, 'size')];
    this.device.validate('writeTexture', () => {
      const { texture } = place;
      const copy = checkLinearCopy(this.device, place, 'COPY_DST', layout, contents.length, size);
      texture.checkAvailable();
      const { offset, end, pitches } = copy.linear;
      texture.receive(contents.subarray(offset, end), (bytes) =>
        copyTexels(copy, bytes, { offset: 0, pitches }, texture.block.bytes(), copy.texture),
      );
    });
  }

  copyExternalImageToTexture(): never {
    return noRendering('copyExternalImageToTexture');
  }
}
