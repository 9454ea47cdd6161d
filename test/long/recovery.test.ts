import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { main } from '../support/cli.ts';
import {
  cli,
  directory,
  engine,
  env,
  home,
  must,
  node,
  onCluster,
  remains,
  share,
  start,
  type,
  untilPrinted,
  verdict,
} from '../support/cluster.ts';
import { fix, resetsToAWorkingDrill } from '../support/label-typo.ts';

const inDirectory = (path) => join(directory.path, path);
const podIds = () => must('kubectl -- get pods -o jsonpath={.items[*].metadata.uid}');
const caOf = () =>
  JSON.parse(readFileSync(inDirectory('kubeconfig'), 'utf8')).clusters[0].cluster['certificate-authority-data'];

/** The audit log leaves this identity out, and the node's history does not see a command of the engine. */
const unlogged = (command) =>
  engine(
    'exec',
    node,
    'sh',
    '-ec',
    `
    kubeadm kubeconfig user --config /kind/kubeadm.conf --org system:masters --client-name nobody >/dev/shm/nobody
    kubectl --kubeconfig /dev/shm/nobody -n shop ${command}`,
  );

const cases = {
  async 'a reset undoes what the audit log does not show'() {
    await start('label-typo');
    for (const command of [
      'set env deployment/catalog EXTRA=1',
      'label pods -l app=catalog extra=1',
      'create configmap extra',
      'create clusterrolebinding extra --clusterrole view --user extra',
    ]) {
      await unlogged(command);
      await resetsToAWorkingDrill();
      expect(await type('kubectl get all,configmaps,clusterrolebindings -o yaml'), command).not.toMatch(/\bextra\b/i);
    }
  },

  async 'a reset trusts no cluster whose audit log was cut short'() {
    for (const cut of [': >audit.log', 'sed -i /exec/d audit.log']) {
      await start('label-typo');
      const before = await podIds();
      await engine('exec', node, 'sh', '-ec', `cd /var/log/kubernetes; ${cut}`);
      await resetsToAWorkingDrill();
      expect(await podIds()).not.toContain(before.split(' ')[0]);
    }
  },

  async 'a reset keeps the pods, and removes 2,000 objects that nothing uses'() {
    await start('label-typo');
    const before = await podIds();
    const items = Array.from({ length: 2000 }, (_each, index) => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: `many-${index}` },
    }));
    await must('kubectl -- create -f -', { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });
    await must('kubectl -- create clusterrole many-roles --verb get --resource pods');
    await fix();
    expect(await verdict()).toBe('solved');
    expect((await must('debrief')).split('\n').length).toBeLessThan(150);
    await must('reset');
    expect([await podIds(), await must('kubectl -- get configmaps,clusterroles')]).toEqual([
      before,
      expect.not.stringContaining('many-'),
    ]);
  },

  async 'notes stay through a reset, and are moved aside for the next drill'() {
    const { workspace } = await start('stale-target-port');
    for (const path of ['notes.md', 'manifests/more.yaml']) writeFileSync(join(workspace, path), 'my note');
    const movedTo = async (command) => /now in\s+(\S+)/.exec((await cli(command)).stderr)[1];
    const first = await movedTo('reset');
    expect(readFileSync(join(first, 'manifests/more.yaml'), 'utf8')).toBe('my note');
    expect(await type('cat notes.md; git status --short')).toBe('my note?? notes.md');
    const second = await movedTo('start label-typo');
    expect([readdirSync(workspace), readFileSync(join(second, 'notes.md'), 'utf8')]).toEqual([[], 'my note']);
  },

  async 'damaged files are written again'() {
    await start('label-typo');
    for (const damage of [': >"$KUBECONFIG"', 'rm "$KUBECONFIG"', 'kubectl config unset current-context'])
      expect(await type(`${damage}; kubectl get services`), damage).toContain('catalog');
    for (const file of ['cluster/kubeconfig', 'cluster/baseline.json', 'outage.json', 'cluster/cluster.json']) {
      writeFileSync(inDirectory(file), '');
      expect(await cli('doctor'), file).toMatchObject({
        exitCode: 3,
        stdout: expect.stringMatching(/faultdrill\s+reset/),
      });
      await resetsToAWorkingDrill();
    }
    expect((await cli('doctor')).exitCode).toBe(0);
  },

  async '`down` finds what a home started, without its records'() {
    await start('label-typo');
    const moved = `${home.state}-moved`;
    renameSync(home.state, moved);
    await must('down').finally(() => renameSync(moved, home.state));
    expect(await remains()).toEqual(['a kubeconfig']);

    await start('label-typo');
    for (const file of [inDirectory('cluster/cluster.json'), join(home.state, 'engine/cgroups.json')])
      if (existsSync(file)) writeFileSync(file, '');
    await must('down');
    expect(await remains()).toEqual([]);
  },

  async '`stop` ends a start, and a closed pipe does not keep one from ending'() {
    await must('down');
    const starting = cli('start label-typo');
    await untilPrinted(starting, /Creating the cluster/);
    await must('stop');
    expect(await starting).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('has stopped this command') });
    await execa('sh', ['-c', '"$0" "$1" start label-typo 2>&1 | head -1', process.execPath, main], { env });
    expect(await verdict()).toBe('broken');
  },

  async 'a saved cluster has nothing of a player, and a damaged one is replaced'() {
    await must('down');
    rmSync(inDirectory('saved'), { recursive: true, force: true });
    await start('label-typo');
    const ca = caOf();
    await type('kubectl -n kube-system create configmap trace; faultdrill node -- touch /etc/kubernetes/trace');
    await must('down');
    await start('label-typo');
    expect(caOf()).toBe(ca);
    expect(await type('kubectl get configmaps -A; faultdrill node -- ls /etc/kubernetes')).not.toContain('trace');
    expect(await must('kubectl -- get pods -A -o jsonpath={..restartCount}{..lastState}')).toMatch(/^[0 {}]+$/);
    await fix();
    expect(await verdict()).toBe('solved');

    await must('down');
    writeFileSync(inDirectory('saved/1/0.tar'), 'not an archive');
    expect((await cli('start label-typo')).stderr).toContain('without the saved cluster');
    expect([caOf() === ca, await verdict()]).toEqual([false, 'broken']);
  },
};

onCluster('in any state', () => {
  test.each(share(Object.keys(cases)))('%s', (name) => cases[name]());
});
