// ARM tensors. A tensor's value is the number of its buffer, whose entry leads to its shape.
import { BOOL, U8 } from '../../../base/numeric/formats.js';
import { Op, TensorOperands } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import { rootOf } from '../../../spirv/optimize/ir/effects.js';
import { Repr, type Value } from '../../ir/nodes.js';
import { recordOf } from '../access.js';
import { generate, numbersOf, partOf } from '../data.js';
import type { Lowering, Rule, Rules } from '../lowering.js';
import { readNumber, writeNumber } from '../memory.js';
import { Pointer, Space } from '../pointer.js';
import { asResult } from '../pointers.js';
import { formatOf } from '../type-parts.js';

const bufferOf = (l: Lowering, tensor: Id): Value => (l.get(tensor) as Value[])[0];

function sizeOf(l: Lowering, tensor: Id, axis: number): Value {
  const { b } = l;
  return b.loadFixed(Repr.I32, b.at(b.add(recordOf(l, bufferOf(l, tensor)), 4 * axis)));
}

interface Element {
  readonly pointer: Pointer;
  readonly isInside: Value;
  /** Tells the watcher of an access that is undefined outside the tensor. */
  readonly announce: <Read extends Value | undefined>(read: Read) => Read;
}

/** The element that lies `further` along the last dimension. */
function locate(l: Lowering, tensor: Id, coordinates: Id, further: Value): Element {
  const { b, unit } = l;
  const all = numbersOf(l, coordinates).map((x) => l.word(x));
  all.push(b.add(all.pop() as Value, further));
  const sizes = all.map((_, axis) => sizeOf(l, tensor, axis));
  const index = all.reduce((outer, x, axis) => b.add(b.mul(outer, sizes[axis]), x), b.i32(0));
  const isInside = all.map((x, axis) => b.ltU(x, sizes[axis])).reduce(b.and);
  const { opcode, operands } = unit.node(tensor);
  const variable = opcode === Op.Load ? rootOf(unit, operands[0]) : undefined;
  const start = new Pointer({ space: Space.Buffer, start: 0, size: 0, buffer: bufferOf(l, tensor), variable });
  return {
    pointer: start.indexed(b.select(isInside, index, -1), Math.ceil(l.typeOf(tensor).element.width / 8) || 1),
    isInside,
    announce: (read) => l.watcher?.inTensor(start, all, sizes, read) ?? read,
  };
}

const readTensor: Rule = (l, { type, operands: [tensor, coordinates, mask = 0, outside] }) => {
  const one = (further: Value): Value => {
    const { pointer, isInside, announce } = locate(l, tensor, coordinates, further);
    const fetch = (): Value => readElement(l, pointer, tensor);
    if (!(mask & TensorOperands.OutOfBoundsValueARM)) return announce(fetch());
    return l.b.choose(isInside, () => [fetch()], [l.value(outside)])[0];
  };
  return type.isScalar ? one(l.b.i32(0)) : generate(l, type, one);
};

/** A boolean element is a byte. */
function readElement(l: Lowering, pointer: Pointer, tensor: Id): Value {
  const format = formatOf(l.typeOf(tensor).element);
  return format === BOOL ? l.b.ne(readNumber(l, pointer, U8), 0) : readNumber(l, pointer, format);
}

const writeTensor: Rule = (l, { operands: [tensor, coordinates, id] }) => {
  const type = l.typeOf(id);
  const format = formatOf(type.innermost);
  const one = (further: Value): void => {
    const value = (type.isScalar ? l.get(id) : partOf(l, type, l.get(id), further)) as Value;
    const { pointer, announce } = locate(l, tensor, coordinates, further);
    announce(undefined);
    if (format === BOOL) writeNumber(l, pointer, U8, l.floats.toBits(format, value));
    else writeNumber(l, pointer, format, value);
  };
  const count = type.isScalar ? 1 : l.typeParts.count(type);
  l.b.repeat(count, one, l.typeParts.isStored(type) ? 1 : count);
};

export const tensorRules = (): Rules => ({
  [Op.TensorReadARM]: readTensor,
  [Op.TensorWriteARM]: writeTensor,
  [Op.TensorQuerySizeARM]: (l, { type, operands: [tensor, axis] }) =>
    asResult(l, type, sizeOf(l, tensor, l.integer(axis))),
});
