// The variables outside the functions.
import { Decoration, Op, OperandKind, StorageClass } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import type { Global } from '../../reflect/analysed-module.js';
import { type Resource, refuse } from '../../reflect/webgpu/resources.js';
import type { ResourceLayout } from '../../reflect/webgpu-layouts.js';
import { Holds } from '../../types.js';
import { nameOf } from '../tree/expressions.js';
import { type Expression, Phase, Space, Variable } from '../tree/nodes.js';
import { Shape, WgslType } from '../tree/types.js';
import { StageInterface } from './interface.js';
import { refuseEnumerant } from './lacking.js';
import { suitsUniformBuffer } from './layouts.js';
import type { Reader } from './reader.js';
import { memoryAt, PlainMemory, type Reference } from './references.js';

/** A texture, a sampler, or the two that a combined sampler has become. */
export interface Handle {
  readonly texture?: Expression;
  readonly sampler?: Expression;
}

const SAMPLED_TYPES = { float: 'f32', 'unfilterable-float': 'f32', sint: 'i32', uint: 'u32' };
const ACCESS_MODES = { 'read-only': 'read', 'write-only': 'write', 'read-write': 'read_write' };
/** Outside a storage buffer. It is what Tint takes. */
const MOST_ELEMENTS = 65_535;

function handleTypeName({ sampler, texture, storageTexture, externalTexture }: ResourceLayout): string {
  if (externalTexture) return 'texture_external';
  const view = (texture ?? storageTexture)?.viewDimension.replace('-', '_');
  if (storageTexture)
    return `texture_storage_${view}<${storageTexture.format}, ${ACCESS_MODES[storageTexture.access]}>`;
  if (!texture) return sampler?.type === 'comparison' ? 'sampler_comparison' : 'sampler';
  const shape = texture.multisampled ? `multisampled_${view}` : view;
  return texture.sampleType === 'depth'
    ? `texture_depth_${shape}`
    : `texture_${shape}<${SAMPLED_TYPES[texture.sampleType]}>`;
}

/** The length of the longest array in a type, or 0 if it has none. */
function longestArray(type: WgslType, known = new Map<WgslType, number>()): number {
  if (type.shape === Shape.Array) return Math.max(type.count, 1, longestArray(type.element, known));
  if (!known.has(type))
    known.set(
      type,
      type.members.reduce((most, member) => Math.max(most, longestArray(member.type, known)), 0),
    );
  return known.get(type) as number;
}

export function checkArrays(type: WgslType): void {
  if (type.shape >= Shape.Array && longestArray(type) > MOST_ELEMENTS)
    refuse(`outside a storage buffer, an array in WGSL cannot have more than ${MOST_ELEMENTS} elements`);
}

export class GlobalReader {
  readonly interface: StageInterface;
  /** The first values that an entry point must give its variables, since they are not constants to WGSL. */
  readonly lateValues = new Map<Id, Expression>();
  private readonly references = new Map<string, Reference>();
  private readonly handles = new Map<string, Handle>();
  private readonly resources = new Map<Id, Resource[]>();

  constructor(private readonly reader: Reader) {
    this.interface = new StageInterface(reader);
  }

  /** Here and below, `element` is an index into an array of bindings. */
  reference(global: Global, element = 0): Reference {
    const key = `${global.id}.${element}`;
    if (!this.references.has(key)) this.references.set(key, this.read(global, element));
    return this.references.get(key) as Reference;
  }

  handle(global: Global, element = 0): Handle {
    const key = `${global.id}.${element}`;
    const known = this.handles.get(key);
    if (known) return known;
    const handle: { texture?: Expression; sampler?: Expression } = {};
    for (const resource of this.resourcesOf(global, element)) {
      const name = numbered(resource.place.name, resource);
      const type = new WgslType(Shape.Opaque, handleTypeName(resource.layout));
      const isHalf = resource.layout.sampler && global.type.innermost.opcode === Op.TypeSampledImage;
      const wish = isHalf ? `${name || 'texture'}_sampler` : name;
      handle[resource.layout.sampler ? 'sampler' : 'texture'] = nameOf(
        bound(new Variable(wish, type, Space.Handle, false), resource),
      );
    }
    this.handles.set(key, handle);
    return handle;
  }

  isWritable(global: Global): boolean {
    const layout = this.resourcesOf(global, 0)[0]?.layout;
    return layout?.buffer?.type === 'storage' || (layout?.storageTexture?.access ?? 'read-only') !== 'read-only';
  }

  private resourcesOf(global: Global, element: number): Resource[] {
    if (!this.resources.has(global.id)) this.resources.set(global.id, this.reader.resources.of(global));
    return (this.resources.get(global.id) as Resource[]).filter(({ place }) => (place.element ?? 0) === element);
  }

  private read(global: Global, element: number): Reference {
    const { storage } = global;
    // biome-ignore format: a table
    switch (storage) {
      case StorageClass.Input: case StorageClass.Output: return this.interface.reference(global);
      case StorageClass.Private: return this.private(global);
      case StorageClass.Workgroup: return this.workgroup(global);
      case StorageClass.Uniform: case StorageClass.StorageBuffer: case StorageClass.PushConstant: return this.buffer(global, element);
      default: return refuseEnumerant(OperandKind.StorageClass, storage, 'the memory of this variable');
    }
  }

  private private({ id, type }: Global): Reference {
    const { analysed, types, constants, unit } = this.reader;
    const variable = new Variable(analysed.names.of(id), types.of(type), Space.Private, true);
    if (variable.type.holdsSubgroupMatrix) refuse('in WGSL, only a function can declare a subgroup matrix', true);
    checkArrays(variable.type);
    const [, initialiser] = unit.node(id).operands;
    const value = initialiser && unit.node(initialiser).opcode !== Op.ConstantNull ? constants.of(initialiser) : null;
    if (value?.phase === Phase.Runtime) this.lateValues.set(id, value);
    else variable.initialiser = value;
    return new PlainMemory(nameOf(variable));
  }

  private workgroup({ id, type }: Global): Reference {
    const { analysed, types, resources } = this.reader;
    const isBlock = (global: Global): boolean =>
      analysed.decorations.has(global.type.id, Decoration.Block) && resources.visibility.has(global.id);
    if (
      analysed.decorations.has(type.id, Decoration.Block) &&
      analysed.globalsIn(StorageClass.Workgroup).filter(isBlock).length > 1
    )
      refuse('WGSL has no blocks of shared memory that overlap');
    const atomics = resources.uses.atomics.get(id);
    const layout = atomics && types.layouts.ofVariable(type, atomics);
    const variable = new Variable(analysed.names.of(id), layout?.stored ?? types.of(type), Space.Workgroup, true);
    if (variable.type.holdsSubgroupMatrix) refuse('in WGSL, only a function can declare a subgroup matrix');
    checkArrays(variable.type);
    return layout ? memoryAt(nameOf(variable), layout) : new PlainMemory(nameOf(variable));
  }

  private buffer(global: Global, element: number): Reference {
    const { id, type: whole } = global;
    const type = whole.innermost;
    const { analysed, types, resources } = this.reader;
    const [resource] = this.resourcesOf(global, element);
    const kind = resource?.layout.buffer?.type;
    const space = !kind ? Space.Immediate : kind === 'uniform' ? Space.Uniform : Space.Storage;
    const atomics = resources.uses.atomics.get(id);
    const layout = types.layouts.ofVariable(type, whole.isArray ? atomics?.get(0) : atomics);
    // A block that has no name of its own is called after its type.
    const name = analysed.names.of(id) || analysed.names.of(type.id).replace(/^[A-Z]+/, (head) => head.toLowerCase());
    const variable = new Variable(numbered(name, resource), layout.stored, space, kind === 'storage');
    variable.id = whole.isArray ? 0 : id;
    if (space !== Space.Storage) {
      if (type.holds & Holds.RuntimeArray) refuse('in WGSL, only a storage buffer can end in an array of no length');
      checkArrays(layout.stored);
    }
    if (space === Space.Immediate) {
      if (longestArray(layout.stored) > 0)
        refuse('immediate data cannot hold an array; make these push constants a uniform buffer');
      this.reader.relyOn('immediate_address_space');
    } else if (space === Space.Uniform && !suitsUniformBuffer(layout.stored))
      this.reader.relyOn('uniform_buffer_standard_layout');
    return memoryAt(nameOf(resource ? bound(variable, resource) : variable), layout);
  }
}

const numbered = (name: string, resource: Resource | undefined): string =>
  resource?.place.element === undefined ? name : `${name}_${resource.place.element}`;

function bound(variable: Variable, { place }: Resource): Variable {
  variable.attributes = `@group(${place.group}) @binding(${place.binding})`;
  return variable;
}
