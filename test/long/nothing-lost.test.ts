import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { differences, readNodeFacts } from '../../src/cluster/baseline/node.ts';
import { nodeShell } from '../../src/cluster/cluster.ts';
import { main, scratch } from '../support/cli.ts';
import {
  cli,
  directory,
  env,
  must,
  onCluster,
  onNode,
  report,
  share,
  start,
  tools,
  type,
  untilPrinted,
  verdict,
} from '../support/cluster.ts';
import { fix } from '../support/label-typo.ts';
import { openTmux } from '../support/tmux.ts';

const prove = 'prove label-typo --share 0 --drill default';

onCluster("a player's work", () => {
  afterAll(() => cli('exam end'));

  test('`prove` asks before it ends a drill and keeps its notes, and an `adopt` that fails leaves it whole', async () => {
    await start('label-typo');
    await type(`echo 'my notes' >${directory.path}/workspace/notes.txt`);
    expect(await cli(prove)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('is being played') });
    const mistake = await cli('adopt app.yaml --name app --drill default --yes', { cwd: scratch({ 'app.yaml': '[' }) });
    expect(mistake).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('app.yaml') });
    expect(readdirSync(join(directory.path, 'workspace'))).toContain('notes.txt');
    expect(await verdict()).toBe('broken');
    const { exitCode, stderr } = await cli(`${prove} --yes`);
    const folder = /is now in\s+(\S+)/.exec(stderr)[1];
    expect([exitCode, readFileSync(join(folder, 'notes.txt'), 'utf8')]).toEqual([0, 'my notes\n']);
    await must('down');
    expect(readdirSync(folder)).toContain('notes.txt');
  });

  test('Ctrl-C in the menu leaves a drill that was reset, or changed, after it was solved', async () => {
    const { send } = await openTmux(scratch(), env);
    await start('label-typo');
    for (const goOn of [() => must('reset'), () => type('kubectl scale deployment catalog --replicas 3')]) {
      await fix();
      expect(await verdict()).toBe('solved');
      await goOn();
      await send([`clear; ${process.execPath} ${main} play; echo "ended $?"`, 'Enter'], /^(?!.*ended).*Continue: /s);
      // A drill that is deployed ahead has ended the last one by now.
      await pause(3000);
      await send(['C-c'], /ended 0/);
      expect(JSON.parse(await must('status --json')).scenario).toBe('label-typo');
    }
    expect(await type('kubectl get deployment catalog -o jsonpath={.spec.replicas}')).toBe('3');
  });

  test.each(share(['reset', 'exam']))(
    'after Ctrl-C in `exam next` and then `%s`, the question has its clock',
    async (command) => {
      const cwd = scratch({ 'course.yaml': 'name: Selectors\npassMark: 50\nsteps: [label-typo]\n' });
      await must('exam --course course.yaml --count 2 --minutes 30', { cwd });
      for (const other of [`${prove} --yes`, 'adopt course.yaml --name app --drill default --yes'])
        expect((await cli(other, { cwd })).stderr).toContain('An exam is running');
      const next = cli('exam next');
      await untilPrinted(next, /Deploying the app/);
      next.kill('SIGINT');
      await next;
      expect((await cli('verify')).stderr).toContain('`faultdrill exam`');
      await must(command);
      await fix();
      const secondsLeft = async () => JSON.parse(await must('exam status --json')).secondsLeft;
      await expect.poll(secondsLeft, { timeout: 10_000 }).toBeLessThan(await secondsLeft());
      await must('exam');
      expect(await verdict()).toBe('solved');
      expect(JSON.parse(await must('exam end --json'))).toMatchObject({ solved: 1, count: 2 });
    },
  );
});

/** The interface of a pod that no reset replaces. */
const kept = '$(ip -o link | grep -o "veth[0-9a-f]*" | head -n 1)';
const changes = [
  'echo 9 >/proc/sys/net/ipv4/tcp_syn_retries',
  'echo 0 >/proc/sys/net/ipv6/conf/eth0/accept_ra_defrtr',
  `echo 1 >/proc/sys/net/ipv4/conf/${kept}/log_martians`,
  'tc qdisc add dev eth0 root pfifo limit 5',
  `tc qdisc add dev ${kept} root pfifo limit 5`,
  'ip link set eth0 mtu 1300',
  `ip link set ${kept} mtu 1300`,
  'ip6tables -A INPUT -p tcp --dport 9 -j DROP',
  "nft add chain ip filter mine '{ type filter hook input priority 5; }'; nft add rule ip filter mine tcp dport '{ 9, 19 }' drop",
  'ip address add 192.0.2.7/32 dev lo',
  'ip route add blackhole 192.0.2.0/24 table 7',
  'ip -6 route add blackhole 2001:db8::/64',
  'ip neighbour add 192.0.2.8 lladdr 02:00:00:00:00:01 dev eth0',
  'ethtool -K eth0 tx off',
  'hostname other',
  'mount --bind /etc/site /etc/site',
];

onCluster("the node's network", () => {
  const readFacts = () => readNodeFacts(nodeShell(directory, tools()));

  test('each kind of change shows, and none survives a reset', async () => {
    await start('label-typo');
    const changed = [];
    for (const change of changes) {
      const before = await readFacts();
      await onNode(change);
      const found = differences(before, await readFacts());
      expect(found, change).not.toEqual([]);
      changed.push(...found.map((fact) => [fact, before[fact]]));
    }
    await must('reset');
    const now = await readFacts();
    // The interfaces of the new node's pods have other names.
    const firstValues = [...new Map(changed.toReversed())].filter(([fact]) => !fact.includes('@if'));
    expect(firstValues.filter(([fact, value]) => now[fact] !== value)).toEqual([]);
  });

  test('a drill is not solved while its address does not answer, and the next drill is clean', async () => {
    await start('label-typo');
    await fix();
    await onNode('echo 1 >/proc/sys/net/ipv4/conf/eth0/log_martians');
    expect((await report()).checks.filter(({ status }) => status !== 'pass')).toMatchObject([
      { id: 'accounted', evidence: expect.stringContaining('log_martians was changed from 0 to 1') },
    ]);
    await onNode('echo 0 >/proc/sys/net/ipv4/conf/eth0/forwarding');
    const { status, checks } = await report();
    expect([status, checks.find(({ id }) => id === 'safe').evidence]).toEqual([
      'workaround',
      expect.stringContaining('not at localhost'),
    ]);
    const { url } = await start('label-typo');
    await fix();
    expect([await verdict(), (await fetch(url, { signal: AbortSignal.timeout(5000) })).status]).toEqual([
      'solved',
      200,
    ]);
  });
});
