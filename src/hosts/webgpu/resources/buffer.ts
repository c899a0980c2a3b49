import { Limit } from '../../../base/limits.js';
import { nextTurn } from '../../../base/next-turn.js';
import { BufferUsage, checkKnownFlags, MapMode } from '../core/constants.js';
import type { Device } from '../core/device.js';
import { checkMultiple, fail, faultOf } from '../core/errors.js';
import { operationError, optional, uint32, uint64 } from '../core/idl.js';
import { Resource } from '../core/object.js';

/** The engine's memory is shared and cannot be detached, so a program is given copies of its ranges. */
interface Mapping {
  readonly mode: number;
  readonly start: number;
  readonly end: number;
  readonly ranges: { readonly start: number; readonly end: number; readonly copy: ArrayBuffer }[];
}

/** A buffer that can be mapped has only one other use. */
const PARTNERS = [
  ['MAP_READ', 'COPY_DST'],
  ['MAP_WRITE', 'COPY_SRC'],
] as const;

/** A range keeps its buffer alive, so that destroying the device still detaches it. */
const owners = new WeakMap<ArrayBuffer, GPUBuffer>();

function detach(buffer: ArrayBuffer & { transfer?(length: number): unknown }): void {
  if (buffer.transfer) buffer.transfer(0);
  else globalThis.structuredClone?.(buffer, { transfer: [buffer] });
}

const abortError = (message: string): DOMException => new DOMException(message, 'AbortError');

export class GPUBuffer extends Resource implements globalThis.GPUBuffer {
  declare readonly __brand: 'GPUBuffer';
  readonly size: number;
  readonly usage: number;
  #mapping: Mapping | undefined;
  /** Rejects the promise of a `mapAsync` that has not settled. */
  #rejectMap: ((reason: unknown) => void) | undefined;
  /** From a valid request to map it until `unmap`, the queue may not use it. */
  #isClaimed = false;

  constructor(device: Device, descriptor: GPUBufferDescriptor) {
    super(device, 'buffer', descriptor);
    const size = uint64(descriptor.size, 'size');
    const usage = uint32(descriptor.usage, 'usage');
    this.size = size;
    this.usage = usage;
    if (descriptor.mappedAtCreation) {
      if (size % 4 !== 0) throw new RangeError(`the size of a mapped buffer must be a multiple of 4, not ${size}`);
      if (size > Limit.BufferBytes) throw new RangeError(`there is no room to map ${size} bytes`);
      this.#mapping = { mode: MapMode.WRITE, start: 0, end: size, ranges: [] };
      this.#claim();
    }
    this.initialise('createBuffer', () => {
      if (usage === 0) fail("'usage' needs at least one flag of GPUBufferUsage");
      checkKnownFlags(usage, BufferUsage.QUERY_RESOLVE, 'GPUBufferUsage');
      for (const [map, copy] of PARTNERS)
        if (usage & BufferUsage[map] && usage & ~(BufferUsage[map] | BufferUsage[copy]))
          fail(`the usage ${map} can be combined only with ${copy}; copy through a second buffer`);
      device.checkLimit('maxBufferSize', size, 'the size');
      this.allocate(size);
    });
  }

  get mapState(): GPUBufferMapState {
    return this.#mapping ? 'mapped' : this.#rejectMap ? 'pending' : 'unmapped';
  }

  /** Whether a call of this device can use the buffer in this way. */
  checkUse(device: Device, usage: keyof typeof BufferUsage): void {
    this.checkUsableWith(device);
    if (!(this.usage & BufferUsage[usage])) fail(`${this.title} needs GPUBufferUsage.${usage} in its usage`);
  }

  checkRange(offset: number, size: number): void {
    if (offset + size > this.size)
      fail(`${size} bytes from offset ${offset} do not fit in ${this.title}, which has ${this.size}`);
  }

  override checkAvailable(): void {
    super.checkAvailable();
    if (this.#isClaimed) fail(`${this.title} is ${this.#mapping ? '' : 'being '}mapped; call unmap() first`);
  }

  #claim(): void {
    this.#isClaimed = true;
    this.device.mapped.add(this);
  }

  #checkMap(mode: number, offset: number, size: number): void {
    if (mode !== MapMode.READ && mode !== MapMode.WRITE) fail('the mode must be GPUMapMode.READ or GPUMapMode.WRITE');
    this.checkUse(this.device, mode === MapMode.READ ? 'MAP_READ' : 'MAP_WRITE');
    this.checkAvailable();
    checkMultiple(offset, 8, 'the offset');
    checkMultiple(size, 4, 'the size');
    this.checkRange(offset, size);
  }

  mapAsync(givenMode: number, givenOffset = 0, givenSize?: number): Promise<undefined> {
    return new Promise((resolve, reject) => {
      const { device } = this;
      const [mode, start] = [uint32(givenMode, 'mode'), uint64(givenOffset, 'offset')];
      const size = optional(uint64, givenSize, 'size') ?? Math.max(this.size - start, 0);
      if (this.#rejectMap) throw operationError(`${this.title} is already being mapped; await that, or call unmap()`);
      const fault = faultOf(() => this.#checkMap(mode, start, size));
      if (fault) device.report('mapAsync', fault);
      else this.#claim();
      this.#rejectMap = reject;
      const settle = (): void => {
        if (this.#rejectMap !== reject) return;
        this.#rejectMap = undefined;
        if (device.loss) reject(abortError(`${this.title} cannot be mapped on a lost device: ${device.loss.message}`));
        else if (fault) reject(operationError(fault.message));
        else {
          this.#mapping = { mode, start, end: start + size, ranges: [] };
          resolve(undefined);
        }
      };
      // A refusal comes from the device, and so in a later task.
      device.timeline.add(fault ? () => nextTurn().then(settle) : settle);
    });
  }

  getMappedRange(givenOffset = 0, givenSize?: number): ArrayBuffer {
    const start = uint64(givenOffset, 'offset');
    const size = optional(uint64, givenSize, 'size') ?? Math.max(this.size - start, 0);
    const [mapping, end] = [this.#mapping, start + size];
    if (!mapping) throw operationError(`${this.title} is not mapped; await mapAsync() first`);
    if (start % 8 !== 0 || size % 4 !== 0)
      throw operationError(`the offset must be a multiple of 8 and the size of 4, not ${start} and ${size}`);
    if (start < mapping.start || end > mapping.end)
      throw operationError(`only the bytes from ${mapping.start} to ${mapping.end} of ${this.title} are mapped`);
    if (mapping.ranges.some((other) => start < other.end && other.start < end))
      throw operationError(`the bytes from ${start} to ${end} of ${this.title} overlap a range that was got before`);
    const copy = new ArrayBuffer(size);
    if (!this.fault) new Uint8Array(copy).set(this.block.bytes(start, size));
    mapping.ranges.push({ start, end, copy });
    owners.set(copy, this);
    return copy;
  }

  unmap(): undefined {
    this.#rejectMap?.(abortError(`${this.title} was unmapped or destroyed before its mapping was ready`));
    for (const { start, end, copy } of this.#mapping?.ranges ?? []) {
      // The program may have transferred it.
      if (copy.byteLength !== end - start) continue;
      if (this.#mapping?.mode === MapMode.WRITE && !this.fault)
        this.block.bytes(start, end - start).set(new Uint8Array(copy));
      detach(copy);
      owners.delete(copy);
    }
    this.#rejectMap = this.#mapping = undefined;
    this.#isClaimed = false;
    this.device.mapped.delete(this);
  }

  override destroy(): undefined {
    this.unmap();
    super.destroy();
  }
}
