// Which ports the target's pods listen on. A manifest says that only for the sample program.

import { isKind } from '../kube/kinds.ts';
import {
  type Container,
  type Controller,
  isReady,
  type KubeObject,
  type PodTemplate,
  type ServicePort,
} from '../kube/objects.ts';
import { referencesOf } from '../kube/references.ts';
import { unfinished } from '../kube/rollout.ts';
import * as sampleProgram from '../workload/sample-program.ts';
import type { DrillContext } from './app.ts';
import { environmentOf, livePods, liveServicePort, liveWorkload } from './live.ts';
import { Manifests } from './manifests.ts';
import { mainContainer, templateOf } from './target.ts';

/** The containers that keep running, which includes init containers that are sidecars. */
export const runningContainers = ({ spec }: PodTemplate): Container[] => [
  ...spec.containers,
  ...(spec.initContainers ?? []).filter(({ restartPolicy }) => restartPolicy === 'Always'),
];

/** The number that a Service's port sends to on these pods. Returns undefined for a name that they do not declare. */
export function resolvePort({ port, targetPort = port }: ServicePort, template?: PodTemplate): number | undefined {
  if (typeof targetPort === 'number') return targetPort;
  const declared = template && runningContainers(template).flatMap((container) => container.ports ?? []);
  return declared?.find(({ name }) => name === targetPort)?.containerPort;
}

/**
 * The ports that a new pod of the target would listen on. For any program but the sample program, this assumes
 * `target.port` for the main container and the declared ports for the others.
 */
export async function listeningPorts(context: DrillContext): Promise<number[]> {
  const workload = await liveWorkload(context);
  return workload ? expectedPorts(context, templateOf(workload)) : [];
}

async function expectedPorts(context: DrillContext, template: PodTemplate): Promise<number[]> {
  const { target } = context.app;
  const portsOf = async (container: Container) => {
    if (sampleProgram.runsIn(context, container))
      return sampleProgram.portsOf(container, await environmentOf(context, container));
    if (container === mainContainer(template, target, target.name)) return [target.port];
    return (container.ports ?? []).map(({ containerPort }) => containerPort);
  };
  return (await Promise.all(runningContainers(template).map(portsOf))).flat();
}

/**
 * Whether the target's Service sends to a port that nothing listens on. For any program but the sample program, it
 * connects to the ready pods to find out. If they cannot be asked, a port counts as open if `listeningPorts` has it,
 * or if a fix has written its number into the pod's arguments, variables or ConfigMaps.
 */
export async function sendsToClosedPort(context: DrillContext): Promise<boolean> {
  const [servicePort, workload] = await Promise.all([liveServicePort(context), liveWorkload(context)]);
  const template = workload && templateOf(workload);
  const port = servicePort && resolvePort(servicePort, template);
  if (!template || port === undefined) return true;

  const isKnown = runningContainers(template).every((container) => sampleProgram.runsIn(context, container));
  const pods = isKnown || servicePort?.protocol === 'UDP' ? [] : (await livePods(context)).filter(isReady);
  if (pods.length > 0) {
    // Old pods do not show what the new ones listen on. `verify` waits for the rollout, and then asks again.
    if (workload.kind !== 'Pod' && unfinished(workload as Controller)) return false;
    const connect = { protocol: 'tcp', port, send: '', timeoutMs: 1000 } as const;
    const replies = await context.send(pods.map(({ status }) => ({ ...connect, host: status?.podIP ?? '' })));
    if (replies.some(({ outcome }) => outcome === 'refused')) return true;
    if (replies.every(({ outcome }) => outcome === 'answered' || outcome === 'reset')) return false;
  }
  if ((await expectedPorts(context, template)).includes(port)) return false;
  return isKnown || !(await isNewlyConfigured(context, template, port));
}

/** Whether the port's number is in the pod's configuration now, and was not in the healthy app's. */
async function isNewlyConfigured({ app, kube }: DrillContext, template: PodTemplate, port: number): Promise<boolean> {
  const healthy = new Manifests(app.manifests, app.target);
  const healthyMap = async (name: string) =>
    healthy.objects.find((each) => isKind(each, 'ConfigMap') && each.metadata.name === name);
  const [now, before] = await Promise.all([
    configurationOf(template, (name) => kube.get('ConfigMap', name)),
    configurationOf(healthy.template(), healthyMap),
  ]);
  const number = new RegExp(`(?<!\\d)${port}(?!\\d)`);
  return number.test(now) && !number.test(before);
}

async function configurationOf(
  template: PodTemplate,
  configMap: (name: string) => Promise<KubeObject | undefined>,
): Promise<string> {
  const containers = runningContainers(template);
  const names = referencesOf(template).flatMap(({ kind, name }) => (kind === 'ConfigMap' ? name : []));
  const data = await Promise.all(names.map(async (name) => (await configMap(name))?.data));
  return JSON.stringify([containers.map(({ command, args, env }) => [command, args, env]), data]);
}
