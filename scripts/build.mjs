// Bundles the library and the command. `tsc` writes the type declarations.
import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const commanderLicence = readFileSync('node_modules/commander/LICENSE', 'utf8');
// Folding syntax turns constants into literals. Names and line breaks stay, so that a profile can be read.
const shared = { bundle: true, target: 'es2022', minifySyntax: true, logLevel: 'warning' };

rmSync('dist', { recursive: true, force: true });
await build({ ...shared, entryPoints: ['src/index.ts'], format: 'esm', outfile: 'dist/index.js' });
// CommonJS, since Node starts it some milliseconds sooner than a module.
await build({
  ...shared,
  entryPoints: ['src/cli/main.ts'],
  platform: 'node',
  format: 'cjs',
  outfile: 'dist/spvkit.cjs',
  define: { SPVKIT_VERSION: JSON.stringify(version) },
  banner: { js: '#!/usr/bin/env node' },
  footer: { js: `/* This file includes commander:\n\n${commanderLicence}*/` },
});
