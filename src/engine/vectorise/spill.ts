// Keeps in memory the values that pass from one loop over invocations to another. Each group of lanes has a record,
// and a subgroup's values are in that of its first group.
import { roundUp } from '../../spirv/layout.js';
import { Code, has, Trait } from '../ir/codes.js';
import {
  Access,
  assignment,
  bytesOf,
  type Grid,
  isRegion,
  isValue,
  Memory,
  type Region,
  Repr,
  Value,
} from '../ir/nodes.js';
import { Frame } from '../memory-map.js';

class Spiller {
  recordBytes = 0;
  private readonly homes = new Map<Value, Region>();
  private readonly slots = new Map<Value, Access>();
  /** For each loop, its own copies of what is in memory. */
  private readonly copies = new Map<Region, Map<Value, Value>>();
  private readonly filled = new Set<Value>();
  private overSubgroups: Region | null = null;
  private overLanes: Region | null = null;

  constructor(private readonly grid: Grid) {}

  /** The loop in whose rounds a value differs. */
  private loopOf({ code, shape: { uniformWidth } }: Value): Region | null {
    if ((has(code, Trait.Leaf) && code !== Code.Variable) || uniformWidth >= this.grid.padded) return null;
    return uniformWidth > this.grid.lanes ? this.overSubgroups : this.overLanes;
  }

  private enter(region: Region): void {
    if (region.code !== Code.ForEach) return;
    if (region.step > this.grid.lanes) this.overSubgroups = region;
    else this.overLanes = region;
  }

  private readonly touch = (value: Value): void => {
    const loop = this.loopOf(value);
    if (!loop) return;
    const home = this.homes.get(value);
    if (!home) this.homes.set(value, loop);
    else if (home !== loop && !this.slots.has(value)) {
      const { lanes } = this.grid;
      const bytes = bytesOf(value.repr) * (value.shape.uniformWidth < lanes ? lanes : 1);
      const offset = roundUp(this.recordBytes, Math.min(bytes, Frame.Alignment));
      this.slots.set(value, new Access(bytesOf(value.repr), offset, Memory.Frame));
      this.recordBytes = offset + bytes;
    }
  };

  find(region: Region): void {
    this.enter(region);
    for (const statement of region.body) {
      statement.args.forEach(this.touch);
      if (isRegion(statement)) this.find(statement);
      else if (isValue(statement) && (statement.target || statement.repr !== Repr.None))
        this.touch(statement.target ?? statement);
    }
  }

  /** A copy is reloaded just before the statement of the loop's own body that first reads it. */
  private local(value: Value, isRead: boolean): Value {
    const slot = this.slots.get(value);
    if (slot === undefined) return value;
    const loop = this.loopOf(value) as Region;
    if (value.code !== Code.Variable && this.homes.get(value) === loop) return value;
    const copies = this.copies.get(loop) as Map<Value, Value>;
    const isVariable = value.code === Code.Variable;
    let copy = copies.get(value);
    if (!copy) {
      copy = this.like(value, isVariable ? Code.Variable : Code.Reload, slot);
      copies.set(value, copy);
    }
    if (isRead && !this.filled.has(copy)) {
      const reload = isVariable ? this.like(value, Code.Reload, slot) : copy;
      this.filled.add(copy);
      loop.body.push(reload);
      if (isVariable) loop.body.push(assignment(copy, reload));
    }
    return copy;
  }

  private like({ repr, shape, most, digits }: Value, code: Code, slot: Access): Value {
    const value = new Value(code, repr, []);
    [value.shape, value.most, value.digits, value.access] = [shape, most, digits, slot];
    return value;
  }

  rewrite(region: Region): void {
    this.enter(region);
    if (region.code === Code.ForEach) this.copies.set(region, new Map());
    const statements = region.body;
    region.body = [];
    for (const statement of statements) {
      const { args } = statement;
      for (let i = 0; i < args.length; i++) args[i] = this.local(args[i], true);
      if (isRegion(statement)) this.rewrite(statement);
      region.body.push(statement);
      if (!isValue(statement)) continue;
      const slot = this.slots.get(statement.target ?? statement);
      if (slot === undefined) continue;
      statement.target &&= this.local(statement.target, false);
      const spill = new Value(Code.Spill, Repr.None, [statement.target ?? statement]);
      spill.access = slot;
      region.body.push(spill);
    }
  }
}

/** Gives the size of a record. */
export function spillValues(root: Region, grid: Grid): number {
  const spiller = new Spiller(grid);
  spiller.find(root);
  if (spiller.recordBytes > 0) spiller.rewrite(root);
  return roundUp(spiller.recordBytes, Frame.Alignment);
}
