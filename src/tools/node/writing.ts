// Every file that a command writes goes through here, so that none can lose the user's work.
//
// No output may replace a file that the process has read, or another output, however the paths are spelt or linked.
// Outputs are first written beside their places and then renamed, so a run leaves all of them or none.
import {
  type BigIntStats,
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
import { SpvkitError } from '../../base/error.js';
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
interface Destination {
  readonly realPath: string;
  readonly existing: BigIntStats | undefined;
}

const EXACT = { bigint: true, throwIfNoEntry: false } as const;

/** A batch has thousands of outputs in a few folders. */
const realFolders = new Map<string, string>();

function realFolder(folder: string, links: number): string {
  const real =
    realFolders.get(folder) ??
    quietly(() => realpathSync.native(folder)) ??
    (dirname(folder) === folder ? folder : destinationOf(folder, links).realPath);
  realFolders.set(folder, real);
  return real;
}

function destinationOf(path: string, links = 0): Destination {
  const realPath = join(realFolder(dirname(path), links), basename(path));
  const existing = quietly(() => lstatSync(realPath, EXACT));
  if (!existing?.isSymbolicLink() || links === MOST_LINKS) return { realPath, existing };
  // The link /dev/stdout may lead to a pipe, which has no path.
  const linked = quietly(() => statSync(realPath, EXACT));
  if (linked && !linked.isFile()) return { realPath, existing: linked };
  const target = readlinkSync(realPath);
  return destinationOf(isAbsolute(target) ? target : `${dirname(realPath)}/${target}`, links + 1);
}

/** The same for all the names of one file. Some network drives do not number their files. */
const identityOf = (path: string, { dev, ino }: BigIntStats): string =>
  ino === 0n ? destinationOf(path).realPath : `${dev}:${ino}`;

const inputsByIdentity = new Map<string, string>();
const identified = new Set<string>();

function identifyInputs(): void {
  for (const path of filesRead) {
    if (identified.has(path)) continue;
    identified.add(path);
    const stats = quietly(() => (path === STANDARD_STREAM ? fstatSync(0, EXACT) : statSync(path, EXACT)));
    if (stats?.isFile()) inputsByIdentity.set(identityOf(path, stats), path);
  }
}

/** Inputs are looked at only once an output turns out to exist, which spares a clean build the work. */
function inputAt({ realPath, existing }: Destination): string | undefined {
  if (!existing) return undefined;
  if (identified.size < filesRead.size) identifyInputs();
  return inputsByIdentity.get(identityOf(realPath, existing));
}

/**
 * Throws `OutputClash`, or gives each output's destination. A standard stream, a device or a pipe has none, since it
 * is written to and not replaced. Writing checks by itself, but a command calls this first to refuse before it works,
 * with the `inputs` that it has yet to read.
 */
export function checkOutputs(paths: readonly string[], inputs: Iterable<string> = []): (Destination | undefined)[] {
  for (const input of inputs) filesRead.add(input);
  const taken = new Map<string, string>();
  return paths.map((path) => {
    if (path === STANDARD_STREAM || (process.platform === 'win32' && /^nul$/i.test(path))) return undefined;
    const destination = destinationOf(path);
    const { realPath, existing } = destination;
    if (existing && !existing.isFile() && !existing.isDirectory()) return undefined;
    const input = inputAt(destination);
    if (input !== undefined)
      throw new OutputClash(`the output '${path}' would replace the input '${displayName(input)}'`);
    const key = IGNORES_CASE ? realPath.toLowerCase() : realPath;
    if (taken.has(key)) throw new OutputClash(`the output '${path}' would replace the output '${taken.get(key)}'`);
    taken.set(key, path);
    return destination;
  });
}

export const dataOf = (content: Output[1]): string | Uint8Array =>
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

  stage([path, content]: Output, { realPath: destination, existing }: Destination): void {
    if (existing?.isDirectory() || /[\\/]$/.test(path)) throw new Error('it is a folder');
    const temporary = spareNameBeside(destination);
    this.undoSteps.push(() => unlinkSync(temporary));
    writeFileSync(temporary, dataOf(content), { mode: existing && Number(existing.mode) });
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
    for (const [[path], { realPath, existing }] of files)
      if (!existing) transaction.attempt(path, () => transaction.makeFolder(dirname(realPath)), 'make a folder for');
  for (const [output, destination] of files)
    transaction.attempt(output[0], () => transaction.stage(output, destination));
  // What a stream has taken cannot be taken back, so it waits until the files are ready.
  for (const [path, content] of streams)
    if (path !== STANDARD_STREAM) transaction.attempt(path, () => writeFileSync(path, dataOf(content)));
  transaction.commit();
  for (const [path, content] of streams) if (path === STANDARD_STREAM) printTo('stdout', dataOf(content));
}
