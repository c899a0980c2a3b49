// Has a bug to find. It should give a mask of the lowest bits, for each count from 0 to 32.
#version 460

layout(local_size_x = 33) in;

layout(binding = 0) buffer Counts { uint counts[]; };

uint lowBits(uint count) {
  return (1u << count) - 1u;
}

void main() {
  const uint index = gl_GlobalInvocationID.x;
  counts[index] = lowBits(counts[index]);
}
