// Puts what a dispatch needs in the engine's memory, and takes its results out.
import { check } from '../../base/checks.js';
import { Limit } from '../../base/limits.js';
import { allocationOf, bytesOfView, EngineBuffer, SCALAR_BYTES, type Storage } from '../../job/buffer.js';
import { bytesOfCluster, type Cluster, clustersOf } from '../../job/clusters.js';
import type { Job } from '../../job/job.js';
import { withAddresses } from '../../job/push.js';
import type { Bound } from '../../job/resources.js';
import type { Turn } from '../../job/turns.js';
import { Stage, Suspicion } from '../check/stage.js';
import type { Plan } from '../lower/plan.js';
import { Entry, Table } from '../memory-map.js';
import type { Buffers, HeapAllocation } from './buffers.js';
import type { Heap } from './heap.js';
import type { Program } from './program.js';
import type { Reach } from './reach.js';

const NO_BUFFERS = [undefined];

/** What a checked kernel is told about the buffers that can race. */
export interface RaceRecords {
  readonly readersDistance: number;
  /** For `Entry.CanRace`. */
  recordsAt(address: number, size: number): number;
}

export class Staging {
  table = 0;
  log = 0;
  readonly heap: Heap;
  private readonly allocated: number[] = [];
  private readonly held: HeapAllocation[] = [];
  /** The buffers that addresses can lead to. The job's resources are numbered after them. */
  private readonly lasting: readonly (HeapAllocation | undefined)[];
  private readonly addresses = new Map<Storage, number>();
  /** The arrays that have yet to be copied in. */
  private uncopied: Cluster[] = [];
  /** Where the next list goes, after the table. */
  private end = 0;
  private isScreen = false;
  /** Where each frame has the marks of coverage. */
  private readonly marks: number[] = [];

  constructor(
    private readonly buffers: Buffers,
    /** It has a slot for each of the job's. */
    readonly reach: Reach,
    private readonly job: Job,
    /** Of its images and samplers. */
    private readonly records?: ReadonlyMap<Bound, readonly number[]>,
  ) {
    this.heap = buffers.heap;
    this.lasting = reach.usesAddresses ? buffers.live.slice() : NO_BUFFERS;
  }

  allocate(bytes: number): number {
    const address = this.heap.allocate(bytes);
    this.allocated.push(address);
    return address;
  }

  /** One for each thread. */
  allocateFrame({ frameBytes, coverage }: Plan): number {
    const frame = this.allocate(frameBytes);
    if (!coverage) return frame;
    this.heap.bytes.fill(0, frame + coverage.start, frame + coverage.start + coverage.map.pointCount);
    this.marks.push(frame + coverage.start);
    return frame;
  }

  /** A byte for each of so many points of coverage, which is 1 if any thread has reached it. */
  reached(pointCount: number): Uint8Array {
    const { bytes } = this.heap;
    const reached = new Uint8Array(pointCount);
    for (const start of this.marks) for (let i = 0; i < pointCount; i++) reached[i] |= bytes[start + i];
    return reached;
  }

  private hold(allocation: HeapAllocation): number {
    check(allocation.buffers === this.buffers, 'a buffer belongs to another engine');
    allocation.hold();
    this.held.push(allocation);
    return allocation.start;
  }

  private copyIn(cluster: Cluster): void {
    const { start, end, members } = cluster;
    // Each of several views keeps the alignment that it had.
    const skew = members.length > 1 ? start % SCALAR_BYTES : 0;
    const address = this.allocate(skew + end - start) + skew;
    this.heap.bytes.set(bytesOfCluster(cluster), address);
    for (const member of members) this.addresses.set(member, address + member.byteOffset - start);
  }

  /** At the call: holds the engine's buffers, and copies the arrays that no earlier dispatch has yet to write. */
  gather(turn: Turn): void {
    const arrays: Storage[] = [];
    for (const allocation of this.lasting) if (allocation) this.hold(allocation);
    for (const { storage } of this.job.resources) {
      if (!(storage instanceof EngineBuffer)) arrays.push(storage);
      else this.addresses.set(storage, this.hold(allocationOf(storage) as HeapAllocation) + storage.byteOffset);
    }
    if (arrays.length === 0) return;
    for (const cluster of clustersOf(arrays)) {
      if (turn.waitsFor(cluster.owner)) this.uncopied.push(cluster);
      else this.copyIn(cluster);
    }
  }

  addressOf({ storage }: Pick<Bound, 'storage'>): number {
    return this.addresses.get(storage) as number;
  }

  /** All the bytes that the kernel can reach. Those that only an address leads to have no resource. */
  spans(): { start: number; size: number; resource?: Bound }[] {
    const bound = this.job.resources.map((resource) => ({
      start: this.addressOf(resource),
      size: resource.storage.byteLength,
      resource,
    }));
    return [...bound, ...this.lasting.flatMap((own) => (own ? { start: own.start, size: own.size } : []))];
  }

  /** Makes room for a list, and has the span at `offset` in the table name it. Gives the index of its first word. */
  private list(offset: number, length: number): number {
    const start = this.end;
    this.heap.words[(this.table + offset) >>> 2] = start;
    this.heap.words[((this.table + offset) >>> 2) + 1] = 4 * length;
    this.end += 4 * length;
    return start >>> 2;
  }

  /** The words that an entry leads to. */
  private shapeOf(resource: Bound): readonly number[] | undefined {
    return resource.shape ?? this.records?.get(resource);
  }

  private writeEntries(races: RaceRecords | undefined): void {
    const { lasting, job } = this;
    const { words } = this.heap;
    let at = this.list(Table.Entries, ((lasting.length + job.resources.length) * Entry.Bytes) / 4);
    const write = (address: number, size: number, shape?: readonly number[]): void => {
      words[at + Entry.Address / 4] = address;
      words[at + Entry.Size / 4] = size;
      words[at + Entry.Shape / 4] = shape ? this.end : 0;
      words[at + Entry.CanRace / 4] = races?.recordsAt(address, size) ?? 0;
      at += Entry.Bytes / 4;
      if (!shape) return;
      words.set(shape, this.end >>> 2);
      this.end += 4 * shape.length;
    };
    for (const allocation of lasting) write(allocation?.start ?? 0, allocation?.size ?? 0);
    for (const resource of job.resources)
      write(this.addressOf(resource), resource.storage.byteLength, this.shapeOf(resource));
  }

  /** The job lists its resources in this order too. */
  private writeDescriptors(plan: Plan): void {
    const { job, heap } = this;
    const { slots } = this.reach;
    let number = this.lasting.length;
    const write = (offset: number, resources: readonly (Bound | undefined)[]): void => {
      const at = this.list(offset, resources.length);
      for (let i = 0; i < resources.length; i++) heap.words[at + i] = resources[i] ? number++ : 0;
    };
    for (let i = 0; i < slots.length; i++) {
      const slot = plan.slots === slots ? slots[i] : plan.slots.find(({ variable }) => variable === slots[i].variable);
      if (slot) write(slot.at, job.slots[i]);
      else number += job.slots[i].length;
    }
    write(Table.Heap, job.heap);
    write(Table.SamplerHeap, job.samplerHeap);
    const pushed = withAddresses(job.push, ({ resource: { storage } }) => {
      const own = BigInt(number++) << 32n;
      return storage instanceof EngineBuffer ? storage.address : own;
    });
    if (!plan.push) return;
    const start = this.table + plan.push.at;
    if (pushed.length < plan.push.bytes) heap.bytes.fill(0, start, start + plan.push.bytes);
    heap.bytes.set(pushed, start);
  }

  /** Once the dispatch's turn has come. */
  load(): void {
    for (const cluster of this.uncopied) this.copyIn(cluster);
  }

  /** For any form of the kernel that stays within the reach. */
  writeTable({ plan, variant }: Program, races?: RaceRecords): void {
    const { job, heap } = this;
    if (plan.printSites.length > 0) {
      this.log ||= this.allocate(Limit.PrintedBytes);
      heap.bytes.fill(0, this.log, this.log + Limit.PrintedBytes);
    }
    let listBytes = Entry.Bytes * this.lasting.length + 4 * (job.heap.length + job.samplerHeap.length);
    for (const resource of job.resources) listBytes += Entry.Bytes + 4 + 4 * (this.shapeOf(resource)?.length ?? 0);
    this.table = this.allocate(plan.tableBytes + listBytes);
    this.end = this.table + plan.tableBytes;
    const { words } = heap;
    const table = this.table >>> 2;
    for (let axis = 0; axis < 3; axis++) words[table + Table.GroupCounts / 4 + axis] = job.groups[axis];
    if (variant.hasBaseGroup) words.set(job.baseGroup ?? [0, 0, 0], table + Table.BaseGroup / 4);
    words[table + Table.Log / 4] = this.log;
    words[table + Table.Log / 4 + 1] = Limit.PrintedBytes;
    words[table + Table.HasStrayed / 4] = words[table + Table.Marks / 4] = 0;
    words[table + Table.Suspicions / 4 + Suspicion.Value] = words[table + Table.Suspicions / 4 + Suspicion.Race] = 0;
    words[table + Table.Readers / 4] = races?.readersDistance ?? 0;
    this.isScreen = variant.check?.stage === Stage.Screen;
    for (const constant of plan.constants) words.set(constant.words, table + constant.at / 4);
    this.writeEntries(races);
    this.writeDescriptors(plan);
  }

  /** A screen leaves stray accesses to the word that every kernel sets. */
  suspects(suspicion: Suspicion): boolean {
    const isFlagged = this.heap.words[((this.table + Table.Suspicions) >>> 2) + suspicion] !== 0;
    return isFlagged || (suspicion === Suspicion.Value && this.isScreen && this.hasStrayed);
  }

  get hasStrayed(): boolean {
    return this.heap.words[(this.table + Table.HasStrayed) >>> 2] !== 0;
  }

  copyOut(): void {
    for (const resource of this.job.resources) {
      const { storage, isWritten } = resource;
      const start = this.addressOf(resource);
      if (isWritten && !(storage instanceof EngineBuffer))
        bytesOfView(storage).set(this.heap.bytes.subarray(start, start + storage.byteLength));
    }
  }

  release(): void {
    for (let i = this.allocated.length - 1; i >= 0; i--) this.heap.free(this.allocated[i]);
    for (const allocation of this.held) allocation.release();
  }
}
