// Qualcomm's filters, block matching and gathers.

import { Capability, Dim, GatherModes, Op } from '../../../spirv/generated/enums.js';
import { int } from '../../semantics/constants.js';
import { type ImageShape, imageOf, sampledImageOf } from '../../semantics/handles.js';
import { type Expression, Kind, type Needs, Operation, rootOf } from '../../semantics/tree.js';
import { F32, I32, type Type, U32, vectorOf } from '../../semantics/types.js';
import type { Names } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import { isCombination, placeOfHandle } from '../check/handles.js';
import type { Family, Gate, Predeclared } from '../check/records.js';
import type { Slot } from '../check/signatures.js';
import { type Form, imageFunction, Optionals, readTexels, slot, withOptional } from './define.js';
import { addOffset, componentOf } from './sampling.js';

const [FIRST, SECOND, THIRD] = ['', '2', '3'].map((edition) => [`GL_QCOM_image_processing${edition}`]);

const isFlat = ({ dim, isDepth, isMultisampled }: ImageShape): boolean =>
  dim === Dim._2D && !isDepth && !isMultisampled;

/** A device must see which uniforms are used in these ways, and a parameter would hide that. */
function requireUniforms(call: BuiltinCall, ...indices: number[]): void {
  for (const index of indices) {
    const value = call.args[index];
    const roots = (isCombination(value) ? value.operands : [value]).map((part) => rootOf(placeOfHandle(part) ?? part));
    if (roots.some((root) => root.kind !== Kind.Reference || !root.variable.binding))
      call.fail(index, `this argument of '${call.name}' must name a uniform, and not a parameter`);
  }
}

/** A function of a `sampler2D` that gives a colour. */
function filter(
  opcode: Op,
  parametersFor: (shape: ImageShape) => Slot[][],
  gate: Gate,
  prepare: (call: BuiltinCall) => Needs | null,
): Predeclared {
  return imageFunction(
    (shape, isCombined) =>
      isCombined && isFlat(shape) && !shape.isArrayed && shape.channel === F32
        ? parametersFor(shape).map((parameters): Form => [vectorOf(F32, 4), ...parameters])
        : [],
    (call) => new Operation(call.type, opcode, call.args).needing(prepare(call)),
    gate,
  );
}

function blockMatch(opcode: Op, gate: Gate): Predeclared {
  const point = vectorOf(U32, 2);
  const parametersFor = (shape: ImageShape): Slot[][] => [
    [
      slot('target', point),
      slot('reference', sampledImageOf(imageOf(shape))),
      slot('origin', point),
      slot('size', point),
    ],
  ];
  return filter(opcode, parametersFor, gate, (call) => {
    requireUniforms(call, 0, 2);
    return { capabilities: [Capability.TextureBlockMatchQCOM] };
  });
}

function gather(mode: GatherModes, hasOffset: boolean): Predeclared {
  const capability =
    mode === GatherModes.Gather4x1QCOM ? Capability.ImageGatherLinearQCOM : Capability.ImageGatherExtendedModesQCOM;
  const formsFor = (shape: ImageShape): Form[] =>
    withOptional(
      [
        vectorOf(shape.channel, 4),
        slot('coordinate', vectorOf(F32, shape.isArrayed ? 3 : 2)),
        hasOffset && slot('offset', vectorOf(I32, 2)),
      ],
      slot('component', I32, 'const'),
    );
  const lower = (call: BuiltinCall): Expression => {
    const optionals = new Optionals(call);
    addOffset(call, optionals, true, null);
    const operands = [...call.args.slice(0, 2), componentOf(call), int(mode), ...optionals.list()];
    return readTexels(call, [Op.ImageGatherQCOM], operands, { capabilities: [capability] });
  };
  return imageFunction((shape, isCombined) => (isCombined && isFlat(shape) ? formsFor(shape) : []), lower, THIRD);
}

function create(): Names {
  const point = slot('coordinate', vectorOf(F32, 2));
  const weights = (shape: ImageShape, dim: Dim): Type => sampledImageOf(imageOf({ ...shape, dim, isArrayed: true }));
  const names: Names = {
    textureWeightedQCOM: filter(
      Op.ImageSampleWeightedQCOM,
      (shape) => [Dim._2D, Dim._1D].map((dim) => [point, slot('weights', weights(shape, dim))]),
      FIRST,
      (call) => {
        requireUniforms(call, 2);
        return null;
      },
    ),
    textureBoxFilterQCOM: filter(
      Op.ImageBoxFilterQCOM,
      () => [[point, slot('size', point.type)]],
      FIRST,
      () => null,
    ),
    textureBlockMatchSADQCOM: blockMatch(Op.ImageBlockMatchSADQCOM, FIRST),
    textureBlockMatchSSDQCOM: blockMatch(Op.ImageBlockMatchSSDQCOM, FIRST),
    textureBlockMatchWindowSADQCOM: blockMatch(Op.ImageBlockMatchWindowSADQCOM, SECOND),
    textureBlockMatchWindowSSDQCOM: blockMatch(Op.ImageBlockMatchWindowSSDQCOM, SECOND),
    textureBlockMatchGatherSADQCOM: blockMatch(Op.ImageBlockMatchGatherSADQCOM, SECOND),
    textureBlockMatchGatherSSDQCOM: blockMatch(Op.ImageBlockMatchGatherSSDQCOM, SECOND),
  };
  const modes = {
    '4x1': GatherModes.Gather4x1QCOM,
    D: GatherModes.GatherDQCOM,
    H2: GatherModes.GatherH2QCOM,
    V2: GatherModes.GatherV2QCOM,
  };
  for (const [word, mode] of Object.entries(modes)) {
    names[`textureGather${word}QCOM`] = gather(mode, false);
    names[`textureGather${word}OffsetQCOM`] = gather(mode, true);
  }
  return names;
}

export function imageProcessing(): Family {
  return {
    title: 'Images',
    extensions: {
      [FIRST[0]]: { summary: 'weighted and box filters, and block matching', isUsedFrom14: true },
      [SECOND[0]]: { summary: 'block matching over a window, and gathered', isUsedFrom14: true },
      [THIRD[0]]: { summary: 'gathers of a row, a diamond or the texels beside a quad' },
    },
    names: { pattern: /^texture\w+QCOM$/, create },
  };
}
