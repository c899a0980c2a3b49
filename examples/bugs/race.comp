// Has a bug to find. It should sum each run of 64 values, and on some devices it does.
#version 460

layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };

shared float partial[64];

void main() {
  const uint lane = gl_LocalInvocationID.x;
  partial[lane] = values[gl_GlobalInvocationID.x];
  barrier();

  for (uint span = 32; span > 0; span /= 2) {
    if (lane < span) {
      const float other = partial[lane + span];
      partial[lane] += other;
    }
  }

  if (lane == 0) sums[gl_WorkGroupID.x] = partial[0];
}
