// The kernels that a folder's jobs.json lists, with their seeded inputs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ARRAYS = { f32: Float32Array, f16: Uint16Array, u32: Uint32Array, u8: Uint8Array };

/** Cuts the fraction, which is good enough for an input. */
function halfOf(value) {
  const exponent = Math.max(Math.floor(Math.log2(Math.abs(value))), -14);
  return (value < 0 ? 0x8000 : 0) + ((exponent + 14) << 10) + Math.floor(Math.abs(value) * 2 ** (10 - exponent));
}

export function filled({ binding, type, count, fill }) {
  const data = new ARRAYS[type](count);
  let state = binding + 1;
  for (let i = 0; fill !== 'zero' && i < count; i++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    const uniform = state / 2 ** 31;
    data[i] = fill === 'bits' ? state : type === 'f16' ? halfOf(uniform) : uniform;
  }
  return data;
}

export function* jobsIn(folder, { compile }, only) {
  for (const job of JSON.parse(readFileSync(join(folder, 'jobs.json'), 'utf8'))) {
    if (only && !job.name.includes(only)) continue;
    const { spirv } = compile(readFileSync(join(folder, job.shader), 'utf8'), { fileName: job.shader, optimize: true });
    yield { ...job, spirv, push: Uint32Array.from(job.push), inputs: job.buffers.map(filled) };
  }
}

/** The largest difference, against the largest value. */
export function relativeError(got, wanted) {
  let [difference, size] = [0, 0];
  for (let i = 0; i < wanted.length; i++) {
    difference = Math.max(difference, Math.abs(got[i] - wanted[i]));
    size = Math.max(size, Math.abs(wanted[i]));
  }
  return difference / size;
}
