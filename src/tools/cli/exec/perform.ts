// One run of the command: choose the device, serve the program until it ends, and report.
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import { chooseTarget } from '../../../engine/targets/choose.js';
import { ENGINE, withSubgroupSize } from '../../../hosts/vulkan/description/index.js';
import { leftOutOf, withOneSubgroupSize, withProfile } from '../../../hosts/vulkan/description/profile.js';
import { startDriver } from '../../../hosts/vulkan/index.js';
import { profileFrom } from '../../../job/admission.js';
import type { Backend } from '../../../job/options.js';
import type { Profile } from '../../../job/profiles/profile.js';
import { printTo } from '../../node/streams.js';
import { checkOutputs, type Output, writeOutputs } from '../../node/writing.js';
import { type CheckerFlags, checkerOptions } from '../checking.js';
import { profileIn } from '../profile.js';
import { type Format, withoutOddNumbers } from '../report.js';
import { checkReportFile } from '../report-files.js';
import { CaseSaver } from './cases/saver.js';
import { RunCoverage } from './coverage.js';
import { runChild } from './program.js';
import { messageOf, RunReport, say, sayLeftOut } from './report.js';

interface ExecFlags extends CheckerFlags {
  profile?: string;
  subgroupSize?: string;
  format: Format;
  output?: string;
  coverage?: string;
  save?: string;
  backend?: Backend;
  threads?: number;
}

export const DEFAULT_FINDINGS_FILE = 'spvkit-findings.json';
const LOADER = 'libvulkan.so.1';
const NO_LOADER = `the program never reached the driver, and Vulkan's loader, ${LOADER}, is not installed (Debian has it in libvulkan1)`;

/** The loader is no addon, so opening it always fails. The message tells whether it was found. */
function isLoaderMissing(): boolean {
  try {
    process.dlopen({ exports: {} }, LOADER);
    return false;
  } catch (failure) {
    return /No such file/.test((failure as Error).message);
  }
}

function profileOf({ profile, subgroupSize }: ExecFlags): Profile | undefined {
  const whole = profile === undefined ? undefined : profileFrom(profileIn(profile));
  return whole && subgroupSize ? withOneSubgroupSize(whole, Number(subgroupSize)) : whole;
}

async function perform(sourceFolder: string, program: string, args: string[], flags: ExecFlags): Promise<void> {
  const { subgroupSize, backend, threads, format, output } = flags;
  // All that can be refused is refused before the program starts.
  check(program !== '', "the program's name is empty");
  check(format === 'json' || output === undefined, "'--output' is for '--format json'");
  check(Boolean(flags.check || flags.checkNumbers) || flags.save === undefined, "'--save' needs '--check'");
  chooseTarget(backend);
  const [profile, checking] = [profileOf(flags), checkerOptions(flags)];
  const jsonPath = format === 'json' ? (output ?? DEFAULT_FINDINGS_FILE) : undefined;
  checkOutputs([jsonPath ?? [], flags.coverage ?? []].flat(), [program]);
  checkReportFile('findings', jsonPath);
  checkReportFile('coverage', flags.coverage);
  const plain = subgroupSize ? withSubgroupSize(ENGINE, Number(subgroupSize)) : ENGINE;
  const description = profile ? withProfile(profile) : plain;
  const leftOut = profile && leftOutOf(profile, description);
  const coverage = flags.coverage === undefined ? undefined : new RunCoverage(flags.coverage);
  const saver = flags.save === undefined ? undefined : new CaseSaver(flags.save, checking);
  const report = new RunReport(checking, jsonPath === undefined);

  const driver = await startDriver(sourceFolder, {
    description,
    profile,
    options: { backend, threads, coverage: coverage?.counts, ...checking },
    onError: (message) => report.addError(message),
    onPipeline: (pipeline) => coverage?.addPipeline(pipeline),
    onHazards: (pipeline, verdict) => report.addFindings(pipeline, verdict),
    onDispatch(dispatched) {
      const save = saver?.watch(dispatched);
      return (result) => {
        for (const text of result.printed) printTo('stdout', text.endsWith('\n') ? text : `${text}\n`);
        coverage?.addDispatch(dispatched.pipeline);
        const news = report.addDispatch(dispatched.pipeline, result);
        save?.(news);
      };
    },
  });
  if (profile && leftOut) sayLeftOut(profile.name, leftOut);
  const { status, fault, signal, hasStarted } = await runChild(program, args, {
    ...process.env,
    ...driver.environment,
  });
  await driver.close();
  await saver?.idle;

  if (fault) say('error', fault);
  // A program may bring its own loader, so one that is missing matters only now.
  else if (!driver.wasUsed && !signal && isLoaderMissing()) say('note', NO_LOADER);
  if (hasStarted) {
    const outputs: Output[] = signal ? [] : (coverage?.outputs(report) ?? []);
    const json = { device: description.properties.deviceName, leftOut, status, ...report.data };
    if (jsonPath !== undefined) outputs.push([jsonPath, `${JSON.stringify(json, withoutOddNumbers, 2)}\n`]);
    try {
      writeOutputs(outputs);
    } catch (failure) {
      report.addError(messageOf(failure));
    }
    report.summarise();
  }
  process.exitCode = status === 0 && report.hasErrors ? 1 : status;
  if (signal && signal !== 'SIGQUIT') process.kill(process.pid, signal);
}

export const exec: typeof perform = (...call) =>
  perform(...call).catch((failure) => {
    throw new SpvkitError(messageOf(failure));
  });
