// Draws a high-range picture on the screen with one triangle. Both entry points go in one module.
override EXPOSURE = 1.0;

struct Corner {
  @builtin(position) position: vec4f,
  @location(0) uv: vec2f,
}

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
  let uv = vec2f(vec2u(index & 1u, index >> 1u)) * 2;
  return Corner(vec4f(uv * 2 - 1, 0, 1), uv);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
  let light = textureSample(picture, linear, corner.uv).rgb * EXPOSURE;
  return vec4f(pow(light / (1 + light), vec3f(1 / 2.2)), 1);
}
