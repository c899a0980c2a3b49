// Sums a buffer to one number for each workgroup, by a tree in shared memory.
#version 460

const uint SIZE = 64;
layout(local_size_x = SIZE) in;

layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };

shared float partial[SIZE];

void main() {
  const uint me = gl_LocalInvocationID.x;
  const uint i = gl_GlobalInvocationID.x;
  partial[me] = i < values.length() ? values[i] : 0.0;
  for (uint step = SIZE / 2; step > 0; step /= 2) {
    barrier();
    if (me < step) partial[me] += partial[me + step];
  }
  if (me == 0) sums[gl_WorkGroupID.x] = partial[0];
}
