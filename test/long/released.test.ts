import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { cliWith, root, scratch } from '../support/cli.ts';
import { cli, env, must, onCluster, start, verdict } from '../support/cluster.ts';
import { journalPath, released, releasedJson } from '../support/released.ts';

/** An author's folder with the scenario that a release's `new` wrote, after the changelog's steps. */
function authorsFolder(release) {
  const folder = scratch({ 'package.json': '{"type":"module"}' });
  cpSync(released('scenario', release), join(folder, 'released-scenario'), { recursive: true });
  const file = join(folder, 'released-scenario/scenario.ts');
  if (release === '0fd2653')
    writeFileSync(
      file,
      readFileSync(file, 'utf8').replaceAll('Setting', 'ScenarioParams').replace(' edit(', ' breakManifests('),
    );
  return folder;
}

const releases = ['0fd2653', '2e302c0'];

test.each(releases)(
  "the scenario of release %s type-checks against the built package's declarations",
  async (release) => {
    const cwd = authorsFolder(release);
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(root, join(cwd, 'node_modules/faultdrill'));
    const types = ['--typeRoots', join(root, 'node_modules/@types'), '--types', 'node'];
    const { exitCode, all } = await execa(
      join(root, 'node_modules/.bin/tsc'),
      ['--strict', '--noEmit', '--module', 'nodenext', ...types, 'released-scenario/scenario.ts'],
      { cwd, reject: false, all: true },
    );
    expect([exitCode, all]).toEqual([0, '']);
  },
);

onCluster('what the releases wrote, on a real cluster', () => {
  test.each(releases)('the scenario of %s proves', async (release) => {
    // It borrows the cluster that the other tests use, to save time. `setup` makes that cluster if there is none yet.
    await must('setup --yes');
    const { exitCode, stdout, all } = await cli(
      'prove released-scenario --scenarios . --share 0 --drill default --yes --json',
      {
        cwd: authorsFolder(release),
      },
    );
    expect(exitCode, all).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({ ok: true, fixesAccepted: 1 });
  });

  test('the undo journal of 0fd2653 restores the Service that a killed blindspot left broken', async () => {
    const { kubeconfig } = await start('label-typo');
    await must('solve --yes');
    const kubectl = (...args) => must(['kubectl', '--', ...args]);
    const service = async () => JSON.parse(await kubectl('get', 'service', 'catalog', '-o', 'json'));
    const healthy = await service();
    const config = JSON.parse(await kubectl('config', 'view', '--minify', '-o', 'json'));

    // Only the values that identify the cluster and the Service are replaced. All other bytes are the release's own.
    const { record } = releasedJson(journalPath);
    const forThisCluster = (text) =>
      text
        .replace(record.kubeconfig, kubeconfig)
        .replace(`"${record.context}"`, `"${config['current-context']}"`)
        .replace(record.server, config.clusters[0].cluster.server)
        .replace(record.undo.uid, healthy.metadata.uid);

    // The Service gets the ports and the mark that the release left on it. No restorer runs, so only `restore` can help.
    const broken = releasedJson('undo/printed/service.json');
    const annotations = { 'faultdrill/undo': forThisCluster(broken.metadata.annotations['faultdrill/undo']) };
    const patch = JSON.stringify({ metadata: { annotations }, spec: { ports: broken.spec.ports } });
    await kubectl('patch', 'service', 'catalog', '--field-manager', 'faultdrill-blindspot', '-p', patch);
    expect(await verdict()).toBe('broken');

    // The journal has a home of its own, so that a failure here leaves nothing pending for other tests.
    const home = scratch({ [journalPath]: forThisCluster(readFileSync(released(journalPath), 'utf8')) });
    const { exitCode, stdout, all } = await cliWith({ ...env, FAULTDRILL_HOME: home })('restore --json');
    expect(exitCode, all).toBe(0);
    // The wording of the message does not come from the journal.
    const { restored, failures } = releasedJson('undo/printed/restore.json');
    expect(JSON.parse(stdout)).toMatchObject({
      failures,
      restored: restored.map((each) => ({ ...each, message: expect.any(String) })),
    });

    const { spec, metadata } = await service();
    expect([spec, metadata.annotations]).toEqual([healthy.spec, healthy.metadata.annotations]);
    expect(await verdict()).toBe('solved');
    expect(existsSync(join(home, journalPath))).toBe(false);
  });
});
