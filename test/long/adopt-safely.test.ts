import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { openEnvironment } from '../../src/environment/open.ts';
import { teamApp } from '../support/adopted.ts';
import { scratch } from '../support/cli.ts';
import { cli, directory, engine, home, must, onCluster, type, verdict } from '../support/cluster.ts';
import { decoded, secret } from '../support/secrets.ts';
import { keyPair } from '../support/servers.ts';
import { teamImage } from '../support/team-images.ts';

const image = 'images.example.test/node:1.0';
const node = (program) => ({
  name: 'app',
  image,
  command: ['/nodejs/bin/node', '--eval', `${program}; process.on('SIGTERM', () => process.exit())`],
});

const web = (container) => [
  {
    ...{ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' } },
    spec: {
      selector: { matchLabels: { app: 'web' } },
      template: { metadata: { labels: { app: 'web' } }, spec: { containers: [container] } },
    },
  },
  {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'web' },
    spec: { selector: { app: 'web' }, ports: [{ port: 8080 }] },
  },
];

const job = (name, program, spec = {}) => ({
  ...{ apiVersion: 'batch/v1', kind: 'Job', metadata: { name } },
  spec: { template: { spec: { restartPolicy: 'Never', containers: [node(program)], ...spec } } },
});

const listOf = (items) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

/** What a colleague gets who clones the repository, and all that its files say. */
async function cloned(cwd, name) {
  const clone = scratch();
  const commit = `git init -q; git add ${name}; git -c user.name=a -c user.email=a@example.test commit -qm app; git clone -q . ${clone}`;
  await execa('sh', ['-ec', commit], { cwd });
  return { clone, text: decoded((await execa('git', ['show'], { cwd })).stdout) };
}

onCluster('an adopted app', () => {
  const archives = {};
  beforeAll(async () => {
    const folder = scratch();
    for (const program of ['node', 'postgres']) archives[program] = await teamImage(home, program, folder);
  });
  const adopt = (cwd, name, ...flags) =>
    cli(
      [
        ...`adopt source --name ${name} --drill default --yes --only selector-typo --limit 1 --json`.split(' '),
        '--images',
        archives.node,
        ...flags,
      ],
      { cwd },
    );

  test('gets made-up secrets that agree, and is played from a clone', async () => {
    const { key, cert } = await keyPair();
    const cwd = scratch({
      'source/app.yaml': readFileSync(join(teamApp('vault'), 'app.yaml'), 'utf8'),
      'source/tls.json': JSON.stringify(secret({ 'tls.key': key, 'tls.crt': cert }, 'tls')),
    });
    const { exitCode, all, stdout } = await adopt(cwd, 'vault', '--images', archives.postgres);
    expect([exitCode, all.includes('private.json')], all).toEqual([0, false]);
    const { clone, text } = await cloned(cwd, 'vault');
    expect(text).toContain('Authorization');
    for (const real of ['Canary', 'bookkeeper', key.split('\n')[2]]) expect(text).not.toContain(real);
    await must(['start', JSON.parse(stdout).scenarios[0], '--scenarios', clone]);
    expect(await verdict()).toBe('broken');
    expect(JSON.parse(await must('solve --yes --json')).status).toBe('solved');
  });

  test('keeps a secret that its image knows, in the file that git ignores', async () => {
    const hash = "crypto.createHash('sha1').update(String(headers.authorization)).digest('hex')";
    const known = createHash('sha1').update('Bearer CanaryToken0815x').digest('hex');
    const server = node(
      `http.createServer(({ headers }, out) => ${hash} === '${known}' ? out.end() : process.exit(1)).listen(8080)`,
    );
    const httpGet = { port: 8080, httpHeaders: [{ name: 'Authorization', value: 'Bearer CanaryToken0815x' }] };
    const cwd = scratch({
      'source/app.json': listOf(web({ ...server, readinessProbe: { httpGet, periodSeconds: 1 } })),
    });
    const { exitCode, all, stdout } = await adopt(cwd, 'known');
    expect([exitCode, all]).toEqual([0, expect.stringContaining('does not work with made-up secrets')]);
    const { clone, text } = await cloned(cwd, 'known');
    expect(text).not.toContain('Canary');
    const start = ['start', JSON.parse(stdout).scenarios[0], '--scenarios'];
    expect((await cli([...start, clone])).stderr).toContain('private.json does not have it');
    await must([...start, cwd]);
    expect(await verdict()).toBe('broken');
  });

  test('reaches a database beside the cluster only with --allow-network', async () => {
    await must('setup --yes');
    await engine('load', '--input', archives.node);
    const name = `faultdrill-${home.id}-staging`;
    const server = "net.createServer((socket) => { console.log('connected'); socket.destroy(); }).listen(5432)";
    await engine(
      'run',
      '--detach',
      '--name',
      name,
      '--network',
      'kind',
      '--entrypoint',
      '/nodejs/bin/node',
      image,
      '--eval',
      server,
    );
    onTestFinished(() => engine('rm', '--force', name));
    const address = await engine('inspect', '--format', '{{.NetworkSettings.Networks.kind.IPAddress}}', name);
    const connections = async () => (await engine('logs', name)).split('connected').length - 1;
    const connect = (host) => `net.connect(5432, '${host}').on('error', () => {})`;
    const cwd = scratch({
      'source/app.json': listOf([
        ...web(node(`${connect(address)}; http.createServer((_, out) => out.end()).listen(8080)`)),
        job('migrate', connect(address)),
        job('by-name', connect('db.staging.example.test')),
        job('on-the-node', `${connect(address)}; ${connect(name)}`, { hostNetwork: true }),
      ]),
    });
    const { stdout, stderr } = await adopt(cwd, 'loud');
    const { scenarios, blocked } = JSON.parse(stdout);
    expect(blocked, stderr).toEqual(
      expect.arrayContaining([
        ...['Deployment/web', 'Job/migrate', 'Job/on-the-node'].map((each) => ({
          workload: `loud/${each}`,
          address: `${address}:5432`,
        })),
        { workload: 'loud/Job/by-name', address: 'db.staging.example.test' },
      ]),
    );
    expect(stderr).toContain(`loud/Job/migrate tried to reach ${address}:5432`);

    // A drill, its reset and a reboot of its node are as closed as the adoption.
    await must(['start', scenarios[0], '--scenarios', cwd]);
    await must('reset');
    expect(await (await openEnvironment(directory)).restartNode()).toBe(true);
    await type('kubectl rollout restart deployment/web; kubectl rollout status deployment/web --timeout 120s');
    expect(await connections()).toBe(0);

    expect(JSON.parse((await adopt(cwd, 'loud', '--allow-network')).stdout).blocked).toEqual([]);
    expect(await connections()).toBeGreaterThanOrEqual(3);
  });
});
