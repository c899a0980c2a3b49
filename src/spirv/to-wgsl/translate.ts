// The steps from a module to its text.

import { check } from '../../base/checks.js';
import { didYouMean } from '../../base/words.js';
import type { Module } from '../module.js';
import { loadUnit } from '../optimize/ir/load.js';
import type { EntryPoint } from '../outline.js';
import { AnalysedModule } from '../reflect/analysed-module.js';
import { layoutsOf } from '../reflect/webgpu/index.js';
import { Resources, refuse, STAGES } from '../reflect/webgpu/resources.js';
import { featuresOf } from './features.js';
import type { ToWgslOptions, Translation, WgslEntryPoint } from './options.js';
import { declareLocals } from './passes/declare.js';
import { inlineTemporaries } from './passes/inline.js';
import { reshapeLoops } from './passes/loops.js';
import { joinComponentStores } from './passes/swizzles.js';
import { type BarrierPolicy, settleUniformity } from './passes/uniformity.js';
import { printProgram } from './print/index.js';
import { readProgram } from './read/index.js';
import { type Progress, Reader } from './read/reader.js';

function chosenEntryPoints({ outline: { entryPoints } }: AnalysedModule, name: string | undefined): EntryPoint[] {
  const chosen = entryPoints.filter((entry) => name === undefined || entry.name === name);
  const names = entryPoints.map((entry) => entry.name);
  check(
    chosen.length > 0 || name === undefined,
    `the module has no entry point '${name}'${didYouMean(name ?? '', names)}`,
  );
  return chosen.length > 0 ? chosen : refuse('the module has no entry point');
}

function barrierPolicy(resources: Resources, progress: Progress): BarrierPolicy {
  return {
    makeReadOnly(buffer, origin) {
      if (buffer.id === 0 || resources.uses.of(buffer.id).isWritten) return false;
      progress.origin = origin;
      progress.warn(
        `'${buffer.name}' is bound as read-only, since WGSL would not otherwise let this barrier depend on it; declare it so`,
      );
      resources.readOnly.add(buffer.id);
      buffer.isMutable = false;
      return true;
    },
    refuse({ root, text }, origin) {
      progress.origin = origin;
      const cause = root ? `'${root.name}'` : `the result of '${text}'`;
      return refuse(
        `WGSL needs every invocation of the workgroup to reach this barrier, and cannot tell that they do: it depends on ${cause}`,
        true,
      );
    },
  };
}

/** Takes a valid module, whose instructions it uses up. Throws a `Refusal`, whose place is then in `progress`. */
export function translate(module: Module, options: ToWgslOptions, progress: Progress): Translation {
  const analysed = new AnalysedModule(module, options.spec ?? {});
  const resources = new Resources(analysed, options, chosenEntryPoints(analysed, options.entryPoint));
  const program = readProgram(new Reader(loadUnit(module), resources, options, progress));
  for (const procedure of program.procedures) {
    joinComponentStores(procedure);
    inlineTemporaries(procedure);
    reshapeLoops(procedure, declareLocals(procedure));
  }
  settleUniformity(program, barrierPolicy(resources, progress));
  const layouts = layoutsOf(resources, (variable) => {
    progress.origin = progress.firstUses.get(variable) ?? progress.origin;
  });
  const { text, names } = printProgram(program);
  const entryPoints = program.procedures
    .filter(({ stage }) => stage)
    .map((procedure, i) => ({
      name: names.get(procedure) as string,
      stage: STAGES[resources.entryPoints[i].model]?.name as WgslEntryPoint['stage'],
    }));
  return { wgsl: text, entryPoints, layouts, features: featuresOf(program, layouts) };
}
