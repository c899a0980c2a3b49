// Leaky ReLU on rows whose length is chosen when the pipeline is made.
// A vector of unknown length cannot list its components, so its constants are replicated composites.
#version 460
#extension GL_NV_cooperative_vector : require
#pragma use_replicated_composites

layout(local_size_x = 64) in;

// A multiple of 4, so that every row starts on 16 bytes.
layout(constant_id = 0) const uint ROW_LENGTH = 16;
layout(constant_id = 1) const float SLOPE = 0.01;

layout(binding = 0) buffer Rows { float values[]; };

#define Row coopvecNV<float, ROW_LENGTH>

void main() {
  const uint first = gl_GlobalInvocationID.x * ROW_LENGTH;
  if (first >= values.length()) return;

  Row row;
  coopVecLoadNV(row, values, first * 4);
  row = max(row, Row(0.0)) + min(row, Row(0.0)) * Row(SLOPE);
  coopVecStoreNV(row, values, first * 4);
}
