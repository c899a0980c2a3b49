// Only the capabilities named here are ever removed, since the grammar does not hold every reason to need one.

import { Capability, Op, OperandKind } from '../../generated/enums.js';
import { enumerantEntry, type GrammarEntry } from '../../grammar.js';
import { readString } from '../../literals.js';
import { Instruction, type Module } from '../../module.js';
import { withImplied } from '../../outline.js';
import { Requirements } from '../../requirements.js';

const INT16 = `${Op.TypeInt} 16`;
const FLOAT16 = `${Op.TypeFloat} 16`;
const INT8 = `${Op.TypeInt} 8`;

/** Each is needed while the module has one of these types, or an instruction or an enumerant that asks for it. */
// biome-ignore format: a table
const REMOVABLE: readonly (readonly [readonly string[], readonly Capability[]])[] = [
  [[`${Op.TypeInt} 64`], [Capability.Int64, Capability.Int64Atomics]],
  [[`${Op.TypeFloat} 64`], [Capability.Float64]],
  [[INT16], [Capability.Int16]],
  [[FLOAT16], [Capability.Float16]],
  [[INT8], [Capability.Int8, Capability.StorageBuffer8BitAccess, Capability.UniformAndStorageBuffer8BitAccess,
    Capability.StoragePushConstant8]],
  [[INT16, FLOAT16], [Capability.StorageBuffer16BitAccess, Capability.UniformAndStorageBuffer16BitAccess,
    Capability.StoragePushConstant16]],
  [[], [
    Capability.GroupNonUniformVote, Capability.GroupNonUniformArithmetic, Capability.GroupNonUniformBallot,
    Capability.GroupNonUniformShuffle, Capability.GroupNonUniformShuffleRelative, Capability.GroupNonUniformClustered,
    Capability.GroupNonUniformQuad, Capability.ImageQuery, Capability.DerivativeControl,
    Capability.DemoteToHelperInvocation, Capability.ShaderClockKHR, Capability.CooperativeMatrixKHR,
    Capability.CooperativeMatrixPerElementOperationsEXT, Capability.CooperativeMatrixReductionsEXT,
    Capability.ReplicatedCompositesEXT,
  ]],
];

const entryOf = (capability: Capability): GrammarEntry =>
  enumerantEntry(OperandKind.Capability, capability) as GrammarEntry;

/** Removes the capabilities that nothing needs any more, and the extensions that only they needed. */
export function removeCapabilities(module: Module): Module {
  const isCapability = ({ opcode }: Instruction): boolean => opcode === Op.Capability;
  const rest = module.instructions.filter((instruction) => !isCapability(instruction));
  const declared: Capability[] = module.instructions.filter(isCapability).map(({ operands }) => operands[0]);
  const used = [...new Requirements(module.version).entriesIn(rest)];
  const asked = new Set(used.flatMap(({ capabilities }) => capabilities));
  const isNumber = ({ opcode }: Instruction): boolean => opcode === Op.TypeInt || opcode === Op.TypeFloat;
  const types = new Set(rest.filter(isNumber).map(({ opcode, operands }) => `${opcode} ${operands[0]}`));
  const unneeded = new Set(
    REMOVABLE.flatMap(([reasons, capabilities]) =>
      reasons.some((type) => types.has(type)) ? [] : capabilities.filter((capability) => !asked.has(capability)),
    ),
  );
  const removed = declared.filter((capability) => unneeded.has(capability));
  // What a removed one implied may still be needed.
  const implied = removed.flatMap((capability) => entryOf(capability).capabilities);
  const kept = [...new Set([...declared, ...implied.filter((capability) => capability !== Capability.Shader)])].filter(
    (capability) => !unneeded.has(capability),
  );
  const enabled = withImplied(kept);
  const extensions = new Set(removed.flatMap((capability) => entryOf(capability).extensions));
  for (const entry of [...used, ...[...enabled].map(entryOf)])
    for (const name of entry.extensions) extensions.delete(name);
  if (implied.includes(Capability.Shader) && !enabled.has(Capability.Shader)) kept.push(Capability.Shader);
  const instructions = kept
    .map((capability) => new Instruction(Op.Capability, 0, 0, [capability]))
    .concat(rest.filter(({ opcode, operands }) => opcode !== Op.Extension || !extensions.has(readString(operands, 0))));
  return { ...module, instructions };
}
