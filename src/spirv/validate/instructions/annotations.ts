// Instructions that speak of the module or of an id. What each decoration means is in `module/decorations.ts`.

import { counted } from '../../../base/words.js';
import { isConstant, isVariable } from '../../definitions.js';
import { AddressingModel, Capability, MemoryModel, Op, OperandKind } from '../../generated/enums.js';
import { readString } from '../../literals.js';
import { Version, versionName } from '../../target.js';
import { takesIds } from '../queries.js';
import type { RuleTable, Validator } from '../validator.js';

function checkMember(v: Validator, i: number): void {
  const { opcode, count } = v.types.get(v.operands[i]);
  if (opcode !== Op.TypeStruct) v.reject(i, 'is not a struct type');
  if (v.operands[i + 1] >= count)
    v.reject(i, `has ${counted(count, 'member')}, so there is no member ${v.operands[i + 1]}`);
}

function checkForm(v: Validator): void {
  const isById = v.opcode === Op.DecorateId || v.opcode === Op.MemberDecorateIdEXT;
  const at = v.opcode === Op.Decorate || v.opcode === Op.DecorateId ? 1 : 2;
  if (takesIds(OperandKind.Decoration, v.operands[at]) !== isById)
    v.fail(
      isById
        ? 'this is only for decorations that take ids'
        : 'a decoration that takes ids needs the form of this instruction for ids',
    );
  if (!isById) return;
  if (v.definition(0).opcode === Op.DecorationGroup) v.reject(0, 'is a group, which cannot have a decoration with ids');
  for (let i = at + 1; i < v.operands.length; i++) {
    const { opcode } = v.definition(i);
    if (!isConstant(opcode) && !isVariable(opcode)) v.reject(i, 'must be a constant or a variable');
    if (v.placeOf(v.definition(i)) > v.placeOf(v.definition(0)))
      v.reject(i, `must be defined before ${v.name(v.operands[0])}`);
  }
}

function checkGroup(v: Validator): void {
  if (v.definition(0).opcode !== Op.DecorationGroup) v.reject(0, 'is not a decoration group');
  const isForMembers = v.opcode === Op.GroupMemberDecorate;
  for (let i = 1; i < v.operands.length; i += isForMembers ? 2 : 1) {
    if (isForMembers) checkMember(v, i);
    else if (v.definition(i).opcode === Op.DecorationGroup)
      v.reject(i, 'is a group, which cannot be the target of another');
  }
}

function checkFile(v: Validator): void {
  const i = v.opcode === Op.Line ? 0 : 2;
  if (i < v.operands.length && v.definition(i).opcode !== Op.String) v.reject(i, 'is not an OpString');
}

const OLDEST_VERSIONS: Readonly<Record<string, Version>> = {
  SPV_KHR_vulkan_memory_model: Version.V1_3,
  SPV_QCOM_cooperative_matrix_conversion: Version.V1_3,
  SPV_KHR_workgroup_memory_explicit_layout: Version.V1_4,
  SPV_KHR_opacity_micromap: Version.V1_4,
  SPV_EXT_mesh_shader: Version.V1_4,
  SPV_NV_shader_invocation_reorder: Version.V1_4,
  SPV_EXT_shader_invocation_reorder: Version.V1_4,
  SPV_NV_cluster_acceleration_structure: Version.V1_4,
  SPV_NV_linear_swept_spheres: Version.V1_4,
  SPV_QCOM_image_processing: Version.V1_4,
  SPV_QCOM_image_processing2: Version.V1_4,
};

function checkExtension(v: Validator): void {
  const name = readString(v.operands, 0);
  if (Object.hasOwn(OLDEST_VERSIONS, name) && v.version < OLDEST_VERSIONS[name])
    v.fail(`this extension needs SPIR-V ${versionName(OLDEST_VERSIONS[name])}`);
}

function checkImport(v: Validator): void {
  const set = v.definitions.importedSet(v.instruction.result) ?? v.fail('this is not a known instruction set');
  if (set.isNonSemantic && v.version < Version.V1_6 && !v.hasExtension('SPV_KHR_non_semantic_info'))
    v.fail('a non-semantic instruction set needs SPIR-V 1.6 or SPV_KHR_non_semantic_info');
}

function checkMemoryModel(v: Validator): void {
  const [addressing, model] = v.operands;
  if (model !== MemoryModel.Vulkan && v.has(Capability.VulkanMemoryModel))
    v.fail('with the capability VulkanMemoryModel, the memory model must be Vulkan');
  if (v.isVulkan && addressing !== AddressingModel.Logical && addressing !== AddressingModel.PhysicalStorageBuffer64)
    v.fail('Vulkan takes only the addressing models Logical and PhysicalStorageBuffer64');
}

function checkBindlessMode(v: Validator): void {
  if (v.operands[0] !== Capability.BindlessTextureNV || !v.claim('bindless')) return;
  if (!v.module.instructions.some(({ opcode }) => opcode === Op.SamplerImageAddressingModeNV))
    v.fail('this capability needs an OpSamplerImageAddressingModeNV');
}

function checkBindlessWidth(v: Validator): void {
  if (v.operands[0] !== 32 && v.operands[0] !== 64) v.fail('the width must be 32 or 64');
}

export const annotationRules = (): RuleTable => [
  [(v) => checkMember(v, 0), Op.MemberName, Op.MemberDecorate, Op.MemberDecorateString, Op.MemberDecorateIdEXT],
  [checkForm, Op.Decorate, Op.DecorateId, Op.MemberDecorate, Op.MemberDecorateIdEXT],
  [checkGroup, Op.GroupDecorate, Op.GroupMemberDecorate],
  [checkFile, Op.Line, Op.Source],
  [checkExtension, Op.Extension],
  [checkImport, Op.ExtInstImport],
  [checkMemoryModel, Op.MemoryModel],
  [checkBindlessMode, Op.Capability],
  [checkBindlessWidth, Op.SamplerImageAddressingModeNV],
];
