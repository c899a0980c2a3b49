// The flags that several commands have.

import { type Command, InvalidArgumentError, Option } from 'commander';
import { Limit } from '../../base/limits.js';
import { checkDefine, LANGUAGES } from '../../compiler/options.js';
import type { Language, SpecValues, TargetEnv } from '../../index.js';
import { parseScalar } from '../../job/buffers/literals.js';
import { DEFAULT_TARGET, TARGETS } from '../../spirv/target.js';

export interface SourceFlags {
  define?: Record<string, string>;
  includeDir?: string[];
  targetEnv: TargetEnv;
  language?: Language;
  autoMap?: boolean;
}

function addDefine(text: string, defines: Record<string, string> = {}): Record<string, string> {
  const [name, ...value] = text.split('=');
  const definition = value.length > 0 ? value.join('=') : '1';
  checkDefine(name, definition);
  return { ...defines, [name]: definition };
}

export function parseThreads(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > Limit.Threads)
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${Limit.Threads}.`);
  return Number(text);
}

export function addSpec(text: string, spec: SpecValues = {}): SpecValues {
  const [, key, given] = /^([^=]+)=(.*)$/.exec(text) ?? [];
  const value = parseScalar(given);
  if (value === undefined)
    throw new InvalidArgumentError('It must be an id or a name, then =, then a number, true or false.');
  return { ...spec, [key]: value };
}

function parseWhole(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

/** Those of `BindingOptions`. */
export function withBindingFlags(command: Command): Command {
  return command
    .option(
      '--sampler-offset <number>',
      "WebGPU: add this to a combined sampler's binding for its sampler (default: 100)",
      parseWhole,
    )
    .option('--sampler-group <number>', "WebGPU: the group of those samplers (default: their textures')", parseWhole)
    .option(
      '--push-group <number>',
      'WebGPU: the group of the buffer that push constants become (default: 0)',
      parseWhole,
    )
    .option('--push-binding <number>', 'WebGPU: its binding (default: 99)', parseWhole)
    .option('--immediates', 'WebGPU: make push constants immediate data, not a buffer');
}

export function withSourceFlags(command: Command): Command {
  return command
    .option('-D, --define <name[=value]>', 'define a macro; the value is 1 if left out', addDefine)
    .option(
      '-I, --include-dir <folder>',
      'look here for includes that are not beside their includer',
      (folder: string, folders: string[] = []) => [...folders, folder],
    )
    .option('--auto-map', 'give a free binding to each resource that has none')
    .addOption(
      new Option('--target-env <target>', 'the Vulkan version to compile for')
        .choices(Object.keys(TARGETS))
        .default(DEFAULT_TARGET),
    )
    .addOption(
      new Option('--language <language>', "the language, if not the one that the file's name ends in").choices(
        LANGUAGES,
      ),
    );
}
