import { Op } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import type { Type } from '../../types.js';
import type { Node } from '../ir/node.js';
import { isFixed } from '../ir/pool.js';
import type { Unit } from '../ir/unit.js';
import type { RuleMaker } from './rule.js';

/** How far back a part is followed, so that a long run of insertions stays linear. */
const MOST_STEPS = 64;
const UNDEFINED_COMPONENT = 0xffff_ffff;

/** A part of a value, by the indices that lead to it. */
type Part = readonly [whole: Id, path: readonly number[]];

/** The same part in one of the operands that a value is made of. */
function stepBack(unit: Unit, [whole, path]: Part): Part | undefined {
  const node = unit.node(whole);
  const { opcode, operands } = node;
  const type = unit.types.get(node.type);
  const [index, ...rest] = path;
  if (node.isPinned && node.block) return undefined;
  switch (opcode) {
    case Op.Undef:
    case Op.ConstantNull: {
      const part = type.part(index);
      if (!unit.pool.canHold(part) || part.isPointer) return undefined;
      return [opcode === Op.Undef ? unit.pool.undefined(part.id) : unit.pool.zero(part), rest];
    }
    case Op.ConstantCompositeReplicateEXT:
    case Op.SpecConstantCompositeReplicateEXT:
    case Op.CompositeConstructReplicateEXT:
      return [unit.resolve(operands[0]), rest];
    case Op.ConstantComposite:
    case Op.SpecConstantComposite:
    case Op.CompositeConstruct: {
      if (type.isCooperativeMatrix) return [unit.resolve(operands[0]), rest];
      if (!type.isVector) return index < operands.length ? [unit.resolve(operands[index]), rest] : undefined;
      let at = index;
      for (const operand of operands) {
        const { count, isScalar } = unit.types.of(operand);
        if (count < 0) return undefined;
        if (at < count) return [unit.resolve(operand), isScalar ? [] : [at]];
        at -= count;
      }
      return undefined;
    }
    case Op.CompositeInsert: {
      const place = operands.slice(2);
      if (place.some((step, i) => i < path.length && step !== path[i])) return [operands[1], path];
      return place.length <= path.length ? [operands[0], path.slice(place.length)] : undefined;
    }
    case Op.VectorShuffle: {
      const chosen = operands[2 + index];
      const { count } = unit.types.of(operands[0]);
      if (chosen === UNDEFINED_COMPONENT || chosen === undefined || count < 0) return undefined;
      return chosen < count ? [operands[0], [chosen]] : [operands[1], [chosen - count]];
    }
    default:
      return undefined;
  }
}

function origin(unit: Unit, start: Part): Part {
  let part = start;
  for (let steps = 0; steps < MOST_STEPS && part[1].length > 0; steps++) {
    const earlier = stepBack(unit, part);
    if (!earlier) break;
    part = earlier;
  }
  return part;
}

function extract(unit: Unit, node: Node): Id {
  const [whole, path] = origin(unit, [node.operands[0], node.operands.slice(1)]);
  if (path.length === 0) return whole;
  if (whole !== node.operands[0]) unit.rewrite(node, Op.CompositeExtract, [whole, ...path]);
  return 0;
}

function construct(unit: Unit, node: Node, type: Type): Id {
  const { operands } = node;
  if (!type.isCooperativeMatrix && operands.length !== type.count) return 0;
  const parts = operands.map((id) => unit.node(id));
  if (parts.every(isFixed)) return unit.pool.canHold(type) ? unit.pool.composite(type, operands.slice()) : 0;
  const isExtracted = (part: Node): boolean =>
    part.opcode === Op.CompositeExtract && part.operands.length === 2 && !part.isPinned;
  if (type.isCooperativeMatrix || !parts.every(isExtracted)) return 0;
  const sources = [...new Set(parts.map((part) => part.operands[0]))];
  const [first, second = first] = sources;
  if (sources.length === 1 && unit.node(first).type === node.type && parts.every((part, i) => part.operands[1] === i))
    return first;
  const isVector = (id: Id): boolean => unit.types.of(id).opcode === Op.TypeVector;
  if (sources.length <= 2 && type.opcode === Op.TypeVector && sources.every(isVector) && unit.pool.canHold(type)) {
    const { count } = unit.types.of(first);
    const chosen = parts.map(({ operands: [source, index] }) => (source === first ? index : count + index));
    unit.rewrite(node, Op.VectorShuffle, [first, second, ...chosen]);
  }
  return 0;
}

/** For an insertion or a shuffle: if every part of the result is at hand, it is built from them. */
function rebuild(unit: Unit, node: Node, type: Type): Id {
  if (type.count < 1 || type.count > MOST_STEPS || !unit.pool.canHold(type)) return 0;
  const parts: Id[] = [];
  for (let i = 0; i < type.count; i++) {
    const [part, path] = origin(unit, [node.result, [i]]);
    if (path.length > 0 || unit.node(part).opcode === Op.Undef) return 0;
    parts.push(part);
  }
  unit.rewrite(node, Op.CompositeConstruct, parts);
  return construct(unit, node, type);
}

function shuffle(unit: Unit, node: Node, type: Type): Id {
  const [first, , ...chosen] = node.operands;
  return unit.node(first).type === node.type && chosen.every((index, i) => index === i)
    ? first
    : rebuild(unit, node, type);
}

/** Takes parts from where they were put in, and builds composites in the fewest steps. */
export const simplifyComposites: RuleMaker =
  ({ unit }) =>
  (node) => {
    const { opcode, operands } = node;
    if (opcode < Op.VectorExtractDynamic || opcode > Op.CopyObject) return 0;
    const type = unit.types.get(node.type);
    switch (opcode) {
      case Op.CopyObject:
        return operands[0];
      case Op.CompositeExtract:
        return extract(unit, node);
      case Op.CompositeConstruct:
        return construct(unit, node, type);
      case Op.CompositeInsert:
        return rebuild(unit, node, type);
      case Op.VectorShuffle:
        return shuffle(unit, node, type);
      default: {
        const isInsert = opcode === Op.VectorInsertDynamic;
        const index = Number(unit.pool.scalarOf(operands[isInsert ? 2 : 1]));
        if (!(index >= 0 && index < unit.types.of(operands[0]).count)) return 0;
        if (isInsert) unit.rewrite(node, Op.CompositeInsert, [operands[1], operands[0], index]);
        else unit.rewrite(node, Op.CompositeExtract, [operands[0], index]);
        return isInsert ? rebuild(unit, node, type) : extract(unit, node);
      }
    }
  };
