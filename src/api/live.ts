// Questions about a running drill that verifiers and faults share.

import { ApiError, type Container, type Pod, type PodTemplate, type ServicePort } from '../kube/objects.ts';
import { type EnvVars, portsOf } from '../workload/ports.ts';
import { templateOf } from './manifests.ts';
import type { DrillContext } from './scenario.ts';

/** A workload's live template. The name defaults to the target's; any other is a Deployment's. */
export async function liveTemplate(
  { kube, app }: DrillContext,
  name = app.target.name,
): Promise<PodTemplate | undefined> {
  const workload = await kube.get(name === app.target.name ? app.target.kind : 'Deployment', name);
  return workload && templateOf(workload);
}

export async function liveContainer(
  context: DrillContext,
  name = context.app.target.name,
): Promise<Container | undefined> {
  return (await liveTemplate(context, name))?.spec.containers.find((container) => container.name === name);
}

export async function liveServicePort({ kube, app }: DrillContext): Promise<ServicePort | undefined> {
  const ports = (await kube.get('Service', app.target.name))?.spec.ports;
  return ports?.find(({ port }) => port === app.target.servicePort) ?? ports?.[0];
}

/** The variables that a new container would get from its own spec, ConfigMaps and Secrets. */
export async function environmentOf({ kube }: DrillContext, container: Container | undefined): Promise<EnvVars> {
  const dataOf = async (configMap?: string, secret?: string): Promise<EnvVars> => {
    if (configMap) return (await kube.get('ConfigMap', configMap))?.data ?? {};
    const encoded = secret ? (await kube.get('Secret', secret))?.data : undefined;
    return Object.fromEntries(Object.entries(encoded ?? {}).map(([key, value]) => [key, atob(value)]));
  };
  const env: EnvVars = {};
  for (const { configMapRef, secretRef, prefix = '' } of container?.envFrom ?? []) {
    for (const [key, value] of Object.entries(await dataOf(configMapRef?.name, secretRef?.name)))
      env[prefix + key] = value;
  }
  for (const { name, value, valueFrom: { configMapKeyRef: map, secretKeyRef: secret } = {} } of container?.env ?? []) {
    env[name] = value ?? (await dataOf(map?.name, secret?.name))[(map ?? secret)?.key ?? ''];
  }
  return env;
}

export async function liveEnvironment(context: DrillContext, name?: string): Promise<EnvVars> {
  return environmentOf(context, await liveContainer(context, name));
}

/** Every port that a new pod of the target would listen on. */
export async function listeningPorts(context: DrillContext): Promise<number[]> {
  const containers = (await liveTemplate(context))?.spec.containers ?? [];
  const each = containers.map(async (container) =>
    portsOf(container.args?.[0] ?? '', await environmentOf(context, container)),
  );
  return (await Promise.all(each)).flat();
}

/** The number that a port of a Service comes to on these pods. A name that they do not declare comes to none. */
export function resolvePort({ port, targetPort = port }: ServicePort, template?: PodTemplate): number | undefined {
  if (typeof targetPort === 'number') return targetPort;
  const declared = template?.spec.containers.flatMap((container) => container.ports ?? []);
  return declared?.find(({ name }) => name === targetPort)?.containerPort;
}

/** Whether the target's Service sends to a port that nothing in a new pod would listen on. */
export async function sendsToClosedPort(context: DrillContext): Promise<boolean> {
  const [port, template, open] = await Promise.all([
    liveServicePort(context),
    liveTemplate(context),
    listeningPorts(context),
  ]);
  return !port || !open.includes(resolvePort(port, template) ?? 0);
}

/** What admission would make of a new pod from this template, or why it would refuse one. Nothing is created. */
export async function dryRunPod({ kube }: DrillContext, template: PodTemplate): Promise<Pod | string> {
  const { labels, annotations } = template.metadata ?? {};
  const pod: Pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'dry-run', labels, annotations },
    spec: template.spec,
  };
  return kube.create(pod, { dryRun: true }).catch((error: unknown) => {
    if (error instanceof ApiError) return error.message;
    throw error;
  });
}

export interface Endpoint {
  address: string;
  port?: number;
  pod?: string;
}

/** The ready endpoints behind one port of a Service. */
export async function readyEndpoints({ kube }: DrillContext, service: string, port: ServicePort): Promise<Endpoint[]> {
  const slices = await kube.list('EndpointSlice', { 'kubernetes.io/service-name': service });
  return slices.flatMap((slice) => {
    const carried = slice.ports?.find(({ name = '' }) => name === (port.name ?? ''));
    const ready = carried ? (slice.endpoints ?? []).filter(({ conditions }) => conditions?.ready !== false) : [];
    return ready.map(({ addresses, targetRef }) => ({
      address: addresses[0] ?? '',
      port: carried?.port,
      pod: targetRef?.name,
    }));
  });
}
