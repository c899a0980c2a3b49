// Takes a kernel from the workgroup form to the machine form.
//
// Afterwards nothing is left of invocations. Shapes have become scalars and vectors, loops over lanes and over
// workgroups are plain loops, and each access is a test with a quick path and a cold one. So a target has only to
// choose instructions and registers, and what is gained here is gained on all of them.
import { roundUp } from '../../spirv/layout.js';
import { Code, has, isLoad, Trait } from '../ir/codes.js';
import {
  Access,
  type Grid,
  isExit,
  isValue,
  isWide,
  Memory,
  Parameter,
  type Region,
  Repr,
  type Value,
} from '../ir/nodes.js';
import { Frame, Mailbox, Table } from '../memory-map.js';
import { maskWhere } from './guards.js';
import { Loads } from './loads.js';
import { type Machine, MachineBuilder } from './machine.js';
import { type Growth, Prefetcher } from './prefetch.js';
import { emitProduct } from './products.js';
import { findRows, type Row } from './rows.js';
import { emitAtomic, emitStore } from './stores.js';
import { type Positions, Survey } from './survey.js';
import { Values } from './values.js';

export interface Arrangement {
  readonly grid: Grid;
  /** Where in the frame the groups of lanes keep values, and how many bytes each has. */
  readonly records: { readonly offset: number; readonly bytes: number };
  /** The ranges of the frame that each workgroup finds cleared. */
  readonly zeroed: readonly { readonly start: number; readonly size: number }[];
  /** Where in the frame a probe leaves its arguments. Without one, a report only sets its word of `Table.Suspicions`. */
  readonly mailbox: number | undefined;
  /** Whether workgroups, subgroups and groups of lanes run from the last to the first. */
  readonly isReversed: boolean;
  /** Whether loops poll the host now and then. */
  readonly isInterruptible: boolean;
}

/** In statements, which makes it about a millisecond. */
const WORK_BETWEEN_POLLS = 2_000_000;

export class Legaliser {
  readonly b: MachineBuilder;
  readonly values: Values;
  readonly table: Value;
  readonly frame: Value;
  readonly allLanes: Value;
  readonly prefetcher: Prefetcher;
  private readonly loads = new Loads(this);
  private readonly survey: Survey;
  private readonly regions = new Map<Region, Region>();
  private readonly positions = new Map<Region, Positions>();
  private group: Value[] = [];
  /** The first invocations of the running group of lanes and of the running subgroup. */
  private firstLane: Value;
  private firstInSubgroup: Value;
  /** The work that may still be done before the next poll. */
  private fuel: Value | undefined;

  constructor(
    private readonly root: Region,
    private readonly arrangement: Arrangement,
    machine: Machine,
    growths: ReadonlyMap<Value, Growth>,
    hopes: ReadonlySet<Value>,
  ) {
    const b = new MachineBuilder(machine, arrangement.grid.lanes);
    this.b = b;
    this.values = new Values(b, hopes, (value) => this.leaf(value));
    this.table = b.parameter(Parameter.Table);
    this.frame = b.parameter(Parameter.Frame);
    this.allLanes = b.i32(2 ** b.lanes - 1);
    this.prefetcher = new Prefetcher(this, growths);
    this.survey = new Survey(root);
    this.firstLane = this.firstInSubgroup = b.i32(0);
  }

  private leaf(value: Value): Value {
    const { code, index, repr } = value;
    if (code === Code.Parameter)
      return index === Parameter.Table ? this.table : (this.group[index - Parameter.GroupX] ?? this.frame);
    if (code !== Code.Variable) return code === Code.Invocation ? this.firstLane : this.firstInSubgroup;
    const isSetIn = (loop: Region): boolean => {
      const extent = this.positions.get(loop);
      return extent !== undefined && this.survey.isSetIn(value, extent);
    };
    this.values.define(value, this.b.variable(repr, this.values.varies(value), isSetIn));
    return this.values.held(value);
  }

  /** The address of the record that holds a value, but for the offset that `inRecord` adds. */
  private recordOf({ shape }: Value): Value {
    const { b } = this;
    const first = shape.uniformWidth > b.lanes ? this.firstInSubgroup : this.firstLane;
    return b.add(this.frame, b.mul(first, this.arrangement.records.bytes / b.lanes));
  }

  private inRecord({ bytes, offset }: Access, lane = 0): Access {
    return new Access(bytes, this.arrangement.records.offset + offset + bytes * lane, Memory.Frame);
  }

  private spill({ args: [value], access }: Value): void {
    const [record, held] = [this.recordOf(value), this.values.held(value)];
    const parts = held.isVector && isWide(held.repr) ? held.args : [held];
    for (const [lane, part] of parts.entries())
      this.b.ordered(Code.Store, Repr.None, [record, part], this.inRecord(access, lane));
  }

  private reload(value: Value): Value {
    const { b } = this;
    const { repr, access } = value;
    const record = this.recordOf(value);
    const scalarAt = (lane: number): Value => b.ordered(Code.Load, repr, [record], this.inRecord(access, lane));
    if (!this.values.varies(value)) return scalarAt(0);
    return isWide(repr) ? b.eachLane(scalarAt) : b.loadVector(repr, record, this.inRecord(access));
  }

  private report({ args, index }: Value): void {
    const { b, values } = this;
    const mask = values.held(args[args.length - 1]);
    const { mailbox } = this.arrangement;
    const flag = (): void => {
      b.ordered(Code.Store, Repr.None, [this.table, b.i32(1)], new Access(4, Table.Suspicions + 4 * index));
    };
    const call = (): void => {
      for (const [row, arg] of args.slice(0, -1).entries()) {
        const access = new Access(4, (mailbox as number) + row * Mailbox.RowBytes, Memory.Frame);
        b.ordered(Code.Store, Repr.None, [this.frame, values.vector(arg)], access);
      }
      b.ordered(Code.Report, Repr.None, [this.firstLane, mask]).index = index;
    };
    b.when(b.ne(mask, 0), mailbox === undefined ? flag : call, true);
  }

  private mark({ args: [mask], index }: Value): void {
    const { b } = this;
    const access = new Access(1, index, Memory.Frame);
    b.when(b.ne(this.values.held(mask), 0), () => b.ordered(Code.Store, Repr.None, [this.frame, b.i32(1)], access));
  }

  private value(value: Value, row: Row | undefined): void {
    const { b, values } = this;
    const { code, args, target, product } = value;
    if (values.isKnown(target ?? (code === Code.Spill ? args[0] : value))) return;
    b.place = value.place;
    if (isLoad(code)) this.loads.emit(value, row);
    else if (code === Code.Bits) values.define(value, maskWhere(this, args[0]));
    else if (has(code, Trait.Pure)) values.define(value, values.compute(value));
    else if (target) b.set(values.held(target), values.as(target, args[0]));
    else if (code === Code.Store) emitStore(this, value, row);
    else if (code === Code.Atomic) emitAtomic(this, value);
    else if (code === Code.Spill) this.spill(value);
    else if (code === Code.Reload) values.define(value, this.reload(value));
    else if (code === Code.Report) this.report(value);
    else if (code === Code.Mark) this.mark(value);
    else if (product)
      emitProduct(
        b,
        product,
        args.map((arg) => values.held(arg)),
      );
  }

  private enterLoop(source: Region, loop: Region, isEndless: boolean): void {
    const { b, fuel } = this;
    const extent = this.survey.positions.get(source) as Positions;
    this.positions.set(loop, extent);
    if (!fuel || !isEndless) return;
    b.set(fuel, b.sub(fuel, Math.min(extent.work + 1, WORK_BETWEEN_POLLS)));
    const poll = (): void => {
      b.ordered(Code.Poll, Repr.None, []);
      b.set(fuel, b.i32(WORK_BETWEEN_POLLS));
    };
    b.when(b.lt(fuel, 0), poll, true);
  }

  private forEach(region: Region): void {
    const { b, firstLane, firstInSubgroup } = this;
    const { grid, isReversed } = this.arrangement;
    const { step, width } = region;
    const start = width < grid.padded ? firstInSubgroup : b.i32(0);
    const [first, end] = isReversed ? [b.add(start, width - step), b.sub(start, step)] : [start, b.add(start, width)];
    b.countUp(first, end, isReversed ? -step : step, [], (counter, _, loop) => {
      this.enterLoop(region, loop, false);
      this.firstLane = counter;
      if (step > grid.lanes) this.firstInSubgroup = counter;
      this.body(region);
      return [];
    });
    [this.firstLane, this.firstInSubgroup] = [firstLane, firstInSubgroup];
  }

  private region(region: Region): void {
    const { b, values } = this;
    const { code, args } = region;
    const [condition] = args.map((arg) => values.held(arg));
    const operands = condition ? [condition.repr === Repr.Bool ? condition : b.ne(condition, 0)] : [];
    const fill = (own: Region): void => {
      this.regions.set(region, own);
      if (code === Code.Loop) this.enterLoop(region, own, region.rounds === 0);
      this.body(region);
    };
    b.region(code === Code.Once ? Code.Block : code, operands, fill, code === Code.If && region.isCold);
  }

  private body({ body }: Region): void {
    const rows = findRows(body, this.b.lanes, this.values.hopes);
    for (const statement of body) {
      if (isValue(statement)) this.value(statement, rows.get(statement));
      else if (isExit(statement)) this.b.exit(this.regions.get(statement.to) as Region);
      else if (statement.code === Code.ForEach) this.forEach(statement);
      else this.region(statement);
    }
  }

  private clear(start: number, size: number): void {
    const { b } = this;
    const zeros = b.splat(b.i32(0));
    b.repeat(roundUp(size, Frame.Alignment), Frame.Alignment, (offset) => {
      for (let at = 0; at < Frame.Alignment; at += 4 * b.lanes)
        b.ordered(Code.Store, Repr.None, [b.add(this.frame, offset), zeros], new Access(4, start + at, Memory.Frame));
    });
  }

  private groupIds(index: Value): Value[] {
    const { b } = this;
    let rest = index;
    return [0, 1, 2].map((axis) => {
      const count = b.loadFixed(Repr.I32, this.table, new Access(4, Table.GroupCounts + 4 * axis));
      const id = axis < 2 ? b.binary(Code.RemU, rest, count) : rest;
      rest = b.binary(Code.DivU, rest, count);
      return this.arrangement.isReversed ? b.sub(b.sub(count, 1), id) : id;
    });
  }

  run(): Region {
    const { b, root } = this;
    if (this.arrangement.isInterruptible) {
      this.fuel = b.variable(Repr.I32, false, () => true);
      b.set(this.fuel, b.i32(WORK_BETWEEN_POLLS));
    }
    b.countUp(b.parameter(Parameter.FirstGroup), b.parameter(Parameter.EndGroup), 1, [], (index, _, loop) => {
      this.enterLoop(root, loop, true);
      this.group = this.groupIds(index);
      for (const { start, size } of this.arrangement.zeroed) this.clear(start, size);
      this.body(root);
      return [];
    });
    return b.root;
  }
}
