// Has a bug to find. It should give each value's share of the total, and it hangs once a device is full.
#version 460

layout(local_size_x = 64) in;

layout(binding = 0) coherent buffer Tally { uint total, arrived; };
layout(binding = 1) buffer Shares { uint shares[]; };

void main() {
  const uint index = gl_GlobalInvocationID.x;
  atomicAdd(total, shares[index]);
  memoryBarrierBuffer();
  barrier();

  if (gl_LocalInvocationIndex == 0) {
    atomicAdd(arrived, 1);
    while (atomicOr(arrived, 0) < gl_NumWorkGroups.x) {}
  }

  memoryBarrierBuffer();
  barrier();
  shares[index] = 1000 * shares[index] / max(atomicOr(total, 0), 1);
}
