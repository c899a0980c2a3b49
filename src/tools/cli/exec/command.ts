// `spvkit exec`.
import { type Command, Option } from 'commander';
import { BACKENDS, SUBGROUP_SIZES } from '../../../job/options.js';
import { coverageOption, withCheckerFlags } from '../checking.js';
import { parseThreads } from '../flags.js';
import { profileOption } from '../profile.js';
import { EXEC_SUMMARY, examples } from '../program.js';
import { formatOption } from '../report.js';
import { DEFAULT_FINDINGS_FILE, exec } from './perform.js';

/** `sourceFolder` has the C files of the driver's library. */
export function addExecCommand(program: Command, sourceFolder: string): void {
  const command = program
    .enablePositionalOptions()
    .command('exec')
    .description(EXEC_SUMMARY)
    .usage('[options] -- <program> [args...]')
    .argument('<program>', 'a program that uses Vulkan, or one that starts such programs')
    .argument('[args...]', 'its arguments')
    .passThroughOptions()
    .addOption(profileOption('be this GPU, and refuse what it lacks'))
    .addOption(
      new Option(
        '--subgroup-size <size>',
        'the only subgroup size of the device (default: 32, or 8 to 64 on request)',
      ).choices(SUBGROUP_SIZES.map(String)),
    );
  withCheckerFlags(command)
    .addOption(formatOption())
    .addOption(
      new Option('-o, --output <file>', `where the JSON goes (default: ${DEFAULT_FINDINGS_FILE})`).implies({
        format: 'json',
      }),
    )
    .option('--save <folder>', "save each dispatch that has a new finding there, with a line of 'spvkit run'")
    .addOption(coverageOption())
    .addOption(
      new Option('--backend <backend>', 'what the engine compiles to (default: the fastest that works here)').choices(
        BACKENDS,
      ),
    )
    .option('-j, --threads <count>', 'how many threads run workgroups (default: all cores)', parseThreads)
    .addHelpText(
      'after',
      examples(
        'exec -- ./build/tests',
        'exec --check --profile amd -- ctest --test-dir build',
        'exec --coverage lcov.info -- ./build/tests',
      ),
    )
    .action((name, args, flags) => exec(sourceFolder, name, args, flags));
}
