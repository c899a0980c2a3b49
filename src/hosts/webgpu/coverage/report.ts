// The file of `coverage=FILE`, which all the workers of a test runner write.
//
// A runner kills its workers without warning, so nothing can wait for the exit. Each adds its counts to the file as it
// goes, under a lock. The folder beside the file holds that lock, the name of the run that the counts are from, and a
// copy of each shader that has no file of its own. The first writer of another run starts the file afresh.
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import type { FileCoverage } from '../../../job/coverage/coverage.js';
import { TRACEFILE_START, Tracefile } from '../../../job/coverage/tracefile.js';
import { whileLocked } from './lock.js';
import { crypto, fs, hasFiles, paths, textAt } from './system.js';

/** Where a reader of the report finds a shader's text. */
export interface Place {
  readonly path: string;
  readonly linesBefore: number;
}

const COPY = /-[\da-f]{12}\.wgsl$/;

/** A run is named after the process that the user started. Whatever we start inherits the name. */
function nameOfRun(): string {
  const { env, pid, ppid, send } = process;
  const isWorker = send !== undefined || env.NODE_TEST_CONTEXT !== undefined;
  env.SPVKIT_COVERAGE_RUN ||= `${isWorker ? ppid : pid}`;
  return env.SPVKIT_COVERAGE_RUN;
}

/** A label may be the path of the shader's file, or of a script that has the shader in a string. */
function placeInFile(label: string, code: string): Place | undefined {
  const withPlainBreaks = (text: string): string => text.replaceAll('\r\n', '\n');
  const text = withPlainBreaks(textAt(label) ?? '');
  const start = text.indexOf(withPlainBreaks(code));
  if (start < 0) return undefined;
  return { path: paths().resolve(label), linesBefore: text.slice(0, start).split('\n').length - 1 };
}

export class CoverageReport {
  private readonly path: string;
  private readonly folder: string;
  private readonly run: string;
  private readonly unwritten: (readonly [Place, FileCoverage])[] = [];

  constructor(private readonly givenPath: string) {
    check(hasFiles(), 'coverage is written to a file, so it needs Node 20.16 or later');
    this.path = paths().resolve(givenPath);
    this.folder = `${this.path}.sources`;
    this.run = nameOfRun();
    const text = fs().existsSync(this.path) ? textAt(this.path) : '';
    const isReport = text === '' || TRACEFILE_START.test(text?.trimStart() ?? '');
    check(isReport, `the coverage would replace '${givenPath}', which is not an lcov file`);
    // A place that cannot be written is refused now, but the last report stays until there is something to put there.
    this.locked(() => {});
  }

  private update(action: () => void): void {
    this.locked(() => {
      this.startRun();
      action();
    });
  }

  private locked(action: () => void): void {
    try {
      fs().mkdirSync(this.folder, { recursive: true });
      whileLocked(this.inFolder('lock'), action);
    } catch (cause) {
      throw new SpvkitError(`cannot write the coverage to '${this.givenPath}': ${(cause as Error).message}`, { cause });
    }
  }

  private inFolder(name: string): string {
    return paths().join(this.folder, name);
  }

  private replace(text: string): void {
    fs().writeFileSync(this.inFolder('next'), text);
    fs().renameSync(this.inFolder('next'), this.path);
  }

  private startRun(): void {
    if (textAt(this.inFolder('run')) === this.run) return;
    for (const name of fs().readdirSync(this.folder)) if (COPY.test(name)) fs().rmSync(this.inFolder(name));
    this.replace('');
    fs().writeFileSync(this.inFolder('run'), this.run);
  }

  /** A copy is named by its text too, since many shaders may have one label, or none. */
  placeOf(label: string, code: string): Place {
    const own = placeInFile(label, code);
    if (own) return own;
    const stem = label.replace(/\.wgsl$/, '').replace(/[^\w-]+/g, '_');
    const hash = crypto().createHash('sha256').update(code).digest('hex');
    const path = this.inFolder(`${stem.slice(-60) || 'shader'}-${hash.slice(0, 12)}.wgsl`);
    this.update(() => fs().writeFileSync(path, code));
    return { path, linesBefore: 0 };
  }

  add(place: Place, files: readonly FileCoverage[]): void {
    for (const file of files) this.unwritten.push([place, file]);
  }

  write(): void {
    if (this.unwritten.length === 0) return;
    this.update(() => {
      const tracefile = new Tracefile(textAt(this.path) ?? '');
      for (const [{ path, linesBefore }, file] of this.unwritten.splice(0)) tracefile.add(path, file, linesBefore);
      this.replace(`${tracefile}`);
    });
  }
}
