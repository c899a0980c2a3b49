// The layouts of bind groups and of pipelines.
import type { Device } from '../core/device.js';
import { atBinding, checkMultiple, fail } from '../core/errors.js';
import { instance, sequence, uint32 } from '../core/idl.js';
import { DeviceObject } from '../core/object.js';
import { checkLayoutEntry, checkSlotLimits, type LayoutEntry, readLayoutEntry } from './layout-entries.js';

/** What makes two bind group layouts interchangeable. */
export class GroupLayout {
  /** In the order of their bindings, which is that of the dynamic offsets. */
  readonly entries: readonly LayoutEntry[];
  readonly dynamicCount: number;
  private readonly text: string;

  constructor(
    entries: readonly LayoutEntry[],
    /** The pipeline that it was made for by `layout: 'auto'`. No other can use it. */
    readonly pipeline?: DeviceObject,
  ) {
    this.entries = entries.toSorted((a, b) => a.binding - b.binding);
    this.dynamicCount = entries.filter(({ buffer }) => buffer?.hasDynamicOffset).length;
    this.text = pipeline ? '' : JSON.stringify(this.entries);
  }

  indexOf(binding: number): number {
    return this.entries.findIndex((entry) => entry.binding === binding);
  }

  hasSameEntries(other: GroupLayout): boolean {
    return (this.text || JSON.stringify(this.entries)) === (other.text || JSON.stringify(other.entries));
  }

  check(device: Device): void {
    for (const [i, entry] of this.entries.entries()) {
      if (entry.binding === this.entries[i - 1]?.binding) fail(`two entries have the binding ${entry.binding}`);
      atBinding(entry.binding, () => checkLayoutEntry(device, entry));
    }
    checkSlotLimits(device, this.entries);
  }
}

export interface PipelineLayout {
  /** A group without entries need not be bound, and is left out. */
  readonly groups: readonly (GroupLayout | undefined)[];
  readonly immediateSize: number;
}

export function checkPipelineLayout(device: Device, { groups, immediateSize }: PipelineLayout): void {
  device.checkLimit('maxBindGroups', groups.length, 'the number of bind groups');
  checkSlotLimits(
    device,
    groups.flatMap((group) => group?.entries ?? []),
  );
  device.checkLimit('maxImmediateSize', immediateSize, 'the size of the immediate data');
  checkMultiple(immediateSize, 4, 'the size of the immediate data');
}

export class GPUBindGroupLayout extends DeviceObject implements globalThis.GPUBindGroupLayout {
  declare readonly __brand: 'GPUBindGroupLayout';
  group = undefined as unknown as GroupLayout;

  /** `make` gives what it stands for, or fails. */
  constructor(device: Device, call: string, descriptor: GPUObjectDescriptorBase, make: () => GroupLayout) {
    super(device, 'bind group layout', descriptor);
    this.initialise(call, () => {
      this.group = make();
    });
  }
}

export function createBindGroupLayout(device: Device, descriptor: GPUBindGroupLayoutDescriptor): GPUBindGroupLayout {
  const group = new GroupLayout(sequence(descriptor.entries, 'entries').map((each) => readLayoutEntry(device, each)));
  return new GPUBindGroupLayout(device, 'createBindGroupLayout', descriptor, () => {
    group.check(device);
    return group;
  });
}

export class GPUPipelineLayout extends DeviceObject implements globalThis.GPUPipelineLayout, PipelineLayout {
  declare readonly __brand: 'GPUPipelineLayout';
  readonly groups: readonly (GroupLayout | undefined)[];
  readonly immediateSize: number;

  constructor(device: Device, descriptor: GPUPipelineLayoutDescriptor) {
    super(device, 'pipeline layout', descriptor);
    const layouts = sequence(descriptor.bindGroupLayouts, 'bindGroupLayouts').map(
      (layout) => layout && instance(layout, GPUBindGroupLayout, 'bindGroupLayouts'),
    );
    this.groups = layouts.map((layout) => (layout?.group?.entries.length ? layout.group : undefined));
    this.immediateSize = uint32(descriptor.immediateSize ?? 0, 'immediateSize');
    this.initialise('createPipelineLayout', () => {
      for (const layout of layouts) layout?.checkUsableWith(device);
      for (const [i, group] of this.groups.entries())
        if (group?.pipeline)
          fail(`the layout of group ${i} is the automatic one of ${group.pipeline.title}; use createBindGroupLayout`);
      checkPipelineLayout(device, this);
    });
  }
}
