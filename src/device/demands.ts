// What a module asks of a device beyond its reflection, for the driver's bundle, which cannot read SPIR-V.
import { check } from '../base/checks.js';
import type { SpecValues } from '../spirv/constants.js';
import {
  Capability,
  ComponentType,
  CooperativeMatrixLayout,
  CooperativeMatrixUse,
  CooperativeVectorMatrixLayout,
  ExecutionModel,
  Op,
} from '../spirv/generated/enums.js';
import type { Instruction, Module } from '../spirv/module.js';
import { Subject } from '../spirv/reflect/subject.js';
import { formatOf } from '../spirv/reflect/types.js';
import { refuseSpecialisedShapes, refuseSpecialisedWorkgroup, refuseWideIndices } from './refusals.js';
import type { Demands, VectorProduct } from './types.js';

function vectorProductOf({ types, constants }: Subject, { opcode, type, operands }: Instruction): VectorProduct {
  const hasBias = opcode === Op.CooperativeVectorMatrixMulAddNV;
  const operand = (index: number): number => constants.integer(operands[index]) ?? 0;
  const [layout, transpose] = hasBias ? [operand(10), operand(11)] : [operand(7), operand(8)];
  const matrix = operand(4);
  const isOptimal = layout >= CooperativeVectorMatrixLayout.InferencingOptimalNV;
  check(
    isOptimal || (matrix !== ComponentType.FloatE4M3NV && matrix !== ComponentType.FloatE5M2NV),
    'a Vulkan device multiplies a cooperative vector by a float8 matrix only in an optimal layout',
  );
  return {
    input: formatOf(types.of(operands[0])),
    inputInterpretation: operand(1),
    matrixInterpretation: matrix,
    biasInterpretation: hasBias ? operand(7) : undefined,
    result: formatOf(types.get(type)),
    transpose: transpose !== 0,
  };
}

function transposesTriples({ types, constants }: Subject, { type, operands }: Instruction): boolean {
  const { isVector, count, width } = types.of(operands[0]).element;
  const isB = constants.integer(types.get(type).instruction.operands[4]) === CooperativeMatrixUse.MatrixBKHR;
  const isRowMajor = constants.integer(operands[1]) === CooperativeMatrixLayout.RowMajorKHR;
  return isVector && count === 3 && width === 32 && isB === isRowMajor;
}

/** It refuses what no device can take. */
export function demandsOf(module: Module, entryPoint: string, spec: SpecValues): Demands {
  const subject = new Subject(module, spec);
  const { types, layouts, outline } = subject;
  refuseSpecialisedShapes(subject);
  for (const entry of outline.entryPoints) {
    if (entry.name !== entryPoint || entry.model !== ExecutionModel.GLCompute) continue;
    refuseSpecialisedWorkgroup(subject, entry);
    refuseWideIndices(subject, entry);
  }
  return {
    vectorProducts: subject
      .withOpcode(Op.CooperativeVectorMatrixMulNV, Op.CooperativeVectorMatrixMulAddNV)
      .map((instruction) => vectorProductOf(subject, instruction)),
    longestVector: types.all.reduce((most, type) => Math.max(most, (type.isVector && layouts.count(type)) || 0), 0),
    transposesTriples: subject.withOpcode(Op.CooperativeMatrixLoadKHR).some((load) => transposesTriples(subject, load)),
    hasSplitBarrier: outline.capabilities.has(Capability.SplitBarrierEXT),
  };
}
