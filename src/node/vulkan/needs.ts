// Chooses the extensions and features that a job is run with, and names those that the device lacks.
import { check } from '../../base/checks.js';
import type { Job, MatrixShape } from '../../device/types.js';
import type { MatrixProduct, Need } from '../../reflect/reflection.js';
import type { Provision } from '../../spirv/vulkan.js';
import { FeatureChain } from './features.js';
import { DEPENDENCIES, Vk } from './generated/api.js';
import { OLDEST_VERSION, type PhysicalDevice } from './physical.js';
import { rowOf } from './tables.js';

const provision = (feature: string, version?: string, ...extensions: string[]): Provision => ({
  feature,
  version,
  extensions,
});

/** No capability asks for these. The first keeps a stray access inside its buffer, as the engine does. */
const WELCOME: readonly Provision[] = [
  provision('Features.robustBufferAccess', '1.0'),
  provision('Features.shaderStorageBufferArrayDynamicIndexing', '1.0'),
  provision('Features.shaderUniformBufferArrayDynamicIndexing', '1.0'),
  { extensions: ['VK_KHR_portability_subset'] },
];
const SIZE_CONTROL = provision('Vulkan13Features.subgroupSizeControl', '1.3', 'VK_EXT_subgroup_size_control');
const FULL_SUBGROUPS = provision('Vulkan13Features.computeFullSubgroups', '1.3', 'VK_EXT_subgroup_size_control');
const ROBUST_MATRICES = provision(
  'CooperativeMatrixFeaturesKHR.cooperativeMatrixRobustBufferAccess',
  undefined,
  'VK_KHR_cooperative_matrix',
);
const FLEXIBLE_SHAPES = provision(
  'CooperativeMatrix2FeaturesNV.cooperativeMatrixFlexibleDimensions',
  undefined,
  'VK_NV_cooperative_matrix2',
);

/** What only a dispatch can tell is taken to fit. */
function fits(product: MatrixProduct, shape: MatrixShape, isFlexible: boolean): boolean {
  return (Object.keys(product) as (keyof MatrixProduct)[]).every((key) => {
    const [wanted, offered] = [product[key], shape[key]];
    return isFlexible && typeof wanted === 'number' ? wanted % Number(offered) === 0 : (wanted ?? offered) === offered;
  });
}

export class Needs {
  readonly extensions = new Set<string>();
  readonly features = new FeatureChain();
  /** Undefined if the device chooses. */
  readonly subgroupSize: number | undefined;
  readonly stageFlags: number;

  constructor(
    private readonly device: PhysicalDevice,
    { reflection, entry, subgroupSize }: Job,
  ) {
    const { info, version, sizeControl } = device;
    const least = [reflection.vulkan.version, OLDEST_VERSION].sort()[1];
    check(version >= least, `'${info.name}' has Vulkan ${version}, but the kernel needs ${least}`);
    const unmet = reflection.vulkan.needs.filter(({ anyOf }) => !anyOf.some((way) => this.enable(way)));
    check(unmet.length === 0, `'${info.name}' lacks ${unmet.map((need) => this.lackOf(need)).join('; ')}`);
    for (const way of WELCOME) this.enable(way);
    const hasMatrices = reflection.cooperativeMatrices.length > 0;
    if (hasMatrices) this.enable(ROBUST_MATRICES);
    const isFlexible = hasMatrices && this.enable(FLEXIBLE_SHAPES);
    const invocations = (entry.workgroupSize ?? []).reduce((count: number, size) => count * (size ?? 1), 1);
    const flexible = info.flexibleMatrixShapes.filter(
      (shape) => isFlexible && [0, invocations].includes(shape.invocations),
    );
    for (const product of reflection.matrixProducts) this.requireShape(product, flexible);

    check(
      subgroupSize === undefined || info.subgroupSizes.includes(subgroupSize),
      `'${info.name}' has no subgroups of ${subgroupSize} invocations, only of ${info.subgroupSizes.join(', ')}`,
    );
    this.subgroupSize = subgroupSize && sizeControl && this.enable(SIZE_CONTROL) ? subgroupSize : undefined;
    const canBeFull = (entry.workgroupSize?.[0] ?? 1) % (this.subgroupSize ?? info.subgroupSize) === 0;
    const isFull = (this.subgroupSize !== undefined || hasMatrices) && canBeFull && this.enable(FULL_SUBGROUPS);
    this.stageFlags = isFull ? Vk.PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0;
  }

  /** The extensions that it takes, which are none if the version has it. Undefined if nothing brings it. */
  private providersOf({ version, extensions }: Provision): string[] | undefined {
    if (version !== undefined && version <= this.device.version) return [];
    const extension = extensions.find((name) => this.device.extensions.has(name));
    return extension === undefined ? undefined : [extension];
  }

  private addExtension(name: string): void {
    if (this.extensions.has(name) || !this.device.extensions.has(name)) return;
    this.extensions.add(name);
    for (const other of rowOf(DEPENDENCIES, name)) this.addExtension(other);
  }

  /** Says whether the device has it. */
  private enable(way: Provision): boolean {
    const providers = this.providersOf(way);
    if (!providers || (way.property && !this.device.hasProperty(way.property))) return false;
    if (way.feature) {
      const feature = this.device.feature(way.feature);
      if (!feature) return false;
      this.features.wordOf(feature)[0] = 1;
    }
    for (const name of providers) this.addExtension(name);
    return true;
  }

  private lackOf({ reason, anyOf }: Need): string {
    const ways = anyOf.map((way) => {
      const { feature, property, version, extensions } = way;
      const member = (feature ?? property)?.split('.')[1];
      const what = member && `the ${feature ? 'feature' : 'property'} ${member}`;
      const provider = extensions.length > 0 ? `the extension ${extensions.join(' or ')}` : `Vulkan ${version}`;
      return this.providersOf(way) ? what : provider + (what ? ` with ${what}` : '');
    });
    return `${[...new Set(ways)].join(' or ') || 'support'}, for ${reason}`;
  }

  private requireShape(product: MatrixProduct, flexible: readonly MatrixShape[]): void {
    const { name, matrixShapes } = this.device.info;
    const { m, n, k, a, b, c, result } = product;
    check(
      matrixShapes.some((shape) => fits(product, shape, false)) || flexible.some((shape) => fits(product, shape, true)),
      `'${name}' cannot multiply matrices of ${m} x ${n} x ${k} as ${a} * ${b} + ${c} = ${result}; 'spvkit devices' lists its shapes`,
    );
  }
}
