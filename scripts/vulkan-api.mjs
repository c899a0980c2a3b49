// The structs, commands and constants of the registry that a folder's sources name, as tables for a 64-bit process.
import { readdirSync, readFileSync } from 'node:fs';

const NAMED_ENUMS = [
  'VkResult',
  'VkFormat',
  'VkPhysicalDeviceType',
  'VkComponentTypeKHR',
  'VkScopeKHR',
  'VkShaderFloatControlsIndependence',
  'VkSubgroupFeatureFlagBits',
];
const SCALAR_BYTES = { char: 1, uint8_t: 1, uint64_t: 8, size_t: 8, VkDeviceSize: 8, VkDeviceAddress: 8 };

const attributesOf = (tag) => Object.fromEntries([...tag.matchAll(/(\w+)="([^"]*)"/g)].map((match) => match.slice(1)));
const roundUp = (value, step) => Math.ceil(value / step) * step;
const table = (name, note, rows) => `/** ${note} */\nexport const ${name}: string = \`\n${rows.join('\n')}\n\`;\n`;

class Registry {
  constructor(text) {
    this.text = text.replace(/<comment>.*?<\/comment>/gs, '');
    this.handles = new Set([...text.matchAll(/_HANDLE<\/type>\(<name>(\w+)/g)].map(([, name]) => name));
    this.structs = new Map(this.elements('type', 'category="(?:struct|union)"').map((struct) => [struct.name, struct]));
    this.extensions = this.elements('extension', 'supported="');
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

  elements(tag, mark = '') {
    // A struct's members have <type> elements too, but those have no attributes.
    const body = tag === 'type' ? '((?:<type>.*?</type>|.)*?)' : '(.*?)';
    const pattern = new RegExp(`<${tag} (?=[^>]*${mark})([^>]*?)(?:/>|>${body}</${tag}>)`, 'gs');
    return [...this.text.matchAll(pattern)].map(([, head, content = '']) => ({ ...attributesOf(head), body: content }));
  }

  value(name) {
    const { number, alias } = this.enums.get(name);
    return alias ? this.value(alias) : number;
  }

  /** The members of a struct, or the parameters of a command. */
  declarations(body, tag) {
    return [...body.matchAll(new RegExp(`<${tag}\\b([^>]*)>(.*?)</${tag}>`, 'gs'))].flatMap(([, head, text]) => {
      const { api = 'vulkan', values } = attributesOf(head);
      const [, type, stars, name, length = '1'] =
        /<type>(\w+)<\/type>(.*?)<name[^>]*>(\w+)<\/name>(?:\[(?:<enum>)?(\w+))?/s.exec(text);
      const isPointer = stars.includes('*');
      const bytes = isPointer || this.handles.has(type) ? 8 : (SCALAR_BYTES[type] ?? 4);
      const count = Number(length) || this.value(length);
      return api.split(',').includes('vulkan')
        ? [{ name, type: isPointer ? 'pointer' : type, bytes, count, values }]
        : [];
    });
  }

  /** The members of nested structs are listed as the struct's own, under a dotted name. */
  layout(name) {
    const fields = [];
    const isUnion = this.structs.get(name).category === 'union';
    let [size, alignment, sType] = [0, 1, undefined];
    for (const { name: member, type, bytes, count, values } of this.declarations(
      this.structs.get(name).body,
      'member',
    )) {
      const inner = this.structs.has(type) ? this.layout(type) : undefined;
      const at = isUnion ? 0 : roundUp(size, inner?.alignment ?? bytes);
      if (values) sType = this.value(values);
      if (!inner) fields.push({ name: member, at, bytes, value: values && sType });
      else
        fields.push(...inner.fields.map((field) => ({ ...field, name: `${member}.${field.name}`, at: at + field.at })));
      size = Math.max(size, at + count * (inner?.size ?? bytes));
      alignment = Math.max(alignment, inner?.alignment ?? bytes);
    }
    return { fields, size: roundUp(size, alignment), alignment, sType };
  }

  structRow(name) {
    const { fields, size } = this.layout(name);
    const texts = fields.map((field) =>
      [field.name, field.at, field.bytes, field.value].filter((part) => part !== undefined).join(':'),
    );
    return [name, size, ...texts].join(' ');
  }

  commandRow(name) {
    const end = '(?:<implicitexternsyncparams>|</command>)';
    const pattern = `<proto>\\s*<type>(\\w+)</type>\\s*<name>${name}</name>(.*?)${end}`;
    const [, result, body] = new RegExp(pattern, 's').exec(this.text);
    const parameters = this.declarations(body, 'param').map(({ bytes }) => `uint${8 * bytes}`);
    return [name, { void: 'void', VkResult: 'int32' }[result] ?? 'uint64', ...parameters].join(' ');
  }

  featureRows() {
    const structs = [...this.structs.values()];
    return structs
      .filter(({ name, structextends }) => name === 'VkPhysicalDeviceFeatures' || structextends?.includes('Features2'))
      .flatMap(({ name }) => {
        const { fields, sType = 0 } = this.layout(name);
        const names = [name, ...structs.filter(({ alias }) => alias === name).map((other) => other.name)];
        const members = fields.map((field) => field.name).filter((member) => !/^(sType|pNext)$/.test(member));
        return [names.join().replaceAll('VkPhysicalDevice', ''), sType, ...members].join(' ');
      });
  }

  /** What Vulkan 1.2 has is left out, since no older device is used. */
  dependencyRows() {
    const isLater = ({ type, promotedto = '' }) => type === 'device' && !/VERSION_1_[12]/.test(promotedto);
    const later = this.extensions.filter(isLater);
    return later.flatMap(({ name, depends = '' }) => {
      const needed = new Set(depends.match(/\w+/g)?.filter((other) => later.some((known) => known.name === other)));
      return needed.size > 0 ? [name, ...needed].join(' ') : [];
    });
  }

  enumRow(type) {
    const names = [...this.enums.keys()].filter((name) => this.enums.get(name).type === type);
    const ordered = names.toSorted((a, b) => Number(!!this.enums.get(a).alias) - Number(!!this.enums.get(b).alias));
    return [type, ...ordered.map((name) => `${name}=${this.value(name)}`)].join(' ');
  }
}

export function apiTables(text, folder) {
  const registry = new Registry(text);
  const files = readdirSync(folder).filter((file) => file.endsWith('.ts'));
  const sources = files.map((file) => readFileSync(new URL(file, folder), 'utf8')).join('');
  const named = (pattern) => [...new Set(sources.match(pattern))].sort();
  const structs = named(/(?<=')Vk\w+(?=')/g).filter((name) => registry.structs.has(name));
  const commands = named(/(?<=')vk\w+(?=')/g);
  const constants = named(/(?<=\bVk\.)\w+/g).map((name) => `  ${name} = ${registry.value(`VK_${name}`)},\n`);
  const union = (name, members) => `export type ${name} =${members.map((member) => `\n  | '${member}'`).join('')};\n`;
  return [
    `export const enum Vk {\n${constants.join('')}}\n`,
    union('StructName', structs),
    union('CommandName', commands),
    union('EnumName', NAMED_ENUMS),
    table(
      'STRUCTS',
      'The size, then `member:offset:bytes`, with the value of an sType.',
      structs.map((name) => registry.structRow(name)),
    ),
    table(
      'COMMANDS',
      'The result, then the parameters.',
      commands.map((name) => registry.commandRow(name)),
    ),
    table(
      'ENUMS',
      'Aliases come last.',
      NAMED_ENUMS.map((type) => registry.enumRow(type)),
    ),
    table('FEATURES', 'The names of a struct, its sType, then its members.', registry.featureRows()),
    table('DEPENDENCIES', 'The extensions that an extension may need.', registry.dependencyRows()),
  ].join('\n');
}
