// What a dispatch must stage. A traced kernel keeps the reads that nothing depends on, so it can reach more than the plain
// one. The caller need not give those resources, and what is read from a missing one is undefined.
import type { DispatchOptions } from '../../job/options.js';
import type { Signature } from '../../job/signature.js';
import type { Plan } from '../lower/plan.js';
import type { Program } from './program.js';

export type Reach = Pick<Plan, 'slots' | 'usesAddresses' | 'needsStates'>;

export function widerReach({ plan }: Program, { plan: wider }: Program): Reach {
  const others = wider.slots.filter(({ variable }) => plan.slots.every((slot) => slot.variable !== variable));
  return {
    slots: [...plan.slots, ...others.map((slot) => ({ ...slot, isOptional: true }))],
    usesAddresses: plan.usesAddresses || wider.usesAddresses,
    needsStates: plan.needsStates || wider.needsStates,
  };
}

/** It takes what only the wider kernel uses, where the options have that. */
export function widerSignature(
  own: Signature,
  wider: Signature,
  { slots }: Reach,
  options: DispatchOptions,
): Signature {
  const { push, resourceHeap, samplerHeap } = options;
  const bytes = Math.min(wider.push?.bytes ?? 0, ArrayBuffer.isView(push) ? push.byteLength : Infinity);
  return {
    ...own,
    slots,
    push: own.push ?? (push && bytes > 0 ? { bytes, offsetsRead: new Set() } : null),
    usesHeap: own.usesHeap || (wider.usesHeap && resourceHeap !== undefined),
    usesSamplerHeap: own.usesSamplerHeap || (wider.usesSamplerHeap && samplerHeap !== undefined),
  };
}
