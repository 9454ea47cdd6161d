import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { chooseSupply } from '../../src/cluster/supplies/choose.ts';
import { silent } from '../../src/util/progress.ts';
import { cliWith, scratch } from '../support/cli.ts';
import { engine, home, must, onCluster, tools, verdict } from '../support/cluster.ts';

onCluster('the host supply', () => {
  test("plays a drill on the user's engine, and down keeps another kind cluster", async () => {
    // The engine of this cluster plays the part of the user's.
    await must('setup');
    // The cluster has port 30000, unless the port was taken when it was created. In that case this server takes it.
    const server = createServer().on('error', () => {});
    server.listen(30000, '127.0.0.1');
    const { plainNodeImage, images } = await (await chooseSupply(home)).prepare(home, silent);
    const overrides = { FAULTDRILL_NODE_IMAGE: plainNodeImage };
    for (const [role, image] of Object.entries(images)) {
      await engine('load', '--input', await image.archive());
      overrides[`FAULTDRILL_${role.toUpperCase()}_IMAGE`] = image.name;
    }
    const PATH = [dirname(tools().engine), dirname(tools().kind), dirname(tools().kubectl), process.env.PATH].join(':');
    const cli = cliWith({
      ...tools().env,
      ...overrides,
      PATH,
      FAULTDRILL_HOME: scratch(),
      FAULTDRILL_CACHE: scratch(),
    });
    const before = await engine('ps', '--all', '--quiet');
    try {
      expect(JSON.parse((await cli('doctor --json')).stdout).supply).toBe('host');
      const started = await cli('start label-typo --seed 0 --json');
      expect(started.exitCode, started.all).toBe(0);
      expect(started.stderr).not.toMatch(/more slowly|plain kind|Continuing with/);
      const { url } = JSON.parse(started.stdout);
      expect((await cli('brief')).stdout).toContain('was taken on this machine');
      expect([await verdict(cli), (await fetch(url)).status]).toEqual(['broken', 502]);
      expect([(await cli('solve --yes')).exitCode, (await fetch(url)).status]).toEqual([0, 200]);
    } finally {
      server.close();
      await cli('down --purge');
    }
    expect(await engine('ps', '--all', '--quiet')).toBe(before);
  });
});
