// Finds the shape of every value, and the regions that invocations leave at different times or places.
//
// The two depend on each other. A branch diverges if its condition is not uniform, and a variable varies if the paths
// that set it diverge. So the analysis starts from the hope that all is uniform, and gives that up until nothing changes.
import { Code } from '../ir/codes.js';
import {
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
import { areEqual, VARYING } from '../ir/shape.js';
import { commonBits, inferShape, shapeWith } from './shapes.js';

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

  private assign(variable: Value, { shape }: Value): void {
    const { lanes, padded } = this.grid;
    const owner = variable.region as Region;
    const isFirst = !this.assigned.has(variable);
    const old = isFirst ? shape : variable.shape;
    // The invocations that are still in a loop have all gone round equally often.
    const control = variable.loop === owner ? padded : owner.isDivergent ? 1 : owner.control;
    const agrees = areEqual(old.offsets, shape.offsets);
    const width = agrees ? Math.min(old.uniformWidth, shape.uniformWidth, control, padded) : 1;
    const known = commonBits(old, shape);
    const merged = width < lanes ? VARYING : shapeWith(width, old.offsets, known, old.lowBits);
    const isSame = merged.uniformWidth === old.uniformWidth && merged.knownBits === old.knownBits;
    if (isFirst) this.assigned.add(variable);
    else if (!isSame) this.isSettled = false;
    variable.shape = merged;
  }

  readonly visit = (statement: Statement): void => {
    if (isExit(statement)) this.exit(statement);
    else if (!isValue(statement)) {
      if (statement.code === Code.If) statement.control = statement.args[0].shape.sameFor;
    } else if (statement.target) this.assign(statement.target, statement.args[0]);
    else if (statement.repr !== Repr.None) inferShape(statement, this.grid);
  };
}

export function analyseDivergence(root: Region, grid: Grid): void {
  gatherWidths(root, grid.lanes);
  root.width = grid.padded;
  walk(root.body, widenExits);
  const analysis = new Analysis(grid);
  while (!analysis.isSettled) {
    analysis.isSettled = true;
    walk(root.body, analysis.visit);
  }
}
