// The layouts of images and attachments, and the extensions that bring kinds of image to older versions.

import { Decoration, Dim, ExecutionMode, type ImageFormat, StorageClass } from '../../../spirv/generated/enums.js';
import { isImage, shapeOf } from '../../semantics/handles.js';
import { innermost } from '../../semantics/types.js';
import { qualifier } from '../builtins/define.js';
import type { LayoutRule } from '../check/layouts.js';
import type { Memory } from '../check/memories.js';
import { modeLayout } from '../check/modes.js';
import { Site, Storage } from '../check/qualifiers.js';
import type { Family, Gate } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { quoted } from '../check/type-names.js';
import { Locations } from '../interface/locations.js';

const TILE_IMAGE = ['GL_EXT_shader_tile_image'];

/** In the order of `ImageFormat`, from 1. */
const FORMATS =
  'rgba32f rgba16f r32f rgba8 rgba8_snorm rg32f rg16f r11f_g11f_b10f r16f rgba16 rgb10_a2 rg16 rg8 r16 r8 ' +
  'rgba16_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i r32i rg32i rg16i rg8i r16i r8i ' +
  'rgba32ui rgba16ui rgba8ui r32ui rgb10_a2ui rg32ui rg16ui rg8ui r16ui r8ui r64ui r64i';

function gateOf(format: string): Gate {
  if (format.includes('64')) return ['GL_EXT_shader_image_int64'];
  const isInEs = /^(rgba(32|16|8)(f|i|ui)|r32\w+|rgba8(_snorm)?)$/.test(format);
  return isInEs ? null : ['GL_ARB_shader_image_load_store'];
}

function layouts(): Record<string, LayoutRule> {
  const sites = Site.Resource | Site.Parameter | Site.HeapMember | Site.StructMember;
  const reading: LayoutRule = { sites: Site.StageInput, stages: Stages.Fragment, gate: TILE_IMAGE };
  return {
    ...Object.fromEntries(
      FORMATS.split(' ').map((name, i) => [name, { sites, gate: gateOf(name), format: (i + 1) as ImageFormat }]),
    ),
    input_attachment_index: { sites: Site.Resource, least: 0, decoration: Decoration.InputAttachmentIndex },
    non_coherent_color_attachment_readext: modeLayout(reading, ExecutionMode.NonCoherentColorAttachmentReadEXT),
    non_coherent_depth_attachment_readext: modeLayout(reading, ExecutionMode.NonCoherentDepthAttachmentReadEXT),
    non_coherent_stencil_attachment_readext: modeLayout(reading, ExecutionMode.NonCoherentStencilAttachmentReadEXT),
  };
}

const TILE: Memory = {
  storageClass: StorageClass.TileImageEXT,
  writableIn: Stages.None,
  check(context, variable, qualifiers, name) {
    const type = innermost(variable.type);
    const location = qualifiers.layoutItem('location');
    if (!isImage(type) || shapeOf(type).dim !== Dim.TileImageDataEXT)
      context.error(name, `a tile image must be an attachment, not ${quoted(type)}`);
    else if (!location) context.error(name, "a tile image needs a location, as in 'layout(location = 0)'");
    else context.stateOf(Locations).addTileImage(variable, location.value, name);
  },
};

export function imageLayouts(): Family {
  const inEs = (summary: string, name: string): Family['extensions'] => ({
    [`GL_EXT_${name}`]: { summary, core: [0, 320] },
    [`GL_OES_${name}`]: { summary: 'the same' },
  });
  return {
    title: 'Images',
    extensions: {
      GL_EXT_shader_image_load_formatted: { summary: 'reading an image that has no format' },
      GL_EXT_optional_input_attachment_index: { summary: 'a subpass input without an index' },
      GL_ARB_shader_image_load_store: { summary: 'images before version 420', core: [420, 0] },
      GL_ARB_texture_rectangle: { summary: 'core in every desktop version that is accepted', core: [140, 0] },
      GL_ARB_texture_multisample: { summary: 'multisampled textures in version 140', core: [150, 0] },
      GL_ARB_texture_cube_map_array: { summary: 'arrays of cube maps before version 400', core: [400, 0] },
      ...inEs('arrays of cube maps in version 310 es', 'texture_cube_map_array'),
      ...inEs('buffer textures in version 310 es', 'texture_buffer'),
      GL_OES_texture_storage_multisample_2d_array: { summary: 'multisampled arrays in version 310 es', core: [0, 320] },
    },
    names: {
      pattern: /^tileImageEXT$/,
      create: () => ({
        tileImageEXT: qualifier(
          { sites: Site.Special, stages: Stages.Fragment, storage: Storage.Special, memory: TILE },
          TILE_IMAGE,
        ),
      }),
    },
    layouts,
  };
}
