// How long a Vulkan program takes to submit one tiny dispatch and wait for it, under `spvkit exec` and on lavapipe.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMAND, median, printTable, stop, workingBackends } from './harness.mjs';
import { findVkrun } from './peers.mjs';

const SOURCE = `#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint values[]; };
void main() { values[gl_GlobalInvocationID.x] += 1; }`;

const ROUNDS = 5;
const SUBMITS = 5000;
const JOB = ['tiny.spv', '--groups', '1,1,1', '--buffer', '0.0=zeros', '--out', '.', '--repeat', `${SUBMITS}`];

function microseconds([program, ...args], scratch) {
  const { median_ms: ms } = JSON.parse(execFileSync(program, [...args, ...JOB], { cwd: scratch }));
  if (readFileSync(join(scratch, '0.0.bin')).readUint32LE(4 * 63) !== 1) stop(`${program} gave a wrong result`);
  return 1000 * ms;
}

export async function raceSubmits({ library, scratch, backend }) {
  const vkrun = findVkrun(scratch);
  if (!vkrun) return;
  writeFileSync(join(scratch, 'tiny.spv'), library.compile(SOURCE).spirv);
  writeFileSync(join(scratch, 'zeros'), new Uint32Array(64));
  const rows = {};
  for (const name of backend ? [backend] : await workingBackends(library)) {
    const sides = [[process.execPath, COMMAND, 'exec', '--backend', name, '--', vkrun], [vkrun]];
    const rounds = Array.from({ length: ROUNDS }, () => sides.map((side) => microseconds(side, scratch)));
    const [own, lavapipe] = sides.map((_, i) => median(rounds.map((round) => round[i])));
    rows[name] = { 'spvkit exec, µs': own, 'lavapipe, µs': lavapipe, "times lavapipe's": own / lavapipe };
  }
  printTable('a submit of one tiny dispatch, and its wait', rows, { hasMeans: false });
}
