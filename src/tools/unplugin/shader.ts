// What every bundler's plugin does: turns a shader file into a JavaScript module.
import { resolve } from 'node:path';
import { SpvkitError } from '../../base/error.js';
import { checkAgainst, classOf, type OptionTable, optionsIn, RECORD } from '../../base/option-table.js';
import { compile } from '../../compiler/compile.js';
import { COMPILE_OPTIONS, STAGE_OF_ENDING, settingsFrom } from '../../compiler/options.js';
import type { CompileOptions, Diagnostic, Reflection, ToWgslOptions, WebGpuLayouts } from '../../index.js';
import { reflect } from '../../spirv/reflect/index.js';
import { toWgsl } from '../../spirv/to-wgsl/index.js';
import { TO_WGSL_OPTIONS } from '../../spirv/to-wgsl/options.js';
import { FileError, fileDiagnostic, recording, SourceFiles } from '../node/files.js';

/** What importing a shader gives. */
export interface Shader {
  readonly spirv: Uint32Array<ArrayBuffer>;
  readonly reflection: Reflection;
  /** This and `layouts` are there if the shader can be used with WebGPU. The query `wgsl` makes sure of that. */
  readonly wgsl: string;
  readonly layouts: WebGpuLayouts;
}

export interface PluginOptions extends Omit<CompileOptions, 'fileName' | 'include'> {
  /** Where `#include` looks, beside the includer's folder. */
  includeDirs?: readonly string[];
  /** The paths that are shaders. By default those that end in a stage, in `.glsl` or in `.wgsl`. */
  filter?: RegExp;
  /** The options of `toWgsl`, or `true`. With either, a shader that cannot become WGSL fails the build. */
  wgsl?: true | ToWgslOptions;
}

const { fileName: _fileName, include: _include, ...SHARED_OPTIONS } = COMPILE_OPTIONS;

const PLUGIN_OPTIONS: OptionTable<PluginOptions> = {
  ...SHARED_OPTIONS,
  includeDirs: {
    wanted: 'an array of strings',
    accepts: (value) => Array.isArray(value) && value.every((folder) => typeof folder === 'string'),
  },
  wgsl: { wanted: 'true or an object', accepts: (value) => value === true || RECORD.accepts(value) },
  filter: { wanted: 'a regular expression', accepts: (value) => classOf(value) === 'RegExp' },
};

const wgslOptionsOf = ({ wgsl }: PluginOptions): ToWgslOptions => (wgsl === true ? {} : (wgsl ?? {}));

/** A wrong option stops the build at its configuration, and is not blamed on the first shader. */
export function checkPluginOptions(options: PluginOptions): void {
  checkAgainst(PLUGIN_OPTIONS, options);
  checkAgainst(TO_WGSL_OPTIONS, wgslOptionsOf(options));
  settingsFrom(optionsIn(COMPILE_OPTIONS, options));
}

export interface LoadedShader {
  /** Present exactly when no diagnostic is an error. */
  readonly code?: string;
  readonly diagnostics: readonly Diagnostic[];
  /** The shader and its includes. Even a failed build watches them. */
  readonly files: readonly string[];
  /** Where an include would have been taken from, had it been there. */
  readonly missing: readonly string[];
}

export const SHADER_ENDINGS: readonly string[] = [...Object.keys(STAGE_OF_ENDING), 'glsl', 'wgsl'];

/** With these, an import asks the bundler for the file itself. */
const ASSET_KEYS = ['raw', 'url', 'inline'];
/** Vite adds the first three. The others end a query in a way that TypeScript can match. */
const IGNORED_KEYS = ['import', 't', 'v', 'spirv', 'wgsl'];

/** Without the flags that make a pattern remember its last match. */
export function filterOf({ filter }: PluginOptions): RegExp {
  if (filter === undefined) return new RegExp(`\\.(${SHADER_ENDINGS.join('|')})$`);
  return new RegExp(filter, filter.flags.replace(/[gy]/g, ''));
}

export const asksForAsset = (query: string): boolean => ASSET_KEYS.some((key) => new URLSearchParams(query).has(key));

/** `?TILE=16&FAST` defines `TILE` as 16 and `FAST` as 1. A plus is a plus, not a space. */
function definesIn(query: string): Record<string, string> {
  const pairs = [...new URLSearchParams(query.replaceAll('+', '%2B'))].filter(([key]) => !IGNORED_KEYS.includes(key));
  return Object.fromEntries(pairs.map(([name, value]) => [name, value || '1']));
}

interface ForWebGpu {
  readonly wgsl?: string;
  readonly layouts?: WebGpuLayouts;
  readonly diagnostics: readonly Diagnostic[];
}

/** WGSL is exported as it was written. Its layouts must then have every resource that the optimiser could remove. */
function forWebGpu(source: string, given: CompileOptions, options: PluginOptions): ForWebGpu {
  const isWgsl = settingsFrom(given).language === 'wgsl';
  const { spirv, diagnostics } = compile(source, {
    ...given,
    debugInfo: false,
    ...(isWgsl ? { optimize: false } : { debug: true }),
  });
  if (!spirv) return { diagnostics };
  return isWgsl
    ? { wgsl: source, layouts: reflect(spirv).webgpu, diagnostics: [] }
    : toWgsl(spirv, wgslOptionsOf(options));
}

/** Each export is a constant of its own, and the mark is there, so that a bundler can drop those that are not used. */
function moduleCode(spirv: Uint32Array, { wgsl, layouts }: ForWebGpu): string {
  const data = Object.entries({ reflection: reflect(spirv), wgsl, layouts }).filter(([, value]) => value !== undefined);
  return `export const spirv = /* @__PURE__ */ new Uint32Array([${spirv.join(',')}]);
${data.map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`).join('\n')}
export default { spirv, ${data.map(([name]) => name).join(', ')} };
`;
}

export function loadShader(path: string, query: string, options: PluginOptions): LoadedShader {
  const { includeDirs = [], defines } = options;
  const sources = new SourceFiles(includeDirs.map((folder) => resolve(folder)));
  const read = new Set([path]);
  const watched = () => ({ files: [...read], missing: [...sources.missed] });
  try {
    const source = sources.read(path);
    const given = {
      ...optionsIn(COMPILE_OPTIONS, options),
      fileName: path,
      defines: { ...defines, ...definesIn(query) },
      include: recording(sources.include, read),
    };
    const { spirv, diagnostics } = compile(source, given);
    if (!spirv) return { diagnostics, ...watched() };
    const converted = forWebGpu(source, given, options);
    // Whoever wants only SPIR-V need not hear what WGSL lacks.
    const isWanted = options.wgsl !== undefined || new URLSearchParams(query).has('wgsl');
    if (isWanted) diagnostics.push(...converted.diagnostics.map((diagnostic) => ({ fileName: path, ...diagnostic })));
    return { code: diagnostics.some(isError) ? undefined : moduleCode(spirv, converted), diagnostics, ...watched() };
  } catch (failure) {
    if (failure instanceof FileError) return { diagnostics: [fileDiagnostic(failure)], ...watched() };
    if (!(failure instanceof SpvkitError)) throw failure;
    return { diagnostics: [{ severity: 'error', message: failure.message, fileName: path }], ...watched() };
  }
}

export const isError = ({ severity }: Diagnostic): boolean => severity === 'error';
