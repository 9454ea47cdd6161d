import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { cli, must, onCluster } from '../support/cluster.ts';

onCluster('prove', () => {
  test('passes the scaffold, and fails a fault that does nothing and a verifier that always passes', async () => {
    const cwd = scratch();
    const edits = {
      sound: ['', ''],
      harmless: ['.targetPort = 80', ".targetPort = 'http'"],
      // The outage is real, and the `endpoints` check still reports it.
      blind: [
        ' clusterIp(route),',
        " { ...clusterIp(route), observe: async () => ({ status: 'pass', evidence: '' }) },",
      ],
    };
    for (const [id, [from, to]] of Object.entries(edits)) {
      await must(`new ${id}`, { cwd });
      const file = join(cwd, id, 'scenario.ts');
      writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
    }
    const { exitCode, stdout } = await cli('prove --scenarios . --share 0 --jobs 2 --json', { cwd });
    const failures = JSON.parse(stdout).trials.filter(({ ok }) => !ok);
    expect(failures).toMatchObject([
      { scenario: 'blind', kind: 'walk', problem: expect.stringContaining('check cluster-ip should fail') },
      { scenario: 'harmless', kind: 'walk', problem: expect.stringContaining('check endpoints should fail') },
    ]);
    expect([exitCode, JSON.parse(stdout).fixesAccepted]).toEqual([1, 1]);

    // A resumed proof plays only what has not passed, unless a file was edited.
    const resume = (id) => cli(`prove ${id} --scenarios . --share 0 --resume --json`, { cwd });
    const kept = await resume('sound');
    expect(kept.stderr).toContain('2 trials passed earlier');
    expect(JSON.parse(kept.stdout).trials).toEqual(
      JSON.parse(stdout).trials.filter(({ scenario }) => scenario === 'sound'),
    );
    expect(JSON.parse((await resume('blind')).stdout).trials).toMatchObject([
      { ok: true },
      { ok: false, failedBefore: failures[0].problem },
    ]);
    appendFileSync(join(cwd, 'sound/app.yaml'), '# An edit.\n');
    expect((await resume('sound')).stderr).toContain('starts from the beginning');
    await must('down --drill prove');
  });
});
