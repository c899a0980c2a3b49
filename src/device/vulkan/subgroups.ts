// Chooses the size of a job's subgroups. Cooperative matrices are spread over whole ones.
import { check } from '../../base/checks.js';
import type { DeviceInfo, Submission } from '../types.js';

export const invocationsOf = ({ entry }: Pick<Submission, 'entry'>): number =>
  (entry.workgroupSize ?? []).reduce((count: number, size) => count * (size ?? 1), 1);

/** Undefined if the device may choose. */
export function chooseSubgroupSize(
  { name, subgroupSize: usual, subgroupSizes }: DeviceInfo,
  submission: Pick<Submission, 'entry' | 'reflection' | 'subgroupSize'>,
): number | undefined {
  const { entry, reflection, subgroupSize: asked } = submission;
  check(
    asked === undefined || subgroupSizes.includes(asked),
    `'${name}' has no subgroups of ${asked} invocations, only of ${subgroupSizes.join(', ')}`,
  );
  if (reflection.cooperativeMatrices.length === 0) return asked;
  const width = entry.workgroupSize?.[0] ?? 1;
  const choices = asked === undefined ? subgroupSizes : [asked];
  const fitting = choices.filter((size) => width % size === 0);
  check(
    fitting.length > 0,
    `cooperative matrices need whole subgroups, but the workgroup's size along x is ${width} and a subgroup of ` +
      `'${name}' has ${choices.join(' or ')} invocations`,
  );
  const invocations = invocationsOf(submission);
  check(
    reflection.cooperativeMatrices.every(({ scope }) => scope !== 'workgroup') ||
      Number.isInteger(Math.log2(invocations)),
    `cooperative matrices of workgroup scope need a workgroup whose size is a power of two, but it is ${invocations}`,
  );
  return fitting.includes(usual) ? usual : fitting.at(-1);
}
