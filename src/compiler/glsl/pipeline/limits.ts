// The built-in constants. A compiler cannot know the device, so they are what other offline compilers say too.

import { fromNumbers } from '../../semantics/constants.js';
import { I32, vectorOf } from '../../semantics/types.js';
import { constant, constants } from '../builtins/define.js';
import {
  LARGEST_MESH_WORKGROUP,
  LARGEST_WORKGROUP,
  MOST_DISTANCES,
  MOST_GEOMETRY_VERTICES,
  MOST_MESH_PRIMITIVES,
  MOST_MESH_VERTICES,
} from '../check/limits.js';
import type { Family, NameTable } from '../check/records.js';
import { MOST_MESH_VIEWS, MOST_PATCH_VERTICES } from '../interface/arrayed.js';
import { FEEDBACK_BUFFERS, LONGEST_STRIDE } from '../interface/feedback.js';

// biome-ignore format: a table
const MAXIMA = {
  VertexAttribs: 64, VertexUniformVectors: 128, VertexUniformComponents: 4096, VertexOutputVectors: 16,
  VertexOutputComponents: 64,
  VertexTextureImageUnits: 32, VertexImageUniforms: 0, VertexAtomicCounters: 0, VertexAtomicCounterBuffers: 0,
  VaryingFloats: 64, VaryingVectors: 8, VaryingComponents: 60,
  TessControlInputComponents: 128, TessControlOutputComponents: 128, TessControlTextureImageUnits: 16,
  TessControlUniformComponents: 1024, TessControlTotalOutputComponents: 4096, TessControlImageUniforms: 0,
  TessControlAtomicCounters: 0, TessControlAtomicCounterBuffers: 0,
  TessEvaluationInputComponents: 128, TessEvaluationOutputComponents: 128, TessEvaluationTextureImageUnits: 16,
  TessEvaluationUniformComponents: 1024, TessEvaluationImageUniforms: 0, TessEvaluationAtomicCounters: 0,
  TessEvaluationAtomicCounterBuffers: 0, TessPatchComponents: 120, TessGenLevel: 64, PatchVertices: MOST_PATCH_VERTICES,
  GeometryInputComponents: 64, GeometryOutputComponents: 128, GeometryTextureImageUnits: 16, GeometryImageUniforms: 0,
  GeometryOutputVertices: MOST_GEOMETRY_VERTICES, GeometryTotalOutputComponents: 1024, GeometryUniformComponents: 1024,
  GeometryVaryingComponents: 64, GeometryAtomicCounters: 0, GeometryAtomicCounterBuffers: 0,
  FragmentInputVectors: 15, FragmentInputComponents: 128, FragmentUniformVectors: 16, FragmentUniformComponents: 4096,
  FragmentImageUniforms: 8, FragmentAtomicCounters: 8, FragmentAtomicCounterBuffers: 1,
  ComputeUniformComponents: 1024, ComputeTextureImageUnits: 16, ComputeImageUniforms: 8, ComputeAtomicCounters: 8,
  ComputeAtomicCounterBuffers: 1,
  CombinedTextureImageUnits: 80, CombinedImageUniforms: 8, CombinedImageUnitsAndFragmentOutputs: 8,
  CombinedShaderOutputResources: 8, CombinedAtomicCounters: 8, CombinedAtomicCounterBuffers: 1,
  CombinedClipAndCullDistances: 8,
  TextureImageUnits: 32, ImageUnits: 8, ImageSamples: 0, Samples: 4, DrawBuffers: 32, Viewports: 16,
  ProgramTexelOffset: 7,
  ClipDistances: MOST_DISTANCES, CullDistances: MOST_DISTANCES, AtomicCounterBindings: 1,
  AtomicCounterBufferSize: 16384, InputAttachments: 1,
  TransformFeedbackBuffers: FEEDBACK_BUFFERS, TransformFeedbackInterleavedComponents: LONGEST_STRIDE / 4,
};

function meshLimits(kind: 'ext' | 'nv'): NameTable {
  const suffix = kind.toUpperCase();
  const gate = [`GL_${suffix}_mesh_shader`];
  const size = constant(fromNumbers(vectorOf(I32, 3), LARGEST_MESH_WORKGROUP[kind]), gate);
  const counts = {
    OutputVertices: MOST_MESH_VERTICES,
    OutputPrimitives: MOST_MESH_PRIMITIVES[kind],
    ViewCount: MOST_MESH_VIEWS,
  };
  return {
    ...constants(`gl_MaxMesh*${suffix}`, counts, gate),
    [`gl_MaxMeshWorkGroupSize${suffix}`]: size,
    [`gl_MaxTaskWorkGroupSize${suffix}`]: size,
  };
}

export function limits(): Family {
  return {
    title: 'Core language',
    extensions: {},
    names: {
      pattern: /^gl_M(?:ax|in)[A-Z]/,
      create: () => ({
        ...constants('gl_Max*', MAXIMA, null),
        ...constants('gl_Min*', { ProgramTexelOffset: -8 }, null),
        ...constants('gl_Max*EXT', { DualSourceDrawBuffers: 1 }, ['GL_EXT_blend_func_extended']),
        gl_MaxComputeWorkGroupCount: constant(fromNumbers(vectorOf(I32, 3), [65535, 65535, 65535])),
        gl_MaxComputeWorkGroupSize: constant(fromNumbers(vectorOf(I32, 3), LARGEST_WORKGROUP)),
        ...meshLimits('ext'),
        ...meshLimits('nv'),
      }),
    },
  };
}
