import { Dim, ImageOperands, Op } from '../../../spirv/generated/enums.js';
import type { ImageShape } from '../../semantics/handles.js';
import { construct, partsOf } from '../../semantics/operations.js';
import { type Expression, Operation, sequence } from '../../semantics/tree.js';
import {
  BOOL,
  F32,
  I32,
  Member,
  PredeclaredStruct,
  predeclaredStruct,
  type Type,
  U32,
  vectorOf,
} from '../../semantics/types.js';
import { type Names, typeAlias } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Family, Predeclared } from '../check/records.js';
import { axesOf, type Form, imageFunction, Optionals, slot, withOptional } from './define.js';
import { requireDerivatives } from './sampling.js';

const GATE = ['GL_NV_shader_texture_footprint'];

function footprintType(axes: number): Type {
  const point = vectorOf(U32, axes);
  const members = { anchor: point, offset: point, mask: vectorOf(U32, 2), lod: U32, granularity: U32 };
  return predeclaredStruct(
    axes === 2 ? PredeclaredStruct.Footprint2D : PredeclaredStruct.Footprint3D,
    `gl_TextureFootprint${axes}DNV`,
    Object.entries(members).map(([name, type]) => new Member(name, type)),
  );
}

function lower(call: BuiltinCall, shape: ImageShape): Expression {
  const [lod, dx] = [call.named('lod'), call.named('dx')];
  if (!lod && !dx) requireDerivatives(call, `'${call.name}'`);
  const optionals = new Optionals(call)
    .add(ImageOperands.Bias, call.named('bias'))
    .add(ImageOperands.Lod, lod)
    .add(ImageOperands.Grad, dx, call.named('dy'))
    .add(ImageOperands.MinLod, call.named('clamp'));
  const type = footprintType(axesOf(shape));
  const results = call.context.types.struct('').define([new Member('', BOOL), ...type.members]);
  const at = call.indexOf('footprint');
  const operands = [...call.args.slice(0, 2), ...call.args.slice(at - 2, at), ...optionals.list(false)];
  const [isSingleLevel, ...parts] = partsOf(new Operation(results, Op.ImageSampleFootprintNV, operands));
  return sequence([call.output(at, construct(type, parts)), isSingleLevel]);
}

function footprint(words: string): Predeclared {
  const [lod, grad, clamp] = ['Lod', 'Grad', 'Clamp'].map((word) => words.includes(word));
  const formsFor = (shape: ImageShape, isCombined: boolean): Form[] => {
    const isPlain = isCombined && shape.channel === F32 && !shape.isArrayed && !shape.isDepth && !shape.isMultisampled;
    if (!isPlain || (shape.dim !== Dim._2D && (shape.dim !== Dim._3D || grad))) return [];
    const point = vectorOf(F32, axesOf(shape));
    return withOptional(
      [
        BOOL,
        slot('coordinate', point),
        lod && slot('lod', F32),
        grad && slot('dx', point),
        grad && slot('dy', point),
        clamp && slot('clamp', F32),
        slot('granularity', I32),
        slot('coarse', BOOL),
        slot('footprint', footprintType(point.length), 'out'),
      ],
      !lod && !grad && slot('bias', F32),
    );
  };
  return imageFunction(formsFor, lower, GATE);
}

function create(): Names {
  const names: Names = {};
  for (const type of [2, 3].map(footprintType)) names[type.name] = typeAlias(type, GATE);
  for (const words of ['', 'Clamp', 'Lod', 'Grad', 'GradClamp']) names[`textureFootprint${words}NV`] = footprint(words);
  return names;
}

export function footprints(): Family {
  return {
    title: 'Images',
    extensions: { [GATE[0]]: { summary: 'which texels a sample would read' } },
    names: { pattern: /^(?:gl_T|t)extureFootprint/, create },
  };
}
