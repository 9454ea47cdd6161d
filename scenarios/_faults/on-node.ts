import type { App, Controller, DrillContext, Fault, ScenarioParams } from 'faultdrill';
import { nodesOf, requires } from 'faultdrill';
import { healthyManifests } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { scaleToZero } from '../_shared/workloads.ts';

/** What every fault has whose change on a node keeps new pods from starting. The target gets its replicas after that change. */
export function stopsNewPods(app: App, breakNode: (context: DrillContext) => Promise<unknown>) {
  const { kind, name } = app.target;
  requires(kind !== 'Pod' && kind !== 'DaemonSet', 'a target that has replicas');
  const { replicas = 1 } = (healthyManifests(app).get(kind) as Controller).spec;
  return {
    needs: ['node', 'cluster'],
    hop: 'pod',
    culprits: [],
    breakManifests: scaleToZero(kind),
    async inject(context) {
      await breakNode(context);
      await context.kube.patch(kind, name, { spec: { replicas } });
    },
    symptoms: noEndpoints,
  } satisfies Partial<Fault>;
}

export function requireWorker(params: ScenarioParams): string {
  const { controlPlane, workers } = nodesOf(params);
  requires(workers[0] !== controlPlane, 'a cluster with a worker');
  return workers[0];
}
