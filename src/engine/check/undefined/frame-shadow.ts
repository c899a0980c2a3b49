// The shadows of what a workgroup keeps in its frame: shared variables, locals, matrices and what subgroups exchange.
// Two copies of the frame follow it. The first has the undefined bits of each byte, and the second an origin for each
// word, which counts only where some bit is undefined.
import { Code } from '../../ir/codes.js';
import { Access, AtomicKind, isWide, Memory, Repr, type Value } from '../../ir/nodes.js';
import type { Lowering } from '../../lower/lowering.js';
import { splitWords } from '../../math/bits.js';
import { bitsOf, isInteger, partial, type Shadow, whole } from './shadows.js';
import type { Splicer } from './splicer.js';

export interface FrameLayout {
  /** From a byte of the frame to its shadow, and from there to its origin. */
  readonly distance: number;
  /** A spare word for each invocation. */
  readonly spare: number;
}

/** Once all else is in the frame. Shared variables start as zeros that no store has put there, so their shadows do too. */
export function layOutShadows({ b, plan, shared }: Lowering): FrameLayout {
  const spare = plan.inFrame(4 * b.grid.padded);
  const distance = plan.inFrame(2 * plan.frameBytes);
  for (const copy of [1, 2]) plan.zeroed.push({ start: shared.start + copy * distance, size: shared.size });
  return { distance, spare };
}

export class FrameShadow {
  constructor(
    private readonly b: Splicer,
    private readonly layout: FrameLayout,
    /** Whether no access is narrower than a word, so that an origin is zero just where the word is defined. */
    private readonly isInWords: boolean,
  ) {}

  private bitsAt({ args: [address], access }: Value): Value {
    return this.b.add(address, access.offset + this.layout.distance);
  }

  private originsAt({ args: [address], access }: Value): Value[] {
    const { b } = this;
    const first = b.add(address, access.offset + 2 * this.layout.distance);
    return access.bytes === 8 ? [first, b.add(first, 4)] : [access.bytes < 4 ? b.and(first, -4) : first];
  }

  private loadAt(address: Value, guard: Value, bytes = 4): Value {
    const access = new Access(bytes, 0, Memory.Frame);
    return this.b.emit(Code.Load, bytes === 8 ? Repr.I64 : Repr.I32, [address, guard], access);
  }

  private storeAt(address: Value, guard: Value, value: Value, bytes = 4): void {
    this.b.emit(Code.Store, Repr.None, [address, guard, value], new Access(bytes, 0, Memory.Frame));
  }

  /** Of a load, or of the old value that an atomic gives. */
  load(load: Value): Shadow {
    const { b } = this;
    const { repr, args, access } = load;
    const guard = args[1];
    const origin = this.originsAt(load)
      .map((address) => this.loadAt(address, guard))
      .reduce(b.or);
    const bits = (): Value => this.loadAt(this.bitsAt(load), guard, access.bytes);
    if (this.isInWords) return { origin, bits: isInteger(repr) ? bits() : null };
    const shadow = partial(b, origin, bits());
    return isInteger(repr) ? shadow : whole(shadow.origin);
  }

  /** Of a store, or of an atomic that replaces what was there. */
  store(store: Value, shadow: Shadow): void {
    const { b } = this;
    const { args, access } = store;
    const [, guard, value] = args;
    if (access.atomic !== AtomicKind.None && access.atomic !== AtomicKind.Exchange) return;
    const bits = bitsOf(b, value, shadow);
    this.storeAt(this.bitsAt(store), guard, bits, access.bytes);
    const [first, second] = this.originsAt(store);
    if (second) {
      const [low, high] = splitWords(b, bits).map((word) => b.select(b.eq(word, 0), 0, shadow.origin));
      this.storeAt(first, guard, low);
      this.storeAt(second, guard, high);
      return;
    }
    // A defined byte must not take the origin from its undefined neighbour.
    const isStored = access.bytes < 4 ? b.and(guard, b.ne(shadow.origin, 0)) : guard;
    if (!isStored.is(0)) this.storeAt(first, isStored, shadow.origin);
  }

  publish({ args: [value], access: { bytes, offset } }: Value, shadow: Shadow): void {
    const { b, layout } = this;
    const bits = bitsOf(b, value, shadow);
    const origin = isWide(value.repr) ? b.convert(shadow.origin, Repr.I64, false) : shadow.origin;
    for (const [i, word] of [bits, origin].entries())
      b.emit(
        Code.Publish,
        Repr.None,
        [word, b.bits(word.repr, 0)],
        new Access(bytes, offset + (i + 1) * layout.distance),
      );
  }

  /** A ballot's bit is undefined if that invocation's vote is. The origin is that of the last such vote. */
  ballot(ballot: Value, { origin }: Shadow, subgroupWord: Value, syncWidth: number): Shadow {
    const { b } = this;
    const isUndefined = b.ne(origin, 0);
    const address = b.add(subgroupWord, this.layout.spare);
    this.storeAt(address, isUndefined, origin);
    const bits = b.emit(Code.Ballot, Repr.I32, [isUndefined]);
    bits.index = ballot.index;
    if (syncWidth > 0) b.emit(Code.Sync, Repr.None, []).width = syncWidth;
    return partial(b, this.loadAt(address, b.bool(true)), bits);
  }
}
