// Where each lane loads several neighbouring numbers, as for a vec4, it reads them as one row of 16 bytes, and four
// lanes' rows are transposed. That replaces a gather and a bounds check for each number.
import { Code, constant, Exit, type Grid, isRegion, isWide, Region, Repr, type Statement, Value } from '../ir/nodes.js';
import { EarlyGuards } from './early-guards.js';
import { Masks } from './masks.js';
import { sameFor } from './shapes.js';

const ROW_BYTES = 16;

/** Loads from one address that do not overlap. The first is the earliest, and has the least offset. */
interface Row {
  readonly loads: Value[];
  /** A bit for each byte that they read. */
  taken: number;
}

function isGather({ code, repr, bytes, args: [address] }: Value, lanes: number): boolean {
  const isLoad = code === Code.Load || code === Code.LoadFixed;
  return isLoad && !isWide(repr) && sameFor(address) < lanes && address.stride !== bytes;
}

function join(row: Row, load: Value): boolean {
  const place = load.literal - row.loads[0].literal;
  const bits = (2 ** load.bytes - 1) << place;
  if (place < 0 || place >= ROW_BYTES || place % load.bytes !== 0 || (row.taken & bits) !== 0) return false;
  row.loads.push(load);
  row.taken |= bits;
  return true;
}

/** The rows of a list of statements by their first loads. No row reaches past a write or a branch. */
function findRows(statements: readonly Statement[], guards: EarlyGuards, lanes: number): Map<Statement, Row> {
  const rows = new Map<Statement, Row>();
  const open = new Map<Value, Row[]>();
  for (const load of statements as readonly Value[]) {
    if (load.code >= Code.Store && open.size > 0) open.clear();
    if (!isGather(load, lanes)) continue;
    const [address, guard] = load.args;
    const recent = open.get(address)?.slice(-MOST_OPEN_ROWS) ?? [];
    const row = recent.find((each) => (!guard || guards.canMove(guard, each.loads[0])) && join(each, load));
    if (row) rows.set(row.loads[0], row);
    else open.set(address, [...recent, { loads: [load], taken: 2 ** load.bytes - 1 }]);
  }
  return rows;
}

/** More rows than this at once would not stay in registers. */
const MOST_OPEN_ROWS = 4;

function transpose(masks: Masks, { literal, args: [address] }: Value): Value[] {
  const vector = (code: Code, args: Value[], lane = 0): Value => {
    const value = masks.emit(code, Repr.I32, args);
    [value.reach, value.stride, value.literal, value.high] = [1, 0, literal, lane];
    return value;
  };
  const zip = (first: Code, x: Value, y: Value): Value[] => [first, first + 1].map((code) => vector(code, [x, y]));
  const [a, b, c, d] = [0, 1, 2, 3].map((lane) => vector(Code.LoadRow, [address], lane));
  const [upper, lower] = [zip(Code.ZipLow, a, b), zip(Code.ZipLow, c, d)];
  return [0, 1].flatMap((half) => zip(Code.ZipLowPairs, upper[half], lower[half]));
}

/** The same words as `transpose` gives, from a guarded load for each number. */
function gatherWords(masks: Masks, loads: readonly Value[], guardOf: (guard: Value) => Value): Value[] {
  const words: Value[] = [];
  for (const { code, repr, literal, bytes, args } of loads) {
    const place = literal - loads[0].literal;
    const load = masks.emit(code, repr, [args[0], ...args.slice(1).map(guardOf)]);
    [load.literal, load.bytes] = [literal, bytes];
    const part = place % 4 === 0 ? load : masks.integer(Code.Shl, load, 8 * (place % 4));
    words[place >> 2] = words[place >> 2] ? masks.integer(Code.Or, words[place >> 2], part) : part;
  }
  return words;
}

/** Appends the code for a row's words. Unless every guard holds in every lane, it falls back on gathers. */
function readRow(masks: Masks, { loads }: Row, guards: EarlyGuards): Value[] {
  const [first] = loads;
  const inside = guards.whereAllHold(masks, loads);
  if (!inside) return transpose(masks, first);
  const words = [0, 1, 2, 3].map(() => Object.assign(new Value(Code.Variable, Repr.I32, []), { reach: 1 }));
  const assign = (values: readonly Value[]): void => values.forEach((value, i) => void masks.set(words[i], value));
  const block = new Region(Code.Block, null);
  const fallback = new Region(Code.If, block, [masks.integer(Code.Xor, inside, masks.all)]);
  masks.within(block, () => {
    masks.within(fallback, () => {
      assign(gatherWords(masks, loads, guards.mover(masks, first)));
      masks.out.push(new Exit(fallback, block));
    });
    masks.out.push(fallback);
    assign(transpose(masks, first));
  });
  masks.out.push(block);
  return words;
}

/** Makes a load take its number from the words of its row. */
function takeFrom(masks: Masks, load: Value, words: readonly Value[], place: number): void {
  const word = words[place >> 2];
  const shifted = place % 4 === 0 ? word : masks.integer(Code.ShrU, word, 8 * (place % 4));
  const isOnTop = (place + load.bytes) % 4 === 0;
  load.code = isOnTop ? Code.Copy : Code.And;
  load.args = isOnTop ? [shifted] : [shifted, constant(Repr.I32, 2 ** (8 * load.bytes) - 1)];
}

export function loadRows(region: Region, grid: Grid): void {
  const statements = region.body;
  for (const statement of statements) if (isRegion(statement)) loadRows(statement, grid);
  const guards = new EarlyGuards(statements);
  const rows = findRows(statements, guards, grid.lanes);
  if (rows.size === 0) return;
  const sources = new Map<Statement, [words: readonly Value[], place: number]>();
  region.body = [];
  for (const statement of statements) {
    const row = rows.get(statement);
    if (row || sources.has(statement)) {
      const masks = new Masks(grid, []);
      const words = row ? readRow(masks, row, guards) : [];
      for (const load of row?.loads ?? []) sources.set(load, [words, load.literal - (statement as Value).literal]);
      takeFrom(masks, statement as Value, ...(sources.get(statement) as [Value[], number]));
      for (const added of masks.out) added.guard = statement.guard;
      region.body.push(...masks.out);
    }
    region.body.push(statement);
  }
}
