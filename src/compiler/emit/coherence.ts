import { Scope } from '../../spirv/generated/enums.js';
import { Access } from '../semantics/types.js';

/** Among whom a coherent or volatile access is made available or visible. */
export function coherenceScope(access: Access): Scope {
  if (access & (Access.Coherent | Access.Volatile)) return Scope.QueueFamily;
  if (access & Access.DeviceCoherent) return Scope.Device;
  if (access & Access.QueueFamilyCoherent) return Scope.QueueFamily;
  if (access & Access.ShaderCallCoherent) return Scope.ShaderCallKHR;
  return access & Access.WorkgroupCoherent ? Scope.Workgroup : Scope.Subgroup;
}
