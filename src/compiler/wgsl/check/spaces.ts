// What each address space can hold.
import type { Span } from '../../../base/source.js';
import { StorageClass } from '../../../spirv/generated/enums.js';
import { holds, Trait, type Type, TypeKind } from '../../semantics/types.js';
import type { Expr } from '../syntax/ast.js';
import type { Context } from './context.js';
import { accessMode } from './type-names.js';
import { isPlain, Mode, nameOf, spaceName } from './types.js';

export const isHostShared = (space: StorageClass): boolean =>
  space === StorageClass.StorageBuffer || space === StorageClass.Uniform || space === StorageClass.PushConstant;

/** The mode that `given` names, or else that of the space. -1 after an error. */
export function defaultMode(context: Context, space: StorageClass, given: Expr | undefined): Mode | -1 {
  if (!given) return isHostShared(space) ? Mode.Read : Mode.ReadWrite;
  const mode = accessMode(context, given);
  if (mode === -1 || (space === StorageClass.StorageBuffer && mode !== Mode.Write)) return mode;
  context.error(
    given,
    space === StorageClass.StorageBuffer
      ? "storage cannot be write-only: use 'read_write'"
      : "only the address space 'storage' takes an access mode",
  );
  return -1;
}

const holdsArray = (type: Type): boolean => holds(type, (part) => part.kind === TypeKind.Array);

function obstacle(type: Type, space: StorageClass, mode: Mode): string | false {
  const { traits } = type;
  const isStorage = space === StorageClass.StorageBuffer;
  if (!isPlain(type)) return 'a pointer, a texture or a sampler';
  if (traits & Trait.Atomic && space !== StorageClass.Workgroup && !(isStorage && mode === Mode.ReadWrite))
    return `an atomic${isStorage ? " unless it is 'read_write'" : ''}`;
  if (traits & Trait.Unsized && !isStorage) return 'an array without a length';
  if (traits & Trait.SpecSized && space !== StorageClass.Workgroup) return 'an array whose length is an override';
  if (traits & Trait.Cooperative && space !== StorageClass.Function && space !== StorageClass.Private)
    return 'a subgroup matrix';
  if (traits & Trait.Bool && isHostShared(space)) return "a 'bool'";
  return space === StorageClass.PushConstant && holdsArray(type) && 'an array';
}

export function checkStorable(context: Context, type: Type, space: StorageClass, mode: Mode, span: Span): boolean {
  const problem = obstacle(type, space, mode);
  if (problem)
    context.error(
      span,
      `the address space '${spaceName(space)}' cannot hold '${nameOf(type)}', which is or has ${problem}`,
    );
  return !problem;
}
