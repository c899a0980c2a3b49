import { type Command, InvalidArgumentError, Option } from 'commander';
import { check } from '../../../base/checks.js';
import type { Pair } from '../../../job/buffers/buffers.js';
import { DEFAULT_TOLERANCE, TOLERANCE } from '../../../job/buffers/compare.js';
import { parseGroups } from '../../../job/buffers/literals.js';
import { BACKENDS, SUBGROUP_SIZES } from '../../../job/options.js';
import { checkOutputs } from '../../node/writing.js';
import { coverageOption, withCheckerFlags } from '../checking.js';
import { addSpec, parseThreads, withSourceFlags } from '../flags.js';
import { profileOption } from '../profile.js';
import { RUN_SUMMARY } from '../program.js';
import { formatOption } from '../report.js';
import { checkReportFile } from '../report-files.js';
import { deviceOptions, withDeviceFlags } from './device.js';
import { type Flags, runKernel } from './perform.js';
import { parseTrace } from './trace.js';

const HELP = `
A buffer's source is a file (.npy, .npz, .csv, .tsv, .txt, .json, or else raw
bytes), a list such as 1,2,3, or zeros, ones, range or random with a size:
zeros:256, random:16x16. A format may follow, for memory that no block
describes: range:120:i32.

An image's source may also be a .png file or pattern, and its size is
HEIGHTxWIDTH. A format, levels and a sampler's settings may follow:
photo.png:rgba16float:levels=all:nearest:repeat. An image that the kernel writes
has by default the size of the first that it reads.

Examples:
  spvkit run edges.wgsl -b photo=in.png -o out.png
  spvkit run scale.comp --groups 4 -b values=range:256 -p factor=2
  spvkit run blur.wgsl --groups 32,32 -b source=in.npy -b target=zeros:256x256 -o out.png
  spvkit run kernel.spv -b 0.0=in.npy -b 0.1=zeros:64 --expect out.npy --tolerance 1e-4
  spvkit run reduce.comp --groups 4 -b values=random:1000 -b sums=zeros:4 --check --sweep`;

function groupsIn(text: string): number[] {
  const groups = parseGroups(text);
  if (!groups) throw new InvalidArgumentError('It must be one to three whole numbers, such as 64 or 8,8.');
  return groups;
}

function addPair(needsName: boolean): (text: string, pairs?: Pair[]) => Pair[] {
  return (text, pairs = []) => {
    const [, name = '', value] = /^(?:([^=/\\]+)=)?(.*)$/s.exec(text) as RegExpExecArray;
    if (value === '' || (needsName && name === ''))
      throw new InvalidArgumentError('It must be a name, then =, then a value.');
    return [...pairs, [name, value]];
  };
}

function numberThat(holds: (value: number) => boolean, what: string): (text: string) => number {
  return (text) => {
    if (text.trim() === '' || !holds(Number(text))) throw new InvalidArgumentError(`It must be ${what}.`);
    return Number(text);
  };
}

export function addRunCommand(program: Command): void {
  const command = program
    .command('run')
    .description(RUN_SUMMARY)
    .argument('<file>', "GLSL, WGSL, a listing or a module, or '-' for standard input")
    .option(
      '--groups <x,y,z>',
      'how many workgroups run (default: enough for an image that is written, or else 1)',
      groupsIn,
    )
    .option('-e, --entry-point <name>', 'the kernel, if there are several')
    .option(
      '-b, --bind <name=source>',
      'a buffer, tensor, image or sampler, by name, by set.binding, or as heap[slot]',
      addPair(true),
    )
    .option(
      '-p, --push <name=value>',
      'a push constant: a number, a list, or @source for the address of a buffer',
      addPair(true),
    )
    .option('--spec <key=value>', 'a specialisation constant, by id or by name', addSpec)
    .option('--seed <number>', 'for random buffers', numberThat(Number.isSafeInteger, 'a whole number'), 1)
    .option(
      '-o, --output <[name=]file>',
      'write a buffer or image as .npy, .npz, .csv, .tsv, .txt, .json, .png or raw bytes',
      addPair(false),
    )
    .option(
      '--print <name>',
      'show all of a buffer (default: the start of each that can be written)',
      (name, names: string[] = []) => [...names, name],
    )
    .option('--expect <[name=]source>', 'fail unless a buffer ends with these values', addPair(false))
    .option(
      '--tolerance <number>',
      'how far floats may differ; relative above 1',
      numberThat(TOLERANCE.accepts, TOLERANCE.wanted),
      DEFAULT_TOLERANCE,
    )
    .addOption(
      new Option('--subgroup-size <size>', 'invocations in a subgroup (default: 32)').choices(
        SUBGROUP_SIZES.map(String),
      ),
    )
    .addOption(profileOption('run as this GPU, and refuse what it lacks').conflicts(['compare', 'vulkanDevice']))
    .addOption(
      new Option('--backend <backend>', 'what the engine compiles to (default: the fastest that works here)').choices(
        BACKENDS,
      ),
    )
    .option('--dump-ir', "print the engine's form of the kernel after each pass")
    .option('-j, --threads <count>', 'how many threads run workgroups (default: all cores)', parseThreads)
    .option(
      '--timeout <seconds>',
      'end a dispatch that takes longer',
      numberThat((value) => value > 0, 'a positive number'),
    );
  withCheckerFlags(command)
    .addOption(
      new Option(
        '--trace <what>',
        'show each line and value of an invocation: N, x,y,z, or the last to write NAME[INDEX]',
      )
        .argParser(parseTrace)
        .conflicts(['sweep', 'compare']),
    )
    .addOption(coverageOption().conflicts('compare'))
    .option('--robust', 'the kernel counts on robust buffer access, so stray accesses to bindings are no findings')
    .addOption(
      new Option(
        '--sweep',
        'run at every subgroup size and in both orders, and fail where the results differ',
      ).conflicts('compare'),
    );
  withSourceFlags(withDeviceFlags(command))
    .addOption(formatOption())
    .addHelpText('after', HELP)
    .action((input: string, flags: Flags) => {
      checkOutputs(
        [(flags.output ?? []).map(([, path]) => path), flags.coverage ?? []].flat(),
        [input, flags.suppressions ?? []].flat(),
      );
      checkReportFile('coverage', flags.coverage);
      const isOnDevice = deviceOptions(flags).device === 'vulkan' && !flags.compare;
      check(
        !isOnDevice || !(flags.check || flags.checkNumbers || flags.sweep),
        "'--check' and '--sweep' need the CPU engine",
      );
      return runKernel(input, flags);
    });
}
