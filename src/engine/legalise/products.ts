// A matrix product, as loops over tiles of the result whose sums stay in registers. The lanes run along a row.
import { Code } from '../ir/codes.js';
import { Access, Memory, type Product, Repr, type Value } from '../ir/nodes.js';
import type { MachineBuilder } from './machine.js';

/** Enough sums at once to hide the latency of an addition on any processor. */
const MOST_SUMS = 12;
const MOST_UNROLLED_PRODUCTS = 64;

function largestDivisor(whole: number, most: number): number {
  let divisor = Math.max(Math.min(most, whole), 1);
  while (whole % divisor !== 0) divisor--;
  return divisor;
}

/** Rows of words in the frame. */
class Matrix {
  constructor(
    private readonly b: MachineBuilder,
    private readonly repr: Repr,
    private readonly address: Value,
    private readonly columns: number,
  ) {}

  /** The part that starts here. */
  from(row: Value | number, column: Value | number): Matrix {
    const { b, repr, address, columns } = this;
    return new Matrix(b, repr, b.add(b.add(address, b.mul(row, 4 * columns)), b.mul(column, 4)), columns);
  }

  private access(row: number, column: number): Access {
    return new Access(4, 4 * (row * this.columns + column), Memory.Frame);
  }

  splatAt(row: number, column: number): Value {
    return this.b.ordered(Code.LoadSplat, this.repr, [this.address], this.access(row, column), true);
  }

  vectorAt(row: number, column: number): Value {
    return this.b.loadVector(this.repr, this.address, this.access(row, column));
  }

  store(row: number, column: number, vector: Value): void {
    this.b.ordered(Code.Store, Repr.None, [this.address, vector], this.access(row, column));
  }
}

export function emitProduct(b: MachineBuilder, product: Product, addresses: readonly Value[]): void {
  const { rows, columns, depth, repr, isExact } = product;
  const { lanes } = b;
  const [result, left, right, addend] = addresses.map((at, i) => new Matrix(b, repr, at, i === 1 ? depth : columns));
  const registers = b.machine.registersFor(lanes);
  // A tile is so many vectors wide. Beside its sums it needs a register for each, and two for the factor and a product.
  const width = largestDivisor(columns / lanes, registers < 16 ? 1 : 2);
  const height = largestDivisor(rows, Math.floor(Math.min(MOST_SUMS, registers - width - 2) / width));
  const unrolled = largestDivisor(depth, Math.floor(MOST_UNROLLED_PRODUCTS / (width * height)));
  const cells = Array.from({ length: width * height }, (_, i) => [Math.floor(i / width), (i % width) * lanes]);

  const multiply = (x: Matrix, y: Matrix, start: readonly Value[]): Value[] => {
    const sums = [...start];
    for (let k = 0; k < unrolled; k++) {
      const across = Array.from({ length: width }, (_, i) => y.vectorAt(k, i * lanes));
      for (let row = 0; row < height; row++) {
        const factor = x.splatAt(row, k);
        for (const [i, other] of across.entries()) {
          const sum = sums[row * width + i];
          sums[row * width + i] = isExact ? b.mulAdd(factor, other, sum) : b.add(sum, b.mul(factor, other));
        }
      }
    }
    return sums;
  };
  b.repeat(rows, height, (row) =>
    b.repeat(columns, width * lanes, (column) => {
      const [from, to, x, y] = [
        addend.from(row, column),
        result.from(row, column),
        left.from(row, 0),
        right.from(0, column),
      ];
      const first = cells.map(([down, along]) => from.vectorAt(down, along));
      const sums =
        unrolled === depth
          ? multiply(x, y, first)
          : b.countUp(b.i32(0), b.i32(depth), unrolled, first, (k, sums) => multiply(x.from(0, k), y.from(k, 0), sums));
      for (const [i, [down, along]] of cells.entries()) to.store(down, along, sums[i]);
    }),
  );
}
