// Collects what the checker finds in a program that dispatches the same kernels again and again.
import { isError } from '../base/diagnostics.js';
import { formatDiagnostics, printable } from '../base/format.js';
import type { Finding } from '../engine/check/run/findings.js';

export interface PipelineFinding extends Finding {
  /** Its label, which may be empty. */
  pipeline: string;
  entryPoint: string;
}

/** Messages name invocations and indices, which change from one dispatch to the next. Places do not. */
export function placesOf({ kind, severity, notes = [], ...own }: Finding): string {
  const places = [own, ...notes].map(({ fileName, line, column, excerpt }) => [fileName, line, column, excerpt?.text]);
  return JSON.stringify([kind, severity, places]);
}

const identityOf = (finding: PipelineFinding): string =>
  JSON.stringify([finding.pipeline, finding.entryPoint, placesOf(finding)]);

export function formatFinding(finding: PipelineFinding): string {
  const { pipeline, entryPoint } = finding;
  const name = pipeline ? `the pipeline '${pipeline}'` : 'an unlabelled pipeline';
  return `${printable(`spvkit: in ${name}, at the entry point '${entryPoint}':`)}\n${formatDiagnostics([finding])}`;
}

export class FindingLog {
  /** How many distinct errors there have been. */
  errorCount = 0;
  /** Hears of an error unless the same one is waiting to be taken. */
  onError: ((finding: PipelineFinding) => void) | undefined;
  private readonly seen = new Set<string>();
  private readonly untaken = new Map<string, PipelineFinding>();

  /** `print` is given each distinct finding once. */
  constructor(private readonly print: (text: string) => void) {}

  add(findings: readonly Finding[], pipeline: string, entryPoint: string): void {
    for (const found of findings) {
      const finding = { ...found, pipeline, entryPoint };
      const identity = identityOf(finding);
      if (this.untaken.has(identity)) continue;
      this.untaken.set(identity, finding);
      if (!this.seen.has(identity)) {
        this.seen.add(identity);
        if (isError(finding)) this.errorCount++;
        this.print(formatFinding(finding));
      }
      if (isError(finding)) this.onError?.(finding);
    }
  }

  /** The distinct findings since the last call. */
  take(): PipelineFinding[] {
    const findings = [...this.untaken.values()];
    this.untaken.clear();
    return findings;
  }
}
