// Cuts a copy of a box of texels into runs of bytes.

type Triple = readonly [number, number, number];

/** One end of a copy: where its first texel is, and the distances in bytes to the next along each axis. */
export interface TexelGrid {
  readonly offset: number;
  readonly pitches: Triple;
}

export interface TexelCopy {
  readonly size: Triple;
  /** Of one texel. With both depth and stencil, a copy of one of them leaves gaps in the image. */
  readonly bytes: number;
}

const offsetIn = ({ offset, pitches }: TexelGrid, x: number, y: number, z: number): number =>
  offset + x * pitches[0] + y * pitches[1] + z * pitches[2];

export function forEachRun(
  { size, bytes }: TexelCopy,
  from: TexelGrid,
  to: TexelGrid,
  visit: (source: number, target: number, length: number) => void,
): void {
  // Each axis along which both ends are packed becomes part of one longer run.
  const counts = [...size];
  let length = bytes;
  for (let axis = 0; axis < 3 && from.pitches[axis] === length && to.pitches[axis] === length; axis++) {
    length *= counts[axis];
    counts[axis] = 1;
  }
  for (let z = 0; z < counts[2] && length > 0; z++)
    for (let y = 0; y < counts[1]; y++)
      for (let x = 0; x < counts[0]; x++) visit(offsetIn(from, x, y, z), offsetIn(to, x, y, z), length);
}
