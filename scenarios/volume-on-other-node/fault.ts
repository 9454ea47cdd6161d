import { commandsFor, type FaultMaker, isSubset, lines, nodesOf, requires } from 'faultdrill';
import { databaseDown, requireDatabase, useEmptyVolume } from '../_apps/bookshop/database.ts';
import { docsAt, podWarnings } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  requireDatabase(app);
  const [home, other] = nodesOf(params).workers;
  requires(other, 'a cluster with two workers');
  const { kubectl, patchPod } = commandsFor(params, app);
  const isCordon = params.draw.pick('way', [true, false]);
  const [close, open] = isCordon
    ? [`cordon ${home}`, `uncordon ${home}`]
    : [`taint node ${home} maintenance=true:NoSchedule`, `taint node ${home} maintenance-`];
  const replacePod = `${kubectl} delete pod postgres-0`;

  return {
    id: 'volume-on-other-node',
    needs: ['node', 'cluster'],
    hop: 'storage',
    culprits: [{ kind: 'Node', name: home }],
    spoilers: /cordon|taint|affinity/i,

    inject: async ({ sh }) => void (await sh(lines(`kubectl ${close}`, replacePod))),
    async present({ kube }) {
      const { spec } = (await kube.get('Node', home)) ?? {};
      return Boolean(spec?.unschedulable || spec?.taints?.some((taint) => isSubset(taint, { key: 'maintenance' })));
    },
    symptom: "the database's pod found no node",
    symptoms: databaseDown,

    hints: [
      {
        text: "The database's pod is Pending. The scheduler gives a different reason for each of the three nodes, so read all of its message.",
        ...podWarnings(app, params, /node affinity/),
      },
      {
        text: 'One worker is ruled out by the volume. A local volume is a disk in one machine, and a pod that uses it can run only there. See which node that is.',
        run: "kubectl describe persistentvolume disk-1 | grep -A 2 'Node Affinity'",
        shows: new RegExp(home),
      },
      {
        text: `The data is on ${home}, which still has the ${isCordon ? 'cordon' : 'taint'} from its maintenance. The pod cannot go anywhere else, so that node must take pods again.`,
        run: 'kubectl get nodes -o custom-columns=NAME:.metadata.name,UNSCHEDULABLE:.spec.unschedulable,TAINTS:.spec.taints[*].key',
        shows: isCordon ? /true/ : /maintenance/,
      },
    ],

    fixes: [
      {
        title: 'Let the node take pods again',
        run: `kubectl ${open}`,
        tradeoff:
          'In real life, first ask whoever closed it. The database will be down during each later maintenance of this node too.',
      },
    ],
    shortcuts: [
      stillBroken(
        'give the database an empty volume on the other worker',
        useEmptyVolume(app, params, other),
        'node-port',
      ),
      workaround(
        'let the pod tolerate everything',
        lines(patchPod({ tolerations: [{ operator: 'Exists' }] }), replacePod),
        'cause',
      ),
    ],

    lesson: {
      cause: `The database's local volume was on ${home}, and that node still had a ${isCordon ? 'cordon' : 'taint'} after its maintenance.`,
      blindSpot:
        'Every node was Ready, and the pods with no volume had moved without trouble. The tie to one node is in the PersistentVolume, and not in the workload.',
      prevention:
        'List the pods with local volumes before a drain, and alert on a node that stays closed. Give a database on a local disk a replica on another node.',
      docs: docsAt('concepts/storage/volumes'),
    },
  };
};
