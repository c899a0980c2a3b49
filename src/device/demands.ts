// What a module asks of a device beyond its reflection, for the driver's bundle, which cannot read SPIR-V.

import type { SpecValues } from '../spirv/constants.js';
import { CooperativeMatrixLayout, CooperativeMatrixUse, ExecutionModel, Op } from '../spirv/generated/enums.js';
import type { Instruction, Module } from '../spirv/module.js';
import { AnalysedModule } from '../spirv/reflect/analysed-module.js';
import { vectorProductsOf } from '../spirv/reflect/ml.js';
import { refuseSpecialisedShapes, refuseSpecialisedWorkgroup, refuseWideIndices } from './refusals.js';
import type { Demands } from './types.js';

function transposesTriples({ types, constants }: AnalysedModule, { type, operands }: Instruction): boolean {
  const { isVector, count, width } = types.of(operands[0]).element;
  const isB = constants.integer(types.get(type).instruction.operands[4]) === CooperativeMatrixUse.MatrixBKHR;
  const isRowMajor = constants.integer(operands[1]) === CooperativeMatrixLayout.RowMajorKHR;
  return isVector && count === 3 && width === 32 && isB === isRowMajor;
}

/** It refuses what no device can take. */
export function demandsOf(module: Module, entryPoint: string, spec: SpecValues): Demands {
  const analysed = new AnalysedModule(module, spec);
  const { outline } = analysed;
  refuseSpecialisedShapes(analysed);
  for (const entry of outline.entryPoints) {
    if (entry.name !== entryPoint || entry.model !== ExecutionModel.GLCompute) continue;
    refuseSpecialisedWorkgroup(analysed, entry);
    refuseWideIndices(analysed, entry);
  }
  return {
    vectorProducts: vectorProductsOf(analysed),
    transposesTriples: analysed
      .withOpcode(Op.CooperativeMatrixLoadKHR)
      .some((load) => transposesTriples(analysed, load)),
  };
}
