// Finds rows: accesses to neighbouring numbers at one address, as for a vec4. Each lane's row is moved as a whole, under
// one bounds check, and the rows of a quad are transposed. That replaces a gather or a scatter for each number.
import { Code, has, isLoad, Trait } from '../ir/codes.js';
import { Access, isValue, isWide, Repr, type Statement, type Value } from '../ir/nodes.js';
import { MOST_OFFSET } from '../memory-map.js';
import { AddressSum } from './sums.js';

export const ROW_BYTES = 16;
/** More rows than this at once would not stay in registers. */
const MOST_OPEN_ROWS = 4;
/** A bounds check is never deeper. */
const MOST_GUARD_DEPTH = 6;

/** In their order in the kernel. The first has the least offset, and no two overlap. */
export type Row = Value[];

export const isHalfLoad = ({ repr, access }: Value): boolean => repr === Repr.F32 && access.bytes === 2;
export const placeIn = (row: Row, { access }: Value): number => access.offset - row[0].access.offset;
const endIn = (row: Row, member: Value): number => placeIn(row, member) + member.access.bytes;
export const bytesOfRow = (row: Row): number => Math.max(...row.map((member) => endIn(row, member)));

/** Whether each lane's number is next to its neighbour's, so that a single access is already one vector. */
export function isContiguous({ args: [address], access: { bytes } }: Value, lanes = Infinity): boolean {
  const { offsets } = address.shape;
  return offsets?.every((offset, i) => offset === offsets[i - (i % lanes)] + (i % lanes) * bytes) ?? false;
}

function fitsLoad(row: Row, load: Value): boolean {
  const [start, end] = [placeIn(row, load), endIn(row, load)];
  // A row of halves is widened as it is loaded, so only four fit.
  const room = isHalfLoad(load) ? ROW_BYTES / 2 : ROW_BYTES;
  if (start < 0 || end > room || start % load.access.bytes !== 0 || isHalfLoad(load) !== isHalfLoad(row[0]))
    return false;
  return row.every((other) => endIn(row, other) <= start || end <= placeIn(row, other));
}

function fitsStore(row: Row, store: Value): boolean {
  const start = placeIn(row, store);
  const isNext = store.args[0] === row[0].args[0] && start === bytesOfRow(row) && start % store.access.bytes === 0;
  return isNext && endIn(row, store) <= ROW_BYTES && store.args[3] === row[0].args[3];
}

class RowFinder {
  readonly rows = new Map<Value, Row>();
  private readonly loads = new Map<Value, Row[]>();
  /** The latest addresses of `loads`. */
  private sums: AddressSum[] = [];
  private stores: Row | undefined;
  /** For the statements so far, where they stand. */
  private readonly positions = new Map<Value, number>();

  constructor(private readonly hopes: ReadonlySet<Value>) {}

  /** Whether a later load's guard can be computed at an earlier one. */
  private canMove(value: Value, position: number, depth = 0): boolean {
    if ((this.positions.get(value) ?? -1) < position) return true;
    const isSimple = has(value.code, Trait.Speculable) && value.code !== Code.Bits && depth < MOST_GUARD_DEPTH;
    return isSimple && value.args.every((arg) => this.canMove(arg, position, depth + 1));
  }

  /** A load just past an earlier address is made to count from there, so that it can join that row. */
  private rebase(load: Value, lanes: number): void {
    const { args, access } = load;
    // Indices that are neighbours without their clamps may not be with them.
    if (this.loads.has(args[0]) || this.hopes.has(args[0])) return;
    const own = new AddressSum(args[0], lanes);
    for (const other of this.sums) {
      const distance = own.distanceFrom(other) ?? -1;
      if (distance < 0 || distance >= ROW_BYTES || access.offset + distance > MOST_OFFSET) continue;
      [args[0], load.access] = [other.address, new Access(access.bytes, access.offset + distance, access.memory)];
      return;
    }
    this.sums = [...this.sums.slice(1 - MOST_OPEN_ROWS), own];
  }

  private addLoad(load: Value): void {
    const [address, guard, mask] = load.args;
    const recent = this.loads.get(address)?.slice(-MOST_OPEN_ROWS) ?? [];
    const row = recent.find((each) => {
      const position = this.positions.get(each[0]) as number;
      return fitsLoad(each, load) && this.canMove(guard, position) && this.canMove(mask, position);
    });
    row?.push(load);
    this.rows.set(load, row ?? [load]);
    if (!row) this.loads.set(address, [...recent, this.rows.get(load) as Row]);
  }

  private addStore(store: Value): void {
    if (this.stores && fitsStore(this.stores, store)) this.stores.push(store);
    else this.stores = [store];
    this.rows.set(store, this.stores);
  }

  /** No row reaches past a branch, an assignment, or an access that might touch the same bytes in another way. */
  visit(statement: Statement, lanes: number): void {
    const { code, args } = statement;
    // A mark, and a report with no arguments, look at no memory.
    if (code === Code.Mark || (code === Code.Report && args.length === 1)) return;
    const isBarrier = !isValue(statement) || code === Code.Set || has(code, Trait.Effect);
    if (isBarrier && this.loads.size > 0) {
      this.loads.clear();
      this.sums = [];
    }
    if (isValue(statement) && this.loads.size > 0) this.positions.set(statement, this.positions.size);
    const isScattered =
      (isLoad(code) || code === Code.Store) &&
      args[0].shape.sameFor < lanes &&
      !isWide((code === Code.Store ? args[2] : (statement as Value)).repr) &&
      !isContiguous(statement as Value, 4);
    if (isScattered && code === Code.Store) this.addStore(statement as Value);
    else if (isBarrier || code === Code.Load) this.stores = undefined;
    if (!isScattered || code === Code.Store) return;
    if (!this.positions.has(statement as Value)) this.positions.set(statement as Value, this.positions.size);
    this.rebase(statement as Value, lanes);
    this.addLoad(statement as Value);
  }
}

/** The row of each scattered access among these statements. */
export function findRows(
  statements: readonly Statement[],
  lanes: number,
  hopes: ReadonlySet<Value>,
): ReadonlyMap<Value, Row> {
  const finder = new RowFinder(hopes);
  for (const statement of statements) finder.visit(statement, lanes);
  return finder.rows;
}
