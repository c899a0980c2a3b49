// Cuts a kernel wherever invocations must meet. The code between two such places becomes a loop over the subgroups,
// and within that over groups of lanes.
import { Code, has, Trait } from '../ir/codes.js';
import { type Grid, isRegion, isValue, Region, type Statement, type Value, walk } from '../ir/nodes.js';
import { Masks } from './masks.js';

class Splitter {
  private runs = 0;

  constructor(private readonly grid: Grid) {}

  /** Skips statements for `width` invocations that are all idle. A subgroup is tested only if it acts as one. */
  private skipIdle(run: readonly Statement[], width: number): Statement[] {
    const masks = new Masks(this.grid, []);
    /** The values that are the same beyond these invocations, and are skipped for them if a mask is empty. */
    const skipped = new Map<Value, Value>();
    const isWider = (statement: Statement): statement is Value =>
      isValue(statement) && !statement.target && statement.shape.uniformWidth > width;
    const skip = (mask: Value, body: Statement[]): void => {
      const test = new Region(Code.If, null, [masks.any(mask, width)]);
      test.width = width;
      test.body = body;
      masks.out.push(test);
      for (const statement of body) if (isWider(statement)) skipped.set(statement, mask);
    };
    // What follows from a skipped value is skipped with it, or idle invocations would spoil it for the others.
    const place = (statement: Statement): void => {
      const isAtRisk = !statement.mask && isWider(statement) && has(statement.code, Trait.Pure);
      const source = isAtRisk ? statement.args.find((arg) => skipped.has(arg)) : undefined;
      if (source) skip(skipped.get(source) as Value, [statement]);
      else masks.out.push(statement);
    };
    for (let start = 0, end = 0; start < run.length; start = end) {
      const { mask } = run[start];
      while (end < run.length && run[end].mask === mask) end++;
      const body = run.slice(start, end);
      if (mask && (width === this.grid.lanes || body.some((statement) => statement.width === width))) skip(mask, body);
      else body.forEach(place);
    }
    return masks.out;
  }

  split(statements: Statement[], width: number): Statement[] {
    const { lanes, subgroup } = this.grid;
    if (width === lanes) return statements;
    const out: Statement[] = [];
    let run: Statement[] = [];
    let mark = ++this.runs;
    const endRun = (): void => {
      if (run.length === 0) return;
      const loop = new Region(Code.ForEach, null);
      loop.width = width;
      loop.step = width > subgroup ? subgroup : lanes;
      loop.body = this.split(this.skipIdle(run, loop.step), loop.step);
      out.push(loop);
      run = [];
      mark = ++this.runs;
    };
    const markAsInRun = (statement: Statement): void => {
      if (isValue(statement)) (statement.target ?? statement).mark = mark;
    };
    const canGoFirst = (value: Value): boolean =>
      has(value.code, Trait.Speculable) && value.shape.sameFor >= width && value.args.every((arg) => arg.mark !== mark);
    for (const statement of statements) {
      if (statement.width >= width) {
        endRun();
        if (isRegion(statement) && statement.code !== Code.Once) statement.body = this.split(statement.body, width);
        if (statement.code !== Code.Sync) out.push(statement);
      } else if (isValue(statement) && canGoFirst(statement)) out.push(statement);
      else {
        run.push(statement);
        markAsInRun(statement);
        if (isRegion(statement)) walk(statement.body, markAsInRun);
      }
    }
    endRun();
    return out;
  }
}

export function splitAtSyncs(root: Region, grid: Grid): void {
  root.body = new Splitter(grid).split(root.body, grid.padded);
}
