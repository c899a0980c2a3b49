// `spvkit exec --coverage`.
import type { Pipeline } from '../../../hosts/vulkan/commands/pipelines.js';
import { type Coverage, createCoverage } from '../../../job/coverage/coverage.js';
import type { Output } from '../../node/writing.js';
import type { RunReport } from './report.js';

export class RunCoverage {
  /** Each dispatch adds all the lines of its module. */
  readonly counts: Coverage = createCoverage();
  /** By hash: the words of a module that has yet to run, or else null. */
  private readonly modules = new Map<string, Uint32Array | null>();

  constructor(private readonly path: string) {}

  addPipeline({ module }: Pipeline): void {
    if (!this.modules.has(module.hash)) this.modules.set(module.hash, module.spirv);
  }

  addDispatch({ module }: Pipeline): void {
    this.modules.set(module.hash, null);
  }

  /** At the end. An empty file would look like a result, so that is an error. */
  outputs(report: RunReport): Output[] {
    for (const spirv of this.modules.values()) if (spirv) this.counts.add(spirv);
    const lcov = this.counts.toLcov();
    if (lcov !== '') return [[this.path, lcov]];
    const reason = this.modules.size > 0 ? 'no module has lines; compile them with -g' : 'the program made no pipeline';
    report.addError(`'--coverage' has nothing to write, as ${reason}`);
    return [];
  }
}
