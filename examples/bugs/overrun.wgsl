// Has a bug to find. It should give the step from each sample to the next.
@group(0) @binding(0) var<storage> samples: array<f32>;
@group(0) @binding(1) var<storage, read_write> steps: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x < arrayLength(&samples) {
    steps[id.x] = samples[id.x + 1] - samples[id.x];
  }
}
