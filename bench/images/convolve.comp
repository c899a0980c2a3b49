// A 3 x 3 convolution of a tensor that is a 3D image, with four channels in each texel, as mobile runtimes keep it.
#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, FORMAT) uniform restrict writeonly image3D result;
layout(binding = 1) uniform sampler3D source;
layout(binding = 2) uniform sampler2D weights;

void main() {
  ivec3 at = ivec3(gl_GlobalInvocationID);
  if (any(greaterThanEqual(at, imageSize(result)))) return;
  vec4 sum = vec4(0);
  for (int z = 0, column = 0; z < textureSize(source, 0).z; z++)
    for (int y = 0; y < 3; y++)
      for (int x = 0; x < 3; x++, column += 4) {
        vec4 given = texelFetch(source, ivec3(at.xy + ivec2(x, y), z), 0);
        for (int i = 0; i < 4; i++) sum = fma(vec4(given[i]), texelFetch(weights, ivec2(column + i, at.z), 0), sum);
      }
  imageStore(result, at, max(sum, 0));
}
