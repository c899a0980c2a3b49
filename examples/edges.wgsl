// Inks the edges of a picture, which a Sobel filter finds. It has an invocation for each pixel of the result.
@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;
@group(0) @binding(2) var inked: texture_storage_2d<rgba8unorm, write>;

override INK = 3.0;

fn colour_at(place: vec2f) -> vec4f {
  return textureSampleLevel(photo, smoothly, place / vec2f(textureDimensions(inked)), 0);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if any(id.xy >= textureDimensions(inked)) {
    return;
  }
  let centre = vec2f(id.xy) + 0.5;
  // A sample at a pixel's corner is the mean of four pixels, so four samples make the 3 x 3 filter.
  var slope = vec2f();
  for (var corner = 0u; corner < 4; corner++) {
    let side = vec2f(vec2u(corner & 1, corner >> 1)) - 0.5;
    slope += 2 * side * dot(colour_at(centre + side).rgb, vec3f(0.299, 0.587, 0.114));
  }
  let colour = colour_at(centre);
  textureStore(inked, id.xy, vec4f(colour.rgb * saturate(1 - INK * length(slope)), colour.a));
}
