// Holds the resources of a shader against a layout, and makes the layout of `layout: 'auto'`.
import type { EntryInterface, ResourceInterface, ResourceType } from '../../../compiler/wgsl/interface.js';
import { roundUp } from '../../../spirv/layout.js';
import { KINDS, type LayoutEntry, readLayoutEntry } from '../binding/layout-entries.js';
import { checkPipelineLayout, GroupLayout, type PipelineLayout } from '../binding/layouts.js';
import { ShaderStage } from '../core/constants.js';
import { fail } from '../core/errors.js';
import type { DeviceObject } from '../core/object.js';
import { checkAbility, type Format } from '../resources/formats.js';
import type { Sampling } from './samplings.js';

const ACCESSES: Readonly<Record<string, GPUStorageTextureAccess>> = {
  read: 'read-only',
  write: 'write-only',
  read_write: 'read-write',
};

/**
 * For each type of texel in WGSL, the sample types that it can be given. The specification also lets `f32` have 'depth',
 * but its conformance suite and Dawn refuse that.
 */
const SAMPLE_TYPES: Readonly<Record<string, readonly GPUTextureSampleType[]>> = {
  f32: ['unfilterable-float', 'float'],
  i32: ['sint'],
  u32: ['uint'],
  depth: ['depth'],
};

/** The least that a layout must say for a variable. */
function layoutFor(type: ResourceType, isSampled: boolean): Partial<GPUBindGroupLayoutEntry> {
  switch (type.kind) {
    case 'buffer': {
      const storage = type.access === 'read' ? 'read-only-storage' : 'storage';
      return { buffer: { type: type.space === 'uniform' ? 'uniform' : storage, minBindingSize: type.leastBytes } };
    }
    case 'sampler':
      return { sampler: { type: type.isComparison ? 'comparison' : 'filtering' } };
    case 'texture': {
      const sampleType = isSampled && type.texel === 'f32' ? 'float' : SAMPLE_TYPES[type.texel][0];
      return { texture: { sampleType, viewDimension: type.dimension, multisampled: type.isMultisampled } };
    }
    case 'storageTexture': {
      const format = type.format as Format;
      return { storageTexture: { access: ACCESSES[type.access], format, viewDimension: type.dimension } };
    }
    case 'externalTexture':
      return { externalTexture: {} };
  }
}

export function automaticLayout(
  pipeline: DeviceObject,
  { resources, immediates }: EntryInterface,
  samplings: readonly Sampling[],
): PipelineLayout {
  const { device } = pipeline;
  const lists: LayoutEntry[][] = [];
  for (const { name, group, binding, type } of resources) {
    device.checkLimit('maxBindGroups', group + 1, `with '${name}', the number of bind groups`);
    if (type.kind === 'storageTexture') checkAbility(device, type.format as Format, 'exist');
    const isSampled = samplings.some(([texture]) => texture === name);
    lists[group] ??= [];
    lists[group].push(
      readLayoutEntry(device, { binding, visibility: ShaderStage.COMPUTE, ...layoutFor(type, isSampled) }),
    );
  }
  const groups = Array.from(lists, (entries) => entries && new GroupLayout(entries, pipeline));
  for (const group of groups) group?.check(device);
  const layout = { groups, immediateSize: roundUp(immediates?.bytes ?? 0, 4) };
  checkPipelineLayout(device, layout);
  return layout;
}

/** Whether a member of a layout may have another value than the one that the variable asks for. */
function isAlsoGood(member: string, given: unknown, wanted: unknown, type: ResourceType): boolean {
  if (member === 'minBindingSize') return given === 0 || (given as number) > (wanted as number);
  if (type.kind === 'texture' && member === 'sampleType')
    return SAMPLE_TYPES[type.texel].includes(given as GPUTextureSampleType);
  return (given === 'non-filtering' && wanted === 'filtering') || (given === 'read-write' && wanted === 'write-only');
}

function entryFor({ groups }: PipelineLayout, { name, group, binding, type }: ResourceInterface): LayoutEntry {
  const refuse = (why: string): never => fail(`'${name}' is at @group(${group}) @binding(${binding}), where ${why}`);
  const entry = groups[group]?.entries.find((each) => each.binding === binding) ?? refuse('the layout has no entry');
  if (!(entry.visibility & ShaderStage.COMPUTE)) refuse("the layout's visibility lacks GPUShaderStage.COMPUTE");
  const given: Record<string, unknown> =
    (entry[type.kind] as Record<string, unknown> | undefined) ??
    refuse(`the layout has '${KINDS.find((kind) => entry[kind])}' and needs '${type.kind}'`);
  for (const [member, wanted] of Object.entries(layoutFor(type, false)[type.kind] ?? {}))
    if (given[member] !== wanted && !isAlsoGood(member, given[member], wanted, type))
      refuse(`the layout's ${member} is '${given[member]}' and must be '${wanted}'`);
  return entry;
}

export function checkShaderBindings(
  layout: PipelineLayout,
  { resources, immediates }: EntryInterface,
  samplings: readonly Sampling[],
): void {
  const entries = new Map(resources.map((resource) => [resource.name, entryFor(layout, resource)]));
  for (const [texture, sampler] of samplings) {
    const { sampleType = 'float' } = entries.get(texture)?.texture ?? {};
    if (entries.get(sampler)?.sampler?.type === 'filtering' && sampleType !== 'float')
      fail(
        `'${texture}' has the sampleType '${sampleType}', so '${sampler}' needs a layout with the type 'non-filtering'`,
      );
  }
  if (immediates && immediates.bytes > layout.immediateSize)
    fail(`the shader has ${immediates.bytes} bytes of immediates, but the layout's size is ${layout.immediateSize}`);
}
