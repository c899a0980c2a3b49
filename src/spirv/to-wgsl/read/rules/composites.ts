// Making composites, and taking them apart.
import { Op } from '../../../generated/enums.js';
import type { Id } from '../../../module.js';
import { binary, construct, partOf, swizzle } from '../../tree/expressions.js';
import type { Block, Expression } from '../../tree/nodes.js';
import { assign, local } from '../../tree/statements.js';
import { Shape, type WgslType } from '../../tree/types.js';
import type { Body, Rule, RuleRows } from '../body.js';
import { gather, reachablePart } from '../references.js';
import { filling } from './subgroup-matrices.js';

/** Some components of a vector, or with null, the whole of a value. `path` leads to the vector from `source`. */
interface Run {
  readonly source: Id;
  readonly path?: readonly number[];
  readonly components: number[] | null;
}

/** Neighbours that come from one vector become one swizzle of it. */
function vectorFrom(body: Body, type: WgslType, pieces: readonly Run[]): Expression {
  const runs: Run[] = [];
  for (const piece of pieces) {
    const last = runs.at(-1);
    if (last?.components && piece.components && last.source === piece.source && `${last.path}` === `${piece.path}`)
      last.components.push(...piece.components);
    else runs.push(piece);
  }
  const parts = runs.map(({ source, path = [], components }) => {
    const value = path.reduce((outer, i) => partOf(outer, i), body.value(source));
    return components ? swizzle(value, components) : value;
  });
  return parts.length === 1 ? parts[0] : construct(type, parts);
}

/** SPIR-V adds and subtracts matrices a column at a time. Gives the one operation that makes these columns, if any does. */
function matrixSum(body: Body, type: WgslType, columns: readonly Id[]): Expression | null {
  const { unit } = body.reader;
  const { opcode, operands } = unit.node(columns[0]);
  if (opcode !== Op.FAdd && opcode !== Op.FSub) return null;
  const matrices = operands.map((id) => unit.node(id).operands[0]);
  const isColumn = (id: Id, matrix: Id, i: number): boolean =>
    unit.node(id).opcode === Op.CompositeExtract && `${unit.node(id).operands}` === `${matrix},${i}`;
  const isSum = columns.every(
    (id, i) =>
      unit.node(id).opcode === opcode &&
      unit.node(id).operands.every((part, side) => isColumn(part, matrices[side], i)),
  );
  const [a, b] = isSum ? matrices.map(body.value) : [];
  return a?.type === type && b.type === type ? binary(opcode === Op.FAdd ? '+' : '-', a, b) : null;
}

/** The component of a vector that a value is, through any extractions that have no names. */
function originOf(body: Body, id: Id): Run {
  const { unit, analysed } = body.reader;
  let [source, indices]: [Id, number[]] = [id, []];
  while (unit.node(source).opcode === Op.CompositeExtract && !analysed.names.of(source)) {
    const [whole, ...steps] = unit.node(source).operands;
    [source, indices] = [whole, [...steps, ...indices]];
  }
  const path = indices.slice(0, -1);
  const isComponent = source !== id && path.reduce((outer, i) => outer.part(i), body.typeOf(source)).isVector;
  return isComponent ? { source, path, components: indices.slice(-1) } : { source: id, components: null };
}

const build: Rule = (body, { opcode, operands }, type) => {
  if (type.shape === Shape.Opaque) return construct(type, [filling(body, operands[0], type)]);
  if (opcode === Op.CompositeConstructReplicateEXT) return gather(body.block, type, () => body.value(operands[0]));
  if (type.shape === Shape.Matrix) return matrixSum(body, type, operands) ?? construct(type, operands.map(body.value));
  if (type.shape !== Shape.Vector || operands.every((id) => id === operands[0]))
    return construct(type, operands.map(body.value));
  return vectorFrom(
    body,
    type,
    operands.map((id) => originOf(body, id)),
  );
};

const shuffle: Rule = (body, { operands: [first, second, ...picks] }, type) => {
  const { count } = body.typeOf(first);
  // A component that is left undefined may as well be the first.
  const runOf = (pick: number): Run =>
    pick >= count && pick !== 0xffff_ffff
      ? { source: second, components: [pick - count] }
      : { source: first, components: [pick < count ? pick : 0] };
  return vectorFrom(body, type, picks.map(runOf));
};

/** A copy with one part changed. A run of insertions changes one copy. */
function inserted(body: Body, whole: Id, path: readonly (Expression | number)[], part: Expression): Expression {
  const value = body.value(whole);
  const isSpare = body.insertions.has(whole) && body.useCounts.get(whole) === 1;
  const copy = isSpare ? value : local(value.type);
  if (!isSpare) body.block.push(assign(copy, value));
  body.block.push(
    assign(
      path.reduce<Expression>((outer, index) => reachablePart(outer, index), copy),
      part,
    ),
  );
  return copy;
}

const insert: Rule = (body, { result, operands: [part, whole, ...path] }) => {
  // An override's initialiser can have no statements.
  if (result === 0) return replaced(body.value(whole), path, body.value(part));
  body.values.set(result, inserted(body, whole, path, body.value(part)));
  body.insertions.add(result);
  return undefined;
};

function replaced(whole: Expression, [index, ...rest]: readonly number[], part: Expression): Expression {
  if (index === undefined) return part;
  return construct(
    whole.type,
    Array.from({ length: whole.type.count }, (_, i) =>
      i === index ? replaced(partOf(whole, i), rest, part) : partOf(whole, i),
    ),
  );
}

/** Copies between types that differ only in their layouts. */
function copyAs(body: Body, block: Block, value: Expression, type: WgslType): Expression {
  const { structs } = body.reader.types;
  if (structs.keyOf(value.type) === structs.keyOf(type)) return value;
  return gather(block, type, (inner, index) => copyAs(body, inner, partOf(value, index), type.part(index.number ?? 0)));
}

// biome-ignore format: a table
export const compositeRules = (): RuleRows => [
  [build, Op.CompositeConstruct, Op.CompositeConstructReplicateEXT],
  [shuffle, Op.VectorShuffle],
  [(body, { operands: [whole, ...path] }) => path.reduce((outer, i) => reachablePart(outer, i), body.value(whole)), Op.CompositeExtract],
  [(body, { operands: [whole, index] }) => partOf(body.value(whole), body.value(index)), Op.VectorExtractDynamic],
  [insert, Op.CompositeInsert],
  [(body, { operands: [whole, part, index] }) => inserted(body, whole, [body.value(index)], body.value(part)), Op.VectorInsertDynamic],
  [(body, { operands }, type) => copyAs(body, body.block, body.value(operands[0]), type), Op.CopyLogical],
];
