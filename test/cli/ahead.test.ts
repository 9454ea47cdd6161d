import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { mayDeployAhead } from '../../src/cli/commands/shared/ahead.ts';
import { drillDirectory, findHome } from '../../src/cluster/home.ts';
import { savedFolder } from '../../src/cluster/lifecycle/saved-cluster.ts';
import { writeCluster } from '../../src/cluster/record.ts';
import { scratch } from '../support/cli.ts';
import { scenario } from '../support/drills.ts';

test('the menu deploys no drill ahead that would replace the running cluster', async () => {
  const directory = drillDirectory(findHome({ FAULTDRILL_HOME: scratch() }), 'default');
  mkdirSync(savedFolder(directory), { recursive: true });
  const deploysAhead = () =>
    ['label-typo', 'anti-affinity'].filter((id) => mayDeployAhead({ directory, options: {} }, scenario(id)));
  expect(deploysAhead()).toEqual(['label-typo', 'anti-affinity']);
  await writeCluster(directory, { nodeCount: 3 });
  expect(deploysAhead()).toEqual(['anti-affinity']);
  await writeCluster(directory, {});
  expect(deploysAhead()).toEqual(['label-typo']);
});
