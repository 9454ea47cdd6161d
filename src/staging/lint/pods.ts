import type { Field } from './field.ts';
import type { Item } from './items.ts';

export interface Declared {
  number: number;
  name?: string;
  protocol: string;
  container: string;
}

export interface Box {
  name: string;
  field: Field;
  ports: Declared[];
}

/** The pods that one object stands for. */
export interface Pods {
  item: Item;
  template: Field;
  labels: Map<string, string>;
  /** The containers that go on running, native sidecars among them. */
  containers: Box[];
  ports: Declared[];
  isJob: boolean;
}

export const protocolOf = (port: Field): string => port.at('protocol').text?.toUpperCase() || 'TCP';

/** Any kind counts that has a pod template in the usual place, such as an Argo Rollout. */
export function templateIn({ kind, root }: Item): Field | undefined {
  if (kind === 'Pod') return root;
  const template =
    kind === 'CronJob' ? root.at('spec', 'jobTemplate', 'spec', 'template') : root.at('spec', 'template');
  return template.at('spec', 'containers').value === undefined ? undefined : template;
}

export function podsOf(item: Item): Pods | undefined {
  const template = templateIn(item);
  if (!template) return undefined;
  const sidecars = template
    .at('spec', 'initContainers')
    .items.filter((each) => each.at('restartPolicy').text === 'Always');
  const containers = [...template.at('spec', 'containers').items, ...sidecars].map(boxOf);
  return {
    item,
    template,
    labels: template.at('metadata', 'labels').labels,
    containers,
    ports: containers.flatMap(({ ports }) => ports),
    isJob: [item.kind, ...ownersOf(item).map(({ kind }) => kind)].some((kind) => kind === 'Job' || kind === 'CronJob'),
  };
}

function boxOf(field: Field): Box {
  const name = field.at('name').text ?? '';
  const ports = field.at('ports').items.flatMap((port) => {
    const number = port.at('containerPort').port;
    return typeof number === 'number'
      ? [{ number, name: port.at('name').text, protocol: protocolOf(port), container: name }]
      : [];
  });
  return { name, field, ports };
}

export function ownersOf({ root }: Item): { kind?: string; name?: string }[] {
  return root
    .at('metadata', 'ownerReferences')
    .items.map((owner) => ({ kind: owner.at('kind').text, name: owner.at('name').text }));
}

export const isPort = (declared: Declared, port: number | string): boolean =>
  declared.number === port || declared.name === port;

/** The number that a port's name or number comes to on these pods. A name counts only with its own protocol. */
export function resolve({ ports }: Pods, port: number | string, protocol: string): number | undefined {
  return typeof port === 'number'
    ? port
    : ports.find((each) => each.name === port && each.protocol === protocol)?.number;
}

export function describePorts(ports: Declared[]): string {
  const words = ports.map(
    ({ number, name, protocol }) => `${number}${protocol === 'TCP' ? '' : `/${protocol}`}${name ? ` (${name})` : ''}`,
  );
  return [...new Set(words)].slice(0, 8).join(', ') || 'no port';
}

export interface Dialled {
  /** Such as "readinessProbe" or "preStop". */
  what: string;
  field: Field;
  port: number | string;
}

/** The ports that the kubelet dials for a container. */
export function dialledIn({ field }: Box): Dialled[] {
  const handlers = [
    ...['startupProbe', 'readinessProbe', 'livenessProbe'].map((what) => [what, field.at(what)] as const),
    ...['postStart', 'preStop'].map((what) => [what, field.at('lifecycle', what)] as const),
  ];
  return handlers.flatMap(([what, handler]) =>
    handler.keys.flatMap((how) => {
      const at = handler.at(how, 'port');
      return at.port === undefined || handler.at(how, 'host').text ? [] : [{ what, field: at, port: at.port }];
    }),
  );
}
