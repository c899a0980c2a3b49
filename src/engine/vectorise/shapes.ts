// Works out how values differ between invocations, and which regions invocations leave at different times or places.
import {
  Code,
  type Exit,
  type Grid,
  isExit,
  isRegion,
  isValue,
  type Region,
  Repr,
  type Statement,
  type Value,
  walk,
} from '../ir/nodes.js';

/** How many neighbouring invocations have the very same value. */
export const sameFor = ({ stride, reach }: Value): number => (stride === 0 ? reach : 1);

/** The size of an aligned range that holds the values of all lanes, or 0 if none is known. */
function windowOf({ stride, zeros }: Value, lanes: number): number {
  const size = 2 ** Math.ceil(Math.log2(stride * lanes));
  return stride > 0 && size <= 2 ** Math.min(zeros, 30) ? size : 0;
}

/** For an operation that gives the first lane's result from the first lane's operands: the step to the next lane. */
function strideOf({ code, args: [x, y, z] }: Value, lanes: number): number | undefined {
  // biome-ignore format: a table
  switch (code) {
    case Code.Copy: return x.stride;
    case Code.Add: return (x.stride + y.stride) | 0;
    case Code.Sub: return (x.stride - y.stride) | 0;
    case Code.Mul: return y.isConstant ? Math.imul(x.stride, y.literal) : undefined;
    case Code.Shl: return y.isConstant ? x.stride << y.literal : undefined;
    case Code.Select: return y.stride === z.stride ? y.stride : undefined;
  }
  const window = y?.stride === 0 ? windowOf(x, lanes) : 0;
  if (window === 0) return undefined;
  const isMultiple = 2 ** y.zeros >= window;
  // biome-ignore format: a table
  switch (code) {
    case Code.And: return isMultiple ? 0 : y.isConstant && (~y.literal & (window - 1)) === 0 ? x.stride : undefined;
    case Code.ShrU: case Code.Shr: return y.isConstant && 2 ** (y.literal & 31) >= window ? 0 : undefined;
    case Code.DivU: case Code.LtU: case Code.Lt: return isMultiple ? 0 : undefined;
    case Code.RemU: case Code.Or: case Code.Xor: return isMultiple ? x.stride : undefined;
    default: return undefined;
  }
}

function zerosOf({ code, args: [x, y, z] }: Value): number {
  // biome-ignore format: a table
  switch (code) {
    case Code.Copy: return x.zeros;
    case Code.Add: case Code.Sub: case Code.Or: case Code.Xor: case Code.RemU: return Math.min(x.zeros, y.zeros);
    case Code.Mul: return Math.min(x.zeros + y.zeros, 32);
    case Code.Shl: return Math.min(x.zeros + (y.isConstant ? y.literal & 31 : 0), 32);
    case Code.And: return Math.max(x.zeros, y.zeros);
    case Code.Select: return Math.min(y.zeros, z.zeros);
    default: return 0;
  }
}

export function inferShape(value: Value, { lanes, span, padded }: Grid): void {
  const { code, args } = value;
  let reach = padded;
  let hasStride = false;
  for (let i = 0; i < args.length; i++) {
    reach = Math.min(reach, args[i].reach);
    if (args[i].stride !== 0) hasStride = true;
  }
  const stride = hasStride && reach >= lanes ? strideOf(value, lanes) : 0;
  if (code === Code.Ballot) value.reach = span;
  else if (code === Code.Bits || code === Code.CompareBits) value.reach = lanes;
  else value.reach = stride === undefined || code === Code.Atomic || code === Code.Expand ? 1 : reach;
  value.stride = stride ?? 0;
  value.zeros = value.repr === Repr.I32 ? zerosOf(value) : 0;
}

/** A region is as wide as the widest thing in it. */
function gatherWidths(region: Region, least: number): number {
  region.width = Math.max(region.width, least);
  const floor = region.code === Code.Once && region.parent ? region.width : least;
  for (const statement of region.body) {
    if (isRegion(statement)) gatherWidths(statement, floor);
    region.width = Math.max(region.width, statement.width);
  }
  return region.width;
}

/** Invocations take an exit together if they must reach its target together. */
function widenExits(statement: Statement): void {
  if (!isRegion(statement)) return;
  for (const { from } of statement.exits)
    for (let region = from; region !== statement; region = region.parent as Region) region.width = statement.width;
}

class Analysis {
  isSettled = false;
  private readonly assigned = new Set<Value>();

  constructor(private readonly grid: Grid) {}

  private restrict(region: Region, control: number): void {
    if (control >= region.control) return;
    region.control = control;
    this.isSettled = false;
  }

  private exit({ from, to }: Exit): void {
    if (to.code === Code.Loop) return;
    let control = this.grid.padded;
    for (let region = from; region !== to; region = region.parent as Region) {
      if (region.code === Code.Loop) this.restrict(region, control);
      else control = Math.min(control, region.control);
      if (control < region.width) region.losesLanes = true;
    }
    this.restrict(to, control);
  }

  private assign(variable: Value, value: Value): void {
    const owner = variable.region as Region;
    if (!this.assigned.has(variable)) {
      this.assigned.add(variable);
      variable.stride = value.stride;
      variable.zeros = value.zeros;
      variable.reach = Math.min(value.reach, this.grid.padded);
    }
    // The invocations that are still in a loop have all gone round equally often.
    const control = variable.loop === owner ? this.grid.padded : owner.isDivergent ? 1 : owner.control;
    const reach = variable.stride === value.stride ? Math.min(variable.reach, value.reach, control) : 1;
    if (reach === variable.reach && (reach === 1 || variable.zeros <= value.zeros)) return;
    variable.reach = reach;
    variable.zeros = Math.min(variable.zeros, value.zeros);
    if (reach === 1) variable.stride = 0;
    this.isSettled = false;
  }

  readonly visit = (statement: Statement): void => {
    if (isExit(statement)) this.exit(statement);
    else if (!isValue(statement)) {
      if (statement.code === Code.If) statement.control = sameFor(statement.args[0]);
    } else if (statement.target) this.assign(statement.target, statement.args[0]);
    else if (statement.repr !== Repr.None) inferShape(statement, this.grid);
  };
}

/** It starts from the hope that everything is uniform, and gives that up until nothing changes. */
export function analyseShapes(root: Region, grid: Grid): void {
  gatherWidths(root, grid.lanes);
  root.width = grid.padded;
  walk(root.body, widenExits);
  const analysis = new Analysis(grid);
  while (!analysis.isSettled) {
    analysis.isSettled = true;
    walk(root.body, analysis.visit);
  }
}
