// The buffers, images and samplers of one run, by the names that the user gives them.
import { check } from '../../base/checks.js';
import { formatNamed, U8 } from '../../base/numeric/formats.js';
import { listed } from '../../base/words.js';
import { type Placed, partsOfType } from '../../spirv/reflect/parts.js';
import type { Binding, Reflection, TypeInfo } from '../../spirv/reflect/reflection.js';
import { type DeclaredImage, declaredImage, imageInHeap } from '../images/declared.js';
import type { SamplerResource } from '../images/samplers.js';
import type { PushValue, Resource, RunOptions } from '../options.js';
import { bindingName, keyOf, resolveKey } from '../resources.js';
import { type Contents, isLeaf, rowOf, scalarsIn } from './contents.js';
import { type ImageSupply, type LoadedImage, makeImage, readOrigin } from './images/load.js';
import { isImageSource, needsModel, parseImageSource, parseSampler } from './images/request.js';
import { contentsOf } from './images/seen.js';
import { parseList } from './literals.js';
import type { Output } from './snapshots.js';
import { about, loadSource, type TargetBuffer } from './sources.js';

/** The two sides of `NAME=VALUE`. */
export type Pair = readonly [name: string, value: string];

export interface Given extends TargetBuffer {
  /** What the user is shown. */
  readonly name: string;
  /** An image's are decoded at each asking. */
  readonly contents: Contents;
  readonly image?: LoadedImage;
  readonly isOutput: boolean;
}

type PushRecord = Record<string, PushValue>;

const MOST_SLOTS = 1_000_000;

/** Deals a flat list out to the columns, elements and members of a type. */
function shaped(placed: Placed, values: Iterator<PushValue>): PushValue {
  if (isLeaf(placed.type)) return values.next().value;
  const parts = partsOfType(placed).map((part) => [part.name, shaped(part, values)] as const);
  return placed.type.members ? Object.fromEntries(parts) : parts.map(([, value]) => value);
}

function memberAt(type: TypeInfo | undefined, names: readonly string[]): Placed | undefined {
  let placed: Placed | undefined = type && { name: '', offset: 0, type };
  for (const name of names) placed = placed?.type.members && partsOfType(placed).find((part) => part.name === name);
  return placed;
}

/** What a binding's memory holds. A tensor's is a row of its elements. */
export function typeOfBinding({ kind, type }: Binding): TypeInfo {
  const element = kind === 'tensor' ? formatNamed(/<(\w+)/.exec(type.name)?.[1]) : undefined;
  return element ? rowOf(element) : type;
}

const isResultImage = ({ kind, access, count }: Binding): boolean =>
  kind === 'storage-image' && access !== 'read' && count === 1;

export class Buffers {
  readonly all: Given[] = [];
  private readonly bindings: Record<string, Resource | Resource[]> = {};
  private heap: Resource[] | undefined;
  private readonly samplerHeap: SamplerResource[] = [];
  private readonly push: PushRecord = Object.create(null);

  constructor(
    private readonly reflection: Reflection,
    private readonly supply: ImageSupply,
    /** All that the source declares, if it is at hand. It gives a type to a binding that the module omits. */
    private readonly declared: () => readonly Binding[] = () => [],
  ) {}

  private add(target: TargetBuffer, name: string, source: string, isOutput: boolean): Contents {
    check(!this.all.some(({ key }) => key === target.key), `${target.title} is given twice`);
    const contents = loadSource(source, target, this.supply);
    this.all.push({ ...target, type: contents.root.type, name, contents, isOutput });
    return contents;
  }

  /** The image that others take their size from: the first that the kernel only reads, or else the first. */
  private get model(): LoadedImage | undefined {
    const images = this.all.filter(({ image }) => image && image.type.dimension !== 'buffer');
    return (images.find(({ isOutput }) => !isOutput) ?? images[0] ?? this.all.find(({ image }) => image))?.image;
  }

  /** Without a type, it is in the heap. */
  private addImage(
    target: TargetBuffer,
    name: string,
    source: string,
    isOutput: boolean,
    type?: DeclaredImage,
  ): Resource {
    check(!this.all.some(({ key }) => key === target.key), `${target.title} is given twice`);
    const image = about(target, () => {
      const request = parseImageSource(source);
      check(
        (type?.isCombined ?? true) || Object.keys(request.sampler).length === 0,
        "has no sampler of its own: give those settings to the sampler's binding",
      );
      const file = readOrigin(request, target, this.supply);
      const seeded = { seed: this.supply.seed, key: target.key };
      return makeImage(request, file, type ?? imageInHeap(request.format, request.shape?.length), seeded, this.model);
    });
    this.all.push({
      ...target,
      name,
      isOutput,
      image,
      get contents(): Contents {
        return contentsOf(image, image.bytes);
      },
    });
    return image.resource;
  }

  /** `NAME[i]` is an element of an array of descriptors, and `heap[i]` a slot of the resource heap. */
  private parse(name: string): [key: string, index: string | undefined] {
    const [, base, index] = /^(.*?)(?:\[(\d+)\])?$/s.exec(name) as RegExpExecArray;
    check(Number(index ?? 0) < MOST_SLOTS, `the index in '${name}' must be below ${MOST_SLOTS}`);
    const isHeap =
      (base === 'heap' || base === 'samplerHeap') && index !== undefined && this.reflection.heaps.length > 0;
    return [isHeap ? base : resolveKey(base, () => this.reflection), index];
  }

  bind([given, source]: Pair, givenName = given): void {
    const [key, index] = this.parse(given);
    const suffix = index === undefined ? '' : `[${index}]`;
    if (key === 'heap' || key === 'samplerHeap') {
      const title = `slot ${index} of the ${key === 'heap' ? 'resource' : 'sampler'} heap`;
      const target = { key: key + suffix, title, givenName: given, type: undefined };
      if (key === 'heap') this.bindInHeap(target, Number(index), source);
      else this.samplerHeap[Number(index)] = about(target, () => parseSampler(source));
      return;
    }
    const { bindings, omittedBindings = [] } = this.reflection;
    const sharing = bindings.filter((binding) => keyOf(binding) === key);
    const binding =
      sharing.find(({ name, type }) => name === given || type.members?.some((member) => member.name === given)) ??
      sharing[0] ??
      this.declared().find((declared) => keyOf(declared) === key);
    check(
      binding !== undefined || omittedBindings.some((omitted) => keyOf(omitted) === key),
      `the module has no binding ${key}`,
    );
    const target = {
      key: key + suffix,
      title: bindingName(key, this.reflection) + suffix,
      givenName,
      type: binding && typeOfBinding(binding),
    };
    const name = binding ? (binding.name || key) + suffix : given;
    const isOutput = sharing.some(({ access }) => access !== 'read');
    const image = declaredImage(sharing.length > 0 || !binding ? sharing : [binding]);
    let resource: Resource;
    if (image) resource = this.addImage(target, name, source, isOutput, image);
    else if (binding?.kind === 'sampler') resource = about(target, () => parseSampler(source));
    else {
      const { bytes, shape } = this.add(target, name, source, isOutput);
      resource = binding?.kind === 'tensor' ? { data: bytes, shape } : bytes;
    }
    const earlier = this.bindings[key];
    this.bindings[key] =
      index === undefined ? resource : Object.assign(Array.isArray(earlier) ? earlier : [], { [index]: resource });
  }

  private bindInHeap(target: TargetBuffer, slot: number, source: string): void {
    const kinds = this.reflection.heaps.flatMap(({ descriptors }) => descriptors);
    this.heap ??= [];
    if (kinds.some((kind) => /image|texel/.test(kind)) && isImageSource(source))
      this.heap[slot] = this.addImage(target, target.givenName, source, true);
    else {
      const { bytes, shape } = this.add(target, target.givenName, source, true);
      this.heap[slot] = { data: bytes, shape };
    }
  }

  /** Whether it is an image that takes its size from another, and so must be bound after it. */
  needsModel([given, source]: Pair): boolean {
    if (!needsModel(source)) return false;
    const [key] = this.parse(given);
    return this.reflection.bindings.some((binding) => binding.image && keyOf(binding) === key);
  }

  /** A storage image that is left out starts as zeros of the model's size, if the kernel can write it. */
  bindAll(pairs: readonly Pair[], entryPoint: string | undefined): void {
    for (const pair of pairs.toSorted((x, y) => Number(this.needsModel(x)) - Number(this.needsModel(y))))
      this.bind(pair);
    const missing = this.reflection.bindings.filter(
      (binding) => binding.usedBy.includes(entryPoint ?? binding.usedBy[0]) && !this.bindings[keyOf(binding)],
    );
    for (const binding of missing.filter(isResultImage)) {
      const key = keyOf(binding);
      if (!this.model) {
        // A result would follow from an input, so that is the one to ask for.
        const wanted = missing.find((other) => other.image && !isResultImage(other));
        check(!wanted, `${bindingName(keyOf(wanted ?? binding), this.reflection)} is missing`);
      } else if (!this.bindings[key]) this.bind([key, 'zeros'], binding.name || key);
    }
  }

  /** `a.b` is a member of a struct, and `@SOURCE` the address of a new buffer. */
  setPush([path, text]: Pair): void {
    const target = { key: `@${path}`, title: `the push constant '${path}'`, givenName: path, type: undefined };
    const values = text.startsWith('@')
      ? [this.add(target, path, text.slice(1), true).bytes]
      : about(target, () => parseList(text));
    check(values !== undefined, `${target.title} must be a number, a list of them, or @ and a buffer, not '${text}'`);
    const names = path.split('.');
    let record = this.push;
    for (const name of names.slice(0, -1)) {
      if (typeof record[name] !== 'object') record[name] = Object.create(null);
      record = record[name] as PushRecord;
    }
    const member = this.reflection.pushConstants.map(({ type }) => memberAt(type, names)).find(Boolean);
    const given: PushValue[] = values;
    const isWhole = member !== undefined && scalarsIn(member.type) === given.length;
    record[names[names.length - 1]] = isWhole ? shaped(member, given.values()) : given.length === 1 ? given[0] : given;
  }

  /** Without a name, the one that the kernel can write. */
  find(name: string): Given {
    const outputs = this.all.filter(({ isOutput }) => isOutput);
    if (name === '') {
      check(
        outputs.length === 1,
        outputs.length === 0
          ? 'no buffer can be written'
          : `put a name and = before the file: ${listed(outputs.map((output) => output.name))}`,
      );
      return outputs[0];
    }
    const pointer = this.all.find(({ key }) => key === `@${name}`);
    if (pointer) return pointer;
    const [base, index] = this.parse(name);
    const found = this.all.find(({ key }) => key === (index === undefined ? base : `${base}[${index}]`));
    check(found !== undefined, `no buffer was given for '${name}'`);
    return found;
  }

  get outputs(): Output[] {
    return this.all
      .filter(({ isOutput }) => isOutput)
      .map((given) => {
        const { title, image } = given;
        if (image) return { title, type: rowOf(U8), storage: image.bytes, image };
        const { root, bytes, shape } = given.contents;
        return { title, type: root.type, storage: bytes, shape };
      });
  }

  get options(): Pick<RunOptions, 'bindings' | 'resourceHeap' | 'samplerHeap' | 'push'> {
    const samplerHeap = this.samplerHeap.length > 0 ? this.samplerHeap : undefined;
    return { bindings: this.bindings, resourceHeap: this.heap, samplerHeap, push: this.push };
  }
}
