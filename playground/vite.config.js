import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import { bundledTextForVite } from '../scripts/bundled-text.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** With these, kernels run on every core. public/_headers asks a host for the same. */
const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

/** The stand-in for the Vulkan driver is imported both ways, and needs no chunk of its own. */
const QUIET = { checks: { ineffectiveDynamicImport: false } };

const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "worker-src 'self' blob:",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "form-action 'none'",
  "base-uri 'none'",
].join('; ');

/** The browser then holds the built page to its promise that nothing leaves it. Vite's own server needs a socket. */
const contentPolicy = {
  name: 'content policy',
  apply: 'build',
  transformIndexHtml: () => [{ tag: 'meta', attrs: { 'http-equiv': 'Content-Security-Policy', content: POLICY } }],
};

export default defineConfig({
  root: here('.'),
  base: './',
  plugins: [contentPolicy, bundledTextForVite],
  resolve: { alias: { './device/vulkan/index.js': here('../src/device/absent.ts') } },
  // Enums must become numbers, as in the package, or the engine's compiler is much slower.
  oxc: { typescript: { optimizeConstEnums: true } },
  worker: { format: 'es', plugins: () => [bundledTextForVite], rolldownOptions: QUIET },
  build: { target: 'es2022', chunkSizeWarningLimit: 1500, modulePreload: false },
  server: { headers: ISOLATION },
});
