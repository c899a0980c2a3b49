import { Capability } from '../generated/enums.js';
import type { Module } from '../module.js';
import { settleRevealedConstants } from '../revealed-constants.js';
import { analyseFlow } from './ir/flow.js';
import { loadUnit } from './ir/load.js';
import type { Routine } from './ir/node.js';
import { storeUnit } from './ir/store.js';
import type { Unit } from './ir/unit.js';
import { removeCapabilities } from './passes/capabilities.js';
import { compactIds } from './passes/compact.js';
import { removeDeadBranches } from './passes/dead-branches.js';
import { removeDeadCode } from './passes/dead-code.js';
import { removeDeadGlobals } from './passes/dead-globals.js';
import { flattenSelections } from './passes/flatten.js';
import { hideNegativeIndices } from './passes/indices.js';
import { inlineCalls } from './passes/inline.js';
import { localiseVariables } from './passes/localise.js';
import { mergeBlocks } from './passes/merge-blocks.js';
import { promoteVariables } from './passes/promote.js';
import { splitAggregates } from './passes/split.js';
import { unrollLoops } from './passes/unroll.js';
import { simplifyAlgebra } from './rules/algebra.js';
import { simplifyComposites } from './rules/composites.js';
import { foldConstants } from './rules/constants.js';
import { numberValues } from './rules/numbering.js';
import { removePhis } from './rules/phis.js';
import { applyRules } from './rules/rule.js';

type Pass = (unit: Unit, routine: Routine) => void;

/** Called after each step that leaves a whole module. */
export type Observer = (unit: Unit, step: string) => void;

function simplify(unit: Unit, routine: Routine): void {
  applyRules(unit, routine, [removePhis, foldConstants, simplifyComposites, simplifyAlgebra, numberValues]);
}

const PASSES: readonly Pass[] = [
  splitAggregates,
  promoteVariables,
  simplify,
  removeDeadBranches,
  removeDeadCode,
  flattenSelections,
  mergeBlocks,
  unrollLoops,
];

/** One pass makes work for another, so they go round. The limit keeps the time in step with the size. */
const MOST_ROUNDS = 12;

function shrink(unit: Unit, routine: Routine, observe?: Observer): void {
  for (let step = 0, idle = 0; idle < PASSES.length && step < MOST_ROUNDS * PASSES.length; step++) {
    const { changes } = unit;
    const pass = PASSES[step % PASSES.length];
    pass(unit, routine);
    idle = unit.changes === changes ? idle + 1 : 0;
    if (idle === 0) observe?.(unit, pass.name);
  }
}

const definedRoutines = (unit: Unit): Routine[] => unit.routines.filter(({ blocks }) => blocks.length > 0);

export function optimizeUnit(unit: Unit, observe?: Observer): void {
  // The passes lean on structured control flow, which only shaders have.
  if (unit.outline.capabilities.has(Capability.Shader)) {
    for (const routine of definedRoutines(unit)) analyseFlow(unit, routine);
    inlineCalls(unit, (routine) => shrink(unit, routine, observe));
    observe?.(unit, inlineCalls.name);
    localiseVariables(unit);
    observe?.(unit, localiseVariables.name);
    for (const routine of definedRoutines(unit)) {
      shrink(unit, routine, observe);
      hideNegativeIndices(unit, routine);
    }
  }
  removeDeadGlobals(unit);
  observe?.(unit, removeDeadGlobals.name);
}

/** Takes a valid module, whose instructions it uses up. */
export function optimizeModule(module: Module, observe?: Observer, preservesBindings = false): Module {
  const unit = loadUnit(module);
  unit.preservesBindings = preservesBindings;
  optimizeUnit(unit, observe);
  return settleRevealedConstants(compactIds(removeCapabilities(storeUnit(unit))));
}
