// Has a bug to find. It should give the divisor of each row's softmax, where a row sees no column before its own.
#version 460

layout(local_size_x = 8) in;

layout(binding = 0) readonly buffer Scores { float scores[][8]; };
layout(binding = 1) writeonly buffer Totals { float totals[]; };

void main() {
  const float masked = uintBitsToFloat(0xff800000u);
  const uint row = gl_GlobalInvocationID.x;
  float top = masked;
  float total = 0.0;

  for (uint column = 0; column < 8; column++) {
    const float score = column < row ? masked : scores[row][column];
    const float next = max(top, score);
    total = total * exp(top - next) + exp(score - next);
    top = next;
  }

  totals[row] = total;
}
