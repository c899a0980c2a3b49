// A vector clock says, for each thread, up to what time its events happen before the present.
//
// A dispatch can have millions of threads, and each release keeps a copy of a clock, so a clock is not an array. It is
// an immutable Patricia tree (Okasaki and Gill, "Fast Mergeable Integer Maps"). Clocks that have a common past share
// most of their nodes, and a join visits only those in which they differ.

class Node {
  constructor(
    /** A leaf's thread, or the bits above `bit` that all of a branch's threads have. */
    readonly prefix: number,
    /** The highest bit in which a branch's threads differ. Zero in a leaf. */
    readonly bit: number,
    readonly time: number,
    readonly low: Clock,
    readonly high: Clock,
  ) {}
}

/** Null knows of nothing. */
export type Clock = Node | null;

/** The clock that covers what one thread did before a time. */
export const epoch = (thread: number, time: number): Clock => new Node(thread, 0, time, null, null);

export function covers(clock: Clock, thread: number, time: number): boolean {
  let node = clock;
  while (node !== null && node.bit !== 0) node = thread & node.bit ? node.high : node.low;
  return node !== null && node.prefix === thread && time < node.time;
}

const above = (thread: number, bit: number): number => thread & -(2 * bit);
const holds = (branch: Node, other: Node): boolean =>
  branch.bit > other.bit && above(other.prefix, branch.bit) === branch.prefix;

function withHalves(branch: Node, low: Clock, high: Clock): Node {
  return low === branch.low && high === branch.high ? branch : new Node(branch.prefix, branch.bit, 0, low, high);
}

function joinInto(branch: Node, part: Node): Node {
  return part.prefix & branch.bit
    ? withHalves(branch, branch.low, join(branch.high, part))
    : withHalves(branch, join(branch.low, part), branch.high);
}

/** Gives one of the two if it covers the other, and then `more` for choice, so that those who learn it share it. */
export function join(known: Clock, more: Clock): Clock {
  if (known === null || more === null || known === more) return more ?? known;
  if (known.bit === more.bit && known.prefix === more.prefix) {
    if (known.bit === 0) return known.time > more.time ? known : more;
    const low = join(known.low, more.low);
    const high = join(known.high, more.high);
    return withHalves(low === more.low && high === more.high ? more : known, low, high);
  }
  if (holds(known, more)) return joinInto(known, more);
  if (holds(more, known)) return joinInto(more, known);
  const bit = 1 << (31 - Math.clz32(known.prefix ^ more.prefix));
  const prefix = above(known.prefix, bit);
  return known.prefix & bit ? new Node(prefix, bit, 0, more, known) : new Node(prefix, bit, 0, known, more);
}
