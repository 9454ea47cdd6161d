import { commandsFor, type FaultMaker, isSubset, lines, quote } from 'faultdrill';
import { claimWith, databaseDown, isClaimBound, requireDatabase } from '../_apps/bookshop/database.ts';
import { docsAt, podWarnings } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

const mistakes: [[object, string], ...[object, string][]] = [
  [{ storageClassName: 'fast-ssd' }, 'names the class fast-ssd, and the volume has local-disk'],
  [{ resources: { requests: { storage: '10Gi' } } }, 'asks for 10Gi, and the volume has 1Gi'],
  [{ accessModes: ['ReadWriteMany'] }, 'asks for ReadWriteMany, and the volume offers ReadWriteOnce'],
];

export const fault: FaultMaker = (app, params) => {
  requireDatabase(app);
  const { kubectl, apply, patchPod } = commandsFor(params, app);
  const [fields, what] = params.draw.pick('mistake', mistakes);
  const recreate = (spec: object) =>
    lines(`${kubectl} delete persistentvolumeclaim postgres-data`, apply(claimWith(app, spec)));
  const { resources, ...same } = fields as { resources?: { requests: object } };
  const relabelled = { spec: resources ? { capacity: resources.requests } : same };

  return {
    id: 'claim-pending',
    hop: 'storage',
    culprits: [{ kind: 'PersistentVolumeClaim', name: 'postgres-data' }],
    repairs: [{ kind: 'StatefulSet', name: 'postgres' }],
    spoilers: /\bclaim|unbound/i,

    breakManifests: (manifests) => manifests.add(claimWith(app, fields)),
    async present(context) {
      const claim = await context.kube.get('PersistentVolumeClaim', 'postgres-data');
      const volume = await context.kube.get('PersistentVolume', 'disk-1');
      return isSubset(claim?.spec, fields) && !isSubset(volume, relabelled) && !(await isClaimBound(context));
    },
    symptom: "the database's pod stayed Pending",
    symptoms: databaseDown,

    hints: [
      {
        text: "The API fails because the database has no running pod. That pod's events say what it waits for.",
        ...podWarnings(app, params, /unbound/),
      },
      {
        text: 'A PersistentVolumeClaim asks for storage, and a PersistentVolume offers it. They are bound only if the class, the size and the access mode all fit. Compare them.',
        run: `${kubectl} get persistentvolumeclaims,persistentvolumes -o custom-columns=NAME:.metadata.name,STATUS:.status.phase,CLASS:.spec.storageClassName,MODES:.spec.accessModes,WANTS:.spec.resources.requests.storage,HAS:.spec.capacity.storage`,
        shows: /Available/,
      },
      {
        text: `The claim ${what}. Those fields of a claim cannot be edited. A claim that was never bound holds no data, so it is safe to delete it and create it again.`,
      },
    ],

    fixes: [
      {
        title: 'Create the claim again, so that it fits the volume',
        run: recreate({}),
        tradeoff: 'It takes any free volume that fits. Here there is only one.',
      },
      {
        title: 'Create the claim again, and name the volume',
        run: recreate({ volumeName: 'disk-1' }),
        tradeoff: 'It can get no other volume, which is what you want when the data is already there.',
      },
    ],
    shortcuts: [
      stillBroken(
        'use an emptyDir',
        lines(
          patchPod({ volumes: [{ name: 'data', persistentVolumeClaim: null, emptyDir: {} }] }),
          `${kubectl} delete pod postgres-0`,
        ),
        'node-port',
      ),
      workaround(
        'edit the volume, so that it claims to be what it is not',
        `kubectl patch persistentvolume disk-1 -p ${quote(JSON.stringify(relabelled))}`,
        'kept',
      ),
    ],

    lesson: {
      cause: `The database's claim ${what}. So it was never bound, and the pod could not be scheduled.`,
      blindSpot:
        'The API server accepts a claim that nothing can satisfy, because a volume may be added later. The same manifest had worked in the old cluster.',
      prevention:
        'Keep the storage settings with the values for each cluster, and alert on a claim that stays Pending.',
      docs: docsAt('concepts/storage/persistent-volumes'),
    },
  };
};
