// What people do on a node that no listed fix does: backups, forgotten restarts, and restarts that were not needed.
import { expect, test, vi } from 'vitest';
import { cli, must, onCluster, onNode, report, start, type, untilPrinted, verdict } from '../support/cluster.ts';

const failing = ({ checks }) => checks.filter(({ status }) => status === 'fail');
const debrief = async () => JSON.parse(await must('debrief --json'));

onCluster('work on a node, by hand', () => {
  test('what a lost node takes down costs no points, and a forgotten restart is named', async () => {
    await start('lost-worker');
    await vi.waitFor(async () => expect(await type('kubectl get endpoints storefront')).not.toMatch(/10\.244/), {
      timeout: 180_000,
      interval: 3000,
    });
    expect(await verdict()).toBe('broken');

    const file = '/etc/kubernetes/kubelet.conf';
    await onNode(`cp ${file} ${file}.bak; sed -i -E '/server:/s/:[0-9]+$/:6443/' ${file}`, 'worker');
    const early = await report();
    expect([early.status, failing(early).at(-1).evidence]).toEqual([
      'broken',
      expect.stringContaining(`${file} was changed after kubelet started`),
    ]);

    await onNode('systemctl restart kubelet', 'worker');
    expect(await verdict()).toBe('solved');
    expect((await debrief()).score.points).toBe(100);
  });

  test('a backup among the manifests is named, and shows as a copy once it is moved away', async () => {
    await start('disabled-controller');
    const file = '/etc/kubernetes/manifests/kube-controller-manager.yaml';
    await onNode(`cp ${file} ${file}.bak; sleep 3; sed -i -E 's/,-[a-z]+-controller//' ${file}`);
    const early = await report();
    expect([early.status, failing(early).at(-1).evidence]).toEqual([
      expect.stringMatching(/broken|workaround/),
      expect.stringContaining('is a second manifest'),
    ]);
    expect(await must('hint')).toMatch(/second\s+manifest/);

    await onNode(`mv ${file}.bak /etc/kubernetes/before.yaml`);
    expect(await verdict()).toBe('solved');
    const { score, layers } = await debrief();
    expect([score.points, layers[0].yourFix.map(({ diff }) => diff)]).toEqual([
      100,
      expect.arrayContaining([`+ (a copy of ${file}, as it was)`]),
    ]);
  });

  test('`verify` waits for an API server that was restarted, and for pods that a new kubelet has not probed', async () => {
    await start('missing-cni');
    await must('solve --yes');
    for (let round = 0; round < 6; round += 1) {
      await onNode(`systemctl restart kubelet; sleep 0.${round * 15}`);
      expect(failing(await report())).toEqual([]);
    }
    // A running kubelet can have the API server back before the first request has timed out.
    await onNode('systemctl stop kubelet; pkill -9 -x kube-apiserver');
    const verify = cli('verify --json');
    const printed = await untilPrinted(verify, /does not answer yet/);
    await onNode('systemctl start kubelet');
    expect(printed).toContain('does not answer yet');
    expect(JSON.parse((await verify).stdout).checks.map(({ id }) => id)).toContain('endpoints');
  });
});
