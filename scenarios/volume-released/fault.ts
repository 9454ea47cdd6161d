import { commandsFor, type DrillContext, type FaultMaker, guard, type KubeObject, lines, nodesOf } from 'faultdrill';
import {
  claimWith,
  databaseDown,
  isClaimBound,
  requireDatabase,
  useEmptyVolume,
  whileStopped,
} from '../_apps/bookshop/database.ts';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken } from '../_shared/shortcuts.ts';

type Volume = KubeObject & { spec: { persistentVolumeReclaimPolicy?: string; claimRef?: { uid?: string } } };

export const fault: FaultMaker = (app, params) => {
  requireDatabase(app);
  const { kubectl, apply } = commandsFor(params, app);
  const claim = claimWith(app, params.draw.pick('named', [{}, { volumeName: 'disk-1' }]));
  const remove = (path: string) =>
    `kubectl patch persistentvolume disk-1 --type json -p '[{"op":"remove","path":"/spec/${path}"}]'`;
  const liveVolume = ({ kube }: DrillContext) => kube.get('PersistentVolume', 'disk-1') as Promise<Volume | undefined>;

  return {
    id: 'volume-released',
    hop: 'storage',
    culprits: [{ kind: 'PersistentVolume', name: 'disk-1' }],
    repairs: [
      { kind: 'PersistentVolumeClaim', name: 'postgres-data' },
      { kind: 'PersistentVolume', name: '*' },
    ],
    spoilers: /Released|claimRef/,

    inject: async ({ sh }) =>
      void (await sh(whileStopped(params, `${kubectl} delete persistentvolumeclaim postgres-data`, apply(claim)))),
    async present(context) {
      const [volume, live] = await Promise.all([
        liveVolume(context),
        context.kube.get('PersistentVolumeClaim', 'postgres-data'),
      ]);
      const { uid } = volume?.spec.claimRef ?? {};
      return uid !== undefined && uid !== live?.metadata.uid && !(await isClaimBound(context));
    },
    checks: [
      guard('retained', 'The data would survive the same mistake again', async (context) =>
        (await liveVolume(context))?.spec.persistentVolumeReclaimPolicy?.match(/Delete|Recycle/)
          ? 'The volume would now be erased when its claim is deleted.'
          : undefined,
      ),
    ],
    symptom: "the database's new claim stayed Pending",
    symptoms: databaseDown,

    hints: [
      {
        text: "The database's pod is Pending, and so is its claim. Find out first whether the data still exists. Volumes are in no namespace.",
        run: lines(`${kubectl} get persistentvolumeclaims`, 'kubectl get persistentvolumes'),
        shows: /Released/,
      },
      {
        text: 'The policy Retain saved the data. The volume is Released, which is not the same as Available. It still names a claim, so compare that with the claim that exists now.',
        run: lines(
          `kubectl get persistentvolume disk-1 -o jsonpath='{.spec.claimRef}{"\\n"}'`,
          `${kubectl} get persistentvolumeclaim postgres-data -o jsonpath='{.metadata.uid}{"\\n"}'`,
        ),
        shows: /"uid"/,
      },
      {
        text: "The new claim has the old name and another uid. Kubernetes does not hand one claim's data to another until a person allows it, by removing the old uid from the volume's claimRef.",
      },
    ],

    fixes: [
      {
        title: "Remove the old claim's uid from the volume",
        run: remove('claimRef/uid'),
        tradeoff: 'The volume stays reserved for a claim of this name, so nobody else can get the data.',
      },
      {
        title: 'Remove the whole claimRef',
        run: remove('claimRef'),
        tradeoff: 'The volume is free for any claim that fits, in any namespace, until yours is bound.',
      },
    ],
    shortcuts: [
      stillBroken(
        'give the database a new, empty volume',
        useEmptyVolume(app, params, nodesOf(params).workers[0]),
        'node-port',
      ),
      stillBroken(
        'create the claim once more',
        lines(`${kubectl} delete persistentvolumeclaim postgres-data`, apply(claim)),
        'row',
      ),
    ],

    lesson: {
      cause:
        "The database's claim was deleted and created again. Its volume was Released, and its claimRef still had the uid of the old claim.",
      blindSpot:
        'Every manifest was applied without an error, and all the names matched. Only the uid, which is in no manifest, was different.',
      prevention:
        'Keep the policy Retain for data that matters, leave claims out of any cleanup, and have a backup that you have restored once.',
      docs: docsAt('concepts/storage/persistent-volumes'),
    },
  };
};
