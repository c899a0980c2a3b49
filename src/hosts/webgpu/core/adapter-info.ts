import type { Profile } from '../../../job/profiles/profile.js';
import { vendorOf } from './profile.js';
import type { Settings } from './settings.js';

export interface SubgroupMatrixConfig {
  readonly componentType: string;
  readonly resultComponentType: string;
  readonly M: number;
  readonly N: number;
  readonly K: number;
}

/** The engine runs any shape. These are the ones that GPUs have. */
const MATRIX_SHAPES: readonly (readonly [component: string, result: string, m: number, n: number, k: number])[] = [
  ['f32', 'f32', 8, 8, 8],
  ['f16', 'f16', 8, 8, 8],
  ['f32', 'f32', 16, 16, 16],
  ...['f16', 'f32'].flatMap((result) => [
    ['f16', result, 16, 16, 16] as const,
    ['f16', result, 16, 8, 16] as const,
    ['f16', result, 16, 8, 8] as const,
    ['f16', result, 8, 16, 16] as const,
  ]),
  ...['i', 'u'].flatMap((sign) => [
    [`${sign}8`, `${sign}32`, 16, 16, 16] as const,
    [`${sign}8`, `${sign}32`, 16, 16, 32] as const,
    [`${sign}8`, `${sign}32`, 16, 8, 32] as const,
  ]),
];

/** Of a profile's shapes, those that WGSL can write. */
export function subgroupMatrixConfigs(profile: Profile | undefined): readonly SubgroupMatrixConfig[] {
  const own = profile?.matrixShapes
    ?.filter(({ a, b, c, result, saturating }) => a === b && c === result && !saturating)
    .filter(({ a, scope }) => scope === 'subgroup' && /^(f16|f32|[iu](8|32))$/.test(a))
    .map(({ a, result, m, n, k }) => [a, result, m, n, k] as const);
  return Object.freeze(
    (own ?? MATRIX_SHAPES).map(([componentType, resultComponentType, M, N, K]) =>
      Object.freeze({ componentType, resultComponentType, M, N, K }),
    ),
  );
}

/** Those that the adapter reports. Kernels run with one of them. */
export const subgroupSizesOf = ({ kernel, profile }: Settings): readonly number[] =>
  profile?.subgroupSizes ?? [kernel.subgroupSize];

export class GPUAdapterInfo implements globalThis.GPUAdapterInfo {
  declare readonly __brand: 'GPUAdapterInfo';
  readonly vendor: string;
  readonly architecture = 'cpu';
  readonly device = '';
  readonly description: string;
  readonly subgroupMinSize: number;
  readonly subgroupMaxSize: number;
  readonly subgroupMatrixConfigs: readonly SubgroupMatrixConfig[];

  constructor(
    settings: Settings,
    /** Only if one was asked for, since some programs refuse to run on such an adapter. */
    readonly isFallbackAdapter: boolean,
  ) {
    const { profile } = settings;
    const sizes = subgroupSizesOf(settings);
    this.vendor = profile ? vendorOf(profile) : 'spvkit';
    this.description = profile?.name ?? "spvkit's engine on the CPU";
    [this.subgroupMinSize, this.subgroupMaxSize] = [Math.min(...sizes), Math.max(...sizes)];
    this.subgroupMatrixConfigs = subgroupMatrixConfigs(profile);
    Object.freeze(this);
  }
}
