import { closest } from 'fastest-levenshtein';
import { UsageProblem } from '../../util/problem.ts';
import type { Field } from './model/field.ts';
import type { Graph } from './model/graph.ts';
import { type Manifest, titleOf } from './model/manifest.ts';
import { coversPort, destinationsOf, rulesOf } from './model/network-policy.ts';
import { backendsOf, matchesBackend, routeKinds, servicePortsOf } from './model/service.ts';
import { describePorts, handlerPortsOf, protocolOf, resolvePort, type Workload } from './model/workload.ts';

export interface Usage {
  kind: string;
  namespace: string | null;
  name: string;
  file: string | null;
  line: number | null;
  /** The pod port that the object refers to. */
  port: number;
  how: string;
}

const shortKinds: Record<string, string> = {
  deploy: 'deployment',
  sts: 'statefulset',
  ds: 'daemonset',
  rs: 'replicaset',
  rc: 'replicationcontroller',
  cj: 'cronjob',
  po: 'pod',
};
const normalizeKind = (word: string): string =>
  shortKinds[word.toLowerCase()] ?? word.toLowerCase().replace(/s?(\..*)?$/, '');
const isWorkloadKind = (word: string): boolean =>
  [...Object.values(shortKinds), 'job', 'rollout'].includes(normalizeKind(word));

export interface WorkloadName {
  namespace?: string;
  kind?: string;
  name: string;
}

/** Parses [NAMESPACE/][KIND/]NAME. */
export function parseWorkload(text: string): WorkloadName {
  const [name = '', second, third, ...rest] = text.split('/').reverse();
  if (!name || rest.length > 0)
    throw new UsageProblem(
      `"${text}" does not name a workload.`,
      'Write NAME, KIND/NAME, NAMESPACE/NAME or NAMESPACE/KIND/NAME.',
    );
  return second && (third || isWorkloadKind(second))
    ? { name, kind: normalizeKind(second), namespace: third }
    : { name, namespace: second };
}

export function findWorkload(graph: Graph, { namespace, kind, name }: WorkloadName): Workload {
  const found = graph.workloads.filter(
    ({ manifest }) =>
      manifest.name === name &&
      (!kind || normalizeKind(manifest.kind) === kind) &&
      (!namespace || (manifest.namespace ?? namespace) === namespace),
  );
  const [workload] = found;
  const names = graph.workloads.map(({ manifest }) => manifest.name);
  if (!workload)
    throw new UsageProblem(
      `There is no workload "${name}"${namespace ? ` in namespace ${namespace}` : ''}.`,
      names.length > 0 ? `Did you mean "${closest(name, names)}"?` : 'Check the files, or the namespace.',
    );
  const spellings = new Set(
    found.map(({ manifest }) =>
      [manifest.namespace, manifest.kind.toLowerCase(), manifest.name].filter(Boolean).join('/'),
    ),
  );
  if (spellings.size > 1)
    throw new UsageProblem(`Several workloads are called "${name}".`, `Name one of: ${[...spellings].join(', ')}.`);
  // If the input has a kustomize base and its patches, use the base, which has the labels.
  return found.find(({ labels }) => labels.size > 0) ?? workload;
}

/** The port numbers that --port or --container selects. A port that is given by number does not have to be declared. */
export function resolvePorts(workload: Workload, options: { port?: string; container?: string }): number[] {
  const { port } = options;
  const container = workload.containers.find(({ name }) => name === options.container);
  if (options.container && !container)
    throw new UsageProblem(
      `${titleOf(workload.manifest)} has no container "${options.container}".`,
      `Its containers are: ${workload.containers.map(({ name }) => name).join(', ')}.`,
    );
  const declared = container?.ports ?? workload.ports;
  if (port && /^\d+$/.test(port)) return [Number(port)];
  const intended = declared.filter(({ name }) => !port || name === port).map(({ number }) => number);
  const probed =
    container && !port
      ? handlerPortsOf(container).flatMap((each) => (typeof each.port === 'number' ? each.port : []))
      : [];
  if (intended.length + probed.length === 0) {
    throw new UsageProblem(
      `${container ? `Container ${container.name}` : titleOf(workload.manifest)} declares ${describePorts(declared)}${port ? `, and none called "${port}"` : ''}.`,
      'Give the number that it listens on with --port.',
    );
  }
  return [...new Set([...intended, ...probed])];
}

/** Every object that refers to one port of the workload. */
export function referencesTo(graph: Graph, workload: Workload, port: number): Usage[] {
  const found: Usage[] = [];
  const add = ({ kind, namespace, name, file }: Manifest, { line }: Field, how: string) =>
    found.push({ kind, namespace: namespace ?? null, name, file: file ?? null, line: line || null, port, how });

  for (const service of graph.servicesOf(workload)) {
    for (const servicePort of servicePortsOf(service).filter(
      ({ target, protocol }) => resolvePort(workload, target, protocol) === port,
    )) {
      add(service, servicePort.field, `port ${servicePort.port} sends to ${servicePort.target}`);
      for (const route of graph.ofKind(...routeKinds)) {
        const through = backendsOf(route).filter(
          (backend) =>
            graph.named('Service', backend.namespace, backend.service).includes(service) &&
            matchesBackend(servicePort, backend),
        );
        for (const backend of through)
          add(route, backend.field, `sends ${backend.route} through Service ${service.name}`);
      }
    }
  }
  for (const container of workload.containers) {
    const handlerPorts = handlerPortsOf(container).filter(
      (each) => each.port === port || container.ports.some(({ name, number }) => name === each.port && number === port),
    );
    for (const { handlerName, field } of handlerPorts)
      add(workload.manifest, field, `the ${handlerName} of container ${container.name} connects to it`);
  }
  for (const policy of graph.ofKind('NetworkPolicy')) {
    for (const direction of ['ingress', 'egress'] as const) {
      for (const rule of rulesOf(policy, direction).filter((each) =>
        destinationsOf(graph, policy, direction, each).includes(workload),
      )) {
        const entries = rule
          .at('ports')
          .items.filter((entry) => entry.at('port').port && coversPort(entry, workload, port, protocolOf(entry)));
        for (const entry of entries) add(policy, entry.at('port'), `an ${direction} rule allows it`);
      }
    }
  }
  return found;
}
