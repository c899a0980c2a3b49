/** The invocations that have come to a barrier or a cooperative operation, and not yet passed it. */
export class Arrivals {
  count = 0;
  /** Each batch is a first invocation and a mask of lanes. Only the first `length` numbers are current. */
  private readonly batches: number[] = [];
  private length = 0;

  arrive(first: number, mask: number): void {
    this.batches[this.length++] = first;
    this.batches[this.length++] = mask;
    for (let left = mask; left !== 0; left &= left - 1) this.count++;
  }

  get invocations(): number[] {
    const all: number[] = [];
    for (let at = 0; at < this.length; at += 2)
      for (let left = this.batches[at + 1]; left !== 0; left &= left - 1) all.push(this.batches[at] + lowestLane(left));
    return all;
  }

  end(): void {
    this.count = this.length = 0;
  }
}

export const lowestLane = (mask: number): number => 31 - Math.clz32(mask & -mask);
