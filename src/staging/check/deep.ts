import { randomBytes } from 'node:crypto';
import type { Pod } from '../../kube/objects.ts';
import { agentContainer, resultIn, whyNotStarting } from '../../probe/agent.ts';
import { logOf } from '../../probe/job.ts';
import { scaled } from '../../util/deadline.ts';
import { poll } from '../../util/poll.ts';
import type { Sockets } from '../../workload/agent/protocol.ts';
import type { Staging } from '../reach.ts';
import { type Diagnosis, failing } from './result.ts';

/** Reads a pod's socket tables through an ephemeral container. A string says why it could not. */
export async function socketsOf({ api, kube, image }: Staging, pod: Pod, port: number): Promise<Sockets | string> {
  const { name, namespace = '' } = pod.metadata;
  const container = {
    ...agentContainer(image, 'sockets', { port }),
    name: `faultdrill-${randomBytes(3).toString('hex')}`,
  };
  const body = { spec: { ephemeralContainers: [container] } };
  await api(`/api/v1/namespaces/${namespace}/pods/${name}/ephemeralcontainers`, {
    method: 'PATCH',
    strategic: true,
    body,
  });
  const look = async () => {
    const live = await kube.in(namespace).get('Pod', name);
    const status = live?.status?.ephemeralContainerStatuses?.find((each) => each.name === container.name);
    if (!status?.state?.terminated) return live ? whyNotStarting(status) : 'the pod is gone';
    return (
      resultIn<Sockets>(await logOf(api, pod, container.name)) ??
      `its container ended with status ${status.state.terminated.exitCode}`
    );
  };
  return (await poll(look, Boolean, { seconds: scaled(90) })) ?? `its container did not start in ${scaled(90)} s`;
}

export interface Listener {
  port: number;
  protocol: 'TCP' | 'UDP';
  bound: 'any' | 'any6' | 'loopback' | 'one';
}

/** Addresses in these tables are hexadecimal, in words of the machine's byte order, which is little-endian. */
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

/** Why a pod refuses `port`, given what listens in it. */
export function readSockets({ tables, overIpv4 }: Sockets, port: number, protocol: string): Diagnosis {
  const all = listenersIn(tables);
  const bound = all.filter((each) => each.port === port && each.protocol === protocol).map((each) => each.bound);
  if (bound.length === 0) {
    const twin = all.find((each) => each.port === port);
    if (twin)
      return failing(
        'protocol-mismatch',
        'service',
        `The Service sends ${protocol} to ${port}, where the app listens for ${twin.protocol}.`,
        `Set the Service port's protocol to ${twin.protocol}.`,
      );
    const open = [...new Set(all.filter((each) => each.protocol === protocol).map((each) => each.port))];
    if (open.length === 0)
      return failing(
        'not-listening',
        'pods',
        `Nothing in the pod listens on any ${protocol} port.`,
        "Read the app's log, and make its readiness probe dial the port.",
      );
    return failing(
      'hidden-port',
      'pods',
      `Nothing in the pod listens on ${port}. The app listens on ${open.join(', ')}.`,
      `Set targetPort and containerPort to ${open[0]}, or make the app listen on ${port}.`,
    );
  }
  if (bound.every((each) => each === 'loopback'))
    return failing(
      'loopback-bind',
      'pods',
      `The app listens on ${port}, but only on loopback, which nothing outside its pod can reach.`,
      'Make it bind 0.0.0.0, or [::] for both families.',
    );
  if (bound.every((each) => each === 'any6' || each === 'loopback') && !overIpv4)
    return failing(
      'ipv6-only-bind',
      'pods',
      `The app listens on [::]:${port} for IPv6 only, and the Service sends IPv4.`,
      'Make it bind 0.0.0.0, or turn IPV6_V6ONLY off.',
    );
  return failing(
    'network-path',
    'pods',
    `The app does listen on ${port}, so the refusal comes from the network.`,
    'Look for a firewall rule or a NetworkPolicy that rejects.',
  );
}
