// Reads the state of a running drill, for checks and faults.

import { isCheckPod } from '../kube/check-pod.ts';
import type { Container, KubeObject, Pod, PodTemplate, Service, ServicePort } from '../kube/objects.ts';
import { ApiError, dataOfSecret } from '../kube/objects.ts';
import { getWorkload } from '../kube/workload.ts';
import { quote } from '../util/quote.ts';
import type { EnvVars } from '../workload/ports.ts';
import type { DrillContext } from './app.ts';
import { findService, findWorkload, mainContainer, podSelectorOf, servicePortIndex, templateOf } from './target.ts';

/** A workload as the cluster has it now. The default is the target. A name that the manifests lack is a Deployment's. */
export function liveWorkload(
  { kube, app }: DrillContext,
  name: string = app.target.name,
): Promise<KubeObject | undefined> {
  const kind = name === app.target.name ? app.target.kind : findWorkload(app.manifests, app.target, name)?.kind;
  return getWorkload(kube, kind ?? 'Deployment', name);
}

/** The pod template that a workload has now. The default is the target. */
export async function liveTemplate(context: DrillContext, name?: string): Promise<PodTemplate | undefined> {
  const workload = await liveWorkload(context, name);
  return workload && templateOf(workload);
}

/** The main container in a workload's current template. The default is the target. */
export async function liveContainer(
  context: DrillContext,
  name: string = context.app.target.name,
): Promise<Container | undefined> {
  const template = await liveTemplate(context, name);
  return template && mainContainer(template, context.app.target, name);
}

/** The pods of a workload, ready or not. The default is the target. */
export async function livePods(context: DrillContext, name?: string): Promise<Pod[]> {
  const workload = await liveWorkload(context, name);
  if (!workload) return [];
  const pods = workload.kind === 'Pod' ? [workload as Pod] : await context.kube.list('Pod', podSelectorOf(workload));
  return pods.filter((pod) => !isCheckPod(pod));
}

/** The target's Service as the cluster has it now. */
export function liveService({ kube, app }: DrillContext): Promise<Service | undefined> {
  return kube.get('Service', findService(app.manifests, app.target)?.metadata.name ?? app.target.name);
}

/** The target's port, as its Service has it now. */
export async function liveServicePort(context: DrillContext): Promise<ServicePort | undefined> {
  const service = await liveService(context);
  return service?.spec.ports?.[servicePortIndex(service, context.app.target)];
}

/** The variables that a new container would get from its own spec, ConfigMaps and Secrets. */
export async function environmentOf({ kube }: DrillContext, container: Container | undefined): Promise<EnvVars> {
  const dataOf = async (configMap?: string, secret?: string): Promise<EnvVars> => {
    if (configMap) return (await kube.get('ConfigMap', configMap))?.data ?? {};
    const found = secret && (await kube.get('Secret', secret));
    return found ? dataOfSecret(found) : {};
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

/** The variables that a new main container of a workload would get. The default is the target. */
export async function liveEnvironment(context: DrillContext, name?: string): Promise<EnvVars> {
  return environmentOf(context, await liveContainer(context, name));
}

/** Returns the pod that admission would create from this template, or the reason why it would refuse. */
export async function dryRunPod({ kube }: Pick<DrillContext, 'kube'>, template: PodTemplate): Promise<Pod | string> {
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

/** One address behind a Service. */
export interface Endpoint {
  /** The IP address. */
  address: string;
  /** The port at that address. */
  port?: number;
  /** The name of the pod that has the address. */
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

/** Runs a command in a copy of what is committed to main, and returns what it printed. */
export const inMain = ({ sh, workspace }: DrillContext, command: string): Promise<string> =>
  sh(
    `cd ${quote(workspace)}; copy=$(mktemp -d); trap 'rm -rf "$copy"' EXIT; git archive main | tar -xf - -C "$copy"; cd "$copy"; ${command}`,
  );
