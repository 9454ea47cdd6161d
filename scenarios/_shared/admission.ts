import { type DrillContext, dryRunPod, liveTemplate, type Manifests, type Pending, waitFor } from 'faultdrill';

/** Returns the API server's reason for rejecting a new pod of the target, or nothing if it would admit the pod. */
export async function whyPodIsRefused(context: DrillContext): Promise<string | undefined> {
  const template = await liveTemplate(context);
  const admitted = template && (await dryRunPod(context, template));
  return typeof admitted === 'string' ? admitted : undefined;
}

/** For a fault's `pending`. After an admission rule changes, the API server applies the old rule for some seconds. */
export async function stillRefusing(context: DrillContext, because: RegExp): Promise<Pending | undefined> {
  const reason = await whyPodIsRefused(context);
  return reason && because.test(reason) ? { what: 'the API server has not applied a change yet' } : undefined;
}

/** Waits until a new admission rule rejects the target's pods. Call it before those pods are deployed. */
export function awaitRefusal(context: DrillContext, manifests: Manifests, because: RegExp): Promise<void> {
  return waitFor('an admission rule to take effect', async () => {
    const admitted = await dryRunPod(context, manifests.template());
    return typeof admitted === 'string' && because.test(admitted) ? undefined : 'a pod is still admitted';
  });
}
