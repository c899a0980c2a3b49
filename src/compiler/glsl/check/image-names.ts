// How GLSL spells the types of images, textures, combined samplers and attachments.

import { Dim } from '../../../spirv/generated/enums.js';
import { type ImageShape, shapeOf } from '../../semantics/handles.js';
import { F16, F32, I32, I64, type Type, TypeKind, U32, U64 } from '../../semantics/types.js';

function channelPrefix(channel: Type): string {
  // biome-ignore format: a table
  switch (channel) {
    case F32: return '';
    case I32: return 'i';
    case U32: return 'u';
    case F16: return 'f16';
    case I64: return 'i64';
    case U64: return 'u64';
    default: throw new Error(`no image has channels of ${channel.name}`);
  }
}

/** As in `2DMSArray`. */
function shapeName({ dim, isMultisampled, isArrayed, isDepth }: ImageShape): string {
  const name = ['1D', '2D', '3D', 'Cube', '2DRect', 'Buffer'][dim] ?? '';
  return `${name}${isMultisampled ? 'MS' : ''}${isArrayed ? 'Array' : ''}${isDepth ? 'Shadow' : ''}`;
}

export function imageTypeName(type: Type): string {
  const shape = shapeOf(type);
  let noun = shape.isStorage ? 'image' : 'texture';
  if (type.kind === TypeKind.SampledImage) noun = 'sampler';
  else if (shape.dim === Dim.SubpassData) noun = 'subpassInput';
  else if (shape.dim === Dim.TileImageDataEXT) noun = 'attachmentEXT';
  return channelPrefix(shape.channel) + noun + shapeName(shape);
}
