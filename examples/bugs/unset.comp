// Has a bug to find. It should sum each row, and it does wherever a register happens to start at zero.
#version 460

layout(local_size_x = 16) in;

layout(binding = 0) readonly buffer Rows { float rows[][8]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };

void main() {
  const uint row = gl_GlobalInvocationID.x;
  float sum;
  for (uint column = 0; column < 8; column++) sum += rows[row][column];
  sums[row] = sum;
}
