// Runs each case of the Vulkan program in ./program under `spvkit exec`.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeEach, describe, expect, test } from 'vitest';
import { buildProgram, COMMAND, SOURCE_FILES, sourceOf } from './program.js';

const { folder, cases, missing } = buildProgram();
beforeEach(({ skip }) => skip(missing !== undefined, `this needs ${missing}`));

/** The validation layers would stop a faulty program before the driver saw its fault. */
const WITHOUT_LAYERS = { VK_INSTANCE_LAYERS: '' };
const optionsWith = (env) => ({ cwd: folder, env: { ...process.env, ...env }, encoding: 'utf8', timeout: 60_000 });

function exec(args, env) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, 'exec', ...args], optionsWith(env));
  return { status, stdout, stderr };
}

const PASSED = { status: 0, stdout: expect.stringMatching(/passed\n$/), stderr: '' };

describe.each(SOURCE_FILES.filter((file) => !['harness.c', 'faults.c'].includes(file)))('%s', (file) => {
  for (const name of sourceOf(file).match(/(?<=^CASE\()\w+/gm))
    test(name.replaceAll('_', ' '), ({ skip }) => {
      skip(!cases.includes(name), 'this needs newer headers of Vulkan');
      expect(exec(['./program', name])).toEqual(PASSED);
    });
});

describe('the options', () => {
  test('--subgroup-size leaves the device one size', () => {
    const name = 'each_subgroup_size_can_be_required';
    expect(exec(['./program', name]).stdout).toBe('8 16 32 64 passed\n');
    expect(exec(['--subgroup-size', '4', './program', name]).stdout).toBe('4 passed\n');
  });

  test('--check blames no case, and --save can take every kind of resource', { timeout: 300_000 }, () => {
    const faulty = sourceOf('faults.c');
    const script = cases.filter((name) => name && !faulty.includes(`CASE(${name})`)).map((name) => `./program ${name}`);
    const args = [COMMAND, 'exec', '--check', '--save', 'cases', 'sh', '-ec', script.join(';')];
    const { status, stderr } = spawnSync(process.execPath, args, { ...optionsWith(), timeout: undefined });
    expect(stderr).toMatch(/^spvkit: checked \d+ dispatches, and found nothing\n$/);
    expect(status).toBe(0);
  });

  test('WebAssembly sees mapped memory too', () => {
    const name = 'a_large_mapping_stays_coherent_between_submits';
    expect(exec(['--backend', 'wasm', '-j', '2', '--', './program', name])).toEqual(PASSED);
  });
});

test('a program may start others, at the same time', () => {
  const one = './program addresses_take_offsets_and_can_be_stored';
  expect(exec(['sh', '-c', `${one} & ${one} & ${one}; wait`]).stdout).toBe('passed\n'.repeat(3));
});

describe('a wrong call is named, and fails a program that would have passed', () => {
  test.for([
    ['stale_handle', /^vkCmdFillBuffer: 'dstBuffer' is not a VkBuffer, or is one that has been destroyed$/],
    ['memory_freed_after_recording', /^vkCmdDispatch: the pipeline 'twice' cannot run: .* binding 0.0, .* destroyed$/],
    ['copy_past_the_end', /^vkCmdCopyBuffer: 8 bytes from offset 4 do not fit in the buffer, which has 8$/],
    ['draw', /^vkCmdDraw: the device lacks this command/],
    ['missing_feature', /^vkCreateDevice: the device lacks geometryShader$/],
    ['refused_pipelines', /RayQueryKHR.*\n.*the module is invalid.*\n.*no compute entry point 'mian'.*'main'/],
  ])('%s', ([name, message]) => {
    const { status, stdout, stderr } = exec(['./program', name], WITHOUT_LAYERS);
    expect(stderr.replace(/^spvkit: error: /gm, '').trim()).toMatch(message);
    expect({ status, stdout }).toEqual({ status: 1, stdout: 'passed\n' });
  });
});

describe('when one side ends', () => {
  test.for([[[]], [['--backend', 'wasm']]])('an endless kernel ends with its program %j', ([flags]) => {
    expect(exec([...flags, './program', 'exit_during_a_dispatch'], WITHOUT_LAYERS)).toEqual(PASSED);
  });

  async function startWaiting() {
    const temporary = mkdtempSync(join(folder, 'tmp-'));
    const options = optionsWith({ ...WITHOUT_LAYERS, TMPDIR: temporary });
    const child = spawn(process.execPath, [COMMAND, 'exec', './program', 'wait_for_ever'], options);
    await once(child.stdout, 'data');
    return { child, temporary };
  }

  test('a program whose driver is killed loses its device, and no file is left', async () => {
    const { child, temporary } = await startWaiting();
    child.kill('SIGKILL');
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
    expect(stdout).toMatch(/passed\n$/);
    expect(stderr).toMatch(/'spvkit exec' has ended.*device is lost/);
    expect(readdirSync(temporary)).toEqual([]);
  });

  test('a signal reaches the program while a kernel runs, and then ends the command', async () => {
    const { child } = await startWaiting();
    child.kill('SIGTERM');
    const [stderr, ending] = await Promise.all([text(child.stderr), once(child, 'close')]);
    expect({ stderr, ending }).toEqual({ stderr: '', ending: [null, 'SIGTERM'] });
  });
});
