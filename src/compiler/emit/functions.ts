import { Op, StorageClass } from '../../spirv/generated/enums.js';
import { type Id, Instruction } from '../../spirv/module.js';
import { Direction, type FunctionDefinition, type Parameter } from '../semantics/program.js';
import { Trait, type Type, TypeKind, VOID } from '../semantics/types.js';
import { annotate } from './annotations.js';
import { markPosition } from './debug.js';
import type { Emitter } from './emitter.js';
import { emitStatements } from './statements.js';

export function functionId(emitter: Emitter, definition: FunctionDefinition): Id {
  definition.id ||= emitter.newId();
  return definition.id;
}

/**
 * An array of resources and a ray query cannot be copied, and an atomic needs the pointer to its image. But a pointer
 * into a heap has no type, so a shader with heaps passes a single descriptor as a value.
 */
export function isPassedByPointer(type: Type, emitter?: Emitter): boolean {
  if (!(type.traits & Trait.Opaque)) return false;
  if (type.kind === TypeKind.Array || type.traits & Trait.RayState) return true;
  return (type.id < 0 || type.kind === TypeKind.Intrinsic) && !emitter?.features.descriptorHeap;
}

const isPointer = (emitter: Emitter, { direction, variable }: Parameter): boolean =>
  direction !== Direction.In || isPassedByPointer(variable.type, emitter);

function parameterType(emitter: Emitter, parameter: Parameter): Id {
  const { type, storage } = parameter.variable;
  emitter.computesWith |= type.traits;
  const id = emitter.types.id(type);
  return isPointer(emitter, parameter) ? emitter.types.pointer(storage, id) : id;
}

function bindParameter(emitter: Emitter, parameter: Parameter, id: Id): void {
  const { variable } = parameter;
  emitter.name(id, variable.name);
  if (isPointer(emitter, parameter) || variable.type.kind === TypeKind.Reference) {
    emitter.variables.markAliasing(id, variable.type, variable.access, isPointer(emitter, parameter));
  }
  if (variable.needsMemory && !isPointer(emitter, parameter) && variable.storage === StorageClass.Function) {
    emitter.effect(Op.Store, [emitter.variables.pointer(variable), id]);
  } else {
    variable.needsMemory &&= isPointer(emitter, parameter);
    variable.id = id;
  }
  if (variable.decorations) annotate(emitter, id, variable.decorations);
}

export function emitFunction(emitter: Emitter, definition: FunctionDefinition): void {
  const { parameters, result } = definition;
  const id = functionId(emitter, definition);
  const resultType = emitter.types.id(result);
  const parameterTypes = parameters.map((parameter) => parameterType(emitter, parameter));
  const type = emitter.types.other(Op.TypeFunction, [resultType, ...parameterTypes]);
  emitter.computesWith |= result.traits;
  emitter.name(id, definition.symbol ?? definition.name);
  if (definition.decorations) annotate(emitter, id, definition.decorations);
  markPosition(emitter, definition.at);
  emitter.code.push(new Instruction(Op.Function, resultType, id, [definition.control, type], emitter.place));
  const ids = parameterTypes.map((parameter) => emitter.value(Op.FunctionParameter, parameter, []));
  emitter.startBody();
  for (let i = 0; i < parameters.length; i++) bindParameter(emitter, parameters[i], ids[i]);
  emitStatements(emitter, definition.body ?? []);
  if (emitter.block !== 0) {
    if (result === VOID) emitter.terminate(Op.Return, []);
    else emitter.terminate(Op.ReturnValue, [emitter.value(Op.Undef, resultType, [])]);
  }
  emitter.endFunction();
}
