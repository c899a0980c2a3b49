// The structs, commands and constants of the registry that a folder's sources name, as tables for a 64-bit process.
import { readdirSync, readFileSync } from 'node:fs';
import { Registry, table } from './vulkan-registry.mjs';

const NAMED_ENUMS = [
  'VkResult',
  'VkFormat',
  'VkPhysicalDeviceType',
  'VkComponentTypeKHR',
  'VkScopeKHR',
  'VkShaderFloatControlsIndependence',
  'VkSubgroupFeatureFlagBits',
];

class DeviceTables extends Registry {
  /** The members of nested structs are listed as the struct's own, under a dotted name. */
  fields(struct) {
    return this.layout(struct).members.flatMap(({ name, type, stars, at, bytes, values }) =>
      stars === 0 && this.structs.has(type)
        ? this.fields(type).map((field) => ({ ...field, name: `${name}.${field.name}`, at: at + field.at }))
        : { name, at, bytes, value: values && this.value(values) },
    );
  }

  structRow(name) {
    const texts = this.fields(name).map((field) =>
      [field.name, field.at, field.bytes, field.value].filter((part) => part !== undefined).join(':'),
    );
    return [name, this.layout(name).size, ...texts].join(' ');
  }

  commandRow(name) {
    const { result } = this.commands.get(name);
    const parameters = this.parameters(name).map(({ bytes }) => `uint${8 * bytes}`);
    return [name, { void: 'void', VkResult: 'int32' }[result] ?? 'uint64', ...parameters].join(' ');
  }

  featureRows() {
    const structs = [...this.structs.values()];
    return structs
      .filter(({ name, structextends }) => name === 'VkPhysicalDeviceFeatures' || structextends?.includes('Features2'))
      .flatMap(({ name }) => {
        const [fields, { sType = 0 }] = [this.fields(name), this.layout(name)];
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
    return [type, ...this.enumerants(type).map((name) => `${name}=${this.value(name)}`)].join(' ');
  }
}

export function apiTables(text, folder) {
  const registry = new DeviceTables(text);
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
