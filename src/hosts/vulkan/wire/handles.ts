// The objects that one program has, by their handles.
import { check } from '../../../base/checks.js';
import { HANDLE_BYTES, writeSize } from './layouts.js';
import type { Greeting, Reply } from './messages.js';

/** The loader expects this behind the handle of an instance, a device, a queue or a command buffer. */
export const LOADER_MAGIC = 0x01cdc0de;

/** No slot has an address this high. */
const FIRST_NUMBER = 2 ** 50;

export class VulkanObject {
  /** What `vkSetDebugUtilsObjectNameEXT` has called it. */
  name = '';
  isDestroyed = false;
  /** If this is set, the handle points to a word of the program's that starts with this value. */
  readonly slotValue: number | undefined;
  /** From when the program is first given its handle. */
  entry: { readonly handles: Handles; readonly handle: number; readonly type: string } | undefined;

  destroy(): void {
    if (this.isDestroyed) return;
    this.isDestroyed = true;
    this.entry?.handles.forget(this.entry.handle);
    this.release();
  }

  /** Frees what it holds. */
  protected release(): void {}
}

/** A number is never used twice, and a slot only after all the others, so a stale handle is known for one. */
export class Handles {
  private readonly objects = new Map<number, VulkanObject>();
  private nextNumber = FIRST_NUMBER;
  private nextSlot = 0;

  constructor(private readonly greeting: Greeting) {}

  private vacantSlot(): number {
    const { slots, slotCount } = this.greeting;
    check(this.objects.size < slotCount, `a program can have at most ${slotCount} objects`);
    for (;;) {
      const address = slots + HANDLE_BYTES * (this.nextSlot++ % slotCount);
      if (!this.objects.has(address)) return address;
    }
  }

  handleOf(object: VulkanObject, type: string, reply: Reply): number {
    if (object.entry) return object.entry.handle;
    const { slotValue } = object;
    const handle = slotValue === undefined ? this.nextNumber++ : this.vacantSlot();
    if (slotValue !== undefined) {
      const word = Buffer.alloc(HANDLE_BYTES);
      writeSize(word, 0, slotValue);
      reply.write(handle, word);
    }
    object.entry = { handles: this, handle, type };
    this.objects.set(handle, object);
    return handle;
  }

  find(handle: number, type?: string): VulkanObject | undefined {
    const object = this.objects.get(handle);
    return type === undefined || object?.entry?.type === type ? object : undefined;
  }

  forget(handle: number): void {
    this.objects.delete(handle);
  }

  get all(): VulkanObject[] {
    return [...this.objects.values()];
  }
}
