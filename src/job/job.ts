// A job is one dispatch as its caller asked for it. It is read and checked at the call, so that the caller is then free
// to change the options, and nothing has been touched if it is refused.
import { type DispatchOptions, groupsOf } from './options.js';
import { type Pushed, packPush } from './push.js';
import { type Bound, bindHeap, bindSamplerHeap, bindSlots } from './resources.js';
import type { Signature } from './signature.js';

export interface Job extends Pick<DispatchOptions, 'groups' | 'threads' | 'timeoutMs' | 'signal' | 'onProgress'> {
  /** The id of the first workgroup, for a kernel that was compiled to take one. */
  readonly baseGroup?: readonly number[];
  /** The resources of each of the signature's slots. */
  readonly slots: readonly (readonly Bound[])[];
  readonly heap: readonly (Bound | undefined)[];
  readonly samplerHeap: readonly (Bound | undefined)[];
  readonly push: Pushed;
  /** All of the above. */
  readonly resources: readonly Bound[];
  /** If only some workgroups run: the turn of the first, and that after the last. */
  readonly range?: readonly [first: number, end: number];
}

export function readJob(signature: Signature, options: DispatchOptions): Job {
  const { threads, timeoutMs, signal, onProgress } = options;
  const groups = groupsOf(options);
  const slots = bindSlots(signature, options.bindings);
  const heap = bindHeap(signature, options.resourceHeap);
  const samplerHeap = bindSamplerHeap(signature, options.samplerHeap);
  const push = packPush(signature, options.push);
  const resources: Bound[] = [];
  for (const list of [...slots, heap, samplerHeap]) for (const resource of list) if (resource) resources.push(resource);
  for (const { resource } of push.buffers) resources.push(resource);
  return { groups, threads, timeoutMs, signal, onProgress, slots, heap, samplerHeap, push, resources };
}
