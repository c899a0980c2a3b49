// The extended instruction sets.
import { GlslStd, Op } from '../../../generated/enums.js';
import { refuse } from '../../../reflect/webgpu/resources.js';
import { indexRules, type RuleIndex } from '../../../rule-table.js';
import { builtin, construct, convert, field, partOf, signed, unsigned, zero } from '../../tree/expressions.js';
import type { Expression } from '../../tree/nodes.js';
import { I32, U32, VOID, vectorOf, type WgslType } from '../../tree/types.js';
import type { Body, Rule, RuleRows } from '../body.js';
import { inverse } from '../helpers.js';
import { named, type Operation } from './arithmetic.js';

/** WGSL has these only for vectors, so a scalar becomes one that lies along an axis. */
function geometric(name: string): Operation {
  return (type, ...operands) => {
    const vectors = operands.slice(0, name === 'refract' ? 2 : 3);
    const rest = operands.slice(vectors.length).map((ratio) => convert(ratio, type.scalar));
    if (type.count > 1) return builtin(name, type, [...vectors, ...rest]);
    const plane = vectorOf(type, 2);
    return partOf(builtin(name, plane, [...vectors.map((x) => construct(plane, [x, zero(type)])), ...rest]), 0);
  };
}

const pack =
  (name: string): Operation =>
  (_, vector) =>
    builtin(name, U32, [vector]);
const unpack =
  (name: string): Operation =>
  (type, word) =>
    builtin(name, type, [unsigned(word)]);

// biome-ignore format: a table
const operationRows = (): (readonly [Operation, ...GlslStd[]])[] => [
  [named('round'), GlslStd.Round, GlslStd.RoundEven], [named('trunc'), GlslStd.Trunc],
  [named('floor'), GlslStd.Floor], [named('ceil'), GlslStd.Ceil], [named('fract'), GlslStd.Fract],
  [named('abs'), GlslStd.FAbs], [named('abs', I32), GlslStd.SAbs],
  [named('sign'), GlslStd.FSign], [named('sign', I32), GlslStd.SSign],
  [named('radians'), GlslStd.Radians], [named('degrees'), GlslStd.Degrees],
  [named('sin'), GlslStd.Sin], [named('cos'), GlslStd.Cos], [named('tan'), GlslStd.Tan],
  [named('asin'), GlslStd.Asin], [named('acos'), GlslStd.Acos], [named('atan'), GlslStd.Atan],
  [named('sinh'), GlslStd.Sinh], [named('cosh'), GlslStd.Cosh], [named('tanh'), GlslStd.Tanh],
  [named('asinh'), GlslStd.Asinh], [named('acosh'), GlslStd.Acosh], [named('atanh'), GlslStd.Atanh],
  [named('atan2'), GlslStd.Atan2], [named('pow'), GlslStd.Pow],
  [named('exp'), GlslStd.Exp], [named('log'), GlslStd.Log], [named('exp2'), GlslStd.Exp2], [named('log2'), GlslStd.Log2],
  [named('sqrt'), GlslStd.Sqrt], [named('inverseSqrt'), GlslStd.InverseSqrt],
  [named('min'), GlslStd.FMin, GlslStd.NMin], [named('min', I32), GlslStd.SMin], [named('min', U32), GlslStd.UMin],
  [named('max'), GlslStd.FMax, GlslStd.NMax], [named('max', I32), GlslStd.SMax], [named('max', U32), GlslStd.UMax],
  [named('clamp'), GlslStd.FClamp, GlslStd.NClamp],
  [named('clamp', I32), GlslStd.SClamp], [named('clamp', U32), GlslStd.UClamp],
  [named('mix'), GlslStd.FMix], [named('step'), GlslStd.Step], [named('smoothstep'), GlslStd.SmoothStep],
  [named('fma'), GlslStd.Fma], [(type, x, exponent) => builtin('ldexp', type, [x, signed(exponent)]), GlslStd.Ldexp],
  [named('determinant'), GlslStd.Determinant], [(_, matrix) => inverse(matrix), GlslStd.MatrixInverse],
  [named('length'), GlslStd.Length], [named('distance'), GlslStd.Distance], [named('cross'), GlslStd.Cross],
  [geometric('normalize'), GlslStd.Normalize], [geometric('faceForward'), GlslStd.FaceForward],
  [geometric('reflect'), GlslStd.Reflect], [geometric('refract'), GlslStd.Refract],
  [(_, x) => builtin('firstTrailingBit', x.type, [x]), GlslStd.FindILsb],
  [named('firstLeadingBit', I32), GlslStd.FindSMsb], [named('firstLeadingBit', U32), GlslStd.FindUMsb],
  [pack('pack4x8snorm'), GlslStd.PackSnorm4x8], [unpack('unpack4x8snorm'), GlslStd.UnpackSnorm4x8],
  [pack('pack4x8unorm'), GlslStd.PackUnorm4x8], [unpack('unpack4x8unorm'), GlslStd.UnpackUnorm4x8],
  [pack('pack2x16snorm'), GlslStd.PackSnorm2x16], [unpack('unpack2x16snorm'), GlslStd.UnpackSnorm2x16],
  [pack('pack2x16unorm'), GlslStd.PackUnorm2x16], [unpack('unpack2x16unorm'), GlslStd.UnpackUnorm2x16],
  [pack('pack2x16float'), GlslStd.PackHalf2x16], [unpack('unpack2x16float'), GlslStd.UnpackHalf2x16],
];

let operations: RuleIndex<Operation> | undefined;

/** `modf` and `frexp`, whose second part is a member of the result or goes through a pointer. */
function split(body: Body, type: WgslType, isModf: boolean, [x, pointer]: readonly number[]): Expression {
  const value = body.value(x);
  // WGSL has no name for the type of the result.
  const parts = body.bind(builtin(isModf ? 'modf' : 'frexp', VOID, [value]));
  const fraction = field(parts, 'fract', value.type);
  const rest = isModf ? field(parts, 'whole', value.type) : field(parts, 'exp', value.type.of(I32));
  if (pointer === undefined) return construct(type, [fraction, convert(rest, type.part(1).scalar)]);
  body
    .reference(pointer)
    .store(body.block, body.bind(convert(rest, body.reader.types.of(body.typeOf(pointer).element).scalar)));
  return fraction;
}

/** AMD's minimum, maximum and median of three, each for floats, unsigned integers and signed ones. */
function ofThree(type: WgslType, number: number, [a, b, c]: readonly Expression[]): Expression {
  const [min, max] = ['min', 'max'].map((name) => named(name, [I32, undefined, U32][number % 3]));
  if (number > 6) return max(type, min(type, a, b), min(type, max(type, a, b), c));
  const pick = number > 3 ? max : min;
  return pick(type, pick(type, a, b), c);
}

const extendedInstruction: Rule = (body, { operands: [setId, number, ...operands] }, type) => {
  const set = body.reader.unit.definitions.importedSet(setId);
  if (set?.family === 'NonSemantic.DebugPrintf') body.reader.progress.warn('WGSL cannot print, so this is left out');
  if (set?.isNonSemantic) return undefined;
  if (set?.family === 'SPV_AMD_shader_trinary_minmax') return ofThree(type, number, operands.map(body.value));
  if (set?.family === 'GLSL.std.450') {
    operations ??= indexRules(operationRows());
    const operation = operations[number]?.[0];
    if (operation) return operation(type, ...operands.map(body.value));
    if (number === GlslStd.Modf || number === GlslStd.ModfStruct) return split(body, type, true, operands);
    if (number === GlslStd.Frexp || number === GlslStd.FrexpStruct) return split(body, type, false, operands);
    refuse('WGSL cannot interpolate an input at a place of its choosing; declare the input centroid or sample');
  }
  return refuse(`WGSL has nothing like this function of ${set?.family ?? 'an unknown set'}`);
};

export const mathRules = (): RuleRows => [[extendedInstruction, Op.ExtInst]];
