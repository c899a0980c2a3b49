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

export const SUBGROUP_MATRIX_CONFIGS: readonly SubgroupMatrixConfig[] = Object.freeze(
  MATRIX_SHAPES.map(([componentType, resultComponentType, M, N, K]) =>
    Object.freeze({ componentType, resultComponentType, M, N, K }),
  ),
);

export class GPUAdapterInfo implements globalThis.GPUAdapterInfo {
  declare readonly __brand: 'GPUAdapterInfo';
  readonly vendor = 'spvkit';
  readonly architecture = 'cpu';
  readonly device = '';
  readonly description = "spvkit's engine on the CPU";
  readonly subgroupMinSize: number;
  readonly subgroupMaxSize: number;
  readonly subgroupMatrixConfigs = SUBGROUP_MATRIX_CONFIGS;

  constructor(
    subgroupSize: number,
    /** Only if one was asked for, since some programs refuse to run on such an adapter. */
    readonly isFallbackAdapter: boolean,
  ) {
    this.subgroupMinSize = this.subgroupMaxSize = subgroupSize;
    Object.freeze(this);
  }
}
