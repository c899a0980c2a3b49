// AMD's extended instruction sets. The rules are in the order of the instructions' numbers, which start at 1.
import { U32 } from '../../base/numeric/formats.js';
import type { Builder } from '../ir/builder.js';
import { Code } from '../ir/codes.js';
import type { Value } from '../ir/nodes.js';
import { readClock } from './clock.js';
import { reinterpret } from './conversions.js';
import { compose, mapNumbers, numbersOf } from './data.js';
import { exact } from './floats.js';
import { signed, unsigned } from './integers.js';
import type { Lowering, Rule, Rules } from './lowering.js';
import { fromActiveLane, ownLane } from './subgroups.js';
import { formatOf } from './type-parts.js';
import { lanesBelow } from './workgroup.js';

const numbered = (...rules: Rule[]): Rules => Object.fromEntries(rules.map((rule, i) => [i + 1, rule]));

type Choose = (x: Value, y: Value) => Value;

/** For floats, unsigned and signed integers. */
function ofThree(compute: (min: Choose, max: Choose, values: Value[]) => Value): Rule[] {
  return [
    exact((b, ...values) => compute(b.min, b.max, values)),
    unsigned((b, values) => compute(b.minU, b.maxU, values)),
    signed((b, values) => compute(b.min, b.max, values)),
  ];
}

function swizzle(source: (b: Builder, lane: Value, pattern: Value[]) => Value): Rule {
  return (l, { type, operands: [id, pattern] }) =>
    compose(l, type, fromActiveLane(l, id, source(l.b, ownLane(l), numbersOf(l, pattern))));
}

const inQuads = swizzle((b, lane, offsets) =>
  b.add(
    b.and(lane, -4),
    offsets.reduce((found, offset, i) => b.select(b.eq(b.and(lane, 3), i), offset, found)),
  ),
);

const byMasks = swizzle((b, lane, [and, or, xor]) =>
  b.or(b.and(lane, -32), b.and(b.xor(b.or(b.and(lane, and), or), xor), 31)),
);

const writeInvocation: Rule = (l, { type, operands: [input, written, index] }) =>
  mapNumbers(l, type, [input, written], ([x, y]) => l.b.select(l.b.eq(ownLane(l), l.value(index)), y, x));

const countBelow: Rule = (l, { operands: [mask] }) => {
  const { b } = l;
  const below = lanesBelow(b, ownLane(l));
  return reinterpret(l, [l.value(mask)], formatOf(l.typeOf(mask)), U32)
    .map((word, i) => b.unary(Code.Popcount, b.and(word, below[i])))
    .reduce(b.add);
};

/** The number of the face that a direction points to, and the two coordinates on it. */
function cubeFace({ b }: Lowering, [x, y, z]: Value[]): Value[] {
  const isZ = b.and(b.le(b.abs(x), b.abs(z)), b.le(b.abs(y), b.abs(z)));
  const byAxis = (...choices: (Value | number)[]): Value => {
    const [onX, onY, onZ] = choices.map((choice) => (typeof choice === 'number' ? b.number(x.repr, choice) : choice));
    return b.select(isZ, onZ, b.select(b.le(b.abs(x), b.abs(y)), onY, onX));
  };
  const major = byAxis(x, y, z);
  const isNegative = b.lt(major, 0);
  const mirrored = (value: Value): Value => b.select(isNegative, b.neg(value), value);
  const face = byAxis(0, 2, 4);
  const coordinates = [byAxis(mirrored(b.neg(z)), x, mirrored(x)), byAxis(b.neg(y), mirrored(z), b.neg(y))];
  return [
    b.select(isNegative, b.add(face, 1), face),
    ...coordinates.map((each) => b.add(b.mul(b.div(each, b.abs(major)), 0.5), 0.5)),
  ];
}

export const amdSets = (): Record<string, Rules> => ({
  SPV_AMD_shader_trinary_minmax: numbered(
    ...ofThree((min, _, [x, y, z]) => min(min(x, y), z)),
    ...ofThree((_, max, [x, y, z]) => max(max(x, y), z)),
    ...ofThree((min, max, [x, y, z]) => max(min(x, y), min(max(x, y), z))),
  ),
  SPV_AMD_shader_ballot: numbered(inQuads, byMasks, writeInvocation, countBelow),
  SPV_AMD_gcn_shader: numbered(
    (l, { operands }) => cubeFace(l, numbersOf(l, operands[0]))[0],
    (l, { operands }) => cubeFace(l, numbersOf(l, operands[0])).slice(1),
    readClock,
  ),
});
