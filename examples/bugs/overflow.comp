// Has a bug to find. It should give the softplus of each value, which is never much more than the value.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

layout(local_size_x = 64) in;

layout(binding = 0) buffer Values { float16_t values[]; };

void main() {
  const uint index = gl_GlobalInvocationID.x;
  const float16_t grown = exp(values[index]);
  values[index] = log(1.0hf + grown);
}
