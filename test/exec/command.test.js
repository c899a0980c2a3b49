// What `spvkit exec` does for any program. These need no Vulkan loader.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { workspace } from '../support/command.js';
import { missingForDriver } from './program.js';

const missing = missingForDriver();
beforeEach(({ skip }) => skip(missing !== undefined, `this needs ${missing}`));

test('the streams, the arguments and the status pass through', () => {
  const script = 'cat; echo "$1" >&2; exit 7';
  const { status, stdout, stderr } = workspace().run(['exec', 'sh', '-c', script, 'sh', '--help'], { input: 'given' });
  expect({ status, stdout }).toEqual({ status: 7, stdout: 'given' });
  expect(stderr).toMatch(/^--help\n/);
});

test('a program that is missing, or that crashes, has the status that a shell gives', () => {
  const { run } = workspace();
  expect(run(['exec', '--', './absent'])).toMatchObject({
    status: 127,
    stderr: "spvkit: error: cannot run './absent': there is no such program\n",
  });
  expect(run(['exec', '--', 'sh', '-c', 'kill -KILL $$'])).toMatchObject({
    status: 137,
    stderr: "spvkit: error: 'sh' was ended by SIGKILL\n",
  });
});

test('findings replace those of an earlier run', () => {
  const { run, read } = workspace();
  for (const status of [0, 3]) {
    run(['exec', '--check', '-o', 'found.json', 'sh', '-c', `exit ${status}`]);
    expect(JSON.parse(read('found.json')).status).toBe(status);
  }
});

test('the library is built once, into a private cache, and a missing compiler is named', () => {
  const { run, folder } = workspace();
  const cache = join(folder, 'my cache');
  const exec = (env) => run(['exec', '--', 'true'], { env: { XDG_CACHE_HOME: cache, ...env } });
  const refused = exec({ CC: 'absent-cc' });
  expect(refused.status).toBe(2);
  expect(refused.stderr).toMatch(/C compiler.*'absent-cc', which CC names, cannot be run/);
  expect(readdirSync(join(cache, 'spvkit'))).toEqual([]);
  expect(exec({ CC: 'cc -Wall -Wextra -Werror' }).status).toBe(0);
  expect(exec({ CC: 'absent-cc' }).status).toBe(0);
  const [built, ...others] = readdirSync(join(cache, 'spvkit'));
  expect(others).toEqual([]);
  expect(statSync(join(cache, 'spvkit', built)).mode & 0o777).toBe(0o700);
});

test('every handler is there, though their files import each other', async () => {
  await import('../../src/hosts/vulkan/connection.ts');
  const { HANDLERS } = await import('../../src/hosts/vulkan/commands/index.ts');
  expect(Object.keys(HANDLERS).filter((name) => !HANDLERS[name])).toEqual([]);
}, 60_000);

describe('a malformed message is an error', () => {
  /** Stands in for the library. It sends an empty greeting and then these words, and waits for any answer. */
  const SENDER = `
    const socket = require('net').connect(process.env.SPVKIT_EXEC_CHANNEL);
    socket.write(new Uint8Array(24));
    socket.write(new Uint8Array(Uint32Array.from(JSON.parse(process.argv[2])).buffer));
    socket.on('data', () => socket.bytesRead > 64 && socket.destroy());`;

  test.for([
    ['its length', [3, 0, 0, 0], /impossible length/],
    ['its command', [16, 1e6, 1, 0], /names no command/],
    ['its arguments', [16, 0, 1, 0], /vkAllocateCommandBuffers: the message is malformed/],
  ])('%s', ([, words, message]) => {
    const { run } = workspace({ 'sender.cjs': SENDER });
    const { status, stderr } = run(['exec', process.execPath, 'sender.cjs', JSON.stringify(words)]);
    expect(stderr).toMatch(message);
    expect(status).toBe(1);
  });
});
