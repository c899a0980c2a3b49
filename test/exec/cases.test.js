// `spvkit exec --save`.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkedProgram } from './checked.js';
import { COMMAND } from './program.js';

const { exec, read, folder } = checkedProgram('cases.c');

/** Runs a script as a user would, with `spvkit` on the path. */
function repeat(script) {
  mkdirSync(join(folder, 'bin'), { recursive: true });
  writeFileSync(join(folder, 'bin/spvkit'), `#!/bin/sh\nexec '${process.execPath}' '${COMMAND}' "$@"`, { mode: 0o755 });
  const env = { ...process.env, PATH: `${join(folder, 'bin')}:${process.env.PATH}` };
  return spawnSync(join(folder, script), { env, encoding: 'utf8' });
}

test.for([
  ['constants', /^lookup.comp:\d+:\d+: error: out-of-bounds write to 'table\[123\]'/m],
  ['aliases', /^shifted.comp:\d+:\d+: error: .*race/m],
  ['pushed_address', /^pushed.comp:\d+:\d+: error: out-of-bounds write to '.*words\[77\]'/m],
  ['image', /^sampled.comp:\d+:\d+: error: out-of-bounds read of 'table\[42\]'/m],
])('the script repeats a finding that depends on %s', { timeout: 60_000 }, ([name, finding]) => {
  const { stderr } = exec(name, '--check', '--save', `my cases/${name}`);
  expect(stderr).toMatch(finding);
  const [, script] = /; repeat it with '(.*)'\n/.exec(stderr) ?? expect.fail(stderr);
  expect(repeat(script)).toMatchObject({ status: 1, stderr: expect.stringMatching(finding) });
});

test.for([
  ['stored_address', /'stored' is not saved: .* addresses only in push constants\n/],
  ['first_group', /'lookup' is not saved: .* vkCmdDispatchBase\n/],
])('a dispatch with a %s is refused, and leaves no folder', { timeout: 60_000 }, ([name, reason]) => {
  mkdirSync(join(folder, name));
  expect(exec(name, '--check', '--save', name).stderr).toMatch(reason);
  expect(readdirSync(join(folder, name))).toEqual([]);
});

test("an earlier run's cases stay, and JSON names the folder", { timeout: 60_000 }, () => {
  mkdirSync(join(folder, 'old/1-shifted'), { recursive: true });
  exec('aliases', '--check', '--save', 'old', '-o', 'found.json');
  expect(JSON.parse(read('found.json')).findings[0].saved).toBe('old/2-shifted');
  expect(read('old/2-shifted/run.sh')).toContain("-b '0.1=input-1.bin[16:48]'");
});
