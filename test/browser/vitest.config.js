import { defineConfig } from 'vitest/config';
import { bundledTextForVite } from '../../scripts/bundled-text.mjs';

// These files do not end in .test.js, so that `npm test`, which needs only Node, leaves them out.
export default defineConfig({
  plugins: [bundledTextForVite],
  test: {
    include: ['test/browser/*.browser.js'],
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
