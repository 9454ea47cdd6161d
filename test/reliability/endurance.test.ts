import { availableParallelism } from 'node:os';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { differences, readNodeFacts } from '../../src/cluster/baseline/node.ts';
import { nodeShell } from '../../src/cluster/cluster.ts';
import {
  cli,
  directory,
  engine,
  isWholeRun,
  must,
  node,
  onCluster,
  onNode,
  scaled,
  start,
  tools,
  type,
  verdict,
} from '../support/cluster.ts';

onCluster('endurance', () => {
  const count = isWholeRun ? 500 : scaled(100);
  test(`${count} verifies of a broken drill and ${count} of a solved one are all correct while every core is busy`, async () => {
    await start('stale-target-port');
    const spin = 'for (const end = Date.now() + 9000e3; Date.now() < end; );';
    const load = Array.from({ length: availableParallelism() }, () =>
      execa(process.execPath, ['-e', spin], { reject: false }),
    );
    const tally = async () => {
      const seen = {};
      for (let run = 0; run < count; run += 1) {
        const status = await verdict();
        seen[status] = (seen[status] ?? 0) + 1;
      }
      return seen;
    };
    try {
      expect(await tally()).toEqual({ broken: count });
      await must('solve --yes');
      expect(await tally()).toEqual({ solved: count });
    } finally {
      for (const each of load) each.kill();
    }
  }, 9_000_000);

  test('an ingress controller that applies a fix late does not make the drill broken', async () => {
    await start('ingress-backend-port');
    // Traefik now pauses after each change. The first patch starts the pause, so the second (the fix) is applied late.
    await type(`
      kubectl get deployment traefik -o yaml | sed 's/throttleduration=100ms/throttleduration=15s/' | kubectl apply -f -
      kubectl rollout status deployment/traefik
      port() { kubectl patch ingress docs --type json -p '[{"op":"replace","path":"/spec/rules/0/http/paths/0/backend/service/port/number","value":'$1'}]'; }
      port 81; sleep 1; port 80`);
    const { stdout, stderr } = await cli('verify --json');
    // Slowing Traefik changed another team's Deployment, so that guard fails. Guards are judged once traffic flows.
    const notPassing = JSON.parse(stdout).checks.filter(({ status }) => status !== 'pass');
    expect(notPassing, stdout).toMatchObject([{ id: 'kept', status: 'fail' }]);
    expect(stderr).toContain('ingress controller');
  });

  test('pods that start and stop do not count as a change on the node', async () => {
    await start('stale-target-port');
    const readFacts = () => readNodeFacts(nodeShell(directory, tools()));
    const before = await readFacts();
    for (let lap = 0; lap < scaled(25); lap += 1) {
      await must('kubectl -- delete pods --all --force --wait=false');
      for (let again = 0; again < 12; again += 1) expect(differences(before, await readFacts())).toEqual([]);
    }
  });

  test('a process that a player started is reported, but not one that exits while it is listed', async () => {
    await start('label-typo');
    const shell = nodeShell(directory, tools());
    const before = await readNodeFacts(shell);
    const pid = (await shell('setsid sleep 120 >/dev/null 2>&1 & echo $!')).trim();
    const ps = 'ps() { setsid sleep 9 & sleep 0.2; listed=$(command ps "$@"); kill $!; wait; echo "$listed"; }';
    const after = await readNodeFacts((script) => shell(`${ps}\n${script}`));
    expect(differences(before, after)).toEqual([`process ${pid}`]);
  });

  test('a file that goes while the node is listed is no error, but a file that cannot be read is', async () => {
    await start('label-typo');
    const shell = nodeShell(directory, tools());
    const before = await readNodeFacts(shell);
    // The kubelet writes its checkpoints through such files.
    const churn = `
      timeout 30 sh -c 'cd /var/lib/kubelet; while :; do touch $(seq -f .brief%g 300); rm .brief*; done' >/dev/null 2>&1 &
      trap 'kill $!; wait; rm -f /var/lib/kubelet/.brief*' EXIT`;
    for (let again = 0; again < 20; again += 1)
      expect(differences(before, await readNodeFacts(shell, churn))).toEqual([]);
    const badDisk = `find() { printf 'find: /etc/x: %s\\n' 'No such file or directory' 'Input/output error' >&2; return 1; }`;
    await expect(readNodeFacts(shell, badDisk)).rejects.toThrow('Input/output error');
  });

  test("temporary files of the node's own programs do not count as a player's files", async () => {
    await start('label-typo');
    const shell = nodeShell(directory, tools());
    const before = await readNodeFacts(shell);
    // The real files exist for only a few milliseconds.
    const folders = 'kubelet-detect-safe-umount2731127971 pty297881204 ctd-volume1405';
    const files = 'pty297881204/pty.sock runc-process375763524 backup20260101';
    await shell(`cd /tmp; mkdir ${folders}; touch ${files}`);
    const after = await readNodeFacts(shell);
    await shell(`cd /tmp; rm -r ${files} ${folders}`);
    expect(differences(before, after)).toEqual(['file /tmp/backup20260101']);
  });

  test('the kubelet creates no CertificateSigningRequests, which nothing would approve', async () => {
    await start('label-typo');
    expect(JSON.parse(await must('kubectl -- get certificatesigningrequests -o json')).items).toEqual([]);
  });

  const drills = 3 * Math.max(2, scaled(10));
  test(`${drills} drills in a row on one cluster leave no more objects or files than the first three`, async () => {
    const laps = [];
    for (let lap = 0; lap < drills / 3; lap += 1) {
      const began = performance.now();
      for (const id of ['mutating-policy', 'dropped-packets', 'label-typo']) {
        await start(id, lap);
        await must('solve --yes');
      }
      const seconds = Math.round((performance.now() - began) / 1000);
      const kinds = 'kubectl api-resources --verbs list,delete -o name | grep -v events | paste -sd,';
      const objects = Number(await type(`kubectl get $(${kinds}) -A -o name 2>/dev/null | wc -l`));
      // etcd keeps its own history, and compacts it every five minutes. du fails if a file goes meanwhile.
      const megabytes = Number.parseInt(await onNode('du -smx --exclude etcd /var 2>/dev/null || true'), 10);
      laps.push({ cluster: await engine('inspect', '--format', '{{.Id}}', node), objects, megabytes, seconds });
    }
    console.log(
      laps.map(({ objects, megabytes, seconds }) => `${objects} objects, ${megabytes} MiB, ${seconds} s`).join('\n'),
    );
    expect(new Set(laps.map(({ cluster, objects }) => `${cluster} ${objects}`)).size).toBe(1);
    expect(laps.at(-1).megabytes - laps[0].megabytes).toBeLessThan(15);
  }, 1_800_000);
});
