import { readFileSync, realpathSync, renameSync, rmSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import type { IncludedFile, IncludeResolver } from '../index.js';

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

export function readText(path: string): string {
  try {
    return readFileSync(path === STANDARD_STREAM ? 0 : path, 'utf8');
  } catch (cause) {
    throw new FileError(path, 'read', cause);
  }
}

/** Leaves the file as it was unless all of `content` is written. */
export function replaceFile(path: string, content: Uint8Array): void {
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
