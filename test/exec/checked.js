// Runs the cases in ./checked, whose kernels have their lines. Most have faults, so no validation layer is loaded.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach } from 'vitest';
import { buildProgram, COMMAND } from './program.js';

/** `file` has the cases. */
export function checkedProgram(file) {
  const { folder, missing } = buildProgram(['harness.c', `../checked/${file}`], { debug: true });
  beforeEach(({ skip }) => skip(missing !== undefined, `this needs ${missing}`));
  const env = { ...process.env, VK_INSTANCE_LAYERS: '' };
  const options = { cwd: folder, env, encoding: 'utf8', timeout: 60_000, killSignal: 'SIGKILL' };
  return {
    folder,
    read: (name) => readFileSync(join(folder, name), 'utf8'),
    exec(name, ...flags) {
      const program = Array.isArray(name) ? name : ['./program', name];
      const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, 'exec', ...flags, ...program], options);
      return { status, stdout, stderr };
    },
  };
}
