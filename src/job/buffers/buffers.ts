// The buffers of one run, by the names that the user gives them.
import { check } from '../../base/checks.js';
import { formatNamed } from '../../base/numeric/formats.js';
import { listed } from '../../base/words.js';
import { type Placed, partsOfType } from '../../spirv/reflect/parts.js';
import type { Binding, Reflection, TypeInfo } from '../../spirv/reflect/reflection.js';
import type { PushValue, Resource, RunOptions } from '../options.js';
import { bindingName, keyOf, resolveKey } from '../resources.js';
import { type Contents, isLeaf, rowOf, scalarsIn } from './contents.js';
import { parseList } from './literals.js';
import type { Output } from './snapshots.js';
import { about, loadSource, type Supply, type TargetBuffer } from './sources.js';

/** The two sides of `NAME=VALUE`. */
export type Pair = readonly [name: string, value: string];

export interface Given extends TargetBuffer {
  /** What the user is shown. */
  readonly name: string;
  readonly contents: Contents;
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

export class Buffers {
  readonly all: Given[] = [];
  private readonly bindings: Record<string, Resource | Resource[]> = {};
  private heap: Resource[] | undefined;
  private readonly push: PushRecord = Object.create(null);

  constructor(
    private readonly reflection: Reflection,
    private readonly supply: Supply,
    /** All that the source declares, if it is at hand. It gives a type to a binding that the module omits. */
    private readonly declared: () => readonly Binding[] = () => [],
  ) {}

  private add(target: TargetBuffer, name: string, source: string, isOutput: boolean): Contents {
    check(!this.all.some(({ key }) => key === target.key), `${target.title} is given twice`);
    const contents = loadSource(source, target, this.supply);
    this.all.push({ ...target, type: contents.root.type, name, contents, isOutput });
    return contents;
  }

  /** `NAME[i]` is an element of an array of descriptors, and `heap[i]` a slot of the resource heap. */
  private parse(name: string): [key: string, index: string | undefined] {
    const [, base, index] = /^(.*?)(?:\[(\d+)\])?$/s.exec(name) as RegExpExecArray;
    check(Number(index ?? 0) < MOST_SLOTS, `the index in '${name}' must be below ${MOST_SLOTS}`);
    const isHeap = base === 'heap' && index !== undefined && this.reflection.heaps.length > 0;
    return [isHeap ? base : resolveKey(base, () => this.reflection), index];
  }

  bind([given, source]: Pair): void {
    const [key, index] = this.parse(given);
    const suffix = index === undefined ? '' : `[${index}]`;
    if (key === 'heap') {
      const { bytes, shape } = this.add(
        { key: key + suffix, title: `slot ${index} of the resource heap`, givenName: given, type: undefined },
        given,
        source,
        true,
      );
      this.heap ??= [];
      this.heap[Number(index)] = { data: bytes, shape };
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
      givenName: given,
      type: binding && typeOfBinding(binding),
    };
    const { bytes, shape } = this.add(
      target,
      binding ? (binding.name || key) + suffix : given,
      source,
      sharing.some(({ access }) => access !== 'read'),
    );
    const resource = binding?.kind === 'tensor' ? { data: bytes, shape } : bytes;
    const earlier = this.bindings[key];
    this.bindings[key] =
      index === undefined ? resource : Object.assign(Array.isArray(earlier) ? earlier : [], { [index]: resource });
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
    return this.all.flatMap(({ title, isOutput, contents: { root, bytes, shape } }) =>
      isOutput ? { title, type: root.type, storage: bytes, shape } : [],
    );
  }

  get options(): Pick<RunOptions, 'bindings' | 'resourceHeap' | 'push'> {
    return { bindings: this.bindings, resourceHeap: this.heap, push: this.push };
  }
}
