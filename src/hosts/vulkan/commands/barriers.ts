// Each command ends before the next begins, and an image has one layout, so barriers matter only to a checked run. That
// tells each queue's history of them, and of the bytes that each command touches.
import type { Footprint } from '../../../engine/check/run/footprint.js';
import { readSuppressions, type Suppression } from '../../../engine/check/run/suppressions.js';
import { type Barrier, type Dependency, dependencyOf, type Masks, Stage } from '../checks/dependencies.js';
import { describeHazard } from '../checks/hazards.js';
import { History, type Touch, type Work } from '../checks/history.js';
import type { Chain, Commands, VkDependencyInfo } from '../generated/api.js';
import type { Client } from './client.js';
import type { Handlers } from './handlers.js';
import { Resource } from './memory.js';
import type { Pipeline } from './pipelines.js';
import type { VulkanEvent } from './synchronisation.js';

/** A barrier on some memory, or on all. */
interface Scoped extends Partial<Masks> {
  readonly buffer?: Resource;
  readonly image?: Resource;
  readonly tensor?: Resource;
  readonly offset?: number;
  readonly size?: number;
}

type BarrierInfo = VkDependencyInfo | Omit<Commands['vkCmdPipelineBarrier'], 'dependencyFlags'>;

/** A transfer with more runs of bytes than this gets one map of them. */
const MOST_RUNS = 16;

/** A barrier on a part of an image counts for the whole. */
function dependencyIn(barrier: Scoped): Dependency {
  const bytes = (barrier.buffer ?? barrier.image ?? barrier.tensor)?.bytes(barrier.offset, barrier.size);
  return dependencyOf(barrier as Masks, bytes?.byteOffset, bytes && bytes.byteOffset + bytes.length);
}

const onTensors = ({ VkTensorMemoryBarrierARM: one, VkTensorDependencyInfoARM: list }: Chain): Scoped[] =>
  [one ?? [], list?.pTensorMemoryBarriers ?? []].flat();

/** The first version has one pair of stage masks, which orders commands even with no barriers. */
function barrierIn(info: BarrierInfo): Barrier {
  const { pMemoryBarriers, pBufferMemoryBarriers, pImageMemoryBarriers } = info;
  const barriers: Scoped[] = [...pMemoryBarriers, ...pBufferMemoryBarriers, ...pImageMemoryBarriers];
  if ('pNext' in info) return [...barriers, ...onTensors(info.pNext)].map(dependencyIn);
  const { srcStageMask, dstStageMask } = info;
  return [{}, ...barriers].map((own) => dependencyIn({ ...own, srcStageMask, dstStageMask }));
}

function nameByte({ handles }: Client, address: number): string {
  for (const object of handles.all) {
    const offset = object instanceof Resource ? object.offsetOf(address) : undefined;
    if (offset !== undefined) return `byte ${offset} of ${(object as Resource).title}`;
  }
  return 'a byte';
}

/** The runs are all reads, or all writes. */
function condensed(runs: readonly Touch[]): readonly Touch[] {
  if (runs.length <= MOST_RUNS) return runs;
  const start = runs.reduce((least, run) => Math.min(least, run.start), Infinity);
  const end = runs.reduce((most, run) => Math.max(most, run.end), 0);
  const marks = new Uint8Array(end - start);
  for (const run of runs) marks.fill(1, run.start - start, run.end - start);
  return [{ ...runs[0], start, end, marks }];
}

/** For one queue. */
export class BarrierChecker {
  readonly history = new History();
  /** The time in the history when the host last learnt that any work was over. It may know of all up to then. */
  seenByHost = 0;
  private readonly eventTimes = new WeakMap<VulkanEvent, number>();
  private readonly suppressions: readonly Suppression[];
  /** Of the command that is running. */
  private runs: [reads: Touch[], writes: Touch[]] = [[], []];
  private dispatched: { readonly pipeline: Pipeline; readonly footprint: Footprint } | undefined;

  constructor(private readonly client: Client) {
    this.suppressions = readSuppressions(client.settings.options.suppressions ?? '');
  }

  /** The bytes are a view of the engine's memory. */
  touch({ byteOffset: start, length }: Uint8Array, isWrite: boolean): void {
    const runs = this.runs[Number(isWrite)];
    const joined = runs.at(-1)?.end === start ? runs.pop() : undefined;
    if (joined || length > 0) runs.push({ start: joined?.start ?? start, end: start + length, isWrite });
  }

  addDispatch(pipeline: Pipeline, footprint: Footprint): void {
    this.dispatched = { pipeline, footprint };
  }

  endCommand(name: string): void {
    const { client, dispatched, suppressions } = this;
    const works: Work[] = [];
    const touches = this.runs.flatMap(condensed);
    const stage = name === 'vkCmdDispatchIndirect' ? Stage.Indirect : Stage.Transfer;
    if (touches.length > 0) works.push({ title: name, stage, touches });
    if (dispatched) {
      const { pipeline, footprint } = dispatched;
      const marked = footprint.touched.map((touch) => ({ ...touch, end: touch.start + touch.marks.length }));
      works.push({ title: pipeline.title, stage: Stage.Compute, touches: marked, footprint });
    }
    if (works.length === 0) return;
    [this.runs, this.dispatched] = [[[], []], undefined];
    const hazards = this.history.add(works);
    const findings = hazards.flatMap((own) => describeHazard(own, nameByte(client, own.address), suppressions) ?? []);
    const silenced = Number(findings.length < hazards.length);
    if (hazards.length > 0) client.settings.onHazards(dispatched?.pipeline, { findings, silenced });
  }

  setEvent(event: VulkanEvent): void {
    this.eventTimes.set(event, this.history.time);
  }

  /** If the host has set an event, it may first have waited for any work that it has seen. */
  waitForEvents(events: readonly VulkanEvent[], info: BarrierInfo): void {
    const { history, eventTimes } = this;
    if (events.some(({ isSetByHost }) => isSetByHost)) history.forget(this.seenByHost);
    history.addBarrier(barrierIn(info), Math.max(...events.map((event) => eventTimes.get(event) ?? 0)));
  }
}

export const barrierCommands: Handlers = {
  vkCmdPipelineBarrier: (args, { barriers }) => barriers?.history.addBarrier(barrierIn(args)),
  vkCmdPipelineBarrier2: ({ pDependencyInfo }, { barriers }) =>
    barriers?.history.addBarrier(barrierIn(pDependencyInfo)),
};
