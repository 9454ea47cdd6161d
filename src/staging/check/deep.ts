import { randomBytes } from 'node:crypto';
import type { Pod } from '../../kube/objects.ts';
import { agentContainer, restricted, resultIn, whyNotStarting } from '../../probe/agent.ts';
import { logOf } from '../../probe/job.ts';
import { userOf } from '../../probe/placement.ts';
import { scaled } from '../../util/deadline.ts';
import { poll } from '../../util/poll.ts';
import { messageOf } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import type { Sockets } from '../../workload/agent/messages.ts';
import type { ClusterConnection } from '../connection.ts';
import type { Refine } from './check.ts';
import { type Diagnosis, failing } from './result.ts';
import { isMeshed } from './snapshot.ts';

/** For --deep. It turns `not-listening` into what the pod's sockets show. */
export const readingSockets =
  (cluster: ClusterConnection, progress: Progress): Refine =>
  async ({ before }, shallow) => {
    const { pod, port } = before.endpoints.find((endpoint) => endpoint.ready && endpoint.pod) ?? {};
    // Behind a mesh's sidecar, a closed port gives a reset or an error status.
    const isHidden = shallow.cause === 'bad-response' && isMeshed(pod);
    const isUnsure = shallow.isUnsure;
    if (!pod || !port || !(shallow.cause === 'not-listening' || isHidden || isUnsure)) return shallow;
    progress.note(
      `Adding an ephemeral container to pod ${pod.metadata.name}. The container exits immediately, but stays in the pod's spec until the pod is replaced.`,
    );
    const sockets = await readSocketTables(cluster, pod, port).catch(messageOf);
    if (typeof sockets === 'string') return { ...shallow, fix: `The pod's sockets could not be read: ${sockets}` };
    const deep = diagnoseSockets(sockets, port, before.port?.protocol ?? 'TCP');
    if (isUnsure) return { ...shallow, message: `${shallow.message} ${deep.message}`, fix: deep.fix };
    return isHidden && deep.cause === 'network-path' ? shallow : deep;
  };

/** Reads a pod's socket tables through an ephemeral container. If that fails, returns the reason as a string. */
async function readSocketTables(
  { api, kube, image }: ClusterConnection,
  pod: Pod,
  port: number,
): Promise<Sockets | string> {
  const { name, namespace = '' } = pod.metadata;
  const container = {
    ...agentContainer(image, 'sockets', { port }),
    // A cluster that assigns user ids accepts the pod's own.
    securityContext: { ...restricted, runAsUser: userOf(pod) || restricted.runAsUser },
    name: `faultdrill-${randomBytes(3).toString('hex')}`,
  };
  const body = { spec: { ephemeralContainers: [container] } };
  await api(`/api/v1/namespaces/${namespace}/pods/${name}/ephemeralcontainers`, {
    method: 'PATCH',
    strategic: true,
    body,
  });
  const readResult = async () => {
    const live = await kube.in(namespace).get('Pod', name);
    const status = live?.status?.ephemeralContainerStatuses?.find((each) => each.name === container.name);
    if (!status?.state?.terminated) return live ? whyNotStarting(status) : 'the pod no longer exists';
    return (
      resultIn<Sockets>(await logOf(api, pod, container.name)) ??
      `the ephemeral container exited with status ${status.state.terminated.exitCode}`
    );
  };
  return (
    (await poll(readResult, Boolean, { seconds: scaled(90) })) ??
    `the ephemeral container did not start in ${scaled(90)} s`
  );
}

export interface Listener {
  port: number;
  protocol: 'TCP' | 'UDP';
  bound: 'any' | 'any6' | 'loopback' | 'one';
}

/** The tables give addresses in hexadecimal, as little-endian 32-bit words. */
export function listenersIn(tables: Sockets['tables']): Listener[] {
  return Object.entries(tables).flatMap(([table, text]) => {
    const protocol = table.startsWith('tcp') ? 'TCP' : 'UDP';
    const rows = [...text.matchAll(/^ *\d+: ([0-9A-F]+):([0-9A-F]{4}) \S+ (\w\w) /gm)].filter(
      (row) => row[3] === (protocol === 'TCP' ? '0A' : '07'),
    );
    return rows.map(([, address = '', port = '']): Listener => {
      const isLoopback = /^(0{16}FFFF0000)?\w{6}7F$|^0{24}01000000$/.test(address);
      return {
        protocol,
        port: Number.parseInt(port, 16),
        bound: isLoopback ? 'loopback' : /^0{32}$/.test(address) ? 'any6' : /^0+$/.test(address) ? 'any' : 'one',
      };
    });
  });
}

/** Explains why a pod refuses connections on `port`, from its listening sockets. */
export function diagnoseSockets({ tables, overIpv4 }: Sockets, port: number, protocol: string): Diagnosis {
  const all = listenersIn(tables);
  const bound = all.filter((each) => each.port === port && each.protocol === protocol).map((each) => each.bound);
  if (bound.length === 0) {
    const otherProtocol = all.find((each) => each.port === port);
    if (otherProtocol)
      return failing(
        'protocol-mismatch',
        'service',
        `The Service sends ${protocol} to ${port}, but the app listens there for ${otherProtocol.protocol}.`,
        `Set the Service port's protocol to ${otherProtocol.protocol}.`,
      );
    const open = [...new Set(all.filter((each) => each.protocol === protocol).map((each) => each.port))];
    if (open.length === 0)
      return failing(
        'not-listening',
        'pods',
        `Nothing in the pod listens on any ${protocol} port.`,
        "Read the app's log, and make its readiness probe use this port.",
      );
    return failing(
      'hidden-port',
      'pods',
      `Nothing in the pod listens on ${port}. The app listens on ${open.join(', ')}.`,
      `Set targetPort and containerPort to ${open.length > 1 ? 'the right one of those' : open[0]}, or make the app listen on ${port}.`,
    );
  }
  if (bound.every((each) => each === 'loopback'))
    return failing(
      'loopback-bind',
      'pods',
      `The app listens on ${port}, but only on loopback, which nothing outside its pod can reach.`,
      'Make the app bind to 0.0.0.0, or [::] for both families.',
    );
  if (bound.every((each) => each === 'any6' || each === 'loopback') && !overIpv4)
    return failing(
      'ipv6-only-bind',
      'pods',
      `The app listens on [::]:${port} for IPv6 only, and the Service sends IPv4.`,
      'Make the app bind to 0.0.0.0, or turn IPV6_V6ONLY off.',
    );
  return failing(
    'network-path',
    'pods',
    `The app does listen on ${port}, so the refusal comes from the network.`,
    'Check for a firewall rule or a NetworkPolicy that rejects connections.',
  );
}
