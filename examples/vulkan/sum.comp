#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
// Adds up 256 numbers: first within each subgroup, and then across them.
layout(local_size_x = 256) in;
layout(binding = 0) buffer Data { uint values[256]; uint total; };
shared uint sums[64];

void main() {
  uint sum = subgroupAdd(values[gl_LocalInvocationIndex]);
  if (subgroupElect()) sums[gl_SubgroupID] = sum;
  barrier();
  if (gl_LocalInvocationIndex > 0) return;
  for (uint i = 1; i < gl_NumSubgroups; i++) sum += sums[i];
  total = sum;
}
