import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const root = fileURLToPath(new URL('..', import.meta.url));
const HEAVY = ['editor', 'corpus', 'agents', 'embedding', 'postgres', 'faults', 'windows'];
const SETUPS = { windows: 'test/windows/wine-prefix.ts' };

const project = (name, test) => ({
  define: { WAYMARK_BUILD: JSON.stringify({ version: '0.0.0', builtAt: 0 }) },
  test: { name, root, testTimeout: 60_000, hookTimeout: 120_000, expect: { poll: { timeout: 20_000 } }, ...test },
});

export default defineConfig({
  test: {
    root,
    maxWorkers: 2,
    projects: [
      project('unit', { include: ['test/**/*.test.ts'], exclude: HEAVY.map((name) => `test/${name}/**`) }),
      ...HEAVY.map((name) =>
        project(name, {
          include: [`test/${name}/**/*.test.ts`],
          testTimeout: 300_000,
          fileParallelism: false,
          globalSetup: SETUPS[name],
        }),
      ),
    ],
  },
});
