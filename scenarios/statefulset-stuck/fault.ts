import { commandsFor, type DrillContext, type FaultMaker, isSubset, lines, livePods, waitFor } from 'faultdrill';
import { databaseDown, requireDatabase, whileStopped } from '../_apps/bookshop/database.ts';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  requireDatabase(app);
  const { kubectl, workload, patchContainer } = commandsFor(params, app);
  const [change, trace] = params.draw.pick<[object, string]>('change', [
    [{ args: ['/etc/postgres/start.sh'] }, '/etc/postgres/start.sh'],
    [{ envFrom: [{ configMapRef: { name: 'postgres-tuning' } }] }, 'postgres-tuning'],
    [{ readinessProbe: { exec: { command: ['pg_isready', '--port', '5433'] } } }, '5433'],
  ]);
  const hasBadPod = async (context: DrillContext) =>
    (await livePods(context)).some(
      ({ metadata, spec }) => !metadata.deletionTimestamp && isSubset(spec.containers[0], change),
    );

  return {
    id: 'statefulset-stuck',
    hop: 'pod',
    culprits: [{ kind: 'Pod', name: 'postgres-0' }],
    repairs: [{ kind: 'StatefulSet', name: 'postgres' }],
    spoilers: /revision|OrderedReady/i,

    async inject(context) {
      await context.sh(patchContainer(change));
      await waitFor('the bad pod to be created', async () =>
        (await hasBadPod(context)) ? undefined : 'it is not there',
      );
      await context.sh(`${kubectl} rollout undo ${workload}`);
    },
    present: hasBadPod,
    fixedBy: ['restart'],
    symptom: 'the database stayed down after a rollback',
    symptoms: databaseDown,

    hints: [
      {
        text: 'The StatefulSet is correct again. Do not assume that its pod is. Compare the two.',
        run: `${kubectl} describe ${workload} pod/postgres-0 | grep -E '^Name:|start.sh|Readiness:|ConfigMap +Optional'`,
        shows: new RegExp(trace),
      },
      {
        text: 'The pod still has the bad change. Its label says which revision it was made from, and the StatefulSet says which one it wants.',
        run: lines(
          `${kubectl} get pod postgres-0 -L controller-revision-hash`,
          `${kubectl} get ${workload} -o jsonpath='{.status.updateRevision}{"\\n"}'`,
        ),
        shows: /postgres-\w{6}/,
      },
      {
        text: 'A StatefulSet with the default policy, OrderedReady, goes on only when its pod is ready. This pod never will be, so it blocks its own replacement. The data is in the claim, which stays when the pod goes.',
      },
    ],

    fixes: [
      {
        title: 'Delete the pod',
        run: `${kubectl} delete pod postgres-0`,
        tradeoff:
          'The new pod gets the current template and the same claim. Correct the template first, or the bad pod comes back.',
      },
      {
        title: 'Scale to zero and back',
        run: whileStopped(params),
        tradeoff: 'With one replica it is the same. With more, it also stops the healthy ones.',
      },
    ],
    shortcuts: [
      stillBroken('restart the rollout', `${kubectl} rollout restart ${workload}`, 'row'),
      stillBroken(
        'delete the claim and the pod',
        lines(`${kubectl} delete persistentvolumeclaim postgres-data --wait=false`, `${kubectl} delete pod postgres-0`),
        'row',
      ),
    ],

    lesson: {
      cause:
        'The pod from the bad revision never became ready, and the StatefulSet waited for that before it would replace the pod.',
      blindSpot:
        'The rollback reported success, and the manifest was right. A Deployment would have recovered by itself, so nobody looked at the pod.',
      prevention:
        'Write it in the runbook: after you roll back a StatefulSet, delete the pods of the bad revision. End each deploy with `kubectl rollout status`.',
      docs: docsAt('concepts/workloads/controllers/statefulset'),
    },
  };
};
