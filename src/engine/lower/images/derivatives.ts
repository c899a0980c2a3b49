// A derivative is a difference between the invocations of a quad, which are four neighbouring lanes of a subgroup.
import { Op } from '../../../spirv/generated/enums.js';
import { Code } from '../../ir/codes.js';
import type { Value } from '../../ir/nodes.js';
import { componentwise } from '../data.js';
import type { Lowering, Rule, Rules } from '../lowering.js';
import { Exchange, ownLane } from '../subgroups.js';

/** For each axis, the two values whose difference is the derivative. A coarse one is the same in the whole quad. */
function neighbours(l: Lowering, value: Value, isFine: boolean): Value[][] {
  const { b } = l;
  const exchange = new Exchange(l, value);
  const valueIn = (lane: Value): Value => {
    const found = exchange.get(lane);
    return l.watcher?.shuffled([found], lane)[0] ?? found;
  };
  return [1, 2].map((step) => {
    const first = b.and(ownLane(l), isFine ? ~step : ~3);
    return [valueIn(b.add(first, step)), valueIn(first)];
  });
}

/** The derivatives of a vector along x, and along y. */
export function gradientsOf(l: Lowering, vector: readonly Value[]): Value[][] {
  const pairs = vector.map((value) => neighbours(l, value, false));
  return [0, 1].map((axis) => pairs.map((both) => l.b.sub(both[axis][0], both[axis][1])));
}

function derivative(axis: 0 | 1 | 'both', isFine: boolean): Rule {
  return componentwise((l, [value], { to }) => {
    const { b, floats } = l;
    const along = neighbours(l, value, isFine).map(([next, first]) => floats.arithmetic(to, Code.Sub, next, first));
    return axis === 'both' ? floats.arithmetic(to, Code.Add, b.abs(along[0]), b.abs(along[1])) : along[axis];
  });
}

export const derivativeRules = (): Rules => ({
  [Op.DPdx]: derivative(0, true),
  [Op.DPdy]: derivative(1, true),
  [Op.Fwidth]: derivative('both', true),
  [Op.DPdxFine]: derivative(0, true),
  [Op.DPdyFine]: derivative(1, true),
  [Op.FwidthFine]: derivative('both', true),
  [Op.DPdxCoarse]: derivative(0, false),
  [Op.DPdyCoarse]: derivative(1, false),
  [Op.FwidthCoarse]: derivative('both', false),
});
