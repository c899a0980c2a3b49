// Gives each variable its place.

import { type NumberFormat, U32, U64 } from '../../base/numeric/formats.js';
import { imageTypeOf } from '../../job/images/images.js';
import type { TensorType } from '../../job/signature.js';
import { isConstant, isVariable } from '../../spirv/definitions.js';
import { BuiltIn, Decoration, Op, OperandKind, StorageClass } from '../../spirv/generated/enums.js';
import { enumerantName } from '../../spirv/grammar-names.js';
import { roundUp } from '../../spirv/layout.js';
import type { Id } from '../../spirv/module.js';
import { isChain } from '../../spirv/optimize/ir/effects.js';
import type { Node } from '../../spirv/optimize/ir/node.js';
import { NO_TYPE, type Type } from '../../spirv/types.js';
import { Frame, Table } from '../memory-map.js';
import { allocateLocal } from './access.js';
import { constantTable } from './constants.js';
import { numbersOf } from './data.js';
import type { Lowering, Rules } from './lowering.js';
import { readNumber, write } from './memory.js';
import { Pointer, Space } from './pointer.js';
import { formatOf } from './type-parts.js';
import { widenedVariables } from './widening.js';
import { builtInWords } from './workgroup.js';

export function heldBy({ unit }: Lowering, { opcode, type, operands }: Node): Type {
  return opcode === Op.Variable ? unit.types.get(type).element : unit.types.get(operands[1] ?? 0);
}

export const initialiserOf = ({ opcode, operands }: Node): Id | undefined => operands[opcode === Op.Variable ? 1 : 2];
const isOwn = ({ opcode, operands: [storage] }: Node): boolean =>
  isVariable(opcode) && (storage === StorageClass.Function || storage === StorageClass.Private);

/** The variables that are only ever given one constant, which is how compilers index a table. All invocations share it. */
function findTables({ unit }: Lowering): Map<Id, Id> {
  const held = new Map<Id, Id | undefined>();
  const roots = new Map<Id, Id>();
  const declare = (node: Node): void => {
    if (!isOwn(node)) return;
    held.set(node.result, initialiserOf(node));
    roots.set(node.result, node.result);
  };
  const use = (node: Node): void => {
    const { opcode, ids, operands } = node;
    declare(node);
    for (const at of ids) {
      const root = roots.get(operands[at]);
      if (!root || (at === 0 && opcode === Op.Load)) continue;
      const isSame = opcode === Op.Store && operands[0] === root && (held.get(root) ?? operands[1]) === operands[1];
      if (at === 0 && isChain(node)) roots.set(node.result, root);
      else held.set(root, isSame ? operands[1] : 0);
    }
  };
  unit.globals.forEach(declare);
  for (const routine of unit.routines) routine.forEachNode(use);
  return new Map(
    [...held].filter((pair): pair is [Id, Id] => Boolean(pair[1]) && isConstant(unit.node(pair[1] as Id).opcode)),
  );
}

function ownVariable(l: Lowering, variable: Node): Pointer {
  const constant = l.memo(findTables).get(variable.result);
  const table = constant && constantTable(l, constant);
  if (table) return new Pointer({ ...table.extent, variable });
  const type = heldBy(l, variable);
  const pointer = allocateLocal(l, l.typeParts.words(type), variable);
  const initial = initialiserOf(variable);
  if (initial) write(l, pointer, type, l.get(initial));
  return pointer;
}

/** The buffer that a descriptor names. */
export function followDescriptor(
  l: Lowering,
  descriptor: Pointer,
  storage: StorageClass | undefined,
  block: Type,
): Pointer {
  const isFixed = storage === StorageClass.Uniform && !l.unit.find(block.id)?.decoration(Decoration.BufferBlock);
  const { variable } = descriptor.extent;
  return new Pointer({
    space: Space.Buffer,
    start: 0,
    size: 0,
    buffer: readNumber(l, descriptor, U32),
    isFixed,
    variable,
  });
}

function tensorType(l: Lowering, { element, instruction }: Type): TensorType {
  const [, rank, shape] = instruction.operands;
  return {
    format: formatOf(element),
    rank: rank && l.integer(rank),
    shape: shape ? numbersOf(l, shape).map(({ literal }) => literal) : undefined,
  };
}

const keyOf = (variable: Node): string =>
  [Decoration.DescriptorSet, Decoration.Binding].map((kind) => variable.decoration(kind)?.operands[2] ?? 0).join('.');

/** Variables that share a binding may see its bytes as different numbers. An untyped one may see them as any. */
function formatsOfBindings(l: Lowering): Map<string, NumberFormat[]> {
  const reached = new Map<string, Set<Type>>();
  for (const variable of l.unit.globals.filter((node) => node.decoration(Decoration.Binding))) {
    const types = reached.get(keyOf(variable)) ?? new Set<Type>();
    reached.set(keyOf(variable), types.add(variable.opcode === Op.Variable ? heldBy(l, variable) : NO_TYPE));
    for (const { isPointer, element, members } of types)
      for (const part of isPointer ? [] : [element, ...members]) types.add(part);
  }
  const formatsIn = (types: Set<Type>): NumberFormat[] =>
    types.has(NO_TYPE) ? [] : [...types].flatMap(({ isPointer, format }) => (isPointer ? U64 : (format ?? [])));
  return new Map([...reached].map(([key, types]) => [key, formatsIn(types)]));
}

function binding(l: Lowering, variable: Node): Pointer {
  const [storage] = variable.operands;
  const builtIn = variable.decoration(Decoration.BuiltIn)?.operands[2];
  if (builtIn === BuiltIn.ResourceHeapEXT) {
    l.plan.usesHeap = true;
    return new Pointer({ space: Space.Descriptors, start: Table.Heap, size: 0, variable });
  }
  if (builtIn === BuiltIn.SamplerHeapEXT) {
    l.plan.usesSamplerHeap = true;
    return new Pointer({ space: Space.Descriptors, start: Table.SamplerHeap, size: 0, variable });
  }
  const type = heldBy(l, variable);
  const { opcode } = type.innermost;
  const isBuffer = storage !== StorageClass.UniformConstant;
  if (opcode === Op.TypeAccelerationStructureKHR) l.refuse('acceleration structures');
  const at = l.plan.inTable(8);
  const key = keyOf(variable);
  l.plan.slots.push({
    variable: variable.result,
    key,
    count: type.isArray ? l.typeParts.count(type) : undefined,
    leastBytes: l.typeParts.layouts.size(type.innermost),
    formats: l.memo(formatsOfBindings).get(key) ?? [],
    tensor: opcode === Op.TypeTensorARM ? tensorType(l, type.innermost) : undefined,
    image: opcode === Op.TypeImage || opcode === Op.TypeSampledImage ? imageTypeOf(type.innermost) : undefined,
    isSampler: opcode === Op.TypeSampler,
    at,
    isWritten: false,
  });
  const descriptors = new Pointer({ space: Space.Descriptors, start: at, size: 0, variable });
  return isBuffer && !type.isArray ? followDescriptor(l, descriptors, storage, type) : descriptors;
}

function pushConstants(l: Lowering, variable: Node): Pointer {
  const bytes = l.typeParts.layouts.size(heldBy(l, variable));
  l.plan.push = { at: l.plan.inTable(bytes), bytes, offsetsRead: new Set() };
  return new Pointer({ space: Space.Push, start: l.plan.push.at, size: bytes, variable });
}

function place(l: Lowering, variable: Node): Pointer {
  const [storage] = variable.operands;
  // biome-ignore format: a table
  switch (storage) {
    case StorageClass.Function: case StorageClass.Private: return ownVariable(l, variable);
    case StorageClass.StorageBuffer: case StorageClass.Uniform: case StorageClass.UniformConstant: return binding(l, variable);
    case StorageClass.PushConstant: return pushConstants(l, variable);
    case StorageClass.Input:
      return l.refuse(`the built-in ${enumerantName(OperandKind.BuiltIn, variable.decoration(Decoration.BuiltIn)?.operands[2] ?? -1)}`);
    default: return l.refuse(`the storage class ${enumerantName(OperandKind.StorageClass, storage)}`);
  }
}

/** Blocks overlap, and other variables follow one another. */
function placeShared(l: Lowering, variables: readonly Node[]): void {
  const start = l.plan.frameBytes;
  const widened = widenedVariables(l, variables);
  let end = 0;
  for (const variable of variables) {
    const type = heldBy(l, variable);
    const offset = l.unit.find(type.id)?.decoration(Decoration.Block) ? 0 : roundUp(end, Frame.Alignment);
    const size = l.typeParts.roundedSize(type);
    const isWidened = widened.has(variable.result);
    l.set(variable.result, new Pointer({ space: Space.Shared, start: start + offset, size, variable, isWidened }));
    end = Math.max(end, offset + (isWidened ? 2 * size : size));
  }
  l.shared = { start: l.plan.zeroedInFrame(end), size: end };
}

/** Places what must exist before the entry point starts. Bindings wait for their first use. */
export function placeGlobals(l: Lowering): void {
  const variables = l.unit.globals.filter(({ opcode }) => isVariable(opcode));
  placeShared(
    l,
    variables.filter(({ operands }) => operands[0] === StorageClass.Workgroup),
  );
  for (const variable of variables) {
    const builtIn = variable.decoration(Decoration.BuiltIn)?.operands[2];
    const values = builtIn === undefined ? undefined : builtInWords(l.b, l.workgroup, builtIn);
    if (values) l.set(variable.result, new Pointer({ space: Space.Input, start: 0, size: 4 * values.length, values }));
    else if (isOwn(variable)) l.lower(variable);
  }
}

export const variableRules = (): Rules => ({
  [Op.Variable]: (l, { node }) => place(l, node),
  [Op.UntypedVariableKHR]: (l, { node }) => place(l, node),
});
