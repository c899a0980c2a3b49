// ARM tensors. A tensor's value is the number of its buffer, whose entry leads to its shape.
import { BOOL, U8 } from '../../../numeric/formats.js';
import { rootOf } from '../../../optimize/ir/effects.js';
import { Op, TensorOperands } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import { Repr, type Value } from '../../ir/nodes.js';
import { Entry, ZEROS_ADDRESS } from '../../memory-map.js';
import { entryWord } from '../access.js';
import { formatOf } from '../anatomy.js';
import { generate, numbersOf, partOf } from '../data.js';
import type { Lowering, Rule, Rules } from '../lowering.js';
import { readNumber, writeNumber } from '../memory.js';
import { Pointer, Space } from '../pointer.js';
import { asResult } from '../pointers.js';

const bufferOf = (l: Lowering, tensor: Id): Value => (l.get(tensor) as Value[])[0];

function sizeOf(l: Lowering, tensor: Id, axis: number): Value {
  const { b } = l;
  const shape = b.maxU(entryWord(l, bufferOf(l, tensor), Entry.Shape), ZEROS_ADDRESS);
  return b.loadFixed(Repr.I32, { address: b.add(shape, 4 * axis), guard: b.bool(true), isPrivate: false });
}

/** The element that lies `further` along the last dimension, and whether the tensor has it. */
function locate(l: Lowering, tensor: Id, coordinates: Id, further: Value): [Pointer, Value] {
  const { b, unit } = l;
  const all = numbersOf(l, coordinates).map((x) => l.word(x));
  let [index, isInside] = [b.i32(0), b.bool(true)];
  for (const [axis, start] of all.entries()) {
    const x = axis === all.length - 1 ? b.add(start, further) : start;
    index = b.add(b.mul(index, sizeOf(l, tensor, axis)), x);
    isInside = b.and(isInside, b.ltU(x, sizeOf(l, tensor, axis)));
  }
  const { opcode, operands } = unit.node(tensor);
  const variable = opcode === Op.Load ? rootOf(unit, operands[0]) : undefined;
  const start = new Pointer({ space: Space.Buffer, start: 0, size: 0, buffer: bufferOf(l, tensor), variable });
  return [start.indexed(b.select(isInside, index, -1), Math.ceil(l.typeOf(tensor).element.width / 8) || 1), isInside];
}

const readTensor: Rule = (l, { type, operands: [tensor, coordinates, mask = 0, outside] }) => {
  const one = (further: Value): Value => {
    const [pointer, isInside] = locate(l, tensor, coordinates, further);
    const fetch = (): Value => readElement(l, pointer, tensor);
    return mask & TensorOperands.OutOfBoundsValueARM
      ? l.b.choose(isInside, () => [fetch()], [l.value(outside)])[0]
      : fetch();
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
    const [pointer] = locate(l, tensor, coordinates, further);
    if (format === BOOL) writeNumber(l, pointer, U8, l.floats.toBits(format, value));
    else writeNumber(l, pointer, format, value);
  };
  const count = type.isScalar ? 1 : l.anatomy.count(type);
  l.b.repeat(count, one, l.anatomy.isStored(type) ? 1 : count);
};

export const tensorRules = (): Rules => ({
  [Op.TensorReadARM]: readTensor,
  [Op.TensorWriteARM]: writeTensor,
  [Op.TensorQuerySizeARM]: (l, { type, operands: [tensor, axis] }) =>
    asResult(l, type, sizeOf(l, tensor, l.integer(axis))),
});
