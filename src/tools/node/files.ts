import { readFileSync, type Stats, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { SpvkitError } from '../../base/error.js';
import type { Diagnostic, IncludedFile, IncludeResolver } from '../../index.js';
import { hasMagic } from '../../spirv/binary.js';

export const STANDARD_STREAM = '-';

/** A file that could not be read or written. */
export class FileError extends Error {
  /** In the system's words. */
  readonly reason: string;

  constructor(
    readonly path: string,
    readonly action: string,
    cause: unknown,
  ) {
    const { errno = 0, message } = cause as NodeJS.ErrnoException;
    const reason = getSystemErrorMap().get(errno)?.[1] ?? message;
    super(`cannot ${action} the file: ${reason}`);
    this.reason = reason;
  }
}

export const fileDiagnostic = ({ path, message }: FileError): Diagnostic => ({
  severity: 'error',
  message,
  fileName: displayName(path),
});

export const displayName = (path: string): string => (path === STANDARD_STREAM ? '<stdin>' : path);

/** Every source, include, manifest and data file that this thread has read. No output may replace one. */
export const filesRead = new Set<string>();

function read<Content>(path: string, decode: (bytes: Buffer) => Content): Content {
  filesRead.add(path);
  try {
    return decode(readFileSync(path === STANDARD_STREAM ? 0 : path));
  } catch (cause) {
    throw cause instanceof FileError ? cause : new FileError(path, 'read', cause);
  }
}

/** A module, or the UTF-16 that Windows PowerShell's `>` writes, would otherwise be reported as stray characters. */
export function decodeText(path: string, bytes: Uint8Array): string {
  if (hasMagic(new Uint32Array(Uint8Array.of(bytes[0], bytes[1], bytes[2], bytes[3]).buffer)))
    throw new FileError(path, 'read', new Error('it is a SPIR-V module, where text is needed'));
  const mark = (bytes[0] << 8) | bytes[1];
  if (mark === 0xfffe || mark === 0xfeff)
    throw new FileError(path, 'read', new Error('it is UTF-16, so save it as UTF-8'));
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}

export const readText = (path: string): string => read(path, (bytes) => decodeText(path, bytes));

export const readBytes = (path: string): Uint8Array => read(path, (content) => new Uint8Array(content));

/** A binary module. */
export function readWords(path: string, bytes: Uint8Array = readBytes(path)): Uint32Array {
  const words = new Uint32Array(bytes.buffer, 0, bytes.length >>> 2);
  // What is no module at all gets the decoder's message, whatever its length.
  if (bytes.length % 4 !== 0 && hasMagic(words))
    throw new SpvkitError(`word ${words.length}: the module ends inside a word`);
  return words;
}

/** The memory model's line, which every listing has in either dialect. */
const LISTING = /^\W*(Op)?MemoryModel\s+\w+\s+\w+/m;

export type Input = { kind: 'module'; words: Uint32Array } | { kind: 'listing' | 'shader'; text: string };

/** Tells by the name, and then by the content. `isShader` says that a text is no listing, unless it is named as one. */
export function readInput(path: string, isShader: boolean): Input {
  const bytes = readBytes(path);
  if (path.endsWith('.spv') || hasMagic(new Uint32Array(bytes.buffer, 0, bytes.length >> 2)))
    return { kind: 'module', words: readWords(path, bytes) };
  const text = decodeText(path, bytes);
  const mayBeListing = !isShader && !/\.(comp|vert|frag|glsl|wgsl)$/i.test(path);
  return { kind: path.endsWith('.spvasm') || (mayBeListing && LISTING.test(text)) ? 'listing' : 'shader', text };
}

/** Undefined for any path that cannot be looked at. Reading or writing it then says why. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A path that ends in a slash is a folder even before it is made. */
export const isFolder = (path: string): boolean => /[\\/]$/.test(path) || statOf(path)?.isDirectory() === true;

function findFile(name: string, folders: readonly string[], missed: Set<string>): string | undefined {
  const places = isAbsolute(name)
    ? [[name, name]]
    : folders.map((folder) => [`${folder || '.'}/${name}`, join(folder, name)]);
  for (const [written, tidy] of places) {
    const found = statOf(written);
    // `join` cancels a folder against `..`, which is wrong if the folder is a link.
    if (found?.isFile()) return written.includes('..') && statOf(tidy)?.ino !== found.ino ? written : tidy;
    if (!found) missed.add(tidy);
  }
  return undefined;
}

/** Reads each file once, however many variants use it. */
export class SourceFiles {
  /** Where an include was looked for in vain. A file that appears there changes the result. */
  readonly missed = new Set<string>();
  private readonly texts = new Map<string, string>();
  private readonly includes = new Map<string, IncludedFile | undefined>();

  constructor(private readonly includeFolders: readonly string[]) {}

  read(path: string): string {
    const text = this.texts.get(path) ?? readText(path);
    this.texts.set(path, text);
    return text;
  }

  /** Looks beside the includer, and then in each include folder. For `<name>`, the include folders come first. */
  readonly include: IncludeResolver = (name, includer, isAngled = false) => {
    const key = `${includer}\0${name}\0${isAngled}`;
    if (!this.includes.has(key)) {
      const { includeFolders, missed } = this;
      const folders = isAngled ? [...includeFolders, dirname(includer)] : [dirname(includer), ...includeFolders];
      // A shader that was written on Windows may have backslashes.
      const fileName = findFile(name, folders, missed) ?? findFile(name.replaceAll('\\', '/'), folders, missed);
      this.includes.set(key, fileName === undefined ? undefined : { fileName, source: this.read(fileName) });
    }
    return this.includes.get(key);
  };
}

/** Adds the name of each file that it finds to `found`. */
export function recording(include: IncludeResolver, found: Set<string>): IncludeResolver {
  return (name, includer, isAngled) => {
    const file = include(name, includer, isAngled);
    if (file) found.add(file.fileName);
    return file;
  };
}
