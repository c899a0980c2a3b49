// A pipeline's code on the engine. It is compiled when it is first needed, and shared through the engine's cache.
import { SpvkitError } from '../../../base/error.js';
import { printableLines } from '../../../base/format.js';
import type { EntryInterface } from '../../../compiler/wgsl/interface.js';
import { variantOf } from '../../../engine/kernel.js';
import type { Program } from '../../../engine/runtime/program.js';
import { createCoverage } from '../../../job/coverage/coverage.js';
import type { DispatchOptions } from '../../../job/options.js';
import type { SpecValues } from '../../../spirv/constants.js';
import { sharedRuntime } from '../core/memory.js';
import type { DeviceObject } from '../core/object.js';
import type { ModuleCoverage } from '../coverage/module-coverage.js';
import type { EntryCode } from './shaders.js';

/** So few workgroups without loops are over in a moment. */
const FEW_WORKGROUPS = 2 ** 16;

const unreachable = /* @__PURE__ */ new FinalizationRegistry<Program>((program) => program.release());

export class PipelineKernel {
  /** How a dispatch names each of the entry point's resources. */
  readonly keys: readonly string[];
  #program: Program | undefined;

  constructor(
    private readonly pipeline: DeviceObject,
    { resources }: EntryInterface,
    private readonly code: EntryCode,
    private readonly spec: SpecValues,
    private readonly covered: ModuleCoverage | undefined,
  ) {
    this.keys = resources.map(({ group, binding }) => `${group}.${binding}`);
  }

  private get program(): Program {
    if (this.#program) return this.#program;
    const { code, spec, pipeline } = this;
    const options = pipeline.device.host.settings.kernel;
    // Only the checker asks whether an access has strayed.
    const plain = variantOf({ ...options, spec, robust: !options.check }, code.hasLoops);
    const variant = { ...plain, isCovered: this.covered !== undefined, isKnownValid: true };
    this.#program = sharedRuntime().cache.get(code.spirv, variant).hold();
    unreachable.register(this, this.#program);
    return this.#program;
  }

  compile(): Promise<void> {
    return this.program.ready;
  }

  async dispatch({ groups, bindings, push }: DispatchOptions): Promise<void> {
    const { pipeline } = this;
    const { host, signal } = pipeline.device;
    // WebAssembly can be stopped only from another thread, which is too dear for a dispatch that is sure to be short.
    const isShort = !this.code.hasLoops && groups[0] * groups[1] * groups[2] <= FEW_WORKGROUPS;
    try {
      const { program } = this;
      const { threads } = host.settings.kernel;
      const coverage = this.covered && createCoverage();
      const options = { groups, bindings, push, threads, coverage, signal: isShort ? undefined : signal };
      const { findings, printed } = await sharedRuntime().dispatch(program, options);
      if (coverage) this.covered?.add(coverage);
      if (printed.length > 0) console.log(printableLines(printed.join('\n')));
      host.findings.add(findings, pipeline.label, program.signature.entryPoint);
    } catch (cause) {
      throw new SpvkitError(`a dispatch of ${pipeline.title} failed: ${(cause as Error).message}`, { cause });
    }
  }
}
