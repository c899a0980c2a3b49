// The inputs that a kernel needs, made from its reflection, each with a default that gives a first run.

import { formatNamed, NumberKind } from '../../../src/base/numeric/formats.js';
import { Contents, isLeaf, scalarsIn } from '../../../src/job/buffers/contents.js';
import { axesOf } from '../../../src/job/buffers/images/seen.js';
import { shortestText } from '../../../src/job/buffers/values.js';
import { declaredImage } from '../../../src/job/images/declared.js';
import { type Placed, partsOfType } from '../../../src/spirv/reflect/parts.js';
import type {
  Binding,
  EntryPointInfo,
  Heap,
  Reflection,
  SpecConstant,
  TypeInfo,
} from '../../../src/spirv/reflect/reflection.js';

export interface Field {
  readonly kind: 'groups' | 'binding' | 'push' | 'spec';
  /** What `run` calls it. */
  readonly name: string;
  readonly label: string;
  readonly detail: string;
  readonly fallback: string;
  /** Of a push constant. */
  readonly type?: TypeInfo;
  /** Whether a picture can be chosen for it. */
  readonly isImage?: boolean;
  /** Of what has an empty fallback: a WGSL override with no default, or workgroups that cover an image. */
  readonly whenEmpty?: 'required' | 'derived';
}

/** Links hold these keys, so their form is part of the format. */
export const keyOf = ({ kind, name }: Field): string => (kind === 'groups' ? kind : `${kind} ${name}`);

/** By default a buffer is a square of this side, with an invocation for each element. */
const SIDE = 16;
const IMAGE_SIZES = { layers: 2, depth: 4, height: 128, width: 128, samples: 4 };
const MOST_DESCRIPTORS = 16;
const HEAP_SLOTS = 2;
const SAMPLER = 'linear:clamp-to-edge';

export const kernelsOf = ({ entryPoints }: Reflection): EntryPointInfo[] =>
  entryPoints.filter(({ stage }) => stage === 'compute');

export function kernelNamed(reflection: Reflection, name: string): EntryPointInfo | undefined {
  const kernels = kernelsOf(reflection);
  return kernels.find((kernel) => kernel.name === name) ?? kernels[0];
}

function groupsField({ workgroupSize = [] }: EntryPointInfo, writesImage: boolean): Field {
  const [x = 1, y = 1] = workgroupSize.map((size) => size || 1);
  const counts = y > 1 ? [SIDE / x, SIDE / y] : [(SIDE * SIDE) / x];
  const detail = `of ${workgroupSize.map((size) => size ?? '?').join(' × ')}`;
  const field = { kind: 'groups', name: '', label: 'Workgroups', detail } as const;
  return writesImage
    ? { ...field, fallback: '', whenEmpty: 'derived' }
    : { ...field, fallback: counts.map(Math.ceil).join(', ') };
}

const isReadImage = ({ image, access }: Binding): boolean =>
  !!image && image.dimension !== 'buffer' && access === 'read';

/** One that is written has no size of its own if it can follow one that is read. */
function imageFor(binding: Binding, used: readonly Binding[]): string | undefined {
  const type = declaredImage([binding]);
  if (!type) return undefined;
  if (binding.access === 'write' && used.some(isReadImage)) return 'zeros';
  const sizes = axesOf(type).map((axis) => (axis === 'layers' && type.dimension === 'cube' ? 6 : IMAGE_SIZES[axis]));
  return `${binding.access === 'write' ? 'zeros' : 'pattern'}:${sizes.join('x')}`;
}

function contentsFor({ kind, type, access }: Binding, { tensors }: Reflection): string {
  if (kind === 'sampler') return SAMPLER;
  if (kind === 'uniform-buffer') return 'ones';
  const isFloat = kind === 'tensor' || Contents.formatOf(type)?.kind === NumberKind.Float;
  const generator = access === 'write' ? 'zeros' : isFloat ? 'random' : 'range';
  if (kind !== 'tensor') return Contents.hasRuntimeArray(type) ? `${generator}:${SIDE}x${SIDE}` : generator;
  const rank = Number(/, (\d+)/.exec(type.name)?.[1] ?? tensors[0]?.rank ?? 2);
  return `${generator}:${Array.from({ length: Math.min(rank, 32) }, (_, i) => (i < rank - 2 ? 1 : SIDE)).join('x')}`;
}

function bindingFields(binding: Binding, used: readonly Binding[], reflection: Reflection): Field[] {
  const { type, count } = binding;
  const only = type.members?.length === 1 ? type.members[0] : undefined;
  const place = `${binding.set}.${binding.binding}`;
  const label = (binding.name === type.name && only?.name) || binding.name || place;
  const suffixes =
    count === 1 ? [''] : Array.from({ length: Math.min(count ?? HEAP_SLOTS, MOST_DESCRIPTORS) }, (_, i) => `[${i}]`);
  return suffixes.map((suffix) => ({
    kind: 'binding',
    name: place + suffix,
    label: label + suffix,
    detail: (only?.type ?? type).name,
    fallback: imageFor(binding, used) ?? contentsFor(binding, reflection),
    ...(binding.image && { isImage: true }),
  }));
}

export const isPointer = (type: TypeInfo): boolean => type.format === undefined && isLeaf(type);

function pushDefault(type: TypeInfo): string {
  if (isPointer(type)) return `@random:${SIDE}x${SIDE}`;
  const value = Contents.formatOf(type)?.kind === NumberKind.Float ? 1 : SIDE;
  return Array.from({ length: scalarsIn(type) }, () => value).join(', ');
}

function pushFields(placed: Placed, path: string): Field[] {
  const { type } = placed;
  if (type.members)
    return partsOfType(placed).flatMap((part) => pushFields(part, path ? `${path}.${part.name}` : part.name));
  return [{ kind: 'push', name: path, label: path, detail: type.name, fallback: pushDefault(type), type }];
}

const heapFields = ({ kind }: Heap): Field[] =>
  Array.from({ length: HEAP_SLOTS }, (_, slot) => `${kind === 'sampler' ? 'samplerHeap' : 'heap'}[${slot}]`).map(
    (name) => ({
      kind: 'binding',
      name,
      label: name,
      detail: 'heap slot',
      fallback: kind === 'sampler' ? SAMPLER : `zeros:${SIDE}x${SIDE}`,
    }),
  );

/** A float has its shortest digits. */
export function constantText({ format: name, value }: SpecConstant): string {
  const format = formatNamed(name);
  const isFloat = format?.kind === NumberKind.Float && typeof value === 'number';
  return isFloat ? shortestText(format, value) : `${value}`;
}

function constantField(constant: SpecConstant): Field {
  const { id, name, format, required, givenId } = constant;
  const whenEmpty = required ? 'required' : givenId === undefined ? undefined : 'derived';
  const fallback = whenEmpty ? '' : constantText(constant);
  return { kind: 'spec', name: `${id}`, label: name || `constant ${id}`, detail: format, fallback, whenEmpty };
}

export function fieldsOf(reflection: Reflection, kernel: EntryPointInfo): Field[] {
  const isUsed = ({ usedBy }: { usedBy: string[] }): boolean => usedBy.includes(kernel.name);
  const used = reflection.bindings.filter((binding) => isUsed(binding) && binding.kind !== 'acceleration-structure');
  // An image has the settings of a sampler that shares its binding.
  const isShared = ({ kind, set, binding }: Binding): boolean =>
    kind === 'sampler' && used.some((other) => other.image && other.set === set && other.binding === binding);
  const writesImage = used.some(({ image, access }) => image && access !== 'read');
  const fields: Field[] = [
    groupsField(kernel, writesImage),
    ...used.filter((binding) => !isShared(binding)).flatMap((binding) => bindingFields(binding, used, reflection)),
    ...reflection.heaps.flatMap(heapFields),
    ...reflection.pushConstants.filter(isUsed).flatMap(({ type }) => pushFields({ name: '', offset: 0, type }, '')),
    ...reflection.specConstants.map(constantField),
  ];
  // Several variables may share a binding.
  const firsts = new Map(fields.toReversed().map((field) => [keyOf(field), field]));
  return fields.filter((field) => firsts.get(keyOf(field)) === field);
}
