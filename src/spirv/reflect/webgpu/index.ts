import { Decoration, ExecutionModel, StorageClass } from '../../generated/enums.js';
import { roundUp } from '../../layout.js';
import type { EntryPoint } from '../../outline.js';
import { Kind, type Type } from '../../types.js';
import type { AnalysedModule } from '../analysed-module.js';
import type { BindingOptions, VertexFormat, VertexInput, WebGpuBinding, WebGpuLayouts } from '../webgpu-layouts.js';
import { portsOf } from './ports.js';
import { Refusal, Resources, refuse, STAGES } from './resources.js';

function vertexFormat({ kind, width, isSigned }: Type, count: number): VertexFormat {
  if (width !== 32 && !(width === 16 && kind === Kind.Float)) refuse(`WGSL has no ${width}-bit numbers of this kind`);
  const scalar = kind === Kind.Float ? `float${width}` : isSigned ? 'sint32' : 'uint32';
  return (count === 1 ? scalar : `${scalar}x${width === 16 && count === 3 ? 4 : count}`) as VertexFormat;
}

function vertexInputsOf(analysed: AnalysedModule, entry: EntryPoint): VertexInput[] {
  const ports = analysed
    .globalsIn(StorageClass.Input)
    .filter(({ id }) => entry.interface.includes(id))
    .flatMap((global) => portsOf(analysed, global));
  const endOf = ({ decorations, type }: (typeof ports)[0]): number =>
    (decorations.get(Decoration.Component) ?? 0) + type.count;
  // Of the ports that share a location, the one with the last component tells the format.
  const byLocation = new Map(
    ports.sort((a, b) => a.location - b.location || endOf(a) - endOf(b)).map((port) => [port.location, port]),
  );
  return [...byLocation.values()].map((port) => ({
    entryPoint: entry.name,
    name: port.name,
    shaderLocation: port.location,
    format: vertexFormat(port.type, endOf(port)),
  }));
}

function refuseClash(first: WebGpuBinding, second: WebGpuBinding): never {
  const rules = [first.rule, second.rule];
  const advice = rules.includes('push-constants')
    ? 'choose another binding for the push constants'
    : rules.includes('combined-sampler')
      ? 'choose another offset or group for the samplers'
      : (first.element ?? second.element) !== undefined
        ? 'leave a binding free for each element of the array'
        : 'give each a binding of its own';
  return refuse(
    `'${first.name}' and '${second.name}' both need binding ${first.binding} of group ${first.group}; ${advice}`,
  );
}

/** Of the resources that the entry points use. `visit` is told of each variable before anything can be refused for it. */
export function layoutsOf(resources: Resources, visit?: (variable: number) => void): WebGpuLayouts {
  const { analysed, entryPoints } = resources;
  const found: WebGpuLayouts = { bindGroupLayouts: [], bindings: [], vertexInputs: [], immediateSize: 0 };
  const taken = new Map<string, { place: WebGpuBinding; id: number }[]>();
  const areUsedTogether = (a: number, b: number): boolean =>
    a === b || entryPoints.some((entry) => analysed.used.get(entry)?.has(a) && analysed.used.get(entry)?.has(b));
  for (const global of analysed.globals.values()) {
    const { id, type } = global;
    const visibility = resources.visibility.get(id);
    if (!visibility) continue;
    visit?.(id);
    if (resources.isImmediate(global))
      found.immediateSize = Math.max(found.immediateSize, roundUp(analysed.layouts.size(type), 4));
    for (const { place, layout } of resources.of(global)) {
      const { group, binding } = place;
      const rivals = taken.get(`${group}.${binding}`) ?? [];
      for (const rival of rivals) if (areUsedTogether(rival.id, id)) refuseClash(rival.place, place);
      taken.set(`${group}.${binding}`, [...rivals, { place, id }]);
      while (found.bindGroupLayouts.length <= group) found.bindGroupLayouts.push({ entries: [] });
      const { entries } = found.bindGroupLayouts[group];
      // Entry points may each have a variable at one binding. The first gives the entry its kind.
      const shared = rivals.length > 0 && entries.find((entry) => entry.binding === binding);
      if (shared) shared.visibility |= visibility;
      else entries.push({ binding, visibility, ...layout });
      found.bindings.push(place);
    }
  }
  for (const { entries } of found.bindGroupLayouts) entries.sort((a, b) => a.binding - b.binding);
  found.bindings.sort((a, b) => a.group - b.group || a.binding - b.binding);
  found.vertexInputs = entryPoints.flatMap((entry) =>
    entry.model === ExecutionModel.Vertex ? vertexInputsOf(analysed, entry) : [],
  );
  return found;
}

/** Undefined for a module with a stage or a resource that WebGPU lacks. */
export function webGpuLayoutsOf(analysed: AnalysedModule, options: BindingOptions): WebGpuLayouts | undefined {
  if (!analysed.outline.entryPoints.every(({ model }) => STAGES[model])) return undefined;
  try {
    return layoutsOf(new Resources(analysed, options));
  } catch (failure) {
    if (failure instanceof Refusal) return undefined;
    throw failure;
  }
}
