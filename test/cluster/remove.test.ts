// A real engine cannot be made to fail at removing a node, so `false` stands in for kind.
import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { drillDirectory, findHome } from '../../src/cluster/home.ts';
import { removeCluster } from '../../src/cluster/lifecycle/remove.ts';
import { clusterFolder, readCluster, writeCluster } from '../../src/cluster/record.ts';
import { scratch } from '../support/cli.ts';

const toolsOf = (supply, kind = 'false') => ({ supply, kind, engine: `/${supply}/docker`, env: {} });

async function withCluster(supply) {
  const directory = drillDirectory(findHome({ FAULTDRILL_HOME: scratch() }), 'default');
  mkdirSync(clusterFolder(directory), { recursive: true });
  await writeCluster(directory, { tools: toolsOf(supply) });
  return directory;
}

test.each([
  ['embedded', toolsOf('embedded'), 'faultdrill down'],
  ['host', toolsOf('host'), 'Start the container engine'],
  ['host', toolsOf('embedded', 'true'), 'Start the container engine'],
  ['host', undefined, 'Start the container engine'],
])(
  'nodes of the %s supply that would be left are reported, and their record stays (%#)',
  async (supply, tools, next) => {
    const directory = await withCluster(supply);
    await expect(removeCluster(directory, tools)).rejects.toMatchObject({ next: expect.stringContaining(next) });
    expect(readCluster(directory)).toBeDefined();
  },
);

test.each([
  ['down gets past an embedded engine that does not answer', 'embedded', undefined],
  ['a user who left the embedded supply can go on', 'embedded', toolsOf('host', 'true')],
  ['a user who uninstalled the old engine can go on', 'host', { ...toolsOf('host', 'true'), engine: '/host/podman' }],
])('%s', async (_title, supply, tools) => {
  const directory = await withCluster(supply);
  await removeCluster(directory, tools);
  expect(readCluster(directory)).toBeUndefined();
});
