// What WebGPU must know of a checked module. It goes by static use: whatever an entry point's text names counts, even
// if no code is emitted for it.
import { Dim, StorageClass } from '../../spirv/generated/enums.js';
import { Trait, type Type, TypeKind } from '../semantics/types.js';
import { type Context, Stage } from './check/context.js';
import type { UserFunction } from './check/functions.js';
import { Flavour, TEXEL_FORMATS, textureOf } from './check/texture-types.js';
import { MODE_NAMES, nameOf, parameterOf, spaceName, wgslLayout } from './check/types.js';
import { Value } from './check/values.js';
import type { Declaration } from './syntax/ast.js';

export type ViewDimension = '1d' | '2d' | '2d-array' | 'cube' | 'cube-array' | '3d';

export type ResourceType =
  | { kind: 'buffer'; space: string; access: string; leastBytes: number }
  | { kind: 'sampler'; isComparison: boolean }
  | { kind: 'texture'; dimension: ViewDimension; texel: string; isMultisampled: boolean }
  | { kind: 'storageTexture'; dimension: ViewDimension; access: string; format: string }
  | { kind: 'externalTexture' };

export interface ResourceInterface {
  readonly name: string;
  readonly group: number;
  readonly binding: number;
  readonly type: ResourceType;
}

export interface OverrideInterface {
  readonly name: string;
  /** Its `@id`, or else its name. */
  readonly key: string;
  readonly specId: number;
  readonly type: string;
}

export interface WorkgroupVariable {
  readonly name: string;
  /** Of one element, if an override gives the number of them. */
  readonly bytes: number;
  readonly isOverrideSized: boolean;
}

export interface EntryInterface {
  readonly name: string;
  readonly resources: readonly ResourceInterface[];
  /** The names of those that it uses. */
  readonly overrides: ReadonlySet<string>;
  readonly workgroupVariables: readonly WorkgroupVariable[];
  /** `words` are the numbers of those that are not padding. */
  readonly immediates: { readonly bytes: number; readonly words: readonly number[] } | undefined;
}

export interface ModuleInterface {
  readonly extensions: ReadonlySet<string>;
  readonly overrides: readonly OverrideInterface[];
  readonly computeEntryPoints: readonly EntryInterface[];
}

/** With one element in a runtime-sized array. */
function leastBytes(type: Type): number {
  const { size, stride, offsets, alignment } = wgslLayout(type);
  if (!(type.traits & Trait.Unsized)) return size;
  if (type.kind === TypeKind.Array) return stride;
  const last = offsets.length - 1;
  return Math.ceil((offsets[last] + leastBytes(type.members[last].type)) / alignment) * alignment;
}

function resourceType({ type, view }: Value): ResourceType {
  if (view)
    return {
      kind: 'buffer',
      space: spaceName(view.space),
      access: MODE_NAMES[view.mode],
      leastBytes: leastBytes(type),
    };
  if (type.kind === TypeKind.Sampler) return { kind: 'sampler', isComparison: parameterOf(type, 0) === 1 };
  const { flavour, dim, isArrayed, isMultisampled, format, mode } = textureOf(type);
  if (flavour === Flavour.External) return { kind: 'externalTexture' };
  const dimension = `${dim === Dim.Cube ? 'cube' : `${dim + 1}d`}${isArrayed ? '-array' : ''}` as ViewDimension;
  if (flavour === Flavour.Storage)
    return { kind: 'storageTexture', dimension, access: MODE_NAMES[mode], format: TEXEL_FORMATS[format] };
  const texel = flavour === Flavour.Depth ? 'depth' : nameOf(type.element);
  return { kind: 'texture', dimension, texel, isMultisampled };
}

function offsetsOfScalars(type: Type, start: number): number[] {
  if (type.kind === TypeKind.Scalar) return [start];
  const { offsets, size } = wgslLayout(type);
  if (type.kind === TypeKind.Struct)
    return type.members.flatMap((member, i) => offsetsOfScalars(member.type, start + offsets[i]));
  return Array.from({ length: type.length }, (_, i) =>
    offsetsOfScalars(type.element, start + (i * size) / type.length),
  ).flat();
}

function reachedFrom(root: Declaration): Set<Declaration> {
  const reached = new Set([root]);
  for (const { uses } of reached) for (const { declaration } of uses ?? []) if (declaration) reached.add(declaration);
  return reached;
}

function entryInterface(context: Context, owner: UserFunction): EntryInterface {
  const resources: ResourceInterface[] = [];
  const overrides = new Set<string>();
  const workgroupVariables: WorkgroupVariable[] = [];
  let immediates: EntryInterface['immediates'];
  for (const declaration of reachedFrom(owner.declaration)) {
    const { name, meaning } = declaration;
    const { spec, variable } = context.globals.get(declaration) ?? {};
    if (spec) overrides.add(name);
    if (!variable || !(meaning instanceof Value)) continue;
    const { type } = meaning;
    const { binding, storage } = variable;
    if (binding && !binding.inHeap) {
      resources.push({ name, group: binding.set, binding: binding.binding, type: resourceType(meaning) });
    } else if (storage === StorageClass.Workgroup) {
      const isOverrideSized = (type.traits & Trait.SpecSized) !== 0;
      workgroupVariables.push({ name, bytes: wgslLayout(type)[isOverrideSized ? 'stride' : 'size'], isOverrideSized });
    } else if (storage === StorageClass.PushConstant) {
      immediates = { bytes: wgslLayout(type).size, words: offsetsOfScalars(type, 0).map((offset) => offset >> 2) };
    }
  }
  return { name: owner.declaration.name, resources, overrides, workgroupVariables, immediates };
}

export function interfaceOf(context: Context): ModuleInterface {
  const overrides = [...context.globals.values()].flatMap(({ declaration: { name, attributes }, spec }) => {
    if (!spec) return [];
    const key = attributes.some((attribute) => attribute.name === 'id') ? `${spec.specId}` : name;
    return { name, key, specId: spec.specId, type: nameOf(spec.type) };
  });
  const owners = context.functions.filter(({ stage }) => stage === Stage.Compute);
  return {
    extensions: context.enabled,
    overrides,
    computeEntryPoints: owners.map((owner) => entryInterface(context, owner)),
  };
}
