// A buffer as the row of scalars that its type puts in it, without the padding.
import { check } from '../../base/checks.js';
import { Limit } from '../../base/limits.js';
import { formatNamed, type NumberFormat, type Scalar, U64 } from '../../base/numeric/formats.js';
import { bytesOfFormat, loadScalar, storeScalar } from '../../base/numeric/memory.js';
import { type Placed, partCount, partOfType } from '../../spirv/reflect/parts.js';
import type { TypeInfo } from '../../spirv/reflect/reflection.js';

export const productOf = (shape: readonly number[]): number => shape.reduce((product, size) => product * size, 1);

/** A pointer is its address. */
export const formatOfLeaf = ({ format }: TypeInfo): NumberFormat => formatNamed(format) ?? U64;
export const isLeaf = ({ members, count }: TypeInfo): boolean => members === undefined && count === undefined;

/** The type of memory that no block describes: a tensor's, a heap slot's, or what a pointer leads to. */
export function rowOf(format: NumberFormat): TypeInfo {
  const size = bytesOfFormat(format);
  return {
    name: `array<${format.name}>`,
    size: 0,
    count: null,
    stride: size,
    element: { name: format.name, format: format.name, size },
  };
}

function formatsIn(type: TypeInfo, found = new Set<NumberFormat>()): Set<NumberFormat> {
  if (type.members) for (const member of type.members) formatsIn(member.type, found);
  else if (type.element) formatsIn(type.element, found);
  else found.add(formatOfLeaf(type));
  return found;
}

/** With a runtime array counted as empty. */
export function scalarsIn({ members, count = 1, element }: TypeInfo): number {
  return (
    members?.reduce((sum, { type }) => sum + scalarsIn(type), 0) ?? (count ?? 0) * (element ? scalarsIn(element) : 1)
  );
}

export class Contents {
  readonly view: DataView;
  readonly root: Placed;
  /** Undefined if it has several. */
  readonly format: NumberFormat | undefined;
  readonly count: number;
  /** As it was given, or else as the type has it. */
  readonly shape: readonly number[];

  constructor(
    type: TypeInfo,
    readonly bytes: Uint8Array,
    shape?: readonly number[],
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.root = { name: '', offset: 0, type };
    this.format = Contents.formatOf(type);
    const tail = tailOf(this.root);
    this.count =
      scalarsIn(type) + (tail ? partCount(tail, bytes.length) * scalarsIn(tail.type.element as TypeInfo) : 0);
    const dimensions = this.dimensions();
    const inner = dimensions.slice(1);
    const choices = [shape, shape && [...shape, ...inner], dimensions];
    this.shape = choices.find((choice) => choice && productOf(choice) === this.count) ?? [this.count];
  }

  static formatOf(type: TypeInfo): NumberFormat | undefined {
    const [first, other] = formatsIn(type);
    return other ? undefined : first;
  }

  static hasRuntimeArray(type: TypeInfo): boolean {
    return tailOf({ name: '', offset: 0, type }) !== undefined;
  }

  /** Zeros, with this many elements in the runtime array. */
  static ofElements(type: TypeInfo, elements: number, shape?: readonly number[]): Contents {
    const tail = tailOf({ name: '', offset: 0, type });
    const size = Math.max(type.size, tail ? tail.offset + elements * (tail.type.stride ?? 0) : 0);
    check(size <= Limit.BufferBytes, `would have ${size} bytes, but a buffer can have ${Limit.BufferBytes}`);
    return new Contents(type, new Uint8Array(size), shape);
  }

  /** Zeros, with room for exactly this many scalars. */
  static ofScalars(type: TypeInfo, count: number, shape?: readonly number[]): Contents {
    const element = tailOf({ name: '', offset: 0, type })?.type.element;
    const [head, step] = [scalarsIn(type), element ? scalarsIn(element) : 0];
    const needs = [head > 0 && `${head}`, step > 0 && `a multiple of ${step}`].filter(Boolean).join(' and then ');
    check(
      step > 0 ? count >= head && (count - head) % step === 0 : count === head,
      `takes ${needs} values, not ${count}`,
    );
    return Contents.ofElements(type, step && (count - head) / step, shape);
  }

  private dimensions(): number[] {
    const sizes: number[] = [];
    for (let at = this.root; !isLeaf(at.type) && (at.type.members?.length ?? 1) === 1; at = partOfType(at, 0))
      if (!at.type.members) sizes.push(partCount(at, this.bytes.length));
    return sizes;
  }

  private visit(placed: Placed, action: (offset: number, format: NumberFormat) => void): void {
    const { type, offset } = placed;
    const count = partCount(placed, this.bytes.length);
    if (isLeaf(type)) action(offset, formatOfLeaf(type));
    else if (type.stride && type.element && isLeaf(type.element)) {
      const format = formatOfLeaf(type.element);
      for (let i = 0; i < count; i++) action(offset + i * type.stride, format);
    } else for (let i = 0; i < count; i++) this.visit(partOfType(placed, i), action);
  }

  forEachScalar(
    action: (value: Scalar, format: NumberFormat, index: number, offset: number) => void,
    part: Placed = this.root,
  ): void {
    let index = 0;
    this.visit(part, (offset, format) => action(loadScalar(this.view, offset, format), format, index++, offset));
  }

  fill(next: (format: NumberFormat, index: number) => Scalar): this {
    let index = 0;
    this.visit(this.root, (offset, format) => storeScalar(this.view, offset, format, next(format, index++)));
    return this;
  }
}

/** The runtime array that a type is or ends in. */
function tailOf(whole: Placed): Placed | undefined {
  const { members, count } = whole.type;
  return members?.length ? tailOf(partOfType(whole, members.length - 1)) : count === null ? whole : undefined;
}
