// What each tool adds to a page: bundled alone for a browser, minified and gzipped.
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

/** The code of a browser's bundle that uses only these exports of the built package. */
export async function bundleOf(...names) {
  const { outputFiles } = await build({
    stdin: {
      contents: `export { ${names} } from 'spvkit';`,
      resolveDir: fileURLToPath(new URL('..', import.meta.url)),
    },
    bundle: true,
    minify: true,
    format: 'esm',
    platform: 'browser',
    write: false,
    logLevel: 'error',
  });
  return outputFiles[0].text;
}

export const gzippedBytes = (code) => gzipSync(code, { level: 9 }).length;

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const tools = [
    'compile',
    'run',
    'optimize',
    'validate',
    'reflect',
    'toWgsl',
    'assemble',
    'disassemble',
    'formatDiagnostics',
  ];
  for (const names of [...tools.map((tool) => [tool]), ['compile', 'toWgsl'], ['compile', 'run'], tools]) {
    const code = await bundleOf(...names);
    const [minified, gzipped] = [code.length, gzippedBytes(code)].map((bytes) => (bytes / 1000).toFixed(1).padStart(7));
    console.log(`${minified} KB minified ${gzipped} KB gzipped  ${names.join(', ')}`);
  }
}
