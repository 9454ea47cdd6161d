// What several faults have in common.
import type {
  App,
  Container,
  DrillContext,
  Fault,
  Hint,
  Keyed,
  Pending,
  ScenarioParams,
  Verifier,
} from '../../src/api/index.ts';
import { dryRunPod, liveServicePort, liveTemplate, Manifests, selects, waitFor } from '../../src/api/index.ts';
import { guard } from '../../verifiers/index.ts';

/** Ready endpoints that refuse connections: the signature of a port that nothing listens on. */
export const refused: Fault['symptoms'] = { endpoints: /refused/, 'cluster-ip': /refused/, callers: /refused/ };
/** No endpoints: the signature of a selector, of readiness, or of pods that do not exist. */
export const noEndpoints: Fault['symptoms'] = {
  endpoints: /no ready endpoints/,
  'cluster-ip': /refused/,
  callers: /refused/,
};
/** The Service works, and only its caller fails. */
export const onlyCallers = (evidence: RegExp): Fault['symptoms'] => ({
  endpoints: 'passes',
  'cluster-ip': 'passes',
  callers: evidence,
});

/** The first hint of many faults is the same on purpose: it is the first thing to do. */
export function followThePath({ target: { name } }: App, { kubectl }: ScenarioParams): Hint {
  return {
    text: `Follow a request backwards. Are the ${name} pods there and Ready, and does the Service list them as endpoints?`,
    run: `${kubectl} get pods -l app=${name} -o wide\n${kubectl} describe service ${name}`,
    shows: /Endpoints:/,
  };
}

/** Runs a command beside the newest pod of a workload, whose own image has no shell. */
export function debug({ kubectl, images, shared }: ScenarioParams, name: string, command: string): string {
  const pod = `$(${kubectl} get pods -l app=${name} --sort-by .metadata.creationTimestamp -o name | tail -n 1)`;
  // The pause lets kubectl attach before the command has ended.
  return `${kubectl} debug ${pod} --quiet --attach --profile ${shared ? 'baseline' : 'general'} --image ${images.toolbox} --target ${name} -- sh -c 'sleep 2; ${command}'`;
}

export function askTheClient({ target: { client } }: App, { kubectl }: ScenarioParams, shows: RegExp): Hint {
  const text = `The Service answers when the probe dials it, and not when ${client} does. So start from the caller: what does it dial, and what does it get?`;
  return { text, run: `${kubectl} logs deployment/${client} --tail 3`, shows };
}

export function askTheReplicaSet({ target: { name } }: App, { kubectl }: ScenarioParams): Hint {
  return {
    text: 'There is no pod at all, so there are no pod logs or events to read. Pods are made by a ReplicaSet. Ask it why it cannot.',
    run: `${kubectl} describe replicaset -l app=${name} | grep FailedCreate | tail -n 3`,
    shows: /Error creating/,
  };
}

/** The caller of the target, for faults that cannot do without one. */
export function clientOf({ target }: App): string {
  if (!target.client) throw new Error('this fault needs an app whose target has a client');
  return target.client;
}

/** For a fault that stops pods from starting: the target has none until `scaleUp` asks for them. */
export function startingEmpty(app: App): {
  breakManifests(manifests: Manifests): void;
  scaleUp(context: DrillContext): Promise<void>;
} {
  const { replicas } = new Manifests(app.manifests, app.target).get('Deployment').spec;
  return {
    breakManifests(manifests) {
      manifests.get('Deployment').spec.replicas = 0;
    },
    scaleUp: ({ kube }) => kube.patch('Deployment', app.target.name, { spec: { replicas } }),
  };
}

/** Makes the target's readiness probe ask from inside its own container, over loopback. */
export function probeFromInside(manifests: Manifests): void {
  const container = manifests.container();
  const command = ['/nodejs/bin/node', '/app/main.mjs', 'health', container.args?.[0] ?? 'service'];
  container.readinessProbe = { exec: { command }, periodSeconds: 2, timeoutSeconds: 5 };
}

/** Why admission would refuse a new pod of the target, if it would. */
export async function refusalOfNewPod(context: DrillContext): Promise<string | undefined> {
  const template = await liveTemplate(context);
  const admitted = template && (await dryRunPod(context, template));
  return typeof admitted === 'string' ? admitted : undefined;
}

/** The API server goes on applying a rule for some seconds after it was changed. Its stored form tells `present`. */
export async function stillRefusing(context: DrillContext, because: RegExp): Promise<Pending | undefined> {
  const refusal = await refusalOfNewPod(context);
  return refusal && because.test(refusal) ? { what: 'the API server has not yet taken up a change' } : undefined;
}

/** Waits until an admission rule that was just applied refuses the target's pods, which are yet to be deployed. */
export function awaitRefusal(context: DrillContext, manifests: Manifests, because: RegExp): Promise<void> {
  return waitFor('an admission rule to take hold', async () => {
    const admitted = await dryRunPod(context, manifests.template());
    return typeof admitted === 'string' && because.test(admitted) ? undefined : 'a pod is still admitted';
  });
}

/** Whether the target's Service would find no new pod of it. */
export async function missesItsPods(context: DrillContext): Promise<boolean> {
  const [service, template] = await Promise.all([
    context.kube.get('Service', context.app.target.name),
    liveTemplate(context),
  ]);
  return !selects(service?.spec.selector, template?.metadata?.labels);
}

/** A small extra container that runs one of the workload's roles. */
export function helper({ images }: ScenarioParams, name: string, role: string): Container {
  return { name, image: images.app, args: [role], resources: { limits: { memory: '128Mi' } } };
}

export function secret({ team }: App, name: string, values: Record<string, string>): Keyed {
  const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, btoa(value)]));
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name, labels: { team } }, data };
}

export function strangersRefused({ target: { name } }: App): Verifier {
  return guard('strangers', 'Strangers are still turned away', async (context) => {
    const [service, port] = await Promise.all([context.kube.get('Service', name), liveServicePort(context)]);
    const [reply] = await context.send([
      { protocol: 'http', host: service?.spec.clusterIP ?? '', port: port?.port ?? 80, path: '/api' },
    ]);
    return reply?.status !== 401 && 'A request with no credentials is now let in.';
  });
}
