// webpack loads this by its path, so it is an entry point of its own.

import { formatDiagnostics } from '../../base/format.js';
import type { Diagnostic } from '../../index.js';
import { loadShader, type PluginOptions } from './shader.js';

interface Context {
  readonly resourcePath: string;
  readonly resourceQuery: string;
  getOptions(): PluginOptions;
  addDependency(path: string): void;
  addMissingDependency(path: string): void;
  emitWarning(warning: Error): void;
}

/** The fault is in the shader, so the loader's stack would only be noise. */
const errorOf = (diagnostics: readonly Diagnostic[]): Error =>
  Object.assign(new Error(formatDiagnostics(diagnostics)), { stack: '', hideStack: true });

export default function load(this: Context): string {
  const { code, diagnostics, files, missing } = loadShader(this.resourcePath, this.resourceQuery, this.getOptions());
  for (const file of files) this.addDependency(file);
  for (const file of missing) this.addMissingDependency(file);
  if (code === undefined) throw errorOf(diagnostics);
  for (const diagnostic of diagnostics) this.emitWarning(errorOf([diagnostic]));
  return code;
}
