// The optional features of WebGPU that a translation needs.
import type { WebGpuLayouts } from '../reflect/webgpu-layouts.js';
import type { WebGpuFeature } from './options.js';
import type { Program } from './tree/nodes.js';

const BY_DIRECTIVE: Readonly<Record<string, WebGpuFeature>> = {
  'enable f16': 'shader-f16',
  'enable subgroups': 'subgroups',
  'enable clip_distances': 'clip-distances',
  'enable dual_source_blending': 'dual-source-blending',
  'enable primitive_index': 'primitive-index',
  'enable chromium_experimental_subgroup_matrix': 'chromium-experimental-subgroup-matrix',
};

/** The formats that every device can store to. */
const CORE_FORMATS = /^(rgba8|rgba16([us]int|float)|r(g|gba)?32)/;

export function featuresOf({ directives }: Program, { bindGroupLayouts }: WebGpuLayouts): WebGpuFeature[] {
  const features = new Set([...directives].flatMap((directive) => BY_DIRECTIVE[directive] ?? []));
  for (const { storageTexture } of bindGroupLayouts.flatMap(({ entries }) => entries)) {
    if (!storageTexture) continue;
    const { format, access } = storageTexture;
    if (format === 'bgra8unorm') features.add('bgra8unorm-storage');
    else if (!CORE_FORMATS.test(format)) features.add('texture-formats-tier1');
    if (access === 'read-write' && !format.startsWith('r32')) features.add('texture-formats-tier2');
  }
  return [...features].sort();
}
