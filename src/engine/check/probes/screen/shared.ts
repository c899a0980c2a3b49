// Screens shared memory for races, in the kernel itself.
//
// Each invocation has a tag, which says who it is and how many barriers it has passed. Each granule of a variable has
// the tag of its last write and of its last read. An access is safe if those are its own, or lie behind a barrier that
// both have passed. Where accesses that are not in order have left one tag, a bit says that it stands for many, and
// then it is nobody's own. From its highest bits down, a tag has:
//
//   workgroup barriers | many subgroups | subgroup | subgroup barriers | many lanes | lane | rewritten
//
// So the highest bit in which two tags differ tells how they are ordered. A count that wraps can only raise a false
// suspicion. Writes of one value by many invocations are forgiven, unless the granule held another since the barrier.
import { Op } from '../../../../spirv/generated/enums.js';
import type { Node } from '../../../../spirv/optimize/ir/node.js';
import type { Location } from '../../../ir/builder.js';
import { Repr, type Value } from '../../../ir/nodes.js';
import { locationOf, offsetOf } from '../../../lower/access.js';
import type { Pointer } from '../../../lower/pointer.js';
import { ScopeLevel } from '../../races/model.js';
import { AccessKind } from '../../run/sites.js';
import type { AccessEvent } from '../access-event.js';
import type { Probes } from '../probes.js';
import { accessorScope, isOrderedByBarriers } from '../race-facts.js';
import { offer, offeredBy } from './offers.js';
import { phasesOf, Touch } from './phases.js';

const REWRITTEN = 1;
const SUBGROUP_BARRIER_BITS = 5;

const bitsFor = (count: number): number => Math.ceil(Math.log2(count));

export class SharedScreen {
  // The lowest bit of each field.
  private readonly manyLanes: number;
  private readonly subgroupBarrier: number;
  private readonly subgroup: number;
  private readonly manySubgroups: number;
  private readonly workgroupBarrier: number;
  /** Where in the frame each invocation has its tag. */
  private readonly tags: number;
  private readonly planes = new Map<string, number>();

  /** At the top of the kernel. */
  constructor(private readonly p: Probes) {
    const { b, plan } = p.l;
    const { subgroup, padded } = b.grid;
    this.manyLanes = 2 << bitsFor(subgroup);
    this.subgroupBarrier = 2 * this.manyLanes;
    this.subgroup = this.subgroupBarrier << (p.l.memo(phasesOf).hasSubgroupBarriers ? SUBGROUP_BARRIER_BITS : 0);
    this.manySubgroups = this.subgroup << bitsFor(padded / subgroup);
    this.workgroupBarrier = 2 * this.manySubgroups;
    this.tags = plan.inFrame(4 * padded);
    const lane = b.sub(b.invocation, b.subgroupStart);
    const who = b.add(b.mul(b.divU(b.subgroupStart, subgroup), this.subgroup), b.mul(lane, 2));
    b.store(this.ownTag, b.add(who, this.workgroupBarrier));
  }

  private at(offset: Value, start: number, guard?: Value): Location {
    const { b } = this.p.l;
    return this.p.ofRecords({ ...b.inFrame(b.add(offset, start)), guard: guard ?? b.bool(true) });
  }

  private get ownTag(): Location {
    const { b } = this.p.l;
    return this.at(b.mul(b.invocation, 4), this.tags);
  }

  passWorkgroupBarrier(): void {
    const { b } = this.p.l;
    b.store(this.ownTag, b.add(b.load(Repr.I32, this.ownTag), this.workgroupBarrier));
  }

  /** A barrier that only some of the subgroup reach is not counted. */
  passSubgroupBarrier(isWhole: Value): void {
    const { b } = this.p.l;
    const tag = b.load(Repr.I32, this.ownTag);
    const field = this.subgroup - this.subgroupBarrier;
    const next = b.or(b.and(tag, ~field), b.and(b.add(tag, this.subgroupBarrier), field));
    b.store(this.ownTag, b.select(isWhole, next, tag));
  }

  /** The places of the tags for each granule that an access touches. */
  private cells({ pointer, guard, bytes }: AccessEvent, plane: 'reads' | 'writes'): Location[] {
    const { l } = this.p;
    const { b, plan } = l;
    const phases = l.memo(phasesOf);
    const { extent } = pointer;
    const granule = phases.granuleOf(extent.variable);
    const { start, size } = phases.isSharedAsOne ? l.shared : extent;
    const key = `${plane} ${start}`;
    if (!this.planes.has(key)) this.planes.set(key, plan.zeroedInFrame((4 * size) / granule + 4));
    const own = extent.isWidened ? bytes / 2 : bytes;
    const moved: Pointer = pointer.plus(extent.start - start);
    const scale = 4 / granule;
    const offset = own >= granule ? offsetOf(l, moved, scale) : b.mul(b.and(offsetOf(l, moved), -granule), scale);
    const first = this.planes.get(key) as number;
    return Array.from({ length: Math.ceil(own / granule) }, (_, i) => this.at(offset, first + 4 * i, guard));
  }

  /** The bits for "many" that an access must add, since it is not ordered after the one that left the tag. */
  private disorder(tag: Value, own: Value, scope: ScopeLevel): Value {
    const { b } = this.p.l;
    const difference = b.xor(tag, own);
    const isWithin = (least: number, end: number): Value => b.ltU(b.sub(difference, least), end - least);
    // Any invocation of a matrix's scope may have made an earlier access by "this" one.
    const nearest = scope === ScopeLevel.Invocation ? 2 * REWRITTEN : 0;
    if (this.subgroup === this.subgroupBarrier || scope === ScopeLevel.Workgroup)
      return b.select(isWithin(nearest, this.workgroupBarrier), this.manySubgroups, 0);
    const inSubgroup = b.select(isWithin(nearest, this.subgroupBarrier), this.manyLanes, 0);
    return b.select(isWithin(this.subgroup, this.workgroupBarrier), this.manySubgroups, inSubgroup);
  }

  private manyIn(scope: ScopeLevel): number {
    return [0, this.manyLanes, this.manySubgroups][scope];
  }

  private requireOrdered(cells: readonly Location[], own: Value, scope: ScopeLevel): void {
    const { b } = this.p.l;
    for (const cell of cells) this.p.suspectRace(b.ne(this.disorder(b.load(Repr.I32, cell), own, scope), 0));
  }

  /** Lanes that run together see each other only by whose tag has stayed. Gives that tag. */
  private leave(cell: Location, tag: Value): Value {
    const { b } = this.p.l;
    b.store(cell, tag);
    return b.select(cell.guard, b.load(Repr.I32, cell), tag);
  }

  private read(event: AccessEvent, own: Value, scope: ScopeLevel): void {
    const { b } = this.p.l;
    this.requireOrdered(this.cells(event, 'writes'), own, scope);
    for (const cell of this.cells(event, 'reads')) {
      const tag = b.or(b.or(own, this.manyIn(scope)), this.disorder(b.load(Repr.I32, cell), own, scope));
      b.when(b.ne(this.leave(cell, tag), tag), () => b.store(cell, b.or(tag, this.manyLanes)));
    }
  }

  private write(event: AccessEvent, own: Value, scope: ScopeLevel): void {
    const { p } = this;
    const { l } = p;
    const { b } = l;
    const { pointer, guard, bytes, kind } = event;
    const isForgivable = kind === AccessKind.Write && scope === ScopeLevel.Invocation;
    const bits = isForgivable ? offer(p, event.value as Value) : undefined;
    for (const cell of this.cells(event, 'writes')) {
      const old = b.load(Repr.I32, cell);
      const many = this.disorder(old, own, scope);
      const isRecent = b.ltU(b.xor(old, own), this.workgroupBarrier);
      const tag = b.or(b.or(own, this.manyIn(scope)), b.select(isRecent, REWRITTEN, 0));
      const stayed = this.leave(cell, tag);
      const [isShared, hasLost] = [b.ne(many, 0), b.ne(stayed, tag)];
      if (!bits) {
        p.suspectRace(b.or(isShared, hasLost));
        continue;
      }
      b.when(b.or(isShared, hasLost), () => {
        const held = b.load(bits.repr, p.ofRecords(locationOf(l, pointer, guard)), bytes);
        p.suspectRace(b.and(isShared, b.or(b.ne(held, bits), b.ne(b.and(old, REWRITTEN), 0))));
        const winner = b.add(b.subgroupStart, b.shrU(b.and(stayed, this.manyLanes - 1), 1));
        const isOther = b.ne(offeredBy(p, winner, bits.repr), bits);
        p.suspectRace(b.and(hasLost, b.or(isOther, b.and(isRecent, b.not(isShared)))));
        b.store(cell, b.or(own, b.or(many, this.manyLanes)));
      });
    }
  }

  access(event: AccessEvent): void {
    const { p } = this;
    const { l } = p;
    const { b } = l;
    const { pointer, kind, atomicity } = event;
    const node = l.node as Node;
    const isKnown = atomicity
      ? atomicity.semantics.scope >= ScopeLevel.Workgroup
      : isOrderedByBarriers(l, pointer, kind === AccessKind.Write);
    if (!isKnown) p.suspectRace(b.bool(true));
    const beside = l.memo(phasesOf).touchesBeside(node, pointer.extent.variable);
    if (!isKnown || beside === Touch.Read || beside === Touch.Atomic) return;
    // An exchange is announced twice, for each of its outcomes.
    if (node.opcode === Op.AtomicCompareExchange && kind === AccessKind.AtomicRead) return;
    const [own, scope] = [b.load(Repr.I32, this.ownTag), accessorScope(l)];
    // Like reads, atomics do not race with each other. They can pass for reads where there are no real ones.
    if (kind === AccessKind.Read || (atomicity && !(beside & Touch.Read))) this.read(event, own, scope);
    else {
      if (beside !== Touch.Write) this.requireOrdered(this.cells(event, 'reads'), own, scope);
      this.write(event, own, scope);
    }
  }
}
