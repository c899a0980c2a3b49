// The commands that work on a module or its listing: dis, as, val, opt and reflect.

import { type Command, Option } from 'commander';
import { type OptionTable, optionsIn } from '../../../base/option-table.js';
import type {
  AssembleOptions,
  DisassembleOptions,
  OptimizeOptions,
  ReflectOptions,
  reflect,
  ValidateOptions,
  validate,
} from '../../../index.js';
import { DEFAULT_TARGET, ENVIRONMENTS } from '../../../spirv/target.js';
import { DIALECTS } from '../../../spirv/text/dialect.js';
import { displayName, readText, readWords, STANDARD_STREAM } from '../../node/files.js';
import { addSpec, withBindingFlags } from '../flags.js';
import { examples } from '../program.js';
import { formatOption } from '../report.js';
import { tuneForOneFile } from '../tuning.js';
import { attempt, type Common, convert, finish } from './convert.js';
import type { reflectionTable } from './reflection-table.js';

/** What these commands use of each tool. A command loads only its own. */
interface Tools {
  assemble: typeof import('../../../spirv/text/assemble.js');
  disassemble: typeof import('../../../spirv/text/disassemble.js');
  optimize: Pick<typeof import('../../../spirv/optimize/index.js'), 'optimize' | 'OPTIMIZE_OPTIONS'>;
  reflect: { reflect: typeof reflect; reflectionTable: typeof reflectionTable };
  validate: { validate: typeof validate; VALIDATE_OPTIONS: OptionTable<ValidateOptions> };
}

type LoadTool = <Name extends keyof Tools>(name: Name) => Tools[Name];

const targetOption = (description: string): Option =>
  new Option('--target-env <target>', description).choices(Object.keys(ENVIRONMENTS));

const withBinaryOutput = (inputs: readonly string[], { output, format }: Common): Common => ({
  output: output ?? (inputs.length === 1 ? 'out.spv' : undefined),
  format,
});

function addDisassemble(program: Command, load: LoadTool): void {
  program
    .command('dis')
    .addHelpText(
      'after',
      examples('dis kernel.spv', 'dis kernel.spv --dialect glslang -o kernel.txt', 'dis *.spv -o listings/'),
    )
    .description('list modules as text')
    .argument('<files...>', "the modules, or '-' for standard input")
    .option('-o, --output <path>', 'the file to write, or a folder (default: standard output)')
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
    .action((inputs: string[], flags: Common & DisassembleOptions & { rawId?: boolean }) => {
      const { disassemble, DISASSEMBLE_OPTIONS } = load('disassemble');
      const isTerminal =
        (flags.output ?? STANDARD_STREAM) === STANDARD_STREAM && process.stdout.isTTY && process.stdout.hasColors();
      const color = flags.dialect !== 'glslang' && (flags.color ?? isTerminal);
      const heading = (name: string): string => `${flags.dialect === 'glslang' ? '//' : ';'} ${name}\n`;
      convert(
        inputs,
        flags,
        { ending: flags.dialect === 'glslang' ? '.txt' : '.spvasm', heading, isStyled: color },
        (input) => ({
          content: disassemble(readWords(input), {
            ...optionsIn(DISASSEMBLE_OPTIONS, flags),
            rawIds: flags.rawId,
            color,
          }),
        }),
      );
    });
}

function addAssemble(program: Command, load: LoadTool): void {
  program
    .command('as')
    .addHelpText('after', examples('as pasted.txt -o kernel.spv'))
    .description('turn listings in either dialect into modules')
    .argument('<files...>', "the listings, or '-' for standard input")
    .option('-o, --output <path>', "the file to write, '-' for standard output, or a folder (default: out.spv)")
    .addOption(targetOption("gives the version of SPIR-V (default: the listing's, or else 1.6)"))
    .option('--preserve-numeric-ids', 'give %7 the number 7')
    .addOption(formatOption())
    .action((inputs: string[], flags: Common & AssembleOptions) =>
      convert(inputs, withBinaryOutput(inputs, flags), { ending: '.spv' }, (input) => {
        const { assemble, ASSEMBLE_OPTIONS } = load('assemble');
        const { spirv, diagnostics } = assemble(readText(input), {
          ...optionsIn(ASSEMBLE_OPTIONS, flags),
          fileName: displayName(input),
        });
        return { content: spirv, diagnostics };
      }),
    );
}

function addValidate(program: Command, load: LoadTool): void {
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
      const { validate, VALIDATE_OPTIONS } = load('validate');
      const options = { ...optionsIn(VALIDATE_OPTIONS, flags), allowLocalSizeId: flags.allowLocalsizeid };
      finish(
        inputs.flatMap((input) =>
          attempt(input, () => validate(readWords(input), { ...options, fileName: displayName(input) })),
        ),
        flags,
      );
    });
}

function addOptimize(program: Command, load: LoadTool): void {
  program
    .command('opt')
    .addHelpText('after', examples('opt kernel.spv --spec TILE=16 --strip-debug -o small.spv', 'opt *.spv -o small/'))
    .description('make modules smaller, with the same results and interface')
    .argument('<files...>', "the modules, or '-' for standard input")
    .option('-o, --output <path>', "the file to write, '-' for standard output, or a folder (default: out.spv)")
    .option('--spec <key=value>', 'freeze a specialisation constant, by id or by name', addSpec)
    .option('--strip-debug', 'remove names, source text and lines')
    .option('-O', 'accepted as by spirv-opt; the passes always run')
    .addOption(targetOption('whose rules the module must keep').default(DEFAULT_TARGET))
    .addOption(formatOption())
    .action((inputs: string[], flags: Common & OptimizeOptions) => {
      const { optimize, OPTIMIZE_OPTIONS } = load('optimize');
      convert(inputs, withBinaryOutput(inputs, flags), { ending: '.spv' }, (input) => ({
        content: optimize(readWords(input), optionsIn(OPTIMIZE_OPTIONS, flags)),
      }));
    });
}

function addReflect(program: Command, load: LoadTool): void {
  withBindingFlags(program.command('reflect'))
    .addHelpText('after', examples('reflect kernel.spv --format json'))
    .description("describe a module's interface, and what a device needs to load it")
    .argument('<files...>', "the modules, or '-' for standard input")
    .option('-o, --output <path>', 'the file to write, or a folder (default: standard output)')
    .option('--spec <key=value>', 'set a specialisation constant, by id or by name', addSpec)
    .addOption(formatOption())
    .action((inputs: string[], { output, format, ...options }: Common & ReflectOptions) => {
      const { reflect, reflectionTable } = load('reflect');
      const isJson = format === 'json';
      const form = isJson
        ? { ending: '.json', heading: () => '' }
        : { ending: '.txt', heading: (name: string) => `${name}:\n` };
      convert(inputs, { output }, form, (input, isShared) => {
        const reflection = reflect(readWords(input), options);
        if (!isJson) return { content: reflectionTable(reflection) };
        const json = isShared
          ? JSON.stringify({ fileName: displayName(input), ...reflection })
          : JSON.stringify(reflection, null, 2);
        return { content: `${json}\n` };
      });
    });
}

export function addModuleCommands(program: Command, load: LoadTool): void {
  for (const add of [addDisassemble, addAssemble, addValidate, addOptimize, addReflect]) add(program, load);
  program.hook('preAction', (_, { args }) => {
    if (args.length === 1) tuneForOneFile(args[0]);
  });
}
