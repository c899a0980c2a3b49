// What a declaration says about an image, a sampler or another handle.
import type { Span } from '../../../base/source.js';
import { Dim, ImageFormat } from '../../../spirv/generated/enums.js';
import { isAttachment, isImage, isStorageImage, shapeOf, withFormat } from '../../semantics/handles.js';
import { Access, innermost, isFloat, isSigned, isUnsized, type Type, TypeKind } from '../../semantics/types.js';
import type { Context } from './context.js';
import type { LayoutItem, Qualifiers } from './qualifiers.js';
import type { Gate } from './records.js';
import { Stages } from './stages.js';
import { quoted } from './type-names.js';

const NOT_IN_ES = ['GL_ARB_texture_rectangle'];
const CUBE_ARRAYS = ['GL_ARB_texture_cube_map_array', 'GL_EXT_texture_cube_map_array', 'GL_OES_texture_cube_map_array'];
const ES_BUFFERS = ['GL_EXT_texture_buffer', 'GL_OES_texture_buffer'];

function gateOf(type: Type, isEs: boolean): Gate {
  const { dim, isArrayed, isMultisampled } = shapeOf(type);
  const isStorage = isStorageImage(type);
  if (!isEs && isStorage) return ['GL_ARB_shader_image_load_store'];
  if (dim === Dim.Cube && isArrayed) return CUBE_ARRAYS;
  if (!isEs) return isMultisampled ? ['GL_ARB_texture_multisample'] : null;
  if (dim === Dim._1D || dim === Dim.Rect || (isMultisampled && isStorage)) return NOT_IN_ES;
  if (dim === Dim.Buffer) return ES_BUFFERS;
  return isMultisampled && isArrayed ? ['GL_OES_texture_storage_multisample_2d_array'] : null;
}

/** Reports the name of an image type that this version or stage does not have. */
export function checkImageName(context: Context, type: Type, name: Span): void {
  if (!isImage(type)) return;
  context.dialect.require(gateOf(type, context.dialect.isEs), name, `the type ${quoted(type)}`);
  if (isAttachment(shapeOf(type))) context.requireStage(Stages.Fragment, name, quoted(type));
}

function fitsChannel({ text }: LayoutItem, channel: Type): boolean {
  const kind = text.endsWith('ui') ? 'unsigned' : text.endsWith('i') ? 'signed' : 'float';
  const isWide = channel.format.width === 64;
  return (
    kind === (isFloat(channel) ? 'float' : isSigned(channel) ? 'signed' : 'unsigned') && isWide === text.includes('64')
  );
}

function replaceInnermost(context: Context, type: Type, inner: Type): Type {
  if (type.kind !== TypeKind.Array) return inner;
  const element = replaceInnermost(context, type.element, inner);
  return isUnsized(type) ? context.types.unsizedArray(element) : context.types.array(element, type.parameters[0]);
}

const formatItem = ({ layout }: Qualifiers): LayoutItem | undefined =>
  layout.findLast(({ rule }) => rule.format !== undefined);

/** The type with the format that its qualifiers give it. */
export function formatted(context: Context, qualifiers: Qualifiers, type: Type): Type {
  const item = qualifiers.layout.length > 0 ? formatItem(qualifiers) : undefined;
  if (!item) return type;
  const image = innermost(type);
  if (isStorageImage(image) && fitsChannel(item, image.element))
    return replaceInnermost(context, type, withFormat(image, item.rule.format as ImageFormat));
  context.error(item, `the format '${item.text}' does not apply to ${quoted(image)}`);
  return type;
}

const READ_AND_WRITTEN_IN_ES = [
  ImageFormat.R32f,
  ImageFormat.R32i,
  ImageFormat.R32ui,
  ImageFormat.R64i,
  ImageFormat.R64ui,
];

/** Checks the memory qualifiers of a uniform handle against its type. */
export function checkHandleAccess(context: Context, qualifiers: Qualifiers, type: Type, name: Span): void {
  const { access } = qualifiers;
  const handle = innermost(type);
  if (!isStorageImage(handle)) {
    if (access & Access.Memory & ~Access.NonPrivate && handle.kind !== TypeKind.Tensor && !handle.block)
      context.error(name, `memory qualifiers do not apply to ${quoted(handle)}`);
    return;
  }
  const item = formatItem(qualifiers);
  const { dialect } = context;
  if (!item && !(access & Access.WriteOnly)) {
    const what = 'an image that has no format and is not writeonly';
    if (dialect.isEs) context.error(name, `${what} is not in GLSL ES`);
    else dialect.require(['GL_EXT_shader_image_load_formatted'], name, what);
  }
  const isOneWay = access & (Access.ReadOnly | Access.WriteOnly);
  if (item && dialect.isEs && !isOneWay && !READ_AND_WRITTEN_IN_ES.includes(item.rule.format as ImageFormat))
    context.error(item, `in GLSL ES, an image of '${item.text}' must be readonly or writeonly`);
}

export function checkAttachmentIndex(context: Context, qualifiers: Qualifiers, type: Type, name: Span): void {
  const handle = innermost(type);
  const item = qualifiers.layoutItem('input_attachment_index');
  const dim = isImage(handle) ? shapeOf(handle).dim : null;
  if (dim === Dim.TileImageDataEXT) context.error(name, `a variable of ${quoted(handle)} must be 'tileImageEXT'`);
  if (dim !== Dim.SubpassData) {
    if (item) context.error(item, `'${item.text}' applies to a subpass input, not to ${quoted(handle)}`);
  } else if (context.dialect.allows(['GL_EXT_shader_tile_image'])) {
    context.error(name, 'a shader with GL_EXT_shader_tile_image cannot have subpass inputs');
  } else if (!item && (type !== handle || !context.dialect.allows(['GL_EXT_optional_input_attachment_index']))) {
    context.error(name, "a subpass input needs an index, as in 'layout(input_attachment_index = 0)'");
  }
}
