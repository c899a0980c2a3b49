// Puts what a dispatch needs in the engine's memory, and takes its results out.
import { Limit } from '../../base/limits.js';
import { Entry, Table } from '../memory-map.js';
import type { RunOptions, Storage } from '../options.js';
import { type Allocation, allocationOf, bytesOfView, EngineBuffer, liveBuffers } from './buffer.js';
import type { Kernel } from './cache.js';
import { type Cluster, clustersOf, startOf } from './clusters.js';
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
  private readonly addresses = new Map<Storage, number>();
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

  /** Gives the address of its first byte. */
  private place({ owner, start, end, members }: Cluster): number {
    if (owner instanceof EngineBuffer) return this.hold(allocationOf(owner));
    // Each of several views keeps the alignment that it had.
    const skew = members.length > 1 ? start % SCALAR_BYTES : 0;
    const address = this.allocate(skew + end - start) + skew;
    this.heap.bytes(address, end - start).set(new Uint8Array(owner, start, end - start));
    return address;
  }

  private copyIn(): void {
    for (const cluster of clustersOf(this.bound.map(({ storage }) => storage))) {
      const origin = this.place(cluster) - cluster.start;
      for (const member of cluster.members) this.addresses.set(member, origin + startOf(member));
    }
  }

  private addressOf({ storage }: Bound): number {
    return this.addresses.get(storage) as number;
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
      const address = this.addressOf(resource);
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
      ...this.bound.flatMap((resource) => entry(this.addressOf(resource), resource.storage.byteLength, resource.shape)),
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
    for (const resource of this.bound) {
      const { storage, isWritten } = resource;
      if (isWritten && !(storage instanceof EngineBuffer))
        bytesOfView(storage).set(this.heap.bytes(this.addressOf(resource), storage.byteLength));
    }
  }

  release(): void {
    for (const address of this.allocated) this.heap.free(address);
    for (const allocation of this.held) allocation.release();
  }
}
