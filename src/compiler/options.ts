import { check, checkChoice } from '../base/checks.js';
import type { Diagnostic } from '../base/diagnostics.js';
import {
  BOOLEAN,
  checkAgainst,
  checkKind,
  FUNCTION,
  type Kind,
  type OptionTable,
  RECORD,
  STRING,
} from '../base/option-table.js';
import { DEFAULT_TARGET, TARGETS, type TargetEnv } from '../spirv/target.js';
import type { ValidateOptions } from '../spirv/validate/options.js';
import type { GlslOptions, IncludeResolver } from './glsl/index.js';

export const STAGE_OF_ENDING = {
  comp: 'compute',
  vert: 'vertex',
  frag: 'fragment',
  geom: 'geometry',
  tesc: 'tessellation-control',
  tese: 'tessellation-evaluation',
  task: 'task',
  mesh: 'mesh',
  rgen: 'ray-generation',
  rint: 'intersection',
  rahit: 'any-hit',
  rchit: 'closest-hit',
  rmiss: 'miss',
  rcall: 'callable',
} as const;

export type Stage = (typeof STAGE_OF_ENDING)[keyof typeof STAGE_OF_ENDING];
export type Language = 'glsl' | 'wgsl';

export type Validate = NonNullable<CompileOptions['validate']>;

export const LANGUAGES: readonly Language[] = ['glsl', 'wgsl'];
export const STAGES: readonly Stage[] = Object.values(STAGE_OF_ENDING);

export interface CompileOptions {
  /** Names the source in diagnostics. Its ending gives the default language and stage. */
  fileName?: string;
  language?: Language;
  /** By default the stage in `#pragma shader_stage`, or the one that the file name ends in, or else `compute`. */
  stage?: Stage;
  /** For WGSL: compile only this one. By default all are in the module. */
  entryPoint?: string;
  /** By default `vulkan1.3`. */
  targetEnv?: TargetEnv;
  /** Macros, by name. A name may have a parameter list. A number stands for its digits, so `2.0` is the integer 2. */
  defines?: Readonly<Record<string, string | number | bigint>>;
  /** Finds the file that `includer` names in an `#include`. */
  include?: IncludeResolver;
  /** Give a free binding to each resource, and a free location to each input and output, that has none. */
  autoMap?: boolean;
  /** Keep functions that nothing calls. */
  keepUncalled?: boolean;
  /** For WGSL: keep every index inside its array. True by default. */
  clampIndices?: boolean;
  /** Optimise the module. Names stay, and so do lines with `debug`. */
  optimize?: boolean;
  /** Put the source text and line numbers in the module. */
  debug?: boolean;
  /** Describe functions, scopes, types and variables for a debugger. It has the source text too with `debug`. */
  debugInfo?: boolean;
  /** The library's `validate`, which a browser needs for a shader that uses `GL_EXT_spirv_intrinsics`. */
  validate?: (spirv: Uint32Array, options: ValidateOptions) => Diagnostic[];
}

export const COMPILE_OPTIONS: OptionTable<CompileOptions> = {
  fileName: STRING,
  language: STRING,
  stage: STRING,
  entryPoint: STRING,
  targetEnv: STRING,
  defines: RECORD,
  include: FUNCTION,
  autoMap: BOOLEAN,
  keepUncalled: BOOLEAN,
  clampIndices: BOOLEAN,
  optimize: BOOLEAN,
  debug: BOOLEAN,
  debugInfo: BOOLEAN,
  validate: FUNCTION,
};

/** Options that have been checked, with their defaults filled in. */
export interface Settings extends GlslOptions {
  readonly fileName: string;
  readonly language: Language;
  readonly stage: Stage;
  readonly entryPoint: string | undefined;
  readonly clampIndices: boolean;
  readonly optimize: boolean;
  /** Whether the optimiser keeps a resource that has a binding and no use. */
  readonly preservesBindings?: boolean;
  readonly debug: boolean;
  /** Whether the emitter gives each instruction a place. */
  readonly givesPlaces?: boolean;
  readonly validate: Validate | undefined;
}

const MACRO_VALUE: Kind = {
  wanted: 'a number or a string of one line',
  accepts: (value) =>
    typeof value === 'string' ? !/[\r\n]/.test(value) : typeof value === 'bigint' || Number.isFinite(value),
};

export function checkDefine(name: string, value: unknown): void {
  check(/^[A-Za-z_]\w*(\([\w, ]*\))?$/.test(name), `'${name}' is not the name of a macro`);
  checkKind(`the value of the macro '${name}'`, value, MACRO_VALUE);
}

function macrosFrom(defines: NonNullable<CompileOptions['defines']>): Record<string, string> {
  const macros: Record<string, string> = Object.create(null);
  for (const name in defines) {
    checkDefine(name, defines[name]);
    macros[name] = String(defines[name]);
  }
  return macros;
}

function checkedInclude(include: IncludeResolver): IncludeResolver {
  return (name, includer, isAngled) => {
    const found = include(name, includer, isAngled) ?? undefined;
    check(
      !found || (typeof found.fileName === 'string' && typeof found.source === 'string'),
      "'include' must return { fileName, source } or undefined",
    );
    return found;
  };
}

/** In lower case, and without a `.glsl` that follows it. */
const endingOf = (fileName: string): string => /\.(\w+?)(\.glsl)?$/.exec(fileName.toLowerCase())?.[1] ?? '';

export function stageOfFile(fileName: string): Stage | undefined {
  const ending = endingOf(fileName);
  return Object.hasOwn(STAGE_OF_ENDING, ending) ? STAGE_OF_ENDING[ending as keyof typeof STAGE_OF_ENDING] : undefined;
}

export function settingsFrom(options: CompileOptions): Settings {
  checkAgainst(COMPILE_OPTIONS, options);
  const {
    fileName = '<source>',
    targetEnv = DEFAULT_TARGET,
    defines = {},
    entryPoint,
    clampIndices = true,
    include,
  } = options;
  const ending = endingOf(fileName);
  const { language = ending === 'wgsl' ? 'wgsl' : 'glsl', stage = stageOfFile(fileName) ?? 'compute' } = options;
  check(!/^hlsl$/i.test(options.language ?? ending), 'HLSL is not supported: the languages are GLSL and WGSL');
  check(!/^opengl/i.test(targetEnv), "OpenGL's flavour of SPIR-V is not supported: the targets are Vulkan's");
  checkChoice('language', language, LANGUAGES);
  checkChoice('stage', stage, STAGES);
  checkChoice('target', targetEnv, Object.keys(TARGETS));
  return {
    fileName,
    language,
    stage,
    entryPoint,
    clampIndices,
    version: TARGETS[targetEnv],
    defines: macrosFrom(defines),
    include: include && checkedInclude(include),
    autoMap: Boolean(options.autoMap),
    autoBind: Boolean(options.autoMap),
    keepUncalled: Boolean(options.keepUncalled),
    optimize: Boolean(options.optimize),
    debug: Boolean(options.debug),
    validate: options.validate,
  };
}
