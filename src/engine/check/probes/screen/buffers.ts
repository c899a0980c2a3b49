// Screens buffers for races, on all threads at once.
//
// It proves only the usual cases: whatever is written is touched by one invocation alone, or by atomics alone, or is
// given one value by several invocations of a workgroup. Each granule has a word for its writer and one for its reader,
// which may say "many". An access first claims its own word with an atomic exchange and then looks at the other, so of
// two that race, at least one sees the other.
import { Decoration } from '../../../../spirv/generated/enums.js';
import type { Builder } from '../../../ir/builder.js';
import { AtomicKind, Memory, Repr, type Value } from '../../../ir/nodes.js';
import { entryWord, locationOf, offsetOf } from '../../../lower/access.js';
import type { Lowering } from '../../../lower/lowering.js';
import { tableWord } from '../../../lower/workgroup.js';
import { Entry, Table } from '../../../memory-map.js';
import { ScopeLevel } from '../../races/model.js';
import { AccessKind } from '../../run/sites.js';
import type { AccessEvent } from '../access-event.js';
import type { Probes } from '../probes.js';
import { accessorScope } from '../race-facts.js';
import { offer, offeredBy } from './offers.js';
import { phasesOf } from './phases.js';

/** No invocation has these numbers. */
const [MANY, ATOMICS] = [-1, -2];
/** Beside a writer's number: that it has written the granule twice, or that others have written the same value. */
const [REWRITTEN, JOINED] = [2 ** 29, 2 ** 30];

/** Invocations are counted over the whole dispatch, from 1. */
function firstNumber({ b, workgroup }: Lowering): Value {
  const [x, y, z] = b.group;
  const [columns, rows] = [0, 4].map((offset) => tableWord(b, Table.GroupCounts + offset));
  return b.add(b.mul(b.add(b.mul(b.add(b.mul(z, rows), y), columns), x), workgroup.invocations), 1);
}

/** The screen's work for one granule of one access. */
class Granule {
  private readonly b: Builder;
  private readonly reader: Value;
  private readonly own: Value;

  constructor(
    private readonly p: Probes,
    private readonly event: AccessEvent,
    private readonly writer: Value,
    /** Idle lanes load too, and their addresses may be anything. */
    private readonly hasRecords: Value,
  ) {
    const { l } = p;
    const { b } = l;
    this.b = b;
    this.reader = b.add(writer, tableWord(b, Table.Readers));
    if (event.atomicity) this.own = b.i32(ATOMICS);
    else this.own = accessorScope(l) === ScopeLevel.Invocation ? b.add(firstNumber(l), b.invocation) : b.i32(MANY);
  }

  private load(word: Value): Value {
    return this.b.load(Repr.I32, { ...this.b.at(word), guard: this.hasRecords });
  }

  private claim(word: Value, by: Value): Value {
    return this.b.atomic(AtomicKind.Exchange, this.b.at(word), 4, by);
  }

  /** Whoever loads or stores a matrix is not known, and so is never the same as before. */
  private isOther(found: Value): Value {
    const { b, own } = this;
    const isOwn = own.isConstant ? b.and(b.eq(found, own), b.ne(own, MANY)) : b.eq(b.and(found, ~REWRITTEN), own);
    return b.and(b.ne(found, 0), b.not(isOwn));
  }

  read(): void {
    const { b, own, reader } = this;
    const last = this.load(reader);
    b.when(b.and(b.ne(last, own), b.ne(last, MANY)), () => {
      const found = this.claim(reader, own);
      if (!own.isConstant) b.when(this.isOther(found), () => this.claim(reader, b.i32(MANY)));
    });
    this.p.suspectRace(this.isOther(this.load(this.writer)));
  }

  /** Whether a store repeats what its own workgroup has stored: in earlier instructions, and in the lane before it. */
  private repeats(before: Value, found: Value, bits: Value): Value {
    const { b, p } = this;
    const { pointer, guard, bytes } = this.event;
    const held = b.load(bits.repr, { ...locationOf(p.l, pointer, guard), memory: Memory.Common }, bytes);
    const isAsHeld = b.or(b.eq(before, 0), b.and(b.eq(held, bits), b.eq(b.and(before, REWRITTEN), 0)));
    const other = b.sub(b.and(found, ~JOINED), firstNumber(p.l));
    const isAsOther = b.or(b.eq(found, before), b.eq(offeredBy(p, other, bits.repr), bits));
    return b.and(b.ltU(other, p.l.workgroup.invocations), b.and(isAsHeld, isAsOther));
  }

  private store(before: Value, bits: Value): void {
    const { b, p, own, writer } = this;
    const found = this.claim(writer, own);
    b.when(b.ne(found, 0), () => {
      const isOwn = b.eq(found, own);
      p.suspectRace(b.not(b.or(isOwn, this.repeats(before, found, bits))));
      const since = this.claim(writer, b.or(own, b.select(isOwn, REWRITTEN, JOINED)));
      p.suspectRace(b.and(isOwn, b.ne(since, own)));
    });
  }

  /** A plain store has its `bits`. */
  write(bits: Value | undefined): void {
    const { b, p, own, writer, reader } = this;
    const before = this.load(writer);
    if (bits && !own.isConstant) b.when(b.ne(before, b.or(own, REWRITTEN)), () => this.store(before, bits));
    else b.when(b.or(b.ne(before, own), b.eq(own, MANY)), () => p.suspectRace(this.isOther(this.claim(writer, own))));
    b.when(b.ne(tableWord(b, Table.Readers), 0), () => p.suspectRace(this.isOther(this.load(reader))));
  }
}

export function screenBuffer(p: Probes, event: AccessEvent): void {
  const { l } = p;
  const { b } = l;
  const { pointer, guard, bytes, kind, atomicity } = event;
  const { buffer } = pointer.extent;
  const variable = pointer.extent.variable?.decoration(Decoration.Binding) && pointer.extent.variable;
  const phases = l.memo(phasesOf);
  if (kind === AccessKind.Read) {
    const isWatched = p.options.hasAliases || phases.mayWrite(variable);
    p.noteRead(variable?.result ?? 0, isWatched);
    if (!isWatched) return;
  }
  if (atomicity && atomicity.semantics.scope < ScopeLevel.Device) p.suspectRace(b.bool(true));
  const granule = phases.bufferGranule;
  const scale = 4 / granule;
  const writers = entryWord(l, buffer as Value, Entry.CanRace);
  b.when(b.ne(writers, 0), () =>
    b.when(guard, () => {
      const offset =
        bytes >= granule ? offsetOf(l, pointer, scale) : b.mul(b.and(offsetOf(l, pointer), -granule), scale);
      const bits = kind === AccessKind.Write ? offer(p, event.value as Value) : undefined;
      for (let at = 0; at < bytes * scale; at += 4) {
        const records = new Granule(p, event, b.add(b.add(writers, offset), at), b.and(b.ne(writers, 0), guard));
        if (kind === AccessKind.Read) records.read();
        else records.write(bits);
      }
    }),
  );
}
