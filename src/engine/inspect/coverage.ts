// Has a kernel set a byte in its frame at each point of coverage that it reaches.
import { type CoverageMap, findPoints } from '../../job/coverage/points.js';
import { Op } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import type { Block } from '../../spirv/optimize/ir/node.js';
import type { Unit } from '../../spirv/optimize/ir/unit.js';
import { Repr, type Value } from '../ir/nodes.js';
import type { Lowering } from '../lower/lowering.js';
import { truncate } from '../math/bits.js';
import { Markers } from './markers.js';

/** An edge is taken if the branch's operand is one of these literals, or for a default if it is none of them. */
interface Edge {
  readonly literals: readonly (readonly number[])[];
  readonly isDefault: boolean;
}

function edgeOf(unit: Unit, { terminator: { opcode, ids, operands } }: Block, { label }: Block): Edge {
  if (opcode === Op.BranchConditional) return { literals: [[0]], isDefault: operands[1] === label };
  const isDefault = operands[1] === label;
  const words = unit.types.of(operands[0]).width > 32 ? 2 : 1;
  const cases = ids.slice(2).filter((at) => (operands[at] === label) !== isDefault);
  return { literals: cases.map((at) => operands.slice(at - words, at)), isDefault };
}

function isTaken(l: Lowering, { literals, isDefault }: Edge, id: Id): Value {
  const { b } = l;
  const selector = l.value(id);
  const equals = ([low, high]: readonly number[]): Value =>
    selector.repr === Repr.Bool
      ? b.not(selector)
      : b.eq(selector, truncate(b, b.bits(selector.repr, low, high), l.typeOf(id).width));
  const isListed = literals.map(equals).reduce(b.or, b.bool(false));
  return isDefault ? b.not(isListed) : isListed;
}

export class CoverageMarks {
  readonly map: CoverageMap;
  private readonly markers: Markers<Edge | null>;

  constructor(unit: Unit) {
    const { points, map } = findPoints(unit);
    this.map = map;
    this.markers = new Markers(unit);
    for (const { block, towards } of points) {
      const { body, terminator } = block;
      if (!towards) body.unshift(this.markers.make(null, terminator));
      else body.push(this.markers.make(edgeOf(unit, block, towards), terminator, terminator.operands.slice(0, 1)));
    }
  }

  attachTo(l: Lowering): void {
    const { b, plan } = l;
    const start = plan.inFrame(this.map.pointCount);
    plan.coverage = { start, map: this.map };
    // An unrolled loop has many copies of one point, and the first of them speaks for those that it dominates.
    const latest = new Map<number, Value>();
    l.markerRules.set(this.markers.set, (point, [selector]) => {
      const edge = this.markers.meanings[point];
      const condition = edge ? isTaken(l, edge, selector) : b.bool(true);
      if (condition.is(0) || latest.get(point)?.region?.isOpen) return;
      const mark = b.mark(start + point, condition);
      if (condition.is(1)) latest.set(point, mark);
    });
  }
}
