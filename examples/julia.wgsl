// Draws a Julia set, one invocation a pixel. Dispatch (width / 8, height / 8, 1).
struct View {
  seed: vec2f,
  size: vec2u,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read_write> pixels: array<vec4f>;

override ROUNDS = 200;

// How long the point stays near the origin, smoothed between whole rounds.
fn lifetime(start: vec2f) -> f32 {
  var z = start;
  for (var round = 0; round < ROUNDS; round++) {
    z = vec2f(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + view.seed;
    if dot(z, z) > 256 {
      return max(0, f32(round) + 2 - log2(log2(dot(z, z))));
    }
  }
  return f32(ROUNDS);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if any(id.xy >= view.size) {
    return;
  }
  let point = (vec2f(id.xy) - vec2f(view.size) / 2) * 3.2 / f32(view.size.x);
  let heat = lifetime(point) / f32(ROUNDS);
  let colour = 1 - exp(-heat * vec3f(2.5, 4, 9));
  pixels[id.y * view.size.x + id.x] = vec4f(colour, 1);
}
