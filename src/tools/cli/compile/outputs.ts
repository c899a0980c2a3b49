// What `spvkit compile` can write beside plain modules: C headers and depfiles.
import { type Command, Option } from 'commander';
import { check } from '../../../base/checks.js';
import { checkVariableName, variableNameFor } from '../../node/c-source.js';
import type { CompileTask } from '../../node/compile-task.js';
import { STANDARD_STREAM } from '../../node/files.js';
import { checkOutputs } from '../../node/writing.js';

export interface OutputFlags {
  cHeader?: boolean;
  variableName?: string;
  depfile?: string;
  depfiles?: boolean;
  manifest?: string;
}

export function withOutputFlags(command: Command): Command {
  return command
    .option('--c-header', 'write a C header, NAME.h, with the module in the array NAME_spv')
    .option('--vn, --variable-name <name>', 'write a C header with the module in this array', checkVariableName)
    .option('--depfile <file>', 'write here, for Make or Ninja, the files that each output was made from')
    .addOption(new Option('--depfiles', 'write a depfile beside each output, as OUTPUT.d').conflicts('depfile'));
}

const wantsHeader = ({ cHeader, variableName }: OutputFlags): boolean => Boolean(cHeader || variableName);

export const TARGET_FORMATS = ['spirv', 'wgsl'] as const;
export type TargetFormat = (typeof TARGET_FORMATS)[number];

export function endingOf(flags: OutputFlags, to: TargetFormat | undefined): string {
  check(to !== 'wgsl' || !wantsHeader(flags), 'a C header can hold only SPIR-V, not WGSL');
  return to === 'wgsl' ? '.wgsl' : wantsHeader(flags) ? '.h' : '.spv';
}

/** A forgotten `--to` must not put a binary module in the place of a shader's text. */
export function checkEnding(output: string, to: TargetFormat | undefined): void {
  if (to === 'wgsl') check(!/\.spv$/i.test(output), `'${output}' names a SPIR-V module, but '--to wgsl' writes text`);
  else check(!/\.wgsl$/i.test(output), `'${output}' names WGSL, but would get a SPIR-V module; add '--to wgsl'`);
}

function withHeaders(tasks: readonly CompileTask[], { variableName }: OutputFlags): CompileTask[] {
  const owners = new Map<string, string>();
  return tasks.map((task) => {
    const variable = variableName ?? variableNameFor(task.name);
    const owner = owners.get(variable);
    check(owner === undefined, `'${owner}' and '${task.name}' would both have the array '${variable}'`);
    owners.set(variable, task.name);
    return { ...task, variable };
  });
}

/** The one depfile of a batch is left to the caller, who writes it when all have succeeded. */
function withRules(tasks: readonly CompileTask[], { depfile, manifest }: OutputFlags, isBatch: boolean): CompileTask[] {
  const extra = manifest === undefined || manifest === STANDARD_STREAM ? [] : [manifest];
  return tasks.map((task) => {
    const path = depfile ?? `${task.output}.d`;
    check(task.output !== STANDARD_STREAM, 'a depfile needs an output file to name, not standard output');
    return { ...task, rule: { extra, depfile: isBatch && depfile !== undefined ? undefined : path } };
  });
}

/** Refuses a clash that can be seen before any include is known. */
export function withOutputs(
  tasks: readonly CompileTask[],
  flags: OutputFlags,
  isBatch: boolean,
): readonly CompileTask[] {
  const named = wantsHeader(flags) ? withHeaders(tasks, flags) : tasks;
  const planned = flags.depfile !== undefined || flags.depfiles ? withRules(named, flags, isBatch) : named;
  const paths = planned.flatMap(({ output, rule }) => (rule?.depfile ? [output, rule.depfile] : output));
  if (isBatch && flags.depfile !== undefined) paths.push(flags.depfile);
  checkOutputs(
    paths,
    tasks.map(({ input }) => input),
  );
  return planned;
}
