// The images and texel buffers of a job. Descriptors that are given the same texels in the same shape share one image.
import { check } from '../../base/checks.js';
import type { ImageType, ImageView } from '../../job/images/images.js';
import type { ImageShape } from '../../job/images/layout.js';
import type { ByteRange, Descriptors, Region, Submission } from '../types.js';
import { requireFormat, vulkanFormat } from './formats.js';
import { DeviceImage, imageTypeFor, type Use } from './image.js';
import type { Memory } from './memory.js';
import type { Session } from './session.js';
import { Struct } from './struct.js';

interface Plan {
  readonly offset: number;
  readonly shape: ImageShape;
  readonly uses: Use[];
}

/** The slices that a view takes for layers become the layers of an image of their own. */
function planFor({ offset }: ByteRange, view: ImageView): Plan {
  const { extent, layers, levels, samples, layout, baseLevel, isSliced } = view;
  if (!isSliced) return { offset, shape: { extent, layers, levels, samples }, uses: [] };
  const level = layout.levels[baseLevel];
  const [width, height, depth] = level.extent;
  return {
    offset: offset + level.offset,
    shape: { extent: [width, height, 1], layers: depth, levels: 1, samples },
    uses: [],
  };
}

const isImage = (type: ImageType | undefined): type is ImageType => type !== undefined && type.dimension !== 'buffer';

function plansOf(descriptors: readonly Descriptors[]): Map<Region, Map<string, Plan>> {
  const plans = new Map<Region, Map<string, Plan>>();
  for (const { imageType: type, spans, views } of descriptors) {
    if (!isImage(type)) continue;
    for (const [i, view] of views.entries()) {
      const { region, title } = spans[i];
      const { aspects, bytes, name } = view.format;
      const fresh = planFor(spans[i], view);
      // Only colours can be seen in another format.
      const key = JSON.stringify([
        fresh.offset,
        fresh.shape,
        imageTypeFor(type),
        aspects[0] === 'color' ? bytes : name,
      ]);
      const inRegion = plans.get(region) ?? new Map<string, Plan>();
      const plan = inRegion.get(key) ?? fresh;
      plans.set(region, inRegion.set(key, plan));
      plan.uses.push({ title, type, view });
    }
  }
  return plans;
}

export class Images {
  private readonly all: DeviceImage[] = [];
  private readonly written: DeviceImage[] = [];
  private readonly views = new Map<ImageView, bigint>();

  constructor(
    private readonly session: Session,
    { descriptors, regions: buffers }: Submission,
    private readonly memory: Memory,
  ) {
    for (const [region, plans] of plansOf(descriptors)) {
      for (const { offset, shape, uses } of plans.values()) {
        check(
          !region.isWritten || (plans.size === 1 && !buffers.includes(region)),
          `${uses[0].title} shares memory that the kernel writes with a buffer or with an image of another shape, ` +
            'but on a Vulkan device an image has memory of its own',
        );
        const image = new DeviceImage(session, memory, region.bytes.subarray(offset), shape, uses);
        for (const use of uses) this.views.set(use.view, image.createView(use));
        this.all.push(image);
        if (region.isWritten) this.written.push(image);
      }
    }
  }

  viewOf(view: ImageView): bigint {
    return this.views.get(view) ?? 0n;
  }

  createBufferView({ region, offset, title }: ByteRange, view: ImageView, isStorage: boolean): bigint {
    const { session } = this;
    requireFormat(session.physical, view.format, `a ${isStorage ? 'storage' : 'uniform'} texel buffer`, title);
    check(isStorage || view.swizzle === 'rgba', `${title}: on a Vulkan device, a texel buffer has no 'swizzle'`);
    const info = new Struct('VkBufferViewCreateInfo', {
      buffer: this.memory.bufferOf(region),
      format: vulkanFormat(view.format),
      offset,
      range: view.layout.bytes,
    });
    return session.create('vkCreateBufferView', 'vkDestroyBufferView', info);
  }

  recordUpload(commands: bigint): void {
    for (const image of this.all) image.recordUpload(commands);
  }

  recordDownload(commands: bigint): void {
    for (const image of this.written) image.recordDownload(commands);
  }

  copyOut(): void {
    for (const image of this.written) image.copyOut();
  }
}
