// Takes values apart and puts them together, whether they are in registers or stored.
import type { NumberFormat } from '../../base/numeric/formats.js';
import { Op } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import type { Type } from '../../spirv/types.js';
import { Repr, type Value } from '../ir/nodes.js';
import { reprOf } from '../math/floats.js';
import type { Lowering, Rule, Site } from './lowering.js';
import { allocateFor, pointerFrom, pointerWords, read, write } from './memory.js';
import { type Data, Pointer, Space } from './pointer.js';
import { formatOf, MOST_UNROLLED } from './type-parts.js';

/** The scalars of a value that is not stored. */
export function flatten(l: Lowering, type: Type, data: Data): Value[] {
  if (type.isScalar) return [data as Value];
  if (type.isPointer) return pointerWords(l, data as Pointer);
  return (data as Data[]).flatMap((part, i) => flatten(l, l.typeParts.part(type, i), part));
}

/** `next` gives each scalar in turn. */
export function assemble(l: Lowering, type: Type, next: (repr: Repr) => Value): Data {
  if (type.isScalar) return next(reprOf(formatOf(type)));
  if (type.isPointer) return pointerFrom(l, type, [next(Repr.I32), next(Repr.I32)]);
  if (
    type.element === type &&
    type.opcode !== Op.TypeStruct &&
    l.typeParts.part(type, 0) === type &&
    type.opcode !== Op.TypeVoid
  )
    l.refuse('ray queries');
  return Array.from({ length: l.typeParts.count(type) }, (_, i) => assemble(l, l.typeParts.part(type, i), next));
}

/** Every read of it is out of bounds, and so gives zero. */
const NOTHING = /* @__PURE__ */ new Pointer({ space: Space.Constant, start: 0, size: 0 });

export function zeroOf(l: Lowering, type: Type): Data {
  return l.typeParts.isStored(type) ? NOTHING : assemble(l, type, (repr) => l.b.bits(repr, 0));
}

/** Only a vector's index may vary. */
export function partOf(l: Lowering, type: Type, data: Data, index: Value): Data {
  const { typeParts, b } = l;
  const part = typeParts.part(type, index.literal);
  if (data instanceof Pointer) {
    const pointer = typeParts.step(data, type, index);
    return typeParts.isStored(part) ? pointer : read(l, pointer, part);
  }
  const parts = data as Value[];
  if (index.isConstant) return parts[index.literal] ?? zeroOf(l, part);
  return parts.reduce((found, value, i) => b.select(b.eq(index, i), value, found), zeroOf(l, part) as Value);
}

/** All parts of a composite, or a scalar by itself. */
export function partsOf(l: Lowering, id: Id): Data[] {
  const [type, data] = [l.typeOf(id), l.get(id)];
  return type.isScalar
    ? [data]
    : Array.from({ length: l.typeParts.count(type) }, (_, i) => partOf(l, type, data, l.b.i32(i)));
}

export const numbersOf = (l: Lowering, id: Id): Value[] => partsOf(l, id) as Value[];

/** A composite whose parts are alike. For one that is stored, the index may be a loop's. */
export function generate(l: Lowering, type: Type, make: (index: Value) => Data, unroll = MOST_UNROLLED): Data {
  const { typeParts, b } = l;
  const count = typeParts.count(type);
  if (!typeParts.isStored(type)) return Array.from({ length: count }, (_, i) => make(b.i32(i)));
  const slot = allocateFor(l, type);
  b.repeat(
    count,
    (i) => write(l, typeParts.step(slot, type, i), typeParts.part(type, i.literal), make(i)),
    count <= unroll ? count : 1,
  );
  return slot;
}

/** The inverse of `partsOf`. */
export function compose(l: Lowering, type: Type, parts: readonly Data[]): Data {
  return type.isScalar ? parts[0] : generate(l, type, ({ literal }) => parts[literal], Infinity);
}

/** A pointer to a value's words. */
export function inMemory(l: Lowering, type: Type, data: Data): Pointer {
  if (data instanceof Pointer) return data;
  const slot = allocateFor(l, type);
  write(l, slot, type, data);
  return slot;
}

type Typed = readonly [type: Type, data: Data];

export function zip(l: Lowering, type: Type, operands: readonly Typed[], compute: (values: Value[]) => Value): Data {
  if (type.isScalar) return compute(operands.map(([, data]) => data as Value));
  const at = (index: Value): Typed[] =>
    operands.map(([whole, data]) => (whole.isScalar ? [whole, data] : [whole.element, partOf(l, whole, data, index)]));
  return generate(l, type, (index) => zip(l, type.element, at(index), compute));
}

/** Computes each scalar of a result from those of the operands at the same place. A scalar operand is at every place. */
export function mapNumbers(l: Lowering, type: Type, ids: readonly Id[], compute: (values: Value[]) => Value): Data {
  return zip(
    l,
    type,
    ids.map((id) => [l.typeOf(id), l.get(id)]),
    compute,
  );
}

export interface Formats {
  readonly to: NumberFormat;
  readonly from: readonly NumberFormat[];
  readonly site: Site;
}

/** The rule for an instruction that works on each component by itself. */
export function componentwise(compute: (l: Lowering, values: Value[], formats: Formats) => Value): Rule {
  return (l, site) => {
    const { type, operands } = site;
    const formats = { to: formatOf(type), from: operands.map((id) => formatOf(l.typeOf(id))), site };
    return mapNumbers(l, type, operands, (values) => compute(l, values, formats));
  };
}
