// What the host supplies: bindings, push constants, heaps and specialisation constants.
import { type NumberFormat, NumberKind, type Scalar } from '../../base/numeric/formats.js';
import { toNumber } from '../../base/numeric/scalar.js';
import { literalValue } from '../constants.js';
import { basePointerOf } from '../definitions.js';
import { BuiltIn, Decoration, Dim, Op, StorageClass } from '../generated/enums.js';
import type { Id } from '../module.js';
import type { Type } from '../types.js';
import type { AnalysedModule, Global } from './analysed-module.js';
import type { Binding, BindingKind, Heap, SpecConstant, SpecValue, Variable } from './reflection.js';
import { imageInfoOf, type TypeDescriber } from './types.js';

function variableOf({ names, used }: AnalysedModule, describer: TypeDescriber, id: Id, type: Type): Variable {
  const usedBy = [...used].filter(([, ids]) => ids.has(id)).map(([{ name }]) => name);
  return { name: names.of(id) || names.of(type.id), type: describer.describe(type), usedBy };
}

const bufferKind = (storage: StorageClass | undefined): BindingKind =>
  storage === StorageClass.Uniform ? 'uniform-buffer' : 'storage-buffer';

function descriptorKind({ opcode, instruction, element }: Type): BindingKind | undefined {
  const [storage, dim, , , , sampled] = instruction.operands;
  // biome-ignore format: a table
  switch (opcode) {
    case Op.TypeSampler: return 'sampler';
    case Op.TypeSampledImage:
      return element.instruction.operands[1] === Dim.Buffer ? 'uniform-texel-buffer' : 'combined-image-sampler';
    case Op.TypeAccelerationStructureKHR: return 'acceleration-structure';
    case Op.TypeTensorARM: return 'tensor';
    case Op.TypeBufferEXT: return bufferKind(storage);
    case Op.TypeImage:
      if (dim === Dim.SubpassData) return 'input-attachment';
      if (dim === Dim.Buffer) return sampled === 2 ? 'storage-texel-buffer' : 'uniform-texel-buffer';
      return sampled === 2 ? 'storage-image' : 'sampled-image';
    default: return undefined;
  }
}

export function kindOf({ decorations }: AnalysedModule, { storage, type: { innermost } }: Global): BindingKind {
  const isBufferBlock = decorations.has(innermost.id, Decoration.BufferBlock);
  return descriptorKind(innermost) ?? (isBufferBlock ? 'storage-buffer' : bufferKind(storage));
}

export function accessOf({ decorations }: AnalysedModule, global: Global, kind: BindingKind): Binding['access'] {
  const [id, type] = [global.id, global.type.innermost];
  const isAll = (decoration: Decoration): boolean =>
    decorations.has(id, decoration) ||
    (type.members.length > 0 && type.members.every((_, i) => decorations.has(type.id, decoration, i)));
  if (!(kind.startsWith('storage') || kind === 'tensor') || isAll(Decoration.NonWritable)) return 'read';
  return isAll(Decoration.NonReadable) ? 'write' : 'read-write';
}

function bindingOf(analysed: AnalysedModule, describer: TypeDescriber, global: Global): Binding[] {
  const { id, type: whole } = global;
  const { decorations, layouts } = analysed;
  const binding = decorations.value(id, Decoration.Binding);
  if (binding === undefined) return [];
  const type = whole.innermost;
  let count: number | null = 1;
  for (let array = whole; array.isArray && count !== null; array = array.element)
    count = count * (layouts.count(array) ?? 0) || null;
  const kind = kindOf(analysed, global);
  const set = decorations.value(id, Decoration.DescriptorSet) ?? 0;
  const image = imageInfoOf(type);
  return [
    {
      set,
      binding,
      kind,
      count,
      access: accessOf(analysed, global, kind),
      ...variableOf(analysed, describer, id, type),
      ...(image && { image }),
    },
  ];
}

export function bindingsOf(analysed: AnalysedModule, describer: TypeDescriber): Binding[] {
  const bindings = [...analysed.globals.values()].flatMap((global) => bindingOf(analysed, describer, global));
  return bindings.sort((a, b) => a.set - b.set || a.binding - b.binding);
}

export function pushConstantsOf(analysed: AnalysedModule, describer: TypeDescriber): Variable[] {
  return analysed.globalsIn(StorageClass.PushConstant).map(({ id, type }) => variableOf(analysed, describer, id, type));
}

export function heapsOf({ module, decorations, names, types }: AnalysedModule): Heap[] {
  const heaps: Heap[] = [];
  const heapOfPointer = new Map<Id, Heap>();
  for (const instruction of module.instructions) {
    const { opcode, type, result, operands } = instruction;
    const builtIn = decorations.value(result, Decoration.BuiltIn);
    if (builtIn === BuiltIn.ResourceHeapEXT || builtIn === BuiltIn.SamplerHeapEXT) {
      heaps.push({
        kind: builtIn === BuiltIn.SamplerHeapEXT ? 'sampler' : 'resource',
        name: names.of(result),
        descriptors: [],
      });
      heapOfPointer.set(result, heaps[heaps.length - 1]);
    }
    const inherited = heapOfPointer.get(basePointerOf(instruction));
    if (inherited) heapOfPointer.set(result, inherited);
    const isTexel = opcode === Op.UntypedImageTexelPointerEXT;
    const heap =
      opcode === Op.Load || opcode === Op.BufferPointerEXT || isTexel
        ? heapOfPointer.get(operands[isTexel ? 1 : 0])
        : undefined;
    const kind =
      heap &&
      (opcode === Op.BufferPointerEXT
        ? bufferKind(types.get(type).storage)
        : descriptorKind(types.get(isTexel ? operands[0] : type)));
    if (kind && !heap.descriptors.includes(kind)) heap.descriptors.push(kind);
  }
  return heaps;
}

function specValue(format: NumberFormat, value: Scalar): SpecValue {
  const number = toNumber(format, value);
  if (format.kind === NumberKind.Bool) return number !== 0;
  if (format.kind === NumberKind.Float) return Number.isFinite(number) ? number : `${number}`;
  return Number.isSafeInteger(number) ? number : `${value}`;
}

export function specConstantsOf({
  decorations,
  definitions,
  types,
  names,
  constants,
  wgslNotes,
}: AnalysedModule): SpecConstant[] {
  const overrides = new Map(wgslNotes?.overrides.map((override) => [override.id, override]));
  const flags = new Set(wgslNotes?.overrides.map(({ givenId }) => givenId));
  const found = decorations.all.flatMap(({ kind, target, parameters: [id] }) => {
    const instruction = kind === Decoration.SpecId ? definitions.get(target) : undefined;
    const { format } = types.of(target);
    if (!instruction || !format || flags.has(id)) return [];
    const { givenId, requiredBy } = overrides.get(id) ?? {};
    const literal = literalValue(instruction, format);
    return [
      {
        id,
        name: names.of(target),
        format: format.name,
        default: specValue(format, literal),
        value: specValue(format, constants.scalar(target) ?? literal),
        ...(requiredBy && { required: true }),
        ...(givenId !== undefined && { givenId }),
      },
    ];
  });
  return found.sort((a, b) => a.id - b.id);
}
