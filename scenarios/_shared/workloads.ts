import type { Controller, Reply } from 'faultdrill';
import {
  type App,
  type DrillContext,
  isReady,
  livePods,
  liveService,
  liveTemplate,
  type Manifests,
  quote,
  type Request,
  resolveTarget,
  sampleProgram,
  selects,
} from 'faultdrill';

/** Gives the target a readiness probe that runs inside its container and connects to loopback. */
export function useLoopbackProbe(manifests: Manifests): void {
  const container = manifests.container();
  container.readinessProbe = sampleProgram.loopbackProbe(container);
}

/** Whether the selector of the target's Service would not match a new pod of the target. */
export async function selectorMissesPods(context: DrillContext): Promise<boolean> {
  const [service, template] = await Promise.all([liveService(context), liveTemplate(context)]);
  return !selects(service?.spec.selector, template?.metadata?.labels);
}

/** Shell commands that print a Deployment to replace the target. `template` prints its pod template as YAML or JSON. */
export function printDeployment(app: App, template: string): string {
  const [metadata, matchLabels] = [{ name: app.target.name, labels: { team: app.team } }, resolveTarget(app).selector];
  const head = [
    'apiVersion: apps/v1',
    'kind: Deployment',
    `metadata: ${JSON.stringify(metadata)}`,
    'spec:',
    `  selector: ${JSON.stringify({ matchLabels })}`,
    '  template:',
  ];
  return `{ echo ${quote(head.join('\n'))}; ${template} | sed 's/^/    /'; }`;
}

/** A rolling update would have kept the old pods serving, so a story about a bad change needs this strategy. */
export function useRecreate(manifests: Manifests): void {
  manifests.get('Deployment').spec.strategy = { type: 'Recreate' };
}

/** The pods of the bookshop's API stop at once, so they wait until no new request is sent to them. */
export function usePreStop(manifests: Manifests): void {
  manifests.container().lifecycle = { preStop: { sleep: { seconds: 2 } } };
}

export const scaleToZero = (kind: string) => (manifests: Manifests) => {
  (manifests.get(kind) as Controller).spec.replicas = 0;
};

/** Sends an HTTP request straight to each ready pod of the target. */
export async function askReadyPods(context: DrillContext, request: Partial<Request>): Promise<Reply[]> {
  const hosts = (await livePods(context)).filter(isReady).map(({ status }) => status?.podIP ?? '');
  return context.send(hosts.map((host) => ({ protocol: 'http', host, port: context.app.target.port, ...request })));
}
