// Learns what healthy means, by asking each port of each Service of the running app.
import type { DrillContext } from '../api/app.ts';
import { namespacesOf } from '../api/namespaces.ts';
import { pathOf, servicesIn } from '../catalogue/adopted/objects.ts';
import type { Pod, ServicePort } from '../kube/objects.ts';
import { howToAsk, probeHeadersOf } from '../staging/check/question.ts';
import type { PortState } from '../staging/check/snapshot.ts';
import { isExternal, isHeadless, portStateOf, readNamespace, readyEndpointsOf } from '../staging/check/snapshot.ts';
import { anyProtocol, detect } from '../traffic/detect.ts';
import { isHttp } from '../traffic/protocols.ts';
import { requestOf } from '../traffic/question.ts';
import { outcomeOf, type Reply, succeeded } from '../traffic/request.ts';
import type { CheckSetting } from '../traffic/schema.ts';
import { groupBy } from '../util/group.ts';
import { bannerPattern, bodyPattern } from './patterns.ts';

type Asked = Omit<CheckSetting, 'service' | 'port'>;

export interface Learned {
  checks: CheckSetting[];
  /** A sentence for each port that gets no check. */
  unchecked: string[];
}

export async function learnChecks(context: DrillContext): Promise<Learned> {
  const learned: Learned = { checks: [], unchecked: [] };
  const byNamespace = groupBy(servicesIn(context.app.manifests), ({ metadata }) => metadata.namespace ?? '');
  for (const [namespace, services] of byNamespace) {
    const snapshot = await readNamespace(context, namespace);
    for (const planned of services) {
      const { name } = planned.metadata;
      const service = snapshot.services.find(({ metadata }) => metadata.name === name) ?? planned;
      if (!service.spec.ports?.length) learned.unchecked.push(`${pathOf(planned)} has no port.`);
      for (const port of service.spec.ports ?? []) {
        const found = await learnPort(context, portStateOf(snapshot, service, port), port);
        const place = { service: byNamespace.size > 1 ? `${namespace}/${name}` : name, port: port.port };
        if (typeof found === 'string') learned.unchecked.push(`${pathOf(planned)}:${port.port} ${found}.`);
        else learned.checks.push(...found.map((each) => ({ ...place, ...each })));
      }
    }
  }
  return learned;
}

/** Returns the questions that the port answers, or the words that say why it has no check. */
async function learnPort(context: DrillContext, portState: PortState, port: ServicePort): Promise<Asked[] | string> {
  const { service } = portState;
  if (isExternal(service)) return 'is outside the app';
  if ((port.protocol ?? 'TCP') !== 'TCP') return `uses ${port.protocol}, so only you know what it answers`;
  const endpoints = readyEndpointsOf(portState);
  if (!endpoints[0]) return 'has no ready endpoint';
  if (!endpoints[0].pod) return 'is outside the app';
  const pods = endpoints.flatMap(({ pod }) => pod?.metadata.name ?? []);
  const addresses = [
    ...(isHeadless(service) ? [] : [{ host: service.spec.clusterIP ?? '', port: port.port }]),
    ...endpoints.slice(0, 20).map(({ address, port: each = port.port }) => ({ host: address, port: each })),
  ];
  const ask = async (asked: Asked, at = [...addresses, ...addresses]) => {
    const request = { ...(await requestOf(asked, async () => undefined)), headersOnly: false, timeoutMs: 2000 };
    return context.send(at.map((address) => ({ ...request, ...address })));
  };

  // The cluster is only a copy, so a port gets every protocol, whatever its name says.
  const { question, candidates, isProbePath } = howToAsk(portState, {});
  const probed = { path: question.path, headers: probeHeadersOf(portState) };
  const protocol = await detect(
    [...new Set([...candidates.filter((each) => each !== 'tcp'), ...anyProtocol])],
    async (protocol) => (await ask({ ...probed, protocol }, addresses.slice(0, 1)))[0] as Reply,
  );

  if (protocol && isHttp(protocol)) {
    const askHttp = async (asked: Asked): Promise<Asked[]> => {
      const replies = await ask(asked);
      const status = [...new Set(replies.map((reply) => reply.status ?? 599))].sort();
      return status.every((code) => code < 500)
        ? [{ ...asked, status, body: bodyPattern(bodiesOf(replies), pods) }]
        : [];
    };
    const own = isProbePath ? await askHttp({ protocol, ...probed }) : [];
    const root = isProbePath && probed.path === '/' ? [] : await askHttp({ protocol, ...probed, path: '/' });
    // A 404 at the root says nothing that the probe's path does not.
    const found = [...root.filter(({ status }) => own.length === 0 || !status?.includes(404)), ...own];
    if (found.length > 0) return found;
  } else if (protocol && (await ask({ protocol })).every(succeeded)) return [{ protocol }];

  const silent = await ask({ protocol: 'tcp' });
  const failed = silent.find((reply) => !succeeded(reply));
  if (failed) return `does not answer, even without a fault (${outcomeOf(failed)})`;
  return [
    { protocol: 'tcp', body: silent.every(({ body }) => body) ? bannerPattern(bodiesOf(silent), pods) : undefined },
  ];
}

const bodiesOf = (replies: Reply[]): string[] =>
  replies.map(({ outcome, body = '' }) => (outcome === 'answered' ? body : ''));

/** The longest time that a container has run before its pod was Ready, with a margin. */
export async function learnStartSeconds(context: DrillContext): Promise<number> {
  const lists = await Promise.all(namespacesOf(context.app, context).map((name) => context.kube.in(name).list('Pod')));
  const secondsOf = ({ spec, status }: Pod) => {
    const readyAt = Date.parse(status?.conditions?.find(({ type }) => type === 'Ready')?.lastTransitionTime ?? '');
    const waited = (status?.containerStatuses ?? []).map(
      ({ state }) => (readyAt - Date.parse(state?.running?.startedAt ?? '')) / 1000 || 0,
    );
    // A pod that misses one probe has to wait for the next.
    const periods = spec.containers.map(
      ({ readinessProbe, startupProbe }) => (readinessProbe?.periodSeconds ?? 0) + (startupProbe?.periodSeconds ?? 0),
    );
    return 1.5 * Math.max(0, ...waited) + Math.max(...periods);
  };
  return Math.ceil(Math.max(5, ...lists.flat().map(secondsOf)));
}
