// WGSL keeps an index inside its array by clamping it, which hides the overrun but leaves a wrong result. The compiler
// names each clamp, so a checked kernel can keep it and still see the index that the shader asked for.
import { Op } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import type { Unit } from '../../../spirv/optimize/ir/unit.js';
import { CLAMPED_INDEX, CLAMPED_MATRIX } from '../../../spirv/wgsl-notes.js';
import type { Value } from '../../ir/nodes.js';
import type { Lowering } from '../../lower/lowering.js';
import { nameOf } from './names.js';

export const isMatrixClamp = (node: Node): boolean => node.opcode === Op.Select && nameOf(node) === CLAMPED_MATRIX;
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
    for (const node of block.body) node.isPinned ||= isMatrixClamp(node);
  }
}

/** The clamp that gives this id, if one does. */
export function clampOf({ unit }: Lowering, id: Id): Node | undefined {
  const node = unit.node(unit.resolve(id));
  const clamp = node.opcode === Op.Select && nameOf(node) === CLAMPED_INDEX ? unit.node(node.operands[1]) : node;
  return isClamp(clamp) ? clamp : undefined;
}

/** An index as the shader gave it. */
export const unclamped = (l: Lowering, id: Id): Value => l.index(clampOf(l, id)?.operands[2] ?? id);
