// What several faults have in common.
import type { App, Fault, Hint, Manifests, Scene, Setting } from '../../src/kit/index.ts';
import { admit, liveTemplate, waitFor } from '../../src/kit/index.ts';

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
export function followThePath({ target: { name } }: App, { kubectl }: Setting): Hint {
  return {
    text: `Follow a request backwards. Are the ${name} pods there and Ready, and does the Service list them as endpoints?`,
    run: `${kubectl} get pods -l app=${name} -o wide\n${kubectl} describe service ${name}`,
    shows: /Endpoints:/,
  };
}

/** Lists the sockets that listen in one pod of the target, whose image has no shell. */
export function listSockets({ target: { name } }: App, { kubectl, images }: Setting, flags: string): string {
  const pod = `$(${kubectl} get pods -l app=${name} --sort-by .metadata.creationTimestamp -o name | tail -n 1)`;
  // The pause lets kubectl attach before the command has ended.
  return `${kubectl} debug ${pod} --quiet --attach --profile general --image ${images.toolbox} --target ${name} -- sh -c 'sleep 2; ss ${flags}'`;
}

/** Makes the target's readiness probe ask from inside its own container, over loopback. */
export function probeFromInside(manifests: Manifests): void {
  const container = manifests.container();
  const command = ['/nodejs/bin/node', '/app/main.mjs', 'health', container.args?.[0] ?? 'service'];
  container.readinessProbe = { exec: { command }, periodSeconds: 2, timeoutSeconds: 5 };
}

/** Why admission would refuse a new pod of the target, if it would. */
export async function refusalOfNewPod(scene: Scene): Promise<string | undefined> {
  const template = await liveTemplate(scene);
  const admitted = template && (await admit(scene, template));
  return typeof admitted === 'string' ? admitted : undefined;
}

/** Waits until an admission rule that was just applied refuses the target's pods, which are yet to be deployed. */
export function awaitRefusal(scene: Scene, manifests: Manifests, because: RegExp): Promise<void> {
  return waitFor('an admission rule to take hold', async () => {
    const admitted = await admit(scene, manifests.template());
    return typeof admitted === 'string' && because.test(admitted) ? undefined : 'a pod is still admitted';
  });
}
