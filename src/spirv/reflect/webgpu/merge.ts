// A render pipeline has one layout for both its stages, which GLSL keeps in two modules.
import { check } from '../../../base/checks.js';
import type { LayoutEntry, WebGpuLayouts } from '../webgpu-layouts.js';

/** A texture that one stage samples must be filterable, and a sampler that one stage cannot let filter must not. */
const STRICTER: Readonly<Record<string, string>> = { 'unfilterable-float': 'float', filtering: 'non-filtering' };

const resourceOf = ({ binding: _binding, visibility: _visibility, ...resource }: LayoutEntry): string =>
  JSON.stringify(resource);

function stricter(entry: LayoutEntry): LayoutEntry {
  const text = JSON.stringify(entry, (_, value) => (typeof value === 'string' && STRICTER[value]) || value);
  return JSON.parse(text);
}

function mergeEntries(first: LayoutEntry, second: LayoutEntry, group: number): LayoutEntry {
  const [a, b] = resourceOf(first) === resourceOf(second) ? [first, second] : [first, second].map(stricter);
  check(
    resourceOf(a) === resourceOf(b),
    `the stages disagree about binding ${a.binding} of group ${group}: ${resourceOf(first)} and ${resourceOf(second)}`,
  );
  return { ...a, visibility: a.visibility | b.visibility };
}

/** The layouts of a pipeline, from those of its stages. */
export function mergeLayouts(...stages: readonly WebGpuLayouts[]): WebGpuLayouts {
  check(
    stages.every((stage) => Array.isArray(stage?.bindGroupLayouts)),
    "each argument of mergeLayouts must be the 'layouts' of a shader",
  );
  const groups: Map<number, LayoutEntry>[] = [];
  for (const { bindGroupLayouts } of stages)
    for (const [group, { entries }] of bindGroupLayouts.entries()) {
      groups[group] ??= new Map();
      for (const entry of entries) {
        const earlier = groups[group].get(entry.binding);
        groups[group].set(entry.binding, earlier ? mergeEntries(earlier, entry, group) : entry);
      }
    }
  const places = stages.flatMap(({ bindings }) => bindings).toReversed();
  const firstAtEach = new Map(places.map((place) => [`${place.group}.${place.binding}`, place]));
  return {
    bindGroupLayouts: groups.map((entries) => ({
      entries: [...entries.values()].sort((a, b) => a.binding - b.binding),
    })),
    bindings: [...firstAtEach.values()].sort((a, b) => a.group - b.group || a.binding - b.binding),
    vertexInputs: stages.flatMap(({ vertexInputs }) => vertexInputs),
    immediateSize: Math.max(0, ...stages.map(({ immediateSize }) => immediateSize)),
  };
}
