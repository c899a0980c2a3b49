// Every file that a command writes goes through here, so that none can lose the user's work.
//
// No output may replace a file that the process has read, or another output, however the paths are spelt or linked.
// Outputs are first written beside their places and then renamed, so a run leaves all of them or none.
import {
  fstatSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { SpvkitError } from '../base/error.js';
import { displayName, FileError, filesRead, STANDARD_STREAM, statOf } from './files.js';
import { printTo } from './streams.js';

export type Output = readonly [path: string, content: string | ArrayBufferView];

/** An output that would replace an input or another output. */
export class OutputClash extends SpvkitError {}

/** As many as Linux follows. */
const MOST_LINKS = 40;
const IGNORES_CASE = process.platform === 'win32' || process.platform === 'darwin';

/** For a step whose failure is either no news, or is reported by a later one. */
function quietly<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Where a path leads through every link, even if the file or its folders are still to be made. */
function destinationOf(path: string, links = 0): string {
  const entry = quietly(() => lstatSync(path, { throwIfNoEntry: false }));
  const real = entry && quietly(() => realpathSync.native(path));
  const folder = dirname(path);
  if (real || folder === path) return real ?? path;
  if (!entry?.isSymbolicLink() || links === MOST_LINKS) return join(destinationOf(folder, links), basename(path));
  const target = readlinkSync(path);
  return destinationOf(isAbsolute(target) ? target : `${folder}/${target}`, links + 1);
}

/** The same for all the names of one file, and undefined if it is no regular file. */
function identityOf(path: string): string | undefined {
  const stats = quietly(() =>
    path === STANDARD_STREAM ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true, throwIfNoEntry: false }),
  );
  if (!stats?.isFile()) return undefined;
  // Some network drives do not number their files.
  return stats.ino === 0n ? destinationOf(path) : `${stats.dev}:${stats.ino}`;
}

const inputsByIdentity = new Map<string | undefined, string>();
const identified = new Set<string>();

/** Inputs are looked at only once an output turns out to exist, which spares a clean build the work. */
function inputAt(destination: string): string | undefined {
  const identity = identityOf(destination);
  if (identity === undefined) return undefined;
  if (identified.size < filesRead.size)
    for (const path of filesRead) {
      if (!identified.has(path)) inputsByIdentity.set(identityOf(path), path);
      identified.add(path);
    }
  return inputsByIdentity.get(identity);
}

/** A standard stream, a device or a pipe is written to, and not replaced. */
function isStream(path: string): boolean {
  if (path === STANDARD_STREAM || (process.platform === 'win32' && /^nul$/i.test(path))) return true;
  const stats = statOf(path);
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

/**
 * Throws `OutputClash`, or gives each output's destination, which a stream lacks. Writing checks by itself, but a
 * command calls this first to refuse before it works, with the `inputs` that it has yet to read.
 */
export function checkOutputs(paths: readonly string[], inputs: Iterable<string> = []): (string | undefined)[] {
  for (const input of inputs) filesRead.add(input);
  const taken = new Map<string, string>();
  return paths.map((path) => {
    if (isStream(path)) return undefined;
    const destination = destinationOf(path);
    const input = inputAt(destination);
    if (input !== undefined)
      throw new OutputClash(`the output '${path}' would replace the input '${displayName(input)}'`);
    const key = IGNORES_CASE ? destination.toLowerCase() : destination;
    if (taken.has(key)) throw new OutputClash(`the output '${path}' would replace the output '${taken.get(key)}'`);
    taken.set(key, path);
    return destination;
  });
}

const dataOf = (content: Output[1]): string | Uint8Array =>
  typeof content === 'string' ? content : new Uint8Array(content.buffer, content.byteOffset, content.byteLength);

/** Its length does not depend on the destination's name, which may be as long as a name can be. */
const spareNameBeside = (destination: string): string =>
  join(dirname(destination), `spvkit-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);

/** Changes to files, each noted with the step that takes it back. */
class Transaction {
  private readonly undoSteps: (() => void)[] = [];
  private readonly staged: { path: string; temporary: string; destination: string; exists: boolean }[] = [];

  attempt(path: string, step: () => void, action = 'write'): void {
    try {
      step();
    } catch (cause) {
      for (const undo of this.undoSteps.reverse()) quietly(undo);
      throw new FileError(path, action, cause);
    }
  }

  makeFolder(folder: string): void {
    if (statOf(folder)?.isDirectory() || dirname(folder) === folder) return;
    this.makeFolder(dirname(folder));
    // `recursive` lets another thread make it first.
    mkdirSync(folder, { recursive: true });
    this.undoSteps.push(() => rmdirSync(folder));
  }

  stage([path, content]: Output, destination: string): void {
    const existing = statSync(destination, { throwIfNoEntry: false });
    if (existing?.isDirectory() || /[\\/]$/.test(path)) throw new Error('it is a folder');
    const temporary = spareNameBeside(destination);
    this.undoSteps.push(() => unlinkSync(temporary));
    writeFileSync(temporary, dataOf(content), { mode: existing?.mode });
    this.staged.push({ path, temporary, destination, exists: existing !== undefined });
  }

  /** An old file is kept until the last rename, since a later one can still fail. */
  commit(): void {
    const backups: string[] = [];
    for (const [i, { path, temporary, destination, exists }] of this.staged.entries())
      this.attempt(path, () => {
        if (exists && i < this.staged.length - 1) {
          const backup = spareNameBeside(destination);
          renameSync(destination, backup);
          backups.push(backup);
          this.undoSteps.push(() => renameSync(backup, destination));
        }
        renameSync(temporary, destination);
        if (!exists) this.undoSteps.push(() => unlinkSync(destination));
      });
    for (const backup of backups) quietly(() => unlinkSync(backup));
  }
}

/** Writes files and streams. Unless all can be written whole, every file and folder stays as it was. */
export function writeOutputs(outputs: readonly Output[], { makesFolders = true } = {}): void {
  const destinations = checkOutputs(outputs.map(([path]) => path));
  const files = outputs.flatMap((output, i) => (destinations[i] ? [[output, destinations[i]] as const] : []));
  const streams = outputs.filter((_, i) => !destinations[i]);
  const transaction = new Transaction();
  if (makesFolders)
    for (const [[path], destination] of files)
      transaction.attempt(path, () => transaction.makeFolder(dirname(destination)), 'make a folder for');
  for (const [output, destination] of files)
    transaction.attempt(output[0], () => transaction.stage(output, destination));
  // What a stream has taken cannot be taken back, so it waits until the files are ready.
  for (const [path, content] of streams)
    if (path !== STANDARD_STREAM) transaction.attempt(path, () => writeFileSync(path, dataOf(content)));
  transaction.commit();
  for (const [path, content] of streams) if (path === STANDARD_STREAM) printTo('stdout', dataOf(content));
}
