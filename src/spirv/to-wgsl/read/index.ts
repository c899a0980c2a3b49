// From a module to a tree of WGSL.
import type { ExecutionModel } from '../../generated/enums.js';
import { calleesFirst, functionsNamedBy } from '../../optimize/ir/calls.js';
import type { Routine } from '../../optimize/ir/node.js';
import { refuse } from '../../reflect/webgpu/resources.js';
import { type Program, Space } from '../tree/nodes.js';
import { Body } from './body.js';
import { checkStage, finishEntryPoint } from './entry-point.js';
import { readFunction } from './functions.js';
import { applyRule } from './instructions.js';
import type { Reader } from './reader.js';

/** The stages whose entry points reach each function. `order` has callees first. */
function stagesOf({ unit, resources }: Reader, order: readonly Routine[]): Map<Routine, Set<ExecutionModel>> {
  const stages = new Map(order.map((routine) => [routine, new Set<ExecutionModel>()]));
  for (const entry of resources.entryPoints) stages.get(unit.routine(entry.function))?.add(entry.model);
  for (const caller of order.toReversed())
    for (const callee of functionsNamedBy(unit, caller))
      for (const model of stages.get(caller) ?? []) stages.get(callee)?.add(model);
  return stages;
}

export function readProgram(reader: Reader): Program {
  const { unit, analysed, constants, globals, progress } = reader;
  const { entryPoints } = reader.resources;
  for (const entry of entryPoints) checkStage(reader, entry);
  const roots = new Set(entryPoints.map((entry) => unit.routine(entry.function)));
  const { order, recursive } = calleesFirst(unit, roots);
  if (recursive.size > 0) refuse('WGSL has no recursion');
  const stages = stagesOf(reader, order);
  const called = order.filter((routine) => !roots.has(routine));
  for (const routine of called)
    routine.forEachNode(({ ids, operands }) => {
      for (const at of ids) if (analysed.globals.has(operands[at])) globals.interface.shared.add(operands[at]);
    });
  constants.readOperation = (operation) => {
    const body = new Body(reader, new Set());
    const value = applyRule(body, operation);
    return value && body.block.length === 0 ? value : null;
  };
  constants.declareOverrides();
  for (const routine of called) {
    const callee = readFunction(
      reader,
      routine,
      analysed.names.of(routine.id),
      stages.get(routine) as Set<ExecutionModel>,
    );
    // These are the inputs that are handed down from call to call.
    for (const variable of callee.inputs)
      if (variable.space === Space.Local)
        callee.procedure.parameters.push({ variable, attributes: '', isUniform: false });
    reader.callees.set(routine.id, callee);
  }
  for (const entry of entryPoints) {
    const { procedure, inputs } = readFunction(
      reader,
      unit.routine(entry.function),
      entry.name,
      new Set([entry.model]),
    );
    progress.reach(entry.instruction);
    finishEntryPoint(reader, entry, procedure, inputs);
  }
  return reader.program;
}
