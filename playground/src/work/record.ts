// Records one invocation of the kernel in the editor, for stepping through.
import { check } from '../../../src/base/checks.js';
import { createCoverage, run, SpvkitError, TimeLimitError, type Trace, type TraceTarget } from '../../../src/index.js';
import { elementAt } from '../../../src/job/buffers/elements.js';
import type { Session } from '../state/session.js';
import { type Launch, prepare } from './execute.js';
import type { Pictures } from './inputs.js';

/** An invocation by its global id or as a finding names it, or else the last writer of a value of one of the run's buffers. */
export type Subject =
  | { readonly globalId: readonly number[] }
  | { readonly invocation: readonly number[]; readonly workgroup: readonly number[] }
  | { readonly buffer: number; readonly index: number };

export interface Recording {
  readonly trace: Trace;
  readonly subgroupSize: number;
  /** The lines of code that no invocation of the dispatch ran, and those that only others ran. */
  readonly neverRun: readonly number[];
  readonly runByOthers: readonly number[];
}

function targetOf(subject: Subject, { buffers, workgroupSize }: Launch): TraceTarget {
  if ('buffer' in subject) return elementAt(buffers.all[subject.buffer], [subject.index]);
  const [x, y = 0, z = 0] =
    'globalId' in subject
      ? subject.globalId
      : subject.workgroup.map((group, axis) => group * workgroupSize[axis] + subject.invocation[axis]);
  return [x, y, z];
}

export async function record(session: Session, subject: Subject, pictures: Pictures = new Map()): Promise<Recording> {
  const launch = prepare(session, pictures, true);
  check(!('faults' in launch), 'an input needs correcting, and Run shows which');
  const { checkSeconds, subgroupSize } = session;
  const coverage = createCoverage();
  const result = await run(launch.spirv, {
    ...launch.options,
    trace: targetOf(subject, launch),
    traceWorkgroup: true,
    coverage,
    timeoutMs: (session.check && 1000 * checkSeconds) || undefined,
  }).catch((failure) => {
    throw failure instanceof TimeLimitError ? new SpvkitError(`the kernel did not end in ${checkSeconds} s`) : failure;
  });
  const trace = result.trace as Trace;
  const own = new Set(trace.lines?.map(({ line }) => line));
  const others = coverage.files().flatMap(({ lines }) => [...lines].filter(([line]) => !own.has(line)));
  return {
    trace,
    subgroupSize,
    neverRun: others.flatMap(([line, count]) => (count === 0 ? line : [])),
    runByOthers: others.flatMap(([line, count]) => (count > 0 ? line : [])),
  };
}
