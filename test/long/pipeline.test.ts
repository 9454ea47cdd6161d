// The ways to run `check` and `lint` in a pipeline, with real Helm and kustomize.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { execa } from 'execa';
import { beforeAll, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { parseYaml } from '../../src/api/yaml.ts';
import { helmEnv } from '../../src/cluster/helm.ts';
import { chooseSupply } from '../../src/cluster/supplies/choose.ts';
import { silent } from '../../src/util/progress.ts';
import { root, scratch } from '../support/cli.ts';
import { cli, directory, home, must, onCluster, type } from '../support/cluster.ts';
import { appFiles } from '../support/manifests.ts';
import { service, stagingCluster } from '../support/namespaces.ts';
import { secret } from '../support/secrets.ts';

onCluster('in a pipeline', () => {
  let cluster;
  let helm;
  let cwd;
  beforeAll(async () => {
    cluster = await stagingCluster();
    helm = await (await (await chooseSupply(home)).prepare(home, silent)).helm('machine');
    const readinessProbe = { tcpSocket: { port: 8080 }, periodSeconds: 1 };
    const files = appFiles(8080, 1234, cluster.container({ 8080: 'http' }, { readinessProbe }));
    const patch = {
      target: { kind: 'Service' },
      patch: '[{"op": "replace", "path": "/spec/ports/0/targetPort", "value": 8080}]',
    };
    cwd = scratch({
      'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0',
      'chart/values.yaml': 'port: 8080',
      'chart/templates/deployment.yaml': files['deployment.yaml'].replaceAll('{{', '{ {'),
      'chart/templates/service.yaml': files['service.yaml'].replace('1234', '{{ .Values.port }}'),
      'base/app.yaml': Object.values(files).join('---\n'),
      'base/kustomization.yaml': 'resources: [app.yaml]',
      'good/kustomization.yaml': JSON.stringify({ resources: ['../base'], patches: [patch] }),
      'bad/kustomization.yaml': 'resources: [../base]',
    });
  });

  test('lint renders each overlay and chart of a repository', async () => {
    const env = { PATH: `${dirname(helm)}:${process.env.PATH}` };
    const lint = async (...args) => JSON.parse((await cli(['lint', '--json', ...args], { cwd, env })).stdout).findings;
    expect(await lint('.')).toMatchObject([{ file: 'bad/kustomization.yaml', rule: 'target-port-undeclared' }]);
    const [{ file, line }] = await lint('chart', '--set', 'port=81');
    expect(readFileSync(join(cwd, file), 'utf8').split('\n')[line - 1]).toContain('.Values.port');
  });

  test("a credential reaches its Service, and is in no pod's spec and in no file of a chart", async () => {
    await cluster.deploy('keyed', [
      cluster.pod('payments', { 8080: 'needs-key' }),
      service('payments', 'payments', { name: 'http', targetPort: 8080 }),
      secret({ token: 'Zq7canary9Y\n' }),
    ]);
    const configWith = (value) =>
      join(scratch({ 'a.yaml': `services: {payments: {headers: {X-Key: ${value}}}}` }), 'a.yaml');
    const check = async (value) => (await cluster.check('keyed/payments', '--config', configWith(value))).by.payments;
    const jobs = cli('kubectl -- -n keyed get jobs --watch -o json');
    expect((await check('Zq7canary9Y')).status).toBe('pass');
    expect((await check('{secretKeyRef: {name: login, key: token}, prefix: Bearer}')).status).toBe('pass');
    expect(await check('{secretKeyRef: {name: login, key: other}}')).toMatchObject({
      status: 'unknown',
      message: expect.stringContaining('no Secret login with the key other'),
    });
    jobs.kill();
    const { stdout } = await jobs;
    const inputs = [...stdout.matchAll(/"H4sI[^"]+/g)].map(([text]) =>
      gunzipSync(Buffer.from(text.slice(1), 'base64')),
    );
    expect(inputs.join()).toContain('secretKeyRef');
    expect([stdout, ...inputs].join()).not.toContain('canary');
    await expect.poll(() => type('kubectl -n keyed get secrets -o name'), { timeout: 30_000 }).toBe('secret/login');

    const chart = scratch({ 'Chart.yaml': 'apiVersion: v2\nname: hook\nversion: 1.0.0', 'templates/.keep': '' });
    const hook = (config) =>
      cli(['hook', '--probe-image', cluster.probeImage, '--config', config, '-o', join(chart, 'templates/a.yaml')]);
    const withHelm = (...args) =>
      execa(helm, [...args, 'hook', chart, '-n', 'keyed'], {
        env: { ...helmEnv(directory), KUBECONFIG: cluster.kubeconfig },
      });
    await hook(join(root, 'test/fixtures/secrets/hook-annotations-config.yaml'));
    const job = parseYaml((await withHelm('template')).stdout).find(({ kind }) => kind === 'Job');
    expect(job.spec.template.metadata.annotations.other).toBe('rel={{ .Release.Name }}');
    const [create] = /kubectl create secret .*/.exec((await hook(configWith('Zq7canary9Y'))).stderr);
    await type(`${create.replace('VALUE', 'abc')} -n keyed`);
    expect((await withHelm('install')).stdout).toContain('STATUS: deployed');
  });

  test("the hook's Job ends behind the sidecar of a mesh", async () => {
    const args = ['hook', '--wait', '1', '--probe-image', cluster.probeImage, '--json'];
    const list = JSON.parse(await must(args));
    const { metadata, spec } = list.items.find(({ kind }) => kind === 'Job').spec.template;
    // Each stands in for a proxy that is injected as an ordinary container, and exits only when it is told to.
    const proxy = (name, port, path) => {
      const program = `http.createServer(({ method, url }, out) => out.end(() => method + url === 'POST${path}' && process.exit())).listen(${port}, '127.0.0.1')`;
      return { name, image: cluster.probeImage, command: ['/nodejs/bin/node', '--eval', program] };
    };
    spec.containers.unshift(proxy('istio-proxy', 15020, '/quitquitquit'), proxy('linkerd-proxy', 4191, '/shutdown'));
    expect(metadata.annotations['config.linkerd.io/proxy-admin-shutdown']).toBe('enabled');
    await type('kubectl create namespace meshed');
    await must('kubectl -- -n meshed create -f -', { input: JSON.stringify(list) });
    const conditions = () => type("kubectl -n meshed get job faultdrill-check -o jsonpath='{..conditions[*].type}'");
    await vi.waitFor(async () => expect(await conditions()).toMatch(/Complete|Failed/), { timeout: 60_000 });
  });

  test('the hook fails a Helm release that breaks a Service, and so does the GitHub Action', async () => {
    await must([
      'hook',
      '--wait',
      '15',
      '--probe-image',
      cluster.probeImage,
      '-o',
      join(cwd, 'chart/templates/check.yaml'),
    ]);
    await type(
      'kubectl create namespace released; kubectl label namespace released pod-security.kubernetes.io/warn=restricted',
    );
    const env = { ...helmEnv(directory), KUBECONFIG: cluster.kubeconfig };
    const release = (port) =>
      execa(helm, ['upgrade', '--install', 'web', 'chart', '-n', 'released', '--wait', '--set', `port=${port}`], {
        cwd,
        env,
        reject: false,
        all: true,
      });
    const action = async () => {
      const { inputs, runs } = parse(readFileSync(join(root, 'action.yml'), 'utf8'));
      const given = { services: 'released/web\n', wait: '0', 'probe-image': cluster.probeImage };
      const step = runs.steps.at(-1);
      const values = Object.entries(step.env).map(([key, text]) => {
        const [, input] = /inputs\.([\w-]+)/.exec(text);
        return [key, given[input] ?? inputs[input].default ?? ''];
      });
      const summary = join(cwd, 'summary');
      writeFileSync(summary, '');
      const variables = {
        ...env,
        ...Object.fromEntries(values),
        GITHUB_ACTION_PATH: root,
        GITHUB_STEP_SUMMARY: summary,
      };
      const { exitCode } = await execa('bash', ['-eo', 'pipefail', '-c', step.run], { env: variables, reject: false });
      return [exitCode, readFileSync(summary, 'utf8')];
    };

    const good = await release(8080);
    expect(good.exitCode, good.all).toBe(0);
    expect(await type('kubectl -n released get jobs,roles -o name')).toBe('');
    expect(await action()).toEqual([0, expect.stringContaining('1 passed')]);
    expect((await release(8081)).all).toContain('post-upgrade hooks failed');
    expect(await type('kubectl -n released logs job/faultdrill-check')).toContain('released/web: port-mismatch');
    expect(await action()).toEqual([1, expect.stringContaining('port-mismatch')]);
  });
});
