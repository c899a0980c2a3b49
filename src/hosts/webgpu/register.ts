// `spvkit/webgpu/register`: sets `navigator.gpu` and the globals, and fails the run if the checker finds an error.
import { check } from '../../base/checks.js';
import { SpvkitError } from '../../base/error.js';
import { counted } from '../../base/words.js';
import { formatFinding, type PipelineFinding } from '../findings.js';
import { globals } from './globals.js';
import { GPU } from './gpu.js';

const scope = globalThis as { navigator?: object; afterEach?: (hook: () => Promise<void>) => void };
const environment = globalThis.process?.env ?? {};

function flagsOfEnvironment(): string[] {
  const isChecked = environment.SPVKIT_CHECK || '0';
  check(isChecked === '0' || isChecked === '1', `SPVKIT_CHECK must be 0 or 1, not '${isChecked}'`);
  const words = environment.SPVKIT_WEBGPU?.match(/(?:[^\s,"]|"[^"]*")+/g) ?? [];
  const flags = words.map((word) => word.replaceAll('"', ''));
  const path = environment.SPVKIT_COVERAGE;
  check(path !== '0' && path !== '1', `SPVKIT_COVERAGE must name a file, such as lcov.info, not '${path}'`);
  return [...(isChecked === '1' ? ['check'] : []), ...flags, ...(path ? [`coverage=${path}`] : [])];
}

/** A test runner keeps its tests in workers or sandboxes, whose exit status nobody reads. So a test must fail. */
function failOnErrors({ host: { findings, unfinished } }: GPU): void {
  const failureOf = (errors: PipelineFinding[]): Error => new SpvkitError(errors.map(formatFinding).join(''));
  if (typeof scope.afterEach === 'function') {
    const errors: PipelineFinding[] = [];
    findings.onError = (error) => errors.push(error);
    scope.afterEach(async () => {
      await Promise.all(unfinished);
      if (errors.length > 0) throw failureOf(errors.splice(0));
    });
  } else if (environment.VITEST) {
    // Without its globals there is no hook in reach, but Vitest fails a run that has an unhandled rejection.
    findings.onError = (error) => void Promise.reject(failureOf([error]));
  }
  globalThis.process?.once?.('exit', (status) => {
    if (findings.errorCount === 0) return;
    console.error(`spvkit: the checker found ${counted(findings.errorCount, 'error')}`);
    process.exitCode = status || 1;
  });
}

/** Nothing of the user's can catch a wrong setting, so it ends the process as a wrong flag would. */
function gpuOfEnvironment(): GPU {
  try {
    return new GPU(flagsOfEnvironment());
  } catch (failure) {
    const isInTest = typeof scope.afterEach === 'function' || environment.VITEST;
    if (!(failure instanceof SpvkitError) || isInTest || !globalThis.process?.exit) throw failure;
    console.error(`spvkit: error: ${failure.message}`);
    process.exit(2);
  }
}

const gpu = gpuOfEnvironment();
Object.assign(globalThis, globals);
// Node 20 has none. Libraries take any navigator to have these two, as that of later versions does.
scope.navigator ??= {
  userAgent: `Node.js/${Number.parseInt(process.versions.node, 10)}`,
  hardwareConcurrency: process.getBuiltinModule?.('os').availableParallelism() ?? 1,
};
Object.defineProperty(scope.navigator, 'gpu', { value: gpu, configurable: true, enumerable: true, writable: true });
if (gpu.host.settings.kernel.check) failOnErrors(gpu);
