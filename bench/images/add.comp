// Adds two tensors that are 3D images.
#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, FORMAT) uniform restrict writeonly image3D result;
layout(binding = 1) uniform sampler3D left;
layout(binding = 2) uniform sampler3D right;

void main() {
  ivec3 at = ivec3(gl_GlobalInvocationID);
  if (any(greaterThanEqual(at, imageSize(result)))) return;
  imageStore(result, at, texelFetch(left, at, 0) + 0.5 * texelFetch(right, at, 0));
}
