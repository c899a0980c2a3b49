// One run of the command: load, dispatch, compare, and only if all went well, write.

import { check } from '../../../base/checks.js';
import { printable } from '../../../base/format.js';
import { counted } from '../../../base/words.js';
import { TimeLimitError } from '../../../engine/runtime/dispatch.js';
import { runAndExplain } from '../../../explain.js';
import type { Diagnostic, RunOptions, SpecValues, Trace } from '../../../index.js';
import { Buffers, type Given, type Pair } from '../../../job/buffers/buffers.js';
import { compareContents } from '../../../job/buffers/compare.js';
import type { Contents } from '../../../job/buffers/contents.js';
import { expectImage } from '../../../job/buffers/images/expected.js';
import { groupsCovering } from '../../../job/buffers/images/groups.js';
import type { ImageSupply } from '../../../job/buffers/images/load.js';
import { about, loadSource } from '../../../job/buffers/sources.js';
import { createCoverage } from '../../../job/coverage/coverage.js';
import { reflect } from '../../../spirv/reflect/index.js';
import type { Reflection } from '../../../spirv/reflect/reflection.js';
import { sweepOutputs } from '../../../sweep.js';
import { STANDARD_STREAM } from '../../node/files.js';
import { printTo } from '../../node/streams.js';
import { checkOutputs, type Output, OutputClash, writeOutputs } from '../../node/writing.js';
import { type CheckerFlags, checkerOptions } from '../checking.js';
import type { SourceFlags } from '../flags.js';
import { profileIn } from '../profile.js';
import { CLEAR_LINE, type Format, faultOf, isError, printDiagnostics, withoutOddNumbers } from '../report.js';
import { compareWithEngine, type DeviceFlags, deviceOptions } from './device.js';
import { readContents } from './files.js';
import { readImageFile, refuseOtherPictures } from './image-files.js';
import { readKernel } from './input.js';
import { fileFor } from './results.js';
import { jsonOf, showContents } from './show.js';
import { showTrace, suggestForElement, suggestForFinding, type TraceFlag, targetOf } from './trace.js';

export interface Flags extends SourceFlags, DeviceFlags, CheckerFlags {
  groups?: [number, number, number];
  entryPoint?: string;
  bind?: Pair[];
  push?: Pair[];
  spec?: SpecValues;
  seed: number;
  output?: Pair[];
  print?: string[];
  expect?: Pair[];
  tolerance: number;
  subgroupSize?: string;
  profile?: string;
  threads?: number;
  backend?: RunOptions['backend'];
  dumpIr?: boolean;
  timeout?: number;
  robust?: boolean;
  sweep?: boolean;
  trace?: TraceFlag;
  coverage?: string;
  format: Format;
}

interface Outcome {
  diagnostics: Diagnostic[];
  printed: string[];
  shown: Given[];
  dispatchMs?: number;
  silenced?: number;
  trace?: Trace;
}

const STRAYED = "the kernel read or wrote outside a buffer; run it with '--check' to see where";

const QUIET_MS = 500;

async function withProgress<Result>(
  action: (onProgress: RunOptions['onProgress']) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process;
  const start = performance.now();
  let isShown = false;
  const show = (done: number, total: number): void => {
    isShown = performance.now() - start > QUIET_MS;
    if (isShown) stderr.write(`${CLEAR_LINE}running ${done}/${total} workgroups`);
  };
  try {
    return await action(stderr.isTTY ? show : undefined);
  } finally {
    if (isShown) stderr.write(CLEAR_LINE);
  }
}

/** Reads the source now, and gives a function for after the dispatch. */
function expectation(source: string, buffer: Given, supply: ImageSupply): () => [got: Contents, wanted: Contents] {
  const { image } = buffer;
  if (image) return about(buffer, () => expectImage(source, image, buffer, supply));
  const wanted = loadSource(source, buffer, supply);
  return () => [buffer.contents, wanted];
}

/** Enough for the first image that the kernel writes, or else one. */
function defaultGroups({ all }: Buffers, { entryPoints }: Reflection, entryPoint?: string): RunOptions['groups'] {
  const written = all.find(({ image, isOutput }) => image && isOutput)?.image;
  const entry = entryPoints.find(({ name, stage }) => stage === 'compute' && name === (entryPoint ?? name));
  return written && entry ? groupsCovering(written, entry) : [1, 1, 1];
}

async function perform(input: string, flags: Flags, outcome: Outcome): Promise<void> {
  const {
    entryPoint,
    spec,
    seed,
    threads,
    timeout,
    tolerance,
    bind = [],
    push = [],
    output = [],
    print = [],
    expect = [],
  } = flags;
  const { spirv, diagnostics, declared } = readKernel(input, flags);
  outcome.diagnostics = diagnostics;
  if (!spirv) return;
  const supply = { seed, readFile: readContents, readImage: readImageFile };
  const reflection = reflect(spirv, { spec });
  const buffers = new Buffers(reflection, supply, declared);
  buffers.bindAll(bind, entryPoint);
  for (const pair of push) buffers.setPush(pair);
  const outputs = output.map(([name, path]) => ({ buffer: buffers.find(name), path }));
  const expected = expect.map(([name, source]) => ({
    buffer: buffers.find(name),
    source,
    sides: expectation(source, buffers.find(name), supply),
  }));
  for (const { path } of outputs) refuseOtherPictures(path);
  // Now that all is read, and before the time of a dispatch is spent.
  checkOutputs([outputs.map(({ path }) => path), flags.coverage ?? []].flat());
  const coverage = flags.coverage === undefined ? undefined : createCoverage();
  const isSilent = output.length + expect.length > 0 || flags.compare || flags.sweep;
  const shown =
    print.length > 0 || isSilent
      ? print.map((name) => buffers.find(name))
      : buffers.all.filter(({ isOutput }) => isOutput);

  const subgroupSize = flags.subgroupSize === undefined ? undefined : Number(flags.subgroupSize);
  const options = {
    ...buffers.options,
    ...deviceOptions(flags),
    groups: flags.groups ?? defaultGroups(buffers, reflection, entryPoint),
    entryPoint,
    spec,
    threads,
    subgroupSize,
    profile: flags.profile === undefined ? undefined : profileIn(flags.profile),
    backend: flags.backend,
    onIr: flags.dumpIr ? (pass: string, text: string) => printTo('stderr', `== ${pass}\n${text}\n`) : undefined,
    ...checkerOptions(flags),
    robust: flags.robust,
    timeoutMs: timeout && 1000 * timeout,
    trace: flags.trace && targetOf(flags.trace, buffers),
    coverage,
  };
  const launch = flags.compare
    ? compareWithEngine
    : flags.sweep
      ? sweepOutputs
      : (words: Uint32Array, given: RunOptions) => runAndExplain(words, given);
  const { findings, silenced, printed, dispatchMs, hasStrayed, trace } = await withProgress((onProgress) =>
    launch(spirv, { ...options, onProgress }, buffers.outputs, tolerance),
  );
  const suggestsTrace = !(flags.trace || flags.sweep || options.device === 'vulkan');
  const size = reflection.entryPoints.find(
    ({ name, workgroupSize }) => workgroupSize && name === (entryPoint ?? name),
  )?.workgroupSize;
  diagnostics.push(
    ...findings.map((finding) => (suggestsTrace && size ? suggestForFinding(finding, size as number[]) : finding)),
  );
  if (hasStrayed && !flags.check && !flags.checkNumbers)
    diagnostics.push({ severity: flags.warningsAsErrors ? 'error' : 'warning', message: STRAYED });
  // Values would only bury the errors.
  Object.assign(outcome, {
    printed,
    dispatchMs,
    silenced,
    trace,
    shown: findings.some(isError) && print.length === 0 ? [] : shown,
  });
  for (const { buffer, source, sides } of expected) {
    const offsets: number[] = [];
    const [got, wanted] = sides();
    const faults = compareContents(got, wanted, tolerance, buffer.title, `'${source}'`, (at) => offsets.push(at));
    // A picture has four channels, and the image may have fewer.
    if (suggestsTrace && offsets.length > 0 && got.count === buffer.contents.count)
      faults[0].notes?.push(suggestForElement(buffer, offsets[0]));
    diagnostics.push(...faults);
  }
  const lcov = coverage?.toLcov();
  check(lcov !== '', "'--coverage' needs the module's lines, so compile it with -g");
  if (diagnostics.some(isError)) return;
  const files = outputs.map(({ buffer, path }): Output => [path, fileFor(path, buffer)]);
  writeOutputs(lcov === undefined ? files : [...files, [flags.coverage as string, lcov]]);
}

function report(
  { diagnostics, printed, shown, dispatchMs, silenced, trace }: Outcome,
  { format, print, output = [], coverage }: Flags,
): void {
  const isStdoutTaken = coverage === STANDARD_STREAM || output.some(([, path]) => path === STANDARD_STREAM);
  const say = (text: string): void => printTo(isStdoutTaken ? 'stderr' : 'stdout', text);
  if (format === 'json') {
    const buffers = Object.fromEntries(shown.map(({ name, contents }) => [name, jsonOf(contents)]));
    say(`${JSON.stringify({ diagnostics, silenced, dispatchMs, printed, trace, buffers }, withoutOddNumbers)}\n`);
    return;
  }
  const lines = printed.flatMap((text) => text.replace(/\n$/, '').split('\n')).map((line) => `${printable(line)}\n`);
  if (trace) say(showTrace(trace));
  say([...lines, ...shown.map(({ name, contents }) => showContents(contents, name, print !== undefined))].join(''));
  printDiagnostics(diagnostics);
  if (silenced) printDiagnostics([{ severity: 'note', message: `${counted(silenced, 'finding')} silenced` }]);
}

export async function runKernel(input: string, flags: Flags): Promise<void> {
  const outcome: Outcome = { diagnostics: [], printed: [], shown: [] };
  try {
    await perform(input, flags, outcome);
  } catch (failure) {
    if (failure instanceof OutputClash) throw failure;
    outcome.diagnostics.push(faultOf(input, failure));
    if (failure instanceof TimeLimitError) {
      outcome.diagnostics.push(...failure.findings);
      outcome.silenced = failure.silenced || undefined;
    }
  }
  report(outcome, flags);
  process.exitCode = outcome.diagnostics.some(isError) ? 1 : 0;
}
