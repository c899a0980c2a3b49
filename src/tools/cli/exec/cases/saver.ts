// `spvkit exec --save`. A dispatch that has a new finding becomes a folder, which is kept only if its command is then
// seen to repeat the finding.
import { execFile } from 'node:child_process';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { join, parse } from 'node:path';
import { check } from '../../../../base/checks.js';
import { isError } from '../../../../base/diagnostics.js';
import type { Finding } from '../../../../engine/check/run/findings.js';
import { Robust } from '../../../../engine/robustness.js';
import type { Dispatched } from '../../../../hosts/vulkan/commands/client.js';
import { statOf } from '../../../node/files.js';
import { writeOutputs } from '../../../node/writing.js';
import type { CheckerFlags } from '../../checking.js';
import { messageOf, type Reported, say } from '../report.js';
import { Capture, MODULE_FILE } from './capture.js';

const SCRIPT_FILE = 'run.sh';
const SUPPRESSIONS_FILE = 'suppressions.txt';
const LONGEST_NAME = 60;
/** A kernel that has lost an address may never end. */
const TRIAL_SECONDS = 120;

const quoted = (word: string): string => (/^[\w.,:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function scriptOf(flags: readonly string[][]): string {
  const command = [`spvkit run ${MODULE_FILE}`, ...flags.map((flag) => flag.map(quoted).join(' ')), '"$@"'];
  return `#!/bin/sh\ncd "$(dirname "$0")" || exit\n${command.join(' \\\n  ')}\n`;
}

/** What the command reports. */
function tryOut(folder: string, flags: readonly string[][]): Promise<Finding[]> {
  const args = [process.argv[1], 'run', MODULE_FILE, ...flags.flat(), '--format=json', `--timeout=${TRIAL_SECONDS}`];
  return new Promise((resolve) =>
    execFile(process.execPath, args, { cwd: folder, maxBuffer: Infinity }, (failure, stdout) =>
      resolve(stdout ? JSON.parse(stdout).diagnostics : [{ severity: 'error', message: failure?.message }]),
    ),
  );
}

const isSame = (x: Finding, y: Finding): boolean =>
  (['kind', 'fileName', 'line', 'wordOffset'] as const).every((key) => x[key] === y[key]);

export class CaseSaver {
  /** Settles when all so far have been tried. */
  idle: Promise<void> = Promise.resolve();
  private count = 0;

  constructor(
    private readonly folder: string,
    /** Its `suppressions` is the text of the file. */
    private readonly checking: CheckerFlags,
  ) {
    check(statOf(folder)?.isDirectory() ?? true, `'--save' needs a folder, but '${folder}' is a file`);
  }

  /** Before the kernel runs. Gives a function for the new findings that it then has. */
  watch(dispatched: Dispatched): (findings: readonly Reported[]) => void {
    const capture = new Capture(dispatched);
    return (findings) => {
      if (findings.length === 0) return;
      const { title } = dispatched.pipeline;
      const saving = this.save(dispatched, capture, findings, this.idle).then(
        (folder) => say('note', `saved the dispatch of ${title}; repeat it with ${quoted(join(folder, SCRIPT_FILE))}`),
        (failure) => say('warning', `the dispatch of ${title} is not saved: ${messageOf(failure)}`),
      );
      this.idle = Promise.all([this.idle, saving]).then(() => {});
    };
  }

  /** The cases of an earlier run stay. */
  private vacantFolder(label: string): string {
    const name = label.replace(/\W+/g, '-').slice(0, LONGEST_NAME) || 'dispatch';
    for (;;) {
      const path = join(this.folder, `${++this.count}-${name}`);
      if (!existsSync(path)) return path;
    }
  }

  /** `spvkit run` has all kinds of robustness or none, so a pipeline with some has two lines to try. */
  private linesFor({ flags }: Capture, robustness: Robust): string[][][] {
    const { checkNumbers, warningsAsErrors, suppressions } = this.checking;
    const plain = [
      ...flags,
      [checkNumbers ? '--check-numbers' : '--check'],
      ...(warningsAsErrors ? [['--warnings-as-errors']] : []),
      ...(suppressions ? [['--suppressions', SUPPRESSIONS_FILE]] : []),
    ];
    return robustness === Robust.None ? [plain] : [[...plain, ['--robust']], plain];
  }

  /** The files are written at once, and tried after the `earlier` cases. Gives the folder. */
  private async save(
    { pipeline, job }: Dispatched,
    capture: Capture,
    findings: readonly Reported[],
    earlier: Promise<void>,
  ): Promise<string> {
    check(!job.baseGroup?.some(Boolean), "'spvkit run' has nothing like the first workgroup of vkCmdDispatchBase");
    const { usesAddresses } = pipeline.program.plan;
    const folder = this.vacantFolder(pipeline.label || parse(findings[0].fileName ?? '').name);
    if (this.checking.suppressions) capture.files.set(SUPPRESSIONS_FILE, this.checking.suppressions);
    writeOutputs([...capture.files].map(([name, content]) => [join(folder, name), content]));
    await earlier;
    let reported: Finding[] = [];
    for (const flags of this.linesFor(capture, pipeline.variant.robustness)) {
      reported = await tryOut(folder, flags);
      if (!findings.every((finding) => reported.some((again) => isSame(finding, again)))) continue;
      writeOutputs([[join(folder, SCRIPT_FILE), scriptOf(flags)]]);
      chmodSync(join(folder, SCRIPT_FILE), 0o755);
      for (const finding of findings) finding.saved = folder;
      return folder;
    }
    rmSync(folder, { recursive: true });
    const refusal = reported.find((own) => isError(own) && !own.kind);
    const cause = usesAddresses ? ', as it can be given addresses only in push constants' : '';
    check(
      false,
      refusal ? `'spvkit run' refuses it: ${refusal.message}` : `'spvkit run' does not repeat the finding${cause}`,
    );
  }
}
