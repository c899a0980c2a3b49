// A shape says how a value differs between the invocations of a workgroup.
//
// Neighbouring invocations run together, as the lanes of a vector. Many values need no vector all the same. A uniform
// value is one scalar. And most indices are a scalar, their base, plus an offset for each lane that is known at compile
// time: `id` has the offsets 0 1 2 3 4 5 6 7, `id % 4` has 0 1 2 3 0 1 2 3, and `id / 4` has 0 0 0 0 1 1 1 1. Their
// arithmetic and their bounds checks are done on the base alone, and a load from them needs no gather. Any other value
// varies. What a division or a mask does to the offsets depends on the low bits of the base, so those are tracked too.

export const EVERYONE = 0x3fff_ffff;

export class Shape {
  constructor(
    /** The active invocations in each aligned run of this many have the same base. It is 1 for a value that varies. */
    readonly uniformWidth: number,
    /** What each lane adds to the base, wrapping round. The first adds 0. Null if all do. */
    readonly offsets: readonly number[] | null = null,
    /** How many of the base's lowest bits are known. */
    readonly knownBits = 0,
    /** Those bits, as an unsigned number. */
    readonly lowBits = 0,
  ) {}

  /** How many neighbouring invocations have the very same value. */
  get sameFor(): number {
    return this.offsets ? 1 : this.uniformWidth;
  }

  get trailingZeros(): number {
    const { lowBits } = this;
    return lowBits === 0 ? this.knownBits : 31 - Math.clz32(lowBits & -lowBits);
  }
}

export const UNIFORM: Shape = /* @__PURE__ */ new Shape(EVERYONE);
export const VARYING: Shape = /* @__PURE__ */ new Shape(1);

export function consecutive(count: number, step = 1, first = 0): number[] {
  const numbers: number[] = [];
  for (let i = 0; i < count; i++) numbers.push(first + i * step);
  return numbers;
}

export function areEqual(xs: readonly number[] | null, ys: readonly number[] | null): boolean {
  if (xs === ys || !xs || !ys) return xs === ys;
  for (let i = 0; i < xs.length; i++) if (xs[i] !== ys[i]) return false;
  return true;
}
