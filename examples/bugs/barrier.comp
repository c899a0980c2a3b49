// Has a bug to find. It should swap the values of each pair, and it can hang a device.
#version 460

layout(local_size_x = 64) in;

layout(binding = 0) buffer Values { float values[]; };

shared float tile[64];

void main() {
  const uint index = gl_GlobalInvocationID.x;
  const uint lane = gl_LocalInvocationID.x;
  if (index >= values.length()) return;

  tile[lane] = values[index];
  barrier();
  values[index] = tile[lane ^ 1];
}
