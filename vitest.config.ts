import { defineConfig } from 'vitest/config';

const common = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  setupFiles: ['test/support/setup.ts'],
  expect: { requireAssertions: true },
};

export default defineConfig({
  test: {
    projects: [
      { test: { ...common, name: 'default', include: ['test/**/*.test.ts'], exclude: ['test/client/**'] } },
      { test: { ...common, name: 'client', include: ['test/client/*.test.ts'] } },
    ],
  },
});
