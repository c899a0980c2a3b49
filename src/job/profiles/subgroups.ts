// Chooses the size of a job's subgroups. Cooperative matrices are spread over whole ones.
import { check } from '../../base/checks.js';
import type { EntryPointInfo, Reflection } from '../../spirv/reflect/reflection.js';
import type { Profile } from './profile.js';

export interface KernelFacts {
  readonly reflection: Reflection;
  readonly entry: EntryPointInfo;
}

export const invocationsOf = ({ entry }: KernelFacts): number =>
  (entry.workgroupSize ?? []).reduce((count: number, size) => count * (size ?? 1), 1);

export function checkSubgroupSize({ name, subgroupSizes }: Profile, size: number): void {
  check(
    subgroupSizes.includes(size),
    `'${name}' has no subgroups of ${size} invocations, only of ${subgroupSizes.join(', ')}`,
  );
}

/** Undefined if the device may choose. */
export function chooseSubgroupSize(
  profile: Profile,
  kernel: KernelFacts & { readonly subgroupSize?: number },
): number | undefined {
  const { entry, reflection, subgroupSize: asked } = kernel;
  const { name, subgroupSize: usual, subgroupSizes } = profile;
  if (asked !== undefined) checkSubgroupSize(profile, asked);
  if (reflection.cooperativeMatrices.length === 0) return asked;
  const width = entry.workgroupSize?.[0] ?? 1;
  const choices = asked === undefined ? subgroupSizes : [asked];
  const fitting = choices.filter((size) => width % size === 0);
  check(
    fitting.length > 0,
    `cooperative matrices need whole subgroups, but the workgroup's size along x is ${width} and a subgroup of ` +
      `'${name}' has ${choices.join(' or ')} invocations`,
  );
  const invocations = invocationsOf(kernel);
  check(
    reflection.cooperativeMatrices.every(({ scope }) => scope !== 'workgroup') ||
      Number.isInteger(Math.log2(invocations)),
    `cooperative matrices of workgroup scope need a workgroup whose size is a power of two, but it is ${invocations}`,
  );
  return fitting.includes(usual) ? usual : fitting.at(-1);
}
