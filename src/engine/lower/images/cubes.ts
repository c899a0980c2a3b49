// From a direction to a place on one of a cube's faces, and from beyond a face's edge to its neighbour.
import type { Builder } from '../../ir/builder.js';
import type { Value } from '../../ir/nodes.js';

/** The face that a direction points at. Its numbers may be floats or integers. */
export class CubeFace {
  /** In the order +x, -x, +y, -y, +z, -z. */
  readonly index: Value;
  private readonly isZ: Value;
  private readonly isY: Value;
  private readonly isNegative: Value;

  constructor(
    private readonly b: Builder,
    direction: readonly Value[],
  ) {
    const [x, y, z] = direction.map((value) => b.abs(value));
    this.isZ = b.le(b.max(x, y), z);
    this.isY = b.and(b.not(this.isZ), b.le(x, y));
    this.isNegative = b.lt(this.alongMajor(direction), 0);
    this.index = b.add(this.alongMajor([0, 2, 4].map((first) => b.i32(first))), b.select(this.isNegative, 1, 0));
  }

  private alongMajor([x, y, z]: readonly Value[]): Value {
    return this.b.select(this.isZ, z, this.b.select(this.isY, y, x));
  }

  /** A vector as the face sees it: across, down, and outwards. */
  project(vector: readonly Value[]): Value[] {
    const { b, isY, isNegative } = this;
    const [x, y, z] = vector;
    const outwards = (value: Value): Value => b.select(isNegative, b.neg(value), value);
    const across = this.alongMajor([outwards(b.neg(z)), x, outwards(x)]);
    return [across, b.select(isY, outwards(z), b.neg(y)), outwards(this.alongMajor(vector))];
  }
}

/** The inverse of `project`. */
function directionOf(b: Builder, face: Value, [across, down, out]: readonly Value[]): Value[] {
  const isNegative = b.ne(b.and(face, 1), 0);
  const outwards = (value: Value): Value => b.select(isNegative, b.neg(value), value);
  const byAxis = (...[x, y, z]: Value[]): Value => b.select(b.ltU(face, 2), x, b.select(b.ltU(face, 4), y, z));
  return [
    byAxis(outwards(out), across, outwards(across)),
    byAxis(b.neg(down), outwards(out), b.neg(down)),
    byAxis(outwards(b.neg(across)), outwards(down), outwards(out)),
  ];
}

export interface CubeTexel {
  /** Its column, its row and its face. */
  readonly at: readonly Value[];
  /** Beyond two edges at once there is no texel, and `at` is one of the three that meet there. */
  readonly isCorner: Value;
}

/**
 * The texel at a place that may be beyond the face's edge. Counted in half texels from the cube's centre, texels have
 * whole coordinates, and their faces lie at `size`. One step over an edge trades the two: what ran along the old face
 * is now at `size`, and what led out to it is one less. The direction then names the new face.
 */
export function acrossEdges(b: Builder, face: Value, place: readonly Value[], size: Value): CubeTexel {
  const last = b.sub(size, 1);
  const [beyondX, beyondY] = place.map((index) => b.not(b.ltU(index, size)));
  const centred = place.map((index) => b.clamp(b.sub(b.shl(index, 1), last), b.neg(size), size));
  const direction = directionOf(b, face, [...centred, b.select(b.or(beyondX, beyondY), last, size)]);
  const found = new CubeFace(b, direction);
  const [across, down] = found.project(direction).map((value) => b.clamp(b.shr(b.add(value, last), 1), 0, last));
  return { at: [across, down, found.index], isCorner: b.and(beyondX, beyondY) };
}
