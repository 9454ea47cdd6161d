import { once } from 'node:events';
import { cpSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { execa } from 'execa';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import {
  cli,
  engine,
  home,
  must,
  node,
  onCluster,
  remains,
  share,
  start,
  tools,
  type,
  verdict,
} from '../support/cluster.ts';
import { fix, resetsToAWorkingDrill } from '../support/label-typo.ts';

const webhook = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name: 'wall' },
  webhooks: [
    {
      name: 'wall.example.com',
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      clientConfig: { service: { namespace: 'default', name: 'absent' } },
      rules: [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*/*'] }],
    },
  ],
};

const playerDamage = {
  'deletes namespaces': 'kubectl delete namespace shop kube-node-lease --wait=false',
  'deletes CoreDNS': 'kubectl -n kube-system delete deployment/coredns configmap/coredns service/kube-dns',
  'deletes kube-proxy': 'kubectl -n kube-system delete daemonset kube-proxy',
  'deletes the probe': 'kubectl delete namespace faultdrill-probe --wait=false',
  'adds finalizers': `for each in service/catalog namespace/shop $(kubectl get pods -o name); do kubectl patch $each --type merge -p '{"metadata":{"finalizers":["example.com/never"]}}'; done`,
  'taints and cordons the node':
    'kubectl taint nodes --all out=1:NoExecute; kubectl cordon $(kubectl get nodes -o name)',
  'adds a webhook that blocks everything': `echo '${JSON.stringify(webhook)}' | kubectl apply -f -; sleep 2`,
};

const accidents = {
  async 'the node is killed'() {
    await fix();
    await engine('kill', node);
    expect(await verdict()).toBe('unknown');
    await resetsToAWorkingDrill();
  },

  async 'the engine is killed'() {
    // The test may kill only the embedded engine, never the user's.
    expect(tools().supply).toBe('embedded');
    await fix();
    const ours = `for pid in $(pgrep -x dockerd); do if grep -q faultdrill-${home.id} /proc/$pid/cgroup; then kill -9 $pid; fi; done`;
    await execa('sh', ['-c', ours]);
    await expect.poll(() => engine('version').catch(() => 'dead'), { timeout: 10_000 }).toBe('dead');
    await expect.poll(async () => (await cli('status')).exitCode, { timeout: 20_000 }).toBe(3);
    expect(await verdict()).toBe('unknown');
    await resetsToAWorkingDrill();
  },

  async "the state folder's disk is full"() {
    await fix();
    const folders = ['history', 'drills'].map((name) => join(home.state, name));
    const disk = scratch();
    await execa`mount -t tmpfs -o size=64m tmpfs ${disk}`;
    try {
      for (const [index, folder] of folders.entries()) {
        cpSync(folder, join(disk, `${index}`), { recursive: true });
        await execa`mount --bind ${join(disk, `${index}`)} ${folder}`;
      }
      expect(() => writeFileSync(join(disk, 'filler'), Buffer.alloc(65 * 2 ** 20))).toThrow('ENOSPC');
      // The log's last block may have room for a few more lines.
      const runs = [];
      for (let count = 0; count < 4; count += 1) runs.push(await cli('verify'));
      expect(runs.map(({ exitCode, stdout }) => [exitCode, /^solved/m.test(stdout)])).toEqual(Array(4).fill([0, true]));
      expect(runs.at(-1).stderr).toContain('no space left');
      expect(await cli('start label-typo')).toMatchObject({ exitCode: 3, stderr: expect.stringContaining('has room') });
    } finally {
      await execa({ reject: false })`umount ${folders} ${disk}`;
    }
    await resetsToAWorkingDrill();
  },

  async 'the port is taken'() {
    await must('down');
    const otherServer = createServer().listen(30_000, '127.0.0.1');
    // The test also works if another program already has the port.
    await once(otherServer, 'listening').catch(() => {});
    try {
      const { url } = await start('label-typo');
      expect(await must('brief')).toContain('was taken');
      expect([url.endsWith(':30000'), (await fetch(url)).status]).toEqual([false, 502]);
    } finally {
      otherServer.close();
    }
  },

  async 'Kubernetes is halfway through emptying the namespace'() {
    // The namespace controller begins after 5 s. A webhook that never answers delays it at the ConfigMaps for 20 s.
    const hook = {
      ...webhook.webhooks[0],
      clientConfig: { url: 'https://127.0.0.1:9/' },
      failurePolicy: 'Ignore',
      timeoutSeconds: 20,
      rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['DELETE'], resources: ['configmaps'] }],
      matchConditions: [{ name: 'only', expression: 'request.userInfo.username.endsWith("namespace-controller")' }],
    };
    await must('node -- iptables -A INPUT -p tcp --dport 9 -j DROP');
    await type(`echo '${JSON.stringify({ ...webhook, webhooks: [hook] })}' | kubectl apply -f -`);
    await type('kubectl delete namespace shop --wait=false; sleep 12');
    const released = pause(15_000);
    // If reset recreated the namespace too soon, the controller would continue and delete the new objects.
    expect(await cli('reset')).toMatchObject({ exitCode: 0, all: expect.not.stringContaining('Replacing') });
    await released;
    await fix();
    expect(await verdict()).toBe('solved');
  },

  async 'commands run at once'() {
    await fix();
    expect(await Promise.all([verdict(), verdict(), verdict()])).toEqual(['solved', 'solved', 'solved']);
    const [verified, ...resets] = await Promise.all([cli('verify --json'), cli('reset'), cli('reset')]);
    expect(resets.map(({ exitCode }) => exitCode).sort()).toEqual([0, 2]);
    // `verify` either judged the fix, or reported that the drill changed while it ran.
    expect(verified.exitCode, verified.all).toBeOneOf([0, 2, 3]);
    expect(await verdict()).toBe('broken');
  },
};

onCluster('a damaged cluster', () => {
  beforeEach(() => start('label-typo').then(() => {}));
  afterAll(async () => {
    await must('down');
    expect(await remains()).toEqual([]);
  });

  test.each(share(Object.keys(playerDamage)))('a player who %s gets a working drill from reset', async (what) => {
    await type(playerDamage[what]);
    await resetsToAWorkingDrill();
  });

  test.each(share(Object.keys(accidents)))('no verdict is wrong when %s', (what) => accidents[what]());
});
