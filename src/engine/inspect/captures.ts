// Copies of a value's bytes and of their shadows. Most belong to rounds of a loop that are then folded away, so they are
// decoded only at the end.
import { type NumberFormat, NumberKind } from '../../base/numeric/formats.js';
import { loadScalar } from '../../base/numeric/memory.js';
import { toNumber, wrap } from '../../base/numeric/scalar.js';
import type { Workgroup } from '../lower/workgroup.js';
import type { Numbers, Shape, SpreadShape } from './shapes.js';
import type { TracedData } from './trace.js';

const dataFrom = (format: NumberFormat, bits: number | bigint): TracedData =>
  format.kind === NumberKind.Bool ? bits !== 0 : format.kind === NumberKind.Float ? toNumber(format, bits) : bits;

/** Where a kernel has put a value of an invocation's own. */
export interface OwnWords {
  readonly count: number;
  /** From one word to the next, in words. Between them lie those of other invocations. */
  readonly pitch: number;
  /** Whether it holds a cooperative matrix, and so needs those too. */
  readonly isSpread: boolean;
}

const scratch = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** Every number is held as in a register: in a word or two, and a narrow float as an f32. */
export class WordCapture implements Numbers {
  readonly size: number;
  /** The value's words, and then their shadows if any is set. */
  private readonly words: number[] | Int32Array;
  private readonly pitch: number;

  /** `first` is the index of the invocation's first word, and `shadowDistance` is in words too. */
  constructor(
    memory: Int32Array,
    first: number,
    { count, pitch, isSpread }: OwnWords,
    shadowDistance: number,
    private readonly invocation: number,
    private readonly workgroup: Workgroup,
  ) {
    const [start, step] = isSpread ? [first - (invocation % pitch), 1] : [first, pitch];
    const size = isSpread ? count * pitch : count;
    let shadows = 0;
    if (shadowDistance > 0) for (let i = 0; i < size; i++) shadows |= memory[start + shadowDistance + i * step];
    this.size = size;
    this.pitch = isSpread ? pitch : 1;
    this.words = isSpread ? new Int32Array(shadows ? 2 * size : size) : [];
    this.copy(memory, start, step, 0);
    if (shadows) this.copy(memory, start + shadowDistance, step, size);
  }

  private copy(memory: Int32Array, start: number, step: number, to: number): void {
    const { words, size } = this;
    if (words instanceof Int32Array) words.set(memory.subarray(start, start + size), to);
    else for (let i = 0; i < size; i++) words.push(memory[start + i * step]);
  }

  private read(low: number, format: NumberFormat): TracedData {
    const { words, size, pitch } = this;
    const high = format.width === 64 ? low + pitch : low;
    if (words.length > size && (words[size + low] | words[size + high]) !== 0) return null;
    scratch.setInt32(0, words[low], true);
    scratch.setInt32(4, words[high], true);
    if (format.kind === NumberKind.Float)
      return format.width === 64 ? scratch.getFloat64(0, true) : scratch.getFloat32(0, true);
    return dataFrom(format, wrap(format, format.width === 64 ? scratch.getBigUint64(0, true) : words[low]));
  }

  at(offset: number, format: NumberFormat): TracedData {
    return this.read((offset / 4) * this.pitch + (this.invocation % this.pitch), format);
  }

  /** Its elements are dealt out in turn to the invocations that share it. */
  matrixAt(offset: number, { rows, columns, element, isWorkgroup }: SpreadShape): TracedData[][] {
    const { words, size, pitch, invocation } = this;
    const { invocations, subgroupSize } = this.workgroup;
    const { format } = element as Shape & { kind: 'number' };
    const first = isWorkgroup ? 0 : invocation - (invocation % subgroupSize);
    const owners = isWorkgroup ? invocations : Math.min(subgroupSize, invocations - first);
    const stride = format.width === 64 ? 2 * pitch : pitch;
    const isPlain = format.kind === NumberKind.Float && format.width < 64 && words.length === size;
    const floats = isPlain ? new Float32Array((words as Int32Array).buffer) : undefined;
    const matrix: TracedData[][] = [];
    for (let start = (offset / 4) * pitch + (first % pitch), owner = 0; matrix.length < rows; ) {
      const row: TracedData[] = Array(columns);
      for (let column = 0; column < columns; column++) {
        if (floats) row[column] = floats[start + owner];
        else row[column] = this.read(start + owner, format);
        if (++owner < owners) continue;
        owner = 0;
        start += stride;
      }
      matrix.push(row);
    }
    return matrix;
  }
}

/** Where in the frame a shared variable is. */
export interface SharedBytes {
  readonly start: number;
  readonly size: number;
  /** Of the marks that say which bytes have been written, if it has any. */
  readonly marks: number | undefined;
  /** Whether it holds each f16 as an f32, in twice the room. */
  readonly isWidened: boolean;
}

function startsWith(bytes: Uint8Array, start: Uint8Array): boolean {
  for (let i = 0; i < start.length; i++) if (bytes[i] !== start[i]) return false;
  return true;
}

export class SharedCapture implements Numbers {
  /** The bytes, their marks and their shadows. */
  private readonly planes: (Uint8Array | undefined)[];

  constructor(
    frame: Uint8Array,
    private readonly place: SharedBytes,
    shadowDistance: number,
  ) {
    this.planes = SharedCapture.startsOf(place, shadowDistance).map((start) =>
      start === undefined ? undefined : frame.slice(start, start + place.size),
    );
  }

  private static startsOf({ start, marks }: SharedBytes, shadowDistance: number): (number | undefined)[] {
    return [start, marks, shadowDistance > 0 ? start + shadowDistance : undefined];
  }

  isCurrent(frame: Uint8Array, shadowDistance: number): boolean {
    return SharedCapture.startsOf(this.place, shadowDistance).every(
      (start, i) => start === undefined || startsWith(frame.subarray(start), this.planes[i] as Uint8Array),
    );
  }

  at(given: number, format: NumberFormat): TracedData {
    const [bytes, marks, shadows] = this.planes as [Uint8Array, Uint8Array?, Uint8Array?];
    const { isWidened } = this.place;
    const offset = isWidened ? 2 * given : given;
    const size = isWidened || format.kind === NumberKind.Bool ? 4 : format.width / 8;
    if (marks?.subarray(offset, offset + size).includes(0) || shadows?.subarray(offset, offset + size).some(Boolean))
      return null;
    const view = new DataView(bytes.buffer);
    if (isWidened) return view.getFloat32(offset, true);
    return dataFrom(
      format,
      format.kind === NumberKind.Bool ? view.getUint32(offset) : loadScalar(view, offset, format),
    );
  }
}
