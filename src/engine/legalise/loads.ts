// Loads. They read for idle lanes too, so a load never asks which lanes are active, only whether all are in bounds.
import { Code } from '../ir/codes.js';
import { Access, isWide, Memory, Repr, type Value } from '../ir/nodes.js';
import { ZEROS_ADDRESS } from '../memory-map.js';
import { exactGuard, mayFail, noteStrays } from './guards.js';
import type { Legaliser } from './legaliser.js';
import { LaneAddresses, QuadReader } from './quads.js';
import { bytesOfRow, isHalfLoad, placeIn, type Row } from './rows.js';

/** The address of a uniform load, or where its guard fails, one that reads zeros. */
function safeAddress(l: Legaliser, load: Value): Value {
  const { b, values } = l;
  const [address, guard] = load.args.map((arg) => values.held(arg));
  if (load.access.memory !== Memory.Watched) return b.select(guard, address, ZEROS_ADDRESS);
  const stray = (): Value[] => {
    noteStrays(l, [load]);
    return [b.i32(ZEROS_ADDRESS)];
  };
  return b.either(b.not(guard), stray, () => [address])[0];
}

function loadUniform(l: Legaliser, load: Value): void {
  const { b, values } = l;
  const { code, repr, access } = load;
  const address = safeAddress(l, load);
  if (code === Code.LoadFixed) {
    values.define(load, b.loadFixed(repr, address, access));
    return;
  }
  // Loading into all lanes costs no shuffle. Whichever of the two is not used is pruned.
  const canSplat = b.lanes > 1 && !isWide(repr) && (access.bytes === 4 || isHalfLoad(load));
  const splat = canSplat ? b.ordered(Code.LoadSplat, repr, [address], access, true) : undefined;
  values.define(load, b.ordered(Code.Load, repr, [address], access), splat);
}

function loadWide(l: Legaliser, load: Value): void {
  const { b, values } = l;
  const [address, guard] = load.args;
  if (load.access.memory === Memory.Watched) b.when(mayFail(l, [guard]), () => noteStrays(l, [load]), true);
  const addresses = b.select(values.vector(guard), values.vector(address), ZEROS_ADDRESS);
  values.define(
    load,
    b.eachLane((lane) => b.ordered(Code.Load, load.repr, [b.lane(addresses, lane)], load.access)),
  );
}

/** How the numbers of a row are cut from what is loaded: whole, or as parts of words. */
class RowLoad {
  private readonly repr: Repr;
  /** Of each number that is loaded. */
  private readonly unit: number;
  private readonly reader: QuadReader;
  /** The guards that need a cold path. One that is the same for the whole row in all lanes only chooses the address. */
  private readonly guards: Value[];

  constructor(
    private readonly l: Legaliser,
    private readonly row: Row,
  ) {
    const [first] = row;
    const { bytes, offset, memory } = first.access;
    const [address, guard] = first.args;
    const isShared =
      l.values.isUniform(guard) && memory !== Memory.Watched && row.every(({ args }) => args[1] === guard);
    this.guards = isShared ? [] : row.map(({ args }) => args[1]);
    const addresses = new LaneAddresses(l, address, isShared ? l.values.held(guard) : undefined);
    l.prefetcher.before(first, addresses);
    const readerOf = (repr: Repr, unit: number): QuadReader =>
      new QuadReader(l.b, addresses, repr, new Access(unit, offset, memory));
    const isWhole =
      isHalfLoad(first) ||
      row.every(({ repr, access }) => repr === first.repr && access.bytes === 4) ||
      (row.length === 1 && readerOf(first.repr, bytes).placesInRuns(4, 1) !== undefined);
    [this.repr, this.unit] = isWhole ? [first.repr, bytes] : [Repr.I32, 4];
    this.reader = readerOf(this.repr, this.unit);
  }

  private columnOf(load: Value): number {
    return Math.floor(placeIn(this.row, load) / this.unit);
  }

  private shiftOf(load: Value): number {
    return 8 * (placeIn(this.row, load) % this.unit);
  }

  private gather(columns: readonly number[]): Value[] {
    const { l, row, repr } = this;
    const { b, values } = l;
    noteStrays(l, row);
    const partOf = (load: Value): Value => {
      const { args, access } = load;
      const operands = [values.exactVector(args[0]), b.splat(exactGuard(l, args[1]))];
      const word = b.ordered(Code.Gather, Repr.I32, operands, new Access(4, access.offset), true);
      return b.shl(access.bytes < 4 ? b.and(word, 2 ** (8 * access.bytes) - 1) : word, this.shiftOf(load));
    };
    return columns.map((column) => {
      const parts = row.filter((load) => this.columnOf(load) === column).map(partOf);
      const bits = parts.reduce(b.or);
      return isHalfLoad(row[0]) ? b.decodeHalf(bits) : b.bitcast(bits, repr);
    });
  }

  /** Gives a function that defines one of the row's loads. */
  emit(): (load: Value) => void {
    const { l, row, unit } = this;
    const { b, values } = l;
    const columns = [...new Set(row.map((load) => this.columnOf(load)))];
    const loaded = b.either(
      mayFail(l, this.guards),
      () => this.gather(columns),
      () => columns.map(this.reader.columns(Math.ceil(bytesOfRow(row) / unit))),
    );
    return (load) => {
      const bits = 8 * load.access.bytes;
      const shift = this.shiftOf(load);
      const whole = loaded[columns.indexOf(this.columnOf(load))];
      const shifted = shift === 0 ? whole : b.shrU(whole, shift);
      values.define(load, b.bitcast(shift + bits < 8 * unit ? b.and(shifted, 2 ** bits - 1) : shifted, load.repr));
    };
  }
}

export class Loads {
  /** For the rows that have been read and are still being taken apart. */
  private readonly open = new Map<Row, (load: Value) => void>();

  constructor(private readonly l: Legaliser) {}

  emit(load: Value, row: Row = [load]): void {
    const { l, open } = this;
    if (!l.values.varies(load)) loadUniform(l, load);
    else if (isWide(load.repr)) loadWide(l, load);
    else {
      const take = open.get(row) ?? new RowLoad(l, row).emit();
      take(load);
      if (load === row[row.length - 1]) open.delete(row);
      else open.set(row, take);
    }
  }
}
