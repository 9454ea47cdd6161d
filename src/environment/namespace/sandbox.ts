import { whyNotStarting } from '../../probe/agent.ts';
import { waitFor } from '../../util/poll.ts';
import { type Sandbox, sandboxHome } from '../sandbox.ts';
import { systemNamespaceOf, type TeamNamespace } from './record.ts';
import type { AdminClient } from './shared-cluster.ts';

/** A pod in the system namespace, where the team cannot see or delete it. Its only rights are those of the team's kubeconfig. */
export function podSandbox(teamNamespace: TeamNamespace, { access, kube: cluster }: AdminClient): Sandbox {
  const [namespace, name] = [systemNamespaceOf(teamNamespace), teamNamespace.namespace];
  const kube = cluster.in(namespace);
  const container = {
    name,
    image: teamNamespace.images.terminal,
    command: ['bash', '-c', 'while :; do sleep 3600 & wait; done'],
    env: [{ name: 'HOME', value: sandboxHome }],
    volumeMounts: [{ name: 'home', mountPath: sandboxHome }],
    resources: {
      requests: { cpu: '10m', memory: '32Mi' },
      limits: { cpu: '1', memory: '512Mi', 'ephemeral-storage': '1Gi' },
    },
    securityContext: {
      runAsUser: 1000,
      runAsGroup: 1000,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
    },
  };
  const spec = {
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: 0,
    containers: [container],
    volumes: [{ name: 'home', emptyDir: {} }],
  };
  const obstacle = async () => {
    const pod = await kube.get('Pod', name);
    if (!pod) await kube.create({ apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec });
    if (pod?.status?.phase === 'Failed') await kube.remove('Pod', name);
    const [status] = pod?.status?.containerStatuses ?? [];
    return status?.state?.running ? undefined : (whyNotStarting(status) ?? 'it has not started');
  };
  return {
    ensure: () => waitFor("the team's terminal", obstacle, 300, 500),
    open: async (command, size) =>
      (await import('../../kube/streams.ts')).execInPod(access.config, namespace, name, command, size),
    async apiServer() {
      const authority = (await kube.get('ConfigMap', 'kube-root-ca.crt'))?.data?.['ca.crt'] ?? '';
      return { server: 'https://kubernetes.default.svc', 'certificate-authority-data': btoa(authority) };
    },
  };
}
