// What the pipelines of one shader module add to the report.
import { WgslModule } from '../../../compiler/wgsl-module.js';
import { type Coverage, createCoverage } from '../../../job/coverage/coverage.js';
import type { CoverageReport, Place } from './report.js';

/** Every kernel of a valid module, and the functions that nothing calls, as not run. */
function unreached(code: string): Coverage {
  const module = WgslModule.check(code, { debug: true, keepUncalled: true }).module as WgslModule;
  const coverage = createCoverage();
  for (const { name } of module.interface.computeEntryPoints) {
    const { spirv } = module.emit(name);
    if (spirv) coverage.add(spirv);
  }
  return coverage;
}

export class ModuleCoverage {
  private readonly place: Place;

  constructor(
    private readonly report: CoverageReport,
    label: string,
    code: string,
  ) {
    this.place = report.placeOf(label, code);
    this.add(unreached(code));
    report.write();
  }

  add(coverage: Coverage): void {
    this.report.add(this.place, coverage.files());
  }
}
