import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { disassemble, formatDiagnostics, validate } from '../../src/index.ts';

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
    run(args, { input, script = resolve('dist/spvkit.cjs'), env } = {}) {
      const options = { cwd: folder, input, env: { ...process.env, ...env } };
      const { status, stdout, stderr } = spawnSync(process.execPath, [script, ...args], options);
      return { status, bytes: stdout, stdout: stdout.toString(), stderr: stderr.toString() };
    },
  };
}

export const bytesOf = (words) => Buffer.from(words.buffer, words.byteOffset, words.byteLength);

/** A NumPy array file. */
export function npy(dtype, shape, data, order = 'False') {
  const header = `{'descr': '${dtype}', 'fortran_order': ${order}, 'shape': (${shape}), }`.padEnd(117);
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, 'latin1'), bytesOf(data)]);
}

export const wordsOf = (bytes) => new Uint32Array(Uint8Array.from(bytes).buffer);

/** The module in some C source. */
export const wordsInText = (text) => Uint32Array.from(`${text}`.match(/0x[\da-f]{8}/g), Number);

/** A workspace whose `run` starts a stand-in, with the words of one string or of a list. */
export function standIn(tool, files) {
  const space = workspace(files);
  const script = resolve(`dist/spvkit-${tool}.cjs`);
  return {
    ...space,
    run: (args, input) => space.run(Array.isArray(args) ? args : args.split(' '), { input, script }),
    /** The listing of a module, which must be valid. */
    listing(name, targetEnv = 'vulkan1.0') {
      const words = wordsOf(space.read(name));
      expect(formatDiagnostics(validate(words, { targetEnv }))).toBe('');
      return disassemble(words);
    },
  };
}

/** From a listing, by the names of the variables. */
export const bindingsIn = (listing) =>
  Object.fromEntries(Array.from(listing.matchAll(/%(\w+) Binding (\d+)/g), ([, name, binding]) => [name, +binding]));
