import {
  type DrillContext,
  dryRunPod,
  isSubset,
  type KubeObject,
  liveTemplate,
  type Pod,
  type PodTemplate,
  readyEndpoints,
  selects,
  unfinished,
  type Verifier,
} from '../../src/api/index.ts';
import { guard } from '../combinators.ts';

/** Judges, without replacing a pod, whether new pods would serve as the running ones do. */
export function lasting(workloads: string[]): Verifier {
  return guard('lasts', 'The fix survives new pods', async (context) => {
    for (const name of workloads) {
      const objection = await aboutTemplate(context, name);
      if (objection) return objection;
    }
    return aboutService(context);
  });
}

async function aboutTemplate(context: DrillContext, name: string): Promise<string | undefined> {
  const template = await liveTemplate(context, name);
  if (!template) return `${name} is gone, so nothing would replace its pods.`;
  // A bare Pod has no successor to judge; what is committed stands in for one.
  const deployment = await context.kube.get('Deployment', name);
  if (template.spec.hostAliases) return `${name} has addresses written into its hosts file, and addresses change.`;
  if (!deployment) return undefined;
  if (template.spec.nodeName) return `${name} is tied to one node by name, and would go down with it.`;
  const admitted = await dryRunPod(context, template);
  if (typeof admitted === 'string') return `A new pod of ${name} would be refused.`;
  if (!isIntact(admitted, template)) return `A new pod of ${name} would not be the one that its template describes.`;
  const stuck = unfinished(deployment);
  return stuck && `The rollout is not complete: ${stuck}.`;
}

/** Admission adds a token mount and defaults, so only what decides whether the app runs is compared. */
function isIntact(pod: Pod, template: PodTemplate): boolean {
  const essentials = ({ spec }: PodTemplate) =>
    spec.containers.map(({ image, args, env, resources }) => ({ image, args, env, resources }));
  return isSubset(essentials(pod), essentials(template));
}

async function aboutService(context: DrillContext): Promise<string | undefined> {
  const { name, kind } = context.app.target;
  const [service, template] = await Promise.all([context.kube.get('Service', name), liveTemplate(context)]);
  if (!service || !template) return undefined;
  if (!selects(service.spec.selector, template.metadata?.labels)) {
    return `Traffic hangs on a hand edit: a new pod of ${name} would get none.`;
  }
  if (service.spec.publishNotReadyAddresses) return `Service ${name} now sends traffic to pods that are not ready.`;
  const [port] = service.spec.ports ?? [];
  for (const { pod: podName } of port ? await readyEndpoints(context, name, port) : []) {
    const pod = podName ? await context.kube.get('Pod', podName) : undefined;
    const owned = kind === 'Pod' ? podName === name : ownerOf(pod) === name;
    if (!pod || !owned) return `Traffic is served by ${podName ?? 'an address'}, which ${kind} ${name} did not make.`;
    if (!isIntact(pod, template)) return `Pod ${podName} differs from the pods that would replace it.`;
  }
  return undefined;
}

/** A Deployment's ReplicaSets are named after it, with the template's hash added. */
function ownerOf(pod: KubeObject | undefined): string | undefined {
  const owner = pod?.metadata.ownerReferences?.find(({ controller }) => controller);
  return owner?.name.replace(`-${pod?.metadata.labels?.['pod-template-hash']}`, '');
}
