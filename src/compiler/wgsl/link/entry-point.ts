// A SPIR-V entry point takes and returns nothing, so each gets a function that prepares memory and then calls the
// user's.

import {
  BuiltIn,
  ExecutionMode,
  ExecutionModel,
  MemorySemantics,
  StorageClass,
} from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { uint } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { construct, extract } from '../../semantics/operations.js';
import {
  type EntryPoint,
  FunctionDefinition,
  type Statement,
  StatementKind,
  type Variable,
} from '../../semantics/program.js';
import { Assign, Call, type Expression, once } from '../../semantics/tree.js';
import { TypeKind, U32, VOID } from '../../semantics/types.js';
import { barrier } from '../builtins/memory.js';
import { type Context, Stage } from '../check/context.js';
import type { UserFunction } from '../check/functions.js';
import type { Global } from '../check/globals.js';
import { PortVariables } from './ports.js';
import { Zeroing } from './zeroing.js';

/** With those that their initialisers use, each after its own. */
function globalsOf(context: Context, owner: UserFunction): Global[] {
  const reached = new Set(owner.usage.globals);
  for (const global of reached) for (const used of global.usage.globals) reached.add(used);
  return [...context.globals.values()].filter((global) => reached.has(global));
}

function clearWorkgroup(
  context: Context,
  owner: UserFunction,
  shared: readonly Variable[],
  ports: PortVariables,
): Statement[] {
  // The engine clears whole ranges at once. Some GPUs lack the feature for that, so a module for any device has loops.
  if (context.options.isForWebGpu) {
    for (const variable of shared) variable.initializer = uint(0);
    return [];
  }
  const at = owner.declaration.start;
  const invocations = owner.workgroupSize.reduce<Expression>(
    (product, size) => componentwise(Operator.Multiply, product, convert(size, U32)),
    uint(1),
  );
  const zeroing = new Zeroing(ports.builtInInput(BuiltIn.LocalInvocationIndex, U32), invocations, at);
  for (const { type, reference } of shared) zeroing.clear(type, () => reference);
  return [
    ...zeroing.statements,
    { kind: StatementKind.Evaluate, at, value: barrier(context, MemorySemantics.WorkgroupMemory) },
  ];
}

export function makeEntryPoint(context: Context, owner: UserFunction): EntryPoint {
  const { declaration, stage, inputs, outputs, parameterTypes, result, workgroupSize } = owner;
  const { name, start: at } = declaration;
  const ports = new PortVariables(context, owner);
  const globals = globalsOf(context, owner);
  const variables = globals.flatMap(({ variable }) => variable ?? []);
  const shared = variables.filter(({ storage }) => storage === StorageClass.Workgroup);
  const operands = inputs.map((own, i) =>
    parameterTypes[i].kind === TypeKind.Struct
      ? construct(
          parameterTypes[i],
          own.map((port) => ports.read(port)),
        )
      : ports.read(own[0]),
  );
  const call = once(new Call(result, owner.definition, operands));
  const writes = outputs.map((port, i) => ports.write(port, result.kind === TypeKind.Struct ? extract(call, i) : call));
  if (stage === Stage.Vertex) writes.push(ports.writePointSize());
  const evaluate = (value: Expression): Statement => ({ kind: StatementKind.Evaluate, at, value });
  const preparation = [
    ...globals.flatMap(({ startUp }) => (startUp ? evaluate(startUp) : [])),
    ...(shared.length > 0 ? clearWorkgroup(context, owner, shared, ports) : []),
  ];
  const { printingId } = context;
  if (printingId) {
    variables.push(printingId);
    preparation.push(evaluate(new Assign(printingId.type, printingId.reference, ports.invocationId())));
  }
  let { definition } = owner;
  if (preparation.length + operands.length + writes.length > 0) {
    definition = new FunctionDefinition(name, VOID, [], at);
    definition.body = [...preparation, ...[call, ...writes].map(evaluate)];
    definition.callees.set(owner.definition, at);
  }
  return {
    model:
      stage === Stage.Vertex
        ? ExecutionModel.Vertex
        : stage === Stage.Fragment
          ? ExecutionModel.Fragment
          : ExecutionModel.GLCompute,
    definition,
    workgroupSize,
    modes: stage === Stage.Fragment ? [ExecutionMode.OriginUpperLeft, ...outputs.flatMap(({ modes }) => modes)] : [],
    variables: [...ports.variables, ...variables],
  };
}
