import { Option } from 'commander';
import { SpvkitError } from '../../base/error.js';
import { formatDiagnostics } from '../../base/format.js';
import { counted } from '../../base/words.js';
import type { Diagnostic } from '../../index.js';
import type { CompileTask, TaskOutcome } from '../node/compile-task.js';
import { displayName, FileError, fileDiagnostic } from '../node/files.js';
import { printStyled, printTo } from '../node/streams.js';
import { OutputClash } from '../node/writing.js';

export type Format = 'text' | 'json';

export const formatOption = (): Option =>
  new Option('--format <format>', 'how to report').choices(['text', 'json']).default('text');

export function printDiagnostics(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.length === 0) return;
  const { stderr } = process;
  printStyled('stderr', formatDiagnostics(diagnostics, { color: stderr.isTTY && stderr.hasColors() }));
}

/** For `JSON.stringify`. A number that JSON cannot hold is a string. */
export const withoutOddNumbers = (_key: string, value: unknown): unknown =>
  typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? `${value}` : value;

/** The report makes way for an output that has gone to standard output. */
export function printJson(report: object, isStdoutTaken = false): void {
  printTo(isStdoutTaken ? 'stderr' : 'stdout', `${JSON.stringify(report)}\n`);
}

export { isError } from '../../base/diagnostics.js';

/** What a tool threw, as a fault of its input. Anything else is ours, and is thrown on. */
export function faultOf(input: string, failure: unknown): Diagnostic {
  if (failure instanceof FileError) return fileDiagnostic(failure);
  if (!(failure instanceof SpvkitError)) throw failure;
  const fileName = failure instanceof OutputClash ? undefined : displayName(input);
  return { severity: 'error', message: failure.message, fileName };
}

const PROGRESS_INTERVAL_MS = 100;
const MOST_FAILURES_NAMED = 10;
export const CLEAR_LINE = '\r\x1b[K';

/** Tells the user, or a tool, how the tasks went. */
export class Report {
  private readonly records: (Diagnostic & { variant?: string })[] = [];
  private readonly failures: string[] = [];
  private readonly translations: object[] = [];
  private done = 0;
  private lastProgress = 0;

  constructor(
    private readonly format: Format,
    /** The number of tasks in a batch, or null for a single file. */
    private readonly total: number | null,
  ) {}

  get hasFailures(): boolean {
    return this.failures.length > 0;
  }

  /** For what went wrong before it could become a task. */
  addError(error: Diagnostic): void {
    this.show([error]);
    this.failures.push(error.line ? `line ${error.line}` : `${error.fileName}`);
  }

  /** For tasks that compiled, but whose outputs could not be written in the end. */
  addUnwritten(tasks: readonly CompileTask[], error: Diagnostic): void {
    if (tasks.length === 0) this.addError(error);
    else this.show([error]);
    this.done -= tasks.length;
    for (const { name } of tasks) this.failures.push(name);
  }

  addOutcome({ name }: CompileTask, { succeeded, diagnostics, description }: TaskOutcome): void {
    if (description) this.translations.push({ name, ...description });
    if (diagnostics.length > 0) this.show(diagnostics, this.total === null ? undefined : name);
    if (succeeded) this.done++;
    else this.failures.push(name);
    if (this.total === null || !process.stderr.isTTY || performance.now() - this.lastProgress < PROGRESS_INTERVAL_MS)
      return;
    this.lastProgress = performance.now();
    printStyled('stderr', `${CLEAR_LINE}compiling ${this.done + this.failures.length}/${this.total}`);
  }

  /** `isStdoutTaken` says that the module has gone there. */
  finish(isStdoutTaken: boolean): void {
    this.clearProgress();
    const { failures, done, translations } = this;
    if (this.format === 'json') {
      printJson(
        {
          compiled: done,
          failed: failures,
          diagnostics: this.records,
          ...(translations.length > 0 && { translations }),
        },
        isStdoutTaken,
      );
    } else if (this.total !== null && failures.length === 0) {
      printTo('stdout', `compiled ${counted(done, 'shader')}\n`);
    } else if (this.total !== null) {
      const named =
        failures.length > MOST_FAILURES_NAMED ? [...failures.slice(0, MOST_FAILURES_NAMED), '...'] : failures;
      this.print([
        {
          severity: 'error',
          message: `compiled ${done} of ${counted(done + failures.length, 'shader')}; failed: ${named.join(', ')}`,
        },
      ]);
    }
  }

  private show(diagnostics: readonly Diagnostic[], variant?: string): void {
    if (this.format === 'json') this.records.push(...diagnostics.map((diagnostic) => ({ ...diagnostic, variant })));
    else
      this.print(
        variant === undefined
          ? diagnostics
          : [{ severity: 'note', message: `while compiling '${variant}'` }, ...diagnostics],
      );
  }

  private print(diagnostics: readonly Diagnostic[]): void {
    this.clearProgress();
    printDiagnostics(diagnostics);
  }

  private clearProgress(): void {
    if (this.lastProgress > 0) printStyled('stderr', CLEAR_LINE);
    this.lastProgress = 0;
  }
}
