import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { setupFiles: ['test/support/setup.js'], isolate: false, testTimeout: 120_000, hookTimeout: 120_000 },
});
