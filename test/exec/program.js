// Builds the Vulkan program in ./program and its kernels, or says what that needs and this machine lacks.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll } from 'vitest';
import { compile, formatDiagnostics } from '../../dist/index.js';

const SOURCES = resolve('test/exec/program');
const KERNEL = /^\/\* kernel (\w+)\n(.*?)^\*\//gms;

export const COMMAND = resolve('dist/spvkit.cjs');
export const sourceOf = (file) => readFileSync(join(SOURCES, file), 'utf8');
export const SOURCE_FILES = readdirSync(SOURCES).filter((file) => file.endsWith('.c'));

export function missingForDriver() {
  if (process.platform !== 'linux') return 'Linux';
  return spawnSync('cc', ['--version']).status === 0 ? undefined : 'a C compiler';
}

/** A loader that is not the system's has its headers beside it, as in conda's packages and the Vulkan SDK. */
function vulkanFlags() {
  const loader = process.env.SPVKIT_VULKAN_LOADER;
  if (!loader) return ['-lvulkan'];
  return [`-I${dirname(loader)}/../include`, loader, `-Wl,-rpath,${dirname(loader)}`];
}

export function missingForProgram(folder) {
  const input = '#include <vulkan/vulkan.h>\nint main(void) { return vkEnumerateInstanceVersion(0) + VK_VERSION_1_3; }';
  writeFileSync(join(folder, 'probe.c'), input);
  const { status } = spawnSync('cc', ['probe.c', ...vulkanFlags()], { cwd: folder });
  return status === 0 ? undefined : 'the loader and the headers of Vulkan 1.3, which SPVKIT_VULKAN_LOADER can name';
}

/** Gives the folder with `./program` and its cases, or else what is `missing`. */
export function buildProgram(sourceFiles = SOURCE_FILES, { debug = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'spvkit exec '));
  afterAll(() => rmSync(folder, { recursive: true }));
  const missing = missingForDriver() ?? missingForProgram(folder);
  if (missing && process.env.SPVKIT_REQUIRE_VULKAN) throw new Error(`the tests of the driver need ${missing}`);
  if (missing) return { missing };
  const files = sourceFiles.map((file) => join(SOURCES, file));
  const built = spawnSync('cc', ['-pthread', ...files, ...vulkanFlags(), '-o', 'program'], { cwd: folder });
  if (built.status !== 0) throw new Error(`${built.stderr}`);
  for (const [, name, text] of sourceFiles.map(sourceOf).join('').matchAll(KERNEL)) {
    const options = { fileName: `${name}.comp`, targetEnv: 'vulkan1.3', debug };
    const { spirv, diagnostics } = compile(`#version 460\n${text}`, options);
    if (!spirv) throw new Error(`${name}: ${formatDiagnostics(diagnostics)}`);
    writeFileSync(join(folder, name), spirv);
  }
  return { folder, cases: `${spawnSync('./program', { cwd: folder }).stdout}`.split('\n') };
}
