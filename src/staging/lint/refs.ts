import { closest } from 'fastest-levenshtein';
import { exit, Problem } from '../../util/problem.ts';
import type { Field } from './field.ts';
import type { Graph } from './graph.ts';
import { type Item, titleOf } from './items.ts';
import { describePorts, dialledIn, type Pods, protocolOf, resolve } from './pods.ts';
import { covers, destinationsOf, rulesOf } from './policies.ts';
import { backendsOf, mappingsOf, offers, routeKinds } from './services.ts';

export interface Reference {
  kind: string;
  namespace: string | null;
  name: string;
  file: string | null;
  line: number | null;
  /** The pod's port that it points at. */
  port: number;
  how: string;
}

const usage = (what: string, next: string): Problem => new Problem(what, next, exit.usage);
const shortKinds: Record<string, string> = {
  deploy: 'deployment',
  sts: 'statefulset',
  ds: 'daemonset',
  rs: 'replicaset',
  rc: 'replicationcontroller',
  cj: 'cronjob',
  po: 'pod',
};
const kindWord = (word: string): string =>
  shortKinds[word.toLowerCase()] ?? word.toLowerCase().replace(/s?(\..*)?$/, '');
const isKindWord = (word: string): boolean => [...Object.values(shortKinds), 'job', 'rollout'].includes(kindWord(word));

export interface WorkloadName {
  namespace?: string;
  kind?: string;
  name: string;
}

/** Reads [NAMESPACE/][KIND/]NAME. */
export function parseWorkload(text: string): WorkloadName {
  const [name = '', second, third, ...rest] = text.split('/').reverse();
  if (!name || rest.length > 0)
    throw usage(`"${text}" does not name a workload.`, 'Write NAME, KIND/NAME, NAMESPACE/NAME or NAMESPACE/KIND/NAME.');
  return second && (third || isKindWord(second))
    ? { name, kind: kindWord(second), namespace: third }
    : { name, namespace: second };
}

export function findWorkload(graph: Graph, { namespace, kind, name }: WorkloadName): Pods {
  const found = graph.pods.filter(
    ({ item }) =>
      item.name === name &&
      (!kind || kindWord(item.kind) === kind) &&
      (!namespace || (item.namespace ?? namespace) === namespace),
  );
  const [pods] = found;
  const names = graph.pods.map(({ item }) => item.name);
  if (!pods)
    throw usage(
      `There is no workload "${name}"${namespace ? ` in namespace ${namespace}` : ''}.`,
      names.length > 0 ? `Did you mean "${closest(name, names)}"?` : 'Check the files, or the namespace.',
    );
  const spellings = new Set(
    found.map(({ item }) => [item.namespace, item.kind.toLowerCase(), item.name].filter(Boolean).join('/')),
  );
  if (spellings.size > 1)
    throw usage(`Several workloads are called "${name}".`, `Name one of: ${[...spellings].join(', ')}.`);
  // Of a base and its patches, the base has the labels.
  return found.find(({ labels }) => labels.size > 0) ?? pods;
}

/** The numbers meant by a port's name or number, or by a container. A number need not be declared. */
export function portsMeant(pods: Pods, { port, container }: { port?: string; container?: string }): number[] {
  const box = pods.containers.find(({ name }) => name === container);
  if (container && !box)
    throw usage(
      `${titleOf(pods.item)} has no container "${container}".`,
      `It has: ${pods.containers.map(({ name }) => name).join(', ')}.`,
    );
  const declared = box?.ports ?? pods.ports;
  if (port && /^\d+$/.test(port)) return [Number(port)];
  const meant = declared.filter(({ name }) => !port || name === port).map(({ number }) => number);
  const probed = box && !port ? dialledIn(box).flatMap((each) => (typeof each.port === 'number' ? each.port : [])) : [];
  if (meant.length + probed.length === 0) {
    throw usage(
      `${box ? `Container ${box.name}` : titleOf(pods.item)} declares ${describePorts(declared)}${port ? `, and none called "${port}"` : ''}.`,
      'Give the number that it listens on with --port.',
    );
  }
  return [...new Set([...meant, ...probed])];
}

/** Everything that points at one port of these pods. */
export function referencesTo(graph: Graph, pods: Pods, port: number): Reference[] {
  const found: Reference[] = [];
  const add = ({ kind, namespace, name, file }: Item, { line }: Field, how: string) =>
    found.push({ kind, namespace: namespace ?? null, name, file: file ?? null, line: line || null, port, how });

  for (const service of graph.servicesOf(pods)) {
    for (const mapping of mappingsOf(service).filter(
      ({ target, protocol }) => resolve(pods, target, protocol) === port,
    )) {
      add(service, mapping.field, `port ${mapping.port} sends to ${mapping.target}`);
      for (const route of graph.ofKind(...routeKinds)) {
        const through = backendsOf(route).filter(
          (backend) =>
            graph.named('Service', backend.namespace, backend.service).includes(service) && offers(mapping, backend),
        );
        for (const backend of through)
          add(route, backend.field, `sends ${backend.route} through Service ${service.name}`);
      }
    }
  }
  for (const box of pods.containers) {
    const dialled = dialledIn(box).filter(
      (each) => each.port === port || box.ports.some(({ name, number }) => name === each.port && number === port),
    );
    for (const { what, field } of dialled) add(pods.item, field, `the ${what} of container ${box.name} dials it`);
  }
  for (const policy of graph.ofKind('NetworkPolicy')) {
    for (const direction of ['ingress', 'egress'] as const) {
      for (const rule of rulesOf(policy, direction).filter((each) =>
        destinationsOf(graph, policy, direction, each).includes(pods),
      )) {
        const entries = rule
          .at('ports')
          .items.filter((entry) => entry.at('port').port && covers(entry, pods, port, protocolOf(entry)));
        for (const entry of entries) add(policy, entry.at('port'), `an ${direction} rule admits it`);
      }
    }
  }
  return found;
}
