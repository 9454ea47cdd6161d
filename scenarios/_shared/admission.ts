import { type DrillContext, dryRunPod, liveTemplate, type Manifests, type Pending, waitFor } from 'faultdrill';

/** Returns why admission would refuse a new pod of the target, if it would. */
export async function whyPodIsRefused(context: DrillContext): Promise<string | undefined> {
  const template = await liveTemplate(context);
  const admitted = template && (await dryRunPod(context, template));
  return typeof admitted === 'string' ? admitted : undefined;
}

/** For `pending`. The API server keeps applying an admission rule for some seconds after the rule was changed. */
export async function stillRefusing(context: DrillContext, because: RegExp): Promise<Pending | undefined> {
  const reason = await whyPodIsRefused(context);
  return reason && because.test(reason) ? { what: 'the API server has not applied a change yet' } : undefined;
}

/** Waits until a new admission rule refuses the target's pods, which are not deployed yet. */
export function awaitRefusal(context: DrillContext, manifests: Manifests, because: RegExp): Promise<void> {
  return waitFor('an admission rule to take effect', async () => {
    const admitted = await dryRunPod(context, manifests.template());
    return typeof admitted === 'string' && because.test(admitted) ? undefined : 'a pod is still admitted';
  });
}
