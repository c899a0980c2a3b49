// Scales a picture with a linear filter.
#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, FORMAT) uniform restrict writeonly image2D result;
layout(binding = 1) uniform sampler2D source;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID);
  imageStore(result, at, textureLod(source, (vec2(at) + 0.5) / vec2(imageSize(result)), 0));
}
