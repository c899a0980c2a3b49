export type Dialect = 'spirv-tools' | 'glslang';

export const DIALECTS: readonly Dialect[] = ['spirv-tools', 'glslang'];
