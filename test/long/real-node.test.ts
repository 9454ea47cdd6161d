// What the real node and images do that a simpler stand-in would not, and that a drill must survive.
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { attach } from '../../src/cluster/cluster.ts';
import { writeImage, writeTar } from '../../src/cluster/images/archive.ts';
import { kindConfig } from '../../src/cluster/lifecycle/config.ts';
import { loadOwnImages } from '../../src/cluster/lifecycle/own-images.ts';
import { readCluster } from '../../src/cluster/record.ts';
import { versionOf } from '../../src/cluster/versions.ts';
import { readOutage, writeOutage } from '../../src/drill/store/outage.ts';
import { cniFile } from '../../src/kube/cni.ts';
import { silent } from '../../src/util/progress.ts';
import { scratch } from '../support/cli.ts';
import {
  cli,
  directory,
  engine,
  must,
  node,
  onCluster,
  onNode,
  report,
  start,
  tools,
  type,
  verdict,
} from '../support/cluster.ts';
import { planFor } from '../support/drills.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 500 });
const restartKubelet = 'systemctl daemon-reload; systemctl restart kubelet';

async function objections() {
  const { checks } = await report();
  return checks.filter(({ status }) => status !== 'pass').map(({ evidence }) => evidence);
}

onCluster('on a node that behaves as the real one', () => {
  test("a unit may name the kernel's own files, and a change to a file that only a variable names is seen", async () => {
    await start('stopped-kubelet');
    await must('solve --yes');
    // On cgroup v2, kind's own unit names /sys/fs/cgroup/cgroup.controllers in this way.
    const dropIn = '[Service]\\nExecStartPre=/usr/bin/test -f /sys/kernel/uevent_seqnum -a -f /proc/cpuinfo\\n';
    await onNode(`printf '${dropIn}' >/etc/systemd/system/kubelet.service.d/40-mine.conf; ${restartKubelet}`);
    expect(await objections()).toEqual([]);

    for (const file of ['/var/lib/kubelet/config.yaml', '/etc/kubernetes/kubelet.conf']) {
      await onNode(`echo '# a note' >>${file}`);
      expect(await objections()).toEqual([expect.stringContaining(`${file} was changed after kubelet started`)]);
      await onNode(restartKubelet);
    }
    const flag = 'KUBELET_EXTRA_ARGS=--config=/run/mine.yaml';
    await onNode(
      `cp /var/lib/kubelet/config.yaml /run/mine.yaml; echo ${flag} >/etc/default/kubelet; ${restartKubelet}`,
    );
    expect(await objections()).toEqual([expect.stringContaining('relies on /run/mine.yaml')]);
  });

  test('a saved cluster is reused after kindnet has written its file again, and a changed file is put back', async () => {
    await start('label-typo');
    await must('down');
    await start('label-typo');
    await eventually(() => engine('exec', node, 'test', cniFile, '-nt', '/kind/old-ipv4'));
    const id = await engine('inspect', '--format', '{{.Id}}', node);
    await must('reset --yes');
    await start('stale-target-port');
    await onNode(`sed -i s/portmap/other/ ${cniFile}`);
    await must('reset --yes');
    expect([await engine('inspect', '--format', '{{.Id}}', node), await onNode(`grep -c portmap ${cniFile}`)]).toEqual([
      id,
      '1',
    ]);
  });

  test("kindnet's file is not the player's change in an outage that recorded its time, as 2e302c0 did", async () => {
    await start('stopped-kubelet');
    const outage = readOutage(directory);
    outage.node.facts[`file ${cniFile}`] = await engine('exec', node, 'find', cniFile, '-printf', '%m %U:%G %s %T@');
    await writeOutage(directory, outage);
    await must('solve --yes');
    expect(await objections()).toEqual([]);
    expect(await must('debrief --json')).not.toContain(cniFile);
  });

  test("the control plane's images are unpacked before a node boots, and no node copies them", async () => {
    await start('label-typo');
    const image = await engine('inspect', '--format', '{{.Config.Image}}', node);
    const script = 'ls /kind/layers/*/usr/local/bin/kube-apiserver | wc -l; find /var/lib/containerd -type f -size +5M';
    expect(await engine('run', '--rm', '--network=none', '--entrypoint=sh', image, '-c', script)).toBe('1');
  });

  test("one node gets the bindings of kubeadm's bootstrap-token phase", async () => {
    await start('label-typo');
    expect(await type('kubectl get clusterrolebindings -o name')).toContain('/kubeadm:kubelet-bootstrap');
  });

  test("an init container may wait for PostgreSQL as a user that PostgreSQL's image does not have", async () => {
    const waitsForPostgres = (seed) => JSON.stringify(planFor('init-waits-forever', seed).objects).match(/until pg_/);
    await start('init-waits-forever', [0, 1, 2, 3, 4, 5].find(waitsForPostgres));
    await must('solve --yes');
    expect(await objections()).toEqual([]);
  });

  test.each([
    ['1', 'internal error'],
    ['3', 'Emma'],
  ])('with the timeout scale %s, a login that takes 3 s makes the API answer "%s"', async (scale, answer) => {
    await must('start missing-config-key --seed 0', { env: { FAULTDRILL_TIMEOUT_SCALE: scale } });
    await must('solve --yes');
    const sql = `-c 'ALTER SYSTEM SET pre_auth_delay = 3' -c 'SELECT pg_reload_conf()'`;
    await type(`kubectl exec postgres-0 -- psql -U postgres ${sql}`);
    const script =
      "fetch('http://web/api/orders', { method: 'POST', body: 'Emma' }).then((r) => r.text()).then(console.log)";
    expect(await type(`kubectl exec deployment/api -- node -e "${script}"`)).toContain(answer);
  });

  test("a new pod's first packets, which no policy stops, are not held against a fix", async () => {
    await start('policy-blocks-dns');
    await must('solve --yes');
    for (let round = 0; round < 4; round += 1) expect(await objections()).toEqual([]);
    await type('kubectl delete networkpolicies --all');
    expect(await verdict()).toBe('workaround');
  });

  test("an archive's image is found under each spelling of its name", async () => {
    await start('label-typo');
    const [folder, cluster] = [scratch(), await attach(directory, readCluster(directory))];
    const layers = [await writeTar(join(folder, 'layer.tar'), [{ name: 'file', text: '' }])];
    const archive = join(folder, 'image.tar');
    await writeImage(archive, { name: 'mine:v3', architecture: tools().architecture, layers, config: {} });
    const load = (name) => loadOwnImages(cluster, [{ name, archive }], silent);
    for (const prefix of ['docker.io/', 'index.docker.io/', 'library/', '']) await load(`${prefix}mine:v3`);
    await expect(load('example.test/mine:v3')).rejects.toThrow('does not contain the image');
  });

  test('with the settings for 1.35, a kubelet does not remember which Secret pulled an image', async () => {
    await start('pull-secret');
    const patches = kindConfig({ version: versionOf('1.35'), hostPort: 0, apiPort: 0 }).kubeadmConfigPatches;
    const { imagePullCredentialsVerificationPolicy: policy = 'NeverVerifyPreloadedImages' } = patches
      .map((patch) => JSON.parse(patch))
      .find(({ kind }) => kind === 'KubeletConfiguration');
    // The feature is on by default from 1.35.
    await onNode(`
      sed -i 's/^featureGates:/&\\n  KubeletEnsureSecretPulledImages: true/' /var/lib/kubelet/config.yaml
      echo imagePullCredentialsVerificationPolicy: ${policy} >>/var/lib/kubelet/config.yaml; ${restartKubelet}`);
    await cli('solve --yes');
    expect(await objections()).toEqual([
      expect.stringMatching(/^\/var\/lib\/kubelet\/config.yaml on the node was changed/),
    ]);
    const image = await type("kubectl get deployment api -o jsonpath='{..image}'");
    await type(`kubectl -n default run mine --image ${image} --restart Never --command -- true`);
    const state = () => type("kubectl -n default get pod mine -o jsonpath='{..containerStatuses[0].state}'");
    await eventually(async () => expect(await state()).toMatch(/Completed|Image/));
    expect(await state()).toContain('Completed');
  });

  test("data-outside-volume's hints are true where the image declares a volume", async () => {
    const movesMount = (seed) => planFor('data-outside-volume', seed).faults[0].lesson.cause.includes('the mountPath');
    const seed = [0, 1, 2, 3, 4, 5].find(movesMount);
    await start('data-outside-volume', seed);
    expect(await type('kubectl exec postgres-0 -- cat /proc/mounts')).toContain(' /var/lib/postgresql/data ');
    const [{ hints, lesson }] = planFor('data-outside-volume', seed).faults;
    expect(JSON.stringify([hints, lesson])).not.toMatch(/container's (own )?filesystem/);
  });
});
