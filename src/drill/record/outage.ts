// Records the start of an outage, which the general guards and the debrief compare with.
import { isComparison } from '../../../verifiers/guards/reference.ts';
import { readBrokenNode } from '../changes/node.ts';
import { readObjects } from '../changes/objects.ts';
import { secretsOf } from '../changes/secrets.ts';
import type { RunningDrill } from '../running.ts';
import { writeOutage } from '../store/outage.ts';

export async function recordOutage({ plan, environment, context }: RunningDrill): Promise<void> {
  const { app, faults, checks, reference } = plan;
  // Without a hook, the cluster is exactly what the manifests say.
  const hasHooks =
    app.prepare || faults.some(({ needs, beforeWorkloads, inject }) => needs || beforeWorkloads || inject);
  const onNode = faults.some(({ needs }) => needs?.includes('node')) && environment.baseline?.().node;
  const [objects, excused, node] = await Promise.all([
    readObjects(environment),
    // A fault may keep a guard from working. Then nothing is excused.
    Promise.all(hasHooks ? checks.filter(isComparison).map((check) => check.differences(context).catch(() => [])) : []),
    onNode ? readBrokenNode(context.node, onNode) : undefined,
  ]);
  const own = objects.filter(({ type }) => type !== 'bootstrap.kubernetes.io/token');
  const secrets = secretsOf([...own, ...reference.healthy], objects);
  await writeOutage(environment.directory, { objects, excused: excused.flat(), node, secrets });
}
