// What the engine is measured against: lavapipe, through vkrun.c, and the hand-written AVX2 of limit.c.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beside } from './harness.mjs';
import { ARRAYS } from './jobs.mjs';

const works = (program, args) => spawnSync(program, args).status === 0;

function built(name, flags, scratch) {
  const program = join(scratch, name);
  return works('cc', [beside(`${name}.c`), ...flags, '-o', program]) ? program : undefined;
}

/** A function that times limit.c and gives milliseconds by the job's name, or nothing if it cannot run here. */
export function findLimit(scratch) {
  const program = built('limit', ['-O3', '-mavx2', '-mfma', '-mf16c', '-ffp-contract=off'], scratch);
  if (program && works(program, [])) return () => JSON.parse(execFileSync(program));
  console.log('skipped limit.c, which needs cc and a processor with AVX2, FMA and F16C');
}

/** Gives vkrun's timings, and a function that reads a buffer that it left. */
function dispatchOn(vkrun, scratch, { spirv, groups, push, spec = {}, buffers, inputs }, repeat) {
  const put = (name, data) => {
    writeFileSync(join(scratch, name), data);
    return name;
  };
  const args = [put('kernel.spv', spirv), '--groups', groups.join(), '--push', put('push', push), '--out', '.'];
  for (const [i, { binding }] of buffers.entries()) args.push('--buffer', `0.${binding}=${put(`${i}.in`, inputs[i])}`);
  for (const [id, value] of Object.entries(spec)) args.push('--spec', `${id}=${value}`);
  const env = { ...process.env, LP_NUM_THREADS: '1', MESA_SHADER_CACHE_DISABLE: 'true' };
  const times = JSON.parse(execFileSync(vkrun, [...args, '--repeat', `${repeat}`], { cwd: scratch, env }));
  const output = ({ binding, type }) =>
    new ARRAYS[type](new Uint8Array(readFileSync(join(scratch, `0.${binding}.bin`))).buffer);
  return { ...times, output };
}

/** The path of vkrun, or nothing unless its device is lavapipe. */
export function findVkrun(scratch) {
  const vkrun = works('vkrun', ['--info']) ? 'vkrun' : built('vkrun', ['-O2', '-lvulkan'], scratch);
  if (vkrun && /llvmpipe/.test(spawnSync(vkrun, ['--info']).stdout)) return vkrun;
  console.log("skipped lavapipe, which must be the first Vulkan device; vkrun.c needs cc and Vulkan's headers");
}

/** A function that runs a job on lavapipe once and then `repeat` times more, or nothing if it is not installed. */
export function findLavapipe(scratch) {
  const vkrun = findVkrun(scratch);
  return vkrun && ((job, repeat) => dispatchOn(vkrun, scratch, job, repeat));
}

export const hasGlslc = () => works('glslc', ['--version']);
