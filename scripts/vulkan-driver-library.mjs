// The generated part of the driver's C library: a function for each command, and one for each struct that has pointers.
// library/library.h has the macros that they use.

/** These can hardly fail, so the program goes on at once. If one does, the device is lost. */
const BATCHED = /^vk(Cmd|Begin|End|Reset(Command|Fences|Descriptor)|Flush|Invalidate|UnmapMemory)/;
/** The same, but they start work, so they are sent at once. */
const POSTED = /^vkQueueSubmit/;
/** A program may end straight after these, and must not leave calls unheard. */
const AWAITED = /^vkDestroy(Device|Instance)$/;

const isType = (...names) => ({ descriptorType: names.map((name) => `VK_DESCRIPTOR_TYPE_${name}`) });
const IMAGES = isType('SAMPLER', 'COMBINED_IMAGE_SAMPLER', 'SAMPLED_IMAGE', 'STORAGE_IMAGE');
const BUFFERS = isType('UNIFORM_BUFFER', 'STORAGE_BUFFER', 'UNIFORM_BUFFER_DYNAMIC', 'STORAGE_BUFFER_DYNAMIC');

/** Pointers that mean something only if another member has one of some values. The registry says so only in prose. */
const CONDITIONS = {
  'VkWriteDescriptorSet.pImageInfo': IMAGES,
  'VkWriteDescriptorSet.pBufferInfo': BUFFERS,
  'VkWriteDescriptorSet.pTexelBufferView': isType('UNIFORM_TEXEL_BUFFER', 'STORAGE_TEXEL_BUFFER'),
  'VkDescriptorSetLayoutBinding.pImmutableSamplers': isType('SAMPLER', 'COMBINED_IMAGE_SAMPLER'),
};

class Carriers {
  /** In an order in which each follows those that it names. */
  texts = [];
  #names = new Map();

  constructor(api) {
    this.api = api;
  }

  /** How many elements a pointer leads to, as C. `read` gives another member's value. */
  #count(member, read, members) {
    const { name, len } = member;
    const template = members.find((other) => other.type === 'VkDescriptorUpdateTemplate');
    if (name === 'pData' && template) return `template_bytes(${read(template.name)})`;
    if (name === 'hostAddress') return read('srcSize');
    return len ? read(len.split(',')[0]) : '1';
  }

  #follow(member, at, count) {
    const { api } = this;
    const form = api.formOf(member);
    const { type } = member;
    if (form === 'chain') return `FOLLOW_CHAIN(${at});`;
    if (form === 'text') return `FOLLOW_TEXT(${at});`;
    if (form === 'texts') return `FOLLOW(${at}, ${count()}, 8, carry_text);`;
    // Of an output, the engine's process needs to see only a count, or a chain, or the addresses in it.
    const isSeen = form !== 'output' || /Count$|Size$/.test(member.name) || this.carrierOf(type) !== 'NULL';
    if (!isSeen) return `FOLLOW_OUTPUT(${at});`;
    return `FOLLOW(${at}, ${count()}, ${type === 'void' ? 1 : api.bytesOf(type)}, ${this.carrierOf(type)});`;
  }

  /** The statements for some members that start at `base`. `outer` reads a member of an enclosing struct. */
  #statements(owner, members, base, outer, selector) {
    const { api } = this;
    const read = (name) => {
      const { at, bytes, stars, type } = members.find((member) => member.name === name) ?? {};
      if (at === undefined) return outer(name);
      return stars > 0 ? `POINTEE(uint${8 * api.bytesOf(type)}_t, ${base + at})` : `U${8 * bytes}(${base + at})`;
    };
    const isAny = (name, values) => values.map((value) => `${read(name)} == ${api.value(value)}`).join(' || ');
    return members.flatMap((member) => {
      const { name, type, stars, selection } = member;
      const at = base + member.at;
      const [rule] = Object.entries(CONDITIONS[`${owner}.${name}`] ?? {});
      const count = () => {
        const all = this.#count(member, read, members);
        return rule ? `${isAny(...rule)} ? ${all} : 0` : all;
      };
      const inner = stars === 0 && api.reached.get(type);
      const own = stars > 0 ? [`${this.#follow(member, at, count)} // ${name}`] : [];
      const lines = inner ? this.#statements(type, inner.members, at, read, member.selector) : own;
      if (name === 'hostAddress') return lines.map((line) => `if (!message->is_recorded) ${line}`);
      return selection ? lines.map((line) => `if (${isAny(selector, selection.split(','))}) ${line}`) : lines;
    });
  }

  /** The name of the function that follows the pointers among these members, or `NULL` if they have none. */
  carrierOf(name, members = this.api.reached.get(name)?.members ?? []) {
    if (!this.#names.has(name)) {
      const lines = this.#statements(name, members, 0);
      const isOnlyChain = lines.length === 1 && members[0].name === 'pNext';
      const carrier = isOnlyChain ? 'carry_chain' : lines.length > 0 ? `carry_${name}` : 'NULL';
      if (carrier.endsWith(name)) this.texts.push(`static CARRY(${carrier}) {\n  ${lines.join('\n  ')}\n}\n`);
      this.#names.set(name, carrier);
    }
    return this.#names.get(name);
  }
}

function deliveryOf(api, name) {
  const hasOutput = api.arguments(name).some((argument) => api.formOf(argument) === 'output');
  if (POSTED.test(name)) return 'POSTED';
  if (name.startsWith('vkCmd')) return 'RECORDED';
  const isSilent = api.commands.get(name).result === 'void' && !hasOutput && !AWAITED.test(name);
  return isSilent || BATCHED.test(name) ? 'BATCHED' : 'AWAITED';
}

function entryPoint(api, carriers, name, number) {
  const isHandled = api.handled.includes(name);
  const parameters = isHandled ? api.parameters(name) : [];
  const carrier = isHandled ? carriers.carrierOf(name, api.arguments(name)) : 'NULL';
  const declared = parameters.map((parameter) => `uint${8 * parameter.bytes}_t ${parameter.name}`).join(', ');
  const passed = parameters.map((parameter) => parameter.name).join(', ');
  const call = `CALL(${number}, ${deliveryOf(api, name)}, ${carrier}, ${passed || 0})`;
  return `static uint64_t ${name}(${declared || 'void'}) {\n  return ${call};\n}\n`;
}

export function libraryText(api) {
  const carriers = new Carriers(api);
  const commands = [...api.handled, ...api.refused];
  const entryPoints = commands.map((name, number) => entryPoint(api, carriers, name, number));
  const links = [...api.reached]
    .filter(([name]) => api.structs.get(name).structextends)
    .map(([name, { sType, size }]) => `  {${sType}, ${size}, ${carriers.carrierOf(name)}}, // ${name}\n`);
  const aliases = [...api.aliases.keys()].filter((name) => api.handled.includes(api.original(name)));
  const rows = [...commands, ...aliases].sort().map((name) => {
    const own = api.original(name);
    const isPhysical = api.parameters(own)[0].type === 'VkPhysicalDevice';
    return `  {"${name}", (Function)${own}, ${isPhysical}},\n`;
  });
  return [
    '#include "../library.h"\n',
    ...carriers.texts,
    `const Link links[] = {\n${links.join('')}  {0},\n};\n`,
    ...entryPoints,
    `const Command commands[] = {\n${rows.join('')}};\nconst size_t command_count = ${rows.length};\n`,
  ].join('\n');
}
