// Atomics and barriers.
import { ExecutionModel, MemorySemantics, Op, Scope } from '../../../generated/enums.js';
import type { Id } from '../../../module.js';
import type { Node } from '../../../optimize/ir/node.js';
import { refuse } from '../../../reflect/webgpu/resources.js';
import { binary, bitcast, builtin, field, literal } from '../../tree/expressions.js';
import { Action, type Expression } from '../../tree/nodes.js';
import { assign, bind, breakIf, local, loop } from '../../tree/statements.js';
import { BOOL, I32, U32, VOID, type WgslType } from '../../tree/types.js';
import type { Body, Rule, RuleRows } from '../body.js';
import { AtomicMemory } from '../references.js';
import { named, type Operation } from './arithmetic.js';

const ORDERING =
  MemorySemantics.Acquire |
  MemorySemantics.Release |
  MemorySemantics.AcquireRelease |
  MemorySemantics.SequentiallyConsistent;
const BEYOND_WORKGROUP = MemorySemantics.UniformMemory | MemorySemantics.ImageMemory;

function memoryOf(body: Body, { operands: [pointer, , semantics] }: Node): AtomicMemory {
  const flags = body.integer(semantics) ?? 0;
  if (flags & ORDERING && flags & (BEYOND_WORKGROUP | MemorySemantics.WorkgroupMemory))
    refuse('an atomic in WGSL is relaxed, and cannot acquire or release other memory');
  const memory = body.reference(pointer);
  return memory instanceof AtomicMemory
    ? memory
    : refuse('WGSL has atomics only in storage buffers and workgroup memory', true);
}

/** Tries an exchange until it succeeds, or until `givesUp` holds of the value that it found. That value is the result. */
function retry(
  body: Body,
  memory: AtomicMemory,
  seen: Expression,
  expected: Expression,
  wanted: Expression,
  givesUp?: Expression,
): Expression {
  const { pointer, integer, value } = memory;
  const statements = body.nested(() => {
    const outcome = bind(
      body.block,
      builtin('atomicCompareExchangeWeak', VOID, [pointer, expected, wanted]),
      'exchange',
    );
    const exchanged = field(outcome, 'exchanged', BOOL);
    body.block.push(
      assign(seen, field(outcome, 'old_value', integer)),
      breakIf(givesUp ? binary('||', exchanged, givesUp) : exchanged),
    );
  });
  body.block.push(loop(statements));
  return bitcast(seen, value);
}

/** WGSL's exchange may fail for no reason, and SPIR-V's may not. */
const compareExchange: Rule = (body, node) => {
  const memory = memoryOf(body, node);
  const [wanted, expected] = node.operands.slice(4).map(body.value);
  const seen = local(memory.integer, 'seen');
  return retry(body, memory, seen, expected, wanted, binary('!=', seen, expected));
};

/** For an operation that WGSL lacks. */
function update(operation: Operation): Rule {
  return (body, node, type) => {
    const memory = memoryOf(body, node);
    const seen = local(memory.integer, 'seen');
    body.block.push(assign(seen, builtin('atomicLoad', memory.integer, [memory.pointer])));
    const wanted = operation(type, bitcast(seen, type), body.value(node.operands[3]));
    return retry(body, memory, seen, seen, bitcast(wanted, memory.integer));
  };
}

/** One with no operand counts by one. */
function modify(name: string): Rule {
  return (body, node, type) => {
    const { pointer, integer } = memoryOf(body, node);
    const operand = node.operands[3] ? bitcast(body.value(node.operands[3]), integer) : literal(integer, 1);
    return bitcast(builtin(name, integer, [pointer, operand]), type);
  };
}

/** WGSL compares with the sign of the variable. */
function extreme(name: string, sign: WgslType): Rule {
  const [direct, looped] = [modify(name === 'min' ? 'atomicMin' : 'atomicMax'), update(named(name, sign))];
  return (body, node, type) => (type === sign ? direct : looped)(body, node, type);
}

/**
 * WGSL's barriers all wait for the whole workgroup. That is more than a memory barrier or a subgroup's barrier asks for,
 * and so will do, where the analysis of uniformity accepts it.
 */
function barrier(body: Body, node: Node, semantics: Id): undefined {
  if ([...body.stages].some((model) => model !== ExecutionModel.GLCompute))
    refuse('in WGSL, only a compute shader has barriers');
  const { analysed, resources } = body.reader;
  const flags = body.integer(semantics) ?? 0;
  const run = new Set<string>();
  for (
    let i = body.block.length - 1;
    body.block[i]?.action === Action.Evaluate && body.block[i].value?.text.endsWith('Barrier');
    i--
  )
    run.add(body.block[i].value?.text as string);
  const writesImage = (): boolean =>
    [...analysed.globals.values()].some(
      ({ id, type }) => type.opcode === Op.TypeImage && resources.uses.of(id).isWritten,
    );
  const names = [
    ...(flags & MemorySemantics.WorkgroupMemory ? ['workgroupBarrier'] : []),
    ...(flags & MemorySemantics.UniformMemory ? ['storageBarrier'] : []),
    ...(flags & MemorySemantics.ImageMemory && writesImage() ? ['textureBarrier'] : []),
  ];
  if (names.length + run.size === 0 && node.opcode === Op.ControlBarrier) names.push('workgroupBarrier');
  for (const name of names) if (!run.has(name)) body.evaluate(builtin(name, VOID, [], node.place?.origin));
}

const memoryBarrier: Rule = (body, node) => {
  const [scope, semantics] = node.operands;
  const isWide =
    body.integer(scope) !== Scope.Workgroup &&
    body.integer(scope) !== Scope.Subgroup &&
    (body.integer(semantics) ?? 0) & BEYOND_WORKGROUP;
  // Beside a control barrier, it is the usual way to order a workgroup's own accesses.
  if (isWide && !body.neighbours.some(({ opcode }) => opcode === Op.ControlBarrier))
    refuse('WGSL has no memory barrier that reaches other workgroups');
  return barrier(body, node, semantics);
};

// biome-ignore format: a table
export const atomicRules = (): RuleRows => [
  [(body, node) => memoryOf(body, node).load(), Op.AtomicLoad],
  [(body, node) => void memoryOf(body, node).store(body.block, body.value(node.operands[3])), Op.AtomicStore],
  [modify('atomicExchange'), Op.AtomicExchange],
  [compareExchange, Op.AtomicCompareExchange, Op.AtomicCompareExchangeWeak],
  [modify('atomicAdd'), Op.AtomicIAdd, Op.AtomicIIncrement],
  [modify('atomicSub'), Op.AtomicISub, Op.AtomicIDecrement],
  [modify('atomicAnd'), Op.AtomicAnd],
  [modify('atomicOr'), Op.AtomicOr],
  [modify('atomicXor'), Op.AtomicXor],
  [extreme('min', I32), Op.AtomicSMin],
  [extreme('min', U32), Op.AtomicUMin],
  [extreme('max', I32), Op.AtomicSMax],
  [extreme('max', U32), Op.AtomicUMax],
  [update((_, a, b) => binary('+', a, b)), Op.AtomicFAddEXT],
  [update(named('min')), Op.AtomicFMinEXT],
  [update(named('max')), Op.AtomicFMaxEXT],
  [() => refuse('WGSL has no atomics on images; use a storage buffer'), Op.ImageTexelPointer],
  [(body, node) => barrier(body, node, node.operands[2]), Op.ControlBarrier],
  [memoryBarrier, Op.MemoryBarrier],
];
