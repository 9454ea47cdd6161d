import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { main, scratch } from '../support/cli.ts';
import {
  cli,
  engine,
  env,
  must,
  node,
  onCluster,
  remains,
  start,
  type,
  untilPrinted,
  verdict,
} from '../support/cluster.ts';
import { step } from '../support/step.ts';

const status = async () => JSON.parse(await must('status --json'));
const paymentStatus = async () => (await fetch(`${(await status()).url}/pay`)).status;

// These tests share one drill, so they must not change it.
onCluster('a new drill of stale-target-port', () => {
  const config = 'this is no kubeconfig: [';
  const HOME = scratch({ '.kube/config': config });
  const options = { env: { HOME, KUBECONFIG: join(HOME, '.kube/config') } };
  let starts;
  beforeAll(async () => {
    await must('setup --yes');
    await must('down --drill default');
    starts = await Promise.all([0, 1].map(() => cli('start stale-target-port --seed 0 --json', options)));
  });

  test('one of two simultaneous starts is refused, and neither changes ~/.kube', async () => {
    const [winner, loser] = starts.toSorted((a, b) => a.exitCode - b.exitCode);
    expect([winner.exitCode, loser.exitCode], winner.all).toEqual([0, 2]);
    expect(loser.stderr).toContain('Another faultdrill command');
    expect((await cli('kubectl -- get pods', options)).stdout).toContain('payments-');
    expect([readdirSync(join(HOME, '.kube')), readFileSync(join(HOME, '.kube/config'), 'utf8')]).toEqual([
      ['config'],
      config,
    ]);
    expect(await status()).toMatchObject({ scenario: 'stale-target-port', seed: 0, namespace: 'prod', hintsUsed: 0 });
  });

  test('a request from this machine fails', async () => {
    expect(await paymentStatus()).toBe(502);
    expect(await verdict()).toBe('broken');
  });

  test('standard input and exit statuses pass through', async () => {
    expect(await cli(['node', '--', 'sh', '-c', 'cat; exit 7'], { input: 'hello' })).toMatchObject({
      exitCode: 7,
      stdout: 'hello',
    });
    expect((await cli('kubectl -- get pod absent')).exitCode).toBe(1);
  });

  test.each([
    ['bash', '.bashrc', 'export KUBECONFIG=/real/cluster; alias kubectl="echo aliased"'],
    ['zsh', '.zshrc', 'export KUBECONFIG=/real/cluster; kubectl() { echo wrapped }'],
    ['fish', '.config/fish/config.fish', 'set -gx KUBECONFIG /real/cluster'],
  ])('in %s, kubectl, k and completion reach the drill whatever %s exports', async (shell, file, text) => {
    const found = await execa('sh', ['-c', `command -v tmux && command -v ${shell}`], { reject: false });
    if (found.failed && !process.env.CI) return console.error(`SKIPPED: the ${shell} test needs tmux and ${shell}.`);
    const folder = scratch({ [file]: text });
    const tmux = (...args) => execa('tmux', ['-S', join(folder, 'tmux'), ...args], { env: { ...env, HOME: folder } });
    await tmux(
      'new-session',
      '-d',
      '-x',
      '120',
      'env',
      `SHELL=${found.stdout.split('\n')[1]}`,
      process.execPath,
      main,
      'shell',
    );
    const screen = () => expect.poll(async () => (await tmux('capture-pane', '-p')).stdout, { timeout: 20_000 });
    try {
      await screen().toContain('(drill: Payments are down');
      await tmux('send-keys', 'kubectl get services', 'Enter');
      await screen().toContain('payments-internal');
      await tmux('send-keys', 'clear', 'Enter', 'k get service payments-i', 'Tab');
      await screen().toContain('k get service payments-internal');
      await tmux('send-keys', 'Enter');
      await screen().toContain('CLUSTER-IP');
    } finally {
      await tmux('kill-server');
    }
  });

  test('lint fails after the sidecar commit, and passes before it', async () => {
    const before = scratch();
    await type(`git archive $(git rev-parse ':/^Remove unused proxy')~ manifests | tar -xf - -C ${before}`);
    expect((await cli(['lint', before])).exitCode).toBe(0);
    expect(await cli(['lint', (await status()).workspace])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('target-port-undeclared'),
    });
  });
});

onCluster('the life of a drill', () => {
  test('a player tries changes, resets, solves the drill, reads the debrief and starts the next drill', async () => {
    await start('stale-target-port');

    await step('a live patch is a workaround, and reset undoes it and keeps the pods', async () => {
      const pods = () => type('kubectl get pods -o name');
      const before = await pods();
      await type(
        `kubectl patch service payments --type json -p '[{"op":"replace","path":"/spec/ports/0/targetPort","value":9090}]'`,
      );
      expect(await verdict()).toBe('workaround');
      await must('reset');
      expect([await verdict(), await pods()]).toEqual(['broken', before]);
    });

    await step('reset recreates an edited Deployment with its history, and keeps all other pods', async () => {
      const snapshot = () =>
        type(
          'kubectl get pods -l app=checkout -o name; kubectl rollout history deployment/payments; kubectl get deployment payments -o jsonpath={.spec}',
        );
      const before = await snapshot();
      await type('kubectl rollout undo deployment/payments; kubectl scale deployment payments --replicas 1');
      await must('reset');
      expect([await verdict(), await snapshot()]).toEqual(['broken', before]);
    });

    await step('the commands in the fourth hint solve the drill', async () => {
      const hints = [];
      for (let count = 0; count < 4; count += 1) hints.push(JSON.parse(await must('hint --json')));
      expect(hints.map(({ stage }) => stage)).toEqual([1, 2, 3, 4]);
      await type('kubectl create secret generic mine --from-literal password=hunter2hunter2');
      await type(hints[3].text.split('\n\n')[1]);
      expect(await verdict()).toBe('solved');
      expect(await paymentStatus()).toBe(200);
    });

    await step("the debrief lists only the player's changes, and the audit log has no Secret's data", async () => {
      const debrief = JSON.parse(await must('debrief --json'));
      expect(debrief).toMatchObject({
        outcome: 'solved',
        // What the resets undid costs nothing.
        score: { points: 35 },
        unrelatedChanges: [{ resource: 'secrets' }],
      });
      expect(debrief.layers[0].yourChanges).toMatchObject([{ resource: 'services', name: 'payments' }]);
      const audit = await must('node -- cat /var/log/kubernetes/audit.log');
      expect(audit).toContain('"name":"mine"');
      expect(audit).not.toContain(btoa('hunter2hunter2').slice(0, 16));
    });

    await step('the next start removes cluster-wide objects and node files, and keeps the cluster', async () => {
      const before = await engine('inspect', '--format', '{{.Id}}', node);
      await type(`
      kubectl create clusterrole mine --verb get --resource pods
      kubectl create namespace mine
      kubectl -n kube-system patch configmap coredns -p '{"data":{"mine":"1"}}'
      faultdrill node -- touch /etc/mine </dev/null`);
      const started = await cli('start label-typo --seed 0');
      expect(started.exitCode, started.all).toBe(0);
      expect(
        await type(
          'kubectl get clusterroles,namespaces -o name; kubectl -n kube-system get configmap coredns -o yaml; faultdrill node -- ls /etc',
        ),
      ).not.toMatch(/\bmine\b|\bprod\b/);
      expect(await engine('inspect', '--format', '{{.Id}}', node), started.stderr).toBe(before);
    });
  });

  test('an interrupted start, a killed node and down are each handled correctly', async () => {
    await step('after Ctrl-C, verify tells the player to reset, and reset works', async () => {
      const running = cli('start label-typo --seed 1');
      await untilPrinted(running, /Deploying/);
      running.kill('SIGINT');
      await running;
      expect(await cli('verify')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('faultdrill reset') });
      await must('reset');
      expect(await verdict()).toBe('broken');
    });

    await step('with the node killed, the verdict is unknown', async () => {
      await engine('kill', node);
      expect(await verdict()).toBe('unknown');
      expect((await cli('status')).exitCode).toBe(3);
    });

    await step('down leaves nothing', async () => {
      expect(await remains()).not.toEqual([]);
      await must('down');
      expect(await remains()).toEqual([]);
    });
  });
});
