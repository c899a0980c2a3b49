// Writes down what a device says of itself, in the form that `vulkaninfo --json` has.
import { enumerantsOf } from '../../job/profiles/enumerants.js';
import type { ProfileFile } from '../../job/profiles/read.js';
import { FEATURES } from './generated/api.js';
import { FEATURE_SOURCES, PROPERTIES } from './generated/properties.js';
import type { PhysicalDevice } from './physical.js';
import { Struct } from './struct.js';
import { rowOf } from './tables.js';

type Members = Record<string, unknown>;

/** The structs of Vulkan 1.0 follow the header of their `2` struct, as the members of any other follow their own. */
const HEADER_BYTES = 16;

const rowsOf = (table: string): string[][] =>
  table
    .trim()
    .split('\n')
    .map((row) => row.split(' '));

function has({ version, extensions }: PhysicalDevice, sources: string): boolean {
  return sources.split(',').some((source) => extensions.has(source) || (/^\d/.test(source) && source <= version));
}

/** What the device puts in a struct. The type of Vulkan 1.0's is 0. */
function query({ vk, handle }: PhysicalDevice, part: 'Features' | 'Properties', sType: number, size: number): DataView {
  const pNext = sType === 0 ? null : new Struct('VkBaseOutStructure', { sType }, size);
  const head = new Struct(`VkPhysicalDevice${part}2`, { pNext });
  vk.call(`vkGetPhysicalDevice${part}2`, handle, head);
  return new DataView((pNext ?? head).view.buffer, pNext ? 0 : HEADER_BYTES);
}

function featuresOf(device: PhysicalDevice): Members {
  const structs = rowsOf(FEATURES).flatMap(([names, type, ...members]) => {
    const [name, sType] = [names.split(',')[0], Number(type)];
    if (!has(device, rowOf(FEATURE_SOURCES, name)[0] ?? '')) return [];
    const view = query(device, 'Features', sType, HEADER_BYTES + 8 * Math.ceil(members.length / 2));
    const isOn = (i: number): boolean => view.getUint32((sType && HEADER_BYTES) + 4 * i, true) !== 0;
    return [[`VkPhysicalDevice${name}`, Object.fromEntries(members.map((member, i) => [member, isOn(i)]))]];
  });
  return Object.fromEntries(structs);
}

function scalarAt(view: DataView, at: number, type: string): unknown {
  if (type === 'u64') return Number(view.getBigUint64(at, true));
  if (type === 'u8') return view.getUint8(at);
  if (type === 'f32') return view.getFloat32(at, true);
  if (type === 'i32') return view.getInt32(at, true);
  const word = view.getUint32(at, true);
  if (type === 'u32' || type === 'bool') return type === 'u32' ? word : word !== 0;
  return enumerantsOf(type, word);
}

function valueAt(view: DataView, at: number, type: string, count: number): unknown {
  if (!count) return scalarAt(view, at, type);
  if (type === 'char')
    return new TextDecoder().decode(new Uint8Array(view.buffer, view.byteOffset + at, count)).replace(/\0.*/s, '');
  return Array.from({ length: count }, (_, i) => scalarAt(view, at + i * (type === 'u8' ? 1 : 4), type));
}

function propertiesOf(device: PhysicalDevice): Members {
  const structs: Record<string, Members> = {};
  for (const [name, sources, sType, size, ...members] of rowsOf(PROPERTIES)) {
    if (!has(device, sources)) continue;
    const view = query(device, 'Properties', Number(sType), Number(size));
    structs[name] = {};
    for (const [path, at, type, count] of members.map((member) => member.split(':'))) {
      const [member, owner] = path.split('.').reverse();
      const value = valueAt(view, Number(at), type, Number(count));
      if (owner) structs[name][owner] = { ...(structs[name][owner] as Members), [member]: value };
      else structs[name][member] = value;
    }
  }
  return structs;
}

export function profileFileOf(physical: PhysicalDevice): ProfileFile {
  const { name, version, matrixShapes, flexibleMatrixShapes } = physical.info;
  const device = {
    extensions: Object.fromEntries(physical.extensions),
    features: featuresOf(physical),
    properties: propertiesOf(physical),
  };
  const summary = { version: 1, 'api-version': `${version}.0`, label: name, description: 'Written by spvkit devices' };
  return {
    capabilities: { device },
    profiles: { VP_SPVKIT_device: { ...summary, capabilities: ['device'] } },
    spvkit: { matrixShapes, flexibleMatrixShapes },
  };
}
