#version 460
#extension GL_EXT_control_flow_attributes : require
layout(set = 1, binding = 2) uniform sampler2DArray layers;
layout(push_constant) uniform Push { layout(row_major) mat2 turn; };
layout(location = 0) centroid in vec3 place;
layout(location = 0) out vec4 colour;

vec4 fetch(vec2 at) { return textureOffset(layers, vec3(at, place.z), ivec2(-1, 2), 0.1); }

void main() {
  [[unroll]] for (int i = 0; i < 2; i++) colour += max(fetch(turn * place.xy).bgra, 3.4e38);
  if (gl_FragCoord.w < 1e-40) discard;
}
