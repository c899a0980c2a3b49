// WGSL keeps an index inside its array by clamping it, which hides the overrun but leaves a wrong result. The compiler
// names each clamp, so a checked kernel can keep it and still see the index that the shader asked for.
import { Op } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import { nameOf } from '../../../spirv/optimize/ir/names.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import type { Unit } from '../../../spirv/optimize/ir/unit.js';
import { CLAMPED_INDEX, CLAMPED_MATRIX, CLAMPED_TEXEL } from '../../../spirv/wgsl-notes.js';
import type { Value } from '../../ir/nodes.js';
import { readExtras } from '../../lower/images/operands.js';
import { wordsOf } from '../../lower/images/texels.js';
import type { Lowering } from '../../lower/lowering.js';
import type { TexelAccess } from '../../lower/pointer.js';

export const isMatrixClamp = (node: Node): boolean => node.opcode === Op.Select && nameOf(node) === CLAMPED_MATRIX;
const isTexelClamp = (node: Node): boolean => node.opcode === Op.ExtInst && nameOf(node) === CLAMPED_TEXEL;
const isClamp = (node: Node): boolean => node.opcode === Op.ExtInst && nameOf(node) === CLAMPED_INDEX;

/**
 * Has the optimiser leave a clamp alone unless it finds the index inside. `min(i, last)` becomes a choice between `i`
 * and a pinned copy of the clamp.
 */
export function pinClamps(unit: Unit): void {
  const guarded = (node: Node): Node[] => {
    const [, , index, last] = node.operands;
    const pinned = Object.assign(unit.copy(node, unit.newId()), { isPinned: true });
    const isOutside = unit.value(Op.UGreaterThan, unit.pool.scalarType(Op.TypeBool, []).id, [index, last], node.place);
    unit.rewrite(node, Op.Select, [isOutside.result, pinned.result, index]);
    return [pinned, isOutside, node];
  };
  for (const block of unit.routines.flatMap(({ blocks }) => blocks)) {
    if (block.body.some(isClamp)) block.body = block.body.flatMap((node) => (isClamp(node) ? guarded(node) : node));
    for (const node of block.body) node.isPinned ||= isMatrixClamp(node) || isTexelClamp(node);
  }
}

/** The clamp that gives this id, if one does. */
export function clampOf({ unit }: Lowering, id: Id): Node | undefined {
  const node = unit.node(unit.resolve(id));
  const clamp = node.opcode === Op.Select && nameOf(node) === CLAMPED_INDEX ? unit.node(node.operands[1]) : node;
  return isClamp(clamp) ? clamp : undefined;
}

/** The texel that the instruction being lowered asked for. */
export function unclampedTexel(l: Lowering, texel: TexelAccess): TexelAccess {
  const { b, unit } = l;
  const { opcode, operands } = l.node as Node;
  if (opcode !== Op.ImageFetch && opcode !== Op.ImageRead) return texel;
  const asked = (id: Id | undefined): Value[] => {
    const node = id ? unit.node(unit.resolve(id)) : undefined;
    return node && isTexelClamp(node) ? wordsOf(l, node.operands[2]) : [];
  };
  const { lod, sample } = readExtras(operands.slice(2));
  const [place, named] = [asked(operands[1]), { level: asked(lod)[0], sample: asked(sample)[0] }];
  const coordinates = texel.coordinates.map(({ noun, index, size }, i) => ({
    noun,
    size,
    index: (noun ? named[noun] : place[i]) ?? index,
  }));
  const moved = coordinates.filter(({ index }, i) => index !== texel.coordinates[i].index);
  return {
    ...texel,
    coordinates: coordinates.filter(({ noun, index }) => noun !== 'level' || !index.is(0)),
    isInside: moved.reduce((all, { index, size }) => b.and(all, b.ltU(index, size)), texel.isInside),
  };
}

/** An index as the shader gave it. */
export const unclamped = (l: Lowering, id: Id): Value => l.index(clampOf(l, id)?.operands[2] ?? id);
