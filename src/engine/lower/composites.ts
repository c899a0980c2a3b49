import { Op } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import type { Node } from '../../spirv/optimize/ir/node.js';
import type { Type } from '../../spirv/types.js';
import type { Value } from '../ir/nodes.js';
import { replicate } from './constants.js';
import { assemble, compose, flatten, mapNumbers, numbersOf, partOf, partsOf, zeroOf } from './data.js';
import type { Lowering, Rule, Rules } from './lowering.js';
import { allocateFor, copy, write } from './memory.js';
import { type Data, Pointer } from './pointer.js';

/** The results of an insertion that only the next insertion in their block uses. Their slots can be written in place. */
function findPassedOn({ unit }: Lowering): Set<Id> {
  const uses = new Map<Id, number>();
  const candidates: Id[] = [];
  for (const block of unit.routines.flatMap(({ blocks }) => blocks)) {
    const inserted = new Set<Id>();
    block.forEachNode(({ opcode, result, ids, operands }: Node) => {
      for (const at of ids) uses.set(operands[at], (uses.get(operands[at]) ?? 0) + 1);
      if (opcode !== Op.CompositeInsert) return;
      if (inserted.has(operands[1])) candidates.push(operands[1]);
      inserted.add(result);
    });
  }
  return new Set(candidates.filter((id) => uses.get(id) === 1));
}

function inserted(l: Lowering, type: Type, whole: Data, [index, ...rest]: readonly Value[], part: Data): Data {
  if (!index) return part;
  return (whole as Data[]).map((old, i) => {
    if (!index.isConstant) return l.b.select(l.b.eq(index, i), part as Value, old as Value);
    return i === index.literal ? inserted(l, type.part(i), old, rest, part) : old;
  });
}

function insert(l: Lowering, whole: Id, path: readonly Value[], part: Id): Data {
  const [type, data] = [l.typeOf(whole), l.get(whole)];
  if (!(data instanceof Pointer)) return inserted(l, type, data, path, l.get(part));
  const slot = l.memo(findPassedOn).has(whole) ? data : allocateFor(l, type);
  if (slot !== data) copy(l, slot, data, type);
  let [pointer, inner] = [slot, type];
  for (const index of path) [pointer, inner] = [l.typeParts.step(pointer, inner, index), inner.part(index.literal)];
  write(l, pointer, inner, l.get(part));
  return slot;
}

const extract: Rule = (l, { operands: [id, ...path] }) => {
  let [type, data] = [l.typeOf(id), l.get(id)];
  for (const index of path) [type, data] = [type.part(index), partOf(l, type, data, l.b.i32(index))];
  return data;
};

const construct: Rule = (l, { type, operands }) => {
  if (type.isCooperativeMatrix) return replicate(l, type, l.get(operands[0]));
  return compose(
    l,
    type,
    operands.flatMap((id) => (type.isVector ? partsOf(l, id) : [l.get(id)])),
  );
};

const shuffle: Rule = (l, { type, operands: [first, second, ...indices] }) => {
  const all = [...numbersOf(l, first), ...numbersOf(l, second)];
  return compose(
    l,
    type,
    indices.map((index) => all[index] ?? zeroOf(l, type.element)),
  );
};

const select: Rule = (l, { type, operands }) => {
  const { b } = l;
  if (!l.typeOf(operands[0]).isScalar)
    return mapNumbers(l, type, operands, ([condition, x, y]) => b.select(condition, x, y));
  const [condition, whenTrue, whenFalse] = operands.map((id) => l.get(id));
  if (l.typeParts.isStored(type)) {
    const slot = allocateFor(l, type);
    b.when(condition as Value, () => write(l, slot, type, whenTrue));
    b.when(b.not(condition as Value), () => write(l, slot, type, whenFalse));
    return slot;
  }
  const [xs, ys] = [flatten(l, type, whenTrue), flatten(l, type, whenFalse)];
  return assemble(l, type, () => b.select(condition as Value, xs.shift() as Value, ys.shift() as Value));
};

export const same: Rule = (l, { operands }) => l.get(operands[0]);

export const compositeRules = (): Rules => ({
  [Op.CompositeConstruct]: construct,
  [Op.CompositeConstructReplicateEXT]: (l, { type, operands }) => replicate(l, type, l.get(operands[0])),
  [Op.CompositeExtract]: extract,
  [Op.CompositeInsert]: (l, { operands: [part, whole, ...path] }) =>
    insert(
      l,
      whole,
      path.map((index) => l.b.i32(index)),
      part,
    ),
  [Op.VectorExtractDynamic]: (l, { operands: [whole, index] }) =>
    partOf(l, l.typeOf(whole), l.get(whole), l.index(index)),
  [Op.VectorInsertDynamic]: (l, { operands: [whole, part, index] }) => insert(l, whole, [l.index(index)], part),
  [Op.VectorShuffle]: shuffle,
  [Op.Select]: select,
  [Op.CopyObject]: same,
  [Op.CopyLogical]: same,
  [Op.ExpectKHR]: same,
  [Op.FreezeKHR]: same,
  [Op.ArithmeticFenceEXT]: same,
});
