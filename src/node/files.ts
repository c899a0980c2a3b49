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
import { dirname, isAbsolute, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { type Diagnostic, type IncludedFile, type IncludeResolver, SpvkitError } from '../index.js';
import { hasMagic } from '../spirv/binary.js';

export const STANDARD_STREAM = '-';

/** A file that could not be read or written. */
export class FileError extends Error {
  constructor(
    readonly path: string,
    action: string,
    cause: unknown,
  ) {
    const { errno = 0, message } = cause as NodeJS.ErrnoException;
    super(`cannot ${action} the file: ${getSystemErrorMap().get(errno)?.[1] ?? message}`);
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

/** Leaves the file as it was unless all of `content` is written. */
function replaceFile(path: string, content: string | Uint8Array): void {
  let temporary: string | undefined;
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing && !existing.isFile()) {
      // A device or a pipe must be written to, not replaced.
      writeFileSync(path, content);
      return;
    }
    const target = existing ? realpathSync.native(path) : path;
    temporary = `${target}.${process.pid}.tmp`;
    writeFileSync(temporary, content, { mode: existing?.mode });
    renameSync(temporary, target);
  } catch (cause) {
    if (temporary) rmSync(temporary, { force: true });
    throw new FileError(path, 'write', cause);
  }
}

const madeFolders = new Set<string>();

/** Writes a file, in a folder that is made if need be, or standard output. */
export function writeOutput(path: string, content: string | ArrayBufferView): void {
  const data =
    typeof content === 'string' ? content : new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
  if (path === STANDARD_STREAM) {
    // A reader such as `head` may stop early, which is no fault of ours.
    process.stdout.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') process.stderr.write(`error: cannot write to standard output: ${error.message}\n`);
      process.exit(error.code === 'EPIPE' ? 0 : 1);
    });
    process.stdout.write(data);
    return;
  }
  const folder = dirname(path);
  try {
    if (!madeFolders.has(folder)) mkdirSync(folder, { recursive: true });
  } catch (cause) {
    throw new FileError(path, 'make a folder for', cause);
  }
  madeFolders.add(folder);
  replaceFile(path, data);
}

/** Undefined for any path that cannot be looked at. Reading or writing it then says why. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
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

  /** Looks beside the includer, and then in each include folder. */
  readonly include: IncludeResolver = (name, includer) => {
    const key = `${includer}\0${name}`;
    if (!this.includes.has(key)) {
      const candidates = isAbsolute(name)
        ? [name]
        : [dirname(includer), ...this.includeFolders].map((folder) => join(folder, name));
      const fileName = candidates.find((path) => statOf(path)?.isFile());
      this.includes.set(key, fileName === undefined ? undefined : { fileName, source: this.read(fileName) });
    }
    return this.includes.get(key);
  };
}
