// The Vulkan driver. The build makes it an entry point of its own, which only Node finds.

import { check } from '../../base/checks.js';
import { SpvkitError } from '../../base/error.js';
import type { ProfileFile } from '../../job/profiles/read.js';
import type { DeviceInfo, Submission } from '../types.js';
import { chooseDevice } from './choose.js';
import { profileFileOf } from './describe.js';
import { Images } from './images.js';
import { physicalDevices } from './instance.js';
import { checkLimits } from './limits.js';
import { Memory } from './memory.js';
import { Needs } from './needs.js';
import { OLDEST_VERSION, type PhysicalDevice } from './physical.js';
import { createPipeline } from './pipeline.js';
import { Queue } from './queue.js';
import { Session } from './session.js';

export async function listDevices(): Promise<DeviceInfo[]> {
  return (await physicalDevices()).map(({ info }) => structuredClone(info));
}

async function chosenDevice(choice: Submission['vulkanDevice']): Promise<PhysicalDevice> {
  const devices = await physicalDevices();
  const infos = devices.map(({ info }) => info);
  return devices[chooseDevice(infos, choice).index];
}

export async function describeDevice(choice: Submission['vulkanDevice']): Promise<ProfileFile> {
  const device = await chosenDevice(choice);
  const { name, version } = device.info;
  check(version >= OLDEST_VERSION, `'${name}' has only Vulkan ${version}; 'vulkaninfo --json' can write its profile`);
  return structuredClone(profileFileOf(device));
}

async function dispatch(session: Session, queue: Queue, submission: Submission, needs: Needs): Promise<number> {
  const { vk } = session;
  const { groups, signal, timeoutMs = Number.POSITIVE_INFINITY } = submission;
  const heedSignal = (): void => {
    if (signal?.aborted) throw new SpvkitError('the dispatch was aborted', { cause: signal.reason });
  };
  const heedBoth = (elapsedMs: number): void => {
    heedSignal();
    if (elapsedMs > timeoutMs) throw new SpvkitError(`the dispatch ran past its time limit of ${timeoutMs} ms`);
  };
  heedSignal();
  const memory = new Memory(session, submission);
  const images = new Images(session, submission, memory);
  const bind = createPipeline(session, submission, needs, memory, images);
  await queue.perform((commands) => {
    memory.recordUpload(commands);
    images.recordUpload(commands);
  }, heedSignal);
  await queue.perform((commands) => {
    // Some drivers finish compiling at the first dispatch, which an empty one keeps out of the time.
    bind(commands);
    vk.call('vkCmdDispatch', commands, 0, 0, 0);
  }, heedSignal);
  const dispatchMs = await queue.perform((commands) => {
    bind(commands);
    vk.call('vkCmdDispatch', commands, ...groups);
  }, heedBoth);
  await queue.perform((commands) => {
    memory.recordDownload(commands);
    images.recordDownload(commands);
  }, heedSignal);
  memory.copyOut();
  images.copyOut();
  return dispatchMs;
}

export async function submit(submission: Submission): Promise<number> {
  const device = await chosenDevice(submission.vulkanDevice);
  const needs = new Needs(device, submission);
  checkLimits(device, submission, needs);
  const session = new Session(device, needs);
  let queue: Queue | undefined;
  try {
    queue = new Queue(session);
    return await dispatch(session, queue, submission, needs);
  } finally {
    if (queue) queue.whenIdle(() => session.release());
    else session.release();
  }
}
