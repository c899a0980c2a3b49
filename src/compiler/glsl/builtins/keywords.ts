import { Access, BOOL, F32, F64, I32, U32, VOID } from '../../semantics/types.js';
import { DOUBLES } from '../check/dialect.js';
import { PRECISION } from '../check/precision.js';
import { Site, Storage } from '../check/qualifiers.js';
import { type Family, Meaning } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { matrices, type Names, qualifier, scalarAndVectors, typeAlias } from './define.js';

const RESERVED =
  'common partition active asm class union enum typedef template this resource goto inline noinline public static ' +
  'extern external interface long short half fixed unsigned superp input output hvec2 hvec3 hvec4 fvec2 fvec3 fvec4 ' +
  'filter sizeof cast namespace using subroutine';

const LONG_IN_CORE =
  'ARB_shader_texture_lod EXT_shader_texture_lod EXT_texture_array EXT_shadow_samplers EXT_frag_depth OES_texture_3D';
const ES_PACK =
  'KHR_blend_equation_advanced OES_sample_variables OES_shader_image_atomic OES_shader_multisample_interpolation ' +
  'OES_texture_storage_multisample_2d_array EXT_geometry_shader EXT_gpu_shader5 EXT_shader_io_blocks ' +
  'EXT_tessellation_shader EXT_texture_buffer EXT_texture_cube_map_array';

/** Where a memory qualifier can stand. On a plain variable it takes a type that points to memory. */
export const MEMORY_SITES =
  Site.BufferBlock |
  Site.BufferMember |
  Site.Resource |
  Site.Parameter |
  Site.Variable |
  Site.StructMember |
  Site.UniformBlock |
  Site.UniformMember |
  Site.SharedBlock |
  Site.SharedMember |
  Site.HeapMember;
const VALUE_SITES =
  Site.Variable |
  Site.BlockMember |
  Site.StructMember |
  Site.Parameter |
  Site.Result |
  Site.Io |
  Site.IoMember |
  Site.Special;

export function keywords(): Family {
  const reserved: Names = {};
  for (const word of RESERVED.split(' ')) reserved[word] = { meaning: Meaning.Reserved, gate: null };
  const blocks = Site.Block | Site.IoBlock | Site.SharedBlock | Site.HeapBlock;
  const precision = qualifier({ sites: VALUE_SITES | Site.Resource | blocks, group: PRECISION });
  return {
    title: 'Core language',
    extensions: {
      GL_ARB_compute_shader: { summary: 'compute shaders in version 420', core: [430, 310] },
      GL_EXT_shader_implicit_conversions: { summary: "the desktop language's implicit conversions in GLSL ES" },
      GL_GOOGLE_include_directive: { summary: '`#include`, which also works without this line' },
      GL_ARB_shading_language_include: { summary: 'the same' },
      GL_GOOGLE_cpp_style_line_directive: { summary: 'a file name in `#line`, which also works without this line' },
      GL_EXT_shader_non_constant_global_initializers: { summary: 'any initialiser for a global in GLSL ES' },
      GL_ARB_shading_language_420pack: { summary: 'initialiser lists before version 420', core: [420, 0] },
      GL_ARB_shader_storage_buffer_object: { summary: 'buffer blocks before version 430', core: [430, 310] },
      GL_ARB_gpu_shader5: { summary: 'what version 400 added, in earlier ones', core: [400, 0] },
      GL_EXT_gpu_shader5: { summary: 'what version 320 es added, in 310 es', core: [0, 320] },
      GL_OES_gpu_shader5: { summary: 'the same' },
      GL_ARB_gpu_shader_fp64: { summary: '`double` before version 400', core: [400, 0] },
      GL_ARB_arrays_of_arrays: { summary: 'arrays of arrays before version 430' },
      GL_ARB_uniform_buffer_object: { summary: 'core in every version that is accepted' },
      ...Object.fromEntries(LONG_IN_CORE.split(' ').map((name) => [`GL_${name}`, { summary: 'the same' }])),
      GL_ANDROID_extension_pack_es31a: {
        summary: 'the extensions that version 320 es took in',
        implies: ES_PACK.split(' ').map((name) => `GL_${name}`),
      },
      GL_ARB_explicit_uniform_location: { summary: 'nothing, since a uniform has no location in Vulkan' },
    },
    names: {
      ...reserved,
      void: typeAlias(VOID),
      ...scalarAndVectors(BOOL),
      ...scalarAndVectors(I32),
      ...scalarAndVectors(U32),
      ...scalarAndVectors(F32),
      ...scalarAndVectors(F64, DOUBLES),
      ...matrices(F32),
      ...matrices(F64, DOUBLES),
      const: qualifier({ sites: Site.Local | Site.Global | Site.Parameter, access: Access.Const }),
      in: qualifier({ sites: Site.Parameter | Site.AnyInput, storage: Storage.In }),
      out: qualifier({ sites: Site.Parameter | Site.AnyOutput, storage: Storage.Out }),
      inout: qualifier({ sites: Site.Parameter, storage: Storage.InOut }),
      uniform: qualifier({
        sites: Site.Resource | Site.UniformBlock | Site.UniformMember | Site.BlockDefaults | Site.HeapMember,
        storage: Storage.Uniform,
      }),
      buffer: qualifier(
        {
          sites: Site.Resource | Site.BufferBlock | Site.BufferMember | Site.BlockDefaults | Site.HeapMember,
          storage: Storage.Buffer,
        },
        ['GL_ARB_shader_storage_buffer_object'],
      ),
      shared: qualifier({
        sites: Site.Shared | Site.SharedBlock | Site.SharedMember | Site.BlockDefaults,
        stages: Stages.Workgroup,
        storage: Storage.Shared,
      }),
      precise: qualifier({ sites: VALUE_SITES | Site.IoBlock, access: Access.Precise }, [
        'GL_ARB_gpu_shader5',
        'GL_EXT_gpu_shader5',
        'GL_OES_gpu_shader5',
        'GL_NV_gpu_shader5',
      ]),
      coherent: qualifier({ sites: MEMORY_SITES, access: Access.Coherent }),
      volatile: qualifier({ sites: MEMORY_SITES, access: Access.Volatile }),
      restrict: qualifier({ sites: MEMORY_SITES, access: Access.Restrict }),
      readonly: qualifier({ sites: MEMORY_SITES, access: Access.ReadOnly }),
      writeonly: qualifier({ sites: MEMORY_SITES, access: Access.WriteOnly }),
      highp: precision,
      mediump: precision,
      lowp: precision,
    },
  };
}
