// What each variable of a module is to WebGPU. `reflect` and `toWgsl` both ask here, so their layouts agree.
import {
  Decoration,
  Dim,
  ExecutionModel,
  ImageFormat,
  Op,
  SourceLanguage,
  StorageClass,
} from '../../generated/enums.js';
import type { Id } from '../../module.js';
import { Kind, type Type } from '../../types.js';
import { STORAGE_FORMATS, type StorageFormat } from '../../wgsl-words.js';
import type { AnalysedModule, Global } from '../analysed-module.js';
import { accessOf, kindOf } from '../resources.js';
import {
  type BindingOptions,
  MOST_GROUPS,
  type ResourceLayout,
  type SampleType,
  type StorageAccess,
  type ViewDimension,
  type WebGpuBinding,
} from '../webgpu-layouts.js';
import { type Use, Uses } from './uses.js';

const SAMPLER_OFFSET = 100;
const PUSH_BINDING = 99;
/** More than any device lets one stage have of a kind. */
const MOST_ELEMENTS = 64;

/** The flags of `GPUShaderStage`. */
export const enum Visibility {
  Vertex = 1,
  Fragment = 2,
  Compute = 4,
}

export const STAGES: Readonly<
  Partial<Record<ExecutionModel, { name: 'vertex' | 'fragment' | 'compute'; flag: Visibility }>>
> = {
  [ExecutionModel.Vertex]: { name: 'vertex', flag: Visibility.Vertex },
  [ExecutionModel.Fragment]: { name: 'fragment', flag: Visibility.Fragment },
  [ExecutionModel.GLCompute]: { name: 'compute', flag: Visibility.Compute },
};

/** Says what WebGPU or WGSL has no way to express, and where there is one, what to write instead. */
export class Refusal {
  /** `mayOptimise` says that inlining calls and removing variables might do away with the cause. */
  constructor(
    readonly message: string,
    readonly mayOptimise = false,
  ) {}
}

export function refuse(message: string, mayOptimise = false): never {
  throw new Refusal(message, mayOptimise);
}

export interface Resource {
  readonly place: WebGpuBinding;
  readonly layout: ResourceLayout;
}

const BOUND_STORAGE = [StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer];
const ACCESS = { read: 'read-only', write: 'write-only', 'read-write': 'read-write' } as const;

function viewOf({ instruction }: Type): ViewDimension {
  const [, dim, , isArrayed, isMultisampled, sampled] = instruction.operands;
  if (isArrayed && isMultisampled) refuse('WebGPU has no arrays of multisampled layers');
  if (isArrayed && dim === Dim._1D) refuse('WebGPU has no 1D array textures; use a 2D array that is one texel high');
  // biome-ignore format: a table
  switch (dim) {
    case Dim._1D: return '1d';
    case Dim._2D: case Dim.SubpassData: return isArrayed ? '2d-array' : '2d';
    case Dim._3D: return '3d';
    // A storage image addresses the faces of a cube as layers.
    case Dim.Cube: return sampled === 2 ? '2d-array' : isArrayed ? 'cube-array' : 'cube';
    case Dim.Buffer: return refuse('WebGPU has no texel buffers; use a storage buffer');
    default: return refuse('WebGPU has no rectangle textures or tile images');
  }
}

export class Resources {
  readonly uses: Uses;
  /** The stages that reach each variable. */
  readonly visibility = new Map<Id, number>();
  /** Buffers to bind as read-only, though they are not declared so. */
  readonly readOnly = new Set<Id>();
  /** A WGSL source is given to WebGPU as it is, so its declarations count and nothing is inferred. */
  private readonly isFromWgsl: boolean;
  /** HLSL writes a combined sampler as a texture and a sampler that have one binding. */
  private readonly texturePlaces = new Set<string>();

  constructor(
    readonly analysed: AnalysedModule,
    private readonly options: BindingOptions,
    readonly entryPoints = analysed.outline.entryPoints,
  ) {
    this.uses = new Uses(analysed);
    this.isFromWgsl = analysed.withOpcode(Op.Source).some(({ operands }) => operands[0] === SourceLanguage.WGSL);
    for (const { id, type } of analysed.globalsIn(StorageClass.UniformConstant))
      if (type.innermost.opcode === Op.TypeImage && !this.isFromWgsl) this.texturePlaces.add(this.placeOf(id));
    for (const entry of entryPoints)
      for (const id of analysed.used.get(entry) ?? [])
        this.visibility.set(id, (this.visibility.get(id) ?? 0) | (STAGES[entry.model]?.flag ?? 0));
  }

  private placeOf(id: Id): string {
    const { decorations } = this.analysed;
    return `${decorations.value(id, Decoration.DescriptorSet) ?? 0}.${decorations.value(id, Decoration.Binding)}`;
  }

  nameOf({ id, type }: Global): string {
    return this.analysed.names.of(id) || this.analysed.names.of(type.innermost.id);
  }

  isImmediate({ storage }: Global): boolean {
    return storage === StorageClass.PushConstant && (this.options.immediates ?? this.isFromWgsl);
  }

  /** The length of an array of bindings. Undefined for any other variable. */
  lengthOf(global: Global): number | undefined {
    const { type, storage } = global;
    if (!type.isArray || !BOUND_STORAGE.includes(storage)) return undefined;
    if (type.count < 1 || type.count > MOST_ELEMENTS || type.element.isArray)
      refuse(
        `WebGPU has no arrays of bindings, so each element of '${this.nameOf(global)}' needs one of its own; give it one dimension, and a constant length up to ${MOST_ELEMENTS}`,
      );
    return type.count;
  }

  /** The bindings that a variable takes: two for a combined sampler, and none for what is not a resource. */
  of(global: Global): Resource[] {
    const length = this.lengthOf(global);
    if (length === undefined) return this.ofOne(global);
    const first = this.ofOne({ ...global, type: global.type.element });
    return Array.from({ length }, (_, element) =>
      first.map(({ place, layout }) => ({ place: { ...place, binding: place.binding + element, element }, layout })),
    ).flat();
  }

  private ofOne(global: Global): Resource[] {
    const { id, type, storage } = global;
    const { decorations } = this.analysed;
    const { samplerGroup, samplerOffset = SAMPLER_OFFSET, pushGroup = 0, pushBinding = PUSH_BINDING } = this.options;
    const name = this.nameOf(global);
    if (storage === StorageClass.PushConstant && !this.isImmediate(global)) {
      const place = { name, group: pushGroup, binding: pushBinding, rule: 'push-constants' } as const;
      return [{ place, layout: { buffer: { type: 'uniform' } } }];
    }
    if (!BOUND_STORAGE.includes(storage)) return [];
    const group = decorations.value(id, Decoration.DescriptorSet) ?? 0;
    const binding = decorations.value(id, Decoration.Binding) ?? refuse(`'${name}' has no binding`);
    if (group >= MOST_GROUPS || binding >= 2 ** 30)
      refuse(`the set or the binding of '${name}' is too large for WebGPU`);
    const place = { name, group, binding };
    const kind = kindOf(this.analysed, global);
    const moved = {
      name,
      group: samplerGroup ?? group,
      binding: binding + samplerOffset,
      rule: 'combined-sampler',
    } as const;
    switch (type.opcode) {
      case Op.TypeSampler:
        return [{ place: this.texturePlaces.has(this.placeOf(id)) ? moved : place, layout: this.sampler(global) }];
      case Op.TypeImage:
        if (this.analysed.wgslNotes?.externalTextures?.some((at) => at[0] === group && at[1] === binding))
          return [{ place, layout: { externalTexture: {} } }];
        return [
          { place: kind === 'input-attachment' ? { ...place, rule: kind } : place, layout: this.texture(global) },
        ];
      case Op.TypeSampledImage:
        return [
          { place: { ...place, rule: 'combined-texture' }, layout: this.texture(global) },
          { place: moved, layout: this.sampler(global) },
        ];
      case Op.TypeStruct:
        return [
          { place, layout: { buffer: { type: kind === 'uniform-buffer' ? 'uniform' : this.bufferType(global) } } },
        ];
      default:
        return refuse(`WebGPU has no resource like '${name}' (${kind})`);
    }
  }

  private bufferType(global: Global): 'storage' | 'read-only-storage' {
    const { id } = global;
    // A vertex shader can be given no buffer that is writable.
    const isReadOnly =
      accessOf(this.analysed, global, 'storage-buffer') === 'read' ||
      this.readOnly.has(id) ||
      (this.visibility.get(id) ?? 0) & Visibility.Vertex;
    return isReadOnly && !this.uses.of(id).isWritten ? 'read-only-storage' : 'storage';
  }

  private imageOf({ variable }: Use): Type {
    const { innermost } = this.analysed.types.of(variable).element;
    return innermost.opcode === Op.TypeSampledImage ? innermost.element : innermost;
  }

  private sampleType(use: Use): SampleType {
    const { element, instruction } = this.imageOf(use);
    const [, dim, depth] = instruction.operands;
    if (element.kind === Kind.Int) return element.isSigned ? 'sint' : 'uint';
    if (use.isCompared || (depth === 1 && dim !== Dim._1D && dim !== Dim._3D)) return 'depth';
    return use.isSampled ? 'float' : 'unfilterable-float';
  }

  private sampler(global: Global): ResourceLayout {
    const { isCompared, isSampled, textures } = this.uses.of(global.id);
    if (isCompared && isSampled)
      refuse(
        `'${this.nameOf(global)}' is used both with and without a comparison, and WebGPU needs a sampler for each`,
      );
    const canFilter = [...textures].every((texture) => this.sampleType(texture) === 'float');
    return { sampler: { type: isCompared ? 'comparison' : canFilter ? 'filtering' : 'non-filtering' } };
  }

  private texture(global: Global): ResourceLayout {
    const use = this.uses.of(global.id);
    const image = this.imageOf(use);
    const [, dim, , , isMultisampled, sampled, format] = image.instruction.operands;
    const viewDimension = viewOf(image);
    if (image.element.width !== 32) refuse(`WebGPU has no textures of ${image.element.width}-bit numbers`);
    if (sampled === 2 && dim !== Dim.SubpassData) {
      if (isMultisampled) refuse('WebGPU has no multisampled storage images');
      return {
        storageTexture: { access: this.access(global, use), format: this.format(global, format), viewDimension },
      };
    }
    const sampleType = this.sampleType(use);
    if (sampleType === 'depth' && viewDimension.endsWith('d') && viewDimension !== '2d')
      refuse(`WebGPU has no ${viewDimension.toUpperCase()} depth textures`);
    return { texture: { sampleType, viewDimension, multisampled: isMultisampled === 1 } };
  }

  /** Few formats can be both read and written, so a storage image gets no more access than it needs. */
  private access(global: Global, { isRead, isWritten }: Use): StorageAccess {
    const declared = accessOf(this.analysed, global, 'storage-image');
    if (this.isFromWgsl && !(declared === 'read' && isWritten) && !(declared === 'write' && isRead))
      return ACCESS[declared];
    return isWritten ? (isRead ? 'read-write' : 'write-only') : 'read-only';
  }

  private format(global: Global, format: ImageFormat): StorageFormat {
    const name = this.nameOf(global);
    if (format === ImageFormat.Unknown && !this.isFromWgsl)
      refuse(`WebGPU must know the format of the storage image '${name}'; declare one, as in layout(rgba8)`);
    const formats = Object.keys(STORAGE_FORMATS) as StorageFormat[];
    return formats.find((known) => STORAGE_FORMATS[known] === format) ?? refuse(`WebGPU lacks the format of '${name}'`);
  }
}
