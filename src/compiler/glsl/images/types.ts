import type { Span } from '../../../base/source.js';
import { Dim, ImageFormat, Op } from '../../../spirv/generated/enums.js';
import { type ImageShape, imageOf, sampledImageOf, samplerOf, shapeOf } from '../../semantics/handles.js';
import type { Expression } from '../../semantics/tree.js';
import { Operation, once } from '../../semantics/tree.js';
import { F16, F32, I32, I64, isFloat, type Type, TypeKind, U32, U64 } from '../../semantics/types.js';
import { anyOf, type Names, typeAlias } from '../builtins/define.js';
import type { Context, Operand } from '../check/context.js';
import { imageTypeName } from '../check/image-names.js';
import type { Family, Gate } from '../check/records.js';
import { quoted } from '../check/type-names.js';

const HALF_FETCH = ['GL_AMD_gpu_shader_half_float_fetch'];
const IMAGE_INT64 = ['GL_EXT_shader_image_int64'];
export const TILE_IMAGE = ['GL_EXT_shader_tile_image'];

function shapesOf(channel: Type): ImageShape[] {
  const flags = { isDepth: false, isArrayed: false, isMultisampled: false, isStorage: false };
  const plain = (dim: Dim): ImageShape => ({ channel, dim, ...flags, format: ImageFormat.Unknown });
  const layered = [plain(Dim._1D), plain(Dim._2D), plain(Dim.Cube), { ...plain(Dim._2D), isMultisampled: true }];
  return [
    ...layered,
    ...layered.map((shape) => ({ ...shape, isArrayed: true })),
    ...[Dim._3D, Dim.Rect, Dim.Buffer].map(plain),
  ];
}

function typesOf(channel: Type, gate: Gate): Names {
  const names: Names = {};
  const add = (type: Type, own = gate): void => {
    names[imageTypeName(type)] = typeAlias(type, own);
  };
  const shapes = shapesOf(channel);
  for (const shape of shapes) add(imageOf({ ...shape, isStorage: true }));
  if (channel.format.width === 64) return names;
  for (const shape of shapes) {
    add(imageOf(shape));
    add(sampledImageOf(imageOf(shape)));
    if (isFloat(channel) && !shape.isMultisampled && shape.dim !== Dim._3D && shape.dim !== Dim.Buffer)
      add(sampledImageOf(imageOf({ ...shape, isDepth: true })));
  }
  const attachment = { ...shapes[0], dim: Dim.SubpassData, isStorage: true };
  add(imageOf(attachment));
  add(imageOf({ ...attachment, isMultisampled: true }));
  if (channel !== F16) add(imageOf({ ...attachment, dim: Dim.TileImageDataEXT }), TILE_IMAGE);
  return names;
}

/** The constructor of a type such as `sampler2D`. */
function combine(context: Context, type: Type, args: readonly Operand[], span: Span): Expression {
  const texture = imageOf({ ...shapeOf(type), isDepth: false });
  if (args.length !== 2)
    return context.error(span, `${quoted(type)} is made from a ${quoted(texture)} and a 'sampler'`);
  const [image, sampler] = args;
  if (image.value.type !== texture)
    return context.error(image, `the first argument must be ${quoted(texture)}, not ${quoted(image.value.type)}`);
  if (sampler.value.type.kind !== TypeKind.Sampler) {
    const given = quoted(sampler.value.type);
    return context.error(sampler, `the second argument must be 'sampler' or 'samplerShadow', not ${given}`);
  }
  return new Operation(type, Op.SampledImage, [once(image.value), once(sampler.value)]);
}

export function imageTypes(): Family {
  return {
    title: 'Images',
    extensions: {
      [HALF_FETCH[0]]: {
        summary: '`f16sampler2D` and its like, converted to and from the 32-bit floats that Vulkan takes',
      },
      [IMAGE_INT64[0]]: { summary: '`i64image2D` and its like, with atomics' },
      [TILE_IMAGE[0]]: { summary: '`attachmentEXT`, and reading colour, depth and stencil from the tile' },
    },
    types: { [TypeKind.SampledImage]: { construct: combine } },
    names: {
      pattern: anyOf(
        /^(?:f16|[iu](?:64)?)?(?:(?:sampler|image|texture)(?:[123]D|Cube|Buffer)|subpassInput|attachmentEXT)/,
        /^sampler(?:Shadow)?$/,
      ),
      create: () => ({
        sampler: typeAlias(samplerOf(false)),
        samplerShadow: typeAlias(samplerOf(true)),
        ...typesOf(F32, null),
        ...typesOf(I32, null),
        ...typesOf(U32, null),
        ...typesOf(F16, HALF_FETCH),
        ...typesOf(I64, IMAGE_INT64),
        ...typesOf(U64, IMAGE_INT64),
      }),
    },
  };
}
