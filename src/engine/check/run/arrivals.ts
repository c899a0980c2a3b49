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

  /** In ascending order, though subgroups may run in reverse. */
  get invocations(): number[] {
    const all: number[] = [];
    for (let at = 0; at < this.length; at += 2) addInvocations(all, this.batches[at], this.batches[at + 1]);
    return all[0] > all[all.length - 1] ? all.sort((x, y) => x - y) : all;
  }

  end(): void {
    this.count = this.length = 0;
  }
}

export const lowestLane = (mask: number): number => 31 - Math.clz32(mask & -mask);

export function addInvocations(list: number[], first: number, mask: number): number[] {
  for (let left = mask; left !== 0; left &= left - 1) list.push(first + lowestLane(left));
  return list;
}
