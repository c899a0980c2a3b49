// `spvkit exec`.
import { type Command, Option } from 'commander';
import { check } from '../../../base/checks.js';
import { printable } from '../../../base/format.js';
import { chooseTarget } from '../../../engine/targets/choose.js';
import { ENGINE, withSubgroupSize } from '../../../hosts/vulkan/description/index.js';
import { startDriver } from '../../../hosts/vulkan/index.js';
import { BACKENDS, type Backend, SUBGROUP_SIZES } from '../../../job/options.js';
import { printTo } from '../../node/streams.js';
import { parseThreads } from '../flags.js';
import { EXEC_SUMMARY, examples } from '../program.js';
import { runChild } from './program.js';

interface ExecFlags {
  subgroupSize?: string;
  backend?: Backend;
  threads?: number;
}

const LOADER = 'libvulkan.so.1';

const say = (severity: string, message: string): void =>
  printTo('stderr', `spvkit: ${severity}: ${printable(message)}\n`);

/** The loader is no addon, so opening it always fails. The message tells whether it was found. */
function isLoaderMissing(): boolean {
  try {
    process.dlopen({ exports: {} }, LOADER);
    return false;
  } catch (failure) {
    return /No such file/.test((failure as Error).message);
  }
}

async function exec(sourceFolder: string, program: string, args: string[], flags: ExecFlags): Promise<void> {
  const { subgroupSize, backend, threads } = flags;
  check(program !== '', "the program's name is empty");
  // A backend that cannot run here is refused before the program starts.
  chooseTarget(backend);
  const errors = new Set<string>();
  const driver = await startDriver(sourceFolder, {
    description: subgroupSize ? withSubgroupSize(ENGINE, Number(subgroupSize)) : ENGINE,
    kernelOptions: { backend, threads },
    onError(message) {
      if (!errors.has(message)) say('error', message);
      errors.add(message);
    },
    onDispatched(_, { printed }) {
      for (const text of printed) printTo('stdout', text.endsWith('\n') ? text : `${text}\n`);
    },
  });
  const { status, fault, signal } = await runChild(program, args, { ...process.env, ...driver.environment });
  await driver.close();
  if (fault) say('error', fault);
  // A program may bring its own loader, so one that is missing matters only now.
  else if (!driver.wasUsed && !signal && isLoaderMissing())
    say(
      'note',
      `the program never reached the driver, and Vulkan's loader, ${LOADER}, is not installed (Debian has it in libvulkan1)`,
    );
  process.exitCode = status === 0 && errors.size > 0 ? 1 : status;
  if (signal && signal !== 'SIGQUIT') process.kill(process.pid, signal);
}

/** `sourceFolder` has the C files of the driver's library. */
export function addExecCommand(program: Command, sourceFolder: string): void {
  program
    .enablePositionalOptions()
    .command('exec')
    .description(EXEC_SUMMARY)
    .usage('[options] -- <program> [args...]')
    .argument('<program>', 'a program that uses Vulkan, or one that starts such programs')
    .argument('[args...]', 'its arguments')
    .passThroughOptions()
    .addOption(
      new Option(
        '--subgroup-size <size>',
        'the only subgroup size of the device (default: 32, or 8 to 64 on request)',
      ).choices(SUBGROUP_SIZES.map(String)),
    )
    .addOption(
      new Option('--backend <backend>', 'what the engine compiles to (default: the fastest that works here)').choices(
        BACKENDS,
      ),
    )
    .option('-j, --threads <count>', 'how many threads run workgroups (default: all cores)', parseThreads)
    .addHelpText('after', examples('exec -- ./build/tests', 'exec --subgroup-size 64 -- ctest --test-dir build'))
    .action((name, args, flags) => exec(sourceFolder, name, args, flags));
}
