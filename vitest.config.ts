import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

/** Built-in scenarios import the authoring API by the package's name, as in the build. */
const resolve = {
  alias: [{ find: /^faultdrill$/, replacement: fileURLToPath(new URL('src/api/index.ts', import.meta.url)) }],
};

/** Tests on a real cluster share one, so their files take turns. */
const onCluster = (name: string, groupOrder: number) => ({
  resolve,
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    globalSetup: 'test/support/machine.ts',
    fileParallelism: false,
    sequence: { groupOrder },
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});

const slow = ['on-cluster', 'long', 'reliability'];

/** These bring a machine of their own, with its engines and its registry. */
const ownMachine = ['host', 'vm'];

export default defineConfig({
  test: {
    projects: [
      {
        resolve,
        test: {
          name: 'quick',
          include: ['test/**/*.test.ts'],
          exclude: [...slow, ...ownMachine].map((name) => `test/${name}/**`),
          setupFiles: 'test/support/seed.ts',
          testTimeout: 120_000,
        },
      },
      ...slow.map((name, index) => onCluster(name, index + 1)),
      ...ownMachine.map((name, index) => ({
        resolve,
        test: { ...onCluster(name, slow.length + index + 1).test, globalSetup: [], hookTimeout: 1_200_000 },
      })),
    ],
  },
});
