import { decodeFloat } from '../../base/numeric/float.js';
import { literalValue } from '../../spirv/constants.js';
import { Op } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import type { Node } from '../../spirv/optimize/ir/node.js';
import type { Type } from '../../spirv/types.js';
import { isWide, type Value } from '../ir/nodes.js';
import { truncate } from '../math/bits.js';
import { isNarrowFloat, reprOf } from '../math/floats.js';
import { DESCRIPTOR_BYTES } from '../memory-map.js';
import { compose, generate, zeroOf } from './data.js';
import type { Lowering, Rule, Rules } from './lowering.js';
import { type Data, Pointer, Space } from './pointer.js';
import { formatOf } from './type-parts.js';

function scalar({ b, floats }: Lowering, node: Node, type: Type): Value {
  const format = formatOf(type);
  const repr = reprOf(format);
  const bits = literalValue(node, format);
  if (typeof bits === 'bigint') return b.bits64(repr, bits);
  if (!isNarrowFloat(format))
    return format.width === 32 ? b.bits(repr, bits) : b.bits(repr, truncate(b, b.i32(bits), format.width).literal);
  const number = decodeFloat(format, bits);
  return Number.isNaN(number) ? floats.fromBits(format, b.i32(bits)) : b.number(repr, number);
}

const isComposite = ({ opcode }: Node): boolean =>
  [
    Op.ConstantComposite,
    Op.SpecConstantComposite,
    Op.ConstantCompositeReplicateEXT,
    Op.SpecConstantCompositeReplicateEXT,
  ].includes(opcode);

/** False if some part is known only when the kernel runs. */
function appendWords(l: Lowering, id: Id, words: number[]): boolean {
  const node = l.unit.node(id);
  const { opcode, operands } = node;
  const type = l.typeOf(id);
  if (type.isScalar) {
    const { isConstant, repr, literal, high } = l.value(id);
    words.push(literal);
    if (isWide(repr)) words.push(high);
    return isConstant;
  }
  const isZero = opcode === Op.ConstantNull || opcode === Op.Undef;
  for (let i = isZero ? l.typeParts.words(type) : 0; i > 0; i--) words.push(0);
  if (!isComposite(node)) return isZero;
  for (let i = 0, count = l.typeParts.count(type); i < count; i++)
    if (!appendWords(l, operands[i] ?? operands[0], words)) return false;
  return true;
}

/** A larger constant repeats its parts, and is made by code. */
const MOST_TABLE_WORDS = 2 ** 22;

const tables = (): Map<Id, Pointer | undefined> => new Map();

/** A constant's words in the table. */
export function constantTable(l: Lowering, id: Id): Pointer | undefined {
  const known = l.memo(tables);
  if (!known.has(id)) {
    const words: number[] = [];
    const isKnown = l.typeParts.words(l.typeOf(id)) <= MOST_TABLE_WORDS && appendWords(l, id, words);
    const at = isKnown ? l.plan.inTable(4 * words.length) : 0;
    if (isKnown) l.plan.constants.push({ at, words });
    known.set(id, isKnown ? new Pointer({ space: Space.Constant, start: at, size: 4 * words.length }) : undefined);
  }
  return known.get(id);
}

export function replicate(l: Lowering, type: Type, part: Data): Data {
  return generate(l, type, () => part, type.opcode === Op.TypeStruct ? Infinity : undefined);
}

const composite: Rule = (l, { node, type, operands }) => {
  const table = l.typeParts.isStored(type) ? constantTable(l, node.result) : undefined;
  if (table) return table;
  return operands.length === 1
    ? replicate(l, type, l.get(operands[0]))
    : compose(
        l,
        type,
        operands.map((id) => l.get(id)),
      );
};

const literal: Rule = (l, { node, type }) => scalar(l, node, type);
const zero: Rule = (l, { type }) => zeroOf(l, type);

export const constantRules = (): Rules => ({
  [Op.Constant]: literal,
  [Op.ConstantTrue]: literal,
  [Op.ConstantFalse]: literal,
  [Op.SpecConstant]: literal,
  [Op.SpecConstantTrue]: literal,
  [Op.SpecConstantFalse]: literal,
  [Op.ConstantComposite]: composite,
  [Op.SpecConstantComposite]: composite,
  [Op.ConstantCompositeReplicateEXT]: composite,
  [Op.SpecConstantCompositeReplicateEXT]: composite,
  [Op.ConstantNull]: zero,
  [Op.Undef]: zero,
  [Op.PoisonKHR]: zero,
  [Op.ConstantSizeOfEXT]: ({ b }, { type }) => b.number(reprOf(formatOf(type)), DESCRIPTOR_BYTES),
  [Op.SpecConstantOp]: (l, site) => l.apply(site.operands[0], { ...site, operands: site.operands.slice(1) }),
});
