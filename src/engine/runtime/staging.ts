// Puts what a dispatch needs in the engine's memory, and takes its results out.
import { Limit } from '../../base/limits.js';
import { Entry, Table } from '../memory-map.js';
import type { RunOptions } from '../options.js';
import { type Allocation, allocationOf, bytesOfView, EngineBuffer, liveBuffers } from './buffer.js';
import type { Kernel } from './cache.js';
import { theHeap } from './heap.js';
import { pushBytes } from './push.js';
import { type Bound, bind, bindHeap, bindSlots } from './resources.js';

/** The widest scalar, whose alignment an atomic needs. */
const SCALAR_BYTES = 8;

export class Staging {
  private readonly heap = theHeap();
  private readonly allocated: number[] = [];
  private readonly held: Allocation[] = [];
  /** The buffers that addresses can lead to come first, and then those of this dispatch. */
  private readonly lasting: readonly (Allocation | undefined)[];
  private readonly bound: Bound[] = [];
  private readonly addresses = new Map<Bound, number>();
  table = 0;
  log = 0;

  constructor(private readonly kernel: Kernel) {
    this.lasting = kernel.plan.usesAddresses ? liveBuffers.slice() : [undefined];
  }

  allocate(bytes: number): number {
    const address = this.heap.allocate(bytes);
    this.allocated.push(address);
    return address;
  }

  private numberFor(resource: Bound | undefined): number {
    return resource ? this.lasting.length + this.bound.push(resource) - 1 : 0;
  }

  private hold(allocation: Allocation): number {
    allocation.hold();
    this.held.push(allocation);
    return allocation.start;
  }

  /** Views that overlap share one copy, so that they alias in the kernel too. */
  private copyViews(views: readonly Bound[]): void {
    const viewOf = ({ storage }: Bound): ArrayBufferView => storage as ArrayBufferView;
    const sorted = views.toSorted((x, y) => viewOf(x).byteOffset - viewOf(y).byteOffset);
    for (let first = 0, next = 0; first < sorted.length; first = next) {
      const { buffer, byteOffset: start } = viewOf(sorted[first]);
      let end = start;
      do {
        const { byteOffset, byteLength } = viewOf(sorted[next++]);
        end = Math.max(end, byteOffset + byteLength);
      } while (next < sorted.length && viewOf(sorted[next]).byteOffset < end);
      const skew = next - first > 1 ? start % SCALAR_BYTES : 0;
      const address = this.allocate(skew + end - start) + skew;
      this.heap.bytes(address, end - start).set(new Uint8Array(buffer, start, end - start));
      for (const view of sorted.slice(first, next)) this.addresses.set(view, address + viewOf(view).byteOffset - start);
    }
  }

  private copyIn(): void {
    const views = new Map<ArrayBufferLike, Bound[]>();
    for (const resource of this.bound) {
      const { storage } = resource;
      if (storage instanceof EngineBuffer) this.addresses.set(resource, this.hold(allocationOf(storage)));
      else if (!views.get(storage.buffer)?.push(resource)) views.set(storage.buffer, [resource]);
    }
    for (const sharing of views.values()) this.copyViews(sharing);
  }

  /** Gives their address and their size. */
  private putWords(words: readonly number[]): number[] {
    const address = this.allocate(4 * words.length);
    this.heap.words(address, words.length).set(words);
    return [address, 4 * words.length];
  }

  /** Bytes can race if any binding writes them, unless one binding has them alone and keeps the invocations apart. */
  private canRace(start: number, size: number, owned: ReadonlySet<Bound>): boolean {
    const sharing = this.bound.filter((resource) => {
      const address = this.addresses.get(resource) as number;
      return address < start + size && start < address + resource.storage.byteLength;
    });
    if (sharing.length === 1 && owned.has(sharing[0])) return false;
    return this.kernel.plan.writesAnywhere || sharing.some(({ isWritten }) => isWritten);
  }

  private entries(owned: ReadonlySet<Bound>): number[] {
    const entry = (address: number, size: number, shape?: readonly number[]): number[] => {
      const words = new Array<number>(Entry.Bytes / 4).fill(0);
      words[Entry.Address / 4] = address;
      words[Entry.Size / 4] = size;
      if (this.kernel.checks) words[Entry.CanRace / 4] = Number(this.canRace(address, size, owned));
      if (shape) [words[Entry.Shape / 4]] = this.putWords(shape);
      return words;
    };
    return [
      ...this.lasting.flatMap((allocation) =>
        allocation ? entry(this.hold(allocation), allocation.size) : entry(0, 0),
      ),
      ...this.bound.flatMap((resource) =>
        entry(this.addresses.get(resource) as number, resource.storage.byteLength, resource.shape),
      ),
    ];
  }

  /** Everything is checked before anything is copied. */
  load({ groups, bindings, resourceHeap, push }: RunOptions): void {
    const { kernel, heap } = this;
    const { plan } = kernel;
    const inSlots = bindSlots(kernel, bindings);
    const isRow = groups[1] * groups[2] === 1 && groups[0] * kernel.invocations <= 2 ** 32;
    const owned = new Set(inSlots.filter((_, i) => isRow && kernel.checks?.owned.has(plan.slots[i].variable)).flat());
    const slots = inSlots.map((resources) => resources.map((resource) => this.numberFor(resource)));
    const descriptors = bindHeap(kernel, resourceHeap).map((resource) => this.numberFor(resource));
    const pushed = pushBytes(kernel, push, (storage, name) => {
      const resource = bind(storage, plan.writesAnywhere, () => name);
      return storage instanceof EngineBuffer ? storage.address : BigInt(this.numberFor(resource)) << 32n;
    });
    this.copyIn();
    this.table = this.allocate(plan.tableBytes);
    const set = (offset: number, words: readonly number[]): void =>
      heap.words(this.table + offset, words.length).set(words);
    set(Table.GroupCounts, groups);
    set(Table.Entries, this.putWords(this.entries(owned)));
    set(Table.Heap, this.putWords(descriptors));
    for (const [i, { at }] of plan.slots.entries()) set(at, this.putWords(slots[i]));
    for (const { at, words } of plan.constants) set(at, words);
    if (plan.push) heap.bytes(this.table + plan.push.at, pushed.length).set(pushed);
    if (plan.printSites.length === 0) return;
    this.log = this.allocate(Limit.PrintedBytes);
    heap.bytes(this.log, Limit.PrintedBytes).fill(0);
    set(Table.Log, [this.log, Limit.PrintedBytes]);
  }

  copyOut(): void {
    for (const [{ storage, isWritten }, address] of this.addresses)
      if (isWritten && !(storage instanceof EngineBuffer))
        bytesOfView(storage).set(this.heap.bytes(address, storage.byteLength));
  }

  release(): void {
    for (const address of this.allocated) this.heap.free(address);
    for (const allocation of this.held) allocation.release();
  }
}
