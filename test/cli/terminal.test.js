import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { bytesOf, workspace } from '../support/command.js';
import { assembled, listing } from '../support/modules.js';

const CONTROLS = '\x1b[8m\x1b]0;title\x07\r\x9b\u202e';
const TEXT = listing({}).replace('"main"', `"ma${CONTROLS}in"`);
const AS_TERMINAL =
  'for (const stream of [process.stdout, process.stderr]) Object.assign(stream, { isTTY: true, hasColors: () => true });';
const FILES = { 'k.spv': bytesOf(assembled(TEXT)), 'terminal.cjs': AS_TERMINAL };

test.each([
  'dis k.spv',
  'dis k.spv k.spv',
  'dis k.spv --no-color',
  'dis k.spv --dialect glslang',
  'reflect k.spv',
  'reflect k.spv --format json',
  'opt k.spv -o -',
  `compile k.comp -D${CONTROLS}`,
])('a terminal gets no control character from %j', (call) => {
  const args = ['-r', './terminal.cjs', resolve('dist/spvkit.cjs'), ...call.split(' ')];
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: workspace(FILES).folder, encoding: 'utf8' });
  expect(stdout + stderr).toContain('\ufffd');
  // What is left of our own colours is harmless, and `8m` is not among them.
  expect((stdout + stderr).replace(/\p{Cc}\[(?!8m)[\d;]+m|\n/gu, '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
});

test('a terminal still gets our colours, and a pipe gets the strings as they are', () => {
  const { run, folder } = workspace(FILES);
  const args = ['-r', './terminal.cjs', resolve('dist/spvkit.cjs'), 'dis', 'k.spv'];
  expect(`${spawnSync(process.execPath, args, { cwd: folder }).stdout}`).toContain('\x1b[0m');
  expect(run(['dis', 'k.spv']).stdout).toContain(`"ma${CONTROLS}in"`);
});
