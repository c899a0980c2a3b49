// Has a bug to find. The last workgroup to finish should add up the parts, and on some devices it sees old ones.
#version 460

layout(local_size_x = 1) in;

layout(binding = 0) buffer Parts { uint parts[]; };
layout(binding = 1) buffer Tally { uint finished, total; };

void main() {
  parts[gl_WorkGroupID.x] *= 2;
  memoryBarrierBuffer();
  if (atomicAdd(finished, 1) < gl_NumWorkGroups.x - 1) return;

  memoryBarrierBuffer();
  for (uint i = 0; i < gl_NumWorkGroups.x; i++) total += parts[i];
}
