// The part of the registry that the driver in src/hosts/vulkan serves: tables and types for its TypeScript, and the
// entry points of its C library. It serves the commands that its sources have handlers for, and knows the structs of
// Vulkan's core and of the extensions that its sources name.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { libraryText } from './vulkan-driver-library.mjs';
import { Registry, table } from './vulkan-registry.mjs';

/** Pointers that the driver has no use for, and that a program may therefore leave dangling. */
const UNREAD = /^(sType|pAllocator|pQueueFamilyIndices|pInheritanceInfo|ppEnabledLayerNames)$/;
/** A module's words are not worth reading one by one. */
const AMENDED = { pCode: { type: 'void', len: 'codeSize' } };
/** The loader answers these itself, or the library does. */
const NOT_CARRIED = /ProcAddr$|LayerProperties$/;
/** By C type. Any other is `u32`. A size is a number, though it has 64 bits. */
const SCALARS = {
  VkDeviceSize: 'size',
  size_t: 'size',
  uint64_t: 'u64',
  int64_t: 'i64',
  int32_t: 'i32',
  uint8_t: 'u8',
  float: 'f32',
  char: 'char',
  void: 'u8',
};

const distinct = (items) => [...new Set(items)];
const requiredBy = (owners, tag) =>
  owners.flatMap(({ body }) => [...body.matchAll(new RegExp(`<${tag} name="(\\w+)"`, 'g'))].map(([, name]) => name));

const isCountOptional = ({ len }, members) => members.some(({ name, optional }) => name === len && optional === 'true');

class DriverApi extends Registry {
  constructor(text, sources) {
    super(text);
    const named = (pattern) => distinct(sources.match(pattern)).sort();
    const extensionNames = named(/\bVK_[A-Z]+_[a-z0-9]\w+/g);
    this.constants = named(/(?<=\bVk\.)\w+/g);
    this.served = this.extensions.filter(({ name }) => extensionNames.includes(name));
    this.handled = named(/(?<=^ {2}(?:async )?)vk\w+(?=[(:])/gm);
    /** A driver must have every command of the core, so those for graphics are there to be refused. */
    this.refused = distinct(requiredBy(this.versions, 'command')).filter(
      (name) => !this.handled.includes(name) && !NOT_CARRIED.test(name),
    );
    this.chainable = distinct(requiredBy([...this.versions, ...this.served], 'type').map((n) => this.original(n)));
    this.reached = new Map();
    for (const command of this.handled) for (const { type } of this.arguments(command)) this.reach(type);
  }

  /** A command's arguments travel as a struct with eight bytes for each. */
  arguments(command) {
    return this.parameters(command)
      .map((parameter, i, all) => ({ ...parameter, at: 8 * i, isCountOptional: isCountOptional(parameter, all) }))
      .filter(({ name }) => !UNREAD.test(name));
  }

  reach(name) {
    if (!this.structs.has(name) || this.reached.has(name)) return;
    const { members, ...layout } = this.layout(name);
    const read = members
      .filter((member) => !UNREAD.test(member.name))
      .map((own) => ({ ...own, isCountOptional: isCountOptional(own, members), ...AMENDED[own.name] }));
    this.reached.set(name, { ...layout, members: read, isUnion: this.structs.get(name).category === 'union' });
    for (const { type } of read) this.reach(type);
    for (const other of this.chainable)
      if (this.structs.get(other)?.structextends?.split(',').includes(name)) this.reach(other);
  }

  wireType({ type, stars, isConst }) {
    if (this.structs.has(type) || this.handles.has(type)) return type;
    return stars === 2 && !isConst ? 'size' : (SCALARS[type] ?? SCALARS[this.underlying(type)] ?? 'u32');
  }

  /** One of the `Form`s in wire/layouts.ts. */
  formOf({ name, type, stars, isConst, isArray, len }) {
    if (name === 'pNext') return 'chain';
    if (stars === 0) return isArray ? 'array' : 'value';
    if (!isConst) return 'output';
    if (type === 'char') return stars === 2 ? 'texts' : 'text';
    return type === 'void' ? 'bytes' : len ? 'list' : 'pointer';
  }

  /** One of the `Presence`s there. Where the registry's rule is in prose, the handler must apply it. */
  presenceOf(member) {
    if (member.noautovalidity) return 'unchecked';
    // An array for results may be null if its count is zero.
    if (member.isCountOptional && this.formOf(member) === 'output') return 'optional';
    // A null list is empty, so what counts there is whether its elements may be null.
    const [own, ofElements] = member.optional?.split(',') ?? [];
    return (this.formOf(member) === 'list' ? ofElements : own) === 'true' ? 'optional' : 'required';
  }

  memberText(member) {
    const { name, at, count } = member;
    const parts = [name, at, this.wireType(member), this.formOf(member), this.presenceOf(member), count];
    return parts.join(':').replace(/(?:(?::value)?:required)?:1$/, '');
  }

  typeOf(member) {
    const [type, form] = [this.wireType(member), this.formOf(member)];
    const isHandle = this.handles.has(type);
    const scalar = /64/.test(type) ? 'bigint' : 'number';
    const named = this.structs.has(type)
      ? form === 'output' || this.structs.get(type).returnedonly
        ? 'Fields'
        : type
      : scalar;
    const one = isHandle ? `Objects['${type}']` : named;
    const maybe = (text) => (this.presenceOf(member) === 'required' ? text : `${text} | undefined`);
    const element = isHandle ? maybe(one) : one;
    const list = element.includes('|') ? `(${element})[]` : `${element}[]`;
    const array = type === 'char' ? 'string' : list;
    const others = { chain: 'Chain', text: maybe('string'), texts: 'string[]', bytes: 'Uint8Array' };
    return { value: element, array, list, pointer: maybe(one), output: maybe(`Output<${one}>`), ...others }[form];
  }

  recordType(members) {
    return `{ ${members.map((member) => `${member.name}: ${this.typeOf(member)}`).join('; ')} }`;
  }
}

const PRELUDE = `/** The driver's class for each type of handle, which it adds to this interface. */
export interface Objects {}

/** Values for the members of a struct, of the structs in it, and of those in its chain. Any others become zero. */
export type Fields = { readonly [member: string]: unknown };

/** Memory of the program's that a command fills. */
export interface Output<Value> {
  /** How many values the registry says that it has room for, if they are structs with a chain. */
  readonly count: number;
  /** The first, as the program left it. */
  readonly given: Value;
  /** Nothing is a null handle. */
  set(value: Value | undefined, index?: number): void;
  setBytes(bytes: Uint8Array, offset?: number): void;
}
`;

/** The commands of devices, queues and command buffers, under all their names. */
function providerRows(api) {
  const providers = new Map();
  for (const owner of [...api.versions, ...api.served])
    for (const name of requiredBy([owner], 'command')) {
      const provider = api.versions.includes(owner) ? owner.number : owner.name;
      if (/^Vk(Device|Queue|CommandBuffer)$/.test(api.parameters(api.original(name))[0].type))
        providers.set(name, distinct([...(providers.get(name) ?? []), provider]));
    }
  return [...providers].map((row) => row.flat().join(' ')).sort();
}

function apiText(api) {
  const structs = [...api.reached].sort(([a], [b]) => (a < b ? -1 : 1));
  // These are only ever read and written by the names of their members.
  const isFlat = (name) => /^VkPhysicalDevice\w+(Features|Properties)[A-Z]*$/.test(name);
  const inputs = structs.filter(([name]) => !api.structs.get(name).returnedonly && !isFlat(name));
  const links = inputs.filter(([name]) => api.structs.get(name).structextends);
  const row = (head, members) => [...head, ...members.map((member) => api.memberText(member))].join(' ');
  const revisionOf = ({ body }) => /value="(\d+)"\s+name="\w+_SPEC_VERSION"/.exec(body)[1];
  const formats = api.enumerants('VkFormat').map((name) => `${name.slice('VK_FORMAT_'.length)} ${api.value(name)}`);
  return [
    `export const enum Vk {\n${api.constants.map((name) => `  ${name} = ${api.value(`VK_${name}`)},\n`).join('')}}\n`,
    PRELUDE,
    inputs.map(([name, { members }]) => `export interface ${name} ${api.recordType(members)}\n`).join(''),
    `/** The structs of a \`pNext\` chain. */\nexport interface Chain {\n${links.map(([n]) => `  ${n}?: ${n};\n`).join('')}}\n`,
    `export interface Commands {\n${api.handled.map((n) => `  ${n}: ${api.recordType(api.arguments(n))};\n`).join('')}}\n`,
    table(
      'STRUCTS',
      'The size, the sType or `plain` or `union`, then `member:offset:type:form:presence:count`.',
      structs.map(([name, { size, sType, isUnion, members }]) =>
        row([name, size, sType ?? (isUnion ? 'union' : 'plain')], members),
      ),
    ),
    table('COMMANDS', "By their numbers. The arguments are listed as a struct's members are.", [
      ...api.handled.map((name) => row([name], api.arguments(name))),
      ...api.refused,
    ]),
    table('DEVICE_COMMANDS', 'With the versions and the extensions that bring them.', providerRows(api)),
    table(
      'EXTENSIONS',
      'With their revisions.',
      api.served.map((extension) => `${extension.name} ${revisionOf(extension)}`),
    ),
    table('FORMATS', 'With their numbers.', formats),
  ].join('\n');
}

export function writeDriverTables(text, folder, header) {
  const isSource = (file) => file.endsWith('.ts') && !file.includes('generated');
  const files = readdirSync(folder, { recursive: true }).filter(isSource);
  const api = new DriverApi(text, files.map((file) => readFileSync(new URL(file, folder), 'utf8')).join(''));
  writeFileSync(new URL('generated/api.ts', folder), `${header}\n\n${apiText(api)}`);
  writeFileSync(new URL('library/generated/commands.c', folder), `${header}\n${libraryText(api)}`);
}
