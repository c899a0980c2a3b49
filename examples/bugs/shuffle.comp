// Has a bug to find. It should add to each value the other one of its pair, if there is one.
#version 460
#extension GL_KHR_shader_subgroup_shuffle : require

layout(local_size_x = 64) in;

layout(binding = 0) buffer Values { float values[]; };

void main() {
  const uint index = gl_GlobalInvocationID.x;
  if (index >= values.length()) return;

  const float other = subgroupShuffleXor(values[index], 1);
  values[index] += other;
}
