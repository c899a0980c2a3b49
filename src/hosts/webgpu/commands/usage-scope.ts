// Within one dispatch, nothing that a shader can write may be reached in a second way.
import { type Bound, BufferRange } from '../binding/bind-group.js';
import { isWritable, type LayoutEntry } from '../binding/layout-entries.js';
import { fail } from '../core/errors.js';
import type { GPUBuffer } from '../resources/buffer.js';
import { GPUTextureView, rangesOverlap } from '../resources/texture-view.js';

/** A resource in a bind group that the pipeline's layout has. */
export interface Use {
  readonly group: number;
  readonly entry: LayoutEntry;
  readonly bound: Bound;
}

const placeOf = ({ group, entry }: Use): string => `@group(${group}) @binding(${entry.binding})`;

const usageOf = ({ buffer, storageTexture }: LayoutEntry): string =>
  buffer?.type ?? storageTexture?.access ?? 'sampled';

/** A buffer is one subresource, whatever its ranges are. */
function shareSubresource(a: Bound, b: Bound): boolean {
  if (a instanceof BufferRange) return b instanceof BufferRange && a.buffer === b.buffer;
  return a instanceof GPUTextureView && b instanceof GPUTextureView && a.overlaps(b);
}

const shareBytes = (a: Bound, b: Bound): boolean =>
  !(a instanceof BufferRange && b instanceof BufferRange) || rangesOverlap(a.offset, a.size, b.offset, b.size);

export function checkUsageScope(uses: readonly Use[], indirect: GPUBuffer | undefined): void {
  for (const writer of uses) {
    const { entry, bound } = writer;
    if (!isWritable(entry)) continue;
    if (bound instanceof BufferRange && bound.buffer === indirect)
      fail(`${bound.title} is writable at ${placeOf(writer)}, so it cannot also hold the dispatch's size`);
    for (const other of uses) {
      if (other === writer || !shareSubresource(bound, other.bound)) continue;
      const both = `${bound.title} is bound at ${placeOf(writer)} and at ${placeOf(other)}`;
      if (usageOf(other.entry) !== usageOf(entry))
        fail(`${both}, as '${usageOf(entry)}' and as '${usageOf(other.entry)}'; what is writable can have one use`);
      if (entry.visibility & other.entry.visibility && shareBytes(bound, other.bound))
        fail(`${both}; what is writable must not overlap another binding`);
    }
  }
}
