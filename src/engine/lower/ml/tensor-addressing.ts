// Tensor layouts and views, and the loads and stores of cooperative matrices through them.
import { MemoryAccess, Op, TensorAddressingOperands, TensorClampMode } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import type { Builder } from '../../ir/builder.js';
import { Repr, type Value } from '../../ir/nodes.js';
import { truncate } from '../../math/bits.js';
import { offsetOf } from '../access.js';
import { modulo } from '../integers.js';
import type { Lowering, Rule, Rules } from '../lowering.js';
import { readNumber, writeNumber } from '../memory.js';
import { Pointer, Space } from '../pointer.js';
import { formatOf } from '../type-parts.js';
import { type Element, Elements } from './elements.js';

type Row = readonly Value[];

interface Layout {
  readonly blockSize: Row;
  readonly dimension: Row;
  readonly stride: Row;
  readonly offset: Row;
  readonly span: Row;
  readonly clampValue: Value;
}

interface View {
  readonly dimension: Row;
  readonly stride: Row;
  /** The offset and the span of the rows, then those of the columns. */
  readonly clip: Row;
}

function layoutOf(l: Lowering, id: Id): Layout {
  const words = l.get(id) as Value[];
  const rank = (words.length - 1) / 5;
  const [blockSize, dimension, stride, offset, span] = [0, 1, 2, 3, 4].map((i) =>
    words.slice(i * rank, (i + 1) * rank),
  );
  return { blockSize, dimension, stride, offset, span, clampValue: words[5 * rank] };
}

function viewOf(l: Lowering, id: Id): View {
  const words = l.get(id) as Value[];
  const rank = (words.length - 4) / 2;
  return { dimension: words.slice(0, rank), stride: words.slice(rank, -4), clip: words.slice(-4) };
}

function changeLayout(change: (b: Builder, layout: Layout, values: Row) => Partial<Layout>): Rule {
  return (l, { operands: [id, ...values] }) => {
    const old = layoutOf(l, id);
    const { blockSize, dimension, stride, offset, span, clampValue } = {
      ...old,
      ...change(
        l.b,
        old,
        values.map((value) => l.value(value)),
      ),
    };
    return [...blockSize, ...dimension, ...stride, ...offset, ...span, clampValue];
  };
}

function changeView(change: (b: Builder, values: Row) => Partial<View>): Rule {
  return (l, { operands: [id, ...values] }) => {
    const { dimension, stride, clip } = {
      ...viewOf(l, id),
      ...change(
        l.b,
        values.map((value) => l.value(value)),
      ),
    };
    return [...dimension, ...stride, ...clip];
  };
}

const packedStrides = (b: Builder, sizes: Row): Row => sizes.map((_, i) => sizes.slice(i + 1).reduce(b.mul, b.i32(1)));
const weighted = (b: Builder, coordinates: Row, strides: Row): Value =>
  coordinates.reduce((sum, x, i) => b.add(sum, b.mul(x, strides[i])), b.i32(0));

/** The coordinates of an index, where `order` lists the dimensions from the outermost. */
function unravel(b: Builder, index: Value, sizes: Row, order: readonly number[] = sizes.map((_, i) => i)): Row {
  const coordinates: Value[] = [];
  let rest = index;
  for (const axis of order.toReversed()) {
    coordinates[axis] = b.remU(rest, sizes[axis]);
    rest = b.divU(rest, sizes[axis]);
  }
  return coordinates;
}

/** An element's index in the slice, and whether the view's clip leaves it in. */
function throughView(l: Lowering, id: Id, { span }: Layout, columns: number, { row, column }: Element): [Value, Value] {
  const { b } = l;
  const {
    dimension,
    stride,
    clip: [top, height, left, width],
  } = viewOf(l, id);
  const [, hasDimensions, ...order] = l.typeOf(id).instruction.operands.map((operand) => l.integer(operand));
  if (!hasDimensions && order.length !== span.length)
    l.refuse(`a tensor view of ${order.length} dimensions, without sizes of its own, on a layout of ${span.length}`);
  const [y, x] = [b.sub(row, top), b.sub(column, left)];
  const isKept = b.and(b.and(b.leU(top, row), b.ltU(y, height)), b.and(b.leU(left, column), b.ltU(x, width)));
  const coordinates = unravel(b, b.add(b.mul(y, b.minU(width, columns)), x), hasDimensions ? dimension : span, order);
  return [weighted(b, coordinates, hasDimensions ? stride : packedStrides(b, span)), isKept];
}

function clamped(b: Builder, mode: TensorClampMode, x: Value, size: Value): Value {
  if (mode === TensorClampMode.ClampToEdge) return b.clamp(x, 0, b.sub(size, 1));
  if (mode === TensorClampMode.Repeat) return modulo(b, x, size);
  const period = b.sub(b.mul(size, 2), 2);
  const within = modulo(b, x, period);
  return b.select(b.lt(within, size), within, b.sub(period, within));
}

interface Location {
  readonly isKept: Value;
  /** False where a load gives the clamp value and a store is dropped. */
  readonly isInside: Value;
  readonly coordinates: Row;
  readonly index: Value;
  readonly block: Row;
  readonly inBlock: Row;
}

/** The operands of a load or a store. */
class Transfer {
  readonly elements: Elements;
  readonly layout: Layout;
  readonly decoder: Id | undefined;
  private readonly view: Id | undefined;
  private readonly mode: TensorClampMode;

  constructor(
    private readonly l: Lowering,
    [, matrix, layout, access, ...rest]: readonly number[],
  ) {
    const withOperand = [MemoryAccess.Aligned, MemoryAccess.MakePointerAvailable, MemoryAccess.MakePointerVisible];
    const [mask, ...extras] = rest.slice(withOperand.filter((bit) => access & bit).length);
    this.view = mask & TensorAddressingOperands.TensorView ? extras.shift() : undefined;
    // A function that decodes several elements is only a faster way to the same values.
    this.decoder = mask & TensorAddressingOperands.DecodeFunc ? extras[0] : undefined;
    this.elements = new Elements(l, l.typeOf(matrix));
    this.layout = layoutOf(l, layout);
    this.mode = l.integer(l.typeOf(layout).instruction.operands[1]);
  }

  locate(element: Element, isStore: boolean): Location {
    const { l, layout, view } = this;
    const { b } = l;
    const { blockSize, dimension, offset, span, stride } = layout;
    const { columns } = this.elements.shape;
    const [index, isKept] = view
      ? throughView(l, view, layout, columns, element)
      : [b.add(b.mul(element.row, columns), element.column), b.bool(true)];
    const mode = isStore ? Math.min(this.mode, TensorClampMode.Constant) : this.mode;
    const raw = unravel(b, index, span).map((x, i) => b.add(x, offset[i]));
    const coordinates = mode > TensorClampMode.Constant ? raw.map((x, i) => clamped(b, mode, x, dimension[i])) : raw;
    const isInside =
      mode === TensorClampMode.Constant ? raw.map((x, i) => b.ltU(x, dimension[i])).reduce(b.and) : b.bool(true);
    const block = coordinates.map((x, i) => b.divU(x, blockSize[i]));
    return {
      isKept,
      isInside,
      coordinates,
      index: weighted(b, block, stride),
      block,
      inBlock: coordinates.map((x, i) => b.remU(x, blockSize[i])),
    };
  }

  /** Without a clamp mode, nothing keeps an access inside the tensor. */
  announce<Read extends Value | undefined>(start: Pointer, { coordinates }: Location, read: Read): Read {
    const { watcher } = this.l;
    const isUnclamped = this.mode === TensorClampMode.Undefined;
    return watcher && isUnclamped ? watcher.inTensor(start, coordinates, this.layout.dimension, read) : read;
  }
}

function decode(l: Lowering, decoder: Id, start: Pointer, { index, block, inBlock }: Location): Value {
  if (start.extent.space !== Space.Buffer) l.refuse('a decode function on anything but a buffer');
  const { element } = l.typeOf(l.unit.routine(decoder).parameters[0].result);
  const bytes = l.typeParts.roundedSize(element);
  const pointer = new Pointer({ ...start.extent, path: undefined }).indexed(
    l.b.add(offsetOf(l, start), l.b.mul(index, bytes)),
    1,
  );
  return l.call(decoder, [pointer, block, inBlock]) as Value;
}

const load: Rule = (l, { type, operands }) => {
  const { b, floats } = l;
  const transfer = new Transfer(l, operands);
  const { elements, decoder } = transfer;
  const format = formatOf(type);
  const start = l.pointer(operands[0]);
  const bits = truncate(b, transfer.layout.clampValue, format.width);
  const outside = floats.fromBits(format, format.width === 64 ? b.convert(bits, Repr.I64, false) : bits);
  return elements.make((element) => {
    const location = transfer.locate(element, false);
    const { isKept, isInside, index } = location;
    const fetch = (): Value[] => {
      const place = start.indexed(index, format.width / 8);
      const value = decoder ? decode(l, decoder, start, location) : readNumber(l, place, format);
      return [transfer.announce(start, location, value)];
    };
    return b.choose(b.and(isKept, isInside), fetch, [
      b.select(isKept, outside, elements.valueOf(operands[1], element)),
    ])[0];
  }, 1);
};

const store: Rule = (l, { operands }) => {
  const { b } = l;
  const transfer = new Transfer(l, operands);
  const { elements } = transfer;
  const format = formatOf(elements.type);
  const start = l.pointer(operands[0]);
  elements.sync();
  elements.each((element) => {
    const location = transfer.locate(element, true);
    const { isKept, isInside, index } = location;
    b.when(b.and(element.exists, b.and(isKept, isInside)), () => {
      transfer.announce(start, location, undefined);
      writeNumber(l, start.indexed(index, format.width / 8), format, elements.valueOf(operands[1], element));
    });
  });
  elements.sync();
};

export const tensorAddressingRules = (): Rules => ({
  [Op.CreateTensorLayoutNV]: ({ b, typeParts }, { type }) => {
    const length = typeParts.count(type);
    return Array.from({ length }, (_, i) => b.i32(Number(i < (length - 1) / 5)));
  },
  [Op.TensorLayoutSetBlockSizeNV]: changeLayout((_b, _old, blockSize) => ({ blockSize })),
  [Op.TensorLayoutSetDimensionNV]: changeLayout((b, { blockSize }, dimension) => {
    const blocks = dimension.map((size, i) => b.divU(b.add(size, b.sub(blockSize[i], 1)), blockSize[i]));
    return { dimension, span: dimension, offset: dimension.map(() => b.i32(0)), stride: packedStrides(b, blocks) };
  }),
  [Op.TensorLayoutSetStrideNV]: changeLayout((_b, _old, stride) => ({ stride })),
  [Op.TensorLayoutSliceNV]: changeLayout((b, { offset }, pairs) => ({
    offset: offset.map((start, i) => b.add(start, pairs[2 * i])),
    span: offset.map((_, i) => pairs[2 * i + 1]),
  })),
  [Op.TensorLayoutSetClampValueNV]: changeLayout((_b, _old, [clampValue]) => ({ clampValue })),
  [Op.CreateTensorViewNV]: ({ b, typeParts }, { type }) =>
    [...new Array(typeParts.count(type) - 4).fill(0), 0, -1, 0, -1].map((word) => b.i32(word)),
  [Op.TensorViewSetDimensionNV]: changeView((b, dimension) => ({ dimension, stride: packedStrides(b, dimension) })),
  [Op.TensorViewSetStrideNV]: changeView((_, stride) => ({ stride })),
  [Op.TensorViewSetClipNV]: changeView((_, clip) => ({ clip })),
  [Op.CooperativeMatrixLoadTensorNV]: load,
  [Op.CooperativeMatrixStoreTensorNV]: store,
});
