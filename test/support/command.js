import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that holds `files` until the test ends, and a way to run the built command in it. */
export function workspace(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'spvkit test '));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return {
    folder,
    read: (name) => readFileSync(join(folder, name)),
    list: (name = '.') => readdirSync(join(folder, name)).sort(),
    run(args, { input, script = resolve('dist/spvkit.cjs') } = {}) {
      const { status, stdout, stderr } = spawnSync(process.execPath, [script, ...args], { cwd: folder, input });
      return { status, bytes: stdout, stdout: stdout.toString(), stderr: stderr.toString() };
    },
  };
}

export const bytesOf = (words) => Buffer.from(words.buffer, words.byteOffset, words.byteLength);
