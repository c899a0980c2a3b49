// Tells how far apart two addresses are, where they differ only in terms that are known for each lane.
import { Code } from '../ir/codes.js';
import type { Value } from '../ir/nodes.js';

const MOST_DEPTH = 4;

export class AddressSum {
  private readonly terms: Value[] = [];
  /** The sum of the other terms, in each lane. */
  private readonly known: Int32Array;

  constructor(
    readonly address: Value,
    lanes: number,
  ) {
    this.known = new Int32Array(lanes);
    this.add(address, 0);
  }

  /** A sum with a variable stays whole, since the variable may have changed since. */
  private add(value: Value, depth: number): void {
    const { code, args, shape } = value;
    const { known } = this;
    if (code === Code.Constant || shape.knownBits === 32) {
      const base = code === Code.Constant ? value.literal : shape.lowBits;
      for (let lane = 0; lane < known.length; lane++) known[lane] += base + (shape.offsets?.[lane] ?? 0);
    } else if (code === Code.Add && depth < MOST_DEPTH && args.every((arg) => arg.code !== Code.Variable))
      for (const arg of args) this.add(arg, depth + 1);
    else this.terms.push(value);
  }

  /** Undefined unless it is the same constant in all lanes. */
  distanceFrom({ terms, known }: AddressSum): number | undefined {
    if (terms.length !== this.terms.length || terms.some((term, i) => term !== this.terms[i])) return undefined;
    const distance = this.known[0] - known[0];
    return known.every((each, lane) => this.known[lane] - each === distance) ? distance : undefined;
  }
}
