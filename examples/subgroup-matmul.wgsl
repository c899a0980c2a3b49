// C = A x B for row-major f16 matrices, summed in f32. Each workgroup is one subgroup, and makes one tile of C.
// Dispatch (N / 16, M / 16, 1).
enable f16;
enable chromium_experimental_subgroup_matrix;

const TILE = 16u;
override SUBGROUP_SIZE = 32u;

alias Left = subgroup_matrix_left<f16, TILE, TILE>;
alias Right = subgroup_matrix_right<f16, TILE, TILE>;
alias Sum = subgroup_matrix_result<f32, TILE, TILE>;

struct Shape {
  m: u32,
  n: u32,
  k: u32,
}

@group(0) @binding(0) var<storage> a: array<f16>;
@group(0) @binding(1) var<storage> b: array<f16>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> shape: Shape;

@compute @workgroup_size(SUBGROUP_SIZE)
fn main(@builtin(workgroup_id) tile: vec3u) {
  let row = tile.y * TILE;
  let column = tile.x * TILE;
  var sum = Sum();
  for (var k = 0u; k < shape.k; k += TILE) {
    let left = subgroupMatrixLoad<Left>(&a, row * shape.k + k, false, shape.k);
    let right = subgroupMatrixLoad<Right>(&b, k * shape.n + column, false, shape.n);
    sum = subgroupMatrixMultiplyAccumulate(left, right, sum);
  }
  subgroupMatrixStore(&c, row * shape.n + column, sum, false, shape.n);
}
