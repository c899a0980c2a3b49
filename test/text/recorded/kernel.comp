#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int ROWS = 8;
layout(binding = 0) buffer Data { uint64_t wide; double exact; float16_t halves[]; };
shared int counts[ROWS * 2];

void main() {
  coopmat<float16_t, gl_ScopeSubgroup, ROWS, 8, gl_MatrixUseA> tile;
  coopMatLoad(tile, halves, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
  halves[0] = tile[0] * -0.375hf;
  wide = 0x123456789abcdef0ul;
  exact = 1e-310lf;
  switch (subgroupInclusiveAdd(counts[0])) {
    case -1: atomicAdd(counts[1], -7);
    default: barrier();
  }
}
