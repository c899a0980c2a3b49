// Follows docs/exec.md with the project in examples/vulkan.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from '../support/command.js';
import { COMMAND, missingForDriver, missingForProgram } from './program.js';

const PAGE = readFileSync('docs/exec.md', 'utf8');

test('a CMake project is checked under three profiles', { timeout: 180_000 }, ({ skip }) => {
  const { folder, run } = workspace();
  const lacksCMake = spawnSync('cmake', ['--version']).status !== 0;
  const missing = missingForDriver() ?? missingForProgram(folder) ?? (lacksCMake ? 'CMake' : undefined);
  skip(missing !== undefined, `this needs ${missing}`);
  cpSync('examples/vulkan', folder, { recursive: true });
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  const launcher = `#!/bin/sh\nexec '${process.execPath}' '${COMMAND}' "$@"`;
  writeFileSync(join(folder, 'node_modules/.bin/spvkit'), launcher, { mode: 0o755 });
  const cmake = (...args) =>
    expect(spawnSync('cmake', args, { cwd: folder, encoding: 'utf8' })).toMatchObject({ status: 0 });
  const loader = process.env.SPVKIT_VULKAN_LOADER;
  cmake('-B', 'build', ...(loader ? [`-DCMAKE_PREFIX_PATH=${dirname(dirname(loader))}`] : []));
  const testAll = () => {
    cmake('--build', 'build');
    const flagsFor = (profile) => ['exec', '--check', '--profile', profile, '--', 'ctest', '--test-dir', 'build'];
    return ['nvidia', 'amd', 'phone'].map((profile) => run(flagsFor(profile)));
  };
  for (const { status, stderr } of testAll())
    expect({ status, stderr }).toEqual({
      status: 0,
      stderr: expect.stringMatching(/1 dispatch, and found nothing\n$/),
    });

  const source = readFileSync(join(folder, 'sum.comp'), 'utf8');
  writeFileSync(join(folder, 'sum.comp'), source.replace('gl_NumSubgroups', '8'));
  const [nvidia, amd, phone] = testAll();
  expect([nvidia.status, amd.status > 0]).toEqual([0, true]);
  expect(amd.stderr).toContain(/^spvkit: in an unnamed pipeline.*?(?=```)/ms.exec(PAGE)[0]);
  expect(phone.stdout).toContain('1 tests failed');
});
