// Reads vk.xml, and lays out its structs for a 64-bit process.

const SCALAR_BYTES = { char: 1, uint8_t: 1, uint16_t: 2, uint64_t: 8, int64_t: 8, size_t: 8, double: 8 };

const attributesOf = (tag) => Object.fromEntries([...tag.matchAll(/(\w+)="([^"]*)"/g)].map((match) => match.slice(1)));
const isVulkan = ({ api = 'vulkan' }) => api.split(',').includes('vulkan');
const roundUp = (value, step) => Math.ceil(value / step) * step;

/** A string of rows, as generated TypeScript. */
export const table = (name, note, rows) =>
  `/** ${note} */\nexport const ${name}: string = \`\n${rows.join('\n')}\n\`;\n`;

export class Registry {
  constructor(text) {
    this.text = text.replace(/<comment>.*?<\/comment>/gs, '');
    const pairs = (pattern) => [...text.matchAll(pattern)].map(([, first, second]) => [second, first]);
    this.handles = new Set([...text.matchAll(/_HANDLE<\/type>\(<name>(\w+)/g)].map(([, name]) => name));
    this.typedefs = new Map(pairs(/typedef <type>(\w+)<\/type>\s+<name>(\w+)/g));
    this.aliases = new Map(this.elements('type', 'alias="').map(({ name, alias }) => [name, alias]));
    this.structs = new Map(this.elements('type', 'category="(?:struct|union)"').map((struct) => [struct.name, struct]));
    this.versions = this.elements('feature', 'api="').filter(isVulkan);
    this.extensions = this.elements('extension', 'supported="');
    this.commands = new Map();
    const commands = /<commands.*<\/commands>/s.exec(this.text)[0];
    for (const { name, alias, body } of this.elements('command', '', commands).filter(isVulkan)) {
      const [, result, own] = /<proto>\s*<type>(\w+)<\/type>\s*<name>(\w+)/.exec(body) ?? [];
      if (alias) this.aliases.set(name, alias);
      else this.commands.set(own, { result, body: body.replace(/<implicitexternsyncparams>.*/s, '') });
    }
    this.enums = new Map();
    for (const owner of [...this.elements('enums'), ...this.elements('feature', 'api="'), ...this.extensions]) {
      for (const [tag] of owner.body.matchAll(/<enum [^>]*>/g)) {
        const { name, value, bitpos, offset, extnumber = owner.number, dir, alias, ...rest } = attributesOf(tag);
        const extended = offset && (dir ? -1 : 1) * (1e9 + 1000 * (extnumber - 1) + Number(offset));
        const number = bitpos ? 2 ** bitpos : (extended ?? Number(value));
        if (alias || !Number.isNaN(number)) this.enums.set(name, { number, alias, type: rest.extends ?? owner.name });
      }
    }
  }

  elements(tag, mark = '', text = this.text) {
    // A struct's members have <type> elements too, but those have no attributes.
    const body = tag === 'type' ? '((?:<type>.*?</type>|.)*?)' : '(.*?)';
    const pattern = new RegExp(`<${tag}\\b(?=[^>]*${mark})([^>]*?)(?:/>|>${body}</${tag}>)`, 'gs');
    return [...text.matchAll(pattern)].map(([, head, content = '']) => ({ ...attributesOf(head), body: content }));
  }

  value(name) {
    const { number, alias } = this.enums.get(name);
    return alias ? this.value(alias) : number;
  }

  /** The first name of a type or a command. */
  original(name) {
    return this.aliases.has(name) ? this.original(this.aliases.get(name)) : name;
  }

  /** The C type behind any typedefs. */
  underlying(type) {
    return this.typedefs.has(type) ? this.underlying(this.typedefs.get(type)) : type;
  }

  bytesOf(type) {
    if (this.structs.has(type)) return this.layout(type).size;
    return this.handles.has(type) || type.startsWith('PFN_') ? 8 : (SCALAR_BYTES[this.underlying(type)] ?? 4);
  }

  /** The members of a struct, or the parameters of a command, with their attributes. `bytes` is for one of `count`. */
  declarations(body, tag) {
    return this.elements(tag, '', body)
      .filter(isVulkan)
      .map(({ body: text, ...attributes }) => {
        const [, before, written, after, name, length] =
          /(.*?)<type>(\w+)<\/type>(.*?)<name[^>]*>(\w+)<\/name>(?:\[(?:<enum>)?(\w+))?/s.exec(text);
        const [type, stars] = [this.original(written), after.split('*').length - 1];
        const count = length === undefined ? 1 : Number(length) || this.value(length);
        const shape = { stars, isConst: before.includes('const'), isArray: length !== undefined };
        return { ...attributes, ...shape, name, type, count, bytes: stars > 0 ? 8 : this.bytesOf(type) };
      });
  }

  parameters(command) {
    return this.declarations(this.commands.get(this.original(command)).body, 'param');
  }

  layout(name) {
    const { body, category } = this.structs.get(name);
    let [size, alignment] = [0, 1];
    const members = this.declarations(body, 'member').map((member) => {
      const { type, stars, bytes, count } = member;
      const step = stars === 0 && this.structs.has(type) ? this.layout(type).alignment : bytes;
      const at = category === 'union' ? 0 : roundUp(size, step);
      [size, alignment] = [Math.max(size, at + count * bytes), Math.max(alignment, step)];
      return { ...member, at };
    });
    const sType = members[0]?.values && this.value(members[0].values);
    return { members, size: roundUp(size, alignment), alignment, sType };
  }

  /** Aliases come last. */
  enumerants(type) {
    const names = [...this.enums.keys()].filter((name) => this.enums.get(name).type === type);
    return names.toSorted((a, b) => Number(!!this.enums.get(a).alias) - Number(!!this.enums.get(b).alias));
  }
}
