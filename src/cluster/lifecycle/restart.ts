import { scaled } from '../../util/deadline.ts';
import { pollPatiently, waitFor } from '../../util/poll.ts';
import { type Cluster, nodeShell } from '../cluster.ts';
import { engine } from '../engine.ts';
import { whySystemIsNotReady } from '../health.ts';
import { disableIcmpRateLimit } from './boot.ts';

/**
 * Restarts a node's container, which is how a kind node reboots. It returns true when the cluster works again, or
 * false if the kubelet does not start.
 */
export async function restartNode({ directory, tools, kube }: Cluster, name: string): Promise<boolean> {
  const node = nodeShell(directory, tools, name);
  const addressOf = () => node("ip -4 -o address show eth0 | sed -E 's#.* inet ([0-9.]+)/.*#\\1#'");
  const [address, stoppedAt] = [await addressOf(), Math.floor(Date.now() / 1000) * 1000];
  await engine(tools, ['restart', '-t', '0', name]);
  const hasBooted = () => node("systemctl is-system-running | grep -Eq 'running|degraded'").then(() => undefined);
  await waitFor('the node to boot', hasBooted, 120);
  // A real node keeps its address, but the engine may give the container another one.
  if ((await addressOf()) !== address) await node(`ip address add ${address}/32 dev lo`);
  await node(disableIcmpRateLimit);

  const isActive = async () => (await node('systemctl is-active kubelet || true')) === 'active';
  if (!(await pollPatiently(isActive, Boolean, { seconds: scaled(10) }))) return false;
  // The API server first shows the pods as they were before the restart.
  const stalePod = async () =>
    (await kube.in('kube-system').list('Pod')).find(
      ({ spec, status }) =>
        spec.nodeName === name &&
        status?.containerStatuses?.some(({ state }) => !(Date.parse(state?.running?.startedAt ?? '') >= stoppedAt)),
    );
  const obstacle = async () => {
    const stale = await stalePod();
    return stale ? `${stale.metadata.name} has not started again` : whySystemIsNotReady(kube);
  };
  await waitFor('the cluster to work after the restart', obstacle, 180);
  return true;
}
