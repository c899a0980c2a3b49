import type { Diagnostic } from '../../index.js';
import { asksForAsset, checkPluginOptions, filterOf, isError, loadShader, type PluginOptions } from './shader.js';

interface Message {
  text: string;
  location?: { file?: string; line?: number; column: number; length: number; lineText: string };
  notes?: Message[];
}

interface Loaded {
  contents: string;
  errors: Message[];
  warnings: Message[];
  watchFiles: string[];
}

export interface EsbuildPlugin {
  name: string;
  setup(build: {
    onLoad(
      which: { filter: RegExp; namespace: string },
      load: (file: { path: string; suffix: string }) => Loaded | undefined,
    ): void;
  }): void;
}

/** esbuild counts columns in bytes, and shows them under a whole line, which the excerpt of a long one is not. */
function locationOf({ fileName, line, column, excerpt }: Diagnostic): Message['location'] {
  if (!excerpt || column === undefined) return undefined;
  const { text, start, length } = excerpt;
  const indent = ' '.repeat(Math.max(0, column - 1 - start));
  return {
    file: fileName,
    line,
    column: Buffer.byteLength(indent + text.slice(0, start)),
    length: Buffer.byteLength(text.slice(start, start + length)),
    lineText: indent + text,
  };
}

const noteOf = (diagnostic: Diagnostic): Message => ({ text: diagnostic.message, location: locationOf(diagnostic) });
const messageOf = (diagnostic: Diagnostic): Message => ({
  ...noteOf(diagnostic),
  notes: diagnostic.notes?.map(noteOf),
});

export function esbuild(options: PluginOptions = {}): EsbuildPlugin {
  checkPluginOptions(options);
  const filter = filterOf(options);
  return {
    name: 'spvkit',
    setup(build) {
      // esbuild reads a filter as Go does, so the user's own is applied here.
      build.onLoad({ filter: options.filter ? /./ : filter, namespace: 'file' }, ({ path, suffix }) => {
        if (!filter.test(path) || asksForAsset(suffix)) return undefined;
        const { code = '', diagnostics, files, missing } = loadShader(path, suffix, options);
        return {
          contents: code,
          errors: diagnostics.filter(isError).map(messageOf),
          warnings: diagnostics.filter((diagnostic) => !isError(diagnostic)).map(messageOf),
          watchFiles: [...files, ...missing],
        };
      });
    },
  };
}
