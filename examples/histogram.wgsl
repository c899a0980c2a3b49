// Counts the bytes of a buffer. Each workgroup counts in its own memory first, to keep the global atomics few.
const BINS = 256u;

@group(0) @binding(0) var<storage> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<atomic<u32>, BINS>;

var<workgroup> counts: array<atomic<u32>, BINS>;

@compute @workgroup_size(BINS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) bin: u32) {
  if id.x < arrayLength(&words) {
    let bytes = unpack4xU8(words[id.x]);
    for (var i = 0; i < 4; i++) {
      atomicAdd(&counts[bytes[i]], 1u);
    }
  }
  workgroupBarrier();
  atomicAdd(&totals[bin], atomicLoad(&counts[bin]));
}
