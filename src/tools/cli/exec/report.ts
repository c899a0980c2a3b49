// What `spvkit exec` tells the user: each distinct finding and error once, and a summary at the end.
import { isError } from '../../../base/diagnostics.js';
import { SpvkitError } from '../../../base/error.js';
import { printable } from '../../../base/format.js';
import { counted } from '../../../base/words.js';
import type { Finding, Verdict } from '../../../engine/check/run/findings.js';
import type { RunResult } from '../../../engine/runtime/runtime.js';
import { placesOf } from '../../../hosts/findings.js';
import type { Pipeline } from '../../../hosts/vulkan/commands/pipelines.js';
import type { LeftOut } from '../../../hosts/vulkan/description/profile.js';
import { reflect } from '../../../spirv/reflect/index.js';
import { FileError } from '../../node/files.js';
import { printTo } from '../../node/streams.js';
import type { CheckerFlags } from '../checking.js';
import { printDiagnostics } from '../report.js';

interface PipelineFacts {
  /** Empty if the program has named neither it nor its module. */
  pipeline: string;
  entryPoint: string | undefined;
  /** By name, or by id where the module has no names. */
  spec: Record<string, unknown>;
  subgroupSize: number;
}

/** A finding, with the first pipeline that had it. One between two transfers has none. */
export interface Reported extends Finding, Partial<PipelineFacts> {
  /** How many commands had it. */
  times: number;
  /** The folder in which the first of them was saved. */
  saved?: string;
}

export const say = (severity: string, message: string): void =>
  printTo('stderr', `spvkit: ${severity}: ${printable(message)}\n`);

/** Of a fault in what the user gave. Anything else is ours, and is thrown on. */
export function messageOf(failure: unknown): string {
  if (failure instanceof FileError) return `'${failure.path}': ${failure.message}`;
  if (failure instanceof SpvkitError) return failure.message;
  throw failure;
}

export function sayLeftOut(name: string, { extensions, features, limits, shapes }: LeftOut): void {
  const note = (names: readonly string[], text: string): void => {
    if (names.length > 0) say('note', `${text}: ${names.join(' ')}`);
  };
  note(extensions, `left out of '${name}', ${counted(extensions.length, 'extension')}`);
  note(features, `left out of '${name}', ${counted(features.length, 'feature')}`);
  note(limits, `lower than on '${name}'`);
  note(shapes, "the profile gives no matrix shapes, so the engine's own are listed for");
}

function factsOf({ label, module, variant: { entryPoint, spec, subgroupSize } }: Pipeline): PipelineFacts {
  const given = reflect(module.spirv, { spec }).specConstants.filter(({ id }) => id in spec);
  const values = given.toSorted((x, y) => x.id - y.id).map(({ id, name, value }) => [name || id, value]);
  return { pipeline: label, entryPoint, spec: Object.fromEntries(values), subgroupSize };
}

function headingOf({ title }: Pipeline, { entryPoint, spec, subgroupSize }: PipelineFacts): string {
  const values = Object.entries(spec).map(([key, value]) => `${key}=${value}`);
  return [
    `in ${title}`,
    entryPoint === 'main' ? '' : `, at the entry point '${entryPoint}'`,
    `, with subgroups of ${subgroupSize}`,
    values.length > 0 ? ` and ${values.join(' ')}` : '',
  ].join('');
}

/** One source often makes many modules, which share its lines. A module without lines tells nothing of its source. */
function identityOf(finding: Finding, pipeline: Pipeline | undefined): string {
  const owner =
    finding.line === undefined
      ? [pipeline?.module.hash, finding.wordOffset ?? finding.message.replace(/\d+/g, '')]
      : [];
  return JSON.stringify([placesOf(finding), owner]);
}

export class RunReport {
  /** Calls that the driver has refused, and whatever else fails the run. */
  private readonly errors = new Set<string>();
  private readonly known = new Map<string, Reported>();
  private readonly isChecked: boolean;
  private dispatches = 0;
  private silenced = 0;
  private hasStrayed = false;

  constructor(
    private readonly flags: CheckerFlags,
    /** Findings that go to a file are not printed too. */
    private readonly isPrinted: boolean,
  ) {
    this.isChecked = Boolean(flags.check || flags.checkNumbers);
  }

  get hasErrors(): boolean {
    return this.errors.size > 0 || [...this.known.values()].some(isError);
  }

  get data(): object {
    const { dispatches, silenced, errors, known } = this;
    return { dispatches, silenced, errors: [...errors], findings: [...known.values()] };
  }

  addError(message: string): void {
    if (!this.errors.has(message)) say('error', message);
    this.errors.add(message);
  }

  /** Gives the findings that are new. */
  addDispatch(pipeline: Pipeline, { findings, silenced = 0, hasStrayed }: RunResult): Reported[] {
    this.dispatches++;
    if (hasStrayed && !this.isChecked && !this.hasStrayed) {
      this.hasStrayed = true;
      const message = `${pipeline.title} read or wrote outside a buffer; add '--check' to see where`;
      if (this.flags.warningsAsErrors) this.addError(message);
      else say('warning', message);
    }
    return this.addFindings(pipeline, { findings, silenced });
  }

  /** Those of one command. Gives the ones that are new. */
  addFindings(pipeline: Pipeline | undefined, { findings, silenced }: Verdict): Reported[] {
    this.silenced += silenced;
    const news: Reported[] = [];
    for (const [identity, finding] of new Map(findings.map((own) => [identityOf(own, pipeline), own]))) {
      const reported = this.known.get(identity) ?? { ...finding, times: 0 };
      if (reported.times++ === 0) news.push(reported);
      this.known.set(identity, reported);
    }
    if (pipeline && news.length > 0) {
      const facts = factsOf(pipeline);
      for (const reported of news) Object.assign(reported, facts);
      if (this.isPrinted) printTo('stderr', `spvkit: ${printable(headingOf(pipeline, facts))}:\n`);
    }
    if (this.isPrinted) printDiagnostics(news);
    return news;
  }

  summarise(): void {
    if (!this.isChecked) return;
    const { known, dispatches, silenced } = this;
    const warnings = [...known.values()].filter((finding) => !isError(finding)).length;
    const counts = Object.entries({ error: known.size - warnings + this.errors.size, warning: warnings });
    const found = counts.flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : [])).join(' and ');
    const checked = `checked ${dispatches} ${dispatches === 1 ? 'dispatch' : 'dispatches'}`;
    printTo(
      'stderr',
      `spvkit: ${checked}, and found ${found || 'nothing'}${silenced ? ` (${silenced} silenced)` : ''}\n`,
    );
  }
}
