// Plays drills as an engineer would, and reads what a mentor would then read.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { entryText } from '../../src/debrief/timeline.ts';
import { mainFile } from '../../src/drill/shell/wrappers.ts';
import { scratch } from '../support/cli.ts';
import { cli, env, home, must, onCluster, share, start, type } from '../support/cluster.ts';
import { soon } from '../support/gameday.ts';
import { step } from '../support/step.ts';
import { openTmux } from '../support/tmux.ts';

const json = async (command) => JSON.parse((await cli(`${command} --json`)).stdout);
const failures = ({ checks }) => checks.filter(({ status }) => status === 'fail');
const select = (selector) =>
  type(
    `k patch service catalog --type json -p '[{"op":"replace","path":"/spec/selector","value":${JSON.stringify(selector)}}]'`,
  );

const plays = {
  async 'label-typo, with restarts, mistakes that are undone, and work on the node'() {
    await start('label-typo');
    await type(`
      k get all; k get service catalog -o name; k get service catalog -o jsonpath={.spec.ports}
      k rollout restart deployment/storefront; k rollout status deployment/storefront
      k scale deployment catalog --replicas 3; k scale deployment catalog --replicas 2
      faultdrill node -- kubectl --kubeconfig /etc/kubernetes/admin.conf -n shop get configmaps </dev/null
      echo 'df -h /var' | faultdrill node`);

    await step('debug runs a command beside a pod that has no shell, and passes its status on', async () => {
      expect(await type('debug deployment/storefront -- ss -tln </dev/null')).toContain(':8080');
      expect((await cli(['debug', 'deployment/storefront', '--', 'sh', '-c', 'exit 7'], { input: '' })).exitCode).toBe(
        7,
      );
      expect((await cli('debug')).exitCode).toBe(2);
    });

    await step('while traffic flows, a hint says so and goes to the cause', async () => {
      await type(
        'k label pods -l app=catalog --overwrite $(k get service catalog -o go-template="{{range \\$k, \\$v := .spec.selector}}{{\\$k}}={{\\$v}}{{end}}")',
      );
      expect((await json('verify')).status).toBe('workaround');
      expect(await json('hint')).toEqual({ stage: 3, text: expect.stringMatching(/^Traffic flows for now/) });
      await type('k delete pods -l app=catalog; k rollout status deployment/catalog');
      expect((await json('verify')).status).toBe('broken');
    });

    await step('with the fault fixed and CoreDNS down, the hint is about CoreDNS, and free', async () => {
      await select({ component: 'catalog' });
      await type(
        'k -n kube-system scale deployment coredns --replicas 0; k -n kube-system wait pods -l k8s-app=kube-dns --for delete',
      );
      expect(await json('hint')).toEqual({ stage: 0, text: expect.stringContaining('coredns') });
      await type(
        'k -n kube-system scale deployment coredns --replicas 1; k -n kube-system rollout status deployment/coredns',
      );
      expect(failures(await json('verify'))).toEqual([]);
    });

    await step('the debrief has the net fix, both outages, and the commands on the node', async () => {
      const { layers, otherChanges, outages, score, timeline } = await json('debrief');
      expect(layers[0].yourFix).toMatchObject([
        { title: 'Service catalog', diff: expect.stringMatching(/^- +component: \w+\n\+ +component: catalog$/m) },
      ]);
      expect([otherChanges, outages.length]).toEqual([[], 2]);
      expect(score.parts.map(({ reason, points }) => [reason, points])).toEqual([
        ['solved', 100],
        ['hints', -10],
      ]);
      const texts = timeline.map(({ text }) => text).join('\n');
      for (const part of ['df -h /var', 'admin.conf -n shop get configmaps', 'configmaps from the node'])
        expect(texts).toContain(part);
      // The first look that showed the selector came after all of those.
      expect(layers[0].culpritSeenSeconds).toBeGreaterThan(timeline.findLast(({ kind }) => kind === 'node').seconds);
    });

    await step('without kube-proxy, the drill is no longer solved', async () => {
      await type('k -n kube-system delete daemonset kube-proxy --cascade=foreground');
      expect(failures(await json('verify'))).toMatchObject([
        { id: 'components', evidence: expect.stringContaining('kube-proxy') },
      ]);
    });
  },

  async 'in a mystery, a pasted password is a workaround, and is printed nowhere'() {
    await must('start mystery --faults 3 --seed 42569');
    const password = await type("k get secret catalog-login -o go-template='{{.data.password | base64decode}}'");
    await type(`k set env deployment/storefront PASSWORD=${password}; faultdrill node -- echo ${password} </dev/null`);
    await cli('solve --yes');
    const report = await json('verify');
    expect([report.status, failures(report).map(({ id }) => id)]).toEqual(['workaround', ['secrets']]);
    const { id } = await json('debrief');
    const printed = await Promise.all(
      ['text', 'md', 'html', 'json'].map((format) => must(`debrief --format ${format}`)),
    );
    for (const text of [...printed, readFileSync(join(home.state, 'history', `${id}.jsonl`), 'utf8')]) {
      expect(text).toContain('(hidden)');
      expect(text).not.toMatch(new RegExp(`${password}|${btoa(password).slice(0, 16)}`));
    }
  },

  async 'in stale-target-port, a revert is a good mitigation, and costs nothing once the drill is solved'() {
    await start('stale-target-port');
    await type("git revert --no-edit ':/^Remove unused proxy'; k apply -f manifests/");
    expect((await cli('verify')).stdout).toMatch(/has\s+to\s+go[\s\S]*^workaround: This is a good mitigation/m);
    await type(`
      git revert --no-edit HEAD
      sed -i 's/targetPort: .*/targetPort: http/' manifests/payments-service.yaml
      git commit -am 'Use the named port'; k apply -f manifests/`);
    expect((await json('verify')).status).toBe('solved');
    const { score, trafficBackSeconds, solvedSeconds, layers } = await json('debrief');
    expect([score.points, layers[0].yourFix.map(({ title }) => title)]).toEqual([100, ['Service payments']]);
    expect(trafficBackSeconds).toBeLessThan(solvedSeconds);
  },

  async 'in a terminal, the first sight of the culprit is that of its value on the screen'() {
    await start('default-deny');
    const { send, screen, close } = await openTmux(scratch(), { ...process.env, ...env });
    const run = (line) => send([`${line}; echo done-${++count}-$?`, 'Enter'], new RegExp(`done-${count}-0`));
    let count = 0;
    await send([`${process.execPath} ${mainFile()} shell`, 'Enter'], /workspace [$#]/);
    await send(['k get networkpolicy allow-to-a', 'Tab'], /allow-to-api/);
    await run(' -o name');
    await run('k get netpol -o json | grep -c matchLabels');
    await run('k get netpol -o json | grep app');
    await run("k exec postgres-0 -- psql -U postgres -c 'SHOW port'");
    await run('k rollout restart deployment/web && k rollout undo deployment/web');
    await run('echo "shell $$ $PPID"');
    const ids = /shell (\d+) (\d+)/.exec(await screen()).slice(1);
    // A window that is closed leaves no process behind.
    await close();
    await soon(() => ids.filter((id) => existsSync(`/proc/${id}/fd/0`)), 20_000).toEqual([]);
    await must('solve --yes');
    const { timeline, layers } = await json('debrief');
    expect(timeline.filter(({ note }) => note?.includes('culprit')).map(entryText)).toEqual([
      expect.stringContaining('$ k get netpol -o json | grep app'),
    ]);
    expect(layers[0].culpritDoubt).toBe(null);
    const texts = timeline.map(({ kind, text }) => `${kind} ${text}`);
    expect(texts).toEqual(
      expect.arrayContaining(["pod postgres-0: psql -U postgres -c 'SHOW port'", 'change rolled back deployments/web']),
    );
  },

  async 'a fix inside PostgreSQL, and one by Helm, are the fix'() {
    await start('rotated-password');
    await must('solve --yes');
    const text = await must('debrief');
    expect(text).toMatch(
      /Your fix\s+Commands in pod postgres-0.*\s+\$ psql .*ALTER ROLE bookshop PASSWORD .*\(hidden\)/,
    );
    expect(text).not.toContain('on the node');
    await start('helm-pending-upgrade');
    await type('helm rollback bookshop 1');
    expect((await json('verify')).status).toBe('solved');
    expect((await json('debrief')).timeline.filter(({ note }) => note === 'not part of the fix')).toEqual([]);
  },
};

onCluster('verdicts, hints and debriefs', () => {
  test.each(share(Object.entries(plays)))('%s', (_name, play) => play());
});
