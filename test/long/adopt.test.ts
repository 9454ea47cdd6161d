import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { teamApp } from '../support/adopted.ts';
import { scratch } from '../support/cli.ts';
import { cli, engine, home, must, onCluster, scaled, share, type, untilPrinted, verdict } from '../support/cluster.ts';
import { teamImage } from '../support/team-images.ts';

const apps = [
  {
    name: 'wiki',
    shape: 'plain manifests in two namespaces, with a DaemonSet that runs as root',
    programs: ['nginx', 'node', 'redis'],
    learned: [/body: '<title>Team wiki/, /path: \/health/, /protocol: redis/],
  },
  {
    name: 'ledger',
    shape: 'a Helm chart with a CRD, hooks, PostgreSQL and TLS',
    programs: ['nginx', 'postgres'],
    flags: ['--set', 'replicas=2'],
    learned: [/protocol: https/, /status: \[401\]/, /protocol: postgres/, /service: db-members/],
  },
  {
    name: 'mail',
    shape: 'a kustomization in the namespace default, with no HTTP and images from the engine',
    path: 'production',
    programs: ['node', 'redis'],
    fromEngine: true,
    learned: [/body: '\^220'/, /Not checked: .*8125 uses UDP/],
  },
];

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).map((name) => [
    name,
    statSync(join(folder, name)).isFile() && readFileSync(join(folder, name), 'utf8'),
  ]);

onCluster("a team's own app", () => {
  test('a Job that works for over a minute is waited for', async () => {
    const job = { name: 'migrate', image: 'images.example.test/nginx:1.0', command: ['sleep', '65'] };
    const spec = { template: { spec: { restartPolicy: 'Never', containers: [job] } } };
    const cwd = scratch({
      'source/edge.yaml': readFileSync(join(teamApp('wiki'), 'edge.yaml'), 'utf8').replace(
        /proxy_pass .*?;/,
        'return 200;',
      ),
      'source/job.json': JSON.stringify({ apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'migrate' }, spec }),
    });
    const args = 'adopt source --name slow --drill default --yes --only selector-typo --json'.split(' ');
    const { scenarios } = JSON.parse(await must([...args, '--images', await teamImage(home, 'nginx', cwd)], { cwd }));
    expect(scenarios).toHaveLength(1);
  });

  test.each(share(apps))(
    '$shape',
    { timeout: 1_500_000 },
    async ({ name, path = '', programs, flags = [], fromEngine, learned }) => {
      const cwd = scratch();
      cpSync(teamApp(name), join(cwd, 'source'), { recursive: true });
      const before = filesIn(join(cwd, 'source'));
      const archives = [];
      for (const program of programs) archives.push(await teamImage(home, program, cwd));
      if (fromEngine) await must('setup --yes');
      for (const archive of fromEngine ? archives : []) await engine('load', '--input', archive);
      const images = fromEngine ? [] : archives.flatMap((archive) => ['--images', archive]);
      const limit = Math.max(3, scaled(5));
      const args = [
        'adopt',
        join('source', path),
        '--name',
        name,
        '--drill',
        'default',
        '--yes',
        '--limit',
        `${limit}`,
        '--json',
        ...flags,
      ];

      // The first run is killed after one trial, and the second goes on from there.
      const first = cli([...args, ...images], { cwd });
      expect(await untilPrinted(first, /\[2\//)).toContain('with your rights');
      first.kill('SIGKILL');
      await first;
      const second = await cli(args, { cwd });
      expect(second.exitCode, second.all).toBe(0);
      expect(second.stderr).toContain('Continuing after 1 trial');
      const { scenarios, skipped } = JSON.parse(second.stdout);
      expect(scenarios).toHaveLength(limit);
      expect(skipped).toContainEqual({
        fault: expect.any(String),
        target: expect.any(String),
        reason: expect.stringMatching(/^It needs/),
      });
      expect(filesIn(join(cwd, 'source'))).toEqual(before);
      const settings = readFileSync(join(cwd, name, 'faultdrill.yaml'), 'utf8');
      for (const pattern of learned) expect(settings).toMatch(pattern);

      await must(`start ${name}-mystery --faults 2 --seed 3 --scenarios .`, { cwd });
      expect(await verdict()).toBe('broken');
      expect(JSON.parse(await must('hint --json')).stage).toBe(1);
      expect(JSON.parse(await must('solve --yes --json')).answers).toHaveLength(2);

      // An edit to the checks counts at once, and the guards watch every namespace.
      writeFileSync(join(cwd, name, 'faultdrill.yaml'), settings.replace(/body: .*/, 'body: not what the app says'));
      expect(await verdict()).toBe('broken');
      writeFileSync(join(cwd, name, 'faultdrill.yaml'), settings);
      await type(
        `kubectl get services -A -o custom-columns=:.metadata.namespace --no-headers | grep -v kube-system | grep -v faultdrill | tail -n 1 | xargs -I {} kubectl -n {} create service nodeport open --tcp 80`,
      );
      expect(await verdict()).toBe('workaround');
    },
  );
});
