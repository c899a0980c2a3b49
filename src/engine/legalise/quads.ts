// Reads a row for every lane with as few loads and shuffles as the address's offsets allow.
//
// The unit is the quad: four neighbouring lanes, which every target can fill with one load and shuffle with one
// instruction. Lanes whose rows lie within four numbers of each other share a load, and at worst each has its own.
import { Code } from '../ir/codes.js';
import { Access, type Repr, type Value } from '../ir/nodes.js';
import { consecutive } from '../ir/shape.js';
import { LOAD_WINDOW, ZEROS_ADDRESS } from '../memory-map.js';
import type { Legaliser } from './legaliser.js';
import type { MachineBuilder } from './machine.js';

/** Where each lane's row is: at a scalar, plus a constant that is not negative. */
export class LaneAddresses {
  /** Null if each lane has a scalar of its own. */
  readonly offsets: readonly number[] | null;
  private readonly base: Value;

  constructor(
    private readonly l: Legaliser,
    address: Value,
    /** A scalar without which every lane reads zeros. */
    isInside: Value = l.b.bool(true),
  ) {
    const { b, values } = l;
    const offsets = values.varies(address) ? null : (address.shape.offsets ?? new Array<number>(b.lanes).fill(0));
    const least = offsets ? Math.min(...offsets) : 0;
    this.offsets = offsets && Math.max(...offsets) - least < LOAD_WINDOW ? offsets.map((each) => each - least) : null;
    const base = this.offsets ? b.add(values.held(address), least) : values.vector(address);
    this.base = b.select(isInside, base, ZEROS_ADDRESS);
  }

  scalarFor(lane: number): Value {
    return this.l.b.lane(this.base, lane);
  }

  offsetFor(lane: number): number {
    return this.offsets ? this.offsets[lane] : 0;
  }
}

/** Column `i` of the four rows, for each quad. It is its own inverse. */
export function transposed(b: MachineBuilder, [r0, r1, r2, r3]: readonly Value[], i: number): Value {
  const zip = i < 2 ? [0, 4, 1, 5] : [2, 6, 3, 7];
  return b.shuffle(b.shuffle(r0, r1, zip), b.shuffle(r2, r3, zip), i % 2 === 0 ? [0, 1, 4, 5] : [2, 3, 6, 7]);
}

export class QuadReader {
  private readonly loaded = new Map<string, Value>();

  /** `access` has the size of the numbers that are loaded, and the offset of the row. */
  constructor(
    private readonly b: MachineBuilder,
    private readonly addresses: LaneAddresses,
    private readonly repr: Repr,
    private readonly access: Access,
  ) {}

  /** One load for each quad, at the address of its lane `inQuad` or, if they are given, at these offsets. */
  private load(inQuad: number, given?: readonly number[]): Value {
    const { b, addresses, access } = this;
    const lanes = consecutive(b.lanes / 4, 4, inQuad);
    const offsets = given ?? lanes.map((lane) => addresses.offsetFor(lane));
    const key = addresses.offsets ? offsets.join() : `${inQuad}`;
    let quads = this.loaded.get(key);
    if (!quads) {
      const args = lanes.map((lane) => addresses.scalarFor(lane));
      quads = b.ordered(Code.LoadQuads, this.repr, args, new Access(access.bytes, 0, access.memory), true);
      quads.pattern = offsets.map((offset) => access.offset + offset);
      this.loaded.set(key, quads);
    }
    return quads;
  }

  /** If each run of so many lanes can share a load: how many numbers into that load each lane's row starts. */
  placesInRuns(run: number, length: number): number[] | undefined {
    const { offsets } = this.addresses;
    const places = offsets?.map((offset, lane) => {
      const first = lane - (lane % run);
      return (offset - Math.min(...offsets.slice(first, first + run))) / this.access.bytes;
    });
    return places?.every((place) => Number.isInteger(place) && place + length <= 4) ? places : undefined;
  }

  private loadRuns(inQuad: number, places: readonly number[]): Value {
    const starts = places.map((place, lane) => this.addresses.offsetFor(lane) - place * this.access.bytes);
    return this.load(
      inQuad,
      starts.filter((_, lane) => lane % 4 === inQuad),
    );
  }

  /** Gives a function from a number's index in a row of `length` to a vector of that number from every lane. */
  columns(length: number): (index: number) => Value {
    const { b } = this;
    const inQuads = this.placesInRuns(4, length);
    if (inQuads) {
      const quads = this.loadRuns(0, inQuads);
      return (index) =>
        b.shuffle(
          quads,
          quads,
          inQuads.map((place) => place + index),
        );
    }
    const inPairs = this.placesInRuns(2, length);
    // A shuffle of two vectors is one instruction only if it does the same in every quad.
    if (inPairs?.every((place, lane) => place === inPairs[lane % 4])) {
      const [low, high] = [this.loadRuns(0, inPairs), this.loadRuns(2, inPairs)];
      return (index) =>
        b.shuffle(
          low,
          high,
          inPairs.map((place, lane) => place + index + 2 * (lane & 2)),
        );
    }
    const rows = [0, 1, 2, 3].map((inQuad) => this.load(inQuad));
    return (index) => transposed(b, rows, index);
  }
}
