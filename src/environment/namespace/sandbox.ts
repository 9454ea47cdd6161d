import { whyNotStarting } from '../../probe/agent.ts';
import { waitFor } from '../../util/poll.ts';
import { type Sandbox, type SandboxContainer, sandboxHome } from '../sandbox.ts';
import { terminalLabel } from './isolation.ts';
import { systemNamespaceOf, type TeamNamespace } from './record.ts';
import type { AdminClient } from './shared-cluster.ts';

const notStarted = 'it has not started';

/** A pod in the system namespace, where the team cannot see or delete it. Its only rights are those of the team's token. */
export function podSandbox(teamNamespace: TeamNamespace, { access, kube: cluster }: AdminClient): Sandbox {
  const [namespace, name] = [systemNamespaceOf(teamNamespace), teamNamespace.namespace];
  const kube = cluster.in(namespace);
  const names = ['players', 'sidecar'];
  const containers = names.map((container) => ({
    name: container,
    image: teamNamespace.images.terminal,
    command: ['bash', '-c', 'while :; do sleep 3600 & wait; done'],
    env: Object.entries({ HOME: sandboxHome, LANG: 'C.UTF-8' }).map(([key, value]) => ({ name: key, value })),
    volumeMounts: [{ name: container, mountPath: sandboxHome }],
    resources: {
      requests: { cpu: '5m', memory: '16Mi' },
      limits: { cpu: '1', memory: '512Mi', 'ephemeral-storage': '1Gi' },
    },
    securityContext: {
      runAsUser: 1000,
      runAsGroup: 1000,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
    },
  }));
  const spec = {
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: 0,
    containers,
    volumes: names.map((volume) => ({ name: volume, emptyDir: {} })),
  };
  const metadata = { name, labels: { [terminalLabel]: name } };
  const obstacle = async () => {
    const pod = await kube.get('Pod', name);
    if (!pod) await kube.create({ apiVersion: 'v1', kind: 'Pod', metadata, spec });
    else if (pod.status?.phase === 'Failed') {
      await kube.remove('Pod', name);
      return notStarted;
    }
    const statuses = pod?.status?.containerStatuses ?? [];
    const waiting = statuses.find(({ state }) => !state?.running);
    return statuses.length > 0 && !waiting ? undefined : (whyNotStarting(waiting) ?? notStarted);
  };
  // Pulling a large image takes minutes. A pull that fails gets only the time for the kubelet's first two retries.
  const ensure = async () => {
    const goal = "the team's terminal";
    const isPulling = async () => ((await obstacle()) === notStarted ? notStarted : undefined);
    await waitFor(goal, isPulling, 300, 500);
    await waitFor(goal, obstacle, 40, 500);
  };
  const containerAt = (container: string): SandboxContainer => ({
    open: async (command, size) =>
      (await import('../../kube/streams.ts')).execInPod(access.config, { namespace, name, container }, command, size),
  });
  return {
    players: containerAt('players'),
    sidecar: containerAt('sidecar'),
    ensure,
    remove: () => kube.remove('Pod', name),
    async apiServer() {
      const authority = (await kube.get('ConfigMap', 'kube-root-ca.crt'))?.data?.['ca.crt'] ?? '';
      return { server: 'https://kubernetes.default.svc', 'certificate-authority-data': btoa(authority) };
    },
  };
}
