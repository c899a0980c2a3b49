// Extended instruction sets. Of the sets for ML graphs and OpenCL, only the grammar is checked.

import { DebugPrintf, GlslStd, Op, StorageClass } from '../../generated/enums.js';
import { range } from '../../rule-table.js';
import { DEBUG_INFO } from '../../source-lines.js';
import { Kind, NO_TYPE } from '../../types.js';
import {
  AS_WIDE,
  FLOAT,
  FLOATS,
  INT32,
  INTS,
  likeResult,
  SAME,
  type Shape,
  scalar,
  several,
  shape,
  signature,
  VEC2,
  VEC4,
  vector,
} from '../shapes.js';
import { Stage } from '../stages.js';
import type { Rule, RuleTable, Validator } from '../validator.js';
import { checkDebugInfo } from './debug-info.js';

/** The first two operands are the set and the number. */
const extended = (result: Shape, ...operands: Shape[]): Rule => signature(result, null, null, ...operands);

const pointerTo = (pointee: Shape): Shape =>
  shape(
    `a pointer to what is ${pointee.text}`,
    (type, v) => type.isPointer && (type.element === NO_TYPE || pointee.test(type.element, v)),
  );

const SQUARE = shape(
  'a square matrix',
  ({ opcode, count, element }) => opcode === Op.TypeMatrix && count === element.count,
);

function checkMeasure(v: Validator): void {
  v.wantResultType(v.want(2, FLOATS).scalar);
  if (v.operands.length > 3) v.wantType(3, v.type(2));
}

function checkSplit(v: Validator): void {
  const whole = v.want(2, FLOATS);
  const { members } = v.result;
  const [first, second = NO_TYPE] = members;
  const isExponent =
    second.kind === Kind.Int &&
    second.count === whole.count &&
    (second.width === 32 || (second.width === 16 && v.hasExtension('SPV_AMD_gpu_shader_int16')));
  const isFraction = v.operands[1] === GlslStd.ModfStruct;
  if (
    v.result.opcode !== Op.TypeStruct ||
    members.length !== 2 ||
    first !== whole ||
    !(isFraction ? second === whole : isExponent)
  )
    v.fail(
      `the result must be a struct of a ${v.name(whole.id)} and ${isFraction ? 'another' : 'as many 32-bit integers'}`,
      v.result.id,
    );
}

function interpolation(...operands: Shape[]): Rule {
  const [rule, withHalves] = [several(Kind.Float, 32), FLOATS].map((result) =>
    extended(result, pointerTo(SAME), ...operands),
  );
  return (v) => {
    (v.result.width === 16 && v.hasExtension('SPV_AMD_gpu_shader_half_float') ? withHalves : rule)(v);
    v.wantStorage(2, [StorageClass.Input]);
    v.demand('an interpolation function', Stage.Fragment);
  };
}

function checkPrintf(v: Validator): void {
  if (v.result.opcode !== Op.TypeVoid) v.fail('the result must be void', v.result.id);
  if (v.definition(2).opcode !== Op.String) v.reject(2, 'is not an OpString');
}

// biome-ignore format: a table
const glslRows = (): (readonly [Rule, ...GlslStd[]])[] => [
  [extended(FLOATS, SAME, SAME, SAME), GlslStd.Round, GlslStd.RoundEven, GlslStd.Trunc, GlslStd.FAbs, GlslStd.FSign,
    GlslStd.Floor, GlslStd.Ceil, GlslStd.Fract, GlslStd.Sqrt, GlslStd.InverseSqrt, GlslStd.FMin, GlslStd.FMax,
    GlslStd.FClamp, GlslStd.FMix, GlslStd.Step, GlslStd.SmoothStep, GlslStd.Fma, GlslStd.Normalize, GlslStd.FaceForward,
    GlslStd.Reflect, GlslStd.NMin, GlslStd.NMax, GlslStd.NClamp],
  [extended(several(Kind.Float, 16, 32), SAME, SAME), ...range(GlslStd.Radians, GlslStd.Log2)],
  [extended(INTS, AS_WIDE, AS_WIDE, AS_WIDE), GlslStd.SAbs, GlslStd.SSign, GlslStd.UMin, GlslStd.SMin, GlslStd.UMax,
    GlslStd.SMax, GlslStd.UClamp, GlslStd.SClamp, GlslStd.FindILsb],
  [extended(several(Kind.Int, 32), AS_WIDE), GlslStd.FindSMsb, GlslStd.FindUMsb],
  [(v) => v.wantResultType(v.want(2, SQUARE).scalar), GlslStd.Determinant],
  [extended(SQUARE, SAME), GlslStd.MatrixInverse],
  [extended(FLOATS, SAME, pointerTo(SAME)), GlslStd.Modf],
  [extended(FLOATS, SAME, pointerTo(likeResult(several(Kind.Int, 16, 32)))), GlslStd.Frexp],
  [checkSplit, GlslStd.ModfStruct, GlslStd.FrexpStruct],
  [extended(FLOATS, SAME, likeResult(INTS)), GlslStd.Ldexp],
  [extended(INT32, VEC4), GlslStd.PackSnorm4x8, GlslStd.PackUnorm4x8],
  [extended(INT32, VEC2), GlslStd.PackSnorm2x16, GlslStd.PackUnorm2x16, GlslStd.PackHalf2x16],
  [extended(scalar(Kind.Float, 64), vector(2, Kind.Int, 32)), GlslStd.PackDouble2x32],
  [extended(VEC4, INT32), GlslStd.UnpackSnorm4x8, GlslStd.UnpackUnorm4x8],
  [extended(VEC2, INT32), GlslStd.UnpackSnorm2x16, GlslStd.UnpackUnorm2x16, GlslStd.UnpackHalf2x16],
  [extended(vector(2, Kind.Int, 32), scalar(Kind.Float, 64)), GlslStd.UnpackDouble2x32],
  [checkMeasure, GlslStd.Length, GlslStd.Distance],
  [extended(vector(3, Kind.Float), SAME, SAME), GlslStd.Cross],
  [extended(FLOATS, SAME, SAME, FLOAT), GlslStd.Refract],
  [interpolation(), GlslStd.InterpolateAtCentroid],
  [interpolation(INT32), GlslStd.InterpolateAtSample],
  [interpolation(VEC2), GlslStd.InterpolateAtOffset],
  [(v) => v.fail('IMix is reserved'), GlslStd.IMix],
];

export function extendedRules(): RuleTable {
  const glsl = new Map(glslRows().flatMap(([rule, ...numbers]) => numbers.map((number) => [number, rule] as const)));
  const check = (v: Validator): void => {
    const set = v.definitions.importedSet(v.operands[0]);
    if (v.opcode === Op.ExtInstWithForwardRefsKHR && !set?.isNonSemantic) v.reject(0, 'must be a non-semantic set');
    if (set?.family === 'GLSL.std.450') glsl.get(v.operands[1])?.(v);
    else if (set?.family === DEBUG_INFO) checkDebugInfo(v, set);
    else if (set?.family === 'NonSemantic.DebugPrintf' && v.operands[1] === DebugPrintf.DebugPrintf) checkPrintf(v);
    else if (set?.isNonSemantic && v.result.opcode !== Op.TypeVoid)
      v.advise(() => v.fail('the result of a non-semantic instruction must be void', v.result.id));
  };
  return [[check, Op.ExtInst, Op.ExtInstWithForwardRefsKHR]];
}
