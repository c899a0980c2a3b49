// What a Vulkan device must have to load a module. The registry's tables say what each capability and extension
// needs, and the other files here follow the specification's run-time rules, which look at what the module does.
import { OperandKind } from '../../generated/enums.js';
import { enumerantEntry } from '../../grammar.js';
import { enumerantName } from '../../grammar-names.js';
import { oldestTargetWith, Version } from '../../target.js';
import { capabilityProvisions, extensionProvisions, type Provision } from '../../vulkan.js';
import type { AnalysedModule } from '../analysed-module.js';
import { needsIn } from '../need-rows.js';
import type { DeviceNeeds, Need } from '../reflection.js';
import { floatNeeds } from './floats.js';
import { instructionNeeds } from './instructions.js';
import { memoryNeeds } from './memory.js';
import { stageNeeds } from './stages.js';

/** A capability declares the one that it depends on. Where the grammar lists several, any one will do. */
function capabilityNeeds({ outline: { declaredCapabilities } }: AnalysedModule): Need[] {
  const all = new Set(declaredCapabilities);
  for (const capability of all) {
    const implied = enumerantEntry(OperandKind.Capability, capability)?.capabilities ?? [];
    if (implied.length === 1 && capabilityProvisions(implied[0]).length > 0) all.add(implied[0]);
  }
  return [...all].map((capability) => ({
    reason: enumerantName(OperandKind.Capability, capability),
    anyOf: capabilityProvisions(capability),
  }));
}

const memberOf = ({ feature, property }: Provision): string | undefined => feature ?? property;

/** Leaves out repeats, what every device has, and a choice that another need settles. */
function essential(all: readonly Need[]): Need[] {
  const settled = new Set(all.flatMap(({ anyOf, stage }) => (anyOf.length === 1 && !stage ? memberOf(anyOf[0]) : [])));
  const isMet = (way: Provision, ways: readonly Provision[]): boolean =>
    memberOf(way) ? ways.length > 1 && settled.has(memberOf(way)) : way.version === '1.0';
  const open = all.filter(({ anyOf }) => !anyOf.some((way) => isMet(way, anyOf)));
  return [...new Map(open.map((need) => [`${need.stage} ${need.reason}`, need])).values()];
}

/** One way for each need. Needs with the fewest ways go first, so that the others can share their extensions. */
function choose(needs: readonly Need[], version: string): Omit<DeviceNeeds, 'version' | 'needs'> {
  const [extensions, features, properties] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const isCore = (way: Provision): boolean => way.version !== undefined && way.version <= version;
  const isShared = (way: Provision): boolean => way.extensions.some((name) => extensions.has(name));
  const isAtHand = (way: Provision): boolean => isCore(way) || isShared(way);
  const isFree = (way: Provision): boolean =>
    isAtHand(way) && (!way.feature || features.has(way.feature)) && (!way.property || properties.has(way.property));
  for (const { anyOf } of needs.toSorted((a, b) => a.anyOf.length - b.anyOf.length)) {
    const way =
      anyOf.find(isFree) ??
      anyOf.find(isShared) ??
      anyOf.find(isCore) ??
      anyOf.find((other) => other.extensions.length > 0);
    if (!way) continue;
    if (!isAtHand(way)) extensions.add(way.extensions[0]);
    if (way.feature) features.add(way.feature);
    if (way.property) properties.add(way.property);
  }
  return { extensions: [...extensions].sort(), features: [...features].sort(), properties: [...properties].sort() };
}

export function deviceNeedsOf(analysed: AnalysedModule): DeviceNeeds {
  const { outline, module } = analysed;
  const target = module.version <= Version.V1_6 ? oldestTargetWith(module.version) : 'vulkan1.3';
  const needs = essential([
    ...capabilityNeeds(analysed),
    ...[...outline.extensions].map((reason) => ({ reason, anyOf: extensionProvisions(reason) })),
    ...memoryNeeds(analysed),
    ...instructionNeeds(analysed),
    ...floatNeeds(analysed),
    ...stageNeeds(analysed),
    ...needsIn([[target === 'vulkan1.1spv1.4', 'SPIR-V 1.4', '@1.2,VK_KHR_spirv_1_4']]),
  ]);
  const coreOnly = needs.flatMap(({ anyOf }) =>
    anyOf.every(({ extensions }) => extensions.length === 0) ? (anyOf[0]?.version ?? []) : [],
  );
  const version = [target.slice('vulkan'.length, 'vulkan1.x'.length), ...coreOnly].sort().at(-1) as string;
  return { version, ...choose(needs, version), needs };
}
