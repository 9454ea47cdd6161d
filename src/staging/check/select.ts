// Turns what the user named into Services and ports, each with its settings.

import { closest } from 'fastest-levenshtein';
import type { KubeObject, Service, ServicePort } from '../../kube/objects.ts';
import { runLabel } from '../../probe/job.ts';
import type { CheckSetting } from '../../traffic/schema.ts';
import { messageOf, UsageProblem } from '../../util/problem.ts';
import type { NamedService } from '../targets.ts';
import { hopOf } from './diagnose-routes.ts';
import type { CheckOptions } from './options.ts';
import { type Diagnosis, failing, inconclusive, skipped } from './result.ts';
import { backendsIn } from './routes.ts';
import { checksFor, type PortSettings, type ServiceSettings, settingsForPort, settingsOf } from './settings.ts';
import { type Cluster, isExternal, isHeadless, type NamespaceSnapshot } from './snapshot.ts';

export interface SelectedPort {
  port?: ServicePort;
  settings: PortSettings;
  /** Set if the question is one of the file's `checks`. */
  listed?: CheckSetting;
  /** Set if the port is left out. */
  skip?: string;
}

export interface Selected {
  name: string;
  service?: Service;
  isSwept: boolean;
  /** Set if no request is needed for the result. */
  result?: Diagnosis;
  ports: SelectedPort[];
}

/** The Services of a namespace, or of all, that a sweep takes. */
export async function sweep(
  { api }: Cluster,
  namespace: string | undefined,
  { selector = '', exclude = [] }: CheckOptions,
) {
  const query = new URLSearchParams({ labelSelector: selector });
  const { items } = await api<{ items: KubeObject[] }>(
    `/api/v1/${namespace ? `namespaces/${namespace}/` : ''}services?${query}`,
  );
  return items
    .map(({ metadata }) => ({ namespace: metadata.namespace ?? '', name: metadata.name }))
    .filter((each) => !isExcluded(each, exclude, namespace === undefined));
}

/** A single word is also a namespace if every namespace is swept. */
export function isExcluded(
  { namespace, name }: Required<Omit<NamedService, 'port'>>,
  patterns: string[],
  isAll = false,
): boolean {
  const names = [name, `${namespace}/${name}`, `${namespace}/`, ...(isAll ? [namespace] : [])];
  return patterns.some((pattern) => {
    const expression = new RegExp(`^${pattern.replace(/[^\w*-]/g, '\\$&').replace(/\*+/g, '[^/]*')}$`);
    return names.some((each) => expression.test(each));
  });
}

/** `swept` are the names that a sweep of this namespace takes. */
export function select(
  snapshot: NamespaceSnapshot,
  targets: NamedService[],
  swept: string[],
  options: CheckOptions,
): Selected[] {
  const { namespace, services } = snapshot;
  const byName = new Map(services.map((service) => [service.metadata.name, service]));
  const named = targets.flatMap(({ name }) => name ?? []);
  const selected = [...new Set([...named, ...swept.filter((name) => byName.has(name))])].map((name): Selected => {
    const [service, own] = [byName.get(name), targets.filter((target) => target.name === name)];
    if (service) return { name, service, isSwept: own.length === 0, ...portsOf(service, own, options) };
    const hint =
      byName.size > 0 ? `Did you mean "${closest(name, [...byName.keys()])}"?` : 'Check the namespace and the context.';
    const result = failing('no-service', 'service', `There is no Service ${name} in namespace ${namespace}.`, hint);
    return { name, isSwept: false, result, ports: [] };
  });
  if (options.selector || targets.every(({ name }) => name)) return selected;

  // A route to a Service that does not exist is an outage that no Service would show.
  const dangling = backendsIn(snapshot).flatMap(({ object, backend: { service: name, route } }): Selected[] => {
    const isOurs = object.metadata.labels?.[runLabel];
    if (byName.has(name) || named.includes(name) || isOurs || isExcluded({ namespace, name }, options.exclude ?? []))
      return [];
    const message = `${object.kind} ${object.metadata.name} sends ${route} to Service ${name}, which does not exist.`;
    const result = failing('no-service', hopOf(object), message, `Correct the ${object.kind}, or create the Service.`);
    return [{ name, isSwept: true, result, ports: [] }];
  });
  return [...selected, ...new Map(dangling.map((each) => [each.name, each])).values()];
}

const reasonOf = (skip: string | true): string =>
  skip === true ? 'Its settings say skip.' : `Its settings say skip: ${skip}`;

function portsOf(service: Service, targets: NamedService[], options: CheckOptions): Pick<Selected, 'ports' | 'result'> {
  const isSwept = targets.length === 0;
  if (isSwept && service.metadata.labels?.[runLabel])
    return { ports: [], result: skipped('It is a shadow of `faultdrill blindspot`, which breaks it on purpose.') };
  let own: ServiceSettings[];
  try {
    own = settingsOf(service, options.config);
  } catch (error) {
    return {
      ports: [],
      result: inconclusive(messageOf(error), 'Correct the annotation. docs/check.md lists the keys.'),
    };
  }
  const { skip } = settingsForPort(own);
  if (isSwept && skip) return { ports: [], result: skipped(reasonOf(skip)) };

  // In a sweep the flags are only defaults.
  const flags = { path: options.path, status: options.expectStatus, timeout: options.timeout };
  const layers = isSwept ? [flags, ...own] : [...own.map((each) => ({ ...each, skip: undefined })), flags];
  const wanted = targets.every(({ port }) => port) ? targets.flatMap(({ port = '' }) => portCalled(service, port)) : [];
  const all = wanted.length > 0 ? [...new Set(wanted)] : (service.spec.ports ?? []);
  return {
    ports: (all.length > 0 ? all : [undefined]).flatMap((port): SelectedPort[] => {
      const settings = settingsForPort(layers, port);
      if (settings.skip && wanted.length === 0) return [{ port, settings, skip: reasonOf(settings.skip) }];
      const hasOwnFlags = !isSwept && Boolean(options.path || options.expectStatus);
      const listed = hasOwnFlags ? [] : checksFor(service, port, options.config);
      return listed.length > 0
        ? listed.map((each) => ({ port, settings, listed: { ...each, timeout: each.timeout ?? settings.timeout } }))
        : [{ port, settings }];
    }),
  };
}

function portCalled(service: Service, wanted: string): ServicePort[] {
  const available = service.spec.ports ?? [];
  const found = available.filter(({ name, port }) => wanted === name || wanted === String(port));
  if (found.length > 0) return found;
  // The name of these Services leads straight to a host, where any port can be tried.
  const number = Number(wanted);
  if ((isExternal(service) || isHeadless(service)) && number > 0 && number < 65_536)
    return [{ port: number, targetPort: number, protocol: 'TCP' }];
  throw new UsageProblem(
    `Service ${service.metadata.name} has no port ${wanted}.`,
    `Its ports are: ${available.map(({ port }) => port).join(', ') || 'none'}.`,
  );
}
