// Vulkan's rules for what an entry point shares with the pipeline: locations, interpolation and bindings.
import { isVariable } from '../../definitions.js';
import { Decoration, Op, OperandKind, StorageClass } from '../../generated/enums.js';
import { enumerantName } from '../../grammar-names.js';
import type { Id, Instruction } from '../../module.js';
import type { EntryPoint } from '../../outline.js';
import { Holds, Kind, type Type } from '../../types.js';
import { Stage, stageOf } from '../stages.js';
import type { Validator } from '../validator.js';
import { Feedback } from './feedback.js';

/** Far more than any device has. Overlaps past it are not looked for, so that a vast array costs nothing. */
const LOCATIONS = 4096;

/** Whether a variable has an outer array with an element for each vertex or primitive. */
export function isArrayed(v: Validator, entry: EntryPoint, id: Id): boolean {
  const stage = stageOf(entry.model);
  const isInput = v.types.of(id).storage === StorageClass.Input;
  const has = (kind: Decoration): boolean => v.decorations.has(id, kind);
  if (stage & Stage.Tessellation) return !has(Decoration.Patch) && (isInput || stage === Stage.Control);
  if (stage & Stage.Mesh) return !isInput && !has(Decoration.PerTaskNV);
  return isInput && (stage === Stage.Geometry || (stage === Stage.Fragment && has(Decoration.PerVertexKHR)));
}

class Locations {
  private readonly taken = new Set<string>();

  constructor(private readonly v: Validator) {}

  /**
   * Takes what a type needs from a location on, and returns the next location. `space` keeps apart what cannot overlap.
   */
  take(type: Type, location: number, component: number, space: string): number {
    const { v } = this;
    if (location >= LOCATIONS) return location;
    let next = location;
    if (type.opcode === Op.TypeStruct) {
      for (const [i, member] of type.members.entries()) {
        if (v.decorations.has(type.id, Decoration.Location, i))
          v.fail(`the members of ${v.name(type.id)} cannot have locations of their own here`);
        next = this.take(member, next, 0, space);
      }
    } else if (type.opcode === Op.TypeArray || type.opcode === Op.TypeMatrix) {
      for (let i = 0; i < Math.max(type.count, 1) && next < LOCATIONS; i++)
        next = this.take(type.element, next, component, space);
    } else {
      if (!(type.kind & Kind.Number)) v.fail(`a ${v.name(type.id)} cannot have a location`);
      const end = component + type.count * (type.width === 64 ? 2 : 1);
      for (let i = component; i < end; i++) this.claim(location + (i >> 2), i & 3, space);
      next += Math.ceil(end / 4);
    }
    return Math.max(next, location + 1);
  }

  private claim(location: number, component: number, space: string): void {
    const key = `${space} ${location} ${component}`;
    if (this.taken.has(key))
      this.v.fail(`another variable or member already has component ${component} of location ${location}`);
    this.taken.add(key);
  }
}

function checkLocations(v: Validator, entry: EntryPoint, id: Id, locations: Locations): void {
  const { decorations } = v;
  const { storage, element } = v.result;
  const type = element.isArray && isArrayed(v, entry, id) ? element.element : element;
  if (decorations.has(id, Decoration.BuiltIn)) return;
  if (decorations.has(element.innermost.id, Decoration.BuiltIn, 0)) {
    if (!decorations.has(element.innermost.id, Decoration.Block))
      v.enforceIf(!element.isArray, () => v.fail('a struct of built-ins must be decorated Block'));
    return;
  }
  const location = decorations.value(id, Decoration.Location);
  const space = `${storage} ${decorations.value(id, Decoration.Index) ?? 0} ${decorations.has(id, Decoration.Patch)}`;
  if (location !== undefined) {
    locations.take(type, location, decorations.value(id, Decoration.Component) ?? 0, space);
    return;
  }
  if (!decorations.has(type.id, Decoration.Block)) v.fail('an input or an output needs a Location');
  for (const [i, member] of type.members.entries()) {
    const own =
      decorations.value(type.id, Decoration.Location, i) ??
      v.fail(`this block has no Location, so its member ${i} needs one`);
    locations.take(member, own, decorations.value(type.id, Decoration.Component, i) ?? 0, space);
  }
}

const INTERPOLATIONS = [Decoration.Flat, Decoration.NoPerspective, Decoration.Sample, Decoration.Centroid];

function checkInterpolation(v: Validator, stage: Stage, id: Id): void {
  const { storage, element } = v.result;
  const isInput = storage === StorageClass.Input;
  const given = INTERPOLATIONS.find((kind) => v.decorations.has(id, kind));
  if (given !== undefined && stage === (isInput ? Stage.Vertex : Stage.Fragment))
    v.fail(
      `a ${isInput ? 'vertex input' : 'fragment output'} cannot be ${enumerantName(OperandKind.Decoration, given)}`,
    );
  if (v.decorations.has(id, Decoration.PerVertexKHR) && (stage !== Stage.Fragment || !element.isArray))
    v.fail('PerVertexKHR is for an array that is a fragment input');
  const isExact = element.kind === Kind.Int || (element.kind === Kind.Float && element.width === 64);
  if (stage === Stage.Fragment && isInput && isExact && !v.decorations.has(id, Decoration.Flat))
    v.enforceIf(element.kind === Kind.Int || element.isScalar, () =>
      v.fail('a fragment input of integers or doubles must be Flat'),
    );
}

function checkBinding(v: Validator, id: Id): void {
  if (v.decorations.has(id, Decoration.BuiltIn)) return;
  for (const kind of [Decoration.DescriptorSet, Decoration.Binding]) {
    if (!v.decorations.has(id, kind))
      v.fail(
        `a variable in ${v.storageName(v.result.storage)} memory ` +
          `needs a ${enumerantName(OperandKind.Decoration, kind)}`,
      );
  }
}

const BOUND: readonly (StorageClass | undefined)[] = [
  StorageClass.UniformConstant,
  StorageClass.Uniform,
  StorageClass.StorageBuffer,
  StorageClass.TileAttachmentQCOM,
];

export function checkInterfaces(v: Validator): void {
  if (!v.isVulkan) return;
  for (const instruction of v.module.instructions) {
    if (isVariable(instruction.opcode) && BOUND.includes(instruction.operands[0]))
      v.apply(instruction, () => checkBinding(v, instruction.result));
  }
  for (const entry of v.outline.entryPoints) {
    const stage = stageOf(entry.model);
    const locations = new Locations(v);
    const feedback = new Feedback(v);
    for (const id of new Set(entry.interface)) {
      v.apply(v.definitions.get(id) as Instruction, () => {
        const { storage, element } = v.result;

        if (storage !== StorageClass.Input && storage !== StorageClass.Output) return;
        if (
          storage === StorageClass.Input &&
          stage !== Stage.MeshNV &&
          v.decorations.onAnyMember(element.innermost.id, Decoration.Offset)
        )
          v.fail('the members of an input cannot have offsets');
        if (
          storage === StorageClass.Output &&
          !v.decorations.onAnyMember(element.innermost.id, Decoration.PerTaskNV) &&
          !v.decorations.has(id, Decoration.PerTaskNV)
        )
          feedback.check(id, element);
        if (element.holds & Holds.PhysicalPointer) v.fail('an input or an output cannot hold a pointer');
        checkInterpolation(v, stage, id);
        if (stage & (Stage.Vertex | Stage.Tessellation | Stage.Geometry | Stage.Fragment))
          checkLocations(v, entry, id, locations);
      });
    }
  }
}
