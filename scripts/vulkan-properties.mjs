// The tables with which `spvkit devices` writes a profile: the properties that matter to compute, and what brings each
// struct of features.
import { Registry, table } from './vulkan-registry.mjs';

const DESCRIBED = `Properties Vulkan11Properties Vulkan12Properties Vulkan13Properties Vulkan14Properties
  SubgroupSizeControlProperties ShaderIntegerDotProductProperties PushDescriptorProperties Robustness2PropertiesKHR
  CooperativeMatrixPropertiesKHR CooperativeMatrix2PropertiesNV CooperativeVectorPropertiesNV TensorPropertiesARM
  ShaderLongVectorPropertiesEXT ShaderSplitBarrierPropertiesEXT`.split(/\s+/);
const SCALARS = { VkBool32: 'bool', char: 'char', uint8_t: 'u8', uint32_t: 'u32', int32_t: 'i32', float: 'f32' };

export function propertyTables(text) {
  const registry = new Registry(text);
  const enums = new Set();

  /** A version's own structs replace those that it took in, so only an extension brings one of the latter. */
  function sourcesOf(name) {
    const version = /^VkPhysicalDevice(?:Vulkan1(\d))?(?:Features|Properties)$/.exec(name);
    if (version) return version[1] === '1' ? '1.2' : `1.${version[1] ?? 0}`;
    const names = [name, ...[...registry.aliases.keys()].filter((alias) => registry.original(alias) === name)];
    const owners = registry.extensions.filter(({ body }) => names.some((own) => body.includes(`<type name="${own}"`)));
    return owners.map((owner) => owner.name).join();
  }

  function membersOf(name, prefix = '', start = 0) {
    return registry.layout(name).members.flatMap(({ name: member, type, at, stars, bytes, count, isArray }) => {
      if (stars > 0 || member === 'sType') return [];
      if (registry.structs.has(type)) return membersOf(type, `${member}.`, at);
      const kind = SCALARS[type] ?? (bytes === 8 ? 'u64' : type);
      if (kind.startsWith('Vk')) enums.add(kind);
      return [prefix + member, start + at, kind, ...(isArray ? [count] : [])].join(':');
    });
  }

  const properties = DESCRIBED.map((short) => `VkPhysicalDevice${short}`).map((name) => {
    const { sType = 0, size } = registry.layout(name);
    return [name, sourcesOf(name), sType, size, ...membersOf(name)].join(' ');
  });
  const enumRow = (type) => {
    const isPlain = (name) =>
      !registry.enums.get(name).alias && !/_ALL(_GRAPHICS)?$/.test(type.endsWith('Flags') && name);
    const names = registry.enumerants(type.replace(/Flags$/, 'FlagBits')).filter(isPlain);
    return [type, ...names.map((name) => `${name}=${registry.value(name)}`)].join(' ');
  };
  const features = [...registry.structs.values()]
    .filter(({ name, structextends }) => name === 'VkPhysicalDeviceFeatures' || structextends?.includes('Features2'))
    .map(({ name }) => `${name.replace('VkPhysicalDevice', '')} ${sourcesOf(name)}`.trim());
  const structs = [
    table('PROPERTIES', 'What brings a struct, its sType, its size, then `member:offset:type:count`.', properties),
    table('FEATURE_SOURCES', 'The version or the extensions that bring a struct of features.', features),
  ].join('\n');
  return {
    structs,
    enums: table('PROPERTY_ENUMS', 'The enumerants or the bits of each type.', [...enums].map(enumRow)),
  };
}
