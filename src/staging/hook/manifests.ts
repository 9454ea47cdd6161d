// The objects that run `check` inside the cluster after a deploy.
import { readFileSync } from 'node:fs';
import { brotliCompressSync } from 'node:zlib';
import type { KubeObject } from '../../kube/objects.ts';
import { nodePath, restricted } from '../../probe/agent.ts';
import { jobOf, runLabel } from '../../probe/job.ts';
import { usualPlacement, withOverrides } from '../../probe/placement.ts';
import { secretsFor } from '../check/credentials.ts';
import type { CheckOptions } from '../check/options.ts';
import type { NamedService } from '../targets.ts';

export interface HookInput {
  /** The namespace is the one that the Job runs in. */
  targets: Omit<NamedService, 'namespace'>[];
  options: CheckOptions;
}

const name = 'faultdrill-check';

/** The pod sends the requests itself, so it only has to read. */
const rules = Object.entries({
  '': ['services', 'pods', 'events'],
  'discovery.k8s.io': ['endpointslices'],
  'networking.k8s.io': ['ingresses', 'networkpolicies'],
  'gateway.networking.k8s.io': ['httproutes', 'grpcroutes', 'tcproutes', 'tlsroutes', 'gateways'],
  apps: ['deployments', 'statefulsets', 'daemonsets'],
  batch: ['cronjobs'],
  'argoproj.io': ['rollouts'],
}).map(([group, resources]) => ({ apiGroups: [group], resources, verbs: ['get', 'list'] }));

/**
 * Argo CD reads Helm's annotations as PostSync hooks. Its own annotation is left out, because with one of those it would
 * ignore the chart's other Helm hooks. A Job that fails stays, so that its log can be read.
 */
const metadataAt = (weight: number) => ({
  name,
  labels: { 'app.kubernetes.io/name': name },
  annotations: {
    'helm.sh/hook': 'post-install,post-upgrade',
    'helm.sh/hook-weight': String(weight),
    'helm.sh/hook-delete-policy': 'before-hook-creation,hook-succeeded',
  },
});

const start =
  "import('data:text/javascript;base64,' + zlib.brotliDecompressSync(fs.readFileSync('/faultdrill/check.br')).toString('base64'))";

export function hookObjects(input: HookInput, image: string): KubeObject[] {
  const { wait = 0, config = {} } = input.options;
  const program = readFileSync(new URL('dist/hook.mjs', import.meta.resolve('faultdrill/package.json')));
  const ofServices = Object.values(config.services ?? {}).flatMap((each) => [each, ...Object.values(each.ports ?? {})]);
  const questions = [...ofServices, ...(config.checks ?? [])];
  const container = {
    name: 'check',
    image,
    imagePullPolicy: 'IfNotPresent',
    command: ['node', '--eval', start],
    env: [nodePath, { name: 'UV_THREADPOOL_SIZE', value: '32' }],
    securityContext: restricted,
  };
  const job = jobOf({
    ...{ name, runId: 'hook', container, seconds: wait + 300, serviceAccountName: name },
    placement: withOverrides(
      { ...usualPlacement, resources: { ...usualPlacement.resources, limits: { cpu: '500m', memory: '256Mi' } } },
      config.probe,
    ),
    secrets: secretsFor(questions),
  });
  const { template } = job.spec;
  template.metadata = {
    labels: { 'app.kubernetes.io/name': name, [runLabel]: 'hook' },
    // Without this, Linkerd's proxy refuses the order to exit.
    annotations: { 'config.linkerd.io/proxy-admin-shutdown': 'enabled', ...template.metadata?.annotations },
  };
  template.spec.volumes = [...(template.spec.volumes ?? []), { name: 'program', configMap: { name } }];
  for (const each of template.spec.containers)
    each.volumeMounts = [...(each.volumeMounts ?? []), { name: 'program', mountPath: '/faultdrill' }];

  const [metadata, rbac] = [metadataAt(99), 'rbac.authorization.k8s.io'];
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    { apiVersion: `${rbac}/v1`, kind: 'Role', metadata, rules },
    {
      apiVersion: `${rbac}/v1`,
      kind: 'RoleBinding',
      metadata,
      roleRef: { apiGroup: rbac, kind: 'Role', name },
      subjects: [{ kind: 'ServiceAccount', name }],
    },
    { ...job, metadata: metadataAt(100), spec: { ...job.spec, ttlSecondsAfterFinished: 86_400 } },
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata,
      data: { 'input.json': JSON.stringify(input, null, 2) },
      binaryData: { 'check.br': brotliCompressSync(program).toString('base64') },
    },
  ];
}
