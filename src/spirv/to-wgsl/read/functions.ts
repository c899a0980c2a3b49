// Reads one function: its parameters, its variables, and then its blocks.
import { type ExecutionModel, Op, StorageClass } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import { isChain, rootOf } from '../../optimize/ir/effects.js';
import { analyseFlow } from '../../optimize/ir/flow.js';
import type { Node, Routine } from '../../optimize/ir/node.js';
import { refuse } from '../../reflect/webgpu/resources.js';
import { Holds } from '../../types.js';
import { dereference, nameOf } from '../tree/expressions.js';
import { Action, type Expression, Procedure, Space, Trait, Variable } from '../tree/nodes.js';
import { assign, forEachExpression, forEachStatement, isOutside } from '../tree/statements.js';
import { pointerTo, type WgslType } from '../tree/types.js';
import { Body } from './body.js';
import { FlowReader } from './flow.js';
import { checkArrays } from './globals.js';
import { readInstruction } from './instructions.js';
import type { Callee, Reader } from './reader.js';
import { PlainMemory } from './references.js';

/** What every browser must take. */
const MOST_PARAMETERS = 255;

/** Whether an operand of an instruction is an argument that the callee takes by value. */
function isValueArgument({ unit, callees }: Reader, { opcode, operands }: Node, at: number): boolean {
  return (
    opcode === Op.FunctionCall &&
    at > 0 &&
    callees.get(operands[0])?.byValue.has(unit.routine(operands[0]).parameters[at - 1].result) === true
  );
}

/**
 * Counts the uses of ids, and gives the pointer parameters that are only read. glslang passes every argument as a pointer
 * to a variable that it makes for the call, and both can go where the callee leaves it alone.
 */
function survey({ reader, useCounts, carriers }: Body, routine: Routine): Set<Id> {
  const { unit, analysed } = reader;
  const isOwnMemory = ({ type }: Node): boolean => analysed.types.get(type).storage === StorageClass.Function;
  const byValue = new Set(routine.parameters.filter(isOwnMemory).map(({ result }) => result));
  const candidates: Id[] = [];
  for (const block of routine.blocks) {
    const stored = new Set<Id>();
    block.forEachNode((node) => {
      const { opcode, ids, operands } = node;
      if (opcode === Op.Store) stored.add(operands[0]);
      for (const at of ids) {
        const id = operands[at];
        useCounts.set(id, (useCounts.get(id) ?? 0) + 1);
        if (isValueArgument(reader, node, at)) {
          if (stored.has(id)) candidates.push(id);
        } else if (byValue.size > 0 && opcode !== Op.Load && !isChain(node) && unit.find(id))
          byValue.delete(rootOf(unit, id).result);
      }
    });
  }
  for (const id of candidates)
    if (
      useCounts.get(id) === 2 &&
      unit.node(id).opcode === Op.Variable &&
      ['', 'param'].includes(analysed.names.of(id))
    )
      carriers.add(id);
  return byValue;
}

function declareParameter(body: Body, procedure: Procedure, { result }: Node, isByValue: boolean): void {
  const { analysed, types, globals, resources } = body.reader;
  const name = analysed.names.of(result) || 'parameter';
  const add = (type: WgslType, wish = name): Expression => {
    const variable = new Variable(wish, type, Space.Local, false);
    procedure.parameters.push({ variable, attributes: '', isUniform: false });
    return nameOf(variable);
  };
  const source = body.typeOf(result);
  const held = source.isPointer ? source.element : source;
  const global =
    held.holds & Holds.Descriptor && !held.isArray
      ? analysed.globals.get(resources.uses.of(result).variable)
      : undefined;
  if (global) {
    const { texture, sampler } = globals.handle(global);
    body.handles.set(result, {
      texture: texture && add(texture.type),
      sampler: sampler && add(sampler.type, texture ? `${name}_sampler` : name),
    });
  } else if (source.storage === StorageClass.Function) {
    const type = types.of(held);
    body.references.set(result, new PlainMemory(isByValue ? add(type) : dereference(add(pointerTo(type)))));
  } else body.values.set(result, add(types.of(source)));
}

function declareVariable(body: Body, node: Node): void {
  const { analysed, types, progress } = body.reader;
  const { result, operands } = node;
  if (!body.useCounts.has(result) || body.carriers.has(result)) return;
  // Its type is read at its first use, which has a line.
  body.unread.set(result, () => {
    const variable = new Variable(analysed.names.of(result), types.of(body.typeOf(result).element), Space.Local, true);
    variable.mayCarry = true;
    checkArrays(variable.type);
    return nameOf(variable);
  });
  progress.reach(node);
  if (operands[1]) body.block.push(assign(body.reference(result).load(body.block), body.value(operands[1])));
}

/** What a call to the function does, as far as its caller can tell. */
function traitsOf({ body }: Procedure): Trait {
  let traits = Trait.None;
  const noteRead = ({ variable }: Expression): void => {
    if (variable && isOutside(variable)) traits |= Trait.Reads;
  };
  forEachStatement(body, ({ action, target, value }) => {
    if (action === Action.Discard) traits |= Trait.Discards | Trait.Writes;
    if (target && isOutside(target.root as Variable)) traits |= Trait.Writes;
    traits |= value?.effects ?? Trait.None;
    forEachExpression(target, noteRead);
    forEachExpression(value, noteRead);
  });
  return traits;
}

export function readFunction(
  reader: Reader,
  routine: Routine,
  name: string,
  stages: ReadonlySet<ExecutionModel>,
): Callee {
  const { unit, analysed, types, progress } = reader;
  progress.reach(routine.header);
  if (routine.blocks.length === 0) refuse(`'${name}' is imported, and WGSL cannot link modules`);
  analyseFlow(unit, routine);
  const body = new Body(reader, stages);
  const procedure = new Procedure(name, types.of(analysed.types.get(routine.header.type)), progress.origin);
  const byValue = survey(body, routine);
  for (const parameter of routine.parameters)
    declareParameter(body, procedure, parameter, byValue.has(parameter.result));
  for (const variable of routine.variables) declareVariable(body, variable);
  new FlowReader(body, routine, procedure.result, (node) => readInstruction(body, node)).read();
  procedure.body = body.block;
  procedure.traits = traitsOf(procedure);
  if (procedure.parameters.length + body.inputs.size > MOST_PARAMETERS)
    refuse(`a function in WGSL cannot have more than ${MOST_PARAMETERS} parameters`, true);
  reader.program.procedures.push(procedure);
  return { procedure, byValue, inputs: body.inputs };
}
