import {
  bytesOf,
  Code,
  type Grid,
  isExit,
  isValue,
  Parameter,
  type Region,
  type Statement,
  type Value,
} from '../ir/nodes.js';
import { NO_RESULT, ValueType, Wasm } from '../targets/wasm/encoder/opcodes.js';
import { encodeOperation, encodeSet } from './arithmetic.js';
import { scalarLoad, scalarStore } from './instructions.js';
import { type Lifetimes, lifetimesOf } from './lifetimes.js';
import { encodeLoad, encodeRowLoad } from './loads.js';
import type { Registers } from './registers.js';
import { encodeAtomic, encodeReport, encodeStore } from './stores.js';

/** Where in the frame the groups of lanes keep values. */
export interface Records {
  readonly offset: number;
  readonly bytes: number;
}

export interface Arrangement {
  readonly grid: Grid;
  readonly records: Records;
  /** Where in the frame a probe leaves its arguments. */
  readonly mailbox: number;
  /** Whether workgroups, subgroups and groups of lanes run from the last to the first. */
  readonly isReversed?: boolean;
}

class StatementEncoder {
  private position = -1;
  private depth = 0;
  private readonly depths = new Map<Region, number>();
  private readonly lanesRecord: number;
  private readonly subgroupRecord: number;

  constructor(
    private readonly r: Registers,
    private readonly arrangement: Arrangement,
    private readonly lifetimes: Lifetimes,
    private readonly atLoopTop: () => void,
  ) {
    this.lanesRecord = r.local(ValueType.I32);
    this.subgroupRecord = r.local(ValueType.I32);
  }

  /** `tail` is the region whose end follows these statements directly. */
  list(statements: readonly Statement[], tail: Region | null): void {
    const { r, lifetimes } = this;
    for (let i = 0; i < statements.length; i++) {
      const statement = statements[i];
      const position = ++this.position;
      lifetimes.births[position]?.forEach(r.allocate);
      if (isValue(statement)) this.value(statement);
      else if (!isExit(statement)) this.region(statement);
      else if (statement.to !== tail)
        r.out.op(Wasm.Br).unsigned(this.depth - (this.depths.get(statement.to) as number));
      lifetimes.deaths[position]?.forEach(r.release);
    }
  }

  private region(region: Region): void {
    const { out } = this.r;
    const { code, args, body } = region;
    if (code === Code.ForEach) {
      this.forEach(region);
      return;
    }
    if (code === Code.If) this.r.scalar(args[0]);
    out.op(code === Code.If ? Wasm.If : code === Code.Loop ? Wasm.Loop : Wasm.Block).byte(NO_RESULT);
    this.depths.set(region, ++this.depth);
    if (code === Code.Loop) this.atLoopTop();
    this.list(body, code === Code.Loop ? null : region);
    this.depth--;
    out.op(Wasm.End);
  }

  private forEach({ step, width, body }: Region): void {
    const { r } = this;
    const { grid, records, isReversed } = this.arrangement;
    const { out } = r;
    const [first, record] =
      step > grid.lanes ? [r.firstInSubgroup, this.subgroupRecord] : [r.firstLane, this.lanesRecord];
    const isInSubgroup = width < grid.padded;
    if (isInSubgroup) out.get(r.firstInSubgroup).set(first).get(this.subgroupRecord).set(record);
    else out.i32(0).set(first).get(Parameter.Frame).i32(records.offset).op(Wasm.I32Add).set(record);
    const advance = (count: number): void => {
      out
        .get(record)
        .i32((records.bytes * count) / grid.lanes)
        .op(Wasm.I32Add)
        .set(record);
      out.get(first).i32(count).op(Wasm.I32Add).set(first);
    };
    if (isReversed) advance(width);
    out.op(Wasm.Loop).byte(NO_RESULT);
    if (isReversed) advance(-step);
    this.depth++;
    this.list(body, null);
    this.depth--;
    if (!isReversed) advance(step);
    out.get(first);
    if (isInSubgroup) out.i32(width - 1).op(Wasm.I32And);
    else if (!isReversed) out.i32(width).op(Wasm.I32Ne);
    out.op(Wasm.BrIf).byte(0).op(Wasm.End);
  }

  private transfer(value: Value, slot: number, isSpill: boolean): void {
    const { r } = this;
    const isVector = r.typeOf(value) === ValueType.V128;
    const bytes = isVector ? 16 : bytesOf(value.repr);
    value.locals?.forEach((local, part) => {
      const offset = slot + part * bytes;
      r.out.get(value.reach > r.lanes ? this.subgroupRecord : this.lanesRecord);
      if (isSpill) r.out.get(local).access(isVector ? Wasm.V128Store : scalarStore(value.repr, bytes), offset);
      else r.out.access(isVector ? Wasm.V128Load : scalarLoad(value.repr, bytes), offset).set(local);
    });
  }

  private value(value: Value): void {
    const { r } = this;
    // biome-ignore format: a table
    switch (value.code) {
      case Code.Load: case Code.LoadFixed: encodeLoad(r, value); break;
      case Code.LoadRow: encodeRowLoad(r, value); break;
      case Code.Store: encodeStore(r, value); break;
      case Code.Atomic: encodeAtomic(r, value); break;
      case Code.Report: encodeReport(r, value, this.arrangement.mailbox); break;
      case Code.Set: encodeSet(r, value.target as Value, value.args[0]); break;
      case Code.Spill: this.transfer(value.args[0], value.literal, true); break;
      case Code.Reload: this.transfer(value, value.literal, false); break;
      default:
        encodeOperation(r, value);
        if (value.isPinned) r.pin(value);
    }
  }
}

export function encodeStatements(
  r: Registers,
  statements: readonly Statement[],
  arrangement: Arrangement,
  atLoopTop: () => void,
): void {
  new StatementEncoder(r, arrangement, lifetimesOf(statements), atLoopTop).list(statements, null);
}
