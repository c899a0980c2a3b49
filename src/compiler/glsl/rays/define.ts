// What the functions of ray queries and of hit objects share.

import { Capability, type Op, RayFlags } from '../../../spirv/generated/enums.js';
import { OPACITY_EXTENSION } from '../../../spirv/revealed-constants.js';
import { POISON, uint } from '../../semantics/constants.js';
import { keepInMemory } from '../../semantics/program.js';
import { Address, type Expression, type Needs, Operation } from '../../semantics/tree.js';
import { Trait, type Type } from '../../semantics/types.js';
import { isPlace } from '../check/access.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import { quoted } from '../check/type-names.js';

export const CLUSTERS = ['GL_NV_cluster_acceleration_structure'];
export const SPHERES = ['GL_NV_linear_swept_spheres'];
export const POSITION_FETCH = ['GL_EXT_ray_tracing_position_fetch'];
export const OPACITY = ['GL_EXT_opacity_micromap'];
export const OPACITY_NEEDS: Needs = {
  capabilities: [Capability.RayTracingOpacityMicromapKHR],
  extensions: [OPACITY_EXTENSION],
};

/** The origin, the least distance, the direction and the greatest distance. */
export const RAY = 'f32[3], f32, f32[3], f32';

/**
 * A flag that is written as a number asks as much as its name does. So do computed flags, where the extension is on.
 */
export function checkRayFlags(call: BuiltinCall, index: number): void {
  const flags = call.constant(index);
  if (flags === null ? !call.context.dialect.allows(OPACITY) : !(flags & RayFlags.ForceOpacityMicromap2StateKHR))
    return;
  call.require(OPACITY, `the ray flag ${RayFlags.ForceOpacityMicromap2StateKHR}`);
  call.context.features.needs.push(OPACITY_NEEDS);
}

/** The arguments, with ray queries and hit objects as pointers. */
export function rayOperands(call: BuiltinCall): Expression[] {
  call.context.sideEffects++;
  return call.args.map((arg, i) => {
    if (!(arg.type.traits & Trait.RayState)) return arg;
    if (!isPlace(arg)) return call.fail(i, `this ${quoted(arg.type)} must be a variable`);
    keepInMemory(arg);
    return new Address(arg);
  });
}

export function rayOperation(
  type: Type,
  opcode: Op,
  operands: readonly Expression[],
  needs: Needs | null = null,
): Expression {
  return operands.includes(POISON) ? POISON : new Operation(type, opcode, operands).needing(needs);
}

/** For an instruction whose result is an array, which the function stores to its last argument. */
export function toLastArgument(
  call: BuiltinCall,
  element: Type,
  length: number,
  get: (type: Type) => Expression,
): Expression {
  const last = call.args.length - 1;
  const type = call.context.types.array(element, uint(length));
  return call.args[last].type === type ? call.output(last, get(type)) : call.fail(last, `this must be ${quoted(type)}`);
}
