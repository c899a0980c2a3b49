// Finds where a NaN or an infinity is born, and conversions whose result does not fit.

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
import { signExtend, splitWords } from '../../math/bits.js';
import type { Checker } from '../run/checker.js';
import type { Probes } from './probes.js';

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

const scratch = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** A number as two arguments, and the way back. */
const wordsOf = ({ b }: Lowering, value: Value, isSigned: boolean): Value[] =>
  splitWords(b, b.convert(value, Repr.F64, isSigned));
function numberAt(run: Checker, i: number): string {
  scratch.setInt32(0, run.word(2 * i), true);
  scratch.setInt32(4, run.word(2 * i + 1), true);
  const value = scratch.getFloat64(0, true);
  return `${Number.isInteger(value) && Math.abs(value) < 2 ** 53 ? value : Number(value.toPrecision(7))}`;
}

function operationName({ unit }: Lowering, { opcode, operands }: Node): string {
  const set = opcode === Op.ExtInst && unit.definitions.importedSet(operands[0]);
  const extended = set && instructionNames(set).get(operands[1]);
  return extended ? extended[0] : opcodeName(opcode);
}

/** An operation that mixes is not to blame if it has had such an input anywhere in the workgroup. */
export function probeInput(p: Probes, value: Value): void {
  const { l } = p;
  if (!l.node || !mixes(l, l.node)) return;
  const { origin } = p.spot();
  p.add(l.b.not(isOrdinary(l, value)), [], (run) => run.nonFiniteInputs.set(origin, run.order.groupStart));
}

export function probeInputs(p: Probes, node: Node): void {
  const { l } = p;
  if (mixes(l, node))
    for (const id of inputsOf(l, node)) eachNumber(l, [typed(l, id)], ([value]) => probeInput(p, value));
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

export function probeResult(p: Probes, node: Node, data: Data): void {
  const { l } = p;
  const { b } = l;
  const result: Typed = [l.unit.types.get(node.type), data];
  if (isConversion(node.opcode)) probeConversion(p, node, result);
  if (result[0].scalar.kind !== Kind.Float || !(mixes(l, node) || isByComponent(l, node))) return;
  const [spot, name] = [p.spot(), operationName(l, node)];
  const inputs = mixes(l, node) ? [] : inputsOf(l, node);
  const describe = (run: Checker, who: string): string => {
    const from = inputs.map((_, i) => numberAt(run, i + 1)).join(' and ') || 'finite numbers';
    return `${name} makes ${numberAt(run, 0)} from ${from}, in ${who}`;
  };
  eachNumber(l, [result, ...inputs.map((id) => typed(l, id))], ([made, ...given]) =>
    p.add(
      given.reduce((all, value) => b.and(all, isOrdinary(l, value)), b.not(isOrdinary(l, made))),
      [made, ...given].flatMap((value) => wordsOf(l, value, true)),
      (run, invocation) => {
        if (run.nonFiniteInputs.get(spot.origin) !== run.order.groupStart)
          run.report('number', spot, invocation, (who) => describe(run, who));
      },
    ),
  );
}
