// The capabilities, extensions and versions that the grammar asks for.
import { BuiltIn, Capability, Decoration, GroupOperation, Op, OperandKind } from '../../generated/enums.js';
import { KIND_NAMES } from '../../generated/tables.js';
import { enumerantEntry, type GrammarEntry, instructionEntry, isMask } from '../../grammar.js';
import { enumerantName } from '../../grammar-names.js';
import { Version, versionName } from '../../target.js';
import { capabilityProvisions } from '../../vulkan.js';
import type { Validator } from '../validator.js';

function checkCapabilities(v: Validator, { capabilities }: GrammarEntry, what: string): void {
  if (capabilities.length === 0 || capabilities.some((capability) => v.has(capability))) return;
  const names = capabilities.map((value) => enumerantName(OperandKind.Capability, value));
  v.fail(`${what} needs the capability ${names.join(' or ')}`);
}

const hasExtension = (v: Validator, { extensions }: GrammarEntry): boolean =>
  extensions.some((name) => v.outline.extensions.has(name));

function checkVersion(v: Validator, entry: GrammarEntry, what: string): void {
  const { version, lastVersion, extensions } = entry;
  if (v.version > lastVersion) v.fail(`${what} was removed after SPIR-V ${versionName(lastVersion)}`);
  if (v.version >= version || hasExtension(v, entry)) return;
  const ways = [...(version === Version.Never ? [] : [`SPIR-V ${versionName(version)}`]), ...extensions];
  if (ways.length > 0) v.fail(`${what} needs ${ways.join(' or ')}`);
}

export function checkOpcodeGate(v: Validator, opcode: Op): void {
  const entry = instructionEntry(opcode) as GrammarEntry;
  const isByExtension =
    opcode >= Op.GroupIAddNonUniformAMD && opcode <= Op.GroupSMaxNonUniformAMD && hasExtension(v, entry);
  if (!isByExtension) checkCapabilities(v, entry, 'this instruction');
  // Its capability answers for the version of an instruction that has one.
  if (entry.capabilities.length === 0 || v.version > entry.lastVersion) checkVersion(v, entry, 'this instruction');
}

/** Whether the grammar's capabilities do not apply to an enumerant here. */
function isExempt(v: Validator, kind: OperandKind, value: number): boolean {
  switch (kind) {
    case OperandKind.Capability:
      return true;
    case OperandKind.BuiltIn:
      // Compilers declare these members of gl_PerVertex whether or not a shader uses them.
      return value === BuiltIn.ClipDistance || value === BuiltIn.CullDistance || value === BuiltIn.PointSize;
    case OperandKind.GroupOperation:
      return value <= GroupOperation.ExclusiveScan && v.outline.extensions.has('SPV_AMD_shader_ballot');
    default:
      return false;
  }
}

const NARROW_STORAGE = [
  Capability.StorageBuffer16BitAccess,
  Capability.UniformAndStorageBuffer16BitAccess,
  Capability.StoragePushConstant16,
  Capability.StorageInputOutput16,
];

export const hasNarrowStorage = (v: Validator): boolean => NARROW_STORAGE.some((capability) => v.has(capability));

function checkVulkanCapability(v: Validator, entry: GrammarEntry, what: string): void {
  if (hasExtension(v, entry) || (entry.version <= v.targetVersion && capabilityProvisions(entry.value).length > 0))
    return;
  const way = entry.extensions.length > 0 ? ` without ${entry.extensions.join(' or ')}` : '';
  v.enforceIf(v.target !== 'vulkan1.1spv1.4', () => v.fail(`${v.target} does not have ${what}${way}`));
}

function checkEnumerant(v: Validator, kind: OperandKind, value: number, passed: Set<GrammarEntry>): void {
  const entry = enumerantEntry(kind, value) as GrammarEntry;
  if (passed.has(entry)) return;
  // Marked first, so that one missing capability is one finding.
  passed.add(entry);
  const what = `the ${KIND_NAMES[kind]} ${enumerantName(kind, value)}`;
  if (!isExempt(v, kind, value)) checkCapabilities(v, entry, what);
  checkVersion(v, entry, what);
  if (!v.isVulkan) return;
  if (kind === OperandKind.Capability) checkVulkanCapability(v, entry, what);
  if (kind === OperandKind.Decoration && value === Decoration.FPRoundingMode && !hasNarrowStorage(v))
    v.fail(`${what} needs a capability for 16-bit storage`);
}

export function checkOperandGate(v: Validator, kind: OperandKind, word: number, passed: Set<GrammarEntry>): void {
  if (!isMask(kind)) checkEnumerant(v, kind, word, passed);
  else for (let rest = word; rest !== 0; rest &= rest - 1) checkEnumerant(v, kind, (rest & -rest) >>> 0, passed);
}
