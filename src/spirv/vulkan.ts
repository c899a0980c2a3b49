import { type Capability, OperandKind } from './generated/enums.js';
import { CAPABILITY_NEEDS, EXTENSION_NEEDS } from './generated/vulkan.js';
import { enumerantNames } from './grammar-names.js';

/** One way for a device to provide something. */
export interface Provision {
  /** The feature to enable, with its struct: `VkPhysicalDeviceVulkan12Features.shaderFloat16`. */
  feature?: string;
  /** The property that the device must report, with its struct and value. */
  property?: string;
  /** The version of Vulkan that has it, such as `1.2`. */
  version?: string;
  /** The device extensions of which any one brings it, where the version does not. */
  extensions: string[];
}

/** `Struct.member@providers`, as the generated table has them. */
export function parseProvision(text: string): Provision {
  const [member, list] = text.split('@');
  const providers = list.split(',');
  const version = providers.find((name) => /^\d/.test(name));
  return {
    ...(member && { [member.includes('=') ? 'property' : 'feature']: `VkPhysicalDevice${member}` }),
    ...(version && { version }),
    extensions: providers.filter((name) => name !== version),
  };
}

function provisionsIn(table: string, name: string): Provision[] {
  const start = /^\w+$/.test(name) ? table.indexOf(`\n${name} `) + 1 : 0;
  return start === 0 ? [] : table.slice(start, table.indexOf('\n', start)).split(' ').slice(1).map(parseProvision);
}

/**
 * Any one of these lets a device load a module that declares the capability. None means that Vulkan does not have it.
 */
export function capabilityProvisions(capability: Capability): Provision[] {
  return (enumerantNames(OperandKind.Capability).get(capability) ?? []).flatMap((name) =>
    provisionsIn(CAPABILITY_NEEDS, name),
  );
}

export function extensionProvisions(name: string): Provision[] {
  return provisionsIn(EXTENSION_NEEDS, name);
}
