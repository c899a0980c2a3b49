// What legalising must know of a kernel's loops before it enters them.
import { Code } from '../ir/codes.js';
import { isRegion, isValue, type Region, type Value } from '../ir/nodes.js';

/** Positions count statements in order, a region before its body. */
export interface Positions {
  readonly start: number;
  readonly end: number;
  /** About how many statements one round runs, leaving out the loops that count their own. */
  readonly work: number;
}

export class Survey {
  readonly positions = new Map<Region, Positions>();
  private readonly sets = new Map<Value, number[]>();
  private position = 0;

  constructor(root: Region) {
    this.visit(root);
  }

  private visit(region: Region): number {
    const start = this.position++;
    let work = region.body.length;
    for (const statement of region.body) {
      if (isRegion(statement)) work += this.visit(statement);
      else if (isValue(statement) && statement.product) {
        const { rows, columns, depth } = statement.product;
        work += (rows * columns * depth) >> 3;
      } else if (isValue(statement) && statement.target && !this.sets.get(statement.target)?.push(this.position))
        this.sets.set(statement.target, [this.position]);
      this.position++;
    }
    this.positions.set(region, { start, end: this.position, work });
    const { code, rounds, width, step } = region;
    return work * (code === Code.ForEach ? width / step : code === Code.Loop ? rounds : 1);
  }

  isSetIn(variable: Value, { start, end }: Positions): boolean {
    const positions = this.sets.get(variable) ?? [];
    let [low, high] = [0, positions.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (positions[middle] < start) low = middle + 1;
      else high = middle;
    }
    return low < positions.length && positions[low] < end;
  }
}
