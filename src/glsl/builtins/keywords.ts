import { Access, BOOL, F32, F64, I32, U32, VOID } from '../../semantics/types.js';
import { Site, Storage } from '../check/qualifiers.js';
import { type Family, Meaning } from '../records.js';
import { matrices, type Names, qualifier, scalarAndVectors, typeAlias } from './define.js';

const RESERVED =
  'common partition active asm class union enum typedef template this resource goto inline noinline public static ' +
  'extern external interface long short half fixed unsigned superp input output hvec2 hvec3 hvec4 fvec2 fvec3 fvec4 ' +
  'filter sizeof cast namespace using attribute varying subroutine';

/** Where a memory qualifier can stand. On a plain variable it takes a type that points to memory. */
export const MEMORY_SITES =
  Site.BufferBlock |
  Site.BufferMember |
  Site.Resource |
  Site.Parameter |
  Site.Variable |
  Site.StructMember |
  Site.UniformBlock |
  Site.UniformMember;
export const VALUE_SITES = Site.Variable | Site.BlockMember | Site.StructMember | Site.Parameter | Site.Result;

export function keywords(): Family {
  const reserved: Names = {};
  for (const word of RESERVED.split(' ')) reserved[word] = { meaning: Meaning.Reserved, gate: null };
  // Precision qualifiers permit less precision. Full precision always meets them.
  const precision = qualifier({ sites: VALUE_SITES | Site.Resource });
  return {
    title: 'Core language',
    extensions: {
      GL_ARB_compute_shader: { summary: 'compute shaders in version 420' },
      GL_EXT_shader_implicit_conversions: { summary: "the desktop language's implicit conversions in GLSL ES" },
      GL_GOOGLE_include_directive: { summary: '`#include`, which also works without this line' },
      GL_ARB_shading_language_include: { summary: 'the same' },
      GL_GOOGLE_cpp_style_line_directive: { summary: 'a file name in `#line`, which also works without this line' },
      GL_ARB_separate_shader_objects: { summary: 'core in every version that is accepted' },
      GL_ARB_shading_language_420pack: { summary: 'the same' },
      GL_ARB_shader_storage_buffer_object: { summary: 'the same' },
      GL_ARB_enhanced_layouts: { summary: 'the same' },
      GL_ARB_gpu_shader5: { summary: 'the same' },
      GL_ARB_gpu_shader_fp64: { summary: 'the same' },
    },
    names: {
      ...reserved,
      void: typeAlias(VOID),
      ...scalarAndVectors(BOOL),
      ...scalarAndVectors(I32),
      ...scalarAndVectors(U32),
      ...scalarAndVectors(F32),
      ...scalarAndVectors(F64),
      ...matrices(F32),
      ...matrices(F64),
      const: qualifier({ sites: Site.Local | Site.Global | Site.Parameter, access: Access.Const }),
      in: qualifier({ sites: Site.Parameter | Site.StageInput, storage: Storage.In }),
      out: qualifier({ sites: Site.Parameter, storage: Storage.Out }),
      inout: qualifier({ sites: Site.Parameter, storage: Storage.InOut }),
      uniform: qualifier({
        sites: Site.Resource | Site.UniformBlock | Site.UniformMember | Site.BlockDefaults,
        storage: Storage.Uniform,
      }),
      buffer: qualifier({
        sites: Site.Resource | Site.BufferBlock | Site.BufferMember | Site.BlockDefaults,
        storage: Storage.Buffer,
      }),
      shared: qualifier({ sites: Site.Shared, storage: Storage.Shared }),
      precise: qualifier({ sites: VALUE_SITES, access: Access.Precise }),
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
