import type { SourceMap } from '../../base/source.js';
import {
  AddressingModel,
  BuiltIn,
  Capability,
  Decoration,
  ExecutionMode,
  MemoryModel,
  Op,
} from '../../spirv/generated/enums.js';
import { pushString } from '../../spirv/literals.js';
import { Instruction, type Module } from '../../spirv/module.js';
import { settleRevealedConstants } from '../../spirv/revealed-constants.js';
import { Version } from '../../spirv/target.js';
import { defaultOf } from '../semantics/constants.js';
import { construct } from '../semantics/operations.js';
import type { EntryPoint, Program } from '../semantics/program.js';
import { vectorOf } from '../semantics/types.js';
import { addMode } from './annotations.js';
import { requireArithmetic } from './capabilities.js';
import { emitSource } from './debug.js';
import { Emitter } from './emitter.js';
import { emitValue } from './expressions.js';
import { emitFunction, functionId } from './functions.js';
import { spreadPrecision } from './precision.js';

function emitEntryPoint(emitter: Emitter, { model, definition, workgroupSize, modes, variables }: EntryPoint): void {
  const id = functionId(emitter, definition);
  const add = (opcode: Op, operands: number[]): void => {
    (opcode === Op.EntryPoint ? emitter.preamble : emitter.modes).push(new Instruction(opcode, 0, 0, operands));
  };
  add(Op.EntryPoint, pushString([model, id], definition.name).concat(emitter.variables.interfaceOf(variables)));
  for (const mode of modes) addMode(emitter, id, typeof mode === 'number' ? [mode] : mode);
  if (emitter.features.wideIndexing) addMode(emitter, id, [ExecutionMode.Shader64BitIndexingEXT]);
  if (workgroupSize.length === 0) return;
  const isSpecialised = workgroupSize.some(({ isSpec }) => isSpec);
  if (isSpecialised && emitter.version >= Version.V1_6) {
    add(Op.ExecutionModeId, [
      id,
      ExecutionMode.LocalSizeId,
      ...workgroupSize.map((size) => emitter.constants.id(size)),
    ]);
    return;
  }
  add(Op.ExecutionMode, [id, ExecutionMode.LocalSize, ...workgroupSize.map((size) => Number(defaultOf(size).bits))]);
  if (!isSpecialised || emitter.hasSizeBuiltIn) return;
  emitter.hasSizeBuiltIn = true;
  emitter.decorate(
    emitValue(emitter, construct(vectorOf(workgroupSize[0].type, 3), workgroupSize)),
    Decoration.BuiltIn,
    BuiltIn.WorkgroupSize,
  );
}

/**
 * With `debugSources`, the module carries the source text and its lines. With `givesPlaces`, each instruction of a
 * statement has that statement's position in its place.
 */
export function emitProgram(
  program: Program,
  version: Version,
  debugSources: SourceMap | null,
  givesPlaces: boolean,
): Module {
  const { features } = program;
  const emitter = new Emitter(version, features, debugSources, givesPlaces);
  for (const needs of features.needs) emitter.need(needs);
  for (const { model } of program.entryPoints) emitter.requirements.addModel(model);
  if (program.entryPoints.length === 0) emitter.require(Capability.Shader);
  emitSource(emitter, program);
  // The workgroup's size must be defined before any matrix type that a workgroup shares.
  for (const size of program.entryPoints.flatMap(({ workgroupSize }) => workgroupSize))
    if (size.isSpec || features.vulkanMemoryModel) emitter.constants.id(size);
  for (const spec of program.specConstants) emitter.constants.id(spec);
  for (const definition of program.functions) emitFunction(emitter, definition);
  for (const variable of program.keptVariables ?? []) {
    variable.isUnused = variable.id === 0;
    emitter.variables.pointer(variable);
  }
  const exact = features.relaxedPrecision
    ? new Set(features.exactConstants.map((each) => emitter.constants.id(each)))
    : null;
  const addressing = features.deviceAddresses ? AddressingModel.PhysicalStorageBuffer64 : AddressingModel.Logical;
  emitter.preamble.push(
    new Instruction(Op.MemoryModel, 0, 0, [
      addressing,
      features.vulkanMemoryModel ? MemoryModel.Vulkan : MemoryModel.GLSL450,
    ]),
  );
  for (const entryPoint of program.entryPoints) emitEntryPoint(emitter, entryPoint);
  requireArithmetic(emitter, emitter.types.declared & (emitter.computesWith | ~emitter.types.stored));
  const module = settleRevealedConstants(emitter.finish());
  return exact ? spreadPrecision(module, exact) : module;
}
