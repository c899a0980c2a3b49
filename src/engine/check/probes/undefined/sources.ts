// The instructions whose result SPIR-V, its GLSL instructions or Vulkan leave undefined for some operands.
import type { NumberFormat } from '../../../../base/numeric/formats.js';
import { GlslStd, Op } from '../../../../spirv/generated/enums.js';
import type { Id } from '../../../../spirv/module.js';
import { isMath } from '../../../../spirv/optimize/ir/effects.js';
import { nameOf } from '../../../../spirv/optimize/ir/names.js';
import type { Node } from '../../../../spirv/optimize/ir/node.js';
import type { Type } from '../../../../spirv/types.js';
import type { Builder } from '../../../ir/builder.js';
import { Code } from '../../../ir/codes.js';
import { ANY_WORD, Repr, type Value } from '../../../ir/nodes.js';
import { compose, numbersOf, zip } from '../../../lower/data.js';
import { read, write } from '../../../lower/memory.js';
import { type Data, type Extent, Pointer, Space } from '../../../lower/pointer.js';
import { ballotOf, hasLane } from '../../../lower/subgroups.js';
import { formatOf } from '../../../lower/type-parts.js';
import { signExtend } from '../../../math/bits.js';
import { reprOf } from '../../../math/floats.js';
import type { Probes } from '../probes.js';
import { poison, type Source, undefinedIf } from './tracking.js';

interface Formats {
  readonly to: NumberFormat;
  readonly from: NumberFormat;
}

/** When one component is undefined, from those of the operands. */
type Test = (b: Builder, operands: Value[], formats: Formats) => Value;
type Hazard = readonly [what: string, test: Test];

const atLeast = (b: Builder, x: Value, least: number): Value => b.leU(least, x);

const signed =
  (test: Test): Test =>
  (b, operands, formats) =>
    test(
      b,
      operands.map((x) => signExtend(b, x, formats.from.width)),
      formats,
    );

const BY_ZERO: Hazard = ['divides by zero', (b, [, y]) => b.eq(y, 0)];
const OVERFLOWING_QUOTIENT: Hazard = [
  'divides the least integer by -1',
  signed((b, [x, y], { from }) => b.and(b.eq(x, -(2 ** (from.width - 1))), b.eq(y, -1))),
];
const NEGATIVE_REMAINDER: Hazard = [
  'takes a remainder with a negative operand',
  signed((b, [x, y]) => b.lt(b.or(x, y), 0)),
];
const LONG_SHIFT: Hazard = ['shifts by the width or more', (b, [, count], { to }) => atLeast(b, count, to.width)];

const LONG_FIELD: Hazard = [
  'has a bit field that ends past the width',
  (b, operands, { to }) => {
    const [offset, count] = operands.slice(-2).map((x) => b.convert(b.minU(x, to.width + 1), Repr.I32));
    return atLeast(b, b.add(offset, count), to.width + 1);
  },
];

const unfitFloat = (isSigned: boolean): Hazard => [
  'converts a float that its integer cannot hold',
  (b, [x], { to }) => {
    const end = 2 ** (to.width - Number(isSigned));
    return b.not(b.and(b.le(isSigned ? -end : 0, b.unary(Code.Trunc, x)), b.lt(x, end)));
  },
];

const CROSSED_BOUNDS = 'clamps to a minimum that is above the maximum';
const isCrossed: Test = (b, [, least, most]) => b.lt(most, least);

// biome-ignore format: a table
const CORE: Readonly<Partial<Record<Op, readonly Hazard[]>>> = {
  [Op.UDiv]: [BY_ZERO],
  [Op.UMod]: [BY_ZERO],
  [Op.SDiv]: [BY_ZERO, OVERFLOWING_QUOTIENT],
  [Op.SRem]: [BY_ZERO, NEGATIVE_REMAINDER],
  [Op.SMod]: [BY_ZERO, NEGATIVE_REMAINDER],
  [Op.FRem]: [BY_ZERO],
  [Op.FMod]: [BY_ZERO],
  [Op.ShiftLeftLogical]: [LONG_SHIFT],
  [Op.ShiftRightLogical]: [LONG_SHIFT],
  [Op.ShiftRightArithmetic]: [LONG_SHIFT],
  [Op.BitFieldInsert]: [LONG_FIELD],
  [Op.BitFieldUExtract]: [LONG_FIELD],
  [Op.BitFieldSExtract]: [LONG_FIELD],
  [Op.ConvertFToS]: [unfitFloat(true)],
  [Op.ConvertFToU]: [unfitFloat(false)],
};

const MATH: Readonly<Partial<Record<GlslStd, readonly Hazard[]>>> = {
  [GlslStd.Pow]: [
    ['raises a negative number to a power', (b, [x]) => b.lt(x, 0)],
    ['raises zero to a power that is not positive', (b, [x, y]) => b.and(b.eq(x, 0), b.le(y, 0))],
  ],
  [GlslStd.Atan2]: [['takes the angle of (0, 0)', (b, [y, x]) => b.and(b.eq(x, 0), b.eq(y, 0))]],
  [GlslStd.FClamp]: [[CROSSED_BOUNDS, isCrossed]],
  [GlslStd.NClamp]: [[CROSSED_BOUNDS, isCrossed]],
  [GlslStd.SClamp]: [[CROSSED_BOUNDS, signed(isCrossed)]],
  [GlslStd.UClamp]: [[CROSSED_BOUNDS, (b, [, least, most]) => b.ltU(most, least)]],
  [GlslStd.SmoothStep]: [['has a first edge that is not below the second', (b, [low, high]) => b.le(high, low)]],
  [GlslStd.Ldexp]: [['scales by too large a power of two', (b, [, n], { to }) => b.lt(2 - to.minExponent, n)]],
};

/** A narrow integer is held with zeros above it, whatever it is. */
const mostOf = ({ width }: NumberFormat): number => Math.min(2 ** width - 1, ANY_WORD);

const sourceHere = (p: Probes, what: string): Source => ({
  kind: 'undefined',
  spot: p.spot(),
  message: `the value is undefined since this ${what}`,
});

function withHazards(
  p: Probes,
  node: Node,
  result: Data,
  ids: readonly Id[],
  hazards: readonly Hazard[],
  type = p.l.unit.types.get(node.type),
): Data {
  const { l } = p;
  const formats = { to: formatOf(type), from: formatOf(l.typeOf(ids[0])) };
  const given = ids.map((id): [Type, Data] => [l.typeOf(id), l.get(id)]);
  return zip(l, type, [[type, result], ...given], ([made, ...operands]) =>
    hazards.reduce(
      (value, [what, test]) =>
        undefinedIf(p, test(l.b, operands, formats), value, sourceHere(p, what), mostOf(formats.to)),
      made,
    ),
  );
}

const NOT_FINITE: Hazard = ['splits an infinity or a NaN', (b, [x]) => b.not(b.lt(b.abs(x), Infinity))];

/** `frexp` has two results, of which the second is in a struct with the first or behind a pointer. */
function markFrexp(p: Probes, node: Node, result: Data): Data {
  const { l } = p;
  const [, , x, pointer] = node.operands;
  const type = l.unit.types.get(node.type);
  const marked = (part: Data, partType: Type): Data => withHazards(p, node, part, [x], [NOT_FINITE], partType);
  if (pointer === undefined) return type.members.map((member, i) => marked((result as Data[])[i], member));
  const { element } = l.typeOf(pointer);
  write(l, l.pointer(pointer), element, marked(read(l, l.pointer(pointer), element), element));
  return marked(result, type);
}

/** A large poison takes no room. It is a pointer that leads nowhere, and this has the source of what is read there. */
const storedPoisons = (): Map<Extent, Source> => new Map();

function poisonOf(p: Probes, type: Type, source: Source): Data {
  const { l } = p;
  if (type.isScalar) {
    const format = formatOf(type);
    return poison(p, l.b.bits(reprOf(format), 0), mostOf(format), source);
  }
  if (type.isPointer) {
    const [offset, buffer] = [0, 1].map(() => poison(p, l.b.i32(0), ANY_WORD, source));
    l.plan.usesAddresses = true;
    return new Pointer({ space: Space.Buffer, start: 0, size: 0, buffer }).indexed(offset, 1);
  }
  if (!l.typeParts.isStored(type))
    return Array.from({ length: l.typeParts.count(type) }, (_, i) => poisonOf(p, l.typeParts.part(type, i), source));
  const extent = { space: Space.Constant, start: 0, size: 0 };
  l.memo(storedPoisons).set(extent, source);
  return new Pointer(extent);
}

export function readPoison(p: Probes, { extent }: Pointer, value: Value): Value {
  const source = p.l.memo(storedPoisons).get(extent);
  return source ? poison(p, value, ANY_WORD, source) : value;
}

const UNDEFINED_COMPONENT = 0xffff_ffff;

function shuffledVector(p: Probes, node: Node, result: Data): Data {
  const { l } = p;
  const type = l.unit.types.get(node.type);
  const source = sourceHere(p, 'leaves a component out');
  l.set(node.result, result);
  const parts = numbersOf(l, node.result).map((part, i) =>
    node.operands[2 + i] === UNDEFINED_COMPONENT ? poisonOf(p, type.element, source) : part,
  );
  return compose(l, type, parts);
}

/** The result of an instruction, marked wherever it is undefined. */
export function markResult(p: Probes, node: Node, result: Data): Data {
  const { l } = p;
  const { opcode, operands } = node;
  const extended = isMath(l.unit, node) ? (operands[1] as GlslStd) : undefined;
  if (extended === GlslStd.Frexp || extended === GlslStd.FrexpStruct) return markFrexp(p, node, result);
  const math = extended && MATH[extended];
  const hazards = math ?? CORE[opcode as Op];
  if (hazards) return withHazards(p, node, result, operands.slice(math ? 2 : 0), hazards);
  const unless = (isUndefined: Value, what: string): Value =>
    undefinedIf(p, isUndefined, result as Value, sourceHere(p, what));
  switch (opcode) {
    case Op.PoisonKHR: {
      const message = nameOf(node) || 'this is poison';
      const spot = p.spot({ name: /^'(\w+)'/.exec(message)?.[1] });
      return poisonOf(p, l.unit.types.get(node.type), { kind: 'uninitialised', spot, message });
    }
    case Op.VectorShuffle:
      return operands.includes(UNDEFINED_COMPONENT) ? shuffledVector(p, node, result) : result;
    case Op.GroupNonUniformBallotBitExtract:
      return unless(atLeast(l.b, l.value(operands[2]), l.workgroup.subgroupSize), 'reads a bit past the subgroup');
    case Op.GroupNonUniformBallotFindLSB:
    case Op.GroupNonUniformBallotFindMSB:
      return unless(atLeast(l.b, result as Value, l.workgroup.subgroupSize), 'looks for a bit in an empty ballot');
    default:
      return result;
  }
}

/** What an invocation takes from another of its subgroup. */
export function markShuffled(p: Probes, values: readonly Value[], lane: Value): Value[] {
  const { l } = p;
  const { b } = l;
  const isAbsent = b.not(b.and(b.ltU(lane, b.grid.subgroup), hasLane(l, ballotOf(l, b.bool(true)), lane)));
  const source = sourceHere(p, 'reads from an invocation that is inactive or does not exist');
  return values.map((value) => undefinedIf(p, isAbsent, value, source));
}
