// Builds the C sources in this folder, once for each version of them, into the user's cache.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { SpvkitError } from '../../../base/error.js';

/** What pages.c does. Each view must be of whole pages, and each result says whether the system allowed it. */
export interface Pages {
  readonly pageBytes: number;
  /** A file in memory that has no name. Gives its descriptor, or -1. */
  createFile(): number;
  /** Puts in the view's place the part of a file that has the view's offset. */
  share(view: Uint8Array, file: number): boolean;
  /** Puts private zeros in its place, which take no real memory until they are used. */
  discard(view: Uint8Array): boolean;
}

export interface Library {
  /** The path of the file by which Vulkan's loader finds the driver. */
  readonly manifest: string;
  readonly pages: Pages;
}

const [DRIVER, ADDON, MANIFEST] = ['libvulkan_spvkit.so', 'pages.node', 'spvkit.json'];
const SOURCES = { [DRIVER]: ['entry.c', 'channel.c', 'message.c', 'generated/commands.c'], [ADDON]: ['pages.c'] };
/** The loader closes a driver between instances, but the connection must last as long as the process. */
const FLAGS = '-std=gnu11 -shared -fPIC -pthread -fvisibility=hidden -Wl,-z,nodelete';
const COMPILERS = ['cc', 'gcc', 'clang'];
const MANIFEST_TEXT = JSON.stringify({
  file_format_version: '1.0.0',
  ICD: { library_path: `./${DRIVER}`, api_version: '1.4.0' },
});

function compile(sources: readonly string[], output: string): void {
  const chosen = process.env.CC?.trim();
  for (const compiler of chosen ? [chosen] : COMPILERS) {
    const [program, ...own] = existsSync(compiler) ? [compiler] : compiler.split(/\s+/);
    const { error, status, stderr } = spawnSync(program, [...own, ...FLAGS.split(' '), ...sources, '-o', output]);
    if (status === 0) return;
    if (!error) throw new SpvkitError(`the C compiler '${compiler}' could not build the Vulkan driver:\n${stderr}`);
  }
  const missing = chosen ? `'${chosen}', which CC names, cannot be run` : `none of ${COMPILERS.join(', ')} was found`;
  throw new SpvkitError(
    `the Vulkan driver is built with a C compiler on first use, but ${missing}; install gcc or clang, or set CC`,
  );
}

/** The folder appears whole or not at all, since several runs may build at once. */
function build(sourceFolder: string, folder: string): void {
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${folder}-`);
  try {
    for (const [output, files] of Object.entries(SOURCES))
      compile(
        files.map((file) => join(sourceFolder, file)),
        join(draft, output),
      );
    writeFileSync(join(draft, MANIFEST), MANIFEST_TEXT);
    if (!isBuilt(folder)) rmSync(folder, { recursive: true, force: true });
    renameSync(draft, folder);
  } catch (failure) {
    if (!isBuilt(folder)) throw failure;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

const isBuilt = (folder: string): boolean => [DRIVER, ADDON, MANIFEST].every((file) => existsSync(join(folder, file)));

function cacheFolderFor(sourceFolder: string): string {
  const hash = createHash('sha256').update(FLAGS + MANIFEST_TEXT);
  for (const file of ['library.h', ...Object.values(SOURCES).flat()])
    hash.update(readFileSync(join(sourceFolder, file)));
  const chosen = process.env.XDG_CACHE_HOME ?? '';
  const cache = isAbsolute(chosen) ? chosen : join(homedir(), '.cache');
  return join(cache, 'spvkit', `driver-${process.arch}-${hash.digest('hex').slice(0, 16)}`);
}

export function loadLibrary(sourceFolder: string): Library {
  const folder = cacheFolderFor(sourceFolder);
  const addon = { exports: {} };
  try {
    if (!isBuilt(folder)) build(sourceFolder, folder);
    process.dlopen(addon, join(folder, ADDON));
  } catch (failure) {
    if (failure instanceof SpvkitError) throw failure;
    const { message } = failure as Error;
    throw new SpvkitError(`the Vulkan driver cannot be kept in '${folder}' (${message}); set XDG_CACHE_HOME`);
  }
  return { manifest: join(folder, MANIFEST), pages: addon.exports as Pages };
}
