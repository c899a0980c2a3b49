// The commands that work on a module or its listing: dis, as, val, opt and reflect.

import { type Command, Option } from 'commander';
import { isError } from '../base/diagnostics.js';
import { optionsIn } from '../base/option-table.js';
import {
  type AssembleOptions,
  assemble,
  type Diagnostic,
  type DisassembleOptions,
  disassemble,
  type OptimizeOptions,
  optimize,
  reflect,
  type SpecValues,
  type ValidateOptions,
  validate,
} from '../index.js';
import { checkOutputs, displayName, readText, readWords, STANDARD_STREAM, writeOutput } from '../node/files.js';
import { OPTIMIZE_OPTIONS } from '../optimize/index.js';
import { DEFAULT_TARGET, ENVIRONMENTS } from '../spirv/target.js';
import { ASSEMBLE_OPTIONS } from '../text/assemble.js';
import { DIALECTS, DISASSEMBLE_OPTIONS } from '../text/disassemble.js';
import { VALIDATE_OPTIONS } from '../validate/options.js';
import { addSpec } from './flags.js';
import { examples } from './program.js';
import { reflectionTable } from './reflection-table.js';
import { type Format, faultOf, formatOption, printDiagnostics, printJson } from './report.js';

interface Common {
  output?: string;
  format?: Format;
}

/** Runs a tool on one input. The flags are sound by now, so whatever it throws is a fault of that input. */
function attempt(input: string, tool: () => Diagnostic[]): Diagnostic[] {
  try {
    return tool();
  } catch (failure) {
    return [faultOf(input, failure)];
  }
}

function finish(diagnostics: Diagnostic[], { format, output }: Common): void {
  if (format !== 'json') printDiagnostics(diagnostics);
  else printJson({ diagnostics }, output === STANDARD_STREAM);
  process.exitCode = diagnostics.some(isError) ? 1 : 0;
}

/** For a tool that makes one output of one input. */
function convert(
  input: string,
  flags: Common,
  tool: () => { content?: string | Uint32Array; diagnostics?: Diagnostic[] },
): void {
  const { output = STANDARD_STREAM } = flags;
  checkOutputs([output], [input]);
  const run = (): Diagnostic[] => {
    const { content, diagnostics = [] } = tool();
    if (content !== undefined) writeOutput(output, content);
    return diagnostics;
  };
  finish(attempt(input, run), flags);
}

const targetOption = (description: string): Option =>
  new Option('--target-env <target>', description).choices(Object.keys(ENVIRONMENTS));

function addDisassemble(program: Command): void {
  program
    .command('dis')
    .addHelpText('after', examples('dis kernel.spv', 'dis kernel.spv --dialect glslang -o kernel.txt'))
    .description('list a module as text')
    .argument('<file>', "the module, or '-' for standard input")
    .option('-o, --output <file>', 'the file to write (default: standard output)')
    .addOption(
      new Option('--dialect <dialect>', 'as spirv-dis prints it, or as glslang -H does')
        .choices(DIALECTS)
        .default('spirv-tools'),
    )
    .option('--raw-id', 'number the ids instead of naming them')
    .option('--no-header', 'leave out the comments at the top')
    .option('--no-indent', 'do not line up the opcodes')
    .option('--color', 'use colour (default: on a terminal)')
    .option('--no-color', 'use no colour')
    .action((input: string, flags: Common & DisassembleOptions & { rawId?: boolean }) => {
      const isTerminal =
        (flags.output ?? STANDARD_STREAM) === STANDARD_STREAM && process.stdout.isTTY && process.stdout.hasColors();
      convert(input, flags, () => ({
        content: disassemble(readWords(input), {
          ...optionsIn(DISASSEMBLE_OPTIONS, flags),
          rawIds: flags.rawId,
          color: flags.color ?? isTerminal,
        }),
      }));
    });
}

function addAssemble(program: Command): void {
  program
    .command('as')
    .addHelpText('after', examples('as pasted.txt -o kernel.spv'))
    .description('turn a listing in either dialect into a module')
    .argument('<file>', "the listing, or '-' for standard input")
    .option('-o, --output <file>', "the file to write, or '-' for standard output", 'out.spv')
    .addOption(targetOption("gives the version of SPIR-V (default: the listing's, or else 1.6)"))
    .option('--preserve-numeric-ids', 'give %7 the number 7')
    .addOption(formatOption())
    .action((input: string, flags: Common & AssembleOptions) =>
      convert(input, flags, () => {
        const { spirv, diagnostics } = assemble(readText(input), {
          ...optionsIn(ASSEMBLE_OPTIONS, flags),
          fileName: displayName(input),
        });
        return { content: spirv, diagnostics };
      }),
    );
}

function addValidate(program: Command): void {
  program
    .command('val')
    .addHelpText('after', examples('val kernel.spv --target-env vulkan1.2 --scalar-block-layout'))
    .description('check modules against the rules of SPIR-V and Vulkan')
    .argument('<files...>', "the modules, or '-' for standard input")
    .addOption(targetOption("whose rules apply; spv1.x leaves out Vulkan's").default(DEFAULT_TARGET))
    .option('--relax-block-layout', 'a vector need only be aligned as its component is')
    .option('--uniform-buffer-standard-layout', 'uniform buffers may use std430')
    .option('--scalar-block-layout', 'buffers and push constants may use scalar layout')
    .option('--workgroup-scalar-block-layout', 'workgroup blocks may use scalar layout')
    .option('--skip-block-layout', 'do not check the values of offsets and strides')
    .option('--allow-localsizeid', 'LocalSizeId may be used before Vulkan 1.3')
    .option('--allow-offset-texture-operand', 'any texture offset may vary')
    .option('--allow-vulkan-32-bit-bitwise', 'bit fields may have any width')
    .addOption(formatOption())
    .action((inputs: string[], flags: Common & ValidateOptions & { allowLocalsizeid?: boolean }) => {
      const options = { ...optionsIn(VALIDATE_OPTIONS, flags), allowLocalSizeId: flags.allowLocalsizeid };
      finish(
        inputs.flatMap((input) =>
          attempt(input, () => validate(readWords(input), { ...options, fileName: displayName(input) })),
        ),
        flags,
      );
    });
}

function addOptimize(program: Command): void {
  program
    .command('opt')
    .addHelpText('after', examples('opt kernel.spv --spec TILE=16 --strip-debug -o small.spv'))
    .description('make a module smaller, with the same results and interface')
    .argument('<file>', "the module, or '-' for standard input")
    .option('-o, --output <file>', "the file to write, or '-' for standard output", 'out.spv')
    .option('--spec <key=value>', 'freeze a specialisation constant, by id or by name', addSpec)
    .option('--strip-debug', 'remove names, source text and lines')
    .option('-O', 'accepted as by spirv-opt; the passes always run')
    .addOption(targetOption('whose rules the module must keep').default(DEFAULT_TARGET))
    .addOption(formatOption())
    .action((input: string, flags: Common & OptimizeOptions) =>
      convert(input, flags, () => ({ content: optimize(readWords(input), optionsIn(OPTIMIZE_OPTIONS, flags)) })),
    );
}

function addReflect(program: Command): void {
  program
    .command('reflect')
    .addHelpText('after', examples('reflect kernel.spv --format json'))
    .description("describe a module's interface, and what a device needs to load it")
    .argument('<file>', "the module, or '-' for standard input")
    .option('-o, --output <file>', 'the file to write (default: standard output)')
    .option('--spec <key=value>', 'set a specialisation constant, by id or by name', addSpec)
    .addOption(formatOption())
    .action((input: string, { output, format, spec }: Common & { spec?: SpecValues }) =>
      convert(input, { output }, () => {
        const reflection = reflect(readWords(input), { spec });
        return {
          content: format === 'json' ? `${JSON.stringify(reflection, null, 2)}\n` : reflectionTable(reflection),
        };
      }),
    );
}

export function addModuleCommands(program: Command): void {
  for (const add of [addDisassemble, addAssemble, addValidate, addOptimize, addReflect]) add(program);
}
