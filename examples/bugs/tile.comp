// Has a bug to find. Each subgroup should double one tile of 16 by 16 values.
#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target[]; };

void main() {
  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> tile;
  const uint start = gl_LocalInvocationIndex / 16 * 256;
  coopMatLoad(tile, source, start, 16, gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(tile * 2.0, target, gl_SubgroupID * 256, 16, gl_CooperativeMatrixLayoutRowMajor);
}
