// Says what a missing barrier is between, and which barrier would do.
import type { Finding } from '../../../engine/check/run/findings.js';
import type { Access } from '../../../engine/check/run/footprint.js';
import { isIgnoredByComment, type Suppression } from '../../../engine/check/run/suppressions.js';
import { Stage } from './dependencies.js';
import { type Hazard, type Side, siteAt } from './history.js';

const NAMES: Readonly<Record<number, readonly [stage: string, access: string]>> = {
  [Stage.Indirect]: ['DRAW_INDIRECT', 'INDIRECT_COMMAND'],
  [Stage.Compute]: ['COMPUTE_SHADER', 'SHADER'],
  [Stage.Transfer]: ['TRANSFER', 'TRANSFER'],
};

const verbOf = ({ touch }: Side): string => (touch.isWrite ? 'write' : 'read');

function locate(side: Side, address: number): Access | undefined {
  const site = siteAt(side, address);
  return site && side.work.footprint?.locate(site);
}

function adviceFor({ earlier, later }: Hazard): string {
  const [source, target] = [earlier, later].map((side) => {
    const [stage, access] = NAMES[side.work.stage];
    return earlier.touch.isWrite ? `${stage} (${access}_${verbOf(side).toUpperCase()})` : stage;
  });
  return `put a pipeline barrier between them, from ${source} to ${target}`;
}

/** `where` names the byte. Undefined if the finding is silenced. */
export function describeHazard(
  hazard: Hazard,
  where: string,
  suppressions: readonly Suppression[],
): Finding | undefined {
  const { earlier, later, address, hasBarrier } = hazard;
  const [first, second] = [earlier, later].map((side) => locate(side, address));
  // A command without a kernel stands for a function, so that a suppression can name it.
  const positions = [first, second].flatMap(
    (access, i) => access?.positions ?? { functionName: [earlier, later][i].work.title },
  );
  if ([isIgnoredByComment, ...suppressions].some((silences) => positions.some((at) => silences('barrier', at))))
    return undefined;
  const subject = second
    ? `this ${verbOf(later)} of ${where}`
    : `the ${verbOf(later)} of ${where} by ${later.work.title}`;
  const reason = hasBarrier ? 'no barrier between them covers it' : 'there is no barrier between them';
  const notes: Finding[] = [...(second?.calls ?? [])];
  if (first)
    notes.push({ severity: 'note', message: `the earlier ${verbOf(earlier)}`, ...first.place }, ...first.calls);
  return {
    severity: 'error',
    kind: 'barrier',
    message: `${subject} races with an earlier ${verbOf(earlier)} by ${earlier.work.title}, as ${reason}`,
    ...second?.place,
    notes: [...notes, { severity: 'note', message: adviceFor(hazard) }],
  };
}
