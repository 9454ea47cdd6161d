// Namespaces as users have them, beside a running drill that gives the cluster and an image with Node.
import { expect } from 'vitest';
import { cli, must, start, type } from './cluster.ts';
import { keyPair, serversSource } from './servers.ts';

export const object = (type, name, fields = {}, metadata = {}) => {
  const [kind, apiVersion = 'v1'] = type.split(' ');
  return { apiVersion, kind, metadata: { name, ...metadata }, ...fields };
};

/** A port is a kind of server, which is also its name in the pod, or the fields of a ServicePort. */
export const service = (name, app, ports, spec = {}, metadata = {}) =>
  object(
    'Service',
    name,
    { spec: { selector: app && { app }, ports: [ports].flat().map((port) => ({ port: 80, ...port })), ...spec } },
    metadata,
  );

export async function stagingCluster() {
  const [{ kubeconfig, probeImage }, pair] = await Promise.all([start('label-typo'), keyPair()]);
  const flags = ['--kubeconfig', kubeconfig, '--context', 'faultdrill', '--probe-image', probeImage];

  /** `servers` has the kind of server for each port. */
  const container = (servers, fields = {}) => {
    const program = `const servers = (${serversSource})(require, ${JSON.stringify(pair)});
      for (const [port, kind] of Object.entries(${JSON.stringify(servers)})) servers[kind]().listen(+port);
      require('dgram').createSocket('udp4').bind(8125);
      require('net').createServer().listen(7000);
      process.on('SIGTERM', () => process.exit());`;
    const readinessProbe = { tcpSocket: { port: 7000 }, periodSeconds: 1, timeoutSeconds: 5 };
    return { name: 'app', image: probeImage, command: ['/nodejs/bin/node', '-e', program], readinessProbe, ...fields };
  };
  return {
    ...{ kubeconfig, probeImage, pair, flags, container },
    pod: (name, servers, fields = {}, spec = {}) =>
      object(
        'Pod',
        name,
        { spec: { containers: [container(servers, fields)], ...spec } },
        { labels: { app: name.replace(/-\d$/, '') } },
      ),
    deployment(name, replicas, servers, fields = {}) {
      const template = { metadata: { labels: { app: name } }, spec: { containers: [container(servers, fields)] } };
      return object('Deployment apps/v1', name, {
        spec: { replicas, selector: { matchLabels: { app: name } }, template },
      });
    },
    /** It waits for the pods, except those whose name begins with "stuck". */
    async deploy(namespace, items) {
      await type(
        `kubectl create namespace ${namespace}; kubectl -n ${namespace} wait --for create serviceaccount/default`,
      );
      await must(`kubectl -- -n ${namespace} create -f -`, {
        input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
      });
      const named = (kind) =>
        items
          .filter((each) => each.kind === kind && !each.metadata.name.startsWith('stuck'))
          .map(({ metadata }) => metadata.name);
      const waits = [
        ...named('Deployment').map((name) => `rollout status deployment/${name}`),
        ...(named('Pod').length > 0 ? [`wait --for condition=Ready pod ${named('Pod').join(' ')}`] : []),
      ];
      await type(waits.map((command) => `kubectl -n ${namespace} ${command} --timeout 120s`).join('\n'));
    },
    /** Returns each Service's report by its name, and the cause or status of each. */
    async check(...args) {
      const { stdout, exitCode, all } = await cli(['check', ...args, '--json', ...flags]);
      expect(stdout, all).toContain('services');
      const { services } = JSON.parse(stdout);
      const results = Object.fromEntries(services.map(({ name, cause, status }) => [name, cause ?? status]));
      return { exitCode, all, results, by: Object.fromEntries(services.map((each) => [each.name, each])) };
    },
  };
}
