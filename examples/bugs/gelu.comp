// Has a bug to find. It should give the GELU of each value, and on some devices large ones become NaN.
#version 460

layout(local_size_x = 64) in;

layout(binding = 0) buffer Values { float values[]; };

float gate(float x) {
  return 0.5 + 0.5 * tanh(0.7978846 * (x + 0.044715 * x * x * x));
}

void main() {
  const uint index = gl_GlobalInvocationID.x;
  values[index] *= gate(values[index]);
}
