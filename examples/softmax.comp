// Softmax of each row of a matrix, one workgroup a row, with subgroup reductions. Any subgroup size will do.
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require

layout(local_size_x = 128) in;

layout(binding = 0) buffer Matrix { float values[]; };
layout(push_constant) uniform Shape { uint columns; };

shared float partials[gl_WorkGroupSize.x];

// The first barrier waits for those who still read the previous reduction.
#define REDUCE(name, acrossSubgroup, combine)                                       \
  float name(float value) {                                                         \
    const float partial = acrossSubgroup(value);                                    \
    barrier();                                                                      \
    if (subgroupElect()) partials[gl_SubgroupID] = partial;                         \
    barrier();                                                                      \
    float total = partials[0];                                                      \
    for (uint i = 1; i < gl_NumSubgroups; i++) total = combine(total, partials[i]); \
    return total;                                                                   \
  }

#define ADD(a, b) ((a) + (b))
REDUCE(workgroupMax, subgroupMax, max)
REDUCE(workgroupSum, subgroupAdd, ADD)

void main() {
  const uint first = gl_WorkGroupID.x * columns + gl_LocalInvocationID.x;
  const uint end = (gl_WorkGroupID.x + 1) * columns;

  float largest = -3.4028235e38;
  for (uint i = first; i < end; i += gl_WorkGroupSize.x) largest = max(largest, values[i]);
  largest = workgroupMax(largest);

  float sum = 0.0;
  for (uint i = first; i < end; i += gl_WorkGroupSize.x) sum += exp(values[i] - largest);
  sum = workgroupSum(sum);

  for (uint i = first; i < end; i += gl_WorkGroupSize.x) values[i] = exp(values[i] - largest) / sum;
}
