import { toYaml } from '../../src/api/yaml.ts';

const labels = { app: 'web' };

/** The files of an app whose container has one port, and whose Service may send to another. */
export function appFiles(containerPort, targetPort, container = { image: 'web' }) {
  const template = {
    metadata: { labels },
    spec: { containers: [{ name: 'web', ports: [{ containerPort }], ...container }] },
  };
  const metadata = { name: 'web' };
  return {
    'deployment.yaml': toYaml({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { selector: { matchLabels: { ...labels } }, template },
    }),
    'service.yaml': toYaml({
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: labels, ports: [{ port: 80, targetPort }] },
    }),
  };
}
