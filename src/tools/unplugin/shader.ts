// What every bundler's plugin does: turns a shader file into a JavaScript module.
import { resolve } from 'node:path';
import { SpvkitError } from '../../base/error.js';
import { checkAgainst, classOf, type OptionTable, optionsIn } from '../../base/option-table.js';
import { compile } from '../../compiler/compile.js';
import { COMPILE_OPTIONS, STAGE_OF_ENDING, settingsFrom } from '../../compiler/options.js';
import type { CompileOptions, Diagnostic, Reflection } from '../../index.js';
import { reflect } from '../../spirv/reflect/index.js';
import { FileError, fileDiagnostic, recording, SourceFiles } from '../node/files.js';

/** What importing a shader gives. */
export interface Shader {
  readonly spirv: Uint32Array<ArrayBuffer>;
  readonly reflection: Reflection;
}

export interface PluginOptions extends Omit<CompileOptions, 'fileName' | 'include'> {
  /** Where `#include` looks, beside the includer's folder. */
  includeDirs?: readonly string[];
  /** The paths that are shaders. By default those that end in a stage, in `.glsl` or in `.wgsl`. */
  filter?: RegExp;
}

const { fileName: _fileName, include: _include, ...SHARED_OPTIONS } = COMPILE_OPTIONS;

const PLUGIN_OPTIONS: OptionTable<PluginOptions> = {
  ...SHARED_OPTIONS,
  includeDirs: {
    wanted: 'an array of strings',
    accepts: (value) => Array.isArray(value) && value.every((folder) => typeof folder === 'string'),
  },
  filter: { wanted: 'a regular expression', accepts: (value) => classOf(value) === 'RegExp' },
};

/** A wrong option stops the build at its configuration, and is not blamed on the first shader. */
export function checkPluginOptions(options: PluginOptions): void {
  checkAgainst(PLUGIN_OPTIONS, options);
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
/** Vite adds the first three. The last is there only for TypeScript to match. */
const IGNORED_KEYS = ['import', 't', 'v', 'spirv'];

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

/** The marks let a bundler drop the export that is not used. */
function moduleCode(spirv: Uint32Array): string {
  return `export const spirv = /* @__PURE__ */ new Uint32Array([${spirv.join(',')}]);
export const reflection = ${JSON.stringify(reflect(spirv))};
export default { spirv, reflection };
`;
}

export function loadShader(path: string, query: string, options: PluginOptions): LoadedShader {
  const { includeDirs = [], defines } = options;
  const sources = new SourceFiles(includeDirs.map((folder) => resolve(folder)));
  const read = new Set([path]);
  const watched = () => ({ files: [...read], missing: [...sources.missed] });
  try {
    const { spirv, diagnostics } = compile(sources.read(path), {
      ...optionsIn(COMPILE_OPTIONS, options),
      fileName: path,
      defines: { ...defines, ...definesIn(query) },
      include: recording(sources.include, read),
    });
    return { code: spirv && moduleCode(spirv), diagnostics, ...watched() };
  } catch (failure) {
    if (failure instanceof FileError) return { diagnostics: [fileDiagnostic(failure)], ...watched() };
    if (!(failure instanceof SpvkitError)) throw failure;
    return { diagnostics: [{ severity: 'error', message: failure.message, fileName: path }], ...watched() };
  }
}

export const isError = ({ severity }: Diagnostic): boolean => severity === 'error';
