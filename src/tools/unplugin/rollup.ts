// For Rollup, and for Vite, whose plugins have the same hooks.

import { formatDiagnostics } from '../../base/format.js';
import type { Diagnostic } from '../../index.js';
import { asksForAsset, checkPluginOptions, filterOf, isError, loadShader, type PluginOptions } from './shader.js';

interface Log {
  message: string;
  id?: string;
  loc?: { file?: string; line: number; column: number };
  frame?: string;
}

/** The part of a plugin's context that is used here, so that no bundler need be installed for the types. */
interface Context {
  addWatchFile(path: string): void;
  warn(log: Log): void;
  error(log: Log): never;
  resolve(source: string, importer?: string): Promise<{ id: string } | null>;
}

interface Server {
  readonly watcher: {
    add(path: string): unknown;
    on(event: 'add', listener: (path: string) => void): unknown;
    emit(event: 'change', path: string): unknown;
  };
}

export interface RollupPlugin {
  name: string;
  enforce?: 'pre';
  configureServer?(server: Server): void;
  resolveId?(this: Context, source: string, importer: string | undefined): Promise<string | null>;
  load(this: Context, id: string): { code: string; map: { mappings: '' }; moduleType: 'js' } | null;
}

function splitQuery(id: string): [path: string, query: string] {
  const at = id.indexOf('?');
  return at < 0 ? [id, ''] : [id.slice(0, at), id.slice(at)];
}

/** A log has one place, so the others go in its frame, under the first one's excerpt. */
function logOf(diagnostics: readonly Diagnostic[]): Log {
  const [{ message, fileName, line, column = 1 }] = diagnostics;
  const loc = line === undefined ? undefined : { file: fileName, line, column: column - 1 };
  return { message, id: fileName, loc, frame: formatDiagnostics(diagnostics) };
}

export function vite(options: PluginOptions = {}): RollupPlugin {
  checkPluginOptions(options);
  const filter = filterOf(options);
  let server: Server | undefined;
  /** By each path where an include is missing, the shaders that looked there. */
  const waiting = new Map<string, Set<string>>();
  return {
    name: 'spvkit',
    enforce: 'pre',
    configureServer(started) {
      server = started;
      started.watcher.on('add', (file) => {
        for (const shader of waiting.get(file) ?? []) started.watcher.emit('change', shader);
        waiting.delete(file);
      });
    },
    load(id) {
      const [path, query] = splitQuery(id);
      // A leading zero marks another plugin's virtual module.
      if (id.startsWith('\0') || !filter.test(path) || asksForAsset(query)) return null;
      const { code, diagnostics, files, missing } = loadShader(path, query, options);
      for (const file of files) this.addWatchFile(file);
      for (const file of missing) {
        // Vite's server takes a watched file for an import, which must exist.
        if (server) server.watcher.add(file);
        else this.addWatchFile(file);
        waiting.set(file, (waiting.get(file) ?? new Set<string>()).add(path));
      }
      for (const diagnostic of diagnostics) if (!isError(diagnostic)) this.warn(logOf([diagnostic]));
      if (code === undefined) return this.error(logOf(diagnostics.filter(isError)));
      return { code, map: { mappings: '' }, moduleType: 'js' };
    },
  };
}

export function rollup(options: PluginOptions = {}): RollupPlugin {
  const plugin = vite(options);
  const filter = filterOf(options);
  return {
    ...plugin,
    // Rollup takes a query for part of the file's name.
    async resolveId(source, importer) {
      const [path, query] = splitQuery(source);
      if (query === '' || !filter.test(path) || asksForAsset(query)) return null;
      const found = await this.resolve(path, importer);
      return found && found.id + query;
    },
  };
}
