// Chooses the extensions and features that a job is run with, and names those that the device lacks.

import { check } from '../../base/checks.js';
import { chooseSubgroupSize } from '../../job/profiles/subgroups.js';
import type { Need } from '../../spirv/reflect/reflection.js';
import type { Provision } from '../../spirv/vulkan.js';
import type { Descriptors, Submission } from '../types.js';
import { FeatureChain } from './features.js';
import { needsMaintenance5 } from './formats.js';
import { DEPENDENCIES, Vk } from './generated/api.js';
import { ML_CHECKS } from './ml.js';
import { OLDEST_VERSION, type PhysicalDevice } from './physical.js';
import { borderIndex } from './samplers.js';
import { rowOf } from './tables.js';

const provision = (feature: string, version?: string, ...extensions: string[]): Provision => ({
  feature,
  version,
  extensions,
});

/** Enabled where the device has them. */
const WELCOME: readonly Provision[] = [
  // It keeps a stray access inside its buffer, as the engine does.
  provision('Features.robustBufferAccess', '1.0'),
  provision('Vulkan13Features.robustImageAccess', '1.3', 'VK_EXT_image_robustness'),
  provision('Robustness2FeaturesKHR.robustImageAccess2', undefined, 'VK_KHR_robustness2', 'VK_EXT_robustness2'),
  // The validation layers take a `BufferBlock` with narrow types for a uniform buffer.
  provision('Vulkan11Features.uniformAndStorageBuffer16BitAccess', '1.2'),
  provision('Vulkan12Features.uniformAndStorageBuffer8BitAccess', '1.2'),
  { extensions: ['VK_KHR_portability_subset'] },
];
const SIZE_CONTROL = provision('Vulkan13Features.subgroupSizeControl', '1.3', 'VK_EXT_subgroup_size_control');
const FULL_SUBGROUPS = provision('Vulkan13Features.computeFullSubgroups', '1.3', 'VK_EXT_subgroup_size_control');
const ROBUST_MATRICES = provision(
  'CooperativeMatrixFeaturesKHR.cooperativeMatrixRobustBufferAccess',
  undefined,
  'VK_KHR_cooperative_matrix',
);

const customBorder = (member: string): Provision =>
  provision(`CustomBorderColorFeaturesEXT.${member}`, undefined, 'VK_EXT_custom_border_color');

/** What the job's formats and samplers need, of which the module says nothing. */
function needsOf({ views, samplers }: Descriptors): Need[] {
  const hasMirror = samplers.some(({ addressModes }) => addressModes.includes('mirror-clamp-to-edge'));
  const hasReduction = samplers.some(({ reduction }) => reduction !== 'weighted-average');
  const hasOwnBorder = samplers.some((sampler) => borderIndex(sampler) < 0);
  const late = views.map(({ format }) => format).find(needsMaintenance5);
  // biome-ignore format: a table
  const rows: [unknown, string, Provision][] = [
    [hasMirror, 'mirror-clamp-to-edge', provision('Vulkan12Features.samplerMirrorClampToEdge', '1.2')],
    [hasReduction, "a sampler's reduction", provision('Vulkan12Features.samplerFilterMinmax', '1.2')],
    [hasOwnBorder, 'a border of any colour', customBorder('customBorderColors')],
    [hasOwnBorder, 'a border of any colour', customBorder('customBorderColorWithoutFormat')],
    [late, `the format ${late?.name}`, provision('Vulkan14Features.maintenance5', '1.4', 'VK_KHR_maintenance5')],
  ];
  return rows.flatMap(([isNeeded, reason, way]) => (isNeeded ? { reason, anyOf: [way] } : []));
}

export class Needs {
  readonly extensions = new Set<string>();
  readonly features = new FeatureChain();
  /** Undefined if the device chooses. */
  readonly subgroupSize: number | undefined;
  readonly stageFlags: number;

  constructor(
    private readonly device: PhysicalDevice,
    submission: Submission,
  ) {
    const { reflection, entry } = submission;
    const { info, version, sizeControl } = device;
    const least = [reflection.vulkan.version, OLDEST_VERSION].sort()[1];
    check(version >= least, `'${info.name}' has Vulkan ${version}, but the kernel needs ${least}`);
    // What only the module's other stages need is enabled where the device has it, and never missed.
    const needs = [...reflection.vulkan.needs, ...submission.descriptors.flatMap(needsOf)];
    device.profile.refuseUnmet(needs.filter((need) => !this.meet(need, reflection.vulkan.features) && !need.stage));
    for (const way of WELCOME) this.enable(way);
    if (reflection.capabilities.includes('CooperativeMatrixKHR')) this.enable(ROBUST_MATRICES);
    for (const checkShapes of ML_CHECKS) checkShapes(device, submission, (way) => this.enable(way));

    const size = chooseSubgroupSize(device.profile, submission);
    this.subgroupSize = size && sizeControl && this.enable(SIZE_CONTROL) ? size : undefined;
    const isFull = size !== undefined && (entry.workgroupSize?.[0] ?? 1) % size === 0 && this.enable(FULL_SUBGROUPS);
    check(
      isFull ||
        reflection.version >= '1.6' ||
        !reflection.capabilities.includes('CooperativeMatrixKHR') ||
        size === undefined,
      `'${info.name}' lacks the feature computeFullSubgroups, for cooperative matrices before SPIR-V 1.6`,
    );
    this.stageFlags = isFull ? Vk.PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0;
  }

  private addExtension(name: string): void {
    if (this.extensions.has(name) || !this.device.extensions.has(name)) return;
    this.extensions.add(name);
    for (const other of rowOf(DEPENDENCIES, name)) this.addExtension(other);
  }

  /** The way that `reflect` chose comes first, since the features of rival extensions can exclude each other. */
  private meet({ anyOf }: Need, chosen: readonly string[]): boolean {
    return [...anyOf.filter(({ feature }) => feature && chosen.includes(feature)), ...anyOf].some((way) =>
      this.enable(way),
    );
  }

  /** Says whether the device has it. */
  private enable(way: Provision): boolean {
    const { profile } = this.device;
    if (!profile.provides(way)) return false;
    if (way.feature) {
      const feature = this.device.feature(way.feature);
      if (!feature) return false;
      this.features.wordOf(feature)[0] = 1;
    }
    for (const name of profile.providersOf(way) ?? []) this.addExtension(name);
    return true;
  }
}
