import {
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { check } from '../base/checks.js';
import { type Diagnostic, type IncludedFile, type IncludeResolver, SpvkitError } from '../index.js';
import { hasMagic } from '../spirv/binary.js';
import { printTo } from './streams.js';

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

function read<Content>(path: string, decode: (bytes: Buffer) => Content): Content {
  try {
    return decode(readFileSync(path === STANDARD_STREAM ? 0 : path));
  } catch (cause) {
    throw new FileError(path, 'read', cause);
  }
}

export const readText = (path: string): string => read(path, (bytes) => bytes.toString());

export const readBytes = (path: string): Uint8Array => read(path, (content) => new Uint8Array(content));

/** A binary module. */
export function readWords(path: string, bytes: Uint8Array = readBytes(path)): Uint32Array {
  const words = new Uint32Array(bytes.buffer, 0, bytes.length >>> 2);
  // What is no module at all gets the decoder's message, whatever its length.
  if (bytes.length % 4 !== 0 && hasMagic(words))
    throw new SpvkitError(`word ${words.length}: the module ends inside a word`);
  return words;
}

export type Output = readonly [path: string, content: string | ArrayBufferView];

const dataOf = (content: Output[1]): string | Uint8Array =>
  typeof content === 'string' ? content : new Uint8Array(content.buffer, content.byteOffset, content.byteLength);

/** Refuses outputs that would replace one another, or a file that they are made from. */
export function checkOutputs(outputs: readonly string[], sources: Iterable<string>): void {
  const taken = new Set(Array.from(sources, (path) => resolve(path)));
  for (const path of outputs) {
    if (path === STANDARD_STREAM || /^(\/dev\/null|nul)$/i.test(path)) continue;
    check(!taken.has(resolve(path)), `the output '${path}' would replace an input or another output`);
    taken.add(resolve(path));
  }
}

/** Writes files or standard output. The files stay as they were unless all of them can be written whole. */
export function replaceFiles(outputs: readonly Output[]): void {
  const staged: [path: string, temporary: string, target: string][] = [];
  let current = '';
  try {
    for (const [path, content] of outputs) {
      if (path === STANDARD_STREAM) continue;
      current = path;
      const existing = statSync(path, { throwIfNoEntry: false });
      if (existing && !existing.isFile()) {
        // A device or a pipe must be written to, not replaced.
        writeFileSync(path, dataOf(content));
        continue;
      }
      const target = existing ? realpathSync.native(path) : path;
      const temporary = `${target}.${process.pid}.${staged.length}.tmp`;
      staged.push([path, temporary, target]);
      writeFileSync(temporary, dataOf(content), { mode: existing?.mode });
    }
    for (const [path, temporary, target] of staged) {
      current = path;
      renameSync(temporary, target);
    }
  } catch (cause) {
    for (const [, temporary] of staged) if (statOf(temporary)) rmSync(temporary);
    throw new FileError(current, 'write', cause);
  }
  for (const [path, content] of outputs) if (path === STANDARD_STREAM) printTo('stdout', dataOf(content));
}

const madeFolders = new Set<string>();

/** As `replaceFiles`, in folders that are made if need be. */
export function writeOutputs(outputs: readonly Output[]): void {
  for (const [path] of outputs) {
    const folder = dirname(path);
    try {
      if (path !== STANDARD_STREAM && !madeFolders.has(folder)) mkdirSync(folder, { recursive: true });
    } catch (cause) {
      throw new FileError(path, 'make a folder for', cause);
    }
    madeFolders.add(folder);
  }
  replaceFiles(outputs);
}

export const writeOutput = (path: string, content: Output[1]): void => writeOutputs([[path, content]]);

/** Undefined for any path that cannot be looked at. Reading or writing it then says why. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function findFile(name: string, folders: readonly string[]): string | undefined {
  if (isAbsolute(name)) return statOf(name)?.isFile() ? name : undefined;
  for (const folder of folders) {
    const [written, tidy] = [`${folder || '.'}/${name}`, join(folder, name)];
    const found = statOf(written);
    // `join` cancels a folder against `..`, which is wrong if the folder is a link.
    if (found?.isFile()) return written.includes('..') && statOf(tidy)?.ino !== found.ino ? written : tidy;
  }
  return undefined;
}

/** Reads each file once, however many variants use it. */
export class SourceFiles {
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
      const { includeFolders } = this;
      const folders = isAngled ? [...includeFolders, dirname(includer)] : [dirname(includer), ...includeFolders];
      // A shader that was written on Windows may have backslashes.
      const fileName = findFile(name, folders) ?? findFile(name.replaceAll('\\', '/'), folders);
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
