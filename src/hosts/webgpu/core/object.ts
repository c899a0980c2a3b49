// What all of a device's objects have in common. One that fails validation is still made, but is invalid, and so is
// whatever is made from it.
import type { Device } from './device.js';
import { Fault, fail, faultOf } from './errors.js';
import type { Block } from './memory.js';

export abstract class DeviceObject implements GPUObjectBase {
  /** Why it is invalid. */
  fault: Fault | undefined = undefined;
  readonly #device: Device;
  readonly #noun: string;
  #label: string;

  constructor(device: Device, noun: string, descriptor: GPUObjectDescriptorBase | undefined) {
    this.#device = device;
    this.#noun = noun;
    this.#label = `${descriptor?.label ?? ''}`;
  }

  get device(): Device {
    return this.#device;
  }

  get label(): string {
    return this.#label;
  }

  set label(text: string) {
    this.#label = `${text}`;
  }

  /** How messages name it. */
  get title(): string {
    return this.#label ? `the ${this.#noun} '${this.#label}'` : `an unlabelled ${this.#noun}`;
  }

  /** Runs the steps of its creation, and reports a fault. */
  protected initialise(call: string, steps: () => void): void {
    const { device } = this;
    this.fault = device.loss ? new Fault('its device is lost') : faultOf(steps);
    if (this.fault) device.report(this.#label ? `${call} for '${this.#label}'` : call, this.fault);
  }

  checkUsableWith(device: Device): void {
    if (this.fault) fail(`${this.title} is invalid, because ${this.fault.message}`);
    if (this.#device !== device) fail(`${this.title} belongs to another device`);
  }
}

/** A buffer, a texture or a query set: an object with memory, which can be destroyed. */
export abstract class Resource extends DeviceObject {
  #block: Block | undefined;
  #isDestroyed = false;
  /** The number of the last step on the timeline that uses it. */
  #lastUse = 0;

  /** Of a valid resource. */
  get block(): Block {
    return this.#block as Block;
  }

  protected allocate(bytes: number): void {
    this.#block = this.device.memory.allocate(this, bytes);
  }

  /** Notes that the work which is now on the timeline uses it. */
  markUsed(): void {
    this.#lastUse = this.device.timeline.latest;
  }

  /** Whether the queue may use it now. */
  checkAvailable(): void {
    if (this.#isDestroyed) fail(`${this.title} has been destroyed`);
  }

  /** Writes a program's bytes at once if no work is waiting to use it. Otherwise a copy of them waits for its turn. */
  receive(bytes: Uint8Array, write: (bytes: Uint8Array) => void): void {
    const { device } = this;
    if (device.loss) return;
    if (device.timeline.hasPassed(this.#lastUse)) {
      write(bytes);
      return;
    }
    const copy = bytes.slice();
    device.enqueue(() => write(copy));
    this.markUsed();
  }

  destroy(): undefined {
    this.#isDestroyed = true;
    this.device.timeline.after(this.#lastUse, () => this.#block?.free());
  }
}
