// C = scale * A * B, with all three matrices stored as float8 and the sums kept in float.
// One subgroup computes one 16 by 16 tile of C: dispatch (n / 16, m / 16, 1) workgroups.
#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_float_e4m3 : require
#extension GL_EXT_float_e5m2 : require

// Set this to the device's subgroup size.
layout(local_size_x = 32, local_size_x_id = 0) in;

const uint TILE = 16;
const uint DEPTH = 32;

layout(binding = 0) readonly buffer Activations { floate4m3_t a[]; };
layout(binding = 1) readonly buffer Weights { floate4m3_t b[]; };
layout(binding = 2) writeonly buffer Results { floate5m2_t c[]; };

// A is m by k and B is k by n, row by row. m and n are multiples of TILE, and k of DEPTH.
layout(push_constant) uniform Sizes {
  uint n;
  uint k;
  float scale;
};

#define Tile(Component, rows, columns, use) coopmat<Component, gl_ScopeSubgroup, rows, columns, use>

void main() {
  const uint row = gl_WorkGroupID.y * TILE;
  const uint column = gl_WorkGroupID.x * TILE;

  Tile(float, TILE, TILE, gl_MatrixUseAccumulator) sum = Tile(float, TILE, TILE, gl_MatrixUseAccumulator)(0.0);
  for (uint i = 0; i < k; i += DEPTH) {
    Tile(floate4m3_t, TILE, DEPTH, gl_MatrixUseA) left;
    Tile(floate4m3_t, DEPTH, TILE, gl_MatrixUseB) right;
    coopMatLoad(left, a, row * k + i, k, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(right, b, i * n + column, n, gl_CooperativeMatrixLayoutRowMajor);
    sum = coopMatMulAdd(left, right, sum);
  }

  // A plain conversion would turn a sum that is too large into infinity.
  Tile(floate5m2_t, TILE, TILE, gl_MatrixUseAccumulator) result;
  saturatedConvertEXT(result, sum * scale);
  coopMatStore(result, c, row * n + column, n, gl_CooperativeMatrixLayoutRowMajor);
}
