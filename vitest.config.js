import { defineConfig } from 'vitest/config';
import { bundledTextForVite } from './scripts/bundled-text.mjs';

export default defineConfig({
  plugins: [bundledTextForVite],
  test: {
    setupFiles: ['test/support/setup.js'],
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    experimental: { fsModuleCache: true },
  },
});
