import { type Field, variablePattern } from './field.ts';
import type { Manifest } from './manifest.ts';

export interface ContainerPort {
  number: number;
  name?: string;
  protocol: string;
  container: string;
  /** Set if the number is a variable that was never filled in. */
  variable?: string;
}

export interface Container {
  name: string;
  field: Field;
  ports: ContainerPort[];
}

/** An object that is a pod or has a pod template. */
export interface Workload {
  manifest: Manifest;
  template: Field;
  labels: Map<string, string>;
  /** The long-running containers, including native sidecars. */
  containers: Container[];
  ports: ContainerPort[];
  isJob: boolean;
}

export const protocolOf = (port: Field): string => port.at('protocol').text?.toUpperCase() || 'TCP';

/** The pod template of any kind that has one in the usual place, such as an Argo Rollout. */
export function templateIn({ kind, root }: Manifest): Field | undefined {
  if (kind === 'Pod') return root;
  const template =
    kind === 'CronJob' ? root.at('spec', 'jobTemplate', 'spec', 'template') : root.at('spec', 'template');
  return template.at('spec', 'containers').value === undefined ? undefined : template;
}

export function workloadOf(manifest: Manifest): Workload | undefined {
  const template = templateIn(manifest);
  if (!template) return undefined;
  const sidecars = template
    .at('spec', 'initContainers')
    .items.filter((each) => each.at('restartPolicy').text === 'Always');
  const containers = [...template.at('spec', 'containers').items, ...sidecars].map(containerOf);
  return {
    manifest,
    template,
    labels: template.at('metadata', 'labels').labels,
    containers,
    ports: containers.flatMap(({ ports }) => ports),
    isJob: [manifest.kind, ...ownersOf(manifest).map(({ kind }) => kind)].some(
      (kind) => kind === 'Job' || kind === 'CronJob',
    ),
  };
}

function containerOf(field: Field): Container {
  const name = field.at('name').text ?? '';
  const ports = field.at('ports').items.flatMap((port) => {
    const number = port.at('containerPort').port;
    const rest = { name: port.at('name').text, protocol: protocolOf(port), container: name };
    if (typeof number === 'number') return [{ number, ...rest }];
    return number && variablePattern.test(number) ? [{ number: 0, variable: number, ...rest }] : [];
  });
  return { name, field, ports };
}

export function ownersOf({ root }: Manifest): { kind?: string; name?: string }[] {
  return root
    .at('metadata', 'ownerReferences')
    .items.map((owner) => ({ kind: owner.at('kind').text, name: owner.at('name').text }));
}

export const matchesPort = (declared: ContainerPort, port: number | string): boolean =>
  declared.number === port || declared.name === port;

/** Resolves a port's name or number to a number. A name matches only a port with the same protocol. */
export function resolvePort({ ports }: Workload, port: number | string, protocol: string): number | undefined {
  return typeof port === 'number'
    ? port
    : ports.find((each) => each.name === port && each.protocol === protocol)?.number;
}

export function describePorts(ports: ContainerPort[]): string {
  const words = ports.map(
    ({ number, name, protocol, variable }) =>
      `${variable ?? number}${protocol === 'TCP' ? '' : `/${protocol}`}${name ? ` (${name})` : ''}`,
  );
  return [...new Set(words)].slice(0, 8).join(', ') || 'no port';
}

export interface HandlerPort {
  /** Such as "readinessProbe" or "preStop". */
  handlerName: string;
  field: Field;
  port: number | string;
}

/** The ports that the kubelet connects to for a container's probes and lifecycle hooks. */
export function handlerPortsOf({ field }: Container): HandlerPort[] {
  const handlers = [
    ...['startupProbe', 'readinessProbe', 'livenessProbe'].map(
      (handlerName) => [handlerName, field.at(handlerName)] as const,
    ),
    ...['postStart', 'preStop'].map((handlerName) => [handlerName, field.at('lifecycle', handlerName)] as const),
  ];
  return handlers.flatMap(([handlerName, handler]) =>
    handler.keys.flatMap((action) => {
      const at = handler.at(action, 'port');
      return at.port === undefined || handler.at(action, 'host').text
        ? []
        : [{ handlerName, field: at, port: at.port }];
    }),
  );
}

/** All that a port is compared by. */
export const valuesOf = (ports: Workload['ports']): unknown[] =>
  ports.map(({ name, variable, protocol }) => [name, variable, protocol]);
