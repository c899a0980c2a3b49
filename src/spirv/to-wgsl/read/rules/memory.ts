// Pointers, loads, stores and calls.
import { Op } from '../../../generated/enums.js';
import type { Id } from '../../../module.js';
import { rootOf } from '../../../optimize/ir/effects.js';
import { refuse } from '../../../reflect/webgpu/resources.js';
import { Holds } from '../../../types.js';
import { addressOf, builtin, call, literal, nameOf } from '../../tree/expressions.js';
import { Action, type Expression, Form, Space, Statement } from '../../tree/nodes.js';
import { I32, U32, VOID } from '../../tree/types.js';
import type { Body, Rule, RuleRows } from '../body.js';
import type { Callee } from '../reader.js';
import { expressionOf, PlainMemory, type Reference } from '../references.js';

function isHandle(body: Body, id: Id): boolean {
  const type = body.typeOf(id);
  return ((type.isPointer ? type.element : type).holds & Holds.Descriptor) !== 0;
}

const chain: Rule = (body, { result, operands: [base, ...indices] }) => {
  const { analysed, globals, resources } = body.reader;
  const follow = (start: Reference, path: readonly Id[]): unknown =>
    body.references.set(
      result,
      path.reduce((whole, index) => whole.part(body.value(index)), start),
    );
  const count = analysed.globals.has(base) && indices.length > 0 ? resources.lengthOf(body.global(base)) : undefined;
  if (count) {
    const [array, index] = [body.global(base), body.value(indices[0])];
    const select = (element: number): unknown =>
      isHandle(body, base)
        ? body.handles.set(result, globals.handle(array, element))
        : follow(globals.reference(array, element), indices.slice(1));
    const choose = (element: number, use: () => void): void => {
      select(element);
      use();
    };
    if (index.number === undefined && count > 1) body.choices.set(result, { index, count, choose });
    else select(Math.min((index.number ?? 0) >>> 0, count - 1));
  } else if (isHandle(body, base)) body.handles.set(result, body.handle(base));
  else follow(body.reference(base), indices);
};

const load: Rule = (body, { result, operands: [pointer] }) => {
  if (!isHandle(body, pointer)) return body.reference(pointer).load(body.block);
  body.handles.set(result, body.handle(pointer));
  return undefined;
};

const store: Rule = (body, { operands: [pointer, value] }) => {
  if (body.carriers.has(pointer)) body.references.set(pointer, new PlainMemory(body.value(value)));
  else body.reference(pointer).store(body.block, body.value(value));
};

const copyMemory: Rule = (body, { operands: [target, source] }) => {
  body.reference(target).store(body.block, body.bind(body.reference(source).load(body.block)));
};

const copyObject: Rule = (body, node, type) => (type === VOID ? chain(body, node, type) : body.value(node.operands[0]));

const arrayLength: Rule = (body, { operands: [block, member] }) =>
  builtin('arrayLength', U32, [addressOf(expressionOf(body.reference(block).part(literal(I32, member))))]);

/** The pointers that a call passes must lead to whole variables, and to different ones. */
function pointerArgument(body: Body, id: Id, roots: Set<Id>): Expression {
  const pointer = addressOf(expressionOf(body.reference(id)));
  const { result } = rootOf(body.reader.unit, id);
  if (roots.has(result)) refuse('WGSL does not let two arguments point to one variable', true);
  if (pointer.form !== Form.Name && pointer.operands[0].form !== Form.Name)
    refuse('WGSL cannot pass a pointer to a part of a variable', true);
  roots.add(result);
  return pointer;
}

const callFunction: Rule = (body, { operands: [id, ...given] }, type) => {
  const { unit, callees } = body.reader;
  const { procedure, byValue, inputs } = callees.get(id) as Callee;
  const { parameters } = unit.routine(id);
  const roots = new Set<Id>();
  const operands = given.flatMap((argument, i): Expression | Expression[] => {
    if (isHandle(body, argument)) {
      const { texture = [], sampler = [] } = body.handle(argument);
      return [texture, sampler].flat();
    }
    if (byValue.has(parameters[i].result)) return body.bind(body.reference(argument).load(body.block));
    return body.typeOf(argument).isPointer ? pointerArgument(body, argument, roots) : body.value(argument);
  });
  for (const input of inputs) {
    body.inputs.add(input);
    if (input.space === Space.Local) operands.push(nameOf(input));
  }
  return type === VOID ? body.evaluate(call(procedure, type, operands)) : call(procedure, type, operands);
};

const demote: Rule = (body) => {
  body.block.push(new Statement(Action.Discard));
};

export const memoryRules = (): RuleRows => [
  [chain, Op.AccessChain, Op.InBoundsAccessChain],
  [load, Op.Load],
  [store, Op.Store],
  [copyMemory, Op.CopyMemory],
  [copyObject, Op.CopyObject],
  [arrayLength, Op.ArrayLength],
  [callFunction, Op.FunctionCall],
  [demote, Op.DemoteToHelperInvocation],
];
