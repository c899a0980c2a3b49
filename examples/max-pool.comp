// 2 by 2 max pooling of a tensor, into a buffer that the host picks from the descriptor heap.
#version 460
#extension GL_ARM_tensors : require
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require

layout(local_size_x = 8, local_size_y = 8) in;

// Channels, rows, columns.
layout(binding = 0) readonly uniform tensorARM<float, 3> source;

layout(descriptor_heap) writeonly buffer Pooled { float values[]; } heap[];

layout(push_constant) uniform Target { uint slot; };

const float LOWEST = -3.4028235e38;

float largerOfPair(uint channel, uint row, uint column) {
  // At an odd edge, what lies outside the tensor must not win.
  float pair[2];
  tensorReadARM(source, uint[](channel, row, column), pair, gl_TensorOperandsOutOfBoundsValueARM, LOWEST);
  return max(pair[0], pair[1]);
}

void main() {
  const uvec3 at = gl_GlobalInvocationID;
  const uvec2 size = (uvec2(tensorSizeARM(source, 2), tensorSizeARM(source, 1)) + 1) / 2;
  if (any(greaterThanEqual(at.xy, size))) return;

  const float top = largerOfPair(at.z, at.y * 2, at.x * 2);
  const float bottom = largerOfPair(at.z, at.y * 2 + 1, at.x * 2);
  heap[slot].values[(at.z * size.y + at.y) * size.x + at.x] = max(top, bottom);
}
