// Finds where a NaN or an infinity is born, and conversions whose result does not fit. An infinity that is only passed
// on, as a softmax's mask is, is no finding.

import { GlslStd, Op } from '../../../spirv/generated/enums.js';
import { instructionNames, opcodeName } from '../../../spirv/grammar-names.js';
import type { Id } from '../../../spirv/module.js';
import { isMath } from '../../../spirv/optimize/ir/effects.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import { Kind, type Type } from '../../../spirv/types.js';
import { Code } from '../../ir/codes.js';
import { isFloat, Repr, type Value } from '../../ir/nodes.js';
import { partOf } from '../../lower/data.js';
import type { Lowering } from '../../lower/lowering.js';
import { Elements } from '../../lower/ml/elements.js';
import type { Data } from '../../lower/pointer.js';
import { formatOf } from '../../lower/type-parts.js';
import { signExtend } from '../../math/bits.js';
import type { Checker } from '../run/checker.js';
import type { Probes } from './probes.js';
import { numberAt, wordsOf } from './shown-numbers.js';
import { ownersOf, type Team, TeamCell } from './teams.js';

/** Their results draw on other components, other invocations or memory. */
// biome-ignore format: a table
const MIXING: readonly Op[] = [
  Op.VectorTimesMatrix, Op.MatrixTimesVector, Op.MatrixTimesMatrix, Op.OuterProduct, Op.Dot,
  Op.FDot2MixAcc32VALVE, Op.FDot2MixAcc16VALVE, Op.FDot4MixAcc32VALVE, Op.GroupNonUniformFAdd, Op.GroupNonUniformFMul,
  Op.CooperativeMatrixMulAddKHR, Op.CooperativeMatrixMulAddNV,
];
// biome-ignore format: a table
const MIXING_MATH: readonly GlslStd[] = [
  GlslStd.Length, GlslStd.Distance, GlslStd.Cross, GlslStd.Normalize, GlslStd.FaceForward, GlslStd.Reflect, GlslStd.Refract,
  GlslStd.Determinant, GlslStd.MatrixInverse,
];
// biome-ignore format: a table
const BY_COMPONENT: readonly Op[] = [
  Op.FAdd, Op.FSub, Op.FMul, Op.FDiv, Op.FRem, Op.FMod, Op.FmaKHR, Op.VectorTimesScalar, Op.MatrixTimesScalar,
];

const isConversion = (opcode: Op): boolean =>
  (opcode >= Op.ConvertFToU && opcode <= Op.FConvert) || opcode === Op.QuantizeToF16;
/** The instructions whose own rules have said that they mix. */
const announced = (): Set<Node> => new Set();
const mixes = (l: Lowering, node: Node): boolean =>
  MIXING.includes(node.opcode) ||
  l.memo(announced).has(node) ||
  (isMath(l.unit, node) && MIXING_MATH.includes(node.operands[1]));

/** The rest of the set only moves bits about. */
const isByComponent = ({ unit }: Lowering, node: Node): boolean =>
  BY_COMPONENT.includes(node.opcode) || (isMath(unit, node) && node.operands[1] <= GlslStd.Ldexp);

const isOrdinary = ({ b }: Lowering, value: Value): Value =>
  isFloat(value.repr) ? b.lt(b.abs(value), Infinity) : b.bool(true);
const isNotANumber = ({ b }: Lowering, value: Value): Value =>
  isFloat(value.repr) ? b.not(b.le(b.abs(value), Infinity)) : b.bool(false);
const holdsNumbers = (type: Type): boolean => (type.scalar.kind & Kind.Number) !== 0;

function inputsOf(l: Lowering, { opcode, ids, operands }: Node): Id[] {
  return ids
    .slice(Number(opcode === Op.ExtInst))
    .map((at) => operands[at])
    .filter((id) => holdsNumbers(l.typeOf(id)));
}

type Typed = readonly [Type, Data];
const typed = (l: Lowering, id: Id): Typed => [l.typeOf(id), l.get(id)];

/** Visits the numbers of the first, each with those of the others at the same place. */
function eachNumber(l: Lowering, all: readonly Typed[], visit: (values: Value[]) => void): void {
  const [[type]] = all;
  const visitPart = (index: Value): void =>
    eachNumber(
      l,
      all.map(([whole, data]) => (whole.isScalar ? [whole, data] : [whole.element, partOf(l, whole, data, index)])),
      visit,
    );
  if (type.isScalar) visit(all.map(([, data]) => data as Value));
  else if (type.isCooperativeMatrix)
    new Elements(l, type).each(({ index, exists }) => l.b.when(exists, () => visitPart(index)));
  else l.b.repeat(l.typeParts.count(type), visitPart, l.typeParts.isStored(type) ? 1 : Infinity);
}

function operationName({ unit }: Lowering, { opcode, operands }: Node): string {
  const set = opcode === Op.ExtInst && unit.definitions.importedSet(operands[0]);
  const extended = set && instructionNames(set).get(operands[1]);
  return extended ? extended[0] : opcodeName(opcode);
}

/** What the inputs of an operation hold. It is not to blame for passing on the same. */
interface Inputs {
  readonly hasNaN: Value;
  readonly areFinite: Value;
}

/** Notes the inputs of the operation that mixes, among all the invocations that it draws on. */
class InputFlags {
  private readonly nan: TeamCell;
  private readonly nonFinite: TeamCell;

  constructor(
    private readonly l: Lowering,
    team: Team,
  ) {
    [this.nan, this.nonFinite] = [new TeamCell(l, team, Repr.I32), new TeamCell(l, team, Repr.I32)];
  }

  clear(): void {
    for (const cell of [this.nan, this.nonFinite]) cell.set(this.l.b.i32(0));
    this.nan.sync();
  }

  note(value: Value): void {
    const { l } = this;
    const { b } = l;
    b.when(b.not(isOrdinary(l, value)), () => {
      this.nonFinite.set(b.i32(1));
      b.when(isNotANumber(l, value), () => this.nan.set(b.i32(1)));
    });
  }

  read(): Inputs {
    const { b } = this.l;
    this.nan.sync();
    return { hasNaN: b.ne(this.nan.get(), 0), areFinite: b.eq(this.nonFinite.get(), 0) };
  }
}

const flagsByTeam = (): Map<Team, InputFlags> => new Map();

/** Such operations do not nest, so those of one team take turns with the same flags. */
function flagsFor(l: Lowering, { opcode, type: id }: Node): InputFlags {
  const type = l.unit.types.get(id);
  const isAcross = opcode === Op.GroupNonUniformFAdd || opcode === Op.GroupNonUniformFMul;
  const team = type.isCooperativeMatrix ? ownersOf(l, type) : isAcross ? 'subgroup' : 'invocation';
  const known = l.memo(flagsByTeam);
  if (!known.has(team)) known.set(team, new InputFlags(l, team));
  return known.get(team) as InputFlags;
}

export function probeInput({ l }: Probes, value: Value): void {
  if (l.node && mixes(l, l.node)) flagsFor(l, l.node).note(value);
}

export function probeInputs(p: Probes, node: Node): void {
  const { l } = p;
  if (!mixes(l, node)) return;
  const flags = flagsFor(l, node);
  flags.clear();
  for (const id of inputsOf(l, node)) eachNumber(l, [typed(l, id)], ([value]) => flags.note(value));
}

export function probeMixing(p: Probes): void {
  const node = p.l.node as Node;
  if (mixes(p.l, node)) return;
  p.l.memo(announced).add(node);
  probeInputs(p, node);
}

function overflows(l: Lowering, opcode: Op, from: Type, to: Type, [result, x]: readonly Value[]): Value {
  const { b } = l;
  if (to.kind === Kind.Float) return b.and(isOrdinary(l, x), b.not(isOrdinary(l, result)));
  if (from.kind === Kind.Float) {
    const isSigned = opcode === Op.ConvertFToS;
    const whole = b.unary(Code.Trunc, x);
    const end = 2 ** (to.width - Number(isSigned));
    return b.and(isOrdinary(l, x), b.or(b.lt(whole, isSigned ? -end : 0), b.le(end, whole)));
  }
  if (to.width >= from.width) return b.bool(false);
  // SPIR-V does not say whether the operand is signed, so either reading may restore it.
  const differs = (isSigned: boolean): Value =>
    b.ne(
      b.convert(isSigned ? signExtend(b, result, to.width) : result, x.repr, isSigned),
      isSigned ? signExtend(b, x, from.width) : x,
    );
  return b.and(differs(true), differs(false));
}

function probeConversion(p: Probes, { opcode, operands: [id] }: Node, result: Typed): void {
  const { l } = p;
  const [from, to, spot] = [l.typeOf(id), result[0], p.spot()];
  const name = opcode === Op.QuantizeToF16 ? 'f16' : formatOf(to).name;
  const isSigned = opcode === Op.ConvertSToF || opcode === Op.SConvert || from.kind === Kind.Float;
  eachNumber(l, [result, typed(l, id)], (values) => {
    const shown = isSigned && from.kind === Kind.Int ? signExtend(l.b, values[1], from.width) : values[1];
    p.add(overflows(l, opcode, from, to, values), wordsOf(l, shown, isSigned), (run, invocation) =>
      run.report('number', spot, invocation, (who) => `${numberAt(run, 0)} overflows ${name} when ${who} converts it`),
    );
  });
}

/** The greatest `x` whose `exp(x)` is finite, by the width of the type. */
const MOST_EXPONENT: Readonly<Record<number, number>> = { 16: 11.089, 32: 88.7228 };
const HYPERBOLIC: readonly GlslStd[] = [GlslStd.Sinh, GlslStd.Cosh, GlslStd.Tanh];

/** Vulkan lets a device build these from `exp(x)` and `exp(-x)`, so `tanh` can become infinity over infinity. */
function probeHyperbolic(p: Probes, node: Node, result: Typed): void {
  const { l } = p;
  const { b } = l;
  const [spot, name, most] = [p.spot(), operationName(l, node), MOST_EXPONENT[result[0].scalar.width]];
  eachNumber(l, [result, typed(l, node.operands[2])], ([made, x]) =>
    p.add(b.and(isOrdinary(l, made), b.lt(most, b.abs(x))), wordsOf(l, x, true), (run, invocation) =>
      run.report(
        'number',
        spot,
        invocation,
        (who) => `${name} of ${numberAt(run, 0)} overflows on a device that builds it from exp, in ${who}`,
      ),
    ),
  );
}

/** An infinity is born of finite numbers, and a NaN of any numbers at all, such as two infinities. */
function probeBirth(p: Probes, node: Node, result: Typed): void {
  const { l } = p;
  const { b } = l;
  const [spot, name] = [p.spot(), operationName(l, node)];
  const mixed = mixes(l, node) ? flagsFor(l, node).read() : undefined;
  const operands = mixed ? [] : inputsOf(l, node);
  const count = operands.length;
  const describe = (run: Checker, who: string): string => {
    const listed = Array.from({ length: count }, (_, i) => numberAt(run, i + 1)).join(' and ');
    const from = listed || (run.word(2) ? 'finite numbers' : 'infinities');
    return `${name} makes ${numberAt(run, 0)} from ${from}, in ${who}`;
  };
  eachNumber(l, [result, ...operands.map((id) => typed(l, id))], ([made, ...given]) => {
    const { hasNaN, areFinite } = mixed ?? {
      hasNaN: given.map((value) => isNotANumber(l, value)).reduce(b.or),
      areFinite: given.map((value) => isOrdinary(l, value)).reduce(b.and),
    };
    const isBorn = b.or(b.and(areFinite, b.not(isOrdinary(l, made))), b.and(b.not(hasNaN), isNotANumber(l, made)));
    const args = [...[made, ...given].flatMap((value) => wordsOf(l, value, true)), b.select(areFinite, 1, 0)];
    p.add(isBorn, args, (run, invocation) => run.report('number', spot, invocation, (who) => describe(run, who)));
  });
}

export function probeResult(p: Probes, node: Node, data: Data): void {
  const { l } = p;
  const result: Typed = [l.unit.types.get(node.type), data];
  if (isConversion(node.opcode)) probeConversion(p, node, result);
  if (result[0].scalar.kind !== Kind.Float) return;
  if (mixes(l, node) || isByComponent(l, node)) probeBirth(p, node, result);
  if (isMath(l.unit, node) && HYPERBOLIC.includes(node.operands[1])) probeHyperbolic(p, node, result);
}
