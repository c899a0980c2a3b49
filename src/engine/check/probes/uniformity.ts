// Operands that must be the same throughout a team. A device takes such an operand from any one invocation.
//
// All who reach the instruction write their value to the team's cell, and then compare their own with what is there.
import { Decoration, Op } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import { isChain } from '../../../spirv/optimize/ir/effects.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import { isFloat, Repr, type Value } from '../../ir/nodes.js';
import { offsetOf } from '../../lower/access.js';
import { flatten } from '../../lower/data.js';
import { isInHeap } from '../../lower/heap.js';
import type { Lowering } from '../../lower/lowering.js';
import { Space } from '../../lower/pointer.js';
import { rootName } from './access-paths.js';
import type { Probes } from './probes.js';
import { numberAt, wordsOf } from './shown-numbers.js';
import { ownersOf, type Team, TeamCell } from './teams.js';

interface Operand {
  readonly what: string;
  readonly values: readonly Value[];
  /** The word to underline. */
  readonly name?: string;
  readonly advice?: string;
}

/** By their bits, so that a NaN equals itself. */
function differ({ b }: Lowering, x: Value, y: Value): Value {
  const bitsOf = (value: Value): Value =>
    isFloat(value.repr) ? b.bitcast(value, value.repr === Repr.F64 ? Repr.I64 : Repr.I32) : value;
  return b.ne(bitsOf(x), bitsOf(y));
}

function requireUniform(p: Probes, team: Team, operands: readonly Operand[]): void {
  const { l } = p;
  const { b } = l;
  // A value outside every region is known to be the same in the whole workgroup.
  const doubtful = operands.flatMap(({ values, ...operand }) =>
    values
      .filter(({ region }) => region !== null)
      .map((value) => (value.repr === Repr.Bool ? b.select(value, 1, 0) : value))
      .map((value) => ({ ...operand, value, cell: new TeamCell(l, team, value.repr) })),
  );
  if (doubtful.length === 0) return;
  const winner = new TeamCell(l, team, Repr.I32);
  winner.set(b.invocation);
  for (const { cell, value } of doubtful) cell.set(value);
  winner.sync();
  for (const { what, name, advice, cell, value } of doubtful) {
    const [spot, theirs] = [p.spot({ name }), cell.get()];
    const differs = differ(l, value, theirs);
    const args = (): Value[] => [...wordsOf(l, value, false), ...wordsOf(l, theirs, false), winner.get()];
    b.when(differs, () =>
      p.add(differs, args(), (run, invocation) => {
        if (run.findings.repeats('uniformity', spot)) return;
        const [agent, other] = [run.agent(invocation), run.agent(run.word(4))];
        const message =
          `${what} must be the same throughout a ${team}, ` +
          `but is ${numberAt(run, 0)} in ${agent.name} and ${numberAt(run, 1)} in ${other.name}`;
        run.findings.add('uniformity', { spot, agent, message }, undefined, advice);
      }),
    );
  }
}

function operand(l: Lowering, what: string, id: Id | undefined): Operand {
  return { what, values: id === undefined ? [] : flatten(l, l.typeOf(id), l.get(id)) };
}

function address(l: Lowering, id: Id): Operand[] {
  const pointer = l.pointer(id);
  const [name, { buffer }] = [rootName(l, pointer), pointer.extent];
  return [
    { what: `the number of the buffer behind '${name}'`, values: buffer ? [buffer] : [], name },
    { what: `the byte offset of a matrix in '${name}'`, values: [offsetOf(l, pointer)], name },
  ];
}

function probeTensorTransfer(p: Probes, { ids, operands }: Node): void {
  const { l } = p;
  const view = ids.map((at) => operands[at]).find((id) => l.typeOf(id).opcode === Op.TypeTensorViewNV);
  requireUniform(p, ownersOf(l, l.typeOf(operands[1])), [
    ...address(l, operands[0]),
    operand(l, 'each number of a tensor layout', operands[2]),
    operand(l, 'each number of a tensor view', view),
  ]);
}

const PASSING_ON: readonly Op[] = [Op.Load, Op.CopyObject, Op.SampledImage, Op.Image, Op.ImageTexelPointer];

/** What is decorated `NonUniform`, and the pointers from which it was reached. */
function nonUniformIds({ unit }: Lowering): Set<Id> {
  const marked = new Set<Id>();
  for (const routine of unit.routines)
    routine.forEachNode((node) => {
      if (node.decoration(Decoration.NonUniform)) marked.add(node.result);
    });
  for (const id of marked) {
    const node = unit.node(id);
    if (isChain(node) || PASSING_ON.includes(node.opcode)) marked.add(node.operands[0]);
    if (node.opcode === Op.SampledImage) marked.add(node.operands[1]);
  }
  return marked;
}

const NON_UNIFORM = "an index that differs needs 'nonuniformEXT', which is SPIR-V's decoration NonUniform";

/** Vulkan has such rules for arrays of descriptors, and for arrays among the push constants. */
function probeIndices(p: Probes, { result, operands: [base, ...indices] }: Node): void {
  const { l } = p;
  const pointer = l.pointer(base);
  const { space } = pointer.extent;
  if (space !== Space.Push && (space !== Space.Descriptors || isInHeap(pointer))) return;
  const name = rootName(l, pointer);
  if (space === Space.Descriptors) {
    const isMarked = [result, indices[0]].some((id) => l.memo(nonUniformIds).has(id));
    if (!isMarked && l.typeOf(base).element.isArray)
      requireUniform(p, 'subgroup', [
        { ...operand(l, `the index of '${name}'`, indices[0]), name, advice: NON_UNIFORM },
      ]);
    return;
  }
  let type = l.typeOf(base).element;
  for (const id of indices) {
    if (type.isArray) requireUniform(p, 'workgroup', [operand(l, 'the index of an array of push constants', id)]);
    type = type.part(l.index(id).literal);
  }
}

const WRITE_INVOCATION_AMD = 3;

export function probeUniformity(p: Probes, node: Node): void {
  const { l } = p;
  const { opcode, operands: ids } = node;
  const type = l.unit.types.get(node.type);
  const one = (team: Team, what: string, id: Id): void => requireUniform(p, team, [operand(l, what, id)]);
  const transfer = (team: Team, stride: Id | undefined): void =>
    requireUniform(p, team, [...address(l, ids[0]), operand(l, "a matrix's stride", stride)]);
  // biome-ignore format: a table
  switch (opcode) {
    case Op.AccessChain: case Op.InBoundsAccessChain: probeIndices(p, node); break;
    case Op.GroupNonUniformBroadcast: one('subgroup', "a broadcast's index", ids[2]); break;
    case Op.SubgroupReadInvocationKHR: one('subgroup', "a broadcast's index", ids[1]); break;
    case Op.GroupNonUniformQuadBroadcast: one('quad', "a quad broadcast's index", ids[2]); break;
    case Op.GroupNonUniformRotateKHR: one('subgroup', "a rotation's delta", ids[2]); break;
    case Op.GroupNonUniformInverseBallot: one('subgroup', "each word of an inverse ballot's mask", ids[1]); break;
    case Op.CooperativeMatrixLoadKHR: transfer(ownersOf(l, type), ids[2]); break;
    case Op.CooperativeMatrixStoreKHR: transfer(ownersOf(l, l.typeOf(ids[1])), ids[3]); break;
    case Op.CooperativeMatrixLoadNV: transfer(ownersOf(l, type), ids[1]); break;
    case Op.CooperativeMatrixStoreNV: transfer(ownersOf(l, l.typeOf(ids[1])), ids[2]); break;
    case Op.CooperativeMatrixLoadTensorNV: case Op.CooperativeMatrixStoreTensorNV: probeTensorTransfer(p, node); break;
    case Op.CompositeConstruct: case Op.CompositeConstructReplicateEXT:
      if (type.isCooperativeMatrix) one(ownersOf(l, type), 'the number that fills a matrix', ids[0]);
      break;
    case Op.MatrixTimesScalar:
      if (type.isCooperativeMatrix) one(ownersOf(l, type), 'the number that scales a matrix', ids[1]);
      break;
    case Op.ExtInst:
      if (l.unit.definitions.importedSet(ids[0])?.family !== 'SPV_AMD_shader_ballot' || ids[1] !== WRITE_INVOCATION_AMD) break;
      requireUniform(p, 'subgroup', [operand(l, 'the value to write', ids[3]), operand(l, 'the index to write it at', ids[4])]);
  }
}
